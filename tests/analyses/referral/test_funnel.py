import json
from datetime import date, timedelta

import polars as pl
import pytest

from empath_audit import audit
from empath_audit.errors import DataError, SettingsError
from support.logs import figure
from support.nights import Project, published
from support.referral import STAGES, hiring, rows

BY_HAND = rows("""
    sex | screen | interview | offer | w | times
    F   | fail   |           |       | 2 | 120
    F   | pass   | fail      |       | 1 | 20
    F   | pass   |           |       | 1 | 30
    F   | pass   | pass      | fail  | 1 | 10
    F   | pass   | pass      | pass  | 1 | 20
    M   | fail   |           |       | 2 | 60
    M   | pass   | fail      |       | 1 | 56
    M   | pass   | pass      |       | 1 | 4
    M   | pass   | pass      | fail  | 1 | 20
    M   | pass   | pass      | pass  | 1 | 60
""")
SUBJECTS = [f"stage:{stage['name']}" for stage in STAGES]


def counts(result, metric, subject, *group):
    row = figure(result.metrics, metric, subject, *group)
    return row["events"], row["n"]


def test_a_funnel_that_can_be_counted_by_hand(tmp_path):
    result = audit(BY_HAND, hiring(groups=["sex"]))
    passed = [counts(result, "favourable_rate", subject, "sex", "F") for subject in (*SUBJECTS, "final")]
    assert passed == [(80, 200), (30, 50), (20, 30), (20, 200)]
    assert [counts(result, "refused_share", subject, "sex", "F")[0] for subject in SUBJECTS] == [120, 20, 10]
    assert counts(result, "unfinished_share", "final", "sex", "F") == (30, 200)
    assert [counts(result, "drop_out_rate", subject) for subject in SUBJECTS[1:]] == [(30, 220), (4, 114)]
    assert counts(result, "unreviewed_unfavourable_share", "final") == (180, 400)
    assert counts(result, "automatic_share", "final") == (210, 400)
    ratios = [figure(result.metrics, "impact_ratio", subject, "sex")["value"] for subject in (*SUBJECTS, "final")]
    assert ratios == pytest.approx([80 / 140, 1, (20 / 30) / (60 / 80), 20 / 60])
    found = {(own.severity, own.metric, own.subject, own.group) for own in result.findings}
    assert ("warning", "drop_out_rate", "stage:interview", "F") in found
    assert any(own.severity == "serious" and own.group == "F" for own in result.findings)
    assert "Where each group falls out, by sex" in result.write(tmp_path).read_text(encoding="utf-8")


def test_a_funnel_honours_weights():
    result = audit(BY_HAND, hiring(groups=["sex"], columns={"weight": "w"}))
    wanted = [("refused_share", SUBJECTS[0]), ("unreviewed_unfavourable_share", "final"), ("unfinished_share", "final")]
    values = [figure(result.metrics, *own, "sex", "F")["value"] for own in wanted]
    assert values == pytest.approx([240 / 320, 240 / 320, 30 / 320])


def test_reviewers_are_no_clusters_of_a_models_stage():
    log = BY_HAND.with_columns(by=pl.when(pl.col("interview").is_not_null()).then(pl.int_range(pl.len()) % 12))
    result = audit(log, hiring(columns={"reviewer": "by"}))
    sizes = [figure(result.metrics, "favourable_rate", subject)["n_effective"] for subject in SUBJECTS[:2]]
    assert [size is None for size in sizes] == [True, False]


def test_decisions_out_of_order_are_counted_and_warned_of():
    log = rows("""
        screen | interview | offer | times
        fail   | pass      | pass  | 2
        pass   |           | pass  | 3
               | pass      | pass  | 4
               |           |       | 5
        fail   |           |       | 6
    """).with_columns(note=pl.lit("kept"))
    result = audit(log, hiring())
    assert counts(result, "favourable_rate", "final") == (5, 11)
    assert counts(result, "favourable_rate", "stage:offer") == (9, 9)
    assert counts(result, "unreviewed_unfavourable_share", "final") == (6, 11)
    said = " ".join(result.warnings)
    for part in ("2 cases that an earlier one refused", "3 cases that skipped", "blank for 4 cases", "for 5 rows"):
        assert part in said


def dated(log):
    return log.with_row_index("id").with_columns(
        decided=pl.Series([str(date(2026, 1, 1) + timedelta(at * 28 // log.height)) for at in range(log.height)])
    )


@pytest.mark.parametrize("latest", [True, False])
def test_undecided_cases_that_are_mostly_the_latest_may_be_under_way(latest):
    waiting = pl.col("screen").eq("pass") & pl.col("interview").is_null()
    log = dated(BY_HAND.sort(waiting, descending=not latest))
    result = audit(log, hiring(columns={"decided_at": "decided"}))
    [finding] = [own for own in result.findings if own.metric == "unfinished_share"]
    assert finding.severity == ("warning" if latest else "note")


def test_outcomes_follow_the_whole_funnel():
    log = BY_HAND.with_columns(stayed=pl.when(pl.int_range(pl.len()) % 4 > 0).then(1).otherwise(0))
    outcome = {"name": "stayed", "values": {1: "pass", 0: "fail"}}
    result = audit(log, hiring(columns={"outcome": outcome}, positive="pass", outcome_observed_when="pass"))
    assert counts(result, "ppv", "final") == (60, 80)
    assert {figure(result.metrics, "tpr", subject)["status"] for subject in (*SUBJECTS, "final")} == {"undefined"}


def test_labels_are_read_and_gated_as_any_others(tmp_path):
    odd = 'the "last". step'
    log = BY_HAND.with_columns(pl.col("offer").replace({"pass": "Hired", "fail": "no"}).fill_null("-").alias(odd))
    last = {"name": "<b>it's $1</b>", "by": "human", "decision": {"name": odd}}
    with pytest.raises(DataError, match=r"stage holds 'hired' in column"):
        audit(log, hiring(stages=[*STAGES[:2], last]))
    last["decision"] |= {"values": {"hired": "pass", "no": "fail"}, "missing": ["-"]}
    result = audit(log, hiring(stages=[*STAGES[:2], last]))
    assert counts(result, "favourable_rate", f"stage:{last['name']}") == (80, 110)
    assert "<b>it" not in result.write(tmp_path).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"favourable": None}, "needs `favourable`"),
        ({"stages": [STAGES[0], STAGES[1] | {"name": "Screen"}]}, "two stages are called"),
        ({"stages": [STAGES[0], STAGES[1] | {"decision": "screen"}]}, "an earlier stage's column"),
        ({"stages": [STAGES[0] | {"name": "a\nb"}]}, "cannot be shown"),
        ({"stages": [STAGES[0] | {"decision": {"name": "screen", "values": {"ok": "go"}}}]}, "not one of the classes"),
        ({"stages": [{"name": n, "by": "human", "decision": n} for n in "abcdefghijklm"]}, "at most 12"),
        ({"groups": ["screen"]}, "listed under groups"),
        ({"columns": {"human": ["interview", "offer"]}}, "counts each case once"),
    ],
)
def test_settings_that_cannot_work_are_refused(changes, problem):
    with pytest.raises(SettingsError, match=problem):
        audit(BY_HAND, hiring(**changes))


@pytest.mark.slow
def test_a_night_gives_the_figures_of_a_one_off_audit(tmp_path):
    unmapped = dict.fromkeys(("human", "model", "outcome", "reviewer", "score"))
    project, log = Project(tmp_path, unmapped, **hiring(positive="pass")), dated(BY_HAND)
    project.put("a.csv", log.head(150))
    project.put("b.csv", log.slice(150))
    assert "2026-01/r1" in published(project.night("2026-02-02"))
    assert project.metrics("2026-01") == project.one_off(log)
    findings = json.loads((project.latest("2026-01") / "findings.json").read_bytes())
    assert "drop_out_rate" in {own["metric"] for own in findings}


def test_a_funnel_whose_groups_are_known_by_probability_is_not_asked_for_groups():
    log = rows("""
        p   | screen | interview | offer | times
        0.1 | pass   | pass      | pass  | 100
        0.9 | fail   |           |       | 100
    """)
    result = audit(log, hiring(groups={"race": {"probabilities": {"B": "p"}}}))
    assert any(own.attribute == "race" for own in result.findings)
    assert not any("set `groups`" in own.action for own in result.findings)
