"""Delta and Iceberg tables, against what their own libraries read."""

import shutil
import uuid

import polars as pl
import pytest

from empath_audit import audit
from empath_audit.cli import main
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors import registry, tables
from empath_audit.ingest.connectors.registry import fetch, find_parts, list_paths
from empath_audit.storage import csv_bytes
from support.lakes import DeltaLake, IcebergLake
from support.loading import LoadingProject
from support.logs import random_log
from support.nights import published
from support.privacy import CASE, holding

LOG = random_log(120, days=31)
IDS = LOG["id"].to_list()
END = "2026-01-31"


@pytest.fixture(params=[DeltaLake, IcebergLake])
def make(request):
    return request.param


@pytest.fixture
def project(tmp_path):
    return LoadingProject(tmp_path, sources={"decisions": "table"})


def rows_at(path, base):
    copies = [fetch(part, base).path for part in find_parts([path], base)]
    return pl.concat(pl.read_parquet(copy) for copy in copies if copy.stat().st_size).sort("id")


def same(rows, expected):
    return rows.select(expected.columns).rows() == expected.sort("id").rows() and rows.width == expected.width


@pytest.mark.slow
@pytest.mark.parametrize("on_s3", [False, True])
def test_five_nights_each_equal_what_the_library_reads(make, project, on_s3, request, bucket):
    lake = make(project.folder / "table", LOG[:80])
    storage = on_s3 and request.getfixturevalue("storage")
    project.configure(sources={"decisions": f"{bucket}/table" if on_s3 else "table"})

    def night():
        if storage:
            lake.upload(storage, f"{bucket}/table")
            storage.taken()
        summary = project.load()
        assert project.counts(lake.read())
        assert not [warning for warning in summary.warnings if "table" in warning]
        return [load.rows.read for load in summary.loads], summary.changed

    assert night()[0] == [80]
    lake.append(LOG[80:])
    assert night() == ([40], True)
    assert not storage or len({key for key in storage.taken() if key.endswith(".parquet")}) == 1
    lake.update(IDS[:20], human="approve", outcome=None)
    assert night()[1]
    lake.delete(IDS[70:80])  # one file at a time, or Delta may merge them and leave nothing to compact
    lake.delete(IDS[80:90])
    assert night()[1]
    lake.compact()
    assert night() == ([100], False)
    assert csv_bytes(audit(None, project.config).metrics) == project.one_off(lake.read())


@pytest.mark.slow
def test_a_delete_is_restated_with_its_cause_and_a_compaction_is_not(make, project):
    lake = make(project.folder / "table", LOG[:80])
    lake.append(LOG[80:])
    assert published(project.night(END)) == ["2026-01/r1"]
    lake.delete(IDS[70:80])
    lake.delete(IDS[80:90])
    assert published(project.night(END)) == ["2026-01/r2"]
    assert "deleted from their source: 20," in (project.latest("2026-01") / "report.html").read_text()
    lake.compact()
    summary = project.night(END)
    assert summary.loads and published(summary) == []
    assert project.metrics("2026-01") == project.one_off(lake.read())


def test_partition_values_and_added_columns(make, tmp_path):
    rows = LOG.with_columns(sex=pl.Series(["a b/c%20=", None, "é#?"] * 40), day=pl.date(2026, 1, pl.col("age") % 2 + 1))
    lake = make(tmp_path / "my table", rows[:60], partition=["sex", "day"])
    lake.append(rows[60:].with_columns(extra=1.5))
    assert same(rows_at("my table", tmp_path), lake.read()) and lake.read()["extra"].null_count() == 60


@pytest.mark.parametrize("mode", ["name", "id"])
def test_a_renamed_column_is_followed_and_stops_a_run_that_maps_its_old_name(make, project, mode):
    lake = make(project.folder / "table", LOG, partition=["model"], **{"delta.columnMapping.mode": mode})
    if mode == "name":
        project.load()
    lake.rename("sex", "gender")
    assert same(rows_at("table", project.folder), LOG.rename({"sex": "gender"}))
    if mode == "name":
        with pytest.raises(DataError, match="table no longer has the column 'sex'"):
            project.load()


@pytest.mark.slow
def test_rows_that_are_only_marked_as_deleted_leave(make, project):
    lake = make(project.folder / "table", LOG, **{"delta.enableDeletionVectors": "true"})
    project.load()
    lake.mark_deleted(list(range(10, 40)))
    assert lake.read().height == 90 and [load.rows.read for load in project.load().loads] == [90]
    assert project.counts(pl.concat([LOG[:10], LOG[40:]]))
    lake.mark_deleted(list(range(120)))
    lake.append(LOG[:30])
    assert sorted(load.status for load in project.load().loads) == ["empty", "loaded"]
    assert project.counts(LOG[:30])


def test_an_inline_deletion_vector_and_an_unknown_feature(tmp_path):
    lake = DeltaLake(tmp_path / "t", LOG, **{"delta.enableDeletionVectors": "true"})
    lake.mark_deleted([0, 1, 119], inline=True)
    assert same(rows_at("t", tmp_path), LOG[2:119])
    features = {"readerFeatures": ["someDay"], "writerFeatures": ["someDay"]}
    lake.commit({"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features}})
    with pytest.raises(DataError, match=r"Export it to Parquet|export it to Parquet"):
        find_parts(["t"], tmp_path)


def test_equality_deletes_are_refused(tmp_path):
    IcebergLake(tmp_path / "t", LOG).mark_deleted([1], "EQUALITY_DELETES")
    with pytest.raises(DataError, match="t has equality deletes"):
        find_parts(["t"], tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("on_s3", [False, True])
def test_no_path_reaches_the_loose_files(make, tmp_path, monkeypatch, on_s3, request, bucket):
    lake = make(tmp_path / "lake/table", LOG)
    lake.delete(IDS[:50])
    data, start = "table/data" if make is IcebergLake else "table", f"{bucket}/lake" if on_s3 else "lake"
    if on_s3:
        lake.upload(request.getfixturevalue("storage"), f"{start}/table")
    paths = [start, f"{start}/table/", f"{start}/{data}/*.parquet", f"{start}/**/*.parquet", f"{start}/{data}"]
    for path in paths:
        assert same(rows_at(path, tmp_path), LOG[50:]) and not list_paths([path], tmp_path).warnings
    assert len(find_parts(paths, tmp_path)) == 1
    monkeypatch.setattr(tables, "find_spec", lambda _: None)
    for path in paths:
        with pytest.raises(SettingsError, match=rf"Install empath-audit\[{make.scheme}\]"):
            find_parts([path], tmp_path)


def test_part_of_a_table_a_stray_file_and_a_link(make, tmp_path):
    lake = make(tmp_path / "t", LOG, partition=["sex"])
    lake.delete(IDS[:50])
    [women] = tmp_path.glob("t/**/sex=F")
    assert same(rows_at(str(women), tmp_path), LOG[50:].filter(sex="F"))
    assert "leaves out 1 of 2 current files" in list_paths([str(women)], tmp_path).warnings[0]
    LOG.write_csv(tmp_path / "t/export.csv")
    assert same(rows_at("t", tmp_path), LOG[50:]) and "t/export.csv" in list_paths(["t"], tmp_path).warnings[0]
    (tmp_path / "link").symlink_to(women)
    with pytest.raises(SettingsError, match="is a link into the table t"):
        find_parts(["link"], tmp_path)


@pytest.mark.slow
def test_a_workspace_that_loaded_the_loose_files_comes_right(make, project, monkeypatch):
    lake = make(project.folder / "table", LOG[:80])
    lake.append(LOG[80:])
    lake.delete(IDS[:50])
    project.configure(sources={"decisions": "table/**/*.parquet"})
    with monkeypatch.context() as before:
        before.setattr(registry, "CONNECTORS", [registry.LocalFiles()])
        project.load()
        LOG[:5].write_parquet(vacuumed := project.folder / "table/vacuumed.parquet")
        project.load()
        vacuumed.unlink()
        project.load()
    assert project.counts(LOG)
    lake.compact()
    assert project.load().changed
    assert project.counts(LOG[50:])


@pytest.mark.slow
def test_a_table_that_has_gone_or_lost_a_file_restates_nothing(make, project):
    lake = make(project.folder / "table", LOG[:80])
    project.load()
    shutil.copytree(lake.folder, project.folder / "sound")
    before = set(lake.folder.rglob("*.parquet"))
    lake.append(LOG[80:])
    (set(lake.folder.rglob("*.parquet")) - before).pop().unlink()
    with pytest.raises(DataError, match="a file of the table's current snapshot is missing"):
        project.load()
    for lost in (lake.folder / ("metadata" if make is IcebergLake else "_delta_log"), lake.folder):
        shutil.rmtree(lost)
        with pytest.raises(DataError, match="no longer there, or has lost its log"):
            project.load()
    shutil.copytree(project.folder / "sound", lake.folder)
    assert not project.load().changed and project.counts(LOG[:80])


@pytest.mark.slow
def test_a_bad_file_is_blocked_and_an_erased_case_stays_out(make, project):
    lake = make(project.folder / "table", LOG[:80].with_columns(pl.col("id").replace(IDS[5], CASE)))
    lake.append(LOG[80:].with_columns(human=pl.lit("maybe")))
    assert len(project.load().blocked) == 1 and holding(project, CASE)
    assert main(["erase", "-c", str(project.config), "--case", CASE, "--yes"]) == 0
    lake.delete(IDS[10:20])  # the blocked file does not hold this up
    project.load()
    assert project.counts(lake.read().filter(pl.col("id").is_in(IDS[:80])))
    lake.update(IDS[80:], human="approve")
    lake.compact()
    assert project.load().blocked == ()
    assert project.counts(lake.read().filter(pl.col("id") != CASE))
    shutil.rmtree(lake.folder)
    assert not holding(project, CASE)


@pytest.mark.slow
def test_tables_as_outcomes_and_side_table_and_equal_files_with_no_key(make, project):
    make(project.folder / "people", LOG.select("id", "sex")).update(IDS[:30], sex="X")
    make(project.folder / "outcomes", LOG.select("id", "outcome"))
    lake = make(project.folder / "table", LOG.drop("sex", "outcome"))
    decisions = {"path": "table", "tables": {"people": "people"}, "query": "from log join people using (id)"}
    project.configure(sources={"decisions": decisions, "outcomes": "outcomes"})
    project.load()
    assert project.counts(LOG.with_columns(sex=pl.Series(["X"] * 30).append(LOG["sex"][30:])))
    lake.append(LOG.drop("sex", "outcome"))
    project.configure({"case_id": None, "outcome": None}, sources={"decisions": decisions})
    assert audit(None, project.config).metrics.filter(metric="agreement")["n"].max() == 240


def test_which_iceberg_metadata_is_current(tmp_path):
    lake = IcebergLake(tmp_path / "t", LOG[:60])
    lake.append(LOG[60:])
    _, first, second = sorted(lake.folder.glob("metadata/*.json"))

    def refused(rival):
        with pytest.raises(DataError, match="not clear which metadata file is current") as caught:
            find_parts(["t"], tmp_path)
        return rival.name in str(caught.value)

    lost_race = first.with_name(f"00002-{uuid.uuid4()}.metadata.json")
    shutil.copy(first, lost_race)
    assert refused(lost_race) and same(rows_at(f"t/metadata/{first.name}", tmp_path), LOG[:60])
    lake.delete(IDS[:10])  # the next commit settles it
    assert same(rows_at("t", tmp_path), LOG[10:])
    (hint := lake.folder / "metadata/version-hint.text").write_text(second.name)
    assert refused(hint)
    hint.unlink()
    shutil.copytree(lake.folder, tmp_path / "copy")
    assert refused(sorted(IcebergLake(tmp_path / "t", LOG).folder.glob("metadata/00003*"))[0])  # dropped and made again
    shutil.rmtree(lake.folder)
    for number, file in enumerate(
        sorted(set(tmp_path.glob("copy/metadata/*.json")) - {tmp_path / "copy/metadata" / lost_race.name}), 8
    ):
        file.rename(file.with_name(f"v{number}.metadata.json"))
    (tmp_path / "copy/metadata/version-hint.text").write_text("10\n")
    assert same(rows_at("copy", tmp_path), LOG[10:])


@pytest.mark.slow
def test_a_file_beside_a_table_keeps_its_rows_and_a_blocked_rewrite_withdraws_none(project):
    def nested(rows):
        return rows.with_columns(person=pl.struct("sex"))

    project.configure(sources={"decisions": "lake"}, groups={"sex": "person.sex"})
    lake = DeltaLake(project.folder / "lake/table", nested(LOG[:80]))
    nested(LOG[80:]).write_parquet(beside := project.folder / "lake/old.parquet")
    project.load()
    beside.unlink()
    lake.update(IDS[:40], human="maybe")
    summary = project.load()
    assert len(summary.blocked) == 1 and not summary.changed
    lake.delete(IDS[:40])
    project.load()
    assert project.counts(nested(LOG[40:]))


@pytest.mark.slow
def test_versions_in_a_table_with_no_order_are_named(project):
    lake = DeltaLake(project.folder / "table", LOG.with_columns(changed=pl.lit("2026-02-01")))
    lake.append(LOG[:7].with_columns(sex=pl.lit("X"), changed=pl.lit("2026-02-02")))
    lake.append(LOG[7:20].with_columns(outcome=pl.lit(None, pl.String), changed=pl.lit("2026-02-01")))
    assert any("which is later: 7. " in warning for warning in audit(None, project.config).warnings)
    project.configure({"updated_at": "changed"}, sources={"decisions": "table"})
    assert not any("which is later" in warning for warning in audit(None, project.config).warnings)


def test_a_hudi_table_is_refused(tmp_path):
    (tmp_path / "t/.hoodie").mkdir(parents=True)
    LOG.write_parquet(tmp_path / "t/1.parquet")
    with pytest.raises(SettingsError, match="t is a Hudi table"):
        find_parts(["t/*.parquet"], tmp_path)
