"""Logs as Windows and spreadsheets save them."""

import datetime as dt
import re
import zipfile

import pytest
import xlsxwriter

from empath_audit.errors import DataError
from empath_audit.ingest.connectors.registry import find_parts
from empath_audit.ingest.values import number_sql, time_sql
from empath_audit.ingest.values.ids import check_rounding


@pytest.fixture
def sheet(tmp_path):
    """Saves what `fill` writes to the second sheet, then replaces `old` with `new` in that sheet's XML."""

    def sheet(fill, old=b"^", new=b"", **options):
        path = tmp_path / "log.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy", **options}) as book:
            book.add_worksheet("Notes").merge_range("B2:D9", "Read me")
            fill(book.add_worksheet("Log"))
        with zipfile.ZipFile(path) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        with zipfile.ZipFile(path, "w") as archive:
            for name, part in parts.items():
                archive.writestr(name, re.sub(old, new, part) if name.endswith("sheet2.xml") else part)
        return path

    return sheet


def test_a_merged_cell_holds_its_value_in_every_row_and_column_that_shows_it(read, cells, sheet):
    def fill(log):
        log.merge_range("C1:F1", "March")
        log.merge_range("C2:C3", "id")
        log.write_row("D2", ["region", "human", "model"])
        log.write_column("C4", ["a", "b", None, "c", "d"])
        log.merge_range("D4:D7", "North")
        log.merge_range("E5:F5", "yes")
        log.merge_range("C9:E9", "Checked")

    assert cells(read(sheet(fill), ["id", "region", "human", "model"])) == [
        ("a", "North", None, None),
        ("b", "North", "yes", "yes"),
        ("c", "North", None, None),
        ("d", None, None, None),
        ("Checked", None, None, None),
    ]


def test_hidden_cells_are_read_and_1904_dates_keep_their_day(read, cells, sheet):
    def fill(log):
        log.write_column("A1", ["day", dt.date(2026, 3, 4), dt.date(2026, 3, 5)])
        log.set_row(1, options={"hidden": True})
        log.set_column("A:A", options={"hidden": True})

    assert cells(read(sheet(fill, date_1904=True), ["day"])) == [("2026-03-04",), ("2026-03-05",)]


def formulas(*results):
    def fill(log):
        log.write_row("B1", ["id", "score"])
        for row, result in enumerate(results, 1):
            log.write(row, 1, row)
            log.write_formula(row, 2, f"=B{row + 1}<2", value=result)

    return fill


@pytest.mark.parametrize("result", [b"<v>0</v>", b"<v></v>", b"<v/>", b""])
def test_formulas_that_were_never_computed_are_refused_where_they_are_used(read, cells, sheet, result):
    path = sheet(formulas(0, 0), b"<v>0</v>(?=</c></row>)", result)
    with pytest.raises(DataError, match="'score' holds formulas whose results were never computed"):
        read(path, ["id", "score"])
    assert [row[0] for row in cells(read(path, ["id"]))] == ["1", "2"]


def test_a_computed_formula_elsewhere_does_not_vouch_for_a_column(read, sheet):
    def fill(log):
        formulas(0, 0)(log)
        log.write_formula("A2", "=1+1", value=2)

    with pytest.raises(DataError, match="'score' holds formulas whose results were never computed"):
        read(sheet(fill), ["id", "score"])


def test_a_row_of_totals_need_not_be_computed(read, cells, sheet):
    def fill(log):
        for at, row in enumerate([["id", "sex", "n"], ["a", "F", 2], ["Total", None, "=SUM(C2)"]]):
            log.write_row(at, 0, row)

    table = read(sheet(fill), ["id", "n"])
    assert (cells(table), table.malformed) == ([("a", "F", "2")], ())
    assert "“Total”" in table.warnings[0]


def test_rows_that_a_spreadsheet_saved_as_one_cell_are_named(read):
    with pytest.raises(DataError, match="each row is one quoted cell"):
        read('"id,""sex"",n"\n"1,""F"",2"\n', ["id", "sex"])


def test_computed_formulas_give_their_results(read, cells, sheet):
    path = sheet(formulas(0.25, 0, "blank"), b"<v>blank</v>", b"<v></v>")
    assert cells(read(path, ["id", "score"])) == [("1", "0.25"), ("2", "0"), ("3", None)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,score\n1,2\n", "is plain text"),
        ("id\tscore\n".encode("utf-16"), "is plain text"),
        ("\ufeff<html><table>", "is a web page"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old .xls workbook, or one with a password.* without a password"),
    ],
)
def test_what_is_only_named_xlsx_is_told_apart(read, content, cause):
    with pytest.raises(DataError, match=cause):
        read(content, file="log.xlsx")


@pytest.mark.parametrize(("line", "mark"), [("sep=;", ";"), ('"sep=^"', "^"), ("SEP=~", "~")])
def test_excels_line_names_the_delimiter(read, cells, line, mark):
    table = read(f"{line}\r\nid{mark}n\r\n007{mark}0,5\r\n", ["id", "n"])
    assert (cells(table), table.lines([1])) == ([("007", "0,5")], {1: 3})


@pytest.mark.parametrize("content", ['id,sex\n="007",="F"\n="7",\n', '="id",="sex"\n"=""007""","=""F"""\n="7",=""\n'])
def test_a_file_with_every_cell_written_as_a_formula(read, cells, content):
    assert cells(read(content, ["id", "sex"], only=True)) == [("007", "F"), ("7", None)]


def test_a_number_written_as_a_formula_is_that_number_and_an_id_stays_as_it_was_stored(read, con):
    read('id,n,sex\n="007",="0.25",F\n', ["id", "n"])
    number = number_sql(con, "log", "n", "VARCHAR", label="log", decimal=None)
    assert con.sql(f"select id, {number.value} from log").fetchall() == [('="007"', 0.25)]


@pytest.mark.parametrize(("file", "line"), [("log.jsonl", '{"id": "7"}\n'), ("log.csv", "7\n")])
def test_joined_files_lose_their_byte_order_marks(read, cells, file, line):
    header = "id\n" if file == "log.csv" else ""
    assert cells(read(f"{header}{line}\ufeff{line}", ["id"], file=file)) == [("7",), ("7",)]


def test_a_json_array_with_a_record_on_each_line_is_read(read, cells):
    assert cells(read('[\n{"a": 1},\n{"a": 2}\n]\n', file="log.jsonl")) == [("1",), ("2",)]


def test_powershells_json_dates_are_instants(read, con):
    read('{"t": "\\/Date(1773531000000)\\/"}\n{"t": "/Date(1773531000000+0200)/"}\n', file="log.jsonl")
    time = time_sql(con, "log", "t", "VARCHAR", label="log", format=None)
    assert (
        con.sql(f"select {time.value}, {time.utc} from log").fetchall()
        == [(dt.datetime(2026, 3, 14, 23, 30), True)] * 2
    )


@pytest.mark.parametrize(
    ("ids", "rounded"),
    [
        (["1.23E+17", "1.23E+17", "9"], "refused"),
        (["1,23457E+11"] * 2, "refused"),
        ([f"12345678901{n}000" for n in [*range(1000, 1020), 1000]], "doubted"),
        (["1.23E+17", "1.24E+17"], "doubted"),
        ([f"12345678901{n}000" for n in range(1000, 1020)], "doubted"),
        (["202603140000000000"] * 2, "doubted"),
        (["12E45", "12E45", "a+b", "a+b"], None),
        ([f"12345678901234{n}" for n in [*range(1000, 21_000, 999), 1000]], None),
        ([f"{n}000000000000000" for n in range(1, 30)], None),
    ],
)
def test_ids_that_rounding_has_made_equal_are_refused_or_doubted(read, con, ids, rounded):
    read("id;n\n" + "".join(f"{one};1\n" for one in ids))
    if rounded == "refused":
        with pytest.raises(DataError, match=r"columns\.case_id: 2 rows share ids that were rounded"):
            check_rounding(con, "log", "id", "VARCHAR", place="columns.case_id")
    else:
        assert len(check_rounding(con, "log", "id", "VARCHAR", place="columns.case_id")) == (rounded == "doubted")


def test_long_ids_that_a_workbook_holds_as_numbers_are_doubted(read, con, sheet):
    ids = [float(f"12345678901{n}000") for n in [*range(1000, 1020), 1000]]
    read(sheet(lambda log: log.write_column("A1", ["id", *ids])), ["id"])
    assert "past the 15th digit" in check_rounding(con, "log", "id", "VARCHAR", place="columns.case_id")[0]


def test_a_path_from_windows_finds_its_files(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / "new.csv").touch()
    assert [part.label for part in find_parts(["logs\\*.csv"], tmp_path)] == ["logs/new.csv"]
