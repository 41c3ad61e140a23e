"""A quick cut of benchmarks/traces.py, which catches a method that is plainly too narrow."""

import runpy
from pathlib import Path

import pytest
from scipy import stats

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "traces.py"))
REPLICATES = 80


@pytest.mark.slow
def test_intervals_cover_the_truth_where_cases_and_reviewers_are_shared():
    coverage = BENCHMARK["coverage"]("150 cases, each by 4 of 16 reviewers", REPLICATES)
    coverage["alpha"] = BENCHMARK["alpha_coverage"](30, 2, (0.5, 0.5), 0.8, REPLICATES)
    coverage["leniency"] = BENCHMARK["leniency_coverage"](20, 100, 0.5, 0.08, REPLICATES)
    # What a method that just meets the target stays above, on every figure at once, 99 times in 100.
    floor = stats.binom.ppf(0.01 / len(coverage), REPLICATES, BENCHMARK["REQUIRED"]) / REPLICATES
    assert {metric: share for metric, share in coverage.items() if share < floor} == {}
    assert sum(coverage.values()) / len(coverage) >= BENCHMARK["REQUIRED"]
