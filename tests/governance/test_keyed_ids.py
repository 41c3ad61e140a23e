"""With `keyed: true` no file holds a case id, and everything else is as it was."""

import hashlib
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import duckdb
import polars as pl
import pytest

from empath_audit import audit
from empath_audit.errors import SettingsError
from empath_audit.governance.deletion import open_warehouse
from empath_audit.governance.keying import stores_keyed_ids
from empath_audit.governance.notice import notice
from empath_audit.governance.safeguards import safeguards
from empath_audit.ingest.connectors import batches
from empath_audit.ingest.inputs import fingerprints_of
from empath_audit.ingest.keyed_ids import define_keyed_ids
from empath_audit.ingest.tombstones import define_mark, mark
from empath_audit.pipeline import intake
from empath_audit.pipeline.one_off import audit_once
from empath_audit.pipeline.steps import Steps
from empath_audit.settings.load import load_settings
from empath_audit.settings.model import Settings
from empath_audit.storage import csv_bytes
from empath_audit.warehouse.quarantine import write_quarantine
from support.learning import month_of_loans
from support.logs import full_settings, random_log
from support.nights import Project, published
from support.privacy import erase_until, holding, stored
from support.restoring import run_command

#: Every id starts with it. It sorts last, and DuckDB keeps the start of a block's greatest value uncompressed.
CANARY = "zzq-"
ROW, DAY = pl.int_range(pl.len()), "2026-01-31"
KEYED = {"case_id": {"name": "id", "keyed": True}}
LOG = month_of_loans(1500, 1).with_columns(
    id=pl.format(CANARY + "{}", ROW), why=pl.lit("reasons"), agreed=pl.lit("yes")
)
BEHAVIOUR = {"rationale": "why", "consent": "agreed"}
GIVEN = {
    "groups": {"region": "region"},
    "features": ["employment", "income"],
    "behaviour": {"basis": "consent"},
    "learning": {"queue_size": 6},
    "sources": {"decisions": {"path": "logs/*.csv"}, "outcomes": {"path": "late/*.csv"}},
}


def filled(project):
    """With late outcomes, a duplicate and a bad row."""
    odd = pl.concat([LOG[:1], LOG[:1].with_columns(id=pl.lit(f"{CANARY}bad"), human=pl.lit("what"))])
    project.put("a.csv", pl.concat([LOG, odd]).drop("outcome"))
    project.put("a.csv", LOG.select("id", "outcome"), into="late")
    return project


def sheet(project, name, *flags):
    assert run_command(project, "review", "--out", project.folder / name, *flags) == 0
    return pl.read_excel(project.folder / name, sheet_name="Queue", infer_schema_length=0, drop_empty_cols=False)


def send_back(project, rows):
    rows.select("item", verdict=pl.lit("approve")).write_csv(project.folder / "back.csv")
    assert run_command(project, "review", "--in", project.folder / "back.csv", "--by", "Ann") == 0


def keyed_ids_of(project, ids):
    with open_warehouse(load_settings(project.config)) as warehouse:
        return {warehouse.con.execute("select keyed_id(?)", [own]).fetchall()[0][0] for own in ids}


def load(project):
    settings = load_settings(project.config)
    with open_warehouse(settings) as warehouse:
        prints = fingerprints_of(settings).by_kind
        loaded = [item for kind in prints for item in intake.load(warehouse, kind, prints[kind], Steps())[0]]
        write_quarantine(warehouse.con, settings)
    return loaded


@pytest.fixture(scope="module")
def clear(tmp_path_factory):
    """An erasure, a night, a verdict, a sheet that is still out, and a backup."""
    project = filled(Project(tmp_path_factory.mktemp("clear"), BEHAVIOUR, **GIVEN))
    assert run_command(project, "erase", "--case", f"{CANARY}7", "--yes") == 0
    project.night(DAY)
    project.sheet = sheet(project, "out.xlsx")
    send_back(project, project.sheet[:1])
    project.night(DAY)
    assert run_command(project, "backup", "--out", project.folder / "clear.zip") == 0
    assert {"warehouse.duckdb", "inbox.sqlite", "queue.parquet"} <= set(holding(project, CANARY))
    return project


@pytest.fixture
def switched(clear, tmp_path):
    project = clear.copy(tmp_path)
    project.configure(BEHAVIOUR | KEYED, **GIVEN)
    return project


def test_a_keyed_id_gives_its_mark_and_draw_to_the_key_alone():
    ids, found = ["1", "2", "é", "e\u0301"], []
    draws = [int.from_bytes(hashlib.md5(own.encode()).digest(), "little") >> 75 for own in ids]
    for secret in (b"one", b"two"):
        with duckdb.connect() as con:
            define_mark(con, secret)
            define_keyed_ids(con, secret)
            query = "select keyed_id(id) as k, keyed_draw(k), mark(k) from unnest(?) as ids(id)"
            keyed, drawn, marks = zip(*con.execute(query, [ids]).fetchall(), strict=True)
            assert con.sql("select keyed_id(null::varchar)").fetchall() == [(None,)]
        assert list(drawn) == draws and len(set(keyed)) == len(ids)
        assert list(marks) == [mark(secret, own) for own in ids] == [mark(secret, own) for own in keyed]
        assert not {int(own[-14:], 16) for own in keyed} & set(draws)
        found += [part for own in keyed[:3] for part in (own[10:42], own[42:])]
    assert len(set(found)) == len(found)


@pytest.mark.slow
def test_a_keyed_workspace_holds_no_id_and_gives_the_same_figures(clear, tmp_path, monkeypatch):
    project = filled(Project(tmp_path, BEHAVIOUR | KEYED, **GIVEN))
    assert run_command(project, "erase", "--case", f"{CANARY}7", "--yes") == 0
    project.night(DAY)
    assert stored(project, "from confirmed_patterns") == stored(clear, "from confirmed_patterns") != []
    once = audit_once(load_settings(project.config)).content.results.figures
    assert once.equals(audit_once(load_settings(clear.config)).content.results.figures)
    assert project.metrics("2026-01") == clear.metrics("2026-01")

    rows = sheet(project, "out.xlsx", "--blind", "--look-up")
    own = rows["id in the log"][0]
    found = rows.join(LOG, left_on="id in the log", right_on="id")
    assert len(found) == 6 and found["feature: income"].cast(float).to_list() == found["income"].to_list()
    assert keyed_ids_of(project, [own]) == {rows["case"][0]}
    send_back(project, rows[:1])
    project.put("b.csv", LOG[:50].with_columns(human=pl.lit("what")).drop("outcome"))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(intake.admission, "promote", lambda *_: 1 / 0)
        project.night(DAY)
    assert holding(project, CANARY) == []
    project.night(DAY)
    assert stored(project, "select source from loads where status = 'blocked'") == [("logs/b.csv",)]
    assert stored(project, "select case_id from verdicts") == [(rows["case"][0],)]
    assert run_command(project, "backup", "--out", tmp_path / "b.zip") == 0
    with zipfile.ZipFile(tmp_path / "b.zip") as backup:
        backup.extractall(project.output / "unpacked")
    assert holding(project, CANARY) == []

    assert run_command(project, "erase", "--case", own, "--yes") == 0
    for table in ("decisions_versions", "outcomes_versions", "verdicts", "disagreement_rows"):
        assert stored(project, f"from {table} where case_id = '{rows['case'][0]}'") == []


def test_switching_on_converts_without_sources_and_keeps_verdicts_and_erasures(clear, switched):
    assert not stores_keyed_ids(load_settings(switched.config))
    for folder in ("logs", "late"):
        (switched.folder / folder / "a.csv").unlink()
    assert published(switched.night(DAY)) == []
    assert holding(switched, CANARY) == [] and stores_keyed_ids(load_settings(switched.config))

    send_back(switched, clear.sheet[1:2])
    switched.put("again.csv", LOG.drop("outcome"))
    switched.night(DAY)
    assert switched.metrics("2026-01") == clear.metrics("2026-01")
    assert stored(switched, "select count(distinct case_id) from decisions_versions") == [(len(LOG) - 1,)]
    verdicts = [case for (case,) in stored(switched, "select case_id from verdicts")]
    assert len(verdicts) == 2 and set(verdicts) == keyed_ids_of(switched, clear.sheet["case"][:2])

    switched.configure(BEHAVIOUR, **GIVEN)
    for _ in ("by the note", "by the rows"):
        with pytest.raises(SettingsError, match="cannot be turned back"):
            switched.night(DAY)
        (switched.folder / ".empath/keyed.json").unlink(missing_ok=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "target",
    [
        "empath_audit.sql:count",
        "empath_audit.governance.keying:_key_inbox",
        "empath_audit.warehouse.store:Warehouse.rewrite",
        "empath_audit.governance.keying:write_atomically",
    ],
)
def test_a_killed_conversion_is_finished_by_the_next_command(clear, switched, target):
    assert erase_until(switched, target, 1) == -9
    assert not stores_keyed_ids(load_settings(switched.config))
    assert load(switched) == [] and holding(switched, CANARY) == []
    with closing(sqlite3.connect(switched.folder / ".empath/cases/inbox.sqlite")) as inbox:
        held = {case for (case,) in inbox.execute("select case_id from verdicts")}
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            inbox.execute("update verdicts set verdict = null")
    assert held == keyed_ids_of(switched, clear.sheet["case"][:1])


@pytest.mark.slow
@pytest.mark.parametrize("converted", [True, False])
def test_a_clear_backup_is_keyed_as_it_is_restored_and_a_later_refusal_holds(switched, converted):
    switched.configure(BEHAVIOUR | (KEYED if converted else {}), **GIVEN)
    switched.put("b.csv", LOG[3:4].drop("outcome").with_columns(agreed=pl.lit("no")))
    switched.night(DAY)
    switched.configure(BEHAVIOUR | KEYED, **GIVEN)
    assert run_command(switched, "restore", switched.folder / "clear.zip") == 0
    refused = stored(switched, "select case_id from decisions_versions where rationale is null")
    assert {case for (case,) in refused} == keyed_ids_of(switched, [f"{CANARY}3"])
    assert stores_keyed_ids(load_settings(switched.config)) == converted == (not holding(switched, CANARY))
    shutil.rmtree(switched.folder / ".empath/replaced")
    assert holding(switched, CANARY) == [] and stores_keyed_ids(load_settings(switched.config))


@pytest.mark.slow
def test_a_cursor_that_is_the_id_is_sealed_and_still_cuts_the_same_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 20)
    monkeypatch.setenv("LOG_URL", f"sqlite:///{tmp_path / 'log.db'}")
    log = random_log(70).with_columns(id=CANARY + pl.col("id"))
    given = {"sources": {"decisions": {"url": "${LOG_URL}", "table": "log", "cursor": "id"}}}

    def add(rows):
        with closing(sqlite3.connect(tmp_path / "log.db")) as database, database:
            database.execute(f"create table if not exists log ({', '.join(f'{own} text' for own in log.columns)})")
            database.executemany(f"insert into log values ({', '.join('?' * log.width)})", rows.rows())

    add(log[:40])
    project = Project(tmp_path, groups=["id"], **given)
    assert len(load(project)) == 2 and "batches.csv" in holding(project, CANARY)
    project.configure(**given)
    load(project)
    project.configure(KEYED, **given)
    add(log[40:])
    assert sum(item.rows.read for item in load(project)) == 30
    assert load(project) == [] and holding(project, CANARY) == []


@pytest.mark.slow
def test_expired_cases_and_snapshots_know_a_case_by_its_keyed_id(tmp_path):
    log = random_log(60, days=31)
    sources = {"decisions": {"path": "logs/*.csv", "mode": "snapshot"}, "outcomes": {"path": "late/*.csv"}}
    project = Project(tmp_path, sources=sources, retention={"days": 20})
    project.put("a.csv", log.drop("outcome"))
    project.put("a.csv", log[:1].select("id", "outcome"), into="late")
    project.night(DAY)
    kept = log.filter(pl.col("decided") >= "2026-01-12")
    project.configure(KEYED, sources=sources, retention={"days": 20})
    project.put("a.csv", log[:-1].drop("outcome"))
    project.put("b.csv", log.select("id", "outcome"), into="late")
    load(project)
    with open_warehouse(load_settings(project.config)) as warehouse:
        counts = [len(warehouse.con.table(f"live_{kind}")) for kind in ("decisions", "outcomes")]
    assert counts == [len(kept) - 1, len(kept)] and len(kept) < len(log)


TWICE = pl.concat([LOG[:400], LOG[:400].with_columns(reviewer=pl.lit("other"), human=pl.col("human").reverse())])
RATED = TWICE.with_columns(a=ROW * 7 % 5, b=ROW % 400 % 5)
SHAPES = {
    "several reviewers": (TWICE, {}, {"key": ["case_id", "reviewer"]}),
    "a column each": (LOG.with_columns(b=pl.col("human").reverse()), {"human": ["human", "b"], "reviewer": None}, {}),
    "ratings": (
        RATED,
        {"human": "a", "model": "b", "score": None, "outcome": None},
        {
            "key": ["case_id", "reviewer"],
            "scale": {"min": 0, "max": 4},
            "classes": [],
            "positive": None,
            "favourable": None,
        },
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_figures_are_the_same_for_every_shape_of_log(shape):
    log, columns, top = SHAPES[shape]
    top = top | {"groups": ["region"], "features": ["employment"]}
    plain, keyed = (csv_bytes(audit(log, full_settings(columns | own, **top)).metrics) for own in ({}, KEYED))
    assert plain == keyed


def test_a_pattern_on_the_clear_id_is_refused(tmp_path):
    (tmp_path / "declared.yaml").write_text(json.dumps({"nyc": {"person": "(.*)"}}))
    project = Project(tmp_path, KEYED, declarations="declared.yaml")
    project.put("a.csv", random_log(30))
    with pytest.raises(SettingsError, match=r"nyc\.person: it reads the case id"):
        audit_once(load_settings(project.config), exports=["nyc-ll144"])


@pytest.mark.parametrize(
    ("columns", "top", "said"),
    [({}, {"groups": ["ID"]}, "in clear"), ({}, {"strata": "id"}, "in clear"), ({"count": "n"}, {}, "no person")],
)
def test_settings_that_would_defeat_it_are_refused(columns, top, said):
    with pytest.raises(ValueError, match=said):
        Settings.model_validate(full_settings(KEYED | columns, **top))


def test_the_notice_and_the_safeguards_say_what_is_stored_and_on_what_basis(clear, switched, tmp_path_factory):
    def said(project):
        return dict(safeguards(load_settings(project.config)))

    assert "not pseudonymised" in said(clear)["Cases"] and "object" not in notice(load_settings(clear.config))
    assert "may still hold some in clear" in said(switched)["Cases"]
    new = Project(tmp_path_factory.mktemp("new"), KEYED | {"rationale": "why"}, behaviour={"basis": "public_task"})
    for text in (" ".join(said(new).values()), notice(load_settings(new.config))):
        assert all(own in text for own in ("still personal data", "Article 6(1)(e)", "right to object"))
