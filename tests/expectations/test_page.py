"""Stored validation results and their page, after real nights."""

import json
import re

import duckdb
import polars as pl
import pytest

from empath_audit import DataError, SettingsError
from empath_audit.cli import main
from empath_audit.ingest.inputs import fingerprints_of
from empath_audit.ingest.staging.staged import Staged
from empath_audit.reports.validation.page import render_validation
from empath_audit.settings.load import load_settings
from empath_audit.warehouse import promote
from empath_audit.warehouse.store import open_for_writing, temporary_warehouse
from empath_audit.warehouse.validations import read_validations
from support.browser import PHONE, browsing, scrolls_sideways, serious_violations
from support.dashboard import Visitor, serving
from support.logs import random_log, write
from support.nights import Project

ODD_NAME = "<img src=x>&.csv"
RULES = [
    ("values_to_not_be_in_set", {"column": "id", "value_set": ["canary-id-7", "canary-other"]}, "critical"),
    ("values_to_match_regex", {"column": "note", "regex": "^canary-text$"}, "warning"),
    ("distinct_values_to_be_in_set", {"column": "reviewer", "value_set": ["canary"]}, "info"),
    ("max_to_be_between", {"column": "age", "max_value": 1}, "info"),
    (
        "values_to_not_be_null",
        {"column": "age", "row_condition": 'id == "canary-id-3"', "condition_parser": "pandas"},
        "critical",
    ),
]


def with_canaries(n, first_id, bad):
    at = pl.int_range(pl.len())
    return random_log(n, days=20).with_columns(
        id="canary-id-" + (at + first_id).cast(str),
        reviewer="canary-" + pl.col("reviewer"),
        human=pl.when(at < bad).then(pl.lit("canary-label")).otherwise("human"),
        score=pl.when(at == 10).then(pl.lit("canary-score")).otherwise(pl.col("score").cast(str)),
        sex="canary-" + pl.col("sex"),
        note=pl.when(at < 4).then(pl.lit("canary free text")).otherwise(pl.lit("canary-text")),
        age=pl.lit(987654321),
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    source = {"path": "logs/*.csv", "expectations": "mine.json"}
    own = Project(tmp_path_factory.mktemp("validated"), sources={"decisions": source}, max_bad_share=0.05)
    rules = [{"type": f"expect_column_{kind}", "kwargs": kwargs, "severity": level} for kind, kwargs, level in RULES]
    write(own.folder / "mine.json", json.dumps({"expectations": [rule | {"notes": "canary"} for rule in rules]}))
    own.put("1-bad.csv", with_canaries(100, 1000, bad=30))
    own.put("2-good.csv", with_canaries(200, 0, bad=2))
    own.put("3-empty.csv", with_canaries(1, 0, bad=0).clear())
    own.put(ODD_NAME, with_canaries(20, 2000, bad=0).rename({"decided": "canary-header"}))
    own.night("2026-01-20")
    return own


def stored(project):
    with duckdb.connect(load_settings(project.config).paths.warehouse, read_only=True) as con:
        return dict(con.sql("select source, result from loads join validations using (load_id)").fetchall())


def page_of(project):
    return (project.output / "validation.html").read_text()


def words(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html.partition("<body>")[2]).split())


def test_no_result_holds_a_cell(project):
    results, lines = stored(project), load_settings(project.config).paths.validations.read_text()
    assert set(results) == {"logs/1-bad.csv", "logs/2-good.csv", f"logs/{ODD_NAME}"}
    assert sorted(lines.splitlines()) == sorted(results.values())
    for text in (lines, page_of(project)):
        assert "canary" not in text.lower() and "987654321" not in text


def test_the_page_says_what_failed_with_blocked_inputs_first(project):
    page = page_of(project)
    blocked, others = words(page).split("Other inputs, last read first")
    assert "2 inputs blocked · 2 others, 1 of them with quarantined rows" in blocked
    assert "logs/1-bad.csv Decisions. 100 rows read, and none accepted." in blocked
    assert "human is a declared class Built in 100 30 Failed" in blocked and "30% against a limit of 5%" in blocked
    assert "Not found: “decided” Reading Failed" in blocked and "case_id is filled Built in Not run" in blocked
    assert "logs/2-good.csv Decisions. 200 rows read: 4 quarantined, 196 accepted." in others
    assert "mine.json, rule 2 200 4 Warning" in others and "mine.json, rule 5 some 0 Passed" in others
    assert "No rows logs/3-empty.csv" in others
    assert "<img" not in page and "&lt;img src=x&gt;&amp;.csv" in page and "http" not in page.replace("http-equiv", "")
    assert 'href="validation.html"' in (project.output / "index.html").read_text()


@pytest.mark.slow
def test_the_page_is_in_the_dashboard_and_works_in_a_browser(project):
    with serving(load_settings(project.config)) as address, Visitor(address) as visitor:
        assert visitor.get("/validation").status_code == 403
        visitor.enter()
        assert 'href="/validation"' in visitor.get("/").text and visitor.get("/validation").text == page_of(project)
    with browsing() as page:
        page.set_viewport_size(PHONE)
        page.goto((project.output / "validation.html").as_uri())
        assert not serious_violations(page) and not scrolls_sideways(page)


def test_results_outlast_an_erasure_and_earlier_loads_say_that_they_have_none(project, tmp_path):
    settings = load_settings(project.copy(tmp_path).config)
    assert main(["erase", "--case", "canary-id-1", "--yes", "-c", str(tmp_path / "audit.yaml")]) == 0
    with open_for_writing(settings) as warehouse:
        assert render_validation(settings, read_validations(warehouse)) == page_of(project)
        warehouse.con.execute("delete from validations")
        page = words(render_validation(settings, read_validations(warehouse)))
    assert page.count("It has no result") == 3 and "Passed" not in page


def test_a_first_run_that_fails_writes_the_page(tmp_path):
    own = Project(tmp_path)
    own.put("log.csv", random_log(20).drop("id"))
    with pytest.raises(SettingsError):
        own.night("2026-01-20")
    assert "Not found: “id”" in page_of(own)


def test_a_load_that_fails_leaves_no_result(tmp_path, monkeypatch):
    def fill(*_):
        raise DataError("It failed.")

    own = Project(tmp_path)
    own.put("log.csv", random_log(20))
    monkeypatch.setattr(promote, "_follow_rows", fill)
    with pytest.raises(DataError, match="It failed"):
        own.night("2026-01-20")
    with open_for_writing(load_settings(own.config)) as warehouse:
        assert warehouse.con.sql("from validations").fetchall() == []


def test_the_page_lists_only_the_latest_of_many_inputs(tmp_path):
    settings = load_settings(Project(tmp_path).config)
    fingerprint = fingerprints_of(settings).by_kind["decisions"]
    with temporary_warehouse(settings) as warehouse:
        for day in range(110):
            promote.record(
                warehouse, Staged("decisions", f"{day}.csv", "0", ("blocked", "loaded")[day % 2]), fingerprint
            )
        promote.record(warehouse, Staged("decisions", "108.csv", "1", "loaded"), fingerprint)
        page = words(render_validation(settings, read_validations(warehouse)))
    assert "the last 50 of 54." in page and "the last 50 of 56." in page
    assert list(map(int, re.findall(r"(\d+)\.csv", page))) == [*range(106, 6, -2), 108, *range(109, 11, -2)]
