"""What any release has stored opens in this one. `freeze.py` made the archives of projects.

Each `public-*` archive holds one public `aia` export of a synthetic log, in that format of bundle.
"""

import json
import shutil
import tarfile
from dataclasses import replace
from datetime import date
from pathlib import Path

import duckdb
import polars as pl
import pytest

import empath_audit
from empath_audit import sql
from empath_audit.analyses.patterns.rules import Search
from empath_audit.analyses.scores.tables import ScoreTables
from empath_audit.analyses.thresholds.study import Study
from empath_audit.bundles.snapshot import unpack
from empath_audit.cli import main
from empath_audit.governance.deletion import open_warehouse
from empath_audit.ingest.inputs import fingerprints_of
from empath_audit.pipeline import outputs, publishing
from empath_audit.pipeline.cycle import run_cycle
from empath_audit.settings.load import load_settings
from empath_audit.settings.model import Settings
from empath_audit.warehouse import publications
from empath_audit.warehouse.publications import last_snapshot
from empath_audit.warehouse.store import temporary_warehouse
from support.logs import figure, random_log
from support.nights import Project


@pytest.fixture(params=[f"format-{number}.tar.xz" for number in (1, 2, 3)])
def stored(request, tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name(request.param)) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python has it from 3.11.4
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_bundles_verify_and_the_log_is_intact(stored):
    for folder in ("published/2026-01/r1", "published/2026-01/r2", *stored.glob("bundle*")):
        assert main(["verify", str(folder)]) == 0
    assert main(["status"]) == main(["findings"]) == 0


def test_a_stored_revision_has_a_public_version(stored):
    assert main(["export", "--period", "2026-01", "--format", "summary", "--audience", "public", "--out", "open"]) == 0
    assert main(["verify", "open"]) == 0
    assert figure(pl.read_csv(stored / "open/metrics.csv"), "impact_ratio", "model", "sex")["status"] == "ok"


@pytest.mark.parametrize("stored", ["public-1.tar.xz", "public-3.tar.xz"], indirect=True)
def test_public_bundles_verify(stored, capsys):
    assert main(["verify", "bundle"]) == 0
    assert "in metrics.csv follow from counts.csv" in capsys.readouterr().out


def test_policy_applies(stored):
    policy = empath_audit.load_policy(stored / ".empath/policies/thresholds-v1.json")
    decided = policy.apply(pl.DataFrame({"score": [0.1, 0.7, None]}))
    assert decided["decision"].to_list() == ["decline", "approve", None]


@pytest.mark.slow
def test_warehouse_exports_its_revision_and_takes_a_late_row(stored):
    assert main(["export", "--period", "2026-01", "--format", "aia", "--out", "again"]) == 0
    assert json.loads((stored / "again/manifest.json").read_text())["revision"] == "r2"
    (stored / "logs").mkdir()
    random_log(2, days=31, first_id=1500).write_csv(stored / "logs/3.csv")
    run_cycle(load_settings(stored / "audit.yaml"), None, date(2026, 2, 2))
    metrics = pl.read_parquet(stored / "published/2026-01/r3/metrics.parquet")
    assert figure(metrics, "agreement", "pair")["n"] == 1500 - 1 + 2  # one case was erased


def test_a_snapshot_holds_all_that_its_revision_published(stored):
    with open_warehouse(load_settings(stored / "audit.yaml")) as warehouse:
        content = unpack(last_snapshot(warehouse, "2026-01")).content
    published = stored / "published/2026-01/r2"
    assert content.results.detail(Search).as_json() == (published / "patterns.json").read_bytes()
    assert content.results.detail(Study).single == json.loads((published / "thresholds.json").read_bytes())["single"]
    assert content.results.detail(ScoreTables).roc.height
    assert dict(content.columns)["score"] == "score"


@pytest.mark.parametrize("stored", ["format-3.tar.xz"], indirect=True)
def test_a_backup_restores(stored):
    shutil.rmtree(stored / ".empath")
    assert main(["restore", "backup.zip"]) == 0
    assert main(["export", "--period", "2026-01", "--format", "summary", "--out", "again"]) == 0
    assert json.loads((stored / "again/manifest.json").read_text())["revision"] == "r2"


EVERY_ROLE = pytest.mark.parametrize("stored", ["format-3-every-role.tar.xz"], indirect=True)


@EVERY_ROLE
def test_bundles_with_the_later_keys_of_a_design_verify(stored):
    keys = set()
    for folder in (stored / "published/2026-01/r1", *stored.glob("bundle*")):
        manifest = json.loads((folder / "manifest.json").read_bytes())
        assert (manifest["format"], main(["verify", str(folder)])) == (2, 0)
        keys |= set(manifest["design"])
    assert keys >= {
        *("references", "strata", "factors", "automatic", "stages", "challengers", "labelled", "sampled", "weighted"),
        *("matures_after", "few_mature", "further_limits"),
    }


@EVERY_ROLE
def test_entries_on_findings_are_kept(stored, capsys):
    assert main(["findings", "--json"]) == 0
    items = json.loads(capsys.readouterr().out)["findings"]
    entries = sorted([entry["kind"] for entry in item["entries"]] for item in items if item["entries"])
    assert entries == [["accepted"], ["action", "done"]]


@pytest.mark.slow
@EVERY_ROLE
def test_a_warehouse_with_every_role_exports_and_is_counted_again_without_its_source(stored):
    assert main(["export", "--period", "2026-01", "--format", "summary", "--out", "again"]) == 0
    (stored / "logs").mkdir()
    run_cycle(load_settings(stored / "audit.yaml", {"min_group": 31}), None, date(2026, 1, 31))
    before, after = (pl.read_parquet(stored / f"published/2026-01/{own}/metrics.parquet") for own in ("r1", "r2"))
    key = ["metric", "subject", "attribute", "group", "stratum", "n", "events"]
    assert {"automatic_share", "adjusted_ratio", "swapped_in_share", "proxy_ratio"} <= set(before["metric"])
    assert set(before.select(key).rows()) <= set(after.select(key).rows())


def layout(con):
    columns = "select table_name, column_name, data_type, is_nullable from information_schema.columns"
    return {
        *con.sql(f"{columns} where table_catalog <> 'temp'").fetchall(),
        *con.sql("select version, system from format").fetchall(),
    }


def test_a_migrated_warehouse_has_the_tables_of_a_new_one(stored):
    settings = load_settings(stored / "audit.yaml")
    with open_warehouse(settings) as migrated, temporary_warehouse(settings) as new:
        assert layout(new.con) <= layout(migrated.con)
        added_by_use = {table for table, *_ in layout(migrated.con) - layout(new.con)}
    assert added_by_use <= {"decisions_versions", "set_aside", "disagreements", "disagreement_rows"}


@pytest.mark.parametrize("stored", ["format-1.tar.xz"], indirect=True)
def test_a_migration_that_fails_changes_nothing(stored, monkeypatch):
    settings, render = load_settings(stored / "audit.yaml"), sql.render
    with duckdb.connect(settings.paths.warehouse) as con:
        before = layout(con)
    monkeypatch.setattr(sql, "render", lambda query, **shape: f"{render(query, **shape)}; select error('full disk')")
    with pytest.raises(duckdb.Error, match="full disk"), open_warehouse(settings):
        pass
    with duckdb.connect(settings.paths.warehouse) as con:
        assert layout(con) == before


@pytest.mark.slow
def test_a_new_kind_of_figure_waits_for_a_periods_next_revision(tmp_path, monkeypatch):
    project = Project(tmp_path)
    project.put("1.csv", random_log(200, days=31))
    with monkeypatch.context() as earlier:
        derive = publishing.derive

        def as_released(counted):
            content = derive(counted)
            figures = content.results.figures.filter(~pl.col("metric").str.starts_with("reference_"))
            return replace(content, results=replace(content.results, figures=figures))

        earlier.setattr(publishing, "derive", as_released)
        earlier.setattr(outputs, "_side_files", lambda content: {"patterns.json": b"in other words"})
        for module in (publishing, publications):
            earlier.setattr(module, "__version__", "0.0.1")
        project.night("2026-01-31")
    project.night("2026-02-01")
    assert project.latest("2026-01").name == "r1"

    project.put("2.csv", random_log(1, days=31, first_id=200))
    project.night("2026-02-02")
    revision = project.latest("2026-01")
    assert revision.name == "r2"
    assert "reference_ratio" in pl.read_parquet(revision / "metrics.parquet")["metric"]
    assert "not reported" not in (revision / "report.html").read_text(encoding="utf-8")


def test_an_upgrade_alone_restates_nothing_and_reads_only_advice_again(stored):
    settings = load_settings(stored / "audit.yaml")
    with open_warehouse(settings) as warehouse:
        readings = warehouse.con.sql("select distinct reading from loads").fetchall()
    assert readings == [(fingerprints_of(settings).by_kind["decisions"].whole,)]
    assert [one for one in run_cycle(settings, None, date(2026, 2, 1)).published if one.period == "2026-01"] == []

    # Format 1 gave this fingerprint whatever `shown` and `withheld` were.
    advised = Settings.model_validate({"system": "s", "columns": {"human": "h", "advice_shown": "a"}})
    assert not fingerprints_of(advised).by_kind["decisions"].whole.startswith("fd191014fbc45fea")
