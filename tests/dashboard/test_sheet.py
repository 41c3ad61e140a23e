"""The queue as a spreadsheet, and the ways in which it comes back."""

import os
import re
import zipfile

import polars as pl
import pytest
import xlsxwriter

from empath_audit.cli import main
from empath_audit.proposals.review.mangling import could_become
from support.dashboard import verdicts

EXPECTED = {("case-000003", "approve", 1, "Ada"), ("case-000002", "decline", 1, "Ada"), ("case-000001", None, 1, "Ada")}


@pytest.fixture
def review(project, settings):
    return lambda *flags: main(["review", "-c", str(project.config), *map(str, flags)])


@pytest.fixture
def filled(review, tmp_path):
    """A blind sheet's rows, with three verdicts as people type them."""
    assert review("--out", tmp_path / "blind.xlsx", "--blind") == 0
    sheet = pl.read_excel(tmp_path / "blind.xlsx", drop_empty_cols=False)
    return sheet.with_columns(verdict=pl.Series(["APPROVE", " Decline ", "Cannot tell", None]))


def contents(path):
    with zipfile.ZipFile(path) as book:
        return "".join(book.read(name).decode() for name in book.namelist() if re.search("sheet|Strings", name))


def test_no_cell_is_a_formula_and_a_blind_sheet_tells_nothing(review, filled, tmp_path):
    assert review("--out", tmp_path / "open.xlsx") == 0
    blind, opened = contents(tmp_path / "blind.xlsx"), contents(tmp_path / "open.xlsx")
    for telling in ("=TELLING(rationale)", "TELLING pattern", "TELLING term: -0.87", "0.4321", "at random"):
        assert telling in opened
        assert telling not in blind
    assert "=HYPERLINK" in blind
    assert not re.search("<f[ >]|<hyperlink", blind + opened)


@pytest.mark.parametrize("form", ["xlsx", "csv", "semicolons", "utf-16"])
def test_it_comes_back_as_people_save_it_and_twice_adds_nothing(review, filled, settings, tmp_path, form, capsys):
    settings.paths.queue.unlink()  # runs have moved on since it was sent
    rows = pl.concat([filled.reverse()[:2], filled.clear(2), filled.reverse()[2:]]).rename(str.title)
    path = tmp_path / ("back.xlsx" if form == "xlsx" else "back.csv")
    if form == "xlsx":
        with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([["My review"], [], rows.columns[::-1], *(row[::-1] for row in rows.rows())]):
                sheet.write_row(number, 0, row)
    else:
        text = rows.write_csv(separator={"csv": ",", "semicolons": ";", "utf-16": "\t"}[form], line_terminator="\r\n")
        path.write_bytes(text.encode("utf-16" if form == "utf-16" else "utf-8-sig"))
    assert [review("--in", path, "--by", name) for name in ("Ada", "ada")] == [0, 0]
    assert "Added 0 verdicts for the next run; 3 already recorded, 1 left blank" in capsys.readouterr().out
    assert sorted(verdicts(settings), key=str) == sorted(EXPECTED, key=str)


def test_a_bad_cell_is_named_by_row_and_loses_nothing(review, filled, settings, tmp_path, capsys):
    path = tmp_path / "back.csv"
    filled = filled.with_columns(pl.lit("Three\nlines\n").alias("case text"))
    mistyped = filled.with_columns(pl.col("verdict").replace(" Decline ", "ask Mrs Smith"))
    pl.concat([filled.clear(1), mistyped, filled[:1].with_columns(verdict=pl.lit("decline"))]).write_csv(path)
    assert review("--in", path, "--by", "Ada") == 1
    message = capsys.readouterr().err
    assert "row 3: rows 3 and 7 give one item different verdicts" in message
    assert "row 4: the verdict is not understood" in message
    assert "Smith" not in message
    assert len(verdicts(settings)) == 1
    filled.write_csv(path)
    assert review("--in", path, "--by", "Ada") == 0
    assert set(verdicts(settings)) == EXPECTED


def test_an_old_sheet_does_not_undo_a_later_verdict(review, filled, settings, tmp_path):
    filled.write_csv(tmp_path / "old.csv")
    filled[:1].with_columns(verdict=pl.lit("decline")).write_csv(tmp_path / "new.csv")
    assert [review("--in", tmp_path / f"{name}.csv", "--by", "Ada") for name in ("old", "new", "old")] == [0, 0, 1]
    assert [row[1] for row in verdicts(settings) if row[0] == "case-000003"] == ["approve", "decline"]


def test_nothing_is_blind_once_an_open_sheet_is_out(review, filled, settings, tmp_path):
    review("--out", tmp_path / "open.xlsx")
    filled.write_csv(tmp_path / "back.csv")
    review("--in", tmp_path / "back.csv", "--by", "Ada")
    assert [row[2] for row in verdicts(settings)] == [0, 0, 0]


@pytest.mark.slow
def test_an_erased_case_does_not_come_back(review, filled, settings, project, tmp_path, capsys):
    assert main(["erase", "-c", str(project.config), "--case", "case-000003", "--yes"]) == 0
    filled.write_csv(tmp_path / "back.csv")
    assert review("--in", tmp_path / "back.csv", "--by", "Ada") == 1
    assert re.search("row 2: .* erased", capsys.readouterr().err)
    assert {row[0] for row in verdicts(settings)} == {"case-000001", "case-000002"}


def test_a_sheet_is_not_overwritten_published_or_guessed_at(review, filled, project, tmp_path, capsys):
    for path in (tmp_path / "blind.xlsx", project.output / "queue.xlsx", tmp_path / "queue.csv"):
        assert review("--out", path) == 2
    assert review("--in", tmp_path / "blind.xlsx") == 2
    assert review("--in", tmp_path / "blind.xlsx", "--by", "Ada") == 0
    filled.drop("item").write_csv(tmp_path / "back.csv")
    assert review("--in", tmp_path / "back.csv", "--by", "Ada") == 1
    assert "one column headed “item”" in capsys.readouterr().err


def on_first_case(settings):
    return [row[1] for row in verdicts(settings) if row[0] == "case-000003"]


@pytest.mark.parametrize("dropped", [[], ["item check"]], ids=["today's", "an earlier release's"])
def test_a_sheet_does_not_undo_a_verdict_from_the_dashboard(review, filled, settings, visitor, tmp_path, dropped):
    visitor.enter("ADA")
    visitor.send_form("/review/06e1", name="ADA", verdict="0")
    filled.drop(dropped, strict=False).write_csv(tmp_path / "old.csv")
    assert review("--in", tmp_path / "old.csv", "--by", "Ada") == 1
    assert on_first_case(settings) == ["decline"] and len(verdicts(settings)) == 3


def test_only_a_later_sheet_or_a_later_copy_changes_a_verdict(review, filled, settings, tmp_path, capsys):
    def send(rows, verdict, saved):
        rows[:1].with_columns(verdict=pl.lit(verdict)).write_csv(path := tmp_path / "back.csv")
        os.utime(path, (saved, saved))
        return review("--in", path, "--by", "Ada")

    assert [send(filled, "approve", 200), send(filled, "decline", 100), send(filled, "decline", 300)] == [0, 1, 0]
    assert capsys.readouterr().out.count("This changes your verdict on 1 case.") == 1
    review("--out", tmp_path / "later.xlsx", "--blind")
    later = pl.read_excel(tmp_path / "later.xlsx", drop_empty_cols=False)
    assert [send(later, "approve", 400), send(filled, "cannot tell", 500)] == [0, 1]
    assert on_first_case(settings) == ["approve", "decline", "approve"]


@pytest.mark.parametrize(("column", "dropped"), [("item", []), ("case", []), ("item", ["item check"])])
def test_a_column_that_was_sorted_alone_adds_nothing(review, filled, settings, tmp_path, capsys, column, dropped):
    filled.drop(dropped, strict=False).with_columns(pl.col(column).reverse()).write_csv(tmp_path / "back.csv")
    assert review("--in", tmp_path / "back.csv", "--by", "Ada") == 1
    assert capsys.readouterr().err.count("sorted alone") == 3 and verdicts(settings) == []


def test_long_ids_that_a_spreadsheet_made_alike_need_the_check_column(review, settings, tmp_path, capsys):
    queue = pl.read_parquet(settings.paths.queue)
    queue.with_columns(pl.col("case_id").str.replace("case-", "123456789012")).write_parquet(settings.paths.queue)
    review("--out", tmp_path / "out.xlsx", "--blind")
    rows = pl.read_excel(tmp_path / "out.xlsx").with_columns(verdict=pl.lit("approve"), case=pl.lit("1.23457E+17"))
    for sheet, status in [(rows.with_columns(pl.col("item").reverse()), 1), (rows.drop("item check"), 1), (rows, 0)]:
        assert verdicts(settings) == []
        sheet.write_csv(tmp_path / "back.csv")
        assert review("--in", tmp_path / "back.csv", "--by", "Ada") == status
    assert len(verdicts(settings)) == 4 and "no longer be told from another" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("case_id", "mangled", "another"),
    [
        ("00123", "123", "124"),
        ("1e5", "1.00E+05", "1.01E+05"),
        ("1e5", "100,000", "100001"),
        ("123456789012345678", "1,23457E+17", "1,23458E+17"),
        ("123456789012345678", "123456789012345000", "123456789012347000"),
        ("1.10", "1,1", "1.2"),
        ("=abc", "#NAME?", "=abd"),
        ("+4420", "4420", "4421"),
        ("1-2", "02-Jan", "03-Jan"),
        ("2026-01-02", "1/2/26", "1/3/26"),
        ("MARCH1", "2026-03-01 00:00:00", "2026-04-01 00:00:00"),
        ("true", "TRUE", "FALSE"),
    ],
)
def test_what_a_spreadsheet_makes_of_an_id_is_told_from_another_id(case_id, mangled, another):
    assert could_become(case_id, mangled) and not could_become(case_id, another)


def test_an_override_s_reason_is_never_shown_blind(review, project, settings, tmp_path):
    project.configure({"override_reason": "age", "unit": "sex"}, features=["age"])
    assert review("--out", tmp_path / "blind.xlsx", "--blind") == 0
    assert [name for name in pl.read_excel(tmp_path / "blind.xlsx").columns if ":" in name] == ["group: sex"]
