"""A user's suite against Great Expectations itself, run on the same file as pandas reads it."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import great_expectations as gx
import great_expectations.expectations as gxe
import pandas as pd
import polars as pl
import pytest
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations.row_conditions import Column

from empath_audit import DataError, SettingsError, audit
from empath_audit.expectations.custom import Suite
from empath_audit.expectations.rules import Rule
from empath_audit.ingest.inputs import fingerprints_of
from empath_audit.settings.load import load_settings
from support.logs import audit_text, random_log, settings, write
from support.nights import Project, published

pytestmark = pytest.mark.filterwarnings("ignore:.*deprecated as of GX Core")  # users' suites still have these forms

N = 40
NUMBERS = list(range(1, N + 1))
TIMES = [datetime(2026, 1, 1, 9) + timedelta(days=day) for day in range(N)]
FLAGS = [True] * N
WORDS = ["north", "south"] * (N // 2)
JANUARY, MARCH = datetime(2026, 1, 1), datetime(2026, 3, 1)
COMPLETE = {"result_format": "COMPLETE"}


def on_column(kind, **kwargs):
    return lambda column: kind(column=column, **kwargs)


#: A rule for a column, values that meet it, and one value that breaks it.
ON_ROWS = {
    "between": (on_column(gxe.ExpectColumnValuesToBeBetween, min_value=1, max_value=100), NUMBERS, 1000),
    "times": (
        on_column(gxe.ExpectColumnValuesToBeBetween, min_value=JANUARY, max_value=MARCH),
        TIMES,
        datetime(2027, 1, 1),
    ),
    "true": (on_column(gxe.ExpectColumnValuesToBeInSet, value_set=[True]), FLAGS, False),
    "not_false": (on_column(gxe.ExpectColumnValuesToNotBeInSet, value_set=[False]), [None, *FLAGS[1:]], False),
    "numbers": (on_column(gxe.ExpectColumnValuesToBeInSet, value_set=[0.5, 2]), [0.5, 2.0] * (N // 2), 2.5),
    "words": (on_column(gxe.ExpectColumnValuesToBeInSet, value_set=["north", "south"]), WORDS, "east"),
    "not_null": (on_column(gxe.ExpectColumnValuesToNotBeNull), NUMBERS, None),
    "null": (on_column(gxe.ExpectColumnValuesToBeNull), [None] * N, 3),
    "regex": (on_column(gxe.ExpectColumnValuesToMatchRegex, regex="th$"), WORDS, "east"),
    "not_regex": (on_column(gxe.ExpectColumnValuesToNotMatchRegex, regex="^e"), WORDS, "east"),
    "length": (on_column(gxe.ExpectColumnValueLengthsToEqual, value=5), WORDS, "east"),
    "lengths": (on_column(gxe.ExpectColumnValueLengthsToBeBetween, min_value=5), WORDS, "east"),
    "rising": (on_column(gxe.ExpectColumnValuesToBeIncreasing), NUMBERS, 2),
    "z_score": (on_column(gxe.ExpectColumnValueZScoresToBeLessThan, threshold=3, double_sided=True), NUMBERS, 900),
    "later": (
        lambda c: gxe.ExpectColumnPairValuesAToBeGreaterThanB(column_A=c, column_B="start_at"),
        TIMES,
        datetime(2025, 1, 1),
    ),
    "equal": (
        lambda c: gxe.ExpectColumnPairValuesToBeEqual(column_A=c, column_B="n"),
        [float(n) for n in NUMBERS],
        0.5,
    ),
    "sum": (
        lambda c: gxe.ExpectMulticolumnSumToEqual(column_list=[c, "n"], sum_total=50),
        [50 - n for n in NUMBERS],
        0,
    ),
    "if_number": (
        on_column(gxe.ExpectColumnValuesToNotBeNull, row_condition=Column("n") > 9),
        [None] * 9 + WORDS[9:],
        None,
    ),
    "if_flag": (
        on_column(
            gxe.ExpectColumnValuesToMatchRegex, regex="th$", row_condition="late == True", condition_parser="pandas"
        ),
        ["east"] * 9 + WORDS[9:],
        "east",
    ),
    "if_time": (
        on_column(
            gxe.ExpectColumnValuesToBeBetween,
            min_value=10,
            row_condition=(Column("seen_at") > TIMES[9]) & Column("n").is_not_null(),
        ),
        NUMBERS,
        1,
    ),
    "unique": (on_column(gxe.ExpectColumnValuesToBeUnique), NUMBERS, N),
    "compound": (lambda c: gxe.ExpectCompoundColumnsToBeUnique(column_list=[c, "late"]), NUMBERS, N - 1),
}

#: A rule, and the arguments that make it true and false.
ON_THE_WHOLE = [
    (gxe.ExpectColumnValuesToBeOfType, {"column": "n", "type_": "int64"}, {"type_": "str"}),
    (gxe.ExpectColumnValuesToBeOfType, {"column": "late", "type_": "bool"}, {"type_": "int64"}),
    (
        gxe.ExpectColumnValuesToBeInTypeList,
        {"column": "bad_not_null", "type_list": ["float64"]},
        {"type_list": ["int64"]},
    ),
    (gxe.ExpectColumnMeanToBeBetween, {"column": "late", "min_value": 0.7}, {"min_value": 0.8}),
    (gxe.ExpectColumnMedianToBeBetween, {"column": "n", "max_value": 21}, {"max_value": 20}),
    (gxe.ExpectColumnStdevToBeBetween, {"column": "n", "max_value": 12}, {"max_value": 11}),
    (gxe.ExpectColumnSumToBeBetween, {"column": "n", "min_value": 820}, {"min_value": 821}),
    (gxe.ExpectColumnMinToBeBetween, {"column": "seen_at", "min_value": JANUARY}, {"min_value": MARCH}),
    (gxe.ExpectColumnMaxToBeBetween, {"column": "n", "min_value": 40}, {"min_value": 41}),
    (gxe.ExpectColumnDistinctValuesToEqualSet, {"column": "late", "value_set": [True, False]}, {"value_set": [True]}),
    (gxe.ExpectColumnMostCommonValueToBeInSet, {"column": "late", "value_set": [True]}, {"value_set": [False]}),
    (gxe.ExpectColumnUniqueValueCountToBeBetween, {"column": "late", "max_value": 2}, {"max_value": 1}),
    (gxe.ExpectTableRowCountToEqual, {"value": 31, "row_condition": Column("n") > 9}, {"value": N}),
    (gxe.ExpectColumnToExist, {"column": "n"}, {"column": "m"}),
]


def name_of(key, values, good):
    return f"{'good' if good else 'bad'}_{key}{'_at' if values is TIMES else ''}"


def log_and_rules():
    """Each false rule on rows is broken by a row of its own."""
    log = {"human": ["approve"] * N, "model": ["approve"] * N, "n": NUMBERS, "late": [n > 9 for n in NUMBERS]}
    log |= {"seen_at": TIMES, "start_at": [JANUARY] * N}
    rules = []
    for row, (key, (rule, values, stray)) in enumerate(ON_ROWS.items()):
        log[name_of(key, values, True)] = values
        log[name_of(key, values, False)] = [*values[:row], stray, *values[row + 1 :]]
        rules += [rule(name_of(key, values, good)) for good in (True, False)]
    for kind, true, false in ON_THE_WHOLE:
        rules += [kind(**true, severity="warning"), kind(**true | false, severity="warning")]
    for number, rule in enumerate(rules):
        rule.description = f"<{number}>"
    return pd.DataFrame(log), rules


FORMATS = {
    "csv": (
        lambda log, path: log.to_csv(path, index=False),
        lambda path: pd.read_csv(path, parse_dates=[name for name in pd.read_csv(path) if name.endswith("_at")]),
    ),
    "parquet": (lambda log, path: log.to_parquet(path), pd.read_parquet),
    "jsonl": (
        lambda log, path: log.to_json(path, orient="records", lines=True, date_format="iso"),
        lambda path: pd.read_json(path, lines=True),
    ),
    "xlsx": (lambda log, path: log.to_excel(path, index=False), pd.read_excel),
}


def independently(frame, saved):
    """The failing rows of each rule that fails, by its description."""
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    definition = context.data_sources.add_pandas("own").add_dataframe_asset("own")
    batch = definition.add_batch_definition_whole_dataframe("own").get_batch({"dataframe": frame})
    results = batch.validate(gx.ExpectationSuite(**json.loads(saved.read_text())), **COMPLETE).results
    assert all(result.success or result.result or "exist" in result.expectation_config.type for result in results)
    return {
        result.expectation_config.description: result.result.get("unexpected_index_list") or []
        for result in results
        if not result.success
    }


def save(folder, rules):
    return write(folder / "suite.json", json.dumps(gx.ExpectationSuite("mine", expectations=rules).to_json_dict()))


def checked(log, suite, **source):
    return audit(log, settings(sources={"decisions": {"expectations": str(suite), **source}}, max_bad_share=0.9))


def failed(result):
    return {warning.rpartition(" ")[2].rstrip(".") for warning in result.warnings if "fails your rule" in warning}


@pytest.mark.slow
@pytest.mark.parametrize("suffix", FORMATS)
def test_each_kind_of_rule_once_true_and_once_false_agrees_with_great_expectations(tmp_path, suffix):
    log, rules = log_and_rules()
    assert len({type(rule) for rule in rules}) >= 20
    path, suite = tmp_path / f"log.{suffix}", save(tmp_path, rules)
    FORMATS[suffix][0](log, path)
    expected = independently(FORMATS[suffix][1](path), suite)
    assert set(expected) == {rule.description for rule in rules[1::2]}
    result = checked(path, suite)
    on_rows = [rule.description for rule in rules[1 : 2 * len(ON_ROWS) : 2]]
    quarantined = [(row - 1, reason.rpartition(" ")[2]) for row, reason in result.quarantine["row", "reason"].rows()]
    assert sorted(quarantined) == sorted((row, rule) for rule in on_rows for row in expected[rule])
    assert failed(result) == set(expected) - set(on_rows)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", FORMATS)
def test_types_are_those_that_pandas_gives_the_format(tmp_path, suffix):
    log = pd.DataFrame({"human": "approve", "model": "approve", "seen_at": TIMES[:3], "when": TIMES[:3]})
    log = log.assign(day=["2026-01-01"] * 3, code=["007", "1", "2"], flag=[True, None, False], word=["NA", "", "x"])
    log = log.assign(whole=pd.array([1, None, 3], "Int64"), kind=pd.Categorical(["a", "b", "a"]))
    path = tmp_path / f"log.{suffix}"
    FORMATS[suffix][0](log, path)
    frame = pd.read_csv(path) if suffix == "csv" else FORMATS[suffix][1](path)
    rules = [gxe.ExpectColumnValuesToNotBeNull(column="word", mostly=0.5)]
    rules += [
        gxe.ExpectColumnValuesToBeOfType(column=column, type_=type_)
        for column in list(log)[2:]
        for type_ in ("str", "int64", "float64", "datetime64")
    ]
    for number, rule in enumerate(rules):
        rule.description, rule.severity = f"<{number}>", "warning"
    suite = save(tmp_path, rules)
    assert failed(checked(path, suite)) == set(independently(frame, suite))


def lines_failing(folder, cells, kind, source=(), **kwargs):
    rule = {"type": f"expect_column_{kind}", "kwargs": {"column": "x", **kwargs}}
    suite = write(folder / "suite.json", json.dumps({"expectations": [rule]}))
    text = "Export\nhuman;model;X;code\n" + "".join(f"approve;approve;{cell};0{at}\n" for at, cell in enumerate(cells))
    result = audit_text(
        folder, text, sources={"decisions": {"expectations": str(suite), **dict(source)}}, max_bad_share=0.9
    )
    return [cells[line - 3] for line in result.quarantine["line"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cells", "kind", "kwargs", "failing"),
    [
        (["007", "7"], "values_to_be_in_set", {"value_set": ["007"]}, ["7"]),
        (["NA", "TRUE", "true"], "values_to_be_in_set", {"value_set": ["NA", "TRUE"]}, ["true"]),
        (["1.50", "1.5"], "values_to_match_regex", {"regex": r"\.\d\d$"}, ["1.5"]),
        (
            ["5", "010", "20"],
            "values_to_match_regex",
            {"regex": "^2", "row_condition": 'col("x") > 9', "condition_parser": "great_expectations"},
            ["010"],
        ),
        (
            ["a", "b", "c"],
            "values_to_match_regex",
            {"regex": "c", "row_condition": 'code == "01"', "condition_parser": "pandas"},
            ["b"],
        ),
        (["0,5", "1,5"], "values_to_not_be_in_set", {"value_set": [1.5]}, ["1,5"]),
        (["5", "tbc", "-1", "NA"], "values_to_be_between", {"min_value": 0}, ["tbc", "-1"]),
        (["1", "?", "0"], "values_to_be_in_set", {"value_set": [0, 1]}, ["?"]),
        (["1", "tbc", "3"], "mean_to_be_between", {"min_value": 2}, ["tbc"]),
        (
            ["2026-01-31", "2026-02-01", "soon", "NA"],
            "values_to_be_between",
            {"max_value": "2026-01-31"},
            ["2026-02-01", "soon"],
        ),
        (
            ["2026-01-01T01:00+02:00", "2026-01-01T01:00Z"],
            "values_to_be_between",
            {"max_value": "2026-01-01T00:00:00Z"},
            ["2026-01-01T01:00Z"],
        ),
        (["2026-01-02", "2026-01-03", "2026-01-01"], "values_to_be_increasing", {}, ["2026-01-01"]),
        (["1", "9"], "values_to_be_between", {"max_value": 5, "result_format": "BOOLEAN_ONLY"}, ["9"]),
    ],
)
def test_strings_see_text_and_values_that_pandas_leaves_as_text_are_compared(tmp_path, cells, kind, kwargs, failing):
    assert lines_failing(tmp_path, cells, kind, **kwargs) == failing


@pytest.mark.parametrize(
    ("kind", "kwargs"),
    [
        ("values_to_be_between", {"min_value": 0}),
        ("values_to_be_between", {"min_value": "2026-01-01", "catch_exceptions": False}),
        ("mean_to_be_between", {"min_value": 0}),
        ("values_to_not_be_null", {"row_condition": "absent > 1", "condition_parser": "pandas"}),
        ("values_to_not_be_null", {"row_condition": "x > 1", "condition_parser": "pandas"}),
    ],
)
def test_a_rule_that_crashes_is_never_a_pass_and_quotes_no_cell(tmp_path, caplog, kind, kwargs):
    with pytest.raises(SettingsError, match=r"rule 1 .*could not be run") as caught:
        lines_failing(tmp_path, ["canary", "canary"], kind, **kwargs)
    assert "canary" not in str(caught.value) + caplog.text


def test_a_stray_cell_does_not_hide_a_rule_that_fails_on_the_whole(tmp_path):
    with pytest.raises(DataError, match="as a whole fails"):
        lines_failing(tmp_path, ["1", "tbc", "3"], "mean_to_be_between", min_value=3)


@pytest.mark.slow
@pytest.mark.parametrize("given", ["pandas", "polars", "query", "database"])
def test_frames_queries_and_databases_have_types_too(tmp_path, given):
    log = pl.DataFrame({"human": "approve", "model": "approve", "n": NUMBERS[:4], "seen": TIMES[:4]})
    rules = [
        gxe.ExpectColumnValuesToBeOfType(column="n", type_="int64"),
        gxe.ExpectColumnValuesToBeBetween(column="seen", max_value=TIMES[1], row_condition=Column("n") < 4),
    ]
    with closing(sqlite3.connect(tmp_path / "log.db")) as connection:
        log.to_pandas().to_sql("log", connection)
    log, source = {
        "pandas": (log.to_pandas().set_axis([7, 7, 1, 0]), {}),
        "polars": (log, {}),
        "query": (log, {"query": "from log order by n desc"}),
        "database": (None, {"url": f"sqlite:///{tmp_path}/log.db", "table": "log", "cursor": "n"}),
    }[given]
    assert checked(log, save(tmp_path, rules), **source).quarantine["row"].to_list() == [3]


def test_a_parquet_file_of_decimals_is_compared_as_numbers(tmp_path):
    log = pl.DataFrame({"human": "approve", "model": "approve", "x": ["0.10", "0.30", "9.00"]})
    log.cast({"x": pl.Decimal(4, 2)}).write_parquet(tmp_path / "log.parquet")
    rules = [
        gxe.ExpectColumnStdevToBeBetween(column="x", min_value=5),
        gxe.ExpectColumnValuesToBeBetween(column="x", min_value=0.1, max_value=0.3),
    ]
    assert checked(tmp_path / "log.parquet", save(tmp_path, rules)).quarantine["row"].to_list() == [3]


@pytest.mark.slow
def test_a_workspace_whose_suite_saw_text_comes_right_on_the_next_run(tmp_path, monkeypatch):
    rows = random_log(60, days=31).with_columns(test=pl.int_range(60) < 3)
    rule = gxe.ExpectColumnValuesToNotBeInSet(column="test", value_set=[True])
    source = {"path": "logs/*.csv", "expectations": save(tmp_path, [rule]).name}
    project = Project(tmp_path, sources={"decisions": source}, max_bad_share=0.5)
    project.put("january.csv", rows)
    with monkeypatch.context() as earlier:
        earlier.setattr(Rule, "view", "text")
        project.night("2026-01-31")
        assert project.metrics("2026-01") == project.one_off(rows)
    assert published(project.night("2026-01-31")) == ["2026-01/r2"]
    assert project.metrics("2026-01") == project.one_off(rows[3:])
    assert project.night("2026-01-31").loads == ()

    save(tmp_path, [gxe.ExpectColumnValuesToMatchRegex(column="test", regex="e")])
    of_strings = fingerprints_of(load_settings(project.config))
    monkeypatch.setattr(Suite, "sees_types", False)
    assert fingerprints_of(load_settings(project.config)) == of_strings
