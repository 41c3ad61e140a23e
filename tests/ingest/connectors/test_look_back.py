"""Nights that check only a table's recent batches, on a real PostgreSQL server."""

import json
import shutil
from datetime import date

import polars as pl
import pytest

from empath_audit import sql
from empath_audit.cli import main
from empath_audit.errors import SettingsError
from empath_audit.ingest.connectors import batches
from empath_audit.ingest.connectors.postgres import Postgres
from empath_audit.ingest.connectors.protocol import Settled, TableRequest
from empath_audit.pipeline.cycle import run_cycle
from empath_audit.reports.exports import readers
from empath_audit.settings.load import load_settings
from empath_audit.settings.sources import Source
from support.loading import changed
from support.logs import random_log
from support.nights import published

LOG = random_log(120, days=31).with_columns(n=pl.int_range(1, 121))
TABLE = {"url": "${DATABASE_URL}", "table": "log", "cursor": "n"}


def look_back(project, **source):
    project.configure(sources={"decisions": TABLE | {"look_back_days": 1} | source})


def read(summary):
    return [int(load.source.partition("#")[2]) for load in summary.loads]


def unchecked(summary):
    """The rows that it says it skipped."""
    said = [warning.partition("for changes: ")[2] for warning in summary.warnings if warning.startswith("Older rows")]
    return sum(int(rest.partition(".")[0]) for rest in said)


def settle(database, project, **source):
    """After 2 February, batch 1 holds rows 1 to 40 and is settled, and batch 2 holds rows 41 to 80."""
    look_back(project, **source)
    for day, rows in (("2026-02-01", LOG[:40]), ("2026-02-02", LOG[40:80])):
        database.insert("log", rows)
        assert unchecked(project.load(day)) == 0


def test_an_old_change_waits_for_the_full_check_and_every_output_says_so(database, project, capsys):
    settle(database, project, mode="snapshot")
    database.insert("log", changed(LOG[80:], [120], n=None))
    database.execute("update log set sex = 'X' where n in (40, 41)", "delete from log where n = 1")
    summary = project.night("2026-02-03")
    [told] = [warning for warning in summary.warnings if "public.log" in warning]
    assert read(summary) == [0, 2, 3] and unchecked(summary) == 40
    assert "since the night for 2026-02-02" in told and "next full check is the night for 2026-02-09" in told
    assert project.metrics("2026-01") == project.one_off(changed(LOG, [41], sex="X"))
    fact = readers._told(told, readers._WARNINGS)
    assert (
        fact.endswith("missing from the figures.") and fact in (project.latest("2026-01") / "report.html").read_text()
    )

    def status(*flags):
        capsys.readouterr()
        assert main(["status", "-c", str(project.config), *flags]) == 0
        return capsys.readouterr().out

    assert json.loads(status("--json"))["unchecked"] == [told] and "Tables not checked in full: 1" in status()
    summary = run_cycle(load_settings(project.config), None, date(2026, 2, 4), full_check=True)
    assert (read(summary), published(summary), unchecked(summary)) == ([1], ["2026-01/r2"], 0)
    assert project.metrics("2026-01") == project.one_off(changed(LOG[1:], [40, 41], sex="X"))
    assert "Older rows" not in status() + (project.latest("2026-01") / "report.html").read_text()


@pytest.mark.slow
def test_missed_nights_shorten_no_window_and_the_full_check_comes_by_itself(database, project):
    settle(database, project)
    database.execute("update log set sex = 'X' where n in (1, 41)")
    assert read(project.load("2026-02-07")) == [2]
    assert unchecked(project.load("2026-02-08")) == 40
    summary = project.load("2026-02-11")
    assert (read(summary), unchecked(summary)) == ([1], 0) and project.counts(changed(LOG[:80], [1, 41], sex="X"))
    assert unchecked(project.load("2026-02-12")) == 40


@pytest.mark.slow
def test_the_setting_reads_nothing_again_and_a_month_closes_on_a_full_check(database, project, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 60)
    database.insert("log", LOG)
    project.load("2026-02-01")
    before = load_settings(project.config).hash
    look_back(project, full_check_days=30)
    summaries = [project.load(day) for day in ("2026-02-02", "2026-02-03", "2026-02-27", "2026-02-28", "2026-03-01")]
    assert [(read(own), unchecked(own)) for own in summaries] == [([], 0), ([], 0), ([], 60), ([], 0), ([], 60)]
    assert load_settings(project.config).hash == before
    project.configure(sources={"decisions": TABLE})
    assert (read(summary := project.load("2026-03-02")), unchecked(summary)) == ([], 0)


@pytest.mark.slow
@pytest.mark.parametrize("cursor", [pytest.param(999_999, id="a mistyped id"), pytest.param(80, id="a tie")])
def test_new_rows_that_fall_in_the_last_batch_are_read_however_old_it_is(database, project, cursor):
    look_back(project)
    database.insert("log", LOG[:40])
    project.load("2026-02-01")
    database.insert("log", changed(LOG[40:80], [80], n=cursor))
    project.load("2026-02-02")
    project.load("2026-02-03")
    database.insert("log", LOG[80:].with_columns(pl.col("n").clip(upper_bound=cursor)))
    summary = project.load("2026-02-04")
    assert (read(summary), unchecked(summary)) == ([2], 40) and project.counts(LOG)


@pytest.mark.slow
def test_rows_that_cross_the_edge_are_followed(database, project):
    settle(database, project, mode="snapshot", query="from log where age::int > 0")
    database.execute("update log set n = 200, sex = 'X' where n = 1")
    summary, rows = project.load("2026-02-03"), changed(LOG[:80], [1], sex="X")
    assert (read(summary), unchecked(summary)) == ([3], 40) and project.counts(rows)
    database.execute("update log set n = 0 where n = 200")  # out of the window, to where its old version was
    summary = project.load("2026-02-03")
    assert (read(summary), summary.warnings) == ([1], []) and project.counts(rows)
    database.execute("update log set n = 201, age = 0 where n = 2")  # into the window, where the query drops it
    summary = project.load("2026-02-03")
    assert (read(summary), unchecked(summary)) == ([4, 1], 0) and project.counts(rows.filter(pl.col("n") != 2))


@pytest.mark.slow
def test_everything_is_checked_whenever_the_record_may_not_hold(database, project, tmp_path):
    settle(database, project)
    paths = load_settings(project.config).paths
    shutil.copy(paths.warehouse, tmp_path / "earlier")
    database.execute("update log set sex = 'X' where n = 1")
    assert unchecked(project.load("2026-02-03")) == 40
    assert read(project.load(None)) == [1]  # a backfill
    assert [unchecked(project.load("2026-02-03")) for _ in range(2)] == [0, 40]
    shutil.copy(tmp_path / "earlier", paths.warehouse)  # as a restore does
    assert read(project.load("2026-02-04")) == [1]
    project.load("2026-02-05")
    look_back(project, query="from log where sex <> 'X'")
    assert read(project.load("2026-02-06")) == [1, 2] and project.counts(LOG[1:80])
    paths.look_back("decisions").write_text("{")
    assert unchecked(project.load("2026-02-07")) == 0


@pytest.mark.slow
def test_a_blocked_batch_stays_in_the_window_and_outcomes_have_their_own(database, project, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 60)
    database.insert("log", changed(LOG, range(61, 70), human="maybe").drop("outcome"))
    database.execute("create table results (n bigint, id text, outcome text)")
    database.insert("results", LOG.select("n", "id", "outcome")[:70])
    source = TABLE | {"look_back_days": 1}
    project.configure(sources={"decisions": source, "outcomes": source | {"table": "results"}})
    assert project.load("2026-02-01").blocked and project.load("2026-02-02").blocked
    database.execute("update log set human = 'approve' where human = 'maybe'")
    summary = project.load("2026-02-03")
    assert (read(summary), summary.blocked, unchecked(summary)) == ([2], (), 60 + 60)
    assert project.counts(changed(changed(LOG, range(61, 70), human="approve"), range(71, 121), outcome=None))


@pytest.mark.slow
def test_an_outcome_that_moves_is_read_at_once_and_a_deleted_one_leaves_at_the_full_check(database, project):
    database.insert("log", LOG.drop("outcome"))
    database.execute("create table results (n bigint, id text, outcome text)")
    results = TABLE | {"table": "results", "look_back_days": 1, "mode": "snapshot"}
    project.configure(sources={"decisions": TABLE, "outcomes": results})
    rows = LOG.with_columns(outcome=pl.lit("approve"))
    for day, some in (("2026-02-01", rows[:60]), ("2026-02-02", rows[60:])):
        database.insert("results", some.select("n", "id", "outcome"))
        project.load(day)
    database.execute("update results set outcome = 'decline', n = 200 where n = 1", "delete from results where n = 2")
    rows = changed(rows, [1], outcome="decline")
    assert unchecked(project.load("2026-02-03")) == 60 and project.counts(rows)
    assert unchecked(project.load("2026-02-04", full_check=True)) == 0
    assert project.counts(changed(rows, [2], outcome=None))


def test_postgresql_answers_from_an_index_on_the_cursor(database, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 500)
    database.execute("insert into log (n, id) select n, n from generate_series(1, 50000) as n")
    database.execute("insert into log (id) values ('no cursor')", "create index by_n on log (n)", "analyze log")

    def listed(cuts, wanted, settled=None):
        request = TableRequest(Source(**TABLE), "here", None, cuts, wanted, b"key", tmp_path, tmp_path, None, settled)
        return Postgres().list_batches(database.url(), request)

    whole, sent, render = listed({}, lambda _: False), [], sql.render
    with monkeypatch.context() as patch:
        patch.setattr(sql, "render", lambda *name, **shape: sent.append(render(*name, **shape)) or sent[-1])
        recent = listed({whole.series: whole.cuts[:99]}, lambda _: True, Settled(whole.series, 98, 49_000))
    assert [own.stamp for own in recent.batches] == [whole.batches[at].stamp for at in (0, 99, 100)]
    assert [own.span for own in recent.batches] == [500, 500, 500] and recent.skipped == 98
    reading = [query for query in sent if "from public.log" in query]
    assert len(reading) == 5  # the cuts, the checksums and three batches
    with database.admin() as session:
        session.executescript(  # the driver can fetch only from a select
            "create function plan(query text) returns setof text language plpgsql as "
            "$$ begin return query execute 'explain ' || query; end $$"
        )
        for query in reading:
            session.execute(f"select plan({sql.quote_text(query)})")
            plan = str(session.fetchall())
            assert "by_n" in plan and "Seq Scan" not in plan


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"path": "logs", "look_back_days": 3}, "is for a database"),
        (TABLE | {"full_check_days": 3}, "needs `look_back_days`"),
        (TABLE | {"look_back_days": 0}, "look_back_days"),
    ],
)
def test_a_setting_that_could_do_nothing_is_refused(project, source, message):
    project.configure(sources={"decisions": source})
    with pytest.raises(SettingsError, match=message):
        load_settings(project.config)
