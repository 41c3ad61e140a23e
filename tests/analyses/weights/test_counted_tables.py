"""A table with `columns.count` is audited as the rows that it stands for."""

import json

import numpy as np
import polars as pl
import pytest

import empath_audit
from empath_audit.errors import DataError, SettingsError
from support.logs import audit_text, figure, full_settings, random_log, settings

TABLE = """
    band,model,human,n
    A,decline,decline,4
    A,approve,decline,8
    A,approve,approve,28
    B,decline,decline,20
    B,approve,approve,20
"""
COUNTED = {"columns": {"count": "n"}, "groups": {"band": "band"}}


def with_counts(rows, seed=0):
    """The rows with a count each, and the cases that they then stand for."""
    n = np.random.default_rng(seed).choice([0, 1, 2, 5, 12], rows.height)
    cases = rows.with_columns(n=n, copy=pl.int_ranges(pl.Series(n))).filter(n > 0).explode("copy")
    return rows.with_columns(n=n), cases.with_columns(id=pl.format("{}#{}", "id", "copy")).drop("n", "copy")


def assert_alike(rows, given):
    table, cases = with_counts(rows)
    counted = empath_audit.audit(table, given | {"columns": given["columns"] | {"count": "n"}})
    plain = empath_audit.audit(cases, given)
    assert counted.metrics.height > 10
    assert counted.metrics.equals(plain.metrics)
    assert counted.findings == plain.findings
    return counted, plain


@pytest.mark.slow
@pytest.mark.parametrize("case_id", ["id", None])
def test_a_counted_log_gives_the_figures_and_patterns_of_its_cases(case_id, tmp_path):
    rows = random_log(900).with_columns(desk=pl.col("age") % 3, size=pl.col("age") * 7 % 50)
    rows = rows.with_columns(human=pl.when(pl.col("size") > 40).then(pl.lit("decline")).otherwise("human"))
    more = {
        "features": ["size"],
        "strata": ["desk"],
        "factors": ["age"],
        "thresholds": {"constraint": "equalized_odds"},
    }
    for name, result in zip("ab", assert_alike(rows, full_settings({"case_id": case_id}, **more)), strict=True):
        result.write(tmp_path / name)
    for name in ("metrics.csv", "patterns.json", "thresholds.json"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    assert b"size" in (tmp_path / "a" / "patterns.json").read_bytes()


@pytest.mark.parametrize("case_id", ["id", None])
def test_counts_with_a_column_for_each_reviewer(case_id):
    rows = random_log(200).with_columns(second=random_log(200, seed=1)["human"])
    assert_alike(rows, settings({"human": ["human", "second"], "case_id": case_id}, groups={"sex": "sex"}))


@pytest.mark.slow
@pytest.mark.parametrize("case_id", ["id", None])
def test_counted_ratings(case_id):
    rating = pl.col("age") % 5 + 1
    rows = random_log(150).with_columns(human=rating, model=(rating - pl.col("score")).round().clip(1, 5))
    columns = {"human": "human", "model": "model"} | ({"case_id": case_id} if case_id else {})
    assert_alike(rows, {"system": "x", "scale": {"min": 1, "max": 5, "cutoff": 3}, "columns": columns})


def test_the_accounting_speaks_of_rows_and_says_how_many_cases_they_are(tmp_path):
    result = audit_text(tmp_path, TABLE + "    B,approve,approve,20\n    C,approve,approve,0\n", **COUNTED)
    result.write(tmp_path / "out")
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_bytes())
    assert (manifest["rows"]["accepted"], manifest["rows"]["duplicate"], manifest["cases"]) == (7, 0, 100)
    assert "the 7 accepted rows stand for 100 cases" in (tmp_path / "out" / "report.html").read_text()
    assert "C" not in result.metrics["group"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("2.5", "not a whole number.*columns.weight"),
        ("-3", "count is negative"),
        ("", "count is empty"),
        ("many", "not a readable number"),
        ("1e15", "over 100,000,000"),
    ],
)
def test_a_count_that_is_none_is_refused(tmp_path, cell, said):
    with pytest.raises(DataError, match=f"(?s){said}"):
        audit_text(tmp_path, f"{TABLE}    B,approve,decline,{cell}\n", **COUNTED)


def test_too_many_cases_are_refused_before_any_is_made(tmp_path):
    with pytest.raises(DataError, match="stand for 180,000,080 cases"):
        audit_text(tmp_path, TABLE + "    B,approve,decline,90000000\n" * 2, **COUNTED)


def test_a_comma_in_a_count_groups_thousands(tmp_path):
    result = audit_text(tmp_path, TABLE + '    B,approve,decline,"1,234"\n', **COUNTED)
    assert figure(result.metrics, "agreement", "pair")["n"] == 1314


def test_one_bad_row_in_hundreds_blocks_a_file_if_it_holds_most_cases(tmp_path):
    many = TABLE + "    A,approve,approve,1\n" * 300
    with pytest.raises(DataError, match=r"1 of 306 rows are bad and stand for 9\d.*% of the cases"):
        audit_text(tmp_path, many + "    B,approve,maybe,5000\n", **COUNTED)
    with pytest.raises(DataError, match="taking 1 row with no usable count to be as large as the largest"):
        audit_text(tmp_path, many + "    B,approve,approve,\n", **COUNTED)
    result = audit_text(tmp_path, many + "    B,approve,maybe,20\n", **COUNTED, max_bad_share=0.1)
    assert any("1 quarantined row, standing for 20 cases (5.0% of all)" in own for own in result.warnings)


@pytest.mark.parametrize("word", ["Total", "A Total", "Grand Total"])
def test_a_total_among_the_groups_is_refused(tmp_path, word):
    with pytest.raises(DataError, match=r"groups\.band marks a total"):
        audit_text(tmp_path, TABLE.replace("B,decline", f"{word},approve,approve,48\n    B,decline"), **COUNTED)


def test_a_total_at_the_foot_is_set_aside(tmp_path):
    result = audit_text(tmp_path, TABLE + "    Grand Total,,,80\n", **COUNTED)
    assert figure(result.metrics, "agreement", "pair")["n"] == 80
    assert any("Grand Total" in own for own in result.warnings)


@pytest.mark.slow
@pytest.mark.parametrize(
    "table",
    [
        TABLE + "    All,decline,decline,24\n    All,approve,decline,8\n    All,approve,approve,48\n",
        TABLE.replace("B,decline", ",,,80\n    B,decline"),
        TABLE + TABLE.split("n\n", 1)[1],  # as when a column that is not mapped says "North" and then "Total"
    ],
)
def test_a_total_by_another_name_is_warned_of(tmp_path, table):
    assert any("count twice" in own for own in audit_text(tmp_path, table, **COUNTED).warnings)


def test_a_count_that_is_not_mapped_is_pointed_out_only_in_a_table(tmp_path):
    def warned(text):
        return any("columns.count" in own for own in audit_text(tmp_path, text, groups={"band": "band"}).warnings)

    assert warned(TABLE)
    assert not warned(TABLE + "    B,approve,approve,3\n")


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (settings({"count": "n", "weight": "w"}), "not both"),
        (settings({"count": "Human"}), "under columns.human too"),
        (settings({"weight": "n"}, groups={"band": "n"}), "under groups.band too"),
        (full_settings({"count": "n"}, key=["case_id", "reviewer"]), "several rows describe one case"),
    ],
)
def test_settings_that_have_no_meaning_are_refused(given, said):
    with pytest.raises(SettingsError, match=said):
        empath_audit.audit(random_log(5), given)
