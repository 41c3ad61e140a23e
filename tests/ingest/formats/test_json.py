"""JSON in every layout, and among other files."""

import gzip
import json

import polars as pl
import pytest

from empath_audit import DataError, SettingsError, audit
from support.logs import figure, random_log, settings, write
from support.nights import Project, published

ROWS = [{"id": "007", "note": "é, [x]"}, {"id": 12345678901234567890123, "note": None}]
CELLS = [("007", "é, [x]"), ("12345678901234567890123", None)]
LOG = [{"id": n, "human": "approve", "model": "approve" if n < 3 else "decline"} for n in range(4)]


@pytest.mark.parametrize("file", ["log.json", "log.jsonl", "log.json.gz"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
        "\n".join(map(json.dumps, ROWS)),
        "\n".join(json.dumps(row, indent=1) for row in ROWS),
        "\n".join(json.dumps([row]) for row in ROWS),
    ],
    ids=["array", "indented", "lines", "indented objects", "pages"],
)
def test_every_layout_gives_the_same_cells(read, cells, text, file):
    content = gzip.compress(text.encode("utf-16")) if file.endswith("gz") else text
    assert cells(read(content, file=file)) == CELLS


def test_rows_are_placed_by_the_line_on_which_they_begin(read):
    table = read('[\n {\n  "a": 1\n },\n 7,\n\n {"a": 2}\n]', file="log.json")
    assert (table.lines([1, 2]), table.malformed) == ({1: 2, 2: 7}, ((5, "not a JSON object"),))


def test_a_broken_first_line_of_json_lines_costs_only_itself(read, cells):
    table = read('{"a": \n{"a": 2}\n{"a": 3}\n', file="log.jsonl")
    assert (cells(table), table.malformed) == ([("2",), ("3",)], ((1, "not a JSON object"),))


@pytest.mark.parametrize(
    "text", ['[{"a": 1}, {"a": 2}', '[\n{"a": 1}\n', '[{"a": 1} {"a": 2}]', '{"data": [\n{"a": 1}\n']
)
def test_a_list_that_is_cut_short_is_refused(read, text):
    with pytest.raises(DataError, match="not valid JSON, or is cut short"):
        read(text, file="log.json")


def test_one_line_may_hold_more_than_a_row_may(read, cells):
    rows = [{"n": n, "text": "é" * 1001} for n in range(4_000)]
    expected = [(str(n), "é" * 1001) for n in range(4_000)]
    assert cells(read(json.dumps(rows, ensure_ascii=False), file="log.json")) == expected
    wrapped = json.dumps({"other": rows, "result": {"items": rows}, "run": "r1"}, ensure_ascii=False)
    table = read(wrapped, ["run", "n"], only=True, file="log.json", records="result.items")
    assert [dict(zip(table.columns, row, strict=True))["n"] for row in cells(table)] == [n for n, _ in expected]
    with pytest.raises(DataError, match="name that list under `records`"):
        read(wrapped, file="log.json")
    with pytest.raises(DataError, match="line 1: the row is longer than 2 MB"):
        read(json.dumps([{"a": "x" * 2_100_000}]), file="log.json")


@pytest.mark.parametrize("indent", [None, 1])
def test_an_object_that_wraps_the_list(tmp_path, indent):
    path = write(tmp_path / "log.json", json.dumps({"data": LOG, "site": "north"}, indent=indent))
    with pytest.raises(SettingsError, match="If the list 'data' holds the rows, name it under `records`"):
        audit(path, settings())
    result = audit(path, settings({"human": "data.human"}, groups=["site"], sources={"decisions": {"records": "data"}}))
    assert (figure(result.metrics, "agreement", "pair", "site", "north")["value"], result.warnings) == (0.75, [])


STRAYS = [
    '{"model": "v3", "rows": 4}',
    '{\n"human": "string",\n"model": "string"\n}',
    '[{"name": "human"}, {"name": "model"}]',
    '[{"model": "v3"}, {"model": "v4"}]',
    '["a", "b"]',
    "// notes\n{}",
]


@pytest.mark.parametrize("query", [None, "select * from log where id <> '9'"])
def test_a_stray_file_is_named_and_blocks_nothing(tmp_path, query):
    write(tmp_path / "log.json", json.dumps(LOG))
    for number, stray in enumerate(STRAYS):
        write(tmp_path / f"about{number}.json", stray)

    result = audit(tmp_path, settings(sources={"decisions": {"query": query}}))
    assert (result.rows["read"], result.rows["accepted"]) == (4, 4)
    assert all("not read, because" in warning for warning in result.warnings)
    assert all(f"about{number}.json" in str(result.warnings) for number in range(len(STRAYS)))


@pytest.mark.parametrize(("copy", "read", "words"), [("Log.json", 20, "Not read"), ("export.json", 40, "20 rows each")])
def test_a_copy_in_another_format_is_never_counted_silently(tmp_path, copy, read, words):
    pl.DataFrame(LOG * 5).write_csv(tmp_path / "log.csv")
    write(tmp_path / copy, json.dumps(LOG * 5))
    result = audit(tmp_path, settings({"case_id": None}))
    assert (result.rows["accepted"], [copy in one and words in one for one in result.warnings]) == (read, [True])


@pytest.mark.parametrize("entry", [{"description": "A column"}, ["approve", "decline"]])
def test_an_object_with_an_entry_for_each_column_is_no_case(tmp_path, entry):
    write(tmp_path / "log.json", json.dumps(LOG))
    path = write(tmp_path / "columns.json", json.dumps(dict.fromkeys(LOG[0], entry)))
    result = audit(tmp_path, settings())
    assert (result.rows["read"], "columns.json: not read" in result.warnings[0]) == (4, True)
    with pytest.raises(DataError, match="a single object, and so one row"):
        audit(path, settings())


def test_a_file_that_is_named_must_hold_the_columns(tmp_path):
    path = write(tmp_path / "about.json", '[{"rows": 4}]')
    for place in (path, tmp_path):  # in a folder too, if there is nothing else
        with pytest.raises(SettingsError, match="there is no column 'human'"):
            audit(place, settings())


def test_a_log_that_is_cut_short_is_blocked_and_not_passed_over(tmp_path):
    write(tmp_path / "a.json", json.dumps(LOG)[:-9])
    with pytest.raises(DataError, match="cut short"):
        audit(tmp_path, settings())


def test_a_manifest_adds_no_row_to_a_side_table(tmp_path):
    write(tmp_path / "log.json", json.dumps(LOG))
    write(tmp_path / "people" / "all.csv", "id,sex\n0,F\n1,F\n2,M\n3,M\n")
    write(tmp_path / "people" / "about.json", '{"id": 1, "sex": "column"}')
    source = {"tables": {"people": str(tmp_path / "people")}, "query": "from log join people using (id)"}
    result = audit(tmp_path / "log.json", settings(groups=["sex"], sources={"decisions": source}))
    assert (result.rows["accepted"], "about.json: not read" in result.warnings[0]) == (4, True)


@pytest.mark.slow
def test_nights_equal_a_one_off_audit_and_a_manifest_restates_nothing(tmp_path):
    rows = random_log(120, days=28)
    project = Project(tmp_path, sources={"decisions": {"path": "logs", "records": "cases"}})
    write(tmp_path / "logs" / "jan.json", json.dumps({"cases": rows.to_dicts()}))
    assert published(project.night("2026-02-03"))
    assert project.metrics("2026-01") == project.one_off(rows)
    write(tmp_path / "logs" / "about.json", '{"model": "v3"}')
    summary = project.night("2026-02-04")
    assert (published(summary), summary.blocked) == ([], ())
    assert ["about.json: not read" in warning for warning in summary.warnings] == [True]
