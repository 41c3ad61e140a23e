import json

import polars as pl
import pytest
import yaml

from empath_audit.cli import main
from support.logs import random_log
from support.nights import Project

SIGNED = {"organisation": "Example Employer", "sign_off": {"name": "Name", "role": "Role", "date": "2026-07-02"}}


def export(project, out, name, declarations, period="2026-06", audience="regulator"):
    (project.folder / "declarations.yaml").write_text(yaml.safe_dump(SIGNED | declarations))
    flags = ["--period", period, "--format", name, "--audience", audience, "--out", str(out)]
    assert main(["export", "-c", str(project.config), *flags]) == 0
    assert main(["verify", str(out)]) == 0
    return json.loads((out / f"{name}.json").read_text(encoding="utf-8"))


def blocks(document):
    return [block for section in document["sections"] for block in section["blocks"]]


@pytest.fixture
def canada(studies):
    folder = studies / "canada-aia"
    return lambda answers, version: {
        "questionnaire": str(folder / f"survey-enfr-{version}.json"),
        "answers": str(folder / "vectors" / f"{answers}.json"),
    }


def test_a_public_nyc_export_shows_small_counts(hiring, tmp_path):
    document = export(hiring, tmp_path / "out", "nyc-ll144", {"nyc": {"exclude_small": True}}, audience="public")
    rows = [[cell["text"] for cell in row] for block in blocks(document) for row in block.get("rows", ())]
    assert ["Male, Native Hawaiian or Pacific Islander", "4", "3", "75.0%", "1.000"] in [row[:5] for row in rows]
    assert "nyc.exclusion_reason" in [missing["key"] for missing in document["missing"]]


@pytest.mark.slow
def test_a_declared_nyc_export_is_no_draft_and_marks_excluded_categories(hiring, tmp_path):
    declared = {"auditor": "A firm", "audit_date": "2026-07-01", "distribution_date": "2025-01-01"}
    declared |= {"data_source": "Our own log", "exclude_small": True, "exclusion_reason": "Too few to compare"}
    document = export(hiring, tmp_path / "out", "nyc-ll144", {"nyc": declared}, "2026-03")
    assert not document["draft"]
    rows = [[cell["text"] for cell in row[:5]] for block in blocks(document) for row in block.get("rows", ())]
    assert ["Female, Native American or Alaska Native", "17", "7", "41.2%", "excluded"] in rows


@pytest.mark.slow
def test_a_complete_canadian_form_is_no_draft_and_has_evidence_beside_its_questions(hiring, tmp_path, canada):
    declared = {"canada": canada("compensation-virtual-assistant", "v1.0.1")}
    document = export(hiring, tmp_path / "out", "canada-aia", declared)
    assert not document["draft"]
    assert [document["data"][key] for key in ("raw", "mitigation", "current", "level")] == [34, 60, 34, 1]
    keys = [block.get("key") or block.get("caption") for block in blocks(document)]
    assert keys[keys.index("canada.answers: fairnessImplementation4") + 1] == "Evidence from the log: overrides"
    assert json.loads((tmp_path / "out" / "canada-aia-save.json").read_text())["version"] == "v1.0.1"


@pytest.mark.slow
def test_optional_questions_make_no_draft_and_evidence_follows_the_version(hiring, tmp_path, canada):
    declared = {"canada": canada("pay-backlog-assistant", "v0.10.0") | {"none_apply": ["decisionSector1"]}}
    document = export(hiring, tmp_path / "out", "canada-aia", declared, audience="public")
    assert not document["draft"]
    blank = ["projectDetailsJob", "projectDetailsID", "projectDetailsProgram", "privacyDesign5"]
    assert document["data"]["unanswered"] == blank
    assert document["data"]["duties"]["Gender-based Analysis Plus"].startswith("Carry one out")
    keys = [block.get("key") or block.get("caption") for block in blocks(document)]
    assert keys[keys.index("Evidence from the log: overrides") - 1] == "canada.answers: fairnessDesign15"


@pytest.mark.slow
def test_a_pattern_finds_people_under_the_default_key_in_a_revision_and_on_export(tmp_path):
    project = Project(tmp_path, groups=["sex"], declarations="declarations.yaml")
    row = pl.int_range(240)
    log = random_log(240, 1, "2026-01-01", 28).with_columns(
        id=pl.format("{}/{}", row // 2, row % 2),
        sex=pl.when(row < 120).then(pl.lit("F")).otherwise(pl.lit("M")),
        model=pl.when(row >= 100).then(pl.lit("approve")).otherwise(pl.lit("decline")),
    )
    project.put("log.csv", pl.concat([log, log.head(3)]))
    declared = {"nyc": {"person": "^(.+)/"}}
    (tmp_path / "declarations.yaml").write_text(yaml.safe_dump(declared))
    project.night("2026-02-01")

    def women(period):
        document = export(project, tmp_path / period, "nyc-ll144", declared, period, "public")
        return next(row for block in blocks(document) for row in block.get("rows", ()) if row[0]["text"] == "Female")

    counted_now = women("2026")
    assert [cell["text"] for cell in counted_now[1:5]] == ["60", "10", "16.7%", "0.167"]
    assert counted_now[4]["details"] == []  # no interval, and no mark of significance
    assert main(["erase", "-c", str(project.config), "--case", "7/0", "--yes"]) == 0  # now only the revision can tell
    declared["nyc"]["exclude_small"] = True  # which needs no new count
    assert women("2026-01") == counted_now
