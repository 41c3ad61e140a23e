"""Reads a review sheet as a spreadsheet program saved it."""

import zipfile
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import fastexcel
import polars as pl

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.formats.files import read_file
from empath_audit.ingest.formats.limits import MAX_WORKBOOK_BYTES
from empath_audit.ingest.formats.registry import CSV, format_of
from empath_audit.ingest.formats.table import ReadOptions
from empath_audit.proposals.review.sheet import CHECK, COLUMNS, PREFIX
from empath_audit.prose import quoted
from empath_audit.text import fold, fold_name, tidy

MOST_ROWS = 100_000

_READ = (*COLUMNS, "case", CHECK)

Problem = tuple[int, str]  # with its row, as the spreadsheet numbers it


class SheetRow(NamedTuple):
    number: int
    item: str
    verdict: str
    case: str | None  # None if the sheet has no such column
    check: str
    ratings: tuple[str, ...]  # where several constructs are rated


def read_sheet(path: Path, label: str, ratings: Sequence[str] = ()) -> tuple[list[SheetRow], list[Problem]]:
    """And the rows that could not be split into cells. `ratings` are further headings that it must have."""
    read, needed = (*_READ, *ratings), (*COLUMNS, *ratings)
    with sql.scratch_connection() as (con, folder):
        if path.suffix.lower() == ".ods":
            path = _as_csv(path, label, folder / "sheet.csv")
        table = read_file(
            con, path, name="sheet", label=label, expected=read, only=False, options=ReadOptions(), scratch=folder
        )
        found = {name: [own for own in table.columns if fold_name(own) == fold_name(name)] for name in read}
        if missing := [quoted(name) for name, own in found.items() if len(own) > 1 or (name in needed and not own)]:
            raise DataError(
                f"{label} needs exactly one column headed {' and one headed '.join(missing)}. "
                "Send back the Queue sheet as it went out, with its headings."
            )
        if table.rows > MOST_ROWS:
            raise DataError(f"{label} has more than {MOST_ROWS:,} rows, so it is no review queue. Check the path.")
        texts = (f"coalesce({sql.quote_name(own[0])}::varchar, '')" if own else "null" for own in found.values())
        whole = f"concat({', '.join(map(sql.quote_name, table.columns))})" if format_of(path) == CSV else "''"
        cells = con.sql(f"select _row, {whole}, {', '.join(texts)} from sheet order by _row").fetchall()
        lines = table.lines([row for row, *_ in cells])
    starts = [lines.get(row, row) for row, *_ in cells]
    breaks = [0, *accumulate(text.count("\n") for _, text, *_ in cells)]

    def number(line: int) -> int:
        """A line break within a cell starts a new line of a CSV file, and no new row."""
        return line - breaks[bisect_left(starts, line)]

    rows = [
        SheetRow(
            number(line),
            fold(item).removeprefix(PREFIX),
            fold(verdict),
            case and tidy(case),
            fold(check or ""),
            tuple(map(fold, rated)),
        )
        for line, (_, _, item, verdict, case, check, *rated) in zip(starts, cells, strict=True)
    ]
    return rows, [(number(line), f"{reason}. Mend it, or save the sheet as .xlsx") for line, reason in table.malformed]


def _as_csv(path: Path, label: str, target: Path) -> Path:
    """The Queue sheet of an OpenDocument file, or else its first, with one line for each row."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise DataError(f"{label} is too large to be a review queue. Check the path.")
        book = fastexcel.read_excel(path)
        name = "Queue" if "Queue" in book.sheet_names else 0
        cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    except (OSError, zipfile.BadZipFile, fastexcel.FastExcelError):
        raise DataError(f"{label} cannot be read as a whole .ods file. Check the path, or save it as .xlsx.") from None
    cells.select(pl.all().str.replace_all(r"[\r\n]", " ")).write_csv(target, include_header=False)
    return target
