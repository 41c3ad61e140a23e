import polars as pl
import pytest

from empath_audit.cli import main
from support.logs import random_log
from support.nights import published
from support.privacy import CASE, holding


@pytest.mark.slow
def test_an_erased_case_does_not_come_back_from_its_table(database, project):
    rows = random_log(60, days=31).with_columns(n=pl.int_range(1, 61))
    database.insert("log", rows.with_columns(pl.col("id").replace("case-000005", CASE)))
    project.night("2026-01-31")
    assert holding(project, CASE)
    assert main(["erase", "-c", str(project.config), "--case", CASE, "--yes"]) == 0

    database.execute(f"update log set human = 'approve', n = 99 where id = '{CASE}'")
    summary = project.night("2026-01-31")
    assert [(load.rows.accepted, load.rows.filtered) for load in summary.loads] == [(59, 0), (0, 1)]
    assert not holding(project, CASE) and published(summary) == []
