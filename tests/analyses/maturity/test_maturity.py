"""Outcomes that take time, in one-off audits."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from empath_audit import SettingsError, audit
from empath_audit.analyses.maturity.definitions import METRICS
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.analyses.thresholds.study import Study
from empath_audit.metrics.results import IDENTITY
from empath_audit.metrics.selection import BOUNDS, rests_on_outcomes
from support.logs import figure, full_settings, random_log
from support.maturity import AGE, WAIT, waiting_log

OF_OUTCOMES = [name for name, own in DEFINITIONS.items() if rests_on_outcomes(name, own)]
CUTS = {"thresholds": {"constraint": "equalized_odds"}}
LOG = waiting_log()
MATURE = LOG.filter(AGE >= WAIT)


def audited(rows, wait=WAIT, columns=None, **top):
    return audit(rows, full_settings(columns, outcome_matures_after=wait, **top))


def by_topic(result):
    return {finding.topic: finding for finding in result.findings}


def warnings(result):
    return result._done.content.accounting.warnings


@pytest.mark.parametrize("observed_when", [None, "approve"])
def test_it_equals_the_audit_of_a_log_filtered_beforehand(observed_when):
    """With clusters of reviewers, and with the bounds on accuracy, which young cases would widen."""
    ours, theirs = (
        audited(rows, wait, outcome_observed_when=observed_when, **CUTS) for rows, wait in ((LOG, WAIT), (MATURE, None))
    )
    # A trace's bands follow from all rows.
    wanted = pl.col("metric").is_in(OF_OUTCOMES) & pl.col("attribute").fill_null("sex").eq("sex")
    tables = [own.metrics.filter(wanted).sort(IDENTITY) for own in (ours, theirs)]
    assert_frame_equal(*tables)
    assert (BOUNDS[0] in tables[0]["metric"]) == bool(observed_when)
    assert ("selective_outcomes" in by_topic(ours)) == bool(observed_when)
    first, second = (own._done.content.results.detail(Study) for own in (ours, theirs))
    assert first == second and first.single is not None
    assert figure(ours.metrics, "selection_rate", "human")["n"] == len(LOG)


def test_outcomes_that_are_set_aside_are_counted_once_each():
    result = audited(LOG, outcome_observed_when="approve")
    logged = LOG.with_columns(young=AGE < WAIT).drop_nulls("outcome")
    expected = {
        "outcomes_unobservable": logged.filter(human="decline").height,
        "outcomes_too_young": logged.filter(human="approve", young=True).height,
    }
    for metric, n in expected.items():
        row = figure(result.metrics, metric, "human")
        assert (row["events"], row["n"]) == (n, len(logged))
        assert any(f"{n:,} of {len(logged):,}" in warning for warning in warnings(result))
    assert figure(result.metrics, "mature_share", "human")["events"] == len(MATURE)
    assert figure(result.metrics, "mature_outcome_coverage", "human")["value"] == 1
    assert "younger than" in figure(result.metrics, "outcome_coverage", "human")["reason"]


def test_nothing_is_said_where_nothing_is_set_aside():
    rows = random_log(500).with_columns(outcome=pl.when(human="approve").then("outcome"))
    result = audited(rows, None, outcome_observed_when="approve")
    assert not warnings(result) and not result.metrics["metric"].is_in(list(METRICS)).any()


@pytest.mark.slow
@pytest.mark.parametrize(("old", "status"), [(29, "undefined"), (30, "ok")])
def test_it_takes_thirty_mature_cases(old, status):
    rows = pl.concat([random_log(old, days=1), random_log(100, start="2026-03-01", days=1, first_id=100)])
    result = audited(rows, 59)  # the old cases' age, to the day
    row = figure(result.metrics, "accuracy", "human")
    assert (row["status"], row["n"]) == (status, old)
    assert ("Fewer than 30" in (row["reason"] or "")) == (old < 30)
    assert any(finding.metric == "mature_share" for finding in result.findings) == (old < 30)


@pytest.mark.slow
@pytest.mark.parametrize(("every", "bounded"), [(25, False), (10, True)])
def test_mature_cases_without_outcomes_bring_the_bounds(every, bounded):
    rows = LOG.with_columns(outcome=pl.when(pl.int_range(pl.len()) % every > 0).then("outcome"))
    result = audited(rows)
    assert figure(result.metrics, "accuracy", "model")["observed_only"] == bounded
    assert ("Outcomes that are due are missing" in [finding.title for finding in result.findings]) == bounded
    if bounded:
        mature = rows.filter(AGE >= WAIT)
        open_ = mature.filter(pl.col("outcome").is_null(), pl.col("human") != pl.col("model"))
        least, most = (figure(result.metrics, metric, "pair")["value"] for metric in BOUNDS)
        assert most - least == pytest.approx(2 * len(open_) / len(mature))


def test_a_mistyped_date_does_not_mature_everything_in_silence():
    stray = LOG.tail(1).with_columns(id=pl.lit("stray"), decided=pl.lit("2062-03-31T09:00:00"))
    found = by_topic(audited(pl.concat([LOG, stray])))
    assert "2062-03-31" in found["stray_dates"].sentence
    assert f"{len(LOG) - len(MATURE):,}" in found["stray_dates"].sentence
    assert "Raise `outcome_matures_after`" in found["pending_outcomes"].action


@pytest.mark.slow
def test_without_the_setting_pending_outcomes_support_no_claim():
    """Women apply later, so more of their known outcomes are the kind that shows early."""
    late = pl.int_range(pl.len()) % 10 < pl.when(AGE < WAIT).then(9).otherwise(2)
    rows = waiting_log(6_000).with_columns(sex=pl.when(late).then(pl.lit("F")).otherwise(pl.lit("M")))
    result = audited(rows, None, limits={"ppv_gap": 0.05}, **CUTS)
    assert figure(result.metrics, "ppv_gap", "model", "sex")["verdict"] == "breach"
    first = result.findings[0]
    assert (first.severity, first.metric) == ("warning", "outcome_coverage")
    assert "`outcome_matures_after`" in first.action
    assert not [own for own in result.findings if own.metric in OF_OUTCOMES or own.topic == "selective_outcomes"]
    results = result._done.content.results
    assert results.detail(Study).single is None and "still to come" in results.detail(Study).sentence
    assert figure(audited(rows, limits={"ppv_gap": 0.05}).metrics, "ppv_gap", "model", "sex")["verdict"] != "breach"


@pytest.mark.parametrize("role", ["decided_at", "outcome"])
def test_the_setting_needs_dates_and_outcomes(role):
    with pytest.raises(SettingsError, match="outcome_matures_after: it needs"):
        audited(LOG, columns={role: None})
