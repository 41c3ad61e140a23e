"""Kills, a full disk and simultaneous runs lose nothing, double nothing and show nothing half-written."""

import json
import random
import signal
import time

import duckdb
import polars as pl
import pytest

from empath_audit.pipeline import publishing
from support.faults import start_night, whole_revisions
from support.logs import random_log
from support.nights import Project, in_month

LOG = random_log(400, days=45)
FINAL = LOG.with_columns(outcome=pl.col("outcome").reverse())
DAY = "2026-02-14"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A project whose next night rewrites a file, loads two, restates January and replaces a provisional February."""
    project = Project(tmp_path_factory.mktemp("prepared"))
    project.put("1.csv", LOG[:300])
    project.night("2026-02-03")
    project.put("1.csv", FINAL[:300])
    project.put("2.csv", FINAL[300:350])
    project.put("3.csv", FINAL[350:])
    project.expected = {month: project.one_off(in_month(FINAL, month)) for month in ("2026-01", "2026-02")}
    return project


@pytest.fixture
def midway(prepared, tmp_path):
    project = prepared.copy(tmp_path)
    project.expected = prepared.expected
    return project


def assert_finished(project, expected):
    assert whole_revisions(project.output) == ["2026-01/r1", "2026-01/r2", "2026-02/provisional"]
    assert {month: project.metrics(month) for month in expected} == expected
    rows = [json.loads((project.latest(month) / "manifest.json").read_text())["rows"] for month in expected]
    assert (sum(own["accepted"] for own in rows), sum(own["duplicate"] for own in rows)) == (LOG.height, 0)
    with duckdb.connect(project.folder / ".empath/warehouse.duckdb") as con:
        assert con.sql("select count(*) from loads").fetchall() == [(4,)]
    assert not (project.output / ".unfinished").exists()


def finish(process):
    process.join()
    return process.exitcode


@pytest.mark.slow
def test_sigkill_at_twenty_random_moments(midway, tmp_path_factory):
    def copy():
        return midway.copy(tmp_path_factory.mktemp("copy"))

    timed = start_night(copy().config, DAY)
    started = time.monotonic()
    assert finish(timed) == 0
    duration, moments, kills = time.monotonic() - started, random.Random(0), 0
    while kills < 20:
        project = copy()
        for attempt in range(4):  # so that kills also fall on a night that is recovering from one
            process, started = start_night(project.config, DAY), time.monotonic()
            process.join(moments.uniform(0, duration))
            process.kill()
            assert finish(process) in (0, -signal.SIGKILL)
            assert "2026-01/r1" in whole_revisions(project.output)
            if process.exitcode == 0:
                if not attempt:  # the machine is faster than when it was timed, and most moments would come too late
                    duration = time.monotonic() - started
                break
            kills += 1
        project.night(DAY)
        assert_finished(project, midway.expected)


def test_crash_between_entering_a_revision_and_moving_it_into_place(midway, monkeypatch):
    def crash(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(publishing, "_move_into_place", crash)
        midway.night(DAY)
    midway.night(DAY)
    assert_finished(midway, midway.expected)


@pytest.mark.slow
def test_full_disk(midway):
    for largest_file in (100, 3_000, 12_000, 25_000):
        assert finish(start_night(midway.config, DAY, largest_file)) == 28
        assert "2026-01/r1" in whole_revisions(midway.output)
    midway.night(DAY)
    assert_finished(midway, midway.expected)


@pytest.mark.slow
def test_two_runs_at_once(midway):
    assert [finish(process) for process in [start_night(midway.config, DAY) for _ in range(2)]] == [0, 0]
    assert_finished(midway, midway.expected)
