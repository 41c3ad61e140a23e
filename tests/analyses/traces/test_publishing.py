"""Where the figures go in the flows and the exports, and where they never do."""

import json

import polars as pl
import pytest

from empath_audit import audit
from empath_audit.cli import main
from support.nights import Project

WITH_REVIEWERS = {"analyses": ["traces", "influence", "per_reviewer"]}


@pytest.fixture(scope="module")
def project(tmp_path_factory, traced_log, trace_columns):
    top = {"behaviour": {"basis": "legal_obligation"}, "scope": WITH_REVIEWERS, "retention": {"days": 60}}
    project = Project(tmp_path_factory.mktemp("traces"), trace_columns, **top)
    old = traced_log.head(50).with_columns(id="old-" + pl.col("id"), decided=pl.lit("2025-11-03T10:00:00"))
    project.put("old.csv", old)
    project.put("b.csv", traced_log[::2])
    project.put("a.csv", traced_log[1::2])
    project.night("2026-02-01")
    return project


def export(project, audience):
    out = project.folder / audience
    arguments = ["-c", str(project.config), "--period", "2026-01", "--format", "eu-fria", "--audience", audience]
    assert main(["export", *arguments, "--out", str(out)]) == 0
    assert main(["verify", str(out)]) == 0
    return out


def test_a_night_agrees_with_a_one_off_audit_and_verifies(project, traced_log):
    assert project.metrics("2026-01") == project.one_off(traced_log)
    assert main(["verify", str(project.latest("2026-01"))]) == 0


@pytest.mark.slow
def test_the_eu_assessment_shows_the_evidence_on_oversight(project):
    [document] = (path for path in export(project, "regulator").glob("*.json") if "eu-fria" in path.name)
    [oversight] = (part for part in json.loads(document.read_text())["sections"] if part["key"] == "27-1-e")
    for metric in (
        *("agreement_when_model_wrong", "switch_rate", "relative_ai_reliance", "relative_self_reliance"),
        *("advice_effect", "advice_agreement_effect", "median_response_seconds", "short_review_rate"),
    ):
        assert f'"metric": "{metric}"' in json.dumps(oversight)


@pytest.mark.slow
def test_the_public_gets_none_of_these_figures(project):
    metrics = pl.read_csv(export(project, "public") / "metrics.csv", infer_schema=False)
    assert metrics.filter(pl.col("attribute").str.starts_with("trace:")).is_empty()
    ours = metrics.filter(pl.col("metric").str.contains("switch|relia|advice|drift|model_wrong|review|seconds|leni"))
    assert set(ours["status"]) == {"withheld"}


@pytest.mark.slow
def test_reviewers_figures_stay_in_the_workspace_until_an_erasure(project):
    path = project.folder / ".empath" / "cases" / "reviewers" / "2026-01.csv"
    pseudonyms = set(pl.read_csv(path, infer_schema=False)["reviewer"])
    assert len(pseudonyms) == 25
    assert b"staff-" not in path.read_bytes()
    assert not any(name.encode() in data for name in pseudonyms for data in project.files().values())
    assert main(["erase", "-c", str(project.config), "--reviewer", "staff-003", "--yes"]) == 0
    assert not path.exists()


@pytest.mark.slow
def test_reviewers_figures_are_off_by_default_and_shrunk(traced_log, traced_settings, tmp_path):
    audit(traced_log, traced_settings()).write(tmp_path / "off")
    assert not (tmp_path / "off" / "reviewers.csv").exists()
    # Two reviewers approve everything: one in many cases, and one in only ten.
    few = pl.int_range(pl.len()) < 10
    log = traced_log.with_columns(reviewer=pl.when(few).then(pl.lit("new")).otherwise("reviewer"))
    generous = pl.col("reviewer").is_in(["new", "staff-001"])
    log = log.with_columns(human=pl.when(generous).then(pl.lit("approve")).otherwise("human"))
    audit(log, traced_settings(scope=WITH_REVIEWERS)).write(tmp_path / "on")
    rates = pl.read_csv(tmp_path / "on" / "reviewers.csv").filter(metric="favourable_rate")
    busy, new = rates.top_k(2, by="value").sort("value", descending=True).to_dicts()
    assert new["n"] == 10
    assert new["all_reviewers"] < new["value"] < busy["value"] - 0.15
    assert busy["ci_low"] > busy["all_reviewers"]
