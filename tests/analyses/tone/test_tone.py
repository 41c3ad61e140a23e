import json

import polars as pl
import pytest

from empath_audit import SettingsError, audit
from empath_audit.analyses.tone.lexicon import Lexicon
from empath_audit.cli import main
from support.logs import figure, full_settings
from support.nights import Project
from support.privacy import empath, stored


@pytest.fixture
def scored(monkeypatch):
    """Every text that reaches the lexicon."""
    seen, score = [], Lexicon.score
    monkeypatch.setattr(Lexicon, "score", lambda self, text: seen.append(text) or score(self, text))
    return seen


def test_the_lexicon_scores_english_and_declines_other_languages():
    lexicon = Lexicon()

    def tone(text):
        return lexicon.score(text).tone

    assert tone("VADER is smart, handsome, and funny.") == 0.8316  # the figure in VADER's own README
    assert tone("I don’t like this") == tone("I don't like this") < 0
    assert tone("The payslips are enclosed.") == 0
    others = (
        "Ich warte seit Wochen auf die Antwort, und die Bank will nicht helfen.",
        "No estoy contento, no me han dado una respuesta.",
        "Je suis furieux de votre refus.",
        "我非常生气",
        "12345",
    )
    assert [tone(text) for text in others] == [None] * 5


def test_a_planted_effect_of_tone_is_counted_shown_and_found(messages, toned, tmp_path):
    log = messages(20_000)
    result = audit(log, full_settings({"text": "message"}, **toned))
    angry = log.filter("angry")
    errors = figure(result.metrics, "tone_error_rate", "human", "tone", "very negative")
    assert (errors["events"], errors["n"]) == ((angry["human"] != angry["outcome"]).sum(), angry.height)
    assert "tone_error_gap" in [finding.metric for finding in result.findings]
    page = result.write(tmp_path).read_text()
    assert "never an inference" in page and "lexicon of English" in page and "furious" not in page
    best = json.loads((tmp_path / "patterns.json").read_text())[0]
    [condition] = best["conditions"]
    assert (best["kind"], condition["feature"], condition["op"]) == ("overcautious", "tone", "<=")
    assert best["figures"]["ratio_low"] < 2.3 < best["figures"]["ratio_high"]


def test_another_language_is_reported_and_is_not_neutral(messages, toned):
    log = messages(100).with_columns(message=pl.lit("Je suis furieux de votre refus."))
    result = audit(log, full_settings({"text": "message"}, **toned))
    assert figure(result.metrics, "tone_decision_rate", "human", "tone", "neutral")["n"] == 0
    assert "Many texts could not be scored" in [finding.title for finding in result.findings]


@pytest.mark.slow
def test_nothing_is_scored_by_default_and_never_the_rationale(messages, toned, scored):
    by_default = audit(messages(50), full_settings({"text": "message"}, behaviour=toned["behaviour"]))
    audit(messages(50), full_settings({"rationale": "message"}, **toned))
    assert scored == [] and by_default.metrics.filter(attribute="tone").is_empty()


@pytest.mark.slow
def test_each_text_is_scored_once_and_its_score_goes_with_it(messages, toned, scored, tmp_path):
    top = toned | {"behaviour": {"basis": "consent"}}
    columns = {"text": "message", "consent": "agreed"}
    project = Project(tmp_path, columns, **top)
    log = messages(90, days=31).with_columns(message=pl.format("{} {}", "message", pl.int_range(90) % 20))
    project.put("a.csv", log[:50])
    project.night("2026-01-31")
    project.put("a.csv", log[:70])
    project.put("b.csv", log[60:])
    project.night("2026-02-01")
    assert sorted(scored) == sorted(set(log["message"]))
    assert project.metrics("2026-01") == project.one_off(log.reverse())
    assert (
        empath(
            project,
            "export",
            "--period",
            "2026-01",
            "--format",
            "aia",
            "--audience",
            "public",
            "--out",
            str(tmp_path / "public"),
        )
        == 0
    )
    assert "tone_" not in (tmp_path / "public" / "metrics.csv").read_text()
    assert main(["verify", str(project.latest("2026-01"))]) == 0

    reviewer = log["reviewer"][1]
    project.put("c.csv", log[:1].with_columns(agreed=pl.lit("no")))
    project.night("2026-02-02")
    assert empath(project, "erase", "--reviewer", reviewer, "--behaviour-only", "--yes") == 0
    kept = "coalesce(tone, tone_words, tone_known) is not null or tone_scorer is not null"
    left = stored(project, f"select distinct case_id from decisions_versions where {kept}")
    assert {case for (case,) in left} == set(log[1:].filter(pl.col("reviewer") != reviewer)["id"])

    project.configure(columns, **(top | {"scope": {"analyses": []}}))
    project.night("2026-02-03")
    assert not [name for name, *_ in stored(project, "describe decisions_versions") if name.startswith("tone")]


@pytest.mark.slow
def test_rows_name_their_pattern_of_tone_until_the_text_goes(messages, toned, scored, tmp_path):
    project = Project(tmp_path, {"text": "message"}, **toned)
    log = messages(8_000, days=31)
    project.put("a.csv", log)
    project.night("2026-01-31")
    under = "select case_id from disagreements where patterns::varchar like '%overcautious: tone <= %' order by 1"
    assert stored(project, under) == log.filter("angry").select("id").rows()
    assert empath(project, "erase", "--reviewer", "staff-000", "--behaviour-only", "--yes") == 0
    others = log.filter(pl.col("reviewer") != "staff-000")
    assert stored(project, under) == others.filter("angry").select("id").rows()
    assert stored(project, "select count(tone) from disagreement_rows") == [(others.height,)]
    project.configure({"text": "message"}, behaviour=toned["behaviour"])
    project.night("2026-02-01")
    assert stored(project, "select count(tone) from disagreement_rows") == [(0,)] and stored(project, under) == []


@pytest.mark.slow
def test_bands_get_the_intervals_that_groups_do_where_cases_and_reviewers_repeat(messages, toned):
    once = messages(600).with_columns(kind=pl.col("angry").cast(pl.String))
    log = pl.concat([once, once.with_columns(reviewer=pl.col("reviewer") + "b")])
    given = full_settings({"text": "message"}, key=["case_id", "reviewer"], groups=["sex", "kind"], **toned)
    metrics = audit(log, given).metrics
    for subject in ("human", "model"):
        band = figure(metrics, "tone_decision_rate", subject, "tone", "very negative")
        group = figure(metrics, "favourable_rate", subject, "kind", "true")
        for name in ("value", "n", "ci_low", "ci_high"):
            assert band[name] == pytest.approx(group[name])


def test_a_group_cannot_pass_for_the_tone(messages, toned):
    with pytest.raises(SettingsError, match="marks the bands of a text's tone"):
        audit(messages(10), full_settings({"text": "message"}, groups={"tone": "sex"}, **toned))
