"""Periods whose cases come of age."""

import json

import polars as pl
import pytest

from empath_audit.bundles.disclosure import protect
from empath_audit.bundles.snapshot import unpack
from empath_audit.bundles.verify import verify
from empath_audit.governance.deletion import open_warehouse
from empath_audit.periods import parse_period
from empath_audit.pipeline.withdrawing import withdraw_source
from empath_audit.proposals.proposal import read_proposals
from empath_audit.settings.load import load_settings
from empath_audit.warehouse.publications import last_snapshot
from support.logs import figure, random_log
from support.maturity import WAIT, as_yet
from support.nights import Project, in_month, published

pytestmark = pytest.mark.slow

LOG = random_log(1_500, days=90)
PLAIN = {"reviewer": None}


def metrics(project, period):
    return pl.read_parquet(project.latest(period) / "metrics.parquet")


@pytest.fixture(scope="module")
def february(tmp_path_factory):
    """Every outcome is in the log from the start, so nothing but age can change a period."""
    project = Project(tmp_path_factory.mktemp("maturity"), PLAIN, outcome_matures_after=WAIT)
    project.put("a.csv", LOG.filter(pl.col("decided") < "2026-03"))
    project.night("2026-02-28")
    return project


def test_a_period_is_restated_as_it_comes_of_age_and_when_that_is_taken_back(february, tmp_path):
    project = february.copy(tmp_path)
    before = project.metrics("2026-01")
    assert figure(metrics(project, "2026-01"), "accuracy", "model")["n"] == (LOG["decided"] < "2026-01-20").sum()
    project.put("b.csv", in_month(LOG, "2026-03").filter(pl.col("decided") < "2026-03-06"))
    assert published(project.night("2026-03-05")) == ["2026-01/r2", "2026-03/provisional"]
    newly = LOG["decided"].is_between(pl.lit("2026-01-20"), pl.lit("2026-01-25")).sum()
    assert f"their outcomes now count: {newly}." in (project.latest("2026-01") / "report.html").read_text()
    assert published(project.night("2026-03-06")) == []

    with open_warehouse(load_settings(project.config)) as warehouse:
        withdraw_source(warehouse, "logs/b.csv", "a test file", vanished_only=False)
    assert "2026-01/r3" in published(project.night("2026-03-07"))
    assert "no longer count as mature" in (project.latest("2026-01") / "report.html").read_text()
    assert project.metrics("2026-01") == before


def test_a_run_for_an_earlier_day_goes_by_the_logs_end(february, tmp_path):
    project = Project(tmp_path, PLAIN, outcome_matures_after=WAIT)
    project.put("a.csv", LOG.filter(pl.col("decided") < "2026-03"))
    project.backfill("2026-01-01", "2026-01-31")
    assert project.metrics("2026-01") == february.metrics("2026-01")


def test_revisions_verify_and_a_public_version_keeps_the_maturity_edge_to_itself(tmp_path):
    project = Project(tmp_path, PLAIN, outcome_matures_after=WAIT, outcome_observed_when="approve")
    project.put("a.csv", LOG.filter(pl.col("decided") < "2026-03-14"))  # of February, one day is mature
    project.night("2026-02-28")
    assert "Fewer than 30" in figure(metrics(project, "2026-02"), "accuracy", "model")["reason"]
    assert verify(project.latest("2026-01")).problems == verify(project.latest("2026-02")).problems == []
    with open_warehouse(load_settings(project.config)) as warehouse:
        public = protect(unpack(last_snapshot(warehouse, "2026-01")), parse_period("2026-01")).content
    for metric in ("mature_share", "outcomes_unobservable"):
        assert figure(public.results.figures, metric, "human")["status"] == "withheld"
    assert not any("set aside" in warning for warning in public.accounting.warnings)


def test_without_the_setting_a_young_month_is_judged_against_the_log(tmp_path):
    project = Project(tmp_path, PLAIN, thresholds={"constraint": "equalized_odds"})
    project.put("a.csv", as_yet(LOG))
    project.night("2026-03-31")
    for month, pending in (("2026-01", False), ("2026-03", True)):
        findings = json.loads((project.latest(month) / "findings.json").read_text())
        assert any("`outcome_matures_after`" in own["action"] for own in findings) == pending
    for proposal in read_proposals(load_settings(project.config)):
        assert proposal.body is None and "still to come" in " ".join([proposal.sentence, *proposal.warnings])


def test_proposals_learn_from_mature_days_however_short_their_window(tmp_path):
    cuts = {"constraint": "equalized_odds", "window_days": 45}
    project = Project(tmp_path, PLAIN, outcome_matures_after=WAIT, thresholds=cuts, periods=["year"])
    project.put("a.csv", as_yet(LOG))
    project.night("2026-03-31")
    proposals = {own.kind: own for own in read_proposals(load_settings(project.config))}
    study = proposals["thresholds"].figures
    mature = LOG.filter(pl.col("decided") >= "2026-01-06", pl.col("decided") < "2026-02-20")
    assert study["earlier_cases"] + study["later_cases"] == len(mature)
    assert proposals["correction"].figures["fitted_through"] < "2026-02-10"
