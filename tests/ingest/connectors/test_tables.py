"""Incremental loads from a real PostgreSQL server. The oracle is a one-off audit of the same rows in memory."""

from datetime import date

import polars as pl
import pytest

from empath_audit import DataError, audit
from empath_audit.ingest.connectors import batches
from empath_audit.ingest.inputs import list_source
from empath_audit.pipeline import intake
from empath_audit.pipeline.plan import plan_backfill
from empath_audit.settings.load import load_settings
from empath_audit.storage import csv_bytes
from support.loading import changed
from support.logs import random_log
from support.nights import published
from support.servers import insert_statement

LOG = random_log(120, days=31).with_columns(n=pl.int_range(1, 121))
TABLE = {"url": "${DATABASE_URL}", "table": "log", "cursor": "n"}


def read(summary):
    return {load.source.partition("#")[2]: (load.status, load.rows.read) for load in summary.loads}


def test_only_new_rows_are_read_and_ties_nulls_and_late_commits_are_not_missed(database, project):
    rows = changed(changed(LOG, [81], n=80), [119, 120], n=None)
    database.insert("log", rows[:40])
    assert read(project.load()) == {"1": ("loaded", 40)}
    with database.admin() as slow:
        slow.executescript("begin")
        slow.executescript(insert_statement("log", rows[40:50]))
        database.insert("log", rows[50:80])
        assert read(project.load()) == {"2": ("loaded", 30)}
        assert read(project.load()) == {}
        slow.executescript("commit")
    database.insert("log", rows[80:])
    assert read(project.load()) == {"0": ("loaded", 2), "2": ("loaded", 41), "3": ("loaded", 37)}
    assert project.counts(LOG)


@pytest.mark.slow
def test_an_update_wins_wherever_it_moves_the_cursor_and_a_deleted_row_stays(database, project, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 59)
    project.configure(sources={"decisions": TABLE | {"query": "from log where age::int > 0"}})
    database.insert("log", LOG)
    project.load()
    database.execute(
        "update log set sex = 'in place' where n = 1",
        "update log set sex = 'forward', n = 200 where n = 2",
        "update log set sex = 'backward', n = 0 where n = 70",
        "update log set sex = 'to null', n = null where n = 119",
        "update log set age = 0, n = 201 where n = 3",
        "update log set age = 0, n = -1 where n = 71",
        "update log set outcome = null, n = 202 where n = 4",
        "delete from log where n in (5, 120)",
    )
    assert project.load().changed
    final = LOG.filter(~pl.col("n").is_in([3, 71]))
    for n, sex in {1: "in place", 2: "forward", 70: "backward", 119: "to null"}.items():
        final = changed(final, [n], sex=sex)
    assert project.counts(final)
    assert not project.load().changed


@pytest.mark.slow
@pytest.mark.parametrize("size", [120, 1000])
def test_versions_of_a_case_rank_by_the_cursor_however_they_are_batched(database, project, monkeypatch, size):
    monkeypatch.setattr(batches, "BATCH_ROWS", size)
    project.configure(sources={"decisions": TABLE}, max_bad_share=0.5)
    corrections = LOG[:10].with_columns(n=pl.col("n") + 200, sex=pl.lit("X"), outcome=None)
    contradictions = pl.concat([LOG[20:21].with_columns(n=pl.lit(300, pl.Int64), sex=pl.lit(sex)) for sex in "YZ"])
    for rows in (contradictions, corrections, LOG):
        database.insert("log", rows)
    result = audit(None, project.config)
    assert csv_bytes(result.metrics) == project.one_off(changed(LOG, range(1, 11), sex="X"))
    assert (result.rows["accepted"], result.rows["duplicate"], result.rows["quarantined"]) == (120, 10, 2)


@pytest.mark.slow
def test_a_blocked_batch_waits_alone_until_its_rows_change(database, project):
    database.insert("log", changed(LOG[:40], [7, 8], human="maybe"))
    assert read(project.load()) == {"1": ("blocked", 40)}
    database.insert("log", LOG[40:])
    summary = project.load()
    assert read(summary) == {"2": ("loaded", 80)}
    assert [source for source, _ in summary.blocked] == ["postgresql:public.log#1"]
    assert project.counts(LOG[40:])
    paths = load_settings(project.config).paths
    assert "public.log#1,7,7," in paths.quarantine.read_text()
    assert "public.log#2,40,120" in paths.batches.read_text()
    database.execute("delete from log where n in (7, 8)")
    database.insert("log", LOG[6:8].with_columns(n=500))
    assert project.load().blocked == ()
    assert project.counts(LOG)


@pytest.mark.slow
def test_one_bad_row_in_a_small_batch_does_not_hold_up_its_good_ones_for_ever(database, project):
    rows = changed(LOG, [7], human="maybe")
    database.insert("log", rows[:40])
    assert read(project.load()) == {"1": ("blocked", 40)}
    database.insert("log", rows[40:])
    assert read(project.load()) == {"1": ("loaded", 40), "2": ("loaded", 80)}
    assert project.counts(rows.filter(pl.col("n") != 7))


@pytest.mark.slow
def test_new_settings_read_the_table_again_and_double_nothing(database, project):
    rows = changed(LOG, range(1, 9), human="ok")
    database.insert("log", rows)
    assert project.load().blocked
    human = {"human": {"name": "human", "values": {"ok": "approve"}}}
    project.configure(human, sources={"decisions": TABLE})
    assert read(project.load()) == {"1": ("loaded", 120)}
    source = TABLE | {"cursor": "decided", "query": "from log where age::int >= 30"}
    project.configure(human, sources={"decisions": source}, groups=["sex", "model"])
    project.load()
    assert project.counts(rows.filter(pl.col("age") >= 30))


@pytest.mark.slow
def test_a_backfill_resumes_after_a_crash_between_batches(database, project, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 50)
    database.insert("log", LOG.drop("outcome"))
    database.execute("create table results (n serial, id text, outcome text)")
    database.insert("results", LOG.select("id", "outcome")[:50])
    project.configure(sources={"decisions": TABLE, "outcomes": TABLE | {"table": "results"}})
    promote = intake.admission.promote

    def crash_at_second(warehouse, staged, fingerprint):
        if staged.source.endswith("#2"):
            raise KeyboardInterrupt
        promote(warehouse, staged, fingerprint)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(intake.admission, "promote", crash_at_second)
        project.load(None)
    assert plan_backfill(load_settings(project.config), date(2026, 1, 1), date(2026, 1, 31))[1:4] == [
        "  postgresql:public.log#2, 50 rows (decisions)",
        "  postgresql:public.log#3, 20 rows (decisions)",
        "  postgresql:public.results#1, 50 rows (outcomes)",
    ]
    assert [load.rows.read for load in project.load(None).loads] == [50, 20, 50]
    assert project.counts(changed(LOG, range(51, 121), outcome=None))
    assert not project.load().changed


def test_a_mistyped_year_does_not_swallow_later_batches(database, project):
    project.configure(sources={"decisions": TABLE | {"cursor": "decided"}})
    database.insert("log", changed(LOG[:60], [1], decided="2126-01-01T00:00:00"))
    project.load("2025-12-31")
    database.insert("log", LOG[60:])
    assert read(project.load("2025-12-31")) == {"2": ("loaded", 60), "3": ("loaded", 1)}


def test_every_type_arrives_exactly_whatever_the_server_prefers(database, project, tmp_path):
    values = {
        "12345678901234567890.123456789012345678900::numeric": "12345678901234567890.1234567890123456789",
        "1.200::numeric(6, 3)": "1.2",
        "0.1::float8 + 0.2::float8": "0.30000000000000004",
        "0.7::real": "0.7",
        "9007199254740993": "9007199254740993",
        "timestamptz '2026-03-01 00:30:00.123456+02'": "2026-02-28 22:30:00.123456+00",
        "timestamp '2026-03-01 00:30'": "2026-03-01 00:30:00",
        "date '2026-03-04'": "2026-03-04",
        "true": "true",
        "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
        "'größer'::verdict": "größer",
        "'F'::char(5)": "F",
        "interval '1 min 30.5 s'": "90.5",
        "null::integer": None,
    }
    cells = ", ".join(f'{value} as "c ""{at}"""' for at, value in enumerate(values))
    name = '"Audit\'s Logs"."Loan.Log"'
    database.execute(
        "create type verdict as enum ('größer')",
        'create schema "Audit\'s Logs"',
        f'create view {name} as select now()::date as "Seen At", {cells}',
        'grant usage on schema "Audit\'s Logs" to auditor',
        f"grant select on {name} to auditor",
    )
    project.configure(sources={"decisions": TABLE | {"table": name, "cursor": "seen_at", "query": "from log"}})
    [batch] = list_source(load_settings(project.config), "decisions", b"key", tmp_path, {}, lambda _: True)[0].parts
    assert pl.read_parquet(batch.path).row(0)[1:] == tuple(values.values())


@pytest.mark.slow
def test_instants_fall_on_the_days_of_the_audits_zone(database, project):
    database.insert("log", LOG)
    database.execute("alter table log alter decided type timestamptz using decided at time zone 'Pacific/Auckland'")
    project.configure(sources={"decisions": TABLE | {"cursor": "decided", "decimal": ","}}, timezone="Pacific/Auckland")
    assert published(project.night("2026-02-28")) == ["2026-01/r1"]
    assert project.metrics("2026-01") == project.one_off(LOG)


@pytest.mark.slow
def test_a_renamed_column_stops_the_night_and_blanks_nothing(database, project):
    database.insert("log", LOG)
    project.load()
    database.execute("alter table log rename column sex to gender")
    with pytest.raises(DataError, match=r"groups\.sex: .* no longer has the column 'sex'"):
        project.load()
    project.configure(sources={"decisions": TABLE}, groups={"sex": "gender"})
    project.load()
    assert project.counts(LOG.rename({"sex": "gender"}))


@pytest.mark.slow
def test_columns_that_only_one_of_two_tables_has_are_not_lost(database, project):
    database.insert("log", LOG)
    database.execute(
        "create view decided as select n, id, decided, decided as updated, reviewer, human, model, score, sex from log",
        "create view late as select n, id, outcome from log",
    )
    sources = {"decisions": TABLE | {"table": "decided"}, "outcomes": TABLE | {"table": "late"}}
    project.configure({"updated_at": "updated"}, sources=sources)
    assert [len(project.load().loads) for _ in range(2)] == [2, 0]
    assert project.counts(LOG.with_columns(updated=pl.col("decided").str.to_datetime()))
