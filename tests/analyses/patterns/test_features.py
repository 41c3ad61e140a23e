"""Features as users save them, and patterns through a whole audit."""

import json

import duckdb
import numpy as np
import polars as pl
import pytest

from empath_audit import SettingsError, audit
from empath_audit.analyses.patterns.rules import Condition, Variable
from empath_audit.cli import main
from empath_audit.storage import csv_bytes
from support.logs import full_settings, random_log
from support.nights import Project, published

N = 6_000
RNG = np.random.default_rng(1)
LOG = (
    random_log(N, days=31)
    .with_columns(income=RNG.uniform(500, 5_000, N).round(2), region=RNG.choice(["North", "South", "East"], N))
    .with_columns(
        human=pl.when(
            pl.Series(RNG.random(N)) < 0.05 + 0.3 * (pl.col("income") <= 2_000),
            outcome="approve",
        )
        .then(pl.lit("decline"))
        .when(pl.Series(RNG.random(N)) < 0.05 + 0.25 * (pl.col("region") == "North"))
        .then(pl.lit("approve"))
        .otherwise("outcome")
    )
)
FEATURES = ["income", "region"]
SETTINGS = full_settings(features=FEATURES)


@pytest.fixture(scope="module")
def result():
    return audit(LOG, SETTINGS)


def notes(result):
    return " ".join(own.sentence for own in result.findings if own.title.startswith("A feature"))


def test_patterns_reach_the_file_the_findings_and_the_report(result, tmp_path):
    page = result.write(tmp_path).read_text()
    listed = json.loads((tmp_path / "patterns.json").read_text())
    assert {own["kind"]: own["conditions"] for own in listed} == {
        "overcautious": [{"feature": "income", "op": "<=", "value": 2000}],
        "overlenient": [{"feature": "region", "op": "==", "value": "North"}],
    }
    assert [own["sentence"] for own in listed] == [own.sentence for own in result.patterns]
    told = [own.sentence for own in result.findings if own.section == "patterns"]
    assert len(told) == len(result.patterns)
    for own in result.patterns:
        figures = (own.figures.rate, own.figures.elsewhere)
        parts = [own.conditions[0].feature, own.chose, *(f"{rate:.1%}" for rate in figures)]
        assert sum(all(part in said for part in parts) for said in told) == 1
    assert "People are overcautious when income ≤ 2000" in page
    assert "Patterns are associations" in page


@pytest.mark.slow
def test_order_batching_and_spelling_change_nothing(result, tmp_path):
    rows = LOG.sample(fraction=1, shuffle=True, seed=1)
    rows[:2_000].write_parquet(tmp_path / "a.parquet")
    rows[2_000:4_000].write_csv(tmp_path / "b.csv", separator=";", decimal_comma=True)
    money = pl.col("income").map_elements(lambda value: f"€ {value:,.2f}", pl.String)
    rows[4_000:5_999].with_columns(money, pl.col("region").str.to_uppercase()).write_csv(tmp_path / "c.csv")
    rows[5_999:].write_ndjson(tmp_path / "d.jsonl")
    assert audit(tmp_path, SETTINGS).patterns == result.patterns


def test_without_ids_identical_rows_are_split_whatever_their_order():
    rows, given = LOG.drop("id"), full_settings({"case_id": None, "decided_at": None, "score": None}, features="region")
    [pattern] = audit(rows, given).patterns
    assert audit(rows.reverse(), given).patterns == [pattern]
    assert pattern.figures.n == pytest.approx(rows.filter(region="North", outcome="decline").height / 2, rel=0.1)


def test_bad_cells_and_ids_cost_no_row_and_are_noted(result):
    spoilt = pl.when(pl.int_range(N) % 20 == 0).then(pl.lit("ask Jo")).otherwise(pl.col("income").cast(pl.String))
    rows = LOG.with_columns(income=spoilt, number=pl.int_range(N) + 1_000, reference="R" + pl.col("id"))
    twin = rows.tail(1).with_columns(income=pl.lit("?"))
    found = audit(pl.concat([rows, twin]), full_settings(features=[*FEATURES, "number", "reference"]))
    assert (found.rows["accepted"], found.rows["quarantined"]) == (N, 0)
    assert csv_bytes(found.metrics) == csv_bytes(result.metrics)
    assert {own.conditions for own in found.patterns} == {own.conditions for own in result.patterns}
    assert "count as missing: 300 of 6,000" in notes(found)
    assert "“number” is left out: it numbers the cases" in notes(found)
    assert "“reference” is left out: it has over 200" in notes(found)


def test_codes_can_be_declared_categories_and_an_open_decimal_mark_is_not_guessed():
    code = pl.col("region").replace({"North": "020", "South": "010", "East": "030"})
    rows = LOG.with_columns(region=code, income=pl.format("1,{}", pl.col("age") + 100))
    found = audit(rows, full_settings(features=["income", {"name": "region", "kind": "category"}]))
    assert [own.conditions for own in found.patterns] == [(Condition("region", "==", "020"),)]
    assert "could be read in two ways" in notes(found)


@pytest.mark.parametrize("name", ["id", "Reviewer", "outcome"])
def test_a_role_cannot_be_a_feature(name):
    with pytest.raises(SettingsError, match=f"features: '{name}' is the column of columns"):
        audit(LOG, full_settings(features=[name]))


def test_without_permission_there_is_no_search(tmp_path):
    found = audit(LOG, full_settings(features=FEATURES, scope={"analyses": ["influence"]}))
    assert "The scope does not permit it" in found.write(tmp_path).read_text()
    assert found.patterns == []
    assert not (tmp_path / "patterns.json").exists()


@pytest.mark.slow
def test_new_patterns_alone_make_a_revision_which_verifies_and_stays_from_the_public(tmp_path, result, capsys):
    project = Project(tmp_path)
    project.put("january.csv", LOG)
    project.night("2026-01-31")
    project.configure(features=FEATURES)
    assert published(project.night("2026-01-31")) == ["2026-01/r2"]
    assert project.metrics("2026-01") == (project.output / "2026-01/r1/metrics.csv").read_bytes()
    listed = json.loads((project.latest("2026-01") / "patterns.json").read_text())
    assert [own["sentence"] for own in listed] == [own.sentence for own in result.patterns]

    assert main(["verify", str(project.latest("2026-01"))]) == 0
    assert "patterns.json is checked by hash only" in capsys.readouterr().out
    for audience, shown in (("regulator", True), ("public", False)):
        out, asked = tmp_path / audience, ["--period", "2026-01", "--format", "aia", "--audience", audience]
        assert main(["export", "-c", str(project.config), *asked, "--out", str(out)]) == 0
        assert any(b"North" in path.read_bytes() for path in out.iterdir()) == shown


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (Condition("^pay.*$", ">", 2.0), [False, True, False]),
        (Condition("^pay.*$", "<=", 2.0), [True, False, False]),
        (Condition("region", "==", "O'NEIL"), [False, True, False]),
        (Condition("region", "!=", "West"), [True, True, True]),
    ],
)
def test_a_condition_means_the_same_in_sql_and_in_polars(condition, expected):
    variables = [Variable("^pay.*$", "f0"), Variable("region", "f1", ("North", "O'Neil"))]
    query = f"select {condition.sql(variables)} from (values (2, 0), (3, 1), (null, 0)) as judgements(f0, f1)"
    assert [inside for (inside,) in duckdb.sql(query).fetchall()] == expected
    frame = pl.DataFrame({"^pay.*$": [2, 3, None], "region": ["North", "O'Neil", "North"]})
    assert frame.select(condition.expression()).to_series().to_list() == expected
