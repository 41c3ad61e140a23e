"""A quick cut of benchmarks/conclusions.py, which catches a world whose findings are plainly wrong."""

import runpy
from pathlib import Path

import pytest

from empath_audit.reports.finding import Finding

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "conclusions.py"))
WORLDS = BENCHMARK["WORLDS"]


@pytest.mark.slow
@pytest.mark.parametrize("index", range(len(WORLDS)), ids=[world.name for world in WORLDS])
def test_the_findings_say_what_is_true(index):
    """One log in twenty may be wrong, so a second is tried before a world fails."""
    first = BENCHMARK["trial"](index, 0)
    if first.without or first.given:
        second = BENCHMARK["trial"](index, 1)
        assert (first.without and second.without, first.given and second.given) == ([], [])


def test_a_claim_is_matched_by_every_field_that_it_gives():
    [claim] = WORLDS[1].given.must
    finding = {"metric": "adjusted_ratio", "attribute": "group", "group": "B"}
    assert claim.matches(Finding("serious", "", "", "", "adjusted", **finding))
    assert not claim.matches(Finding("warning", "", "", "", "adjusted", **finding))
    for name in finding:
        assert not claim.matches(Finding("serious", "", "", "", "adjusted", **finding | {name: "other"}))
