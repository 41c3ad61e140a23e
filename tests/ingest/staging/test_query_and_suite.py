"""The user's own SQL and the user's own Great Expectations suite."""

import json

import polars as pl
import pytest

from empath_audit import DataError, SettingsError, audit
from support.logs import audit_text, group_sizes, settings, write

LOG = "id,human,model,income\n1,approve,approve,100\n2,approve,decline,9\n3,decline,decline,-5\n"


def with_query(folder, query, people="id,sex\n1,F\n", **top):
    source = {"query": query, "tables": {"people": write(folder / "people.csv", people)}}
    return audit_text(folder, LOG, sources={"decisions": source}, **top)


@pytest.mark.parametrize("tables", ["log join people", "people join log"])
def test_join_that_multiplies_and_drops_rows_shows_both(tmp_path, tables):
    result = with_query(tmp_path, f"select * from {tables} using (id); -- done", "id,sex\n1,F\n1,M\n2,F\n")
    assert result.rows == {"read": 3, "added": 1, "filtered": 1, "accepted": 3, "duplicate": 0, "quarantined": 0}


def test_query_without_row_numbers_says_that_its_accounting_is_net(tmp_path):
    result = with_query(tmp_path, "select human, model from log where id <> '2'")
    assert (result.rows["filtered"], result.rows["accepted"]) == (1, 2)
    assert "only its net change" in result.write(tmp_path / "out").read_text()


def test_side_tables_unite_by_name_in_file_order(tmp_path):
    write(tmp_path / "side/2.csv", "sex,x\nF,1\n")
    write(tmp_path / "side/10.csv", "x,sex\n1,M\n1,X\n")
    query = "select * from log positional join side where id <> '3'"
    source = {"query": query, "tables": {"side": tmp_path / "side/*.csv"}}
    result = audit_text(tmp_path, LOG, sources={"decisions": source}, groups=["sex"])
    assert group_sizes(result.metrics, "sex") == {"F": 1, "M": 1}


def test_log_is_text_in_the_query_also_for_typed_files():
    log = pl.DataFrame({"human": ["approve"] * 2, "model": ["approve"] * 2, "decile": [10, 7]})
    source = {"decisions": {"query": "select * from log where decile >= '5'"}}
    assert audit(log, settings(sources=source)).rows["accepted"] == 1


def test_mapped_name_that_a_join_repeats_with_other_values_is_refused(tmp_path):
    with pytest.raises(SettingsError, match="more than one column named 'model'"):
        with_query(tmp_path, "select * from log join people using (id)", "id,model\n1,decline\n")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("selec * from log", "not valid SQL"),
        ("select * from log; select 1", "exactly one select"),
        ("create table t as from log", "exactly one select"),
        ("select nope from log", "nope"),
        ("select * from log join persons using (id)", "persons"),
        ("select * from log where human::int > 0", "try_cast"),
    ],
)
def test_bad_query_gets_a_message_that_quotes_no_cell(tmp_path, query, message):
    with pytest.raises(SettingsError, match=message) as raised:
        with_query(tmp_path, query)
    assert "approve" not in str(raised.value)


def with_suite(folder, kind, severity="critical", **kwargs):
    rule = {"type": kind, "kwargs": kwargs, "severity": severity}
    suite = write(folder / "suite.json", json.dumps({"name": "mine", "expectations": [rule]}))
    return audit_text(folder, LOG, sources={"decisions": {"expectations": str(suite)}}, max_bad_share=0.5)


def test_own_rule_compares_numbers_as_numbers_and_quarantines_the_failing_row(tmp_path):
    result = with_suite(tmp_path, "expect_column_values_to_be_between", column="Income", min_value=0, max_value=100)
    assert result.quarantine.select("line", "reason").rows() == [
        (4, "fails your rule: expect_column_values_to_be_between (Income)")
    ]


def test_own_rule_honours_mostly_and_warning_severity(tmp_path):
    rule = {"kind": "expect_column_values_to_match_regex", "column": "income", "regex": r"^\d+$"}
    assert with_suite(tmp_path, **rule, mostly=0.6).rows["accepted"] == 3
    warned = with_suite(tmp_path, **rule, severity="warning")
    assert warned.rows["accepted"] == 3
    assert "fails your rule" in warned.write(tmp_path / "out").read_text()


def test_own_rule_on_the_whole_file_blocks_it(tmp_path):
    assert with_suite(tmp_path, "expect_table_row_count_to_be_between", min_value=3).rows["accepted"] == 3
    with pytest.raises(DataError, match="as a whole fails your rule"):
        with_suite(tmp_path, "expect_table_row_count_to_be_between", min_value=4)


def test_own_rule_on_the_columns_sees_all_of_them(tmp_path):
    columns = ["id", "human", "model", "income"]
    assert with_suite(tmp_path, "expect_table_columns_to_match_set", column_set=columns).rows["accepted"] == 3


@pytest.mark.parametrize(
    ("kind", "kwargs", "message"),
    [
        ("expect_magic", {}, "not valid"),
        ("expect_column_values_to_match_regex", {"column": "id", "regex": "("}, "could not be run"),
        ("expect_column_values_to_not_be_null", {"column": "nope"}, "checks column 'nope'"),
    ],
)
def test_own_rule_that_cannot_run_is_never_a_pass(tmp_path, kind, kwargs, message):
    with pytest.raises(SettingsError, match=message):
        with_suite(tmp_path, kind, **kwargs)
