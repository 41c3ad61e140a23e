"""Files with no header, or with rows above and below the cases."""

import csv
import io

import pytest
import xlsxwriter

from empath_audit import SettingsError, audit
from support.logs import settings, write

NAMES = ("id", "band", "tool", "person")
CASES = [(f"c{n}", "AB"[n % 2], str(1 + n % 5), str(1 + n % 4)) for n in range(12)]
QUESTIONS = ("Response ID", "Which band?", "What did\nthe tool say?", "And you?")
IMPORT_IDS = tuple(f'{{"ImportId":"QID{n}"}}' for n in range(4))
BLANK = ("",) * 4


@pytest.fixture(params=["csv", "xlsx"])
def table_of(request, read, tmp_path):
    def table_of(rows, **options):
        if request.param == "csv":
            csv.writer(text := io.StringIO()).writerows(rows)
            return read(text.getvalue(), NAMES, **options)
        with xlsxwriter.Workbook(tmp_path / "log.xlsx") as book:
            sheet = book.add_worksheet()
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
        return read(tmp_path / "log.xlsx", NAMES, **options)

    return table_of


@pytest.mark.parametrize("top", [[], [NAMES], [("ID", "group", "Tool ", "person")]])
def test_a_declared_header_gains_and_loses_no_row(table_of, cells, top):
    table = table_of([*top, *CASES], header=NAMES)
    assert (tuple(table.columns), cells(table), table.warnings) == (NAMES, CASES, ())
    assert table.lines([1]) == {1: 1 + len(top)}


@pytest.mark.parametrize("line", ["{} {} {} {}", "  {:<4} {}   {}\t{} ", "{}, {}, {}, {}", "{};{};{};{};"])
def test_the_delimiter_is_the_one_that_fits_the_declared_header(read, cells, line):
    assert cells(read("".join(line.format(*case) + "\n" for case in CASES), file="log.data", header=NAMES)) == CASES


def test_a_title_is_no_case_where_there_is_no_header(table_of, cells):
    table = table_of([("March results", "", "", ""), BLANK, *CASES], header=NAMES)
    assert (cells(table), "as a title" in table.warnings[0]) == (CASES, True)


def test_a_header_that_does_not_fit_is_refused(table_of):
    for names in (NAMES[:3], (*NAMES, "more")):
        with pytest.raises(SettingsError, match=f"`header` gives {len(names)} names, but its rows have 4 cells"):
            table_of(CASES, header=names)
    with pytest.raises(SettingsError, match="another order"):
        table_of([("id", "band", "person", "tool"), *CASES], header=NAMES)


@pytest.mark.parametrize(
    "labels",
    [
        [QUESTIONS, IMPORT_IDS],
        [IMPORT_IDS],
        [QUESTIONS],
        [("", "Response", "Response", "Open-Ended Response")],
        [("Record ID", "Band", "Tool", "Clinician")],
    ],
)
def test_a_survey_tools_header_rows_are_set_aside_and_named(table_of, cells, labels):
    table = table_of([NAMES, *labels, *CASES])
    assert (cells(table), len(table.warnings), "set aside" in table.warnings[0]) == (CASES, 1, True)


@pytest.mark.parametrize(
    "first", [("c99", "Not given", "refused", "not yet"), ("pilot", "C", "pending", "pending"), ("x", "C", "NA", "n/a")]
)
def test_an_unusual_first_case_stays(table_of, cells, first):
    table = table_of([NAMES, first, *CASES])
    assert (cells(table), table.warnings) == ([first, *CASES], ())


@pytest.mark.parametrize(
    ("foot", "named"),
    [
        ([BLANK, ("Average", "", "2.8", "2.5"), ("SD", "", "1.4", "1.1")], "“Average” and “SD”"),
        ([("Total:", "12", "33", "30"), BLANK, ("Max", "", "5", "4"), BLANK], "“Total” and “Max”"),
        ([("", "Mean score", "2.8", "#DIV/0!")], "“Mean”"),
        ([BLANK, ("n", "12")], "“n”"),
        ([("Total", "", "33", "30"), BLANK, ("Source: payroll",)], "“Total” at its foot, and 1 note below"),
    ],
)
def test_summary_rows_are_set_aside_and_named(table_of, cells, foot, named):
    table = table_of([NAMES, *CASES, *foot])
    assert (cells(table), table.malformed) == (CASES, ())
    assert ["set aside" in warning and named in warning for warning in table.warnings] == [True]


def test_a_case_with_such_a_name_stays(table_of, cells):
    header = ("id", "tool", "person")
    pupils = [("Total", "1", "2"), ("Ann", "3", "3"), ("Bo", "2", "1"), ("Max", "2", "3")]
    table = table_of([header, *pupils, ("Average", "2", "2.25")])
    assert (cells(table), "read like any other: the row “Max”" in table.warnings[0]) == (pupils, True)
    grades = [("Good", "1", "2"), ("Average", "2", "2"), ("Poor", "3", "1"), ("Average", "0.5", "7")]
    table = table_of([header, *grades])
    assert (cells(table), table.warnings) == (grades, ())


def test_a_summary_row_is_no_bad_row(tmp_path):
    path = write(tmp_path / "log.csv", "id;human;model\n1;approve;approve\n2;approve;decline\nTotal;2;2")
    result = audit(path, settings(max_bad_share=0))
    assert (result.rows["read"], result.rows["accepted"], "“Total”" in result.warnings[0]) == (2, 2, True)


@pytest.mark.parametrize("name", ["Total knee replacement", "Mean Creek", "Max"])
def test_a_new_score_does_not_make_a_case_a_summary(table_of, cells, name):
    cases = [("Bypass", "0.12", "1"), ("Graft", "0.93", "0"), ("Stent", "0.4", "1"), (name, "0.77", "0")]
    table = table_of([("id", "tool", "person"), *cases, ("Mean score", "0.555", "0.5")])
    assert (cells(table), ["set aside" in warning for warning in table.warnings]) == (cases, [False, True])


def test_a_first_case_whose_text_is_a_question_stays(table_of, cells):
    cases = [("Was ist das?", "de", "bad", "bad"), *((f"Define {word}", "en", "good", "good") for word in "abcdef")]
    table = table_of([NAMES, *cases])
    assert (cells(table), table.warnings) == (cases, ())


def test_a_last_case_with_one_cell_stays(table_of, cells):
    table = table_of([NAMES, *CASES, ("c12", "", "", "")])
    assert (cells(table)[-1], table.warnings) == (("c12", None, None, None), ())
