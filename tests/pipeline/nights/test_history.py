"""A source over time: corrections, rows that leave, withdrawals, and files caught in mid-write."""

import html
import json
import os
import shutil
import sqlite3
from contextlib import closing

import polars as pl
import pytest

from empath_audit import DataError, audit
from empath_audit.cli import main
from empath_audit.governance import trail
from empath_audit.ingest.staging.parse import Parser
from empath_audit.settings.load import load_settings
from empath_audit.storage import csv_bytes
from support.logs import group_sizes, random_log
from support.nights import Project, published

LOG = random_log(90, days=31)
FIXED = LOG[:20].with_columns(pl.col("human").replace({"approve": "decline", "decline": "approve"}))
END = "2026-01-31"
EVERYWHERE = {"path": "logs/**/*.csv"}


@pytest.fixture(scope="module")
def first_night(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("history"), sources={"decisions": EVERYWHERE})
    project.put("2026-01.csv", LOG)
    project.night(END)
    return project


@pytest.fixture
def project(first_night, tmp_path):
    return first_night.copy(tmp_path)


def report(project):
    return html.unescape((project.latest("2026-01") / "report.html").read_text())


def accepted(project):
    return json.loads((project.latest("2026-01") / "manifest.json").read_text())["rows"]["accepted"]


def equals_one_off(project):
    return project.metrics("2026-01") == csv_bytes(audit(None, project.config).metrics)


def archive(project, name):
    (project.folder / "logs/archive").mkdir(exist_ok=True)
    (project.folder / "logs" / name).rename(project.folder / "logs/archive" / name)


def withdraw(project, source, *flags, reason="A <test> export"):
    return main(["withdraw", "-c", str(project.config), "--source", source, "--reason", reason, *flags])


def snapshot(project):
    project.configure(sources={"decisions": EVERYWHERE | {"mode": "snapshot"}})


def test_a_correction_counts_after_archiving_and_the_older_rows_return_when_it_is_withdrawn(project, capsys):
    archive(project, "2026-01.csv")
    project.put("2026-01-v2.csv", FIXED)
    assert project.night(END).warnings == ()
    assert project.metrics("2026-01") == project.one_off(pl.concat([FIXED, LOG[20:]]))
    assert equals_one_off(project)
    assert "Decisions that were corrected: 20, from logs/2026-01-v2.csv" in report(project)

    assert withdraw(project, "logs/2026-01-v2.csv") == 0
    assert "another version in logs/archive/2026-01.csv" in capsys.readouterr().out
    project.night(END)
    assert project.metrics("2026-01") == (project.output / "2026-01/r1/metrics.csv").read_bytes()
    assert "went back to another version, since theirs was deleted or withdrawn: 20" in report(project)


@pytest.mark.slow
def test_a_new_row_that_loses_is_told_of_with_both_files(project):
    project.put("1-fixed.csv", pl.concat([FIXED, LOG[20:30]]))
    night = project.night(END)
    [warning] = night.warnings
    assert published(night) == []
    assert warning.startswith("Newer rows of logs/1-fixed.csv that do not count, because logs/2026-01.csv has other")
    assert ": 20." in warning
    os.utime(project.folder / "logs/2026-01.csv", (0, 0))
    assert audit(None, project.config).warnings == [warning]


@pytest.mark.slow
def test_the_name_that_is_advised_for_a_second_correction_works(project):
    project.put("2026-01-v2.csv", FIXED)
    archive(project, "2026-01-v2.csv")
    os.utime(project.folder / "logs/archive/2026-01-v2.csv", (0, 0))
    project.put("2026-01-v10.csv", LOG[:10])
    [name] = [one.split()[-1] for one in audit(None, project.config).warnings if "rows of logs/2026-01-v10" in one]
    (project.folder / "logs/2026-01-v10.csv").rename(project.folder / f"logs/{name}csv")
    project.night(END)
    assert project.metrics("2026-01") == project.one_off(pl.concat([LOG[:10], FIXED[10:], LOG[20:]]))


@pytest.mark.slow
def test_a_shorter_export_is_told_of_until_its_vanished_rows_are_withdrawn(project, capsys):
    project.put("2026-01.csv", LOG[:60])
    [warning] = project.night(END).warnings
    assert warning.startswith("Rows that have vanished from logs/2026-01.csv, and still count: 30.")
    assert project.night(END).warnings == ()
    main(["status", "-c", str(project.config)])
    assert warning in capsys.readouterr().out

    assert withdraw(project, "logs", "--vanished") == 0
    project.night(END)
    assert accepted(project) == 60 and equals_one_off(project)
    assert "Decisions that were withdrawn: 30" in report(project) and "still count" not in report(project)


@pytest.mark.slow
def test_routine_archiving_is_told_of_once_and_a_file_out_of_turn_always(tmp_path):
    project = Project(tmp_path)
    for number in range(5):
        project.put(f"{number}.csv", LOG[number * 18 : number * 18 + 18])
    project.night(END)

    def without(number):
        (tmp_path / f"logs/{number}.csv").unlink()
        return [warning.partition(", which")[0] for warning in project.night(END).warnings]

    assert without(0) == ["Rows that have vanished with logs/0.csv"]
    assert without(1) == []
    assert without(3) == ["Rows that have vanished with logs/3.csv"]


@pytest.mark.slow
def test_rows_that_a_new_export_of_the_same_days_leaves_out_are_told_of(project):
    (project.folder / "logs/2026-01.csv").unlink()
    project.put("export-1.csv", LOG.reverse())
    assert project.night(END).warnings == ()
    (project.folder / "logs/export-1.csv").unlink()
    project.put("export-2.csv", pl.concat([LOG[:30], LOG[60:]]))
    [warning] = project.night(END).warnings
    assert "logs/export-1.csv, which is no longer in the source, and still count: 30." in warning


@pytest.mark.slow
def test_a_file_that_holds_the_latest_days_only_is_told_of_once(tmp_path):
    project, told = Project(tmp_path), []
    for first in (0, 30, 60):
        project.put("latest.csv", LOG[first : first + 30])
        told.append(len(project.night(END).warnings))
    assert (told, accepted(project)) == ([0, 1, 0], 90)


@pytest.mark.slow
def test_a_snapshot_withdraws_what_had_left_before_and_what_leaves_later_but_not_what_moves(project):
    project.put("2026-01.csv", LOG[:70].with_columns(outcome=pl.when(sex="F").then("outcome")))
    project.night(END)
    snapshot(project)
    assert project.night(END).warnings == ("Rows that have left sources.decisions, and so are withdrawn: 20.",)
    assert accepted(project) == 70 and equals_one_off(project)
    assert "Decisions that were deleted from their source: 20, from logs/2026-01.csv" in report(project)

    rows = pl.read_csv(project.folder / "logs/2026-01.csv")
    (project.folder / "logs/2026-01.csv").unlink()
    project.put("a.csv", rows[:50])
    project.put("b.csv", rows[50:])
    compacted = project.night(END)
    assert (published(compacted), compacted.warnings) == ([], ())

    (project.folder / "logs/b.csv").unlink()
    project.night(END)
    assert accepted(project) == 50 and equals_one_off(project)
    assert "Decisions that were deleted from their source: 20" in report(project)


@pytest.mark.slow
def test_a_snapshot_that_is_empty_or_blocked_withdraws_nothing(project):
    snapshot(project)
    shutil.rmtree(project.folder / "logs")
    with pytest.raises(DataError, match="now has no rows"):
        project.night(END)
    project.put("all.csv", LOG.with_columns(human=pl.lit("?")))
    blocked = project.night(END)
    assert published(blocked) == [] and "once the whole source can be read" in blocked.warnings[0]
    project.put("all.csv", LOG)
    assert published(project.night(END)) == []
    assert project.latest("2026-01").name == "r1"

    project.put("all.csv", LOG[:0])
    with pytest.raises(DataError, match="--vanished"):
        project.night(END)
    assert withdraw(project, "*", "--vanished") == 0
    project.night(END)
    assert accepted(project) == 0


@pytest.mark.slow
def test_rows_deleted_from_a_database_table_are_told_of_and_a_snapshot_withdraws_them(tmp_path, monkeypatch, capsys):
    def change(statement, rows=((),)):
        with closing(sqlite3.connect(tmp_path / "log.db")) as database, database:
            database.executemany(statement, rows)

    monkeypatch.setenv("LOG_URL", f"sqlite:///{tmp_path}/log.db")
    table = {"url": "${LOG_URL}", "table": "log", "cursor": "n"}
    project = Project(tmp_path, sources={"decisions": table})
    change(f"create table log (n integer, {', '.join(f'{name} text' for name in LOG.columns)})")
    change(f"insert into log values (?{', ?' * LOG.width})", LOG.with_row_index().rows())
    project.night(END)
    change("delete from log where n between 40 and 49")
    [warning] = project.night(END).warnings
    assert "and still count: 10." in warning
    assert withdraw(project, "*") == 2 and "is part of a table" in capsys.readouterr().err
    project.configure(sources={"decisions": table | {"mode": "snapshot"}})
    project.night(END)
    assert accepted(project) == 80 and equals_one_off(project)
    assert "Decisions that were deleted from their source: 10" in report(project)


@pytest.mark.slow
def test_a_withdrawn_file_stays_out_until_undone_and_all_is_on_the_record(project, capsys):
    extra = random_log(30, seed=1, days=31, first_id=500)
    project.put("extra.csv", extra)
    project.night(END)
    archive(project, "extra.csv")
    project.night(END)
    assert withdraw(project, "logs/archive/extra.csv") == 0
    assert published(project.night(END)) == ["2026-01/r3"]
    assert accepted(project) == 90 and equals_one_off(project)
    assert "with the reason “A <test> export”" in report(project)
    assert "Decisions that were withdrawn: 30, from logs/archive/extra.csv" in report(project)
    main(["status", "-c", str(project.config)])
    assert "Withdrawn: 1\n  logs/archive/extra.csv was withdrawn on" in capsys.readouterr().out

    project.put("copy.csv", extra)
    project.put("archive/extra.csv", extra[:29])
    night = project.night(END)
    assert night.loads == () and equals_one_off(project)
    assert [warning.split(",")[0] for warning in night.warnings] == [
        "logs/archive/extra.csv has changed since it was withdrawn",
        "logs/copy.csv is left out: it is a copy of logs/archive/extra.csv",
    ]

    shutil.rmtree(project.folder / "logs/archive")
    (project.folder / "logs/copy.csv").unlink()
    assert withdraw(project, "logs/archive/extra.csv", "--undo", reason="It was real") == 0
    project.night(END)
    assert project.metrics("2026-01") == (project.output / "2026-01/r2/metrics.csv").read_bytes()
    assert "Decisions that were restored: 30" in report(project) and "It was real" in report(project)
    settings = load_settings(project.config)
    events = [*trail.every(settings, "source_withdrawn"), *trail.every(settings, "source_restored")]
    assert [(event["rows"], event["reason"]) for event in events] == [(30, "A <test> export"), (30, "It was real")]
    assert trail.check(settings).fault is None


@pytest.mark.slow
def test_the_old_path_of_a_moved_file_is_not_put_on_record_as_withdrawn(project, capsys):
    archive(project, "2026-01.csv")
    project.night(END)
    assert withdraw(project, "logs/2026-01.csv") == 2
    assert "moved to logs/archive/2026-01.csv still counts" in capsys.readouterr().err
    assert withdraw(project, "logs") == 0
    assert "Withdrew 90 rows of logs/archive/2026-01.csv.\nThe next" in capsys.readouterr().out


@pytest.mark.slow
def test_rows_that_an_undo_restores_to_a_file_that_was_exported_again_are_never_routine(tmp_path):
    project = Project(tmp_path)
    project.put("log.csv", random_log(10, days=5, first_id=500))
    project.night(END)
    assert withdraw(project, "logs/log.csv") == 0
    project.put("log.csv", LOG)
    assert withdraw(project, "logs/log.csv", "--undo") == 0
    project.night(END)
    assert "vanished from logs/log.csv, and still count: 10." in report(project)


@pytest.mark.slow
def test_erasure_reaches_withdrawn_rows_and_an_undo_does_not_bring_them_back(project):
    assert withdraw(project, "logs/2026-01.csv") == 0
    assert main(["erase", "--case", LOG["id"][0], "--yes", "-c", str(project.config)]) == 0
    assert main(["withdraw", "--undo", "--source", "logs/2026-01.csv", "-c", str(project.config)]) == 0
    project.put("more.csv", random_log(5, days=31, first_id=500))
    project.night(END)
    assert accepted(project) == 89 + 5


@pytest.mark.slow
def test_a_frozen_period_keeps_its_figures_and_the_command_says_so(project, capsys):
    project.configure(sources={"decisions": EVERYWHERE}, retention={"days": 20})
    project.night(END)
    assert withdraw(project, "logs/2026-01.csv") == 0
    assert "frozen by retention" in capsys.readouterr().out
    assert published(project.night(END)) == []


@pytest.mark.slow
def test_withdrawn_outcomes_restate_their_decisions(project):
    project.configure(sources={"decisions": EVERYWHERE, "outcomes": "out/*.csv"})
    project.put("o.csv", LOG.filter(outcome="decline")[:7].select("id", outcome=pl.lit("approve")), into="out")
    project.night(END)
    assert withdraw(project, "out/o.csv") == 0
    project.night(END)
    assert project.metrics("2026-01") == (project.output / "2026-01/r1/metrics.csv").read_bytes()
    assert "Outcomes that were deleted or withdrawn: 7, from out/o.csv" in report(project)


@pytest.mark.parametrize(
    ("source", "flags", "reason", "said"),
    [
        ("logs/nope.csv", [], "x", "Nothing has been loaded from logs/nope.csv"),
        ("logs/2026-01.csv", ["--undo"], "x", "Nothing stands withdrawn"),
        ("logs/2026-01.csv", [], " ", "--reason goes on the record"),
        ("logs/2026-01.csv", [], "Test data\x1b[2J", "--reason goes on the record"),
        ("logs/2026-01.csv", [], "x" * 501, "at most 500"),
    ],
)
def test_a_mistaken_command_changes_nothing(project, capsys, source, flags, reason, said):
    assert withdraw(project, source, *flags, reason=reason) == 2
    assert said in capsys.readouterr().err
    assert not (project.folder / ".empath/withdrawn.json").exists()


@pytest.mark.slow
def test_a_file_that_changes_while_it_is_read_waits_for_the_next_run(project, monkeypatch):
    more, write = random_log(30, seed=1, days=31, first_id=500), Parser.write

    def write_as_it_grows(parser, target):
        if parser.label == "logs/more.csv":
            project.put("more.csv", more)
        write(parser, target)

    project.put("more.csv", more[:10])
    with monkeypatch.context() as patch:
        patch.setattr(Parser, "write", write_as_it_grows)
        night = project.night(END)
        assert (published(night), night.blocked) == ([], ())
        assert night.warnings[0].startswith("logs/more.csv changed while it was read, so it is held back")
        with pytest.warns(UserWarning, match="logs/more.csv is left out of the figures: it changed while it was read"):
            assert audit(None, project.config).rows["accepted"] == 90
    assert project.night(END).warnings == ()
    assert accepted(project) == 120


@pytest.mark.slow
@pytest.mark.parametrize("last", ["sex", "id"])
def test_a_completed_line_replaces_its_stub(tmp_path, last):
    project = Project(tmp_path)
    rows = LOG.with_columns(pl.col("sex").replace({"F": "female", "M": "male"})).select(pl.exclude(last), last)
    whole = rows.write_csv()
    project.put("log.csv", rows)
    (tmp_path / "logs/log.csv").write_text(rows[:50].write_csv()[:-3])
    [warning] = project.night(END).warnings
    assert f"its last line (line 51) has no line end, and a value of '{last}'" in warning
    (tmp_path / "logs/log.csv").write_text(whole.rstrip())
    assert project.night(END).warnings == ()
    assert project.metrics("2026-01") == project.one_off(rows)
    assert set(group_sizes(pl.read_parquet(project.latest("2026-01") / "metrics.parquet"), "sex")) == {"female", "male"}


@pytest.mark.slow
def test_a_glob_withdraws_no_file_in_a_deeper_folder(project, capsys):
    project.configure(sources={"decisions": EVERYWHERE})
    project.put("new.csv", LOG[:30])
    project.put("old.csv", LOG[30:], into="logs/archive")
    project.night(END)
    assert withdraw(project, "logs/*.csv") == 0
    assert "Withdrew 120 rows of logs/2026-01.csv and logs/new.csv." in capsys.readouterr().out
