"""What a revision gives as its reasons, and the alert for a breach that a revision reveals."""

import re

import polars as pl
import pytest

from support.logs import random_log

pytestmark = pytest.mark.slow

JANUARY = random_log(300, days=31)
FLIPPED = pl.col("human").replace({"approve": "decline", "decline": "approve"})


def reasons(project):
    project.night("2026-01-31")
    page = (project.latest("2026-01") / "report.html").read_text()
    return re.findall(r"(?:Decisions|Outcomes) that [\w ,]*?(\w+: \d+, from [\w/]+\.csv)", page)


def test_only_what_differs_from_the_last_revision_is_a_reason(project):
    decisions, outcomes = JANUARY.drop("outcome"), JANUARY.select("id", "outcome")
    project.configure(sources={"decisions": "logs/*.csv", "outcomes": "out/*.csv"})
    project.put("a.csv", decisions[:295])
    project.put("1.csv", outcomes[:250], into="out")
    project.night("2026-01-31")

    project.put("2.csv", outcomes[:253], into="out")  # a cumulative export
    project.put("b.csv", decisions[:20].with_columns(FLIPPED))
    project.put("0.csv", decisions[250:].with_columns(FLIPPED))  # all but five are outranked
    assert reasons(project) == [
        "late: 5, from logs/0.csv",
        "corrected: 20, from logs/b.csv",
        "changed: 3, from out/2.csv",
    ]

    project.put("c.csv", decisions[:20])  # the correction is taken back
    project.put("2.csv", outcomes[:253].with_columns(outcome=outcomes["outcome"][:253].scatter(252, "?")), into="out")
    project.put("a.csv", decisions[:295].with_columns(human=decisions["human"][:295].scatter(100, "?")))
    assert reasons(project) == [
        "corrected: 20, from logs/c.csv",
        "changed: 1, from out/2.csv",
        "quarantines: 1, from logs/a.csv",
    ]


def test_the_later_update_is_the_reason_whichever_file_holds_it(project):
    project.configure({"updated_at": "updated"})
    project.put("b.csv", JANUARY.with_columns(updated=pl.lit("2026-02-02"), outcome=None))
    project.night("2026-01-31")
    project.put("a.csv", JANUARY[:7].with_columns(FLIPPED, updated=pl.lit("2026-02-03"), outcome=None))
    project.put("c.csv", JANUARY[7:9].with_columns(FLIPPED, updated=pl.lit("2026-02-01")))  # lends its outcomes only
    assert reasons(project) == ["corrected: 7, from logs/a.csv", "changed: 2, from logs/c.csv"]


def test_breach_that_a_correction_reveals_is_told_once_though_a_later_period_is_within(project):
    log = random_log(6000)
    project.put("a.csv", log)
    assert project.night("2026-02-28").fired == ()
    women = log.filter(pl.col("decided") < "2026-02", sex="F")
    project.put("b.csv", women[:900].with_columns(human=pl.lit("decline")))
    project.backfill("2026-01-01", "2026-01-31")
    night = project.night("2026-02-28")
    assert [("2026-01" in sentence) for sentence in night.fired] == [True]
    assert [("2026-02" in sentence) for sentence in night.resolved] == [True]
    project.put("c.csv", women[900:950].with_columns(human=pl.lit("decline")))
    assert project.night("2026-02-28").fired == ()
