"""Trust by segment, on rows that can be counted by hand."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

from empath_audit.analyses.patterns.rules import Condition
from empath_audit.proposals.segments import segment_of
from empath_audit.proposals.trust import policy as trust_policy
from empath_audit.proposals.trust import proposal as trust_proposal
from empath_audit.proposals.trust.estimates import by_part, estimate, with_evidence
from empath_audit.settings.model import Settings
from support.logs import full_settings

SETTINGS = Settings.model_validate(full_settings(features=["kind"]))
TODAY = date(2026, 6, 30)
YES, NO = "approve", "decline"


def judged(*runs):
    """Each run is a number of rows, then their human decision, model's decision, outcome, kind and age in days."""
    rows = [(*run, TODAY - timedelta(age)) for n, *run, age in runs for _ in range(n)]
    schema = dict.fromkeys(("human", "model", "outcome", "feature_kind"), pl.String) | {"day": pl.Date}
    return pl.DataFrame(rows, schema, orient="row").with_columns(
        case_id=pl.int_range(pl.len()).cast(pl.String), group_sex="feature_kind"
    )


def evidence(rows, *verdicts):
    given = [(case, verdict, "random") for case, verdict in verdicts]
    return with_evidence(
        rows, pl.DataFrame(given, dict.fromkeys(("case_id", "verdict", "why"), pl.String), orient="row"), SETTINGS
    )


def proposed(rows, *kinds, by_decision=False):
    segments = [segment_of(SETTINGS, [Condition("kind", "==", kind)], TODAY) for kind in kinds]
    parts, rows = by_part(evidence(rows), segments, by_decision=by_decision)
    return trust_proposal.propose(rows, parts, [], [], SETTINGS)


def test_equal_weights_give_wilsons_interval():
    trust = estimate(evidence(judged((30, YES, NO, YES, "a", 0), (20, YES, NO, NO, "a", 0), (9, NO, NO, NO, "a", 0))))
    assert (trust.disagreements, trust.outcomes, trust.person_right) == (50, 50, 0.6)
    assert (trust.low, trust.high) == pytest.approx(tuple(binomtest(30, 50).proportion_ci(method="wilson")))


def test_a_case_one_half_life_old_counts_half():
    trust = estimate(evidence(judged((10, YES, NO, YES, "a", 0), (10, YES, NO, NO, "a", 90))))
    assert trust.person_right == pytest.approx(2 / 3)


def test_an_outcome_outranks_a_verdict_and_authors_share_one_vote():
    rows = judged((1, YES, NO, NO, "a", 0), (3, YES, NO, None, "a", 0))
    trust = estimate(evidence(rows, ("0", YES), ("1", YES), ("2", YES), ("2", NO)))
    assert (trust.disagreements, trust.outcomes, trust.verdicts, trust.person_right) == (4, 1, 2, 0.5)


def test_repeated_judgements_of_a_case_do_not_narrow_the_interval():
    rows = judged((30, YES, NO, YES, "a", 0), (20, YES, NO, NO, "a", 0))
    once, often = estimate(evidence(rows)), estimate(evidence(pl.concat([rows] * 5)))
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_the_interval_covers_under_recency_weights():
    rng = np.random.default_rng(0)
    rows = evidence(judged(*((1, YES, NO, YES, "a", int(age)) for age in rng.integers(365, size=120))))
    wins = (rng.random((400, len(rows))) < 0.7).astype(float)
    found = [estimate(rows.with_columns(person_won=won, model_won=1 - won)) for won in wins]
    assert np.mean([own.low <= 0.7 <= own.high for own in found]) >= 0.93


def test_three_verdicts_give_ranges_and_no_figure():
    rows = judged((40, YES, NO, None, "a", 0), (60, YES, YES, None, "a", 0))
    parts, rows = by_part(evidence(rows, ("0", YES), ("1", YES), ("2", NO), ("50", YES)), [], by_decision=False)
    proposal = trust_proposal.propose(rows, parts, [], [], SETTINGS)
    assert "3 verdicts are too few for a figure" in proposal.sentence
    assert "66.7%" not in str([proposal.sentence, proposal.tables])
    for _, figure, interval in (row for row in proposal.tables[2]["rows"] if row[0].startswith("Right")):
        low, high = (float(end.rstrip("%")) for end in interval.split(" to "))
        assert figure == "too few" and high - low > 50


def test_the_interval_of_an_accuracy_covers():
    rng, rows = np.random.default_rng(0), evidence(judged((12, YES, NO, YES, "a", 0), (28, YES, YES, YES, "a", 0)))
    covered = []
    for won in (rng.random((200, 40)) < np.repeat([0.7, 0.9], [12, 28])).astype(float):
        trust = estimate(rows.with_columns(person_won=won, model_won=np.where(np.arange(40) < 12, 1 - won, won)))
        (below, above), error = trust.margins["person"], 0.3 * 0.7 + 0.7 * 0.9 - trust.accuracy["person"]
        covered.append(-below <= error <= above)
    assert np.mean(covered) >= 0.93


def test_each_segment_gets_its_advice_with_the_accuracy_and_workload():
    runs = [(50, YES, YES, YES, kind, 0) for kind in "abc"]
    for kind, won in (("a", 40), ("b", 10), ("c", 25)):
        runs += [(won, YES, NO, YES, kind, 0), (50 - won, YES, NO, NO, kind, 0)]
    proposal = proposed(judged(*runs), "a", "b")
    advice = trust_policy.apply(proposal.body, pl.DataFrame({"Kind": ["A", "b", "c", None]}))
    assert advice.to_list() == ["follow the person", "follow the model", "second review", "second review"]
    expected = proposal.figures["expected"]
    assert expected["accuracy"] == pytest.approx([(90 + 90 + 75) / 300, (90 + 90 + 100) / 300])
    assert (expected["person"], expected["second_reviews"]) == pytest.approx((225 / 300, 50 / 300))


def test_advice_that_brings_in_the_models_disparity_is_warned_of():
    agreed = [(100, call, call, call, kind, 0) for call in (YES, NO) for kind in "ab"]
    proposal = proposed(judged(*agreed, (50, YES, NO, NO, "a", 0), (50, YES, YES, NO, "b", 0)))
    [selection] = [gap for gap in proposal.figures["gaps"] if gap["metric"] == "selection_rate_gap"]
    assert (selection["current"], selection["corrected"]) == pytest.approx((0, 50 / 250))
    assert "would widen the gap in selection rate by sex" in proposal.warnings[0]


def test_a_decision_whose_outcomes_are_seen_does_not_speak_for_the_other():
    rows = judged((45, YES, NO, YES, "a", 0), (5, YES, NO, NO, "a", 0), (50, NO, YES, None, "a", 0))
    proposal = proposed(rows, by_decision=True)
    advice = trust_policy.apply(proposal.body, pl.DataFrame({"human": ["Approve", NO, None]}))
    assert advice.to_list() == ["follow the person", "second review", "second review"]
    assert proposal.figures["expected"]["covered"] == 0.5


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ((5, YES, NO, None), "No outcome or verdict"),
        ((5, YES, YES, YES), "not disagreed"),
        ((5, None, YES, YES), "not disagreed"),
    ],
)
def test_without_evidence_there_is_nothing_to_approve(run, words):
    proposal = proposed(judged((*run, "a", 0)))
    assert proposal.body is None and words in proposal.sentence


def test_advice_claims_nothing_for_automatic_cases():
    rows = judged((10, YES, NO, YES, "a", 0), (10, YES, NO, NO, "a", 0), (80, None, NO, YES, "a", 0))
    parts, rows = by_part(evidence(rows), [], by_decision=False)
    proposal = trust_proposal.propose(rows, parts, [], [], Settings.model_validate(full_settings(automatic="blank")))
    assert "100% of referred cases" in proposal.sentence
    assert any("nothing about the automatic" in warning for warning in proposal.warnings)
