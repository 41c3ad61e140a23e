"""Files that could be read wrongly without any sign of it."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from empath_audit.errors import DataError
from empath_audit.ingest.values import number_sql


@pytest.fixture
def numbers(read, con):
    def numbers(content, file):
        table = read(content, ["n"], file=file, decimal=",")
        number = number_sql(con, "log", "n", table.columns["n"], label="log", decimal=",")
        return [value for (value,) in con.sql(f"select {number.value} from log").fetchall()]

    return numbers


def test_a_typed_number_keeps_its_value_beside_text_with_decimal_commas(numbers, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "log.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["n", 1.234, "1.234", "1,234", 0.5, 7, 1.5e-12])
    lines = "".join(f'{{"n": {cell}}}\n' for cell in ("1.234", '"1.234"', '"1,234"', "0.5", "7", "1.5e-12"))
    expected = [1.234, 1234, 1.234, 0.5, 7, 1.5e-12]
    assert numbers(tmp_path / "log.xlsx", "log.xlsx") == numbers(lines, "log.jsonl") == expected


def test_a_query_sees_a_parquet_number_with_the_declared_mark(read, cells, tmp_path):
    pq.write_table(pa.table({"n": [1.234, 7.0], "id": ["1.2", "b"]}), tmp_path / "log.parquet")
    assert cells(read(tmp_path / "log.parquet", decimal=",")) == [("1,234", "1.2"), ("7", "b")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("cell", ["©2026", "€", "ñ ñ", "½µg", "é"])
def test_a_cell_need_not_look_like_prose_to_be_decoded(read, cells, cell, encoding):
    table = read(f"a\n{cell}\n".encode(encoding))
    assert (cells(table), bool(table.warnings)) == ([(cell,)], encoding == "cp1252")


def test_a_utf8_line_is_found_after_a_line_that_holds_both_encodings(read):
    with pytest.raises(DataError, match=r"line 3: .* mixes two encodings"):
        read(b"name,place\nJos\xc3\xa9,caf\xe9\nJos\xc3\xa9,bar\nJos\xe9,bar\n")


def test_a_file_that_turns_from_windows_1252_to_utf8_is_refused(read, cells):
    mixed = "town,n\nLiège,1\n".encode("cp1252") + "Leeds,2\nLiège,3\n".encode()
    with pytest.raises(DataError, match=r"line 4: .* mixes two encodings"):
        read(mixed)
    assert len(cells(read(mixed, encoding="cp1252"))) == 3
