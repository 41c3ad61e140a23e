"""Counts and weights in nightly runs, the disagreement data set and New York's export."""

import duckdb
import polars as pl
import pytest

from empath_audit.cli import main
from empath_audit.settings.load import load_settings
from support.logs import random_log, write
from support.nights import Project

pytestmark = pytest.mark.slow

ROWS = random_log(120, days=31).with_columns(
    n=pl.col("age") // 4, sex=pl.col("sex").replace({"F": "Female", "M": "Male"})
)


def stored(project, query):
    with duckdb.connect(str(load_settings(project.config).paths.warehouse), read_only=True) as con:
        return con.sql(query).fetchall()


def export(project):
    return main(
        [
            "export",
            "-c",
            str(project.config),
            "--format",
            "nyc-ll144",
            "--period",
            "2026-01",
            "--out",
            str(project.folder / "nyc"),
        ]
    )


def test_an_id_names_a_counted_row_which_can_be_corrected_and_erased(tmp_path):
    project = Project(tmp_path, {"count": "n"})
    project.put("1.csv", ROWS)
    project.night("2026-02-01")
    corrected = ROWS.head(1).with_columns(n=pl.lit(500, pl.Int64))
    project.put("2.csv", corrected)
    project.night("2026-02-02")
    now = pl.concat([corrected, ROWS.slice(1)])
    assert project.metrics("2026-01") == project.one_off(now)
    assert stored(project, 'select count(*), sum("count") from disagreements') == [(120, now["n"].sum())]
    assert not load_settings(project.config).paths.queue.exists()
    assert main(["erase", "-c", str(project.config), "--case", "case-000000", "--yes"]) == 0
    assert stored(project, 'select count(*), sum("count") from disagreements') == [(119, ROWS["n"][1:].sum())]


def test_new_york_counts_the_people_that_rows_stand_for(tmp_path):
    write(tmp_path / "declarations.yaml", "nyc: {sex: {name: sex}}")
    project = Project(tmp_path, {"count": "n"}, declarations="declarations.yaml")
    project.put("1.csv", ROWS)
    project.night("2026-02-01")
    assert export(project) == 0
    counts = pl.read_csv(next((tmp_path / "nyc").rglob("counts.csv")))
    women = ROWS.filter(sex="Female")
    found = counts.filter(subject="model", measure="selection", category="Female").select("n", "events").row(0)
    assert found == (women["n"].sum(), women.filter(model="approve")["n"].sum())


def test_a_weighted_night_keeps_its_silence_alert_and_new_york_refuses_it(tmp_path, capsys):
    write(tmp_path / "declarations.yaml", "nyc: {sex: {name: sex}}")
    project = Project(tmp_path, {"weight": "n"}, declarations="declarations.yaml", alerts={"silent_days": 3})
    project.put("1.csv", ROWS)
    project.night("2026-02-10")
    assert project.metrics("2026-01") == project.one_off(ROWS)
    assert "No decision has come" in (project.output / "index.html").read_text()
    assert export(project) == 2
    assert "this log is a sample" in " ".join(capsys.readouterr().err.split())
    assert main(["verify", str(project.latest("2026-01"))]) == 0
    for audience in ("regulator", "public"):
        out = tmp_path / audience
        asked = ["--format", "aia", "--period", "2026-01", "--audience", audience, "--out", str(out)]
        assert main(["export", "-c", str(project.config), *asked]) == 0
        assert main(["verify", str(out)]) == 0
        assert ("weight_squared" in (out / "counts.csv").read_text()) == (audience == "regulator")
