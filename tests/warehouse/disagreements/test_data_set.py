import duckdb
import polars as pl
import pytest

from empath_audit.cli import main
from support.logs import random_log, settings, write, write_settings
from support.nights import Project, in_month
from support.privacy import BEHAVIOUR, CASE, behaviour_log, empath, holding, stored

TRACES = ["response_seconds", "confidence", "hour", "day_position"]


def view(project):
    """As a user reads it, with nothing but DuckDB."""
    with duckdb.connect(str(project.folder / ".empath" / "warehouse.duckdb"), read_only=True) as con:
        return con.sql("from disagreements order by day, case_id").pl()


def one_off(project, rows):
    rows.write_csv(project.folder / "all.csv")
    path = project.folder / "once.parquet"
    assert (
        empath(
            project,
            "audit",
            str(project.folder / "all.csv"),
            "--out",
            str(project.folder / "once"),
            "--cases",
            str(path),
        )
        == 0
    )
    return pl.read_parquet(path)


def test_rows_that_can_be_read_by_hand(tmp_path):
    log = write(
        tmp_path / "log.csv",
        """
        human,model,p,truth,o'clock
        Approve,approve,100,approve,it's
        approve,decline,40,approve,it's
        decline,approve,50,approve,
        decline,decline,10,approve,x
        approve,decline,25,,x
        ,decline,,decline,x
        """,
    )
    columns = {"outcome": "truth", "score": {"name": "p", "range": [0, 100]}}
    config = write_settings(tmp_path, settings(columns, groups=["o'clock"]))
    arguments = ["audit", str(log), "-c", str(config), "--out", str(tmp_path / "out"), "--cases"]
    assert main([*arguments, str(tmp_path / "out" / "cases.parquet")]) == 2
    assert main([*arguments, str(tmp_path / "cases.parquet")]) == 0
    rows = pl.read_parquet(tmp_path / "cases.parquet")
    assert sorted(
        rows.select("human", "direction", "who_was_right", "uncertainty", "group_o'clock").rows(), key=str
    ) == [
        ("approve", "agree", "both", 0.0, "it's"),
        ("approve", "to_favourable", "human", 0.8, "it's"),
        ("approve", "to_favourable", None, 0.5, "x"),
        ("decline", "agree", "neither", 0.2, "x"),
        ("decline", "to_unfavourable", "model", 1.0, "(unknown)"),
        (None, None, None, None, "x"),
    ]
    assert not list((tmp_path / "out").glob("cases*"))


@pytest.mark.slow
def test_the_view_follows_corrections_and_equals_the_files_and_the_frame(tmp_path):
    project = Project(
        tmp_path,
        BEHAVIOUR,
        behaviour={"basis": "legal_obligation"},
        timezone="Europe/Berlin",
        features=["age", "town"],
        periods=["month", "quarter"],
    )
    log = behaviour_log().with_columns(town=pl.when(pl.col("age") > 40).then(pl.lit("Ulm")).otherwise(pl.lit("Hof")))
    project.put("a.csv", log)
    project.night("2026-02-10")
    moved = log[:1].with_columns(decided=pl.lit("2026-02-20T10:00:00"), human=pl.lit("approve"))
    project.put("b.csv", moved)
    project.night("2026-02-28")
    rows = view(project)
    assert rows.equals(one_off(project, pl.concat([moved, log[1:]])))
    assert rows.height == 120 and "reviewer" not in rows.columns
    assert rows.filter(case_id=CASE).select("feature_age", "feature_town", "response_seconds").row(0) == log.select(
        "age", "town", "seconds"
    ).row(5)

    assert empath(project, "cases", "--period", "2026-02", "--out", str(tmp_path / "february.parquet")) == 0
    frame = pl.read_parquet(tmp_path / "february.parquet")
    assert frame.equals(rows.filter(pl.col("day").dt.month() == 2))
    assert frame.height == in_month(log, "2026-02").height + 1
    for place in ("published/all.parquet", ".empath/all.parquet", "audit.yaml"):
        assert empath(project, "cases", "--out", str(tmp_path / place)) == 2
    assert not [name for name, data in project.files().items() if CASE.encode() in data]


@pytest.mark.slow
def test_erasure_withdrawal_and_the_scope_reach_the_view(tmp_path):
    columns, top = BEHAVIOUR | {"consent": "agreed"}, {"behaviour": {"basis": "consent"}}
    project = Project(tmp_path, columns, scope={"analyses": ["traces", "per_reviewer"]}, **top)
    log = behaviour_log(days=31)
    project.put("a.csv", log)
    project.put("b.csv", log[:1].with_columns(agreed=pl.lit("no")))
    project.night("2026-01-31")
    before = view(project)
    assert before["reviewer"].null_count() == 0 and "kim" not in before["reviewer"]
    assert before.select(TRACES).null_count().row(0) == (1, 1, 1, 1)
    assert empath(project, "cases", "--out", str(tmp_path / ".empath" / "cases" / "all.parquet")) == 0

    assert holding(project, CASE)
    assert empath(project, "erase", "--case", CASE, "--yes") == 0
    assert not holding(project, CASE) and not (tmp_path / ".empath" / "cases" / "all.parquet").exists()
    assert view(project).equals(before.filter(pl.col("case_id") != CASE))
    assert empath(project, "erase", "--reviewer", "kim", "--yes") == 0
    hers = view(project).filter(pl.col("case_id").is_in(log["id"][6:8].to_list()))
    assert hers.select("reviewer", *TRACES).rows() == [(None,) * 5] * 2

    project.configure(columns, scope={"analyses": []}, **top)
    assert empath(project, "cases", "--out", str(tmp_path / "narrow.parquet")) == 0
    narrow = pl.read_parquet(tmp_path / "narrow.parquet")
    assert "reviewer" not in narrow.columns and narrow.select(TRACES).unique().rows() == [(None,) * 4]


def test_retention_removes_rows_and_a_frozen_period_still_takes_corrections(tmp_path):
    project = Project(tmp_path, retention={"days": 20})
    log = random_log(60, days=31)
    project.put("a.csv", log)
    project.night("2026-01-31")
    project.put("b.csv", log[-1:].with_columns(human=pl.lit(None, pl.String)))
    project.night("2026-02-01")
    kept = log.filter(pl.col("decided") >= "2026-01-13")
    assert view(project)["case_id"].to_list() == kept["id"].to_list()
    assert stored(project, "select case_id from disagreements where human is null") == [(log["id"][-1],)]
