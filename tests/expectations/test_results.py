"""The built-in suites and each file's validation result, against Great Expectations itself."""

import json
import math
import os
import pickle
import subprocess
import sys
from importlib.resources import files

import great_expectations as gx
import great_expectations.expectations as gxe
import pandas as pd
import polars as pl
import pytest
from great_expectations.core.expectation_validation_result import expectationSuiteValidationResultSchema
from great_expectations.expectations.row_conditions import Column

from empath_audit.expectations import gate
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.paths import stamp_of
from empath_audit.ingest.staging.stage import Stager
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.settings.load import load_settings
from empath_audit.warehouse.validations import suite_result
from support.logs import full_settings, random_log, write, write_settings

COUNTS = ("element_count", "unexpected_count", "unexpected_percent", "missing_count")
RANGED = ("score", "human_score", "human_initial_score", "response_seconds", "confidence")
PARAMETERS = {"classes": ["decline", "approve"]} | {
    f"{role}_{end}": bound for role in RANGED for end, bound in (("low", 0), ("high", 1))
}


def built_in(name):
    return gx.ExpectationSuite(**json.loads((files("empath_audit.expectations") / f"suites/{name}.json").read_text()))


def plain(frame, suite, parameters=None):
    """Each rule's verdict and counts from Great Expectations alone, by its description."""
    asset = gx.get_context(mode="ephemeral").data_sources.add_pandas("own").add_dataframe_asset("own")
    batch = asset.add_batch_definition_whole_dataframe("own").get_batch({"dataframe": frame})
    results = batch.validate(suite, expectation_parameters=parameters).results
    assert all(result.result for result in results)
    return verdicts(results)


def verdicts(results):
    return {own.expectation_config.description: (own.success, *map(own.result.get, COUNTS)) for own in results}


def result_of(folder, log, rules=(), kind="decisions", columns=None, **top):
    """As Great Expectations loads it, after the journey from a worker."""
    path, source = folder / "log.csv", {"path": "log.csv"}
    path.write_bytes(log if isinstance(log, bytes) else log.write_csv().encode())
    if rules:
        write(folder / "mine.json", json.dumps(gx.ExpectationSuite("mine", expectations=rules).to_json_dict()))
        source["expectations"] = "mine.json"
    given = full_settings(columns, sources={"decisions": source, kind: source}, **top)
    settings = load_settings(write_settings(folder, given))
    with Stager(settings, kind, b"k" * 32, folder / "scratch", read_tombstones(settings)) as stager:
        staged = stager.part(Part("log.csv", stamp_of(path), path=path))
    stored = json.dumps(suite_result(pickle.loads(pickle.dumps(staged))), allow_nan=False)
    return expectationSuiteValidationResultSchema.loads(stored)


def checks(result):
    return {own["name"]: (own["success"], own["result"].get("unexpected_count")) for own in result.meta["checks"]}


def spoilt(log, **cells):
    """Each column's values, each in a range of rows."""
    for name, changes in cells.items():
        for value, (first, last) in changes.items():
            chosen = pl.int_range(pl.len()).is_between(first, last)
            log = log.with_columns(pl.when(chosen).then(pl.lit(value)).otherwise(name).alias(name))
    return log


BAD = spoilt(
    random_log(300),
    id={None: (0, 2)},
    decided={None: (2, 5)},
    human={"maybe": (4, 10), "later": (20, 21), None: (30, 69)},
    outcome={"open": (9, 12), None: (100, 199)},
    score={-0.5: (10, 14), 1.5: (40, 45), 7.0: (46, 46), None: (60, 70)},
)


@pytest.mark.parametrize(("kind", "rules"), [("decisions", 7), ("outcomes", 3)])
def test_counts_are_those_of_the_suite_run_on_every_row(tmp_path, kind, rules):
    suite = built_in(kind)
    frame = BAD.rename({"id": "case_id", "decided": "decided_at"}).to_pandas()
    expected = plain(frame.reindex(columns=[rule.column for rule in suite.expectations]), suite, PARAMETERS)
    assert expected["`outcome` is a declared class"] == (False, 300, 4, 2.0, 100)
    for _ in range(2):  # the second time, the gate remembers what has passed
        result = result_of(tmp_path, BAD, kind=kind, max_bad_share=0.5)
        found = verdicts(result.results[:-1])
        assert len(found) == rules and found == {rule: expected[rule] for rule in found}
        assert (result.success, result.meta["status"], result.asset_name) == (False, "loaded", "log.csv")


def test_a_clean_file_passes_every_rule(tmp_path):
    result = result_of(tmp_path, random_log(50))
    assert result.success and result.statistics["successful_expectations"] == len(result.results) == 8
    assert [own.expectation.severity.value for own in result.results] == ["critical"] * 8


@pytest.mark.parametrize(
    ("share", "limit"), [(0, 0), (1e-9, 0), (0.05, 0.05), (math.nextafter(0.05, 1), 0.05), (0.01, 0.05), (1, 1)]
)
def test_the_file_suite_blocks_just_above_the_limit(share, limit):
    [(success, *_)] = plain(pd.DataFrame({"bad_share": [share]}), built_in("file"), {"max_bad_share": limit}).values()
    assert gate.judge_share(share, limit).success == success == (share <= limit)


def test_a_users_rules_have_the_counts_of_great_expectations(tmp_path):
    women = Column("sex") == "F"
    rules = [
        gxe.ExpectColumnValuesToBeBetween(column="age", max_value=77, description="strict"),
        gxe.ExpectColumnValuesToBeBetween(column="score", max_value=1, mostly=0.9, description="mostly"),
        gxe.ExpectColumnValuesToNotBeNull(column="outcome", severity="warning", description="warns"),
        gxe.ExpectColumnValuesToBeBetween(column="age", min_value=20, row_condition=women, description="some"),
        gxe.ExpectColumnValuesToBeUnique(column="id", description="unique"),
        gxe.ExpectColumnMaxToBeBetween(column="age", max_value=99, description="whole"),
    ]
    result = result_of(tmp_path, BAD, rules, max_bad_share=0.5)
    own = [rule for rule in result.results if rule.meta["suite"] == "mine.json"]
    assert verdicts(own) == plain(
        BAD.to_pandas(), gx.ExpectationSuite("again", [rule.copy(update={"id": None}) for rule in rules])
    )
    assert own[1].success and own[1].result["unexpected_count"] == 7
    assert own[-1].result == {} and own[2].expectation_config.severity.value == "warning"


@pytest.mark.parametrize(
    ("log", "failed"),
    [
        (b'id,decided,human\n"1,2026-01-01,approve\n2,2026-01-01,approve\n', "readable"),
        (random_log(20).drop("decided"), "columns"),
        (random_log(20).with_columns(decided=pl.lit("03/04/2026")), "parsable"),
    ],
)
def test_no_rule_passes_in_a_file_that_stopped_before_the_rules(tmp_path, log, failed):
    result = result_of(tmp_path, log)
    assert (result.success, result.meta["status"]) == (False, "blocked")
    assert [rule.success for rule in result.results] == [None] * 8
    assert result.statistics["evaluated_expectations"] == 0
    assert [name for name, (success, _) in checks(result).items() if success is False] == [failed]
    assert checks(result)["no_conflicts"] == (None, None)


@pytest.mark.parametrize(
    ("rule", "crashed"),
    [(gxe.ExpectTableRowCountToEqual(value=5), False), (gxe.ExpectColumnValuesToNotBeNull(column="nowhere"), True)],
)
def test_rules_after_one_that_blocks_the_file_are_not_run(tmp_path, rule, crashed):
    result = result_of(tmp_path, random_log(20), [rule, gxe.ExpectColumnValuesToNotBeNull(column="id")])
    assert [own.success for own in result.results] == [True] * 7 + [False, None, None]
    assert result.results[7].exception_info["raised_exception"] == crashed


def test_a_rule_on_a_column_that_the_file_lacks_is_not_run(tmp_path):
    result = result_of(tmp_path, random_log(20).drop("model"))
    assert [own.expectation_config.kwargs["column"] for own in result.results if not own.success] == ["model"]
    assert (result.success, result.meta["status"], result.statistics["evaluated_expectations"]) == (False, "loaded", 7)


def test_rows_that_are_set_aside_outside_the_suites_are_counted(tmp_path):
    log = spoilt(random_log(100).with_columns(pl.col("score").cast(str)), score={"high": (50, 53)})
    log = pl.concat([log, log.head(5), log.tail(3).with_columns(sex=pl.lit("X"))])
    result = result_of(tmp_path, log.write_csv().encode() + b"1,2\n3,4\n")
    assert (checks(result)["whole_rows"], checks(result)["no_conflicts"]) == ((False, 2), (False, 6))
    assert result.results[0].result["details"] == {"reasons": {"score is not a readable number": 4}}
    share = result.results[-1]
    assert (share.success, share.result, result.meta["status"]) == (False, {"observed_value": 12 / 110}, "blocked")


def test_a_stray_word_among_numbers_counts_as_a_row_that_fails(tmp_path):
    ages = ["old", "99", None, *["30"] * 37]
    rule = gxe.ExpectColumnValuesToBeBetween(column="age", max_value=90, description="age")
    result = result_of(tmp_path, random_log(40).with_columns(age=pl.Series(ages)), [rule])
    assert verdicts(result.results)["age"] == (False, 40, 2, 2 / 39 * 100, 1)


def test_a_row_counts_once_for_a_role_that_several_columns_share(tmp_path):
    log = spoilt(random_log(40).with_columns(second="human"), human={"maybe": (0, 2)}, second={"later": (2, 4)})
    result = result_of(tmp_path, log, columns={"human": ["human", "second"], "reviewer": None})
    assert verdicts(result.results)["`human` is a declared class"] == (False, 40, 5, 12.5, None)


def test_analytics_are_off_though_the_program_turned_them_on():
    program = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(3))
import great_expectations
from empath_audit.expectations import engine, gate
assert gate.judge_share(0.1, 0.2).success
assert engine.load().data_asset.datasource.data_context.config.analytics_enabled is False
assert os.environ["GX_ANALYTICS_ENABLED"] == "false"
"""
    subprocess.run([sys.executable, "-c", program], env=os.environ | {"GX_ANALYTICS_ENABLED": "true"}, check=True)
