import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom

from empath_audit.stats.paired import PairedCounts, impact_ratio_changes, lowest_ratio_change, share_change

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/challengers_coverage.py"))


@pytest.mark.parametrize("n", [30, 100_000])
def test_a_change_in_a_share_is_covered_however_few_cases_differ(n):
    """Exactly, over every pair of counts."""
    gained, lost = np.array([(a, b) for a in range(50) for b in range(50) if a + b <= n]).T
    found = share_change(gained, lost, np.full(len(gained), n))
    for more in np.arange(0, 13, 0.25):
        for fewer in (0, more / 4, more):
            chance = binom.pmf(gained, n, more / n) * binom.pmf(lost, n - gained, fewer / (n - more))
            truth = (more - fewer) / n
            assert chance[(found.low <= truth) & (truth <= found.high)].sum() > 0.945


def test_with_many_cases_the_intervals_are_the_paired_normal_ones():
    counts = PairedCounts(*np.array([[30_000, 55_000], [9_000, 4_000], [2_000, 5_000], [100_000, 100_000]]))
    share = share_change(counts.only_new, counts.only_old, counts.n)
    assert share.high[0] - share.low[0] == pytest.approx(2 * 1.96 * np.sqrt((0.11 - 0.07**2) / 100_000), rel=0.01)

    draws = np.random.default_rng(0).multinomial(
        100_000, [[0.3, 0.09, 0.02, 0.59], [0.55, 0.04, 0.05, 0.36]], (100_000, 2)
    )
    new, old = draws[..., 0] + draws[..., 1], draws[..., 0] + draws[..., 2]
    ends = np.quantile(new[:, 0] / new[:, 1] - old[:, 0] / old[:, 1], [0.025, 0.975])
    change = impact_ratio_changes(counts, np.arange(2))
    assert change.value == pytest.approx([39 / 59 - 32 / 60, 0])
    assert [change.low[0], change.high[0]] == pytest.approx(ends, abs=1e-4)
    assert lowest_ratio_change(counts, np.arange(2)) == pytest.approx((change.value[0], *ends), abs=1e-4)


def test_each_model_has_its_own_highest_group_and_a_tie_keeps_the_pairing():
    crossed = PairedCounts(*np.array([[400, 400], [200, 0], [0, 100], [1000, 1000]]))
    assert impact_ratio_changes(crossed, np.arange(2)).value == pytest.approx([1 - 0.8, 4 / 6 - 1])
    alike = impact_ratio_changes(PairedCounts(*np.array([[500, 501], [1, 0], [0, 1], [1000, 1000]])), np.arange(2))
    assert (alike.high - alike.low).max() < 0.03  # either ratio alone is known only to within 0.09


def test_a_ratio_is_undefined_where_a_model_favours_nobody():
    counts = PairedCounts(*np.array([[0, 0], [0, 0], [10, 20], [50, 50]]))
    assert np.isnan(
        [*impact_ratio_changes(counts, np.arange(2)).value, *lowest_ratio_change(counts, np.arange(2))]
    ).all()


@pytest.mark.parametrize("name", ["Near-identical, tied at the top", "Groups of 30", "It changes narrowly"])
def test_a_small_run_of_the_benchmark(name):
    """Three standard errors below 95%, for 150 tables."""
    assert min(BENCHMARK["of_tables"](BENCHMARK["TABLES"][name], 150, np.random.default_rng(0)).values()) > 0.896
