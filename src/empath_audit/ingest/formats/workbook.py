"""Excel workbooks: one sheet, every cell as text."""

import zipfile
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import ParseError

import fastexcel
import polars as pl

from empath_audit.errors import DataError
from empath_audit.ingest.formats import margins, view
from empath_audit.ingest.formats.header import Header, find_header, own_header, wrong_width
from empath_audit.ingest.formats.limits import HEADER_ROWS, MAX_SHEET_CELLS, check_columns
from empath_audit.ingest.formats.sheet_parts import Outline, outlines
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.text import fold_name


def read(request: view.Request, path: Path) -> SourceTable:
    sheet = request.options.sheet
    try:
        sheets = outlines(path, request.label)
        book = fastexcel.read_excel(path)
        name = _named_sheet(book, sheet, request.label) if sheet else _likeliest_sheet(book, request)
        cells, left = (pl.DataFrame(), 0) if name is None else _cells(book, name, request)
    except (zipfile.BadZipFile, KeyError, ParseError, RuntimeError, fastexcel.FastExcelError):
        raise DataError(
            f"{request.label} is not a whole xlsx workbook, or has a password. "
            "Open it in Excel and save it as .xlsx without a password, or as CSV."
        ) from None
    found = _header(cells, request)
    if found is None:
        return view.empty(request)
    header, last = [cell or "" for cell in cells.row(found.index)], found.index  # the last row above the data
    if names := request.options.header:
        if cells.width != len(names):
            raise wrong_width(request.label, names, cells.width)
        own = own_header(_rows(cells.head(found.index + HEADER_ROWS)), names, request.label)
        header, last = list(names), _first_filled(cells) - 1 if own is None else own
    head = margins.under_header(_rows(cells.slice(last + 1, HEADER_ROWS)), declared=bool(names))
    last += head.rows
    foot = margins.at_foot(_rows(cells.slice(last + 1).tail(margins.FOOT_ROWS)))
    cells = cells.head(cells.height - foot.rows)
    outline = sheets.get(name or "", Outline())
    _refuse_uncomputed(request, header, outline, range(last + 1, cells.height if foot.rows else MAX_SHEET_CELLS), left)
    cells = _unmerged(cells, outline, last, left)
    body = cells.slice(last + 1).select(_without_unused_parts(pl.col(at)).fill_null("") for at in cells.columns)
    view.store_cells(request, view.register(request, body.to_arrow()), header)
    view.unregister(request.con, request.name)
    table = view.create_cells_view(request, header, lambda records: {at: at + last + 1 for at in records})

    def holds_dates(column: str) -> bool:
        dates = book.load_sheet(name or "", header_row=None, skip_rows=0, dtypes="datetime").to_polars()
        at = request.columns(header).get(column)
        return bool(at and dates[last + 1 : cells.height, at[0]].count())

    warnings = (*head.warnings(request.label), *foot.warnings(request.label))
    return replace(table, warnings=warnings, holds_dates=holds_dates)


def _rows(cells: pl.DataFrame) -> list[tuple[str, ...]]:
    return cells.fill_null("").rows()


def _first_filled(cells: pl.DataFrame) -> int:
    return (cells.select(pl.any_horizontal(pl.all().is_not_null()).arg_max()).item() if cells.width else 0) or 0


def _refuse_uncomputed(request: view.Request, header: list[str], outline: Outline, data: range, left: int) -> None:
    for name, positions in replace(request, only=True).columns(header).items():
        if any(row in data for at in positions for row in outline.uncomputed.get(left + at, ())):
            raise DataError(
                f"{request.label}: column {name!r} holds formulas whose results were never computed. "
                "Open the workbook in a spreadsheet program, recalculate it and save it."
            )


def _unmerged(cells: pl.DataFrame, outline: Outline, below: int, left: int) -> pl.DataFrame:
    """A merged cell is stored in its first row and column alone, though it is shown across them all."""
    filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_list() if outline.merged else []
    copies: dict[int, dict[int, str]] = {}
    for rows, across in outline.merged:
        columns = range(across.start - left, across.stop - left)
        # One that runs across a row from the table's edge is a caption, such as Total.
        caption = len(rows) == 1 and columns.start == 0
        if rows and columns and below < rows[0] < cells.height and 0 <= columns[0] < cells.width and not caption:
            value = cells.item(rows[0], columns[0])
            shown = dict.fromkeys((row for row in rows[: cells.height - rows[0]] if filled[row]), value)
            for at in columns[: cells.width - columns[0]] if value is not None else ():
                copies.setdefault(at, {}).update(shown)
    return cells.with_columns(cells[:, at].clone().scatter([*new], [*new.values()]) for at, new in copies.items())


def _named_sheet(book: fastexcel.ExcelReader, sheet: str, label: str) -> str:
    for name in sorted(book.sheet_names, key=lambda name: name != sheet):
        if fold_name(name) == fold_name(sheet):
            return name
    raise DataError(f"{label} has no sheet {sheet!r}. Set `sheet` to one of {_listed(book.sheet_names)}.")


def _likeliest_sheet(book: fastexcel.ExcelReader, request: view.Request) -> str | None:
    """The sheet that holds the most expected columns, a visible one first; with none expected, the longest."""
    if len(book.sheet_names) == 1:
        return book.sheet_names[0]
    ranks = {}
    for name in book.sheet_names:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=HEADER_ROWS, dtypes="string")
        if found := _header(sheet.to_polars(), request):
            ranks[name] = (found.matches, sheet.visible == "visible", 0 if request.expected else sheet.total_height)
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) > 1 and request.expected:
        raise DataError(
            f"{request.label}: the sheets {_listed(best)} fit the settings equally well. Name one under `sheet`."
        )
    return best[0] if best else None


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))


def _header(cells: pl.DataFrame, request: view.Request) -> Header | None:
    above = _first_filled(cells)
    found = find_header(_rows(cells.slice(above, HEADER_ROWS)), request.expected)
    return found and Header(found.index + above, found.matches)


def _cells(book: fastexcel.ExcelReader, name: str, request: view.Request) -> tuple[pl.DataFrame, int]:
    """The sheet from its first row on, in columns `c0`, `c1`..., and how many empty columns lie to their left."""
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    check_columns(sheet.width, request.label)
    if not sheet.width:
        return pl.DataFrame(), 0
    left = sheet.selected_columns[0].absolute_index
    batch, errors = sheet.to_arrow_with_errors()
    del sheet
    texts = pl.DataFrame(batch).get_columns()
    # A failed formula would otherwise pass for a blank.
    failed: dict[tuple[int, str], list[int]] = {}
    for error in errors.errors if errors else ():
        row, column = error.offset_position
        failed.setdefault((column, "#N/A" if "Error(NA)" in error.detail else "#ERROR"), []).append(row)
    for (column, word), rows in failed.items():
        texts[column] = texts[column].scatter(rows, word)
    numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars().get_columns()
    texts = [_unrounded(*pair) for pair in zip(texts, numbers, strict=True)]
    if request.comma:  # fastexcel makes a number of the text 1.234 too, but a boolean only of a true number
        typed = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="boolean").to_polars().get_columns()
        texts = [
            text.zip_with(truth.is_null(), text.str.replace(".", ",", literal=True))
            for text, truth in zip(texts, typed, strict=True)
        ]
    return pl.DataFrame({f"c{at}": text for at, text in enumerate(texts)}), left


def _unrounded(text: pl.Series, number: pl.Series) -> pl.Series:
    """fastexcel rounds a number to nine decimals when it makes text of it. Restore the 15 digits that Excel keeps."""
    rounded = (text.cast(pl.Float64, strict=False) != number).arg_true()
    return text.scatter(rounded, [f"{value:.15g}" for value in number.gather(rounded)]) if len(rounded) else text


def _without_unused_parts(cell: pl.Expr) -> pl.Expr:
    """Excel has no dates without times or times without dates: drop the part that a column does not use."""
    dates_only = cell.str.ends_with(" 00:00:00").sum() == cell.str.contains(r"^\d{4}-\d\d-\d\d \d").sum()
    return pl.when(dates_only).then(cell.str.strip_suffix(" 00:00:00")).otherwise(cell).str.strip_prefix("1899-12-31 ")
