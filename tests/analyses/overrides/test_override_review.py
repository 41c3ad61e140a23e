"""The review on logs whose truth is known, through the real findings, a night and the exports."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from empath_audit import audit
from empath_audit.analyses.overrides.review import OverrideReview
from empath_audit.cli import main
from empath_audit.errors import SettingsError
from empath_audit.governance import trail
from empath_audit.proposals.rows import blank_consequences
from empath_audit.reports.content import Earlier
from empath_audit.reports.finding import Finding
from empath_audit.reports.public import in_step, pressing
from empath_audit.reports.summary.answer import Answer
from empath_audit.reports.summary.change import change_of
from empath_audit.settings.load import load_settings
from empath_audit.settings.model import Settings
from support.nights import Project

ROW = pl.int_range(pl.len())
DIFFER = pl.col("human") != pl.col("model")
COLUMNS = {"case_id": "id", "human": "human", "model": "model", "unit": "branch"}


def branches(n=4000, seed=0):
    """Branch 3 turns down most women whom the model approves. Kim Okoro works there. The model is fair."""
    rng = np.random.default_rng(seed)
    branch, woman, score, desk = rng.integers(5, size=n), rng.random(n) < 0.4, rng.random(n), rng.integers(2, size=n)
    model = score > 0.4
    human = (model ^ (rng.random(n) < 0.1)) & ~((branch == 3) & woman & (rng.random(n) < 0.8))
    draw = pl.Series(rng.random(n))
    why = pl.when(draw < 0.2).then(pl.lit("n/a")).when(draw < 0.25).then(pl.format("Spoke to Mr Vance{}", ROW % 9))
    why = why.when(draw < 0.4 + 0.45 * pl.col("woman")).then(pl.lit("Gut feeling")).otherwise(pl.lit("Papers"))
    log = pl.DataFrame({"branch": branch, "woman": woman, "score": score.round(3), "model": model, "human": human})
    return log.with_columns(
        pl.col("model", "human").replace_strict({True: "approve", False: "decline"}),
        id=ROW,
        decided=pl.format("2026-01-{}T10:00:00", 10 + ROW % 20),
        sex=pl.when("woman").then(pl.lit("F")).otherwise(pl.lit("M")),
        reviewer=pl.format("clerk-{}-{}", "branch", pl.Series(desk)).replace("clerk-3-0", "Kim Okoro"),
        why=pl.when(DIFFER).then(why),
    )


def given(columns=None, **top):
    base = {"system": "loans", "classes": ["decline", "approve"], "favourable": "approve", "groups": ["sex"]}
    return base | {"columns": COLUMNS | (columns or {})} | top


def review_of(result):
    return result._done.content.results.detail(OverrideReview)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    columns = {"unit": "branch", "override_reason": "why", "outcome": None}
    top = {"scope": {"analyses": ["patterns", "per_reviewer"]}, "features": ["why", "branch"]}
    project = Project(tmp_path_factory.mktemp("overrides"), columns, **top)
    project.put("b.csv", branches()[::2])
    project.put("a.csv", branches()[1::2])
    project.night("2026-01-31")
    return project


def published(project, name):
    return (project.latest("2026-01") / name).read_text()


def test_the_unit_comes_first_and_the_pooled_gap_says_that_it_goes(project):
    first, *others = json.loads(published(project, "findings.json"))
    assert [first[name] for name in ("unit", "attribute", "group", "severity")] == ["3", "sex", "F", "serious"]
    assert "pairs.csv" in first["action"]
    assert "alike in the model's score" in first["sentence"]
    [pooled] = (own for own in others if own["group"] == "F")  # the pattern on the same matter is not told again
    assert "Without unit “3”, no clear gap" in pooled["sentence"]
    assert not any(own["unit"] for own in others)
    theirs = branches().filter(branch=3, sex="F", model="approve")
    assert f'"{theirs.filter(DIFFER).height / theirs.height:.1%}"' in published(project, "answers.json")


@pytest.mark.slow
@pytest.mark.parametrize("model_at_fault", [False, True])
def test_another_analysiss_gap_is_put_down_to_the_unit_only_if_it_goes(model_at_fault):
    refused = pl.col("woman") & (ROW % 3 == 0) & model_at_fault
    log = branches().with_columns(pl.when(~refused).then(pl.col("human", "model")).otherwise(pl.lit("decline")))
    first, *others = audit(log, given(limits={"impact_ratio": 0.95})).findings
    raw = next(own for own in others if own.metric == "impact_ratio")
    assert (first.unit, raw.severity, raw.group) == ("3", "serious", "F")
    assert ("Without unit “3”" in raw.sentence) != model_at_fault
    assert ("a gap over all units too" in first.answer) == model_at_fault


def test_reasons_are_counted_compared_and_never_searched(project):
    said, overrides = published(project, "findings.json"), branches().filter(DIFFER)
    assert f"No reason was logged for {overrides.filter(why='n/a').height} of {overrides.height} overrides" in said
    assert "for sex “F”, the reason was “Gut feeling”" in said
    assert "The feature “why” is left out" in said
    assert '"why"' not in published(project, "patterns.json")
    assert not any(b"Vance" in data or b"Okoro" in data for data in project.files().values())


def test_a_night_agrees_with_one_audit_of_the_rows_however_they_are_spelt(project):
    branch = pl.when(ROW % 7 == 0).then(pl.format(" {}.0", "branch")).otherwise(pl.col("branch").cast(pl.String))
    why = pl.when(ROW % 5 == 0).then(pl.col("why").str.to_uppercase() + " ").otherwise("why")
    log = branches().with_columns(branch=branch, why=why).reverse()
    result = audit(log, {key: value for key, value in project.given.items() if key != "sources"})
    assert review_of(result).as_csv().decode() == published(project, "overrides.csv")
    assert result.findings[0].id == json.loads(published(project, "findings.json"))[0]["id"]
    assert "`empath audit --pairs FILE`" in result.findings[0].action
    assert not any("pairs.csv" in own.action for own in result.findings)  # only a night writes it


@pytest.mark.slow
def test_the_public_learns_no_unit_or_reason_and_is_given_no_pass(project):
    out = project.folder / "public"
    arguments = ["-c", str(project.config), "--period", "2026-01", "--format", "eu-fria", "--audience", "public"]
    assert main(["export", *arguments, "--out", str(out)]) == main(["verify", str(out)]) == 0
    assert not (out / "overrides.csv").exists()
    text = "".join(path.read_text() for path in out.iterdir() if path.suffix in (".json", ".html", ".csv"))
    assert "nit “3”" not in text
    assert "Gut feeling" not in text
    assert "a serious finding on how groups are treated that this version cannot show" in text


def test_a_reviewer_is_looked_up_on_the_record_and_not_named_there(project, capsys):
    settings, ask = load_settings(project.config), ["-c", str(project.config), "--by", "Dana Roy", "--reason"]
    assert (settings.paths.reviewer_overrides / "2026-01.csv").stat().st_mode & 0o777 == 0o600
    assert main(["reviewer", "Kim Okoro", *ask, "Complaint 12, about Ms OKORO"]) == 0
    theirs = branches().filter(reviewer="Kim Okoro", sex="F", model="approve")
    [line] = (own for own in capsys.readouterr().out.split("High-side") if own.startswith(" overrides for sex “F”"))
    assert f"{theirs.filter(DIFFER).height} of {theirs.height}" in line
    assert "stands out" in " ".join(line.split())
    assert main(["reviewer", "Nobody", *ask, "A check"]) == 0
    assert "No figures are held" in capsys.readouterr().out
    assert main(["reviewer", "Kim Okoro", *ask, " "]) == 2
    entries = [(own["by"], own["reason"]) for own in trail.every(settings, "reviewer_look_up")]
    assert entries == [("Dana Roy", "Complaint 12, about Ms [the reviewer]"), ("Dana Roy", "A check")]
    assert b"okoro" not in settings.paths.trail.read_bytes().lower()
    assert trail.check(settings).fault is None


def test_no_look_up_outside_the_scope(tmp_path, capsys):
    assert main(["reviewer", "Kim", "-c", str(Project(tmp_path).config), "--by", "Dana", "--reason", "A check"]) == 2
    assert "per_reviewer" in capsys.readouterr().err


def test_an_unmapped_reason_is_left_out_with_a_hint():
    log = branches(1500).with_columns(code=pl.col("why").str.len_chars(), word=pl.col("why").fill_null("None"))
    result = audit(log, given({"unit": None}, features=["why", "code", "word"]))
    [note] = (own for own in result.findings if own.topic == "unsearched_feature")
    assert note.sentence.count("map it as `columns.override_reason`") == 3
    assert not any(test.feature != "sex" for own in result.patterns for test in own.conditions)
    rows = blank_consequences(log.select("human", "model", feature_why="why", feature_branch="branch"))
    assert (rows["feature_why"].count(), rows["feature_branch"].count()) == (0, 1500)


@pytest.mark.slow
def test_copies_of_a_judgement_add_no_evidence_and_automatic_cases_no_overrides():
    log = branches(1500).with_columns(route=pl.when(ROW % 4 == 0).then(pl.lit("auto")).otherwise(pl.lit("desk")))
    once = review_of(audit(log.filter(route="desk"), given())).table
    thrice = pl.concat([log.with_columns(reviewer=pl.format("{}-{}", ROW, pl.lit(copy))) for copy in "abc"])
    top = {"key": ["case_id", "reviewer"], "automatic": {"name": "route", "values": "auto"}}
    repeated = review_of(audit(thrice, given({"reviewer": "reviewer"}, **top))).table
    assert repeated["n"].to_list() == (once["n"] * 3).to_list()
    for name in ("ci_low", "ci_high", "p_value"):
        assert repeated[name].to_list() == pytest.approx(once[name].to_list(), abs=1e-3)


def test_a_unit_of_one_reviewer_is_not_named_and_a_blank_one_counts_in_the_whole():
    log = branches(1500).with_columns(
        reviewer=pl.when(branch=3).then(pl.lit("Kim")).otherwise("reviewer"),
        branch=pl.col("branch").replace_strict({0: "NA", 1: " n/a", 2: "", 3: "Hill", 4: "Dale"}),
    )
    review = review_of(audit(log, given({"reviewer": "reviewer"}, strata=["branch"])))
    assert set(review.table["unit"]) == {None, "NA", "Dale"}
    assert review.without_unit == log.filter(pl.col("branch").is_in(["", " n/a"])).height
    assert review.table.filter(pl.col("unit").is_null())["n"].sum() == 1500


def test_a_column_of_ids_is_no_unit():
    with pytest.raises(SettingsError, match="over 10,000 different values"):
        audit(branches(10_001).with_columns(branch=ROW), given())


@pytest.mark.parametrize(
    ("columns", "top", "said"),
    [
        ({"reviewer": "Branch"}, {}, "this is the reviewer column"),
        ({"reviewer": "why", "override_reason": "why"}, {}, "this is the reviewer column"),
        ({"unit": "id"}, {}, "the column of columns.case_id too"),
        ({"override_reason": "why"}, {"factors": ["why"]}, "cannot say which cases are alike"),
        ({"override_reason": "why"}, {"strata": ["why"]}, "cannot say which cases are alike"),
        ({"override_reason": "sex"}, {}, "follows the decision"),
    ],
)
def test_columns_that_cannot_be_shared(columns, top, said):
    with pytest.raises(ValueError, match=said):
        Settings.model_validate(given(columns, **top))


@pytest.mark.slow
def test_the_benchmarks_forty_units(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(Path(__file__).parents[3] / "benchmarks"), *sys.path])
    from overrides import trial

    assert trial("planted high side", 0)[:2] == (True, False)
    assert trial("none, all units override against B", 0) == (False, False, True)


def test_a_finding_points_to_pairs_only_where_some_can_be_made():
    first = audit(branches(), given()).findings[0]  # nothing says which cases are alike
    assert first.unit == "3"
    assert "--pairs" not in first.action
    assert "a score, factors or strata" in first.action


@pytest.mark.slow
def test_an_uneven_reason_that_turns_round_is_another_finding():
    def key(log):
        found = audit(log, given({"override_reason": "why"})).findings
        return next(own.id for own in found if own.title.startswith("Reasons for overrides differ"))

    turned = pl.col("why").replace({"Papers": "Gut feeling", "Gut feeling": "Papers"})
    assert key(branches()) != key(branches().with_columns(turned))


def test_in_public_a_gap_over_the_whole_log_does_not_stand_for_a_units():
    gap = Finding("serious", "A", "B", "C", "fairness", "impact_ratio", "human", "sex", "F", question="fairness")
    unit = replace(gap, metric="", unit="3", topic="overrides_in_unit")
    kept, untold = in_step([gap], pressing([unit, gap]))
    assert (kept, untold.severity, untold.unit, untold.group) == (gap, "serious", "", "")
    assert in_step([gap], pressing([unit]))[0].severity == "warning"


def test_a_units_rate_is_not_said_to_be_missing_from_the_period_before():
    content = audit(branches(), given())._done.content
    content = replace(content, earlier=Earlier("2025-12", content.results.figures, content.accounting.rows))
    assert change_of(content, Answer("fairness", "serious", "A unit.", number="43.4%")) == ""
