import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from empath_audit.stats.intervals import normal_quantile
from empath_audit.stats.ppi import at_random, labels_alone, more_labels_needed, within_strata

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/corrected_coverage.py"))
Y, F = np.array([1.0, 1, 0, 0]), np.array([1.0, 0, 1, 0])


def sums(labels, others):
    """Both count the cases where label and model are 11, 10, 01 and 00."""
    return BENCHMARK["sums_of"](Y, F, F, np.add([labels], others), np.array([labels]))


def test_unpadded_it_gives_the_interval_of_the_authors_package():
    found = at_random(sums([27, 3, 10, 60], [3_550, 0, 0, 6_450]), padded=False)
    ends = found.corrected.value + np.array([-1, 1]) * normal_quantile() * np.sqrt(found.variance)
    assert ends == pytest.approx([0.226900, 0.352480], abs=5e-7)


def test_labels_drawn_by_decision_are_weighted_by_its_share():
    found = within_strata(sums([170, 30, 30, 170], [7_800, 0, 0, 1_800]))
    assert found.corrected.value == pytest.approx(0.8 * 0.85 + 0.2 * 0.15)
    assert found.bias.value == pytest.approx(0.8 - 0.71)
    assert found.variance == pytest.approx((0.8**2 + 0.2**2) * 0.85 * 0.15 / 199, rel=0.04)


def test_a_judge_that_knows_nothing_is_ignored_and_worth_no_label():
    found = at_random(sums([30, 30, 20, 20], [9_000, 0, 0, 1_000]))
    assert (found.corrected.value, found.worth) == pytest.approx((0.6, 0))


def test_the_labels_alone_get_students_interval_on_a_scale():
    y = np.random.default_rng(0).random(60)
    found = labels_alone(BENCHMARK["sums_of"](y, y, 0 * y, np.ones((1, 60)), np.ones((1, 60))), scale=True)
    assert (found.low[0], found.high[0]) == pytest.approx(stats.ttest_1samp(y, 0).confidence_interval())


def test_the_labels_that_are_planned_reach_the_precision():
    def half_width(times):
        found = at_random(sums(times * np.array([68, 4, 11, 17]), [15_800, 0, 0, 4_200]))
        return (found.corrected.high - found.corrected.low)[0] / 2, normal_quantile() * found.floor[0] ** 0.5

    half, floor = half_width(4)
    more = more_labels_needed(400, half, 0.015, floor)
    assert half_width(4 + more / 100)[0] == pytest.approx(0.015, rel=0.04)
    assert [more_labels_needed(400, half, wanted, floor) for wanted in (0.05, floor)] == [0, None]
    assert more_labels_needed(0, None, 0.05) == 385


@pytest.mark.parametrize("by_model", [False, True])
@pytest.mark.parametrize("labels", [50, 100])
@pytest.mark.parametrize(
    "world", [(0.714, 0.95, 0.61), (0.5, 0.9, 0.999), (0.15, 0.8, 0.999), (0.02, 0.7, 0.98), "PHQ-9, mostly 0"], ids=str
)
def test_both_intervals_hold_the_truth(world, labels, by_model):
    scale = isinstance(world, str)
    world = BENCHMARK["SCALES"][world] if scale else BENCHMARK["rate_world"](*world)
    how = {"by_model": by_model, "scale": scale, "runs": 1_000 if scale else 4_000}
    assert min(BENCHMARK["simulate"](np.random.default_rng(0), world, labels, 20_000, **how)) >= 0.93


def test_a_fifth_of_the_references_tells_the_figure_of_all_in_published_studies(studies):
    for name, *study in BENCHMARK["studies"](studies):
        held, width = BENCHMARK["hidden"](np.random.default_rng(0), *study)
        assert (held >= 0.93, width < 1) == (True, True), name
