"""A quick cut of benchmarks/ratings_coverage.py."""

import runpy
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

STUDY = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "ratings_coverage.py"))


def test_a_blurring_model_is_called_collapsed_and_a_faithful_one_is_not():
    assert STUDY["collapses"](100, 0, pull=0.5)[0] >= 0.9
    assert STUDY["collapses"](150, 0, reliability=1)[0] <= 0.05


@pytest.mark.parametrize("scenario", [("skewed", 30), ("item", 20, 3)])
def test_intervals_cover(scenario):
    held = STUDY["coverage"](STUDY["Scenario"](*scenario), 200, 30_000)["held"]
    assert held.median() >= 0.93
    assert held.min() >= 0.89  # 93%, less twice the error of so few replicates
