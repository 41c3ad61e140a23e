"""A workspace that is behind the output folder stops, and has a way on."""

import shutil

import polars as pl
import pytest

from empath_audit import DataError
from empath_audit.governance import trail
from empath_audit.settings.load import load_settings
from support.faults import whole_revisions
from support.logs import figure
from support.nights import in_month, published
from support.privacy import CASE, WORDS, holding, stored
from support.restoring import DAY, LOG, chain, reports

LATE_ROW = LOG[:1].with_columns(id=pl.lit("late"))


def export(empath, project, name, period="2026-01"):
    return empath(project, "export", "--period", period, "--format", "summary", "--out", project.folder / name)


def bundles(project):
    return {name: data for name, data in project.files().items() if "/" in name}


def assert_stops(project, cause="is ahead of the workspace.*empath reconcile"):
    before = reports(project)
    with pytest.raises(DataError, match=cause):
        project.night(DAY)
    assert reports(project) == before


@pytest.mark.slow
def test_last_weeks_backup_stops_then_goes_on_with_one_chain_and_no_restatement(late, empath):
    assert export(empath, late, "first")[0] == 0
    before = bundles(late)
    assert "ahead of the backup" in empath(late, "restore", late.folder / "week.zip")[1]
    assert_stops(late)
    status, said = export(empath, late, "refused")
    assert status == 1 and "is ahead" in said
    status, said = empath(late, "reconcile")
    assert (status, said.count("the rows give the published figures")) == (0, 2)
    assert published(late.night("2026-02-03")) == published(late.night(DAY)) == [] and bundles(late) == before
    assert export(empath, late, "second")[0] == 0
    assert (late.folder / "second/counts.csv").read_bytes() == before["2026-01/r1/counts.csv"]
    late.put("c.csv", LATE_ROW)
    assert published(late.night(DAY)) == ["2026-01/r2"]
    assert "Decisions that arrived late: 1" in (late.latest("2026-01") / "report.html").read_text()
    exports = [late.folder / name for name in ("first", "second")]
    assert chain(late.output, *exports) == ["2026-01/r1", "first", "second", "2026-01/r2"]
    assert len(whole_revisions(late.output)) == 3 and empath(late, "status")[0] == 0


def test_a_provisional_period_is_not_taken_back_either(early, empath):
    early.put("b.csv", LOG[200:400])
    early.night("2026-01-25")
    (early.folder / "logs/b.csv").unlink()
    empath(early, "restore", early.folder / "week.zip")
    assert_stops(early)
    early.put("c.csv", LOG[400:])  # more rows than were published do not hide those that are lost
    status, said = empath(early, "reconcile")
    assert status == 1 and "Not read as it was then: logs/b.csv" in said


@pytest.mark.slow
def test_later_days_do_not_make_up_for_rows_that_have_left_a_rolling_export(early, empath):
    early.put("b.csv", LOG[200:400])
    early.night("2026-01-20")
    early.put("b.csv", LOG[300:600])
    empath(early, "restore", early.folder / "week.zip")
    status, said = empath(early, "reconcile")
    assert status == 1 and "Not read as it was then: logs/b.csv" in said


@pytest.mark.slow
def test_corrections_in_a_file_that_has_been_overwritten_are_a_loss(late, empath):
    empath(late, "backup", "--out", late.folder / "week.zip")
    late.put("today.csv", LOG[:150].with_columns(human=pl.lit("approve")))
    assert published(late.night(DAY)) == ["2026-01/r2"]
    late.put("today.csv", LOG[-200:].with_columns(id="new" + pl.col("id")))
    empath(late, "restore", late.folder / "week.zip")
    status, said = empath(late, "reconcile")
    assert status == 1 and "2026-01/r2" in said and "Not read as it was then: logs/today.csv" in said


@pytest.mark.slow
def test_an_erasure_from_a_growing_file_is_no_loss_and_excuses_no_more_than_its_rows(late, empath, tmp_path_factory):
    empath(late, "erase", "--case", "case-000300", "--yes")
    empath(late, "restore", late.folder / "week.zip")
    grown, twin = LOG[-300:].with_columns(id="new" + pl.col("id")), late.copy(tmp_path_factory.mktemp("twin"))
    late.put("b.csv", pl.concat([LOG[200:], in_month(grown, "2026-02")]))
    assert empath(late, "reconcile")[0] == 0
    twin.put("b.csv", pl.concat([LOG[205:], in_month(grown, "2026-02")]))
    assert empath(twin, "reconcile")[0] == 1


@pytest.mark.slow
def test_lost_sources_need_a_reason_which_later_reports_give(late, empath):
    january, before = in_month(LOG, "2026-01").height, bundles(late)
    (late.folder / "logs/b.csv").unlink()
    empath(late, "restore", late.folder / "week.zip")
    status, said = empath(late, "reconcile")
    assert status == 1 and f"2026-01/r1: {january} rows published, 200 found" in said
    assert_stops(late)
    assert empath(late, "reconcile", "--accept-loss")[0] == 2
    assert empath(late, "reconcile", "--accept-loss", "--reason", "The share was wiped")[0] == 0
    assert trail.latest(load_settings(late.config), "reconciliation")["reason"] == "The share was wiped"
    assert published(late.night(DAY)) == [] and bundles(late) == before
    assert export(empath, late, "refused")[0] == 1
    late.put("c.csv", LATE_ROW)
    assert published(late.night(DAY)) == ["2026-01/r2"]
    report = (late.latest("2026-01") / "report.html").read_text()
    assert "The share was wiped" in report and f"{january} rows had been published, and 200 were found" in report
    assert chain(late.output) == ["2026-01/r1", "2026-01/r2"]


@pytest.mark.slow
@pytest.mark.parametrize("whole", [False, True])
def test_a_deleted_warehouse_or_workspace_is_rebuilt_only_on_request(late, empath, whole):
    root = late.folder / ".empath"
    shutil.rmtree(root) if whole else (root / "warehouse.duckdb").unlink()
    assert_stops(late, "is ahead" if whole else "warehouse.duckdb is missing.*empath restore")
    status, said = empath(late, "reconcile")
    assert (status, "give recipients the new one" in said, "Repeat any `empath erase`" in said) == (0, whole, whole)
    assert published(late.night("2026-02-28")) == ["2026-02/r1"]
    assert chain(late.output) == ["2026-01/r1", "2026-02/r1"]


@pytest.mark.slow
def test_an_erasure_since_the_backup_stays_and_restates_nothing(late, empath):
    empath(late, "erase", "--case", CASE, "--yes")
    empath(late, "erase", "--case", "case-000300", "--yes")
    settings = load_settings(late.config)
    lines = trail.lines_of(settings)
    settings.paths.warehouse.write_bytes(b"damaged")
    said = empath(late, "restore", late.folder / "week.zip")[1]
    assert "2 erasures" in said and "may hold people who have been erased" in said
    assert not holding(late, CASE)
    assert "differ by erasures alone" in empath(late, "reconcile")[1]
    assert published(late.night(DAY)) == [] and len(stored(late, "from decisions_versions")) == 898
    assert trail.lines_of(settings)[: len(lines)] == lines and trail.check(settings).fault is None
    assert "replaced holds files that a restore set aside" in empath(late, "erase", "--reviewer", "kim", "--yes")[1]


@pytest.mark.slow
def test_consent_stays_withdrawn_though_its_source_has_gone(early, empath):
    early.put("a2.csv", LOG[5].with_columns(agreed=pl.lit("no")))
    early.night("2026-01-11")
    (early.folder / "logs/a2.csv").unlink()
    for _ in range(2):
        assert "deleted again: 1 row." in empath(early, "restore", early.folder / "week.zip")[1]
        assert not holding(early, WORDS)
    assert stored(early, "select count(rationale) from decisions_versions") == [(199,)]


@pytest.mark.slow
@pytest.mark.parametrize(("source", "kept"), [("logs/a.csv", LOG[200:]), ("logs/b.csv", LOG[:200])])
def test_a_withdrawn_source_stays_out_whether_or_not_the_backup_had_read_it(late, empath, source, kept):
    empath(late, "withdraw", "--source", source, "--reason", "From the test system")
    (late.folder / ".empath/warehouse.duckdb").unlink()
    assert f"still withdrawn: {source}" in empath(late, "restore", late.folder / "week.zip")[1]
    assert empath(late, "reconcile")[0] == 0
    late.night(DAY)
    metrics = pl.read_parquet(late.latest("2026-01") / "metrics.parquet")
    assert figure(metrics, "agreement", "pair")["n"] == in_month(kept, "2026-01").height
    assert "From the test system" in (late.latest("2026-01") / "report.html").read_text()


@pytest.mark.slow
def test_vanished_rows_are_withdrawn_again_and_an_undoing_holds(early, empath):
    early.put("a.csv", LOG[:150])
    early.night("2026-01-11")
    empath(early, "withdraw", "--source", "logs/a.csv", "--vanished", "--reason", "Entered twice")
    empath(early, "restore", early.folder / "week.zip")
    assert_stops(early, "were withdrawn after the backup")
    assert empath(early, "reconcile")[0] == 0
    early.night("2026-01-11")
    assert early.metrics("2026-01") == early.one_off(LOG[:150])
    empath(early, "backup", "--out", early.folder / "week.zip")
    empath(early, "withdraw", "--source", "logs/a.csv", "--undo")
    assert "stay undone" in empath(early, "restore", early.folder / "week.zip")[1]
    assert "Entered twice" not in empath(early, "status")[1]
