"""A quick cut of benchmarks/strata_coverage.py, which catches a method that is plainly too narrow."""

import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from scipy import stats

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "strata_coverage.py"))
SCENARIOS = {scenario.name: scenario for scenario in BENCHMARK["SCENARIOS"]}
REPLICATES = 100


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["Sparse: 100 strata, 700 cases", "12 partial reviewers", "Weights: the same in 25 strata"]
)
def test_intervals_cover_the_truth(name):
    coverage, given = BENCHMARK["measure"](SCENARIOS[name], REPLICATES)
    assert set(coverage) == set(BENCHMARK["HEADINGS"])
    assert given > 0.9
    # What a method that just meets the target stays above, on every figure at once, 99 times in 100.
    floor = stats.binom.ppf(0.01 / len(coverage), REPLICATES, BENCHMARK["REQUIRED"]) / REPLICATES
    assert {metric: share for metric, share in coverage.items() if share < floor} == {}


def test_weights_that_go_with_the_decision_are_refused_in_strata_too_small_for_them():
    sparse = replace(SCENARIOS["Weights: the same in 25 strata"], strata=300)
    assert BENCHMARK["measure"](sparse, 5)[1] == 0
    assert BENCHMARK["measure"](replace(sparse, kept=1, uneven=0.5), 5)[1] == 1


@pytest.mark.slow
def test_fair_strata_at_the_limit_are_seldom_called_a_breach():
    most = stats.binom.ppf(0.99, REPLICATES, BENCHMARK["FALSE_BREACHES"]) / REPLICATES
    assert BENCHMARK["false_breaches"](10, 2, REPLICATES) <= most
