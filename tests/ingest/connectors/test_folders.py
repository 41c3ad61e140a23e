"""Partitions, folders that are skipped, and files that are not read."""

import os

import polars as pl
import pytest

from empath_audit import audit
from empath_audit.cli import main
from empath_audit.errors import SettingsError
from empath_audit.ingest.connectors.registry import list_paths
from empath_audit.ingest.connectors.stores import Reach
from support.loading import LoadingProject
from support.logs import group_sizes, random_log, settings, write
from support.nights import Project

LOG = random_log(120, days=31)
END = "2026-01-31"
ROWS = "human,model\napprove,approve\ndecline,approve\n"


@pytest.fixture(params=["disk", "s3"])
def place(request, tmp_path, bucket):
    """The start of a path, and a way to put a file there."""
    if request.param == "s3":
        storage = request.getfixturevalue("storage")
        return bucket, lambda name, text=ROWS: storage.put(f"{bucket}/{name}", text.encode())
    return str(tmp_path), lambda name, text=ROWS: write(tmp_path / name, text)


def sizes(result):
    return group_sizes(result.metrics, "band")


def test_partitions_are_columns_and_equal_bytes_count_once_in_each(place):
    start, put = place
    for name in (
        "it's%20a%2Fb+c/1.csv",
        "007/1.csv",
        "007/copy.csv",
        "007/day=2/1.csv",
        "__HIVE_DEFAULT_PARTITION__/1.csv",
    ):
        put(f"log/Band={name}")
    put("log/Band=007/3.jsonl", '{"human": "approve", "model": "decline"}')
    given = settings(groups={"band": "band"})
    assert sizes(audit(f"{start}/log", given)) == {"it's a/b+c": 2, "007": 5, "(unknown)": 2}
    queried = given | {"sources": {"decisions": {"query": "from log where band = '007'"}}}
    assert sizes(audit(f"{start}/log/*/1.csv", queried)) == {"007": 2}


def test_a_files_own_column_wins_and_a_difference_is_named(tmp_path):
    rows = pl.DataFrame({"human": ["approve"] * 2, "model": "approve", "band": [3, 3], "unused": "a"})
    for folder, given in (("band=03/unused=b", rows), ("band=4", rows.with_columns(band=pl.Series([4, 5])))):
        (tmp_path / folder).mkdir(parents=True)
        given.write_parquet(tmp_path / folder / "1.parquet")
    result = audit(tmp_path, settings(groups={"band": "band"}))
    [warning] = [warning for warning in result.warnings if "folder" in warning]
    assert sizes(result) == {"3": 2, "4": 1, "5": 1} and "band=4/1.parquet: its column 'band' differs" in warning


def test_a_key_with_two_values_cannot_be_mapped(tmp_path):
    write(tmp_path / "band=A/band=B/1.csv", ROWS)
    with pytest.raises(SettingsError, match="more than one column named 'band'"):
        audit(tmp_path, settings(groups={"band": "band"}))


def test_a_query_that_takes_a_partition_from_the_files_name_still_works(tmp_path):
    write(tmp_path / "band=a/1.csv", ROWS)
    query = "select *, upper(regexp_extract(_file, 'band=(.)', 1)) as band from log"
    assert sizes(audit(tmp_path, settings(groups={"band": "band"}, sources={"decisions": {"query": query}}))) == {
        "A": 2
    }


@pytest.mark.slow
def test_nights_with_a_partitioned_log_and_side_table(tmp_path):
    decisions = {"path": "log", "tables": {"people": "people"}, "query": "from log join people using (id)"}
    project = LoadingProject(tmp_path, sources={"decisions": decisions})
    LOG.select("id", "sex").write_parquet(tmp_path / "people", partition_by="sex")
    for file in tmp_path.glob("people/*/*"):
        pl.read_parquet(file).select("id").write_parquet(file.with_name("ids.parquet"))
        file.unlink()
    for (model,), rows in LOG.group_by("model"):
        write(tmp_path / f"log/model={model}/1.csv", rows.drop("model", "sex").write_csv())
    project.load()
    assert project.counts(LOG)


def test_what_is_skipped_and_what_is_named(place, tmp_path):
    start, put = place
    quiet = ["_SUCCESS", "_committed_12", ".1.csv.crc", "_temporary/0/2.csv", ".cache/3.csv"]
    for name in ("1.csv", "_4.csv", "_key=1/5.csv", "a/_old/6.csv", "rest.xml", *quiet):
        put(f"_out/{name}")

    def found(*paths):
        listing = list_paths([f"{start}/_out{path}" for path in paths], tmp_path)
        return sorted(part.label.rpartition("/")[2] for part in listing.parts), listing.warnings

    read, (unread, skipped) = found("")
    assert read == ["1.csv", "5.csv", "_4.csv"] and found("/**/*.csv") == (read, [skipped])
    assert (
        "_out/rest.xml. " in unread and "_out/a/_old. " in skipped and "," not in unread.split(":", 1)[1].split(". ")[0]
    )
    assert found("/a/_old") == found("/*/_old/*.csv") == (["6.csv"], []) and found("", "/a/_old")[1] == [unread]
    assert found("/*")[0] == ["1.csv", "_4.csv", "rest.xml"] and found("/.cache")[0] == ["3.csv"]


@pytest.mark.slow
def test_an_unread_file_is_named_in_every_report_but_the_projects_own_are_not(tmp_path, monkeypatch):
    project = Project(tmp_path, sources={"decisions": "."}, workspace="work")
    project.put("1.csv", LOG)
    monkeypatch.chdir(tmp_path)
    main(["audit", "--out", "report"])
    project.night(END)
    summary = project.night(END)
    assert (summary.loads, summary.blocked, summary.warnings) == ((), (), ())
    write(tmp_path / "logs/rest.xml", "<log/>")
    assert (
        "logs/rest.xml" in project.night(END).warnings[0] and "logs/rest.xml" in audit(None, project.config).warnings[0]
    )
    project.put("1.csv", LOG.with_columns(human=pl.lit("approve")))
    project.night(END)
    assert "logs/rest.xml" in (project.latest("2026-01") / "report.html").read_text()


@pytest.mark.slow
def test_a_workspace_that_loaded_a_failed_attempt_comes_right_and_keeps_its_archive(tmp_path, monkeypatch):
    project = LoadingProject(tmp_path, sources={"decisions": "out"})
    logs = {"1": LOG[:20], "_archive/1": LOG[20:40], "2": LOG[40:80]}
    attempts = {"_temporary/3": LOG[80:90], "_temporary/4": LOG[90:100], "_temporary/5": LOG[100:]}
    for name, rows in (logs | attempts).items():
        write(tmp_path / f"out/{name}.csv", rows.write_csv())
    with monkeypatch.context() as before:
        before.setattr(Reach, "skipped_folder", lambda *_: None)
        project.load()
        (tmp_path / "out/_temporary/5.csv").unlink()
        project.load()
    assert project.counts(LOG)
    for name in ("2", "_temporary/4"):  # a deleted log's rows stay
        (tmp_path / f"out/{name}.csv").unlink()
    assert project.load().changed and project.counts(LOG[:80])


def test_init_sees_partitions(tmp_path):
    write(tmp_path / "log/sex=F/1.csv", ROWS)
    assert main(["init", str(tmp_path / "log"), "-c", str(tmp_path / "audit.yaml")]) == 0
    assert "sex" in (tmp_path / "audit.yaml").read_text().partition("\ngroups:")[2]


def test_a_folder_that_may_not_be_listed_is_named(tmp_path, monkeypatch):
    write(tmp_path / "log/open/1.csv", ROWS)
    write(tmp_path / "log/closed/2.csv", ROWS + "decline,decline\n")
    scandir = os.scandir

    def as_another_user(folder="."):  # permissions do not bind root
        if str(folder).rstrip("/").endswith("closed"):
            raise PermissionError(13, "Permission denied", folder)
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", as_another_user)
    result = audit(tmp_path / "log", settings())
    [warning] = result.warnings
    assert result.rows["read"] == 2 and "may not list" in warning and "log/closed" in warning
