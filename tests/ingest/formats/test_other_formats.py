import datetime as dt
import gzip

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from empath_audit.errors import DataError
from empath_audit.ingest.formats.frames import read_frame
from empath_audit.ingest.values import number_sql, text_sql

JSON_LINES = (
    '{"id": 12345678901234567890123, "score": 1, "ok": true}\n'
    "\n"
    '{"id": "007", "score": \n'
    '{"ID": "008", "score": 0.1234567890123456, "a/b.c": {"k": [1, "é"]}, "ok": null}\n'
    "{}\n"
    "[1]\n"
    '{"id": 9, "score": ""}'
)


def as_text(con, table):
    return con.sql(f"select {', '.join(text_sql(*column) for column in table.columns.items())} from log").fetchall()


@pytest.mark.parametrize(
    "content",
    [JSON_LINES, JSON_LINES.replace("\n", "\r\n").encode("utf-8-sig"), gzip.compress(JSON_LINES.encode("utf-16"))],
    ids=["plain", "windows", "gzip"],
)
def test_json_lines_keep_every_digit_key_and_line(read, cells, content):
    table = read(content, file="log.jsonl")
    assert [dict(zip(map(str.lower, table.columns), row, strict=True)) for row in cells(table)] == [
        {"id": "12345678901234567890123", "score": "1", "ok": "true", "a/b.c": None},
        {"id": "008", "score": "0.1234567890123456", "ok": None, "a/b.c": '{"k":[1,"é"]}'},
        {"id": "9", "score": None, "ok": None, "a/b.c": None},
    ]
    assert table.malformed == ((3, "not a JSON object"), (6, "not a JSON object"))
    assert table.lines([1, 2, 3]) == {1: 1, 2: 4, 3: 7}


def test_a_json_key_that_appears_late_is_a_column(read, cells):
    early = "".join(f'{{"a": {n}}}\n' for n in range(50_000))
    table = read(early + '{"a": 0.4, "b": "x"}\n', ["a", "b"], only=True, file="log.ndjson")
    assert cells(table) == [*((str(n), None) for n in range(50_000)), ("0.4", "x")]


def test_a_json_line_past_the_limit_is_refused(read):
    with pytest.raises(DataError, match="line 2: the row is longer than 2 MB"):
        read('{"a": 1}\n{"a": "' + "x" * 2_100_000 + '"}\n', file="log.jsonl")


def test_json_keys_that_contradict_each_other(read):
    assert read('{"a": 1, "A": 2, "b": 3, "B": 3}\n', file="log.jsonl").ambiguous == {"a"}
    with pytest.raises(DataError, match="'a' twice"):
        read('{"a": 1, "a": 2}\n', file="log.jsonl")


def test_other_text_is_not_json_lines(read):
    with pytest.raises(DataError, match="line 1: this is not valid JSON"):
        read("a,b\n1,2\n", file="log.jsonl")


def test_parquet_keeps_its_types_and_reads_as_the_same_text(read, con, tmp_path):
    path = tmp_path / "sex=M" / "log[1].parquet"
    path.parent.mkdir()
    columns = [pa.array(["F", ""]).dictionary_encode(), pa.array([True, None]), pa.array([1.0, np.nan])]
    pq.write_table(pa.table([*columns, columns[1], [1, 2], [1, 3]], ["sex", "ok", " n ", "OK", "x", "x"]), path)
    table = read(path)
    assert table.columns == {"sex": "VARCHAR", "ok": "BOOLEAN", "n": "DOUBLE"}
    assert (table.rows, table.ambiguous) == (2, {"x"})
    assert as_text(con, table) == [("F", "true", "1"), (None, None, None)]


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_a_parquet_duration_is_a_number_of_seconds(read, con, tmp_path, unit):
    pq.write_table(
        pa.table({"took": pa.array([dt.timedelta(seconds=90)], pa.duration(unit))}), tmp_path / "log.parquet"
    )
    table = read(tmp_path / "log.parquet")
    number = number_sql(con, "log", "took", table.columns["took"], label="log", decimal=None)
    assert con.sql(f"select {number.value} from log").fetchall() == [(90,)]


def test_parquet_columns_may_have_the_names_of_ours(read, cells, tmp_path):
    pq.write_table(pa.table({"file_row_number": [7, 5], "_row": [9, 8]}), tmp_path / "log.parquet")
    assert cells(read(tmp_path / "log.parquet")) == [(7, 9), (5, 8)]


@pytest.mark.parametrize(("file", "message"), [("log.parquet", "whole Parquet"), ("log.xlsx", "whole xlsx")])
def test_a_truncated_binary_file_is_refused(read, file, message):
    with pytest.raises(DataError, match=message):
        read(b"PAR1\x15 cut" if "parquet" in file else b"PK\x03\x04 cut", file=file)


@pytest.fixture
def workbook(tmp_path):
    def workbook(*, corner=(0, 0), **sheets):
        path = tmp_path / "log.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy", "nan_inf_to_errors": True}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in enumerate(rows):
                    sheet.write_row(corner[0] + at, corner[1], row)
        return path

    return workbook


def test_workbook_cells_become_exact_text(read, cells, workbook):
    rows = [
        ["March"],
        ["id", "day", "at", "score"],
        ["007", dt.date(2026, 3, 4), dt.datetime(2026, 3, 4, 23, 30), 0.4999999999996],
        [],
        [8, dt.date(2026, 3, 5), dt.datetime(2026, 3, 5), 1e-12],
        ["12345678901234567890", "NA", True, float("inf")],
    ]
    table = read(workbook(Log=rows, corner=(2, 1)), ["id", "day", "at", "score"], only=True)
    assert cells(table) == [
        ("007", "2026-03-04", "2026-03-04 23:30:00", "0.4999999999996"),
        ("8", "2026-03-05", "2026-03-05 00:00:00", "1e-12"),
        ("12345678901234567890", "NA", "true", "#ERROR"),
    ]
    assert table.lines([1, 2]) == {1: 5, 2: 7}


def test_the_sheet_is_the_one_with_the_expected_columns(read, cells, workbook):
    path = workbook(Notes=[["Read me"]], Empty=[], Jan=[["a", "b"], [1, 2]], Feb=[["a", "c"], [3, 4]])
    assert cells(read(path, ["a", "c"])) == [("3", "4")]
    assert cells(read(path, ["a"], sheet="jan")) == [("1", "2")]
    assert read(path, sheet="Empty").rows == 0
    with pytest.raises(DataError, match=r"'Jan', 'Feb'.*`sheet`"):
        read(path, ["a"])
    with pytest.raises(DataError, match="no sheet 'Mar'"):
        read(path, sheet="Mar")


def test_a_stray_cell_far_out_is_refused_before_it_fills_memory(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "log.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("AZ1000000", "x")
    with pytest.raises(DataError, match="20,000,000 cells"):
        read(tmp_path / "log.xlsx")


def frame_table(con, frame, expected=()):
    return read_frame(con, frame, name="log", label="the table", expected=expected, only=bool(expected))


@pytest.mark.parametrize(
    "convert", [lambda frame: frame, pl.DataFrame.lazy, pl.DataFrame.to_pandas, pl.DataFrame.to_arrow]
)
def test_every_kind_of_frame_reads_alike(con, cells, convert):
    frame = pl.DataFrame(
        {"Sex": pl.Series(["F", None], dtype=pl.Categorical), "n": [1, None], "ok": [True, None], "none": [None, None]}
    )
    table = frame_table(con, convert(frame))
    assert len(cells(table)) == 2
    assert as_text(con, table) == [("F", "1", "true", None), (None,) * 4]


def test_pandas_objects_bins_and_named_index(con):
    frame = pd.DataFrame(
        {"mixed": [1.0, "yes", np.nan, True, 10**20], "age": pd.cut([1, 2, 3, 4, 9], [0.5, 2.5, 4.5]), 0: range(5)},
        index=pd.Index(list("abcde"), name="id"),
    )
    table = frame_table(con, frame, ["id", "mixed", "age"])
    assert table.header == ("id", "mixed", "age", "0")
    assert as_text(con, table) == [
        ("a", "1", "(0.5, 2.5]"),
        ("b", "yes", "(0.5, 2.5]"),
        ("c", None, "(2.5, 4.5]"),
        ("d", "true", "(2.5, 4.5]"),
        ("e", "100000000000000000000", None),
    ]


def test_something_that_is_no_table_is_refused(con):
    with pytest.raises(DataError, match=r"^the table: expected a path, .* of type list"):
        frame_table(con, [1, 2])
