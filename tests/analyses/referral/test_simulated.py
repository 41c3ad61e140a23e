"""A quick cut of benchmarks/referral.py."""

import runpy
from pathlib import Path

import pytest

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "referral.py"))


@pytest.mark.parametrize("name", BENCHMARK["SMOOTH"])
def test_overrides_that_thin_out_are_not_taken_for_copies(name):
    assert BENCHMARK["warned"](BENCHMARK["SMOOTH"][name], 5) == 0


@pytest.mark.parametrize("name", BENCHMARK["COPIED"])
def test_overrides_that_stop_at_an_edge_are(name):
    assert BENCHMARK["warned"](BENCHMARK["COPIED"][name], 5) == 1


def test_intervals_are_not_plainly_too_narrow():
    assert min(BENCHMARK["coverage"]("400 cases, 5% referred", 60).values()) >= 0.85
