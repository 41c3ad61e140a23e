"""What the findings and sentences make of confirmed patterns."""

import numpy as np
import polars as pl
import pytest

from empath_audit import audit
from support.logs import full_settings, random_log

N = 12_000
RNG = np.random.default_rng(7)
LOG = random_log(N, days=10).with_columns(
    region=RNG.choice(["North", "South", "East"], N), luck=RNG.random(N), sure=RNG.integers(50, 100, N)
)
NORTH, UNSURE, GOOD = pl.col("region") == "North", (pl.col("score") - 0.5).abs() < 0.15, pl.col("outcome") == "approve"


def erring(rate):
    wrong = pl.when(GOOD).then(pl.lit("decline")).otherwise(pl.lit("approve"))
    return LOG.with_columns(human=pl.when(pl.col("luck") < rate).then(wrong).otherwise("outcome"))


def on_patterns(result):
    return {own.title: own.severity for own in result.findings if own.section == "patterns"}


def test_a_lean_where_the_model_is_unsure_is_a_finding_beside_another_of_its_kind():
    result = audit(erring(0.1 + 0.2 * (GOOD & UNSURE) + 0.2 * (GOOD & NORTH)), full_settings(features="region"))
    assert on_patterns(result) == {
        "People wrongly chose “decline” more often for region “North”": "warning",
        "People wrongly chose “decline” more often at higher model uncertainty": "warning",
    }
    assert not any("hard cases" in own.sentence for own in result.patterns)


def test_a_pattern_that_a_finding_on_the_group_tells_is_not_told_again():
    result = audit(erring(0.1 + 0.3 * (GOOD & NORTH)), full_settings(groups={"region": "region"}))
    assert [own.kind for own in result.patterns] == ["overcautious"]
    [finding] = (own for own in result.findings if "North" in own.sentence)
    assert finding.section == "fairness"
    assert finding.sentence.endswith("The search for patterns finds this too.")


@pytest.mark.slow
def test_errors_both_ways_when_people_are_unsure_are_no_lean_and_a_bare_score_is_explained(tmp_path):
    log = erring(0.1 + 0.2 * (pl.col("sure") <= 70)).with_columns(pl.col("score") * 100)
    result = audit(
        log, full_settings({"confidence": "sure", "score": "score"}, behaviour={"basis": "legal_obligation"})
    )
    assert result.patterns == []
    page = result.write(tmp_path).read_text()
    assert "in both directions alike" in page
    assert "no rule tests its uncertainty" in page


@pytest.mark.slow
def test_overrides_are_told_by_whom_they_go_against_and_a_rule_on_a_trace_is_a_note():
    against = (pl.col("model") == "approve") & (pl.col("luck") < 0.1 + 0.3 * NORTH)
    log = LOG.with_columns(
        human=pl.when(against).then(pl.lit("decline")).otherwise("model"),
        seconds=pl.col("sure") / 10 + 30 * (against & (pl.col("sure") < 65)),
        outcome=pl.lit(None, pl.String),
    )
    given = full_settings({"response_seconds": "seconds"}, features="region", behaviour={"basis": "legal_obligation"})
    place, trace = (own for own in audit(log, given).findings if own.section == "patterns")
    assert place.title == "People overrode the model to “decline” more often for region “North”"
    assert place.severity == "warning" and place.affected > 0
    assert place.sentence.startswith("When region is “North”, people chose “decline” in ")
    assert (trace.title, trace.severity, trace.affected) == ("Overrides go with longer reviews", "note", 0)
    assert "largely a result of overriding, not a condition for it" in trace.sentence
