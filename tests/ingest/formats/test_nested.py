"""Dotted paths and `records`."""

import json
from datetime import datetime

import pandas as pd
import polars as pl
import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from empath_audit import DataError, SettingsError, audit
from empath_audit.text import fold_name
from support.logs import figure, group_sizes, settings, write

CALLS = [
    {"id": n, "who": {"Sex": "FM"[n % 2]}, "review": {"final": "approve"}, "choices": [{"label": label}]}
    for n, label in enumerate(["approve", "approve", "approve", "decline"])
]
PATHS = {"case_id": "id", "human": "review.final", "model": "choices.0.label"}
TASKS = [
    {"id": "t1", "model": "approve", "votes": [{"id": 1, "say": "approve"}, {"id": 2, "say": "decline"}]},
    {"id": "t2", "model": "decline", "votes": []},
    {"id": "t3", "model": "decline"},
    {"id": "t4", "model": "approve", "votes": [{"id": 1, "say": "approve"}]},
]


@pytest.fixture(params=["json", "parquet", "polars", "pandas", "csv"])
def saved(request, tmp_path):
    def save(rows):
        frame, path = pl.DataFrame(rows), tmp_path / f"log.{request.param}"
        match request.param:
            case "json":
                return write(path, json.dumps(rows))
            case "parquet":
                frame.write_parquet(path)
            case "csv":
                text = [{k: json.dumps(v) if isinstance(v, dict | list) else v for k, v in r.items()} for r in rows]
                pd.DataFrame(text).to_csv(path, index=False)
            case _:
                return frame if request.param == "polars" else frame.to_pandas()
        return path

    return save


@pytest.mark.parametrize("query", [None, """select id, review, who, choices, _row from log where "who.sex" <> 'X'"""])
def test_paths_reach_into_every_kind_of_table(saved, query):
    result = audit(saved(CALLS), settings(PATHS, groups={"sex": "who.sex"}, sources={"decisions": {"query": query}}))
    assert figure(result.metrics, "agreement", "pair", "sex", "M")["value"] == 0.5
    assert (group_sizes(result.metrics, "sex"), result.warnings) == ({"F": 2, "M": 2}, [])


def test_a_real_column_wins_and_so_does_one_that_the_query_makes(read, cells, tmp_path):
    assert cells(read('{"a": {"b": 1}, "a.b": 2}', ["a.b"], only=True, file="log.json")) == [("2",)]
    query = """select *, 'decline' as "review.final" from log"""
    result = audit(pl.DataFrame(CALLS), settings(PATHS, sources={"decisions": {"query": query}}))
    assert figure(result.metrics, "agreement", "pair")["value"] == 0.25


def test_a_struct_keeps_its_types(read, con, tmp_path):
    pl.DataFrame({"a": [{"at": datetime(2026, 3, 1), "p": 0.5}]}).write_parquet(tmp_path / "log.parquet")
    table = read(tmp_path / "log.parquet", ["a.at", "a.p"], only=True)
    assert (table.columns["a.at"], table.columns["a.p"]) == ("TIMESTAMP", "DOUBLE")


def test_a_misspelt_path_gets_its_neighbour(tmp_path):
    with pytest.raises(SettingsError, match=r"Did you mean 'review\.final'"):
        audit(write(tmp_path / "log.json", json.dumps(CALLS)), settings(PATHS | {"human": "review.finale"}))


def test_nested_keys_that_contradict_each_other_and_broken_json(read):
    assert read('{"a": {"b": 1, "B": 2}}', ["a.b"], file="log.json").ambiguous == {"a.b"}
    with pytest.raises(DataError, match=r"'a\.b' twice"):
        read('{"a": {"b": 1, "b": 2}}', ["a.b"], file="log.json")
    [warning] = read('id,a\n1,"{""b"": 1}"\n2,"{""b"": "\n', ["a.b"]).warnings
    assert "'a' is not valid JSON in 1 row" in warning


@pytest.mark.slow
def test_a_row_for_each_item_and_one_for_a_record_with_none(saved):
    columns = {"case_id": "id", "reviewer": "votes.id", "human": "say"}
    given = settings(columns, key=["case_id", "reviewer"], sources={"decisions": {"records": "votes"}})
    result = audit(saved(TASKS), given)
    agreement = figure(result.metrics, "agreement", "pair")
    assert (agreement["value"], agreement["n"]) == (pytest.approx(2 / 3), 3)
    assert (result.rows["read"], result.rows["accepted"]) == (5, 5)
    assert ["'votes' is empty or missing in 2 records" in warning for warning in result.warnings] == [True]


def test_a_name_that_record_and_item_share_is_pointed_out(read, con):
    text = "\n".join(json.dumps(task) for task in TASKS if task.get("votes"))
    table = read(text, ["id"], only=True, file="log.jsonl", records="votes")
    assert "Write '$.id' for it, or 'votes.id'" in table.warnings[0]
    assert table.lines([1, 2, 3]) == {1: 1, 2: 1, 3: 2}
    assert read(text, ["$.id"], only=True, file="log.jsonl", records="votes").warnings == ()
    assert con.sql('select "$.id" from log').fetchall() == [("t1",), ("t1",), ("t4",)]


def test_a_file_whose_lists_are_all_empty_is_named(tmp_path):
    write(tmp_path / "a.json", json.dumps([{"votes": [{"human": "approve", "model": "approve"}]}]))
    write(tmp_path / "b.json", json.dumps([{"votes": []}] * 2))
    result = audit(tmp_path, settings(sources={"decisions": {"records": "votes"}}))
    assert ["b.json: 'votes' is empty or missing in 2 records" in one for one in result.warnings] == [True]


def test_an_empty_wrapped_list_has_no_rows(read):
    assert read('{"run": 1, "data": []}', ["run"], file="log.json", records="data").rows == 0


KEYS = st.text("ab0_é'\"/~$*[]\\-{%", min_size=1, max_size=3)
VALUES = st.recursive(
    st.integers(0, 10**22) | st.text("ab'\"é\\", min_size=1, max_size=3),
    lambda inner: st.lists(inner, min_size=1, max_size=3) | st.dictionaries(KEYS, inner, min_size=1, max_size=3),
    max_leaves=5,
)


def leaves(value, path):
    if not isinstance(value, dict | list):
        return {path: str(value)}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: leaf for key, part in parts for name, leaf in leaves(part, f"{path}.{key}").items()}


@pytest.mark.slow
@hypothesis_settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(VALUES, min_size=1, max_size=3))
def test_every_path_gives_what_python_finds_there(read, cells, values):
    truth = [leaves(value, "x") for value in values]
    names = sorted({name for row in truth for name in row})
    table = read(json.dumps([{"x": value} for value in values]), names, only=True, file="log.json")
    for row, known in zip(cells(table), truth, strict=True):
        found = dict(zip(map(fold_name, table.columns), row, strict=True))
        inner = [name for name in names if any(other.startswith(f"{name}.") for other in known)]
        assert {name: found[name] for name in names if name not in inner and found[name]} == known


@pytest.mark.parametrize(("other", "words"), [([{"b": 2}], "a list in 1 row"), ("error", "a plain value in 1 row")])
def test_a_value_that_changes_its_shape_is_pointed_out(read, other, words):
    rows = [{"a": {"b": 1}}, {"a": None}, {"a": []}, {"a": "N/A"}]
    assert read(json.dumps(rows), ["a.b"], file="log.json").warnings == ()
    [warning] = read(json.dumps([*rows, {"a": other}]), ["a.b"], file="log.json").warnings
    assert f"'a' is an object in 1 row and {words}" in warning


@pytest.mark.parametrize(("model", "warnings"), [("model", 1), ("votes.say", 0)])
@pytest.mark.slow
def test_a_decision_that_counts_once_for_each_item_is_pointed_out(saved, model, warnings):
    given = settings({"case_id": None, "human": "say", "model": model}, sources={"decisions": {"records": "votes"}})
    result = audit(saved([task for task in TASKS if task.get("votes")]), given)
    assert ["'model' counts once for each item of 'votes'" in one for one in result.warnings] == [True] * warnings
