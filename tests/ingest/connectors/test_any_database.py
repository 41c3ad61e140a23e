"""MariaDB and SQLite through SQLAlchemy, and SQLite and DuckDB through ADBC. The oracle is an audit in memory."""

import logging
import sqlite3
import sys
import tracemalloc
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import duckdb
import polars as pl
import pytest

from empath_audit import audit, progress
from empath_audit.errors import DataError
from empath_audit.ingest.connectors import batches
from empath_audit.ingest.connectors.databases import copy, drivers
from empath_audit.ingest.connectors.databases.connector import AnyDatabase
from empath_audit.ingest.connectors.databases.dialects import parse_url
from empath_audit.ingest.connectors.databases.spelling import spell
from empath_audit.ingest.connectors.protocol import Settled, TableRequest
from empath_audit.settings.sources import Source
from empath_audit.storage import csv_bytes
from support.loading import changed
from support.logs import random_log
from support.nights import published
from support.servers import PASSWORD, free_port, holds_secret, mariadb_server

LOG = random_log(120, days=31).with_columns(n=pl.int_range(1, 121))
TABLE = {"url": "${DATABASE_URL}", "table": "log", "cursor": "n"}
CREATE = (
    "create table log (n bigint, id text, decided datetime, reviewer text, human text, model text, "
    "score double, outcome text, sex text, age integer)"
)


class SQLite:
    def __init__(self, path, scheme):
        self.path, self._scheme = path, scheme

    def url(self):
        return f"{self._scheme}:///{self.path.name.replace('#', '%23')}"

    def execute(self, *statements):
        with closing(sqlite3.connect(self.path)) as connection:
            connection.executescript(";".join(statements))


@pytest.fixture(scope="module")
def _mariadb():
    with mariadb_server() as server:
        yield server


@pytest.fixture(params=["mariadb", "sqlite", "sqlite+adbc"])
def db(request, tmp_path, monkeypatch):
    if request.param == "mariadb":
        database = request.getfixturevalue("_mariadb")
        database.reset()
    else:
        if request.param == "sqlite+adbc":
            pytest.importorskip("adbc_driver_sqlite")
        database = SQLite(tmp_path / "loans #1.db", request.param)
    database.execute(CREATE)
    monkeypatch.setenv("DATABASE_URL", database.url())
    return database


mariadb = pytest.mark.parametrize("db", ["mariadb"], indirect=True)
sqlite = pytest.mark.parametrize("db", ["sqlite", "sqlite+adbc"], indirect=True)


def insert(db, rows, table="log"):
    values = (", ".join("null" if value is None else repr(value) for value in row) for row in rows.rows())
    db.execute(f"insert into {table} ({', '.join(rows.columns)}) values ({'), ('.join(values)})")


def read(summary):
    return {load.source.partition("#")[2]: load.rows.read for load in summary.loads}


def request_for(folder, cuts=None, **source):
    return TableRequest(Source(**TABLE | source), "here", None, cuts or {}, lambda _: True, b"key", folder, folder)


def listed(url, folder, cuts=None, **source):
    return AnyDatabase().list_batches(url, request_for(folder, cuts, **source))


def cells(table):
    return pl.concat(pl.read_parquet(batch.path) for batch in table.batches)


@pytest.mark.slow
def test_nights_load_only_what_changed_and_follow_late_rows_updates_and_deletes(db, project, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 40)
    rows = changed(changed(LOG, [81], n=80), [120], n=None)
    insert(db, pl.concat([rows[50:80], rows[:40]]))
    assert read(project.load()) == {"1": 40, "2": 30}
    assert read(project.load()) == {}
    insert(db, pl.concat([rows[40:50], rows[80:]]))
    assert read(project.load()) == {"0": 1, "2": 41, "3": 38}
    assert project.counts(LOG) and csv_bytes(audit(None, project.config).metrics) == project.one_off(LOG)
    db.execute(
        "update log set sex = 'in place' where n = 1",
        "update log set sex = 'forward', n = 200 where n = 2",
        "update log set sex = 'backward', n = 0 where n = 70",
        "delete from log where n = 5",
    )
    summary = project.load()
    assert read(summary) == {"1": 39, "2": 40, "4": 1}
    assert {load.source.partition("#")[0] for load in summary.loads} == {"database:log"}
    final = changed(changed(changed(LOG, [1], sex="in place"), [2], sex="forward"), [70], sex="backward")
    assert project.counts(final)
    assert not holds_secret(project.folder)


@pytest.mark.slow
@sqlite
def test_a_change_of_driver_loads_nothing_and_versions_rank_by_the_cursor(db, project, monkeypatch):
    insert(db, pl.concat([changed(LOG[8:9], [9], sex="X").with_columns(n=pl.lit(1000, pl.Int64)), LOG]))
    project.load()
    assert project.counts(changed(LOG, [9], sex="X"))
    for scheme in ("sqlite", "sqlite+adbc", "sqlite+aiosqlite"):
        monkeypatch.setenv("DATABASE_URL", SQLite(db.path, scheme).url())
        assert read(project.load()) == {}


def at(hour, offset):
    return datetime(2026, 1, 1, hour, tzinfo=timezone(timedelta(hours=offset))).isoformat()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rising", "warns"),
    [
        (["-2", "0.5", "9", "10", "99999999999999999", "100000000000000000", "100000000000000001"], False),
        ([at(9, 5), at(6, 0), "2026-01-01 07:00:00", at(3, -5), "2026-01-02"], False),
        (["A", "B", "a", "a ", "b", "á"], True),
    ],
    ids=["numbers", "times", "text"],
)
def test_a_cursor_is_ordered_by_its_values_whatever_its_type_and_collation(db, tmp_path, monkeypatch, rising, warns):
    monkeypatch.setattr(batches, "BATCH_ROWS", 1)
    db.execute(f"create table t (n varchar(40) {'collate nocase' if isinstance(db, SQLite) else ''})")
    insert(db, pl.DataFrame({"n": [*rising[::-2], None, ""]}), "t")
    first = listed(db.url(), tmp_path, table="t")
    assert first.cuts == rising[::-2][::-1]
    insert(db, pl.DataFrame({"n": rising[-2::-2]}), "t")
    second = listed(db.url(), tmp_path, {first.series: first.cuts}, table="t")
    assert cells(second)["n"].to_list() == ["", None, *rising]
    assert (second.cuts, second.batches[0].stamp) == (first.cuts, first.batches[0].stamp)
    assert bool(second.warnings) == warns


def recent(url, folder, whole, batches, **source):
    request = request_for(folder, {whole.series: whole.cuts}, **source)
    return AnyDatabase().list_batches(url, replace(request, settled=Settled(whole.series, batches, 1)))


@pytest.mark.parametrize("cursor", ["n", "decided"])
def test_settled_batches_are_not_sent_and_the_rest_are_as_in_a_full_check(db, tmp_path, monkeypatch, cursor):
    monkeypatch.setattr(batches, "BATCH_ROWS", 40)
    insert(db, changed(LOG, [120], **{cursor: None}))
    whole, sent = listed(db.url(), tmp_path, cursor=cursor), []
    monkeypatch.setattr(copy, "spell", lambda value, mark: sent.append(value) or spell(value, mark))
    part = recent(db.url(), tmp_path, whole, 2, cursor=cursor)
    assert whole.can_skip and part.skipped == 2 and len(sent) < 60 * LOG.width
    assert [own.stamp for own in part.batches] == [whole.batches[0].stamp, whole.batches[3].stamp]
    db.execute("delete from log where n between 41 and 80")  # nothing then shows that the bound was understood
    assert recent(db.url(), tmp_path, whole, 2, cursor=cursor).skipped == 0


@pytest.mark.parametrize("values", [["9", "10"], ["A", "B"], ["2026-01-01", ""]])
def test_a_cursor_that_the_server_may_order_otherwise_is_read_whole(db, tmp_path, values):
    db.execute("create table t (n varchar(40))")
    insert(db, pl.DataFrame({"n": values}), "t")
    assert not listed(db.url(), tmp_path, table="t").can_skip


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_a_look_back_that_has_no_effect_is_named(db, project):
    insert(db, LOG)
    project.configure(sources={"decisions": TABLE | {"cursor": "id", "look_back_days": 1}})
    summaries = [project.load(f"2026-02-0{day}") for day in (1, 2, 3)]
    assert "look_back_days has no effect" in summaries[-1].warnings[-1] and project.counts(LOG)


def test_an_empty_table_a_mistyped_year_and_a_change_from_null_to_blank(db, tmp_path):
    assert listed(db.url(), tmp_path).batches == []
    insert(db, pl.DataFrame({"decided": ["2026-01-01 00:00:00", "2126-01-01 00:00:00", "0000-00-00 00:00:00"]}))
    before = listed(db.url(), tmp_path, cursor="Decided")
    assert (before.cuts, [batch.rows for batch in before.batches]) == (["2026-01-01 00:00:00"], [1, 1, 1])
    db.execute("update log set sex = '' where decided > '2100-01-01'")
    after = listed(db.url(), tmp_path, cursor="Decided")
    assert [old.stamp == new.stamp for old, new in zip(before.batches, after.batches, strict=True)] == [
        True,
        True,
        False,
    ]


@mariadb
def test_every_type_of_mariadb_arrives_exactly(db, tmp_path):
    values = {
        ("decimal(50, 25)", "12345678901234567890.123456789012345678900"): "12345678901234567890.1234567890123456789",
        ("decimal(6, 2)", "100"): "100",
        ("double", "0.1e0 + 0.2e0"): "0.30000000000000004",
        ("float", "0.7"): "0.7",
        ("float", "0.4999999"): "0.4999999",
        ("bigint unsigned", "18446744073709551615"): "18446744073709551615",
        ("boolean", "true"): "1",
        ("bit(1)", "0"): "0",
        ("bit(10)", "577"): "577",
        ("timestamp(6)", "'2026-03-01 00:30:00.123456'"): "2026-02-28 19:00:00.123456+00",
        ("datetime", "'2026-03-01 00:30'"): "2026-03-01 00:30:00",
        ("date", "'2026-03-04'"): "2026-03-04",
        ("time", "'-30:01:02'"): "-30:01:02",
        ("enum('größer')", "'größer'"): "größer",
        ("text", "'😀'"): "😀",
        ("text", "''"): "",
        ("integer", "null"): None,
        ("varbinary(9)", "'approve'"): "approve",
        ("binary(2)", "x'ff00'"): "\\xff00",
        ("uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"): "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
    }
    db.execute(
        f"create table t (n int, {', '.join(f'v{at} {kind}' for at, (kind, _) in enumerate(values))})",
        f"insert into t values (1, {', '.join(value for _, value in values)})",
    )
    assert cells(listed(f"{db.url()}?charset=latin1", tmp_path, table="t")).row(0)[1:] == tuple(values.values())
    assert cells(listed(db.url(), tmp_path, table="t", decimal=","))["v3", "v9"].row(0) == (
        "0,7",
        "2026-02-28 19:00:00.123456+00",
    )


@sqlite
def test_a_sqlite_column_of_mixed_types_arrives_exactly_however_late_they_mix(db, tmp_path):
    values = {
        "9007199254740993": "9007199254740993",
        "0.1 + 0.2": "0.30000000000000004",
        "1e-7": "1e-07",
        "2.0": "2",
        "'007'": "007",
        "'it''s NULL'": "it's NULL",
        "''": "",
        "x'ff00'": "\\xff00",
    }
    blanks = "with recursive s(n) as (select 1 union all select n + 1 from s where n < 3000) select n, null from s"
    db.execute("create table t (n, v)", f"insert into t {blanks}")
    db.execute(*(f"insert into t values ({4000 + at}, {value})" for at, value in enumerate(values)))
    assert cells(listed(db.url(), tmp_path, table="t"))["v"].to_list() == [None] * 3000 + list(values.values())


def test_arrow_types_arrive_exactly_through_adbc(tmp_path):
    pytest.importorskip("adbc_driver_manager")
    values = {
        "1234567890123456789.120::decimal(30, 3)": "1234567890123456789.12",
        "0.7::float": "0.7",
        "false": "false",
        "timestamptz '2026-03-01 00:30:00+02'": "2026-02-28 22:30:00+00",
        "timestamp_ns '2026-03-01 00:30:00.123456789'": "2026-03-01 00:30:00.123456789",
        "time '01:02:03'": "01:02:03",
        "interval '1 day 30.5 s'": "86430.5",
        "[1, 2]": "[1,2]",
    }
    with duckdb.connect(tmp_path / "log.duckdb") as con:
        con.execute(f"create table log as select 1 as n, {', '.join(values)}")
    assert cells(listed("duckdb:///log.duckdb", tmp_path)).row(0)[1:] == tuple(values.values())


def test_names_stay_names(db, tmp_path):
    names = ['a"; drop table log', "b`c", "100% :d %s ?", "{e}", "order", "batch", "rank", "c0"]
    columns = ", ".join(f"`{name.replace('`', '``')}` int default {at}" for at, name in enumerate(names))
    db.execute(f'create table `Loan "Log" 5%; --` (n int, {columns})', 'insert into `Loan "Log" 5%; --` (n) values (1)')
    for table in ('"Loan ""Log"" 5%; --"', '`Loan "Log" 5%; --`', '[Loan "Log" 5%; --]'):
        found = cells(listed(db.url(), tmp_path, table=table, cursor="order"))
        assert found.to_dicts() == [{"n": "1"} | {name: str(at) for at, name in enumerate(names)}]
    db.execute("create table `order` as select 1 as n")
    for table in ("order", f"{'main' if isinstance(db, SQLite) else 'loans'}.order"):
        assert cells(listed(db.url(), tmp_path, table=table)).height == 1


def test_the_session_cannot_write_even_for_a_user_who_may(db, tmp_path):
    url = db.url() if isinstance(db, SQLite) else db.url(user="root", password="")
    with (
        drivers.open_session(parse_url(url, request_for(tmp_path)), "here") as session,
        pytest.raises(Exception, match=r"(?i)read ?only"),
    ):
        session.execute("insert into log (n) values (1)")


@pytest.mark.slow
def test_rows_are_streamed_and_not_held(db, tmp_path, monkeypatch):
    monkeypatch.setattr(drivers, "_FETCH_ROWS", 50)
    insert(db, pl.DataFrame({"n": range(70), "id": "x" * 4000}))
    db.execute("create view wide as select a.n, a.id from log a, log b")
    listed(db.url(), tmp_path)  # for the imports
    tracemalloc.start()
    try:
        assert sum(batch.rows for batch in listed(db.url(), tmp_path, table="wide").batches) == 4900
        assert tracemalloc.get_traced_memory()[1] < 4900 * 4000 / 4
    finally:
        tracemalloc.stop()


def test_a_wrong_table_or_cursor_is_named(db, refusal):
    assert "no such table or view" in refusal(db.url(), table="logs")
    assert "this is not a name" in refusal(db.url(), table="log; drop table log")
    assert "Choose from: n, id, decided" in refusal(db.url(), cursor="m")


@mariadb
def test_permanent_faults_of_a_server_are_named_and_not_retried(db, refusal):
    db.execute(
        f"grant select on loans.* to hasty@'127.0.0.1' identified by '{PASSWORD}' with max_statement_time 0.2",
        "create view slow as select seq as n from seq_1_to_1000000000 where md5(seq) = ''",
        "create view broken as select 1 as n, json_extract(exp(seq), '$') as id from seq_999_to_1000",
    )
    assert "refused the user or the password" in refusal(db.url(password="wrong-canary"))
    assert "no such database" in refusal(db.url(database="absent"))
    assert "access is denied" in refusal(db.url(), table="mysql.user")
    assert "as %40" in refusal(db.url().replace("%40", "@"))
    assert "could not be read" in refusal(db.url().replace(f":{db.port}", ":canary"))
    assert "could not be read (OperationalError 1690)" in refusal(db.url(), table="broken")
    assert "max_statement_time" in refusal(db.url(user="hasty"), table="slow")


@pytest.mark.slow
@mariadb
def test_a_server_that_stays_down_stops_the_run_and_one_that_restarts_is_read(db, project, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    insert(db, LOG)
    with monkeypatch.context() as patch, pytest.raises(DataError, match="does not answer, at each of 3") as caught:
        patch.setenv("DATABASE_URL", db.url().replace(str(db.port), str(free_port())))
        project.load()
    say, restarts = progress.say, [db]

    def restart_in_mid_read(message):
        say(message)
        if message == "Reading log" and restarts:
            restarts.pop().stop()
            db.start()

    monkeypatch.setattr(progress, "say", restart_in_mid_read)
    assert published(project.night("2026-01-31")) == ["2026-01/r1"]
    assert caplog.text.count("Trying again") == 3
    assert not holds_secret(project.folder, caplog.text, str(caught.value))


@pytest.mark.parametrize("scheme", ["sqlite", "sqlite+adbc", "duckdb"])
def test_a_mistyped_path_creates_no_file(refusal, tmp_path, monkeypatch, scheme):
    monkeypatch.chdir(tmp_path)
    assert f"there is no file {tmp_path / 'lgo.db'}" in refusal(f"{scheme}:///lgo.db?mode=rwc")
    assert ":///relative" in refusal(f"{scheme}://lgo.db")
    assert not list(tmp_path.rglob("lgo*"))
    (tmp_path / "notes.db").write_text("These are notes. " * 1000)
    assert "is not a database" in refusal(f"{scheme}:///notes.db")


@pytest.mark.parametrize(
    ("scheme", "install"),
    [
        ("mysql", "empath-audit[mysql]"),
        ("mariadb", "empath-audit[mysql]"),
        ("mysql+mysqldb", "mysqldb, which the URL names"),
        ("mssql", "pymssql"),
        ("oracle", "oracledb"),
        ("snowflake", "snowflake-sqlalchemy"),
        ("bigquery", "sqlalchemy-bigquery"),
        ("snowflake+adbc", "adbc-driver-snowflake"),
        ("abacus", "a SQLAlchemy dialect or an ADBC driver for abacus"),
    ],
)
def test_a_missing_driver_is_named(refusal, monkeypatch, scheme, install):
    import sqlalchemy

    def absent(url, **_):
        raise ImportError

    monkeypatch.setattr(sqlalchemy, "create_engine", absent)  # so that nothing connects, whatever is installed
    monkeypatch.setitem(sys.modules, "adbc_driver_manager", None)
    message = refusal(f"{scheme}://auditor:canary@127.0.0.1:{free_port()}/loans")
    assert install in message and "postgres" not in message


def test_an_adbc_driver_that_the_manager_cannot_find_is_named(refusal):
    assert "the ADBC driver for abacus" in refusal(f"abacus+adbc://auditor:canary@127.0.0.1:{free_port()}/loans")
