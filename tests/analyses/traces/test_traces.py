"""Traces on rows that can be counted by hand, and on logs with planted effects."""

import numpy as np
import polars as pl
import pytest

from empath_audit import audit
from empath_audit.errors import SettingsError
from support.logs import audit_text, figure, full_settings, random_log

SCOPE = {"analyses": ["traces", "influence"]}
BY_HAND = """
    id,decided,reviewer,human,model,outcome,seconds,sure,agrees,shown
    1,2026-03-02T08:10:00Z,a,approve,approve,decline,2,90,yes,yes
    2,2026-03-02T08:20:00Z,a,approve,approve,approve,9.9,90,yes,1
    3,2026-03-02T08:20:00Z,a,decline,approve,decline,10,60,yes,no
    4,2026-03-02T13:00:00Z,a,decline,approve,approve,40,80,yes,no
    5,2026-03-02T23:30:00Z,a,decline,decline,decline,-1,,yes,
    6,2026-03-02T08:30:00Z,b,approve,decline,decline,1,100,no,no
    7,2026-03-02,b,approve,approve,approve,,,yes,maybe
    8,2026-03-02,b,approve,approve,approve,,,yes,shown
"""


def titles(result, *sections):
    return {finding.title: finding.severity for finding in result.findings if finding.section in sections}


def bands(metrics, metric, subject, trace):
    rows = metrics.filter(metric=metric, subject=subject, attribute=f"trace:{trace}")
    return {group: (events, n) for group, events, n in rows.select("group", "events", "n").rows()}


def flipped(column, where):
    other = pl.col(column).replace({"approve": "decline", "decline": "approve"})
    return pl.when(pl.Series(where)).then(other).otherwise(column)


def test_a_log_counted_by_hand(tmp_path):
    columns = {"case_id": "id", "decided_at": "decided", "reviewer": "reviewer", "outcome": "outcome"}
    columns |= {"response_seconds": "seconds", "confidence": {"name": "sure", "range": [0, 100]}}
    columns |= {"consent": "agrees", "advice_shown": "shown"}
    result = audit_text(
        tmp_path, BY_HAND, columns, behaviour={"basis": "consent"}, timezone="Europe/Berlin", max_bad_share=0.2
    )
    metrics = result.metrics
    assert result.quarantine["reason"].str.starts_with("advice_shown is not").to_list() == [True]
    # Row 6 has no consent, row 8 no time of day, and row 5 falls on the next day in Berlin.
    assert bands(metrics, "error_rate", "human", "hour") == {
        "00:00 to 00:59": (0, 1),
        "09:00 to 09:59": (1, 3),
        "14:00 to 14:59": (1, 1),
    }
    assert bands(metrics, "override_rate", "pair", "day_position") == {"1 to 3": (1, 4), "4 to 6": (1, 1)}
    assert bands(metrics, "error_rate", "model", "response_seconds") == {
        "under 3 s": (1, 1),
        "3 to 10 s": (0, 1),
        "10 to 30 s": (1, 1),
        "30 to 60 s": (0, 1),
    }
    assert bands(metrics, "error_rate", "human", "confidence") == {"60": (0, 1), "80": (1, 1), "90": (1, 2)}
    expected = {
        ("overconfidence", "human"): 0.8 - 0.5,
        ("short_review_rate", "human"): 2 / 4,
        ("median_response_seconds", "human"): 9.9,
        ("agreement_when_model_wrong", "pair"): 1 / 2,
        ("quick_agreement_when_model_wrong", "pair"): 1,
        ("advice_agreement_effect", "pair"): 3 / 3 - 0 / 3,
    }
    assert {name: figure(metrics, *name)["value"] for name in expected} == pytest.approx(expected)


def test_no_effect_gives_no_finding_and_order_does_not_matter(traced_log, traced_settings):
    result = audit(traced_log, traced_settings())
    assert not titles(result, "traces")
    assert list(titles(result, "influence")) in ([], ["People decided better after seeing the model"])
    assert not [finding for finding in result.findings if finding.attribute.startswith("trace:")]
    shuffled = traced_log.sample(fraction=1, shuffle=True, seed=1).with_columns(pl.col("reviewer").str.reverse())
    assert audit(shuffled, traced_settings()).metrics.equals(result.metrics)


@pytest.mark.slow
def test_the_scope_switches_both_off(traced_log, traced_settings, tmp_path):
    result = audit(traced_log, traced_settings(scope={"analyses": []}))
    ours = pl.col("metric").str.contains(
        "switch|relia|advice|drift|model_wrong|error_rate|review|seconds|overconf|leni"
    )
    assert result.metrics.filter(ours).is_empty()
    assert result.write(tmp_path).read_text().count("The scope policy does not allow it") >= 2


def test_a_group_cannot_pass_for_a_trace(traced_log):
    with pytest.raises(SettingsError, match="marks the bands"):
        audit(traced_log, full_settings(groups={"trace:hour": "sex"}))


@pytest.mark.slow
@pytest.mark.parametrize(("who", "severity"), [(["human"], "warning"), (["human", "model"], "note")])
def test_errors_at_night_are_told_from_hard_cases(who, severity):
    log, rng = random_log(8000, days=10), np.random.default_rng(2)
    night = log["decided"].str.slice(11, 2).cast(int).to_numpy() < 3
    log = log.with_columns(
        flipped("outcome", rng.random(log.height) < 0.1 + 0.3 * night * (name in who)).alias(name)
        for name in ("human", "model")
    )
    [finding] = (own for own in audit(log, full_settings(scope=SCOPE)).findings if own.section == "traces")
    assert (finding.severity, finding.attribute) == (severity, "trace:hour")
    assert "hour of day and position" in finding.title  # the night's decisions are also the first of the day


@pytest.mark.slow
@pytest.mark.parametrize(
    ("good_model", "seconds", "expected"),
    [
        (False, 4, {"Review shows the signs of rubber-stamping": "serious"}),
        (False, 200, {"People almost never caught the model's errors": "warning"}),
        (True, 4, {}),
    ],
)
def test_high_agreement_alone_is_not_rubber_stamping(good_model, seconds, expected):
    log, rng = random_log(4000, days=10), np.random.default_rng(3)
    rare = rng.random(log.height) < 0.015
    changed = (
        {"human": "outcome", "model": flipped("outcome", rare)} if good_model else {"human": flipped("model", rare)}
    )
    given = full_settings({"response_seconds": "seconds"}, behaviour={"basis": "legal_obligation"}, scope=SCOPE)
    result = audit(log.with_columns(**changed, seconds=seconds), given)
    assert figure(result.metrics, "agreement", "pair")["value"] > 0.97
    assert titles(result, "influence") == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cause", "title"),
    [
        ("deference", "People may be drifting toward the model"),
        ("better model", "Agreement rose, but not clearly on like cases"),
        ("easier cases", "Agreement rose, but not clearly on like cases"),
    ],
)
def test_drift_is_told_from_a_better_model_and_easier_cases(cause, title):
    log, rng = random_log(8000), np.random.default_rng(4)
    late, chance = np.arange(log.height) >= 4000, rng.random(log.height)
    if cause == "deference":
        log = log.with_columns(human=pl.when(pl.Series(late & (chance < 0.3))).then("model").otherwise("human"))
    elif cause == "better model":
        model = flipped("outcome", chance < np.where(late, 0.1, 0.3))
        log = log.with_columns(model=model, human=flipped("outcome", rng.random(log.height) < 0.15))
    else:
        log = log.filter(~pl.Series(late) | ((pl.col("score") - 0.5).abs() > 0.3))
    assert list(titles(audit(log, full_settings(scope=SCOPE)), "influence")) == [title]


@pytest.mark.slow
@pytest.mark.parametrize("spread", [0, 0.1])
def test_leniency_allows_for_case_mix(spread):
    """Each reviewer gets one slice of the scores, so their raw approval rates run from 20% to 80%."""
    log, rng = random_log(12000, days=10), np.random.default_rng(5)
    score = log["score"].to_numpy()
    reviewer = np.minimum(score * 3, 2).astype(int) * 12 + rng.integers(12, size=log.height)
    lean = spread * np.tile([-1, 1], 18)[reviewer]
    human = np.where(rng.random(log.height) < 0.15 + 0.7 * score + lean, "approve", "decline")
    result = audit(log.with_columns(reviewer=reviewer, human=human), full_settings(scope=SCOPE))
    found = figure(result.metrics, "leniency_spread", "human")
    assert found["ci_low"] <= spread <= found["ci_high"] < spread + 0.04
    assert ("Reviewers' rates differ" in titles(result, "traces")) == bool(spread)


@pytest.mark.slow
def test_a_note_never_takes_the_place_of_a_warning(tmp_path):
    """Nights are hard for both, haste for people alone, and advice makes people follow a worse model."""
    log, rng = random_log(8000, days=10), np.random.default_rng(6)
    night = log["decided"].str.slice(11, 2).cast(int).to_numpy() < 3
    hasty, shown = rng.random((2, log.height)) < 0.5
    log = log.with_columns(
        first=flipped("outcome", rng.random(log.height) < 0.02 + 0.4 * night + 0.15 * hasty),
        model=flipped("outcome", rng.random(log.height) < 0.3 + 0.4 * night),
        seconds=np.where(hasty, 5, 100),
        shown=shown,
    ).with_columns(human=pl.when("shown", pl.Series(rng.random(log.height) < 0.5)).then("model").otherwise("first"))
    columns = {"human_initial": "first", "advice_shown": "shown", "response_seconds": "seconds"}
    result = audit(log, full_settings(columns, behaviour={"basis": "legal_obligation"}, scope=SCOPE))
    assert titles(result, "influence") == {"People decided worse after seeing the model": "warning"}
    [finding] = (own for own in result.findings if own.section == "traces")
    assert (finding.severity, finding.attribute) == ("warning", "trace:response_seconds")
    assert "Rows where the advice was withheld count" in result.write(tmp_path).read_text()


@pytest.mark.slow
def test_review_times_are_shown_without_outcomes(traced_log, traced_settings, tmp_path):
    result = audit(traced_log, traced_settings({"outcome": None}))
    assert "Agreement and review times" in result.write(tmp_path).read_text()
