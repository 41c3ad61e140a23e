"""Where a finding stands: on real revisions, and on made-up ones for the rarer turns."""

import hashlib
import json
from dataclasses import replace
from types import SimpleNamespace

import polars as pl
import pytest

from empath_audit.metrics.results import FIGURES
from empath_audit.monitoring.register.course import follow
from empath_audit.monitoring.register.listing import read_register
from empath_audit.monitoring.register.readings import Reading, by_id
from empath_audit.periods import parse_period
from empath_audit.reports.finding import Finding
from support.register import month_of


def item_of(settings, key):
    return next(own for own in read_register(settings).items if own.id == key)


def test_a_planted_gap_is_followed_through_its_months(settings, as_of, gap):
    expected = {
        1: ("new", "2026-01", "", "warning"),
        2: ("continuing", "2026-01", "", "serious"),
        3: ("unconfirmed", "2026-02", "too_little_evidence", "serious"),
        4: ("gone", "2026-04", "improved", "serious"),
        5: ("returned", "2026-05", "", "serious"),
        6: ("returned", "2026-05", "", "serious"),
    }
    for month, state in expected.items():
        as_of(month)
        item = item_of(settings, gap)
        assert (item.state, item.since, item.why, item.severity) == state
    assert "Not found so far in 2026-06, which is still open" in item.remark


@pytest.mark.slow
def test_a_restatement_that_takes_a_finding_back_is_no_remedy(project, settings, as_of, gap):
    project.put("1.csv", month_of(1, 3000, 0.0))
    project.backfill("2026-01-01", "2026-01-31")
    assert (item_of(settings, gap).history[1].period, item_of(settings, gap).history[1].revision) == ("2026-01", "r2")
    as_of(2)
    assert item_of(settings, gap).state_in_words == "New in 2026-02"
    as_of(1)
    assert not item_of(settings, gap).stands
    assert "It was in r1, which has been restated. That is no remedy." in item_of(settings, gap).remark


def test_a_revision_without_a_list_of_findings_is_never_read_as_having_none(project, settings, as_of, gap):
    folder = project.latest("2026-02")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    assert (
        manifest["outputs"].pop("findings.json") == hashlib.sha256((folder / "findings.json").read_bytes()).hexdigest()
    )
    (folder / "findings.json").unlink()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    as_of(2)
    assert item_of(settings, gap).state == "continuing"  # the last run's findings stand in
    settings.paths.findings.unlink()
    assert (item_of(settings, gap).state, item_of(settings, gap).why) == ("unconfirmed", "not_checked")


def test_a_damaged_revision_ends_no_finding(project, settings, as_of, gap):
    as_of(4)
    (project.latest("2026-04") / "findings.json").write_text("[]")
    item = item_of(settings, gap)
    assert (item.state, item.remark) == ("unconfirmed", "2026-04: 2026-04/r1/findings.json is damaged.")


GAP = Finding("serious", "T", "S", "", "", "impact_ratio", "human", "sex", "F", id="gap", question="fairness")
PATTERN = Finding("warning", "T", "S", "", "", subject="pair", id="pattern", question="oversight")
FAULT = Finding("serious", "T", "S", "", "", id="fault", question="log")
IN_UNIT = replace(GAP, metric="", unit="North")
UNITS = pl.DataFrame({"unit": ["North", "South"], "attribute": "sex", "group": "F", "p_value": ["0.4", None]})
BREACH, FAIR = (0.6, 0.55, 0.65, "breach"), (0.98, 0.93, 1.0, "within")


def reading(period, *findings, ratio=BREACH, n=1000, revision="r1", files=("patterns.json",), **design):
    about = {"metric": "impact_ratio", "subject": "human", "attribute": "sex", "group": "F", "n": n, "status": "ok"}
    rows = pl.DataFrame([about | dict(zip(("value", "ci_low", "ci_high", "verdict"), ratio, strict=True))], FIGURES)
    folder = SimpleNamespace(figures=lambda: rows, design=design, files=set(files), answers=list, table=lambda _: UNITS)
    return Reading(parse_period(period), revision, by_id(findings), folder)


@pytest.mark.parametrize(
    ("finding", "later", "state", "why"),
    [
        (GAP, reading("2026-02", ratio=FAIR), "gone", "improved"),
        (GAP, reading("2026-02", ratio=FAIR, revision="provisional"), "new", ""),
        (GAP, reading("2026-02"), "unconfirmed", "still_in_breach"),
        (GAP, reading("2026-02", ratio=(None,) * 4), "unconfirmed", "not_checked"),
        (GAP, reading("2026-02", ratio=FAIR, limits={"impact_ratio": 0.5}), "unconfirmed", "not_checked"),
        (GAP, reading("2026-02", FAULT, ratio=FAIR), "unconfirmed", "not_checked"),
        (GAP, reading("2026-02", replace(GAP, id="other", metric="fnr_gap")), "unconfirmed", "told_otherwise"),
        (IN_UNIT, reading("2026-02"), "unconfirmed", "not_found"),
        (replace(IN_UNIT, unit="South"), reading("2026-02"), "unconfirmed", "not_checked"),
        (IN_UNIT, reading("2026-02", replace(PATTERN, question="fairness")), "unconfirmed", "told_otherwise"),
        (PATTERN, reading("2026-02"), "unconfirmed", "not_found"),
        (PATTERN, reading("2026-02", n=400), "unconfirmed", "too_little_evidence"),
        (PATTERN, reading("2026-02", files=()), "unconfirmed", "not_checked"),
        (PATTERN, reading("2026-02", replace(PATTERN, severity="note")), "gone", "eased"),
        (PATTERN, reading("2026-02", replace(PATTERN, severity="undecided")), "unconfirmed", "too_little_evidence"),
        (FAULT, reading("2026-02"), "gone", "fault_ended"),
        (FAULT, reading("2026-02", n=0), "unconfirmed", "not_checked"),
    ],
)
def test_a_finding_is_gone_only_where_the_period_could_have_shown_it(finding, later, state, why):
    item = follow(finding.id, [reading("2026-01", finding), later], ["month"])
    assert (item.state, item.why) == (state, why)


def test_a_pattern_that_flickers_continues_and_one_that_stays_away_is_gone():
    months = [reading("2026-01", PATTERN), reading("2026-02"), reading("2026-03")]
    assert follow("pattern", [*months, reading("2026-04", PATTERN)], ["month"]).state == "continuing"
    assert follow("pattern", [*months, reading("2026-04")], ["month"]).why == "stayed_away"
    assert follow("pattern", [*months, reading("2026-04", n=10)], ["month"]).state == "unconfirmed"


def test_an_open_period_raises_a_rating_and_never_lowers_it():
    mild = replace(GAP, severity="warning")
    for closed, open_ in ((GAP, mild), (mild, GAP)):
        months = [reading("2026-01", closed), reading("2026-02", open_, revision="provisional")]
        assert follow("gap", months, ["month"]).severity == "serious"


def test_a_finding_stands_while_any_kind_of_period_has_it():
    readings = [reading("2026-01", GAP), reading("2026-Q1", GAP), reading("2026-03", ratio=FAIR)]
    item = follow("gap", readings, ["month", "quarter"])
    assert (item.state_in_words, item.remark) == ("Continuing since 2026-01", "By month it is gone since 2026-03.")
    assert follow("gap", readings, ["month"]).state == "gone"  # quarters are no longer published
