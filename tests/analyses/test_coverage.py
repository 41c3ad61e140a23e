"""A quick cut of benchmarks/coverage.py, which catches a method that is plainly too narrow."""

import runpy
from pathlib import Path

import pytest
from scipy import stats

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "coverage.py"))
SCENARIOS = {scenario.name: scenario for scenario in BENCHMARK["SCENARIOS"]}
REPLICATES = 150


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["Six equal groups of 100, no gap", "Rare events (2%), 200 rows", "100 cases by 8 of 16 reviewers"]
)
def test_intervals_cover_the_truth(name):
    coverage = BENCHMARK["measure"](SCENARIOS[name], REPLICATES)
    assert {metric for metric, _ in coverage} == {metric for own in BENCHMARK["FAMILIES"].values() for metric in own}
    # What a method that just meets the target stays above, on every figure at once, 99 times in 100.
    floor = stats.binom.ppf(0.01 / len(coverage), REPLICATES, BENCHMARK["REQUIRED"]) / REPLICATES
    assert {key: share for key, share in coverage.items() if share < floor} == {}
    assert sum(coverage.values()) / len(coverage) >= BENCHMARK["REQUIRED"]
