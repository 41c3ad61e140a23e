"""What the workspace stores."""

import duckdb
import polars as pl
import pytest

from empath_audit import DataError, SettingsError
from support.logs import random_log

LOG = random_log(200, days=31)


def stored(project, query):
    with duckdb.connect(project.folder / ".empath/warehouse.duckdb") as con:
        return con.sql(query).fetchall() if query.startswith("select") else con.execute(query)


def test_no_reviewer_id_or_unmapped_column_is_in_any_byte(project):
    project.put("log.csv", LOG.with_columns(note=pl.lit("private-remark")))
    project.night("2026-01-31")
    assert stored(project, "select count(distinct reviewer) from decisions_versions") == [(25,)]
    assert not stored(project, "select * from decisions_versions where reviewer like '%staff%'")
    files = [path for name in (".empath", "published") for path in (project.folder / name).rglob("*") if path.is_file()]
    assert not [path for path in files if b"staff-" in path.read_bytes() or b"private-remark" in path.read_bytes()]
    assert (project.folder / ".empath/keys/pseudonym.key").stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_versions_are_only_added_and_a_growing_file_costs_only_its_news(project):
    project.put("log.csv", LOG[:150])
    project.night("2026-01-01")
    before = stored(project, "select * from decisions_versions")
    project.put("log.csv", pl.concat([LOG[:1].with_columns(score=0.123456), LOG[1:]]))
    project.night("2026-01-01")
    after = stored(project, "select * from decisions_versions")
    assert set(before) <= set(after)
    assert len(after) == 150 + 1 + 50


def test_newer_format_another_system_and_a_lost_key_are_refused(project):
    project.put("log.csv", LOG)
    project.night("2025-12-31")
    project.configure(system="hiring")
    with pytest.raises(SettingsError, match="holds the decisions of system 'loans'"):
        project.night("2025-12-31")
    project.configure()
    stored(project, "update format set version = 99")
    with pytest.raises(DataError, match="format 99, from a newer"):
        project.night("2025-12-31")
    stored(project, "update format set version = 3")
    (project.folder / ".empath/keys/pseudonym.key").unlink()
    with pytest.raises(DataError, match="Restore it from a backup"):
        project.night("2025-12-31")
