"""CSV and TSV. DuckDB reads a regular file directly; any other is first rewritten as a regular one."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import duckdb

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.formats import margins, text_edits, view
from empath_audit.ingest.formats.header import find_header, is_figure, own_header, wrong_width
from empath_audit.ingest.formats.limits import HEADER_ROWS, MAX_COLUMNS, MAX_ROW_BYTES, check_columns, row_too_long
from empath_audit.ingest.formats.records import CsvDialect, Rewriter, unclosed_quote
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.formats.textfile import TextFile, text_reader
from empath_audit.text import fold_name

_DELIMITERS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=([^"\n])"?[,;\t]*\n', re.IGNORECASE)  # Excel's way to name the delimiter
_WRAPPED = re.compile(r'="(.*)"', re.DOTALL)
_LARGE_BYTES = 10_000_000
_TAB = ("tab", "\\t")


@text_reader
def read(request: view.Request, text: TextFile) -> SourceTable:
    text, layout, warnings = without_margins(request, text)
    return replace(_read_rows(request, text, layout), warnings=warnings) if layout else view.empty(request)


def without_margins(request: view.Request, text: TextFile) -> tuple[TextFile, CsvDialect | None, tuple[str, ...]]:
    """The text to read, its layout unless it is blank, and warnings about its first and last rows."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    layout = _layout(request, text, request.options.delimiter)
    if layout is None:
        return text, None, ()
    check_columns(len(layout.header), request.label)
    if layout.aligned:
        text = text_edits.without_alignment(text)
    layout, head = _past_labels(text, layout, declared=bool(request.options.header))
    text, foot = text_edits.without_summary(text, layout)
    return text, layout, (*head.warnings(request.label), *foot.warnings(request.label))


def _past_labels(text: TextFile, layout: CsvDialect, *, declared: bool) -> tuple[CsvDialect, margins.Margin]:
    with text.open() as file:
        records = []
        with suppress(csv.Error):  # a quote that is never closed is reported with the rows
            for record in islice(_records(islice(file, layout.lines, None), layout.delimiter), HEADER_ROWS):
                records.append(record)
    margin = margins.under_header([cells for cells, _ in records], declared=declared)
    return replace(layout, lines=layout.lines + records[margin.rows - 1][1]) if margin.rows else layout, margin


def _records(lines: Iterable[str], delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Each with the line on which it ends."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")
    return ((cells[: MAX_COLUMNS + 1], reader.line_num) for cells in reader)


def read_regular(request: view.Request, text: TextFile, layout: CsvDialect) -> SourceTable | None:
    with suppress(duckdb.InvalidInputException):
        # One record for each line proves that no row was dropped, or swallowed by a quote.
        below = text.lines - layout.lines
        if not text.padded_quotes and _store(request, text.path, layout, skip=layout.lines) == below:
            return view.create_cells_view(request, layout.header, lambda at: {n: n + layout.lines for n in at})
    return None


def _read_rows(request: view.Request, text: TextFile, layout: CsvDialect) -> SourceTable:
    if text.path.stat().st_size >= _LARGE_BYTES and not text.padded_quotes:
        from empath_audit.ingest.formats.large import regular  # small files are spared its imports

        if table := regular.read(request, text, layout):
            return table
    if table := read_regular(request, text, layout):
        return table
    rewriter = Rewriter(layout, request.label)
    rewritten = text.scratch / "regular"
    with text.open() as source, rewritten.open("w", encoding="utf-8", newline="\n") as target:
        rewriter.rewrite(source, target)
    if _store(request, rewritten, layout, skip=1) != rewriter.records:
        raise DataError(f"{request.label}: its quotes do not show where each row ends. Export it again as CSV.")
    table = view.create_cells_view(request, layout.header, rewriter.locate)
    return replace(table, malformed=tuple(sorted((*rewriter.malformed, *table.malformed))))


def _store(request: view.Request, path: Path, layout: CsvDialect, *, skip: int) -> int:
    source = sql.render(
        "ingest/formats/csv",
        path=sql.literal_path(path),
        width=len(layout.header),
        delimiter=layout.delimiter,
        wrapped=layout.wrapped,
        skip=skip,
        max_row=MAX_ROW_BYTES,
    )
    return view.store_cells(request, source, layout.header)


def _layout(request: view.Request, text: TextFile, declared: str | None) -> CsvDialect | None:
    """The delimiter and header that best explain the first lines. None if the file is blank."""
    with text.open() as file:
        lines = list(islice(file, HEADER_ROWS))
    start = "".join(lines)
    if not start.strip() and text.holds_more_than(""):
        raise DataError(f"{request.label} has no header in its first {HEADER_ROWS} lines. Remove the blank ones.")
    if start.count("\0") * 3 > len(start) > 0:
        raise DataError(
            f"{request.label} is not text, or is UTF-16 with no byte-order mark. "
            "Save it as UTF-8, or declare `encoding: utf-16-le`."
        )
    if start.lstrip().startswith(('{"', "[{", "[\n", "{\n", "<!", "<?xml", "<html", "<table")):
        raise DataError(f"{request.label} holds JSON, HTML or XML, and not CSV. Export it as CSV, or name JSON .json.")
    named = _SEP_LINE.match(start)
    known = dict.fromkeys(_DELIMITERS + (named[1] if named else ""))
    delimiters = [_declared(declared, request.label)] if declared else [d for d in known if d in start]
    try:
        if request.options.header:
            return _declared_layout(request, lines, delimiters if declared else [*delimiters, " "], bool(named))
        options = [option for d in delimiters or "," if (option := _try_delimiter(request, lines, d))]
    except csv.Error:
        raise row_too_long(request.label, 1 + lines.index(max(lines, key=len))) from None
    if len(options) < len(delimiters or ","):  # nothing but delimiters
        return None
    (matches, *_), layout = max(options, key=lambda option: option[0])
    inside = set(map(fold_name, re.split(f"[{_DELIMITERS}]", layout.header[0].replace('"', ""))))
    if not (matches or declared or layout.header[1:]) and len(inside & set(map(fold_name, request.expected))) > 1:
        raise DataError(
            f"{request.label}: each row is one quoted cell, as when a spreadsheet opens a file with the wrong "
            "delimiter and saves it. Use the original file, or split the column and save it again."
        )
    for name in layout.header:  # a name can wrap, but not around rows
        if "\n" in name and name.count(layout.delimiter) >= max(1, len(layout.header) - 1):
            raise unclosed_quote(request.label, max(1, layout.lines - name.count("\n")))
    return layout


def _declared_layout(
    request: view.Request, lines: Sequence[str], delimiters: Sequence[str], sep_line: bool
) -> CsvDialect | None:
    """Under the first delimiter that splits the most rows into as many cells as `header` has names."""
    names, options = request.options.header, []
    for delimiter, aligned in [(one, False) for one in delimiters] + [(" ", True)] * (" " in delimiters):
        records = list(_records(map(text_edits.single_spaced, lines) if aligned else lines, delimiter))[sep_line:]
        rows = [cells for cells, _ in records if "".join(cells).strip()]
        trailing = not any(len(cells) == len(names) for cells in rows)
        widths = Counter(len(cells) - (trailing and len(cells) > len(names) and not cells[-1]) for cells in rows)
        options.append((widths, records, CsvDialect(delimiter, names, int(sep_line), trailing, False, aligned)))
    widths, records, layout = max(options, key=lambda option: option[0][len(names)])
    if not options[0][0]:
        return None
    if 2 * widths[len(names)] < widths.total() or not widths:
        raise wrong_width(request.label, names, options[0][0].most_common(1)[0][0])
    own = own_header([cells for cells, _ in records], names, request.label)
    return layout if own is None else replace(layout, lines=records[own][1])


def _declared(delimiter: str, label: str) -> str:
    if delimiter.lower() in _TAB:
        return "\t"
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise SettingsError(f'{label}: `delimiter` must be one character, such as ";", or the word tab.')
    return delimiter


def _try_delimiter(
    request: view.Request, lines: Sequence[str], delimiter: str
) -> tuple[tuple[int, ...], CsvDialect] | None:
    """The layout under one delimiter, after a rank that is higher the better it fits."""
    records = list(_records(lines, delimiter))
    unwrapped = [[_WRAPPED.sub(r"\1", cell) if cell[:1] == "=" else cell for cell in cells] for cells, _ in records]
    found = find_header(unwrapped, request.expected)
    if found is None:
        return None
    header, line = unwrapped[found.index], records[found.index][1]
    below = [cells for cells, _ in records[found.index + 1 :] if any(cells)]
    trailing = sum(len(cells) > len(header) and not any(cells[len(header) :]) for cells in below)
    fitting = trailing + sum(len(cells) == len(header) for cells in below)
    splits = len(header) > 1 and 2 * fitting >= len(below) and not all(map(is_figure, header))
    wrapped = (
        len(header) > 1 and bool(below) and all(_WRAPPED.fullmatch(cell) for cells in below for cell in cells if cell)
    )
    layout = CsvDialect(
        delimiter, header, line, trailing_delimiters=trailing > 0 and trailing == fitting, wrapped=wrapped
    )
    return (found.matches, splits, fitting, len(header)), layout
