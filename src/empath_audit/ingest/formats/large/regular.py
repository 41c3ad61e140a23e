"""Copies the cells of a regular CSV file to Parquet, which is cheaper to fill and to scan than a table of text.

A file is regular if it can be split in only one way, and every line is a row of data. No judgement is passed on any
other: it is read as a small file is.
"""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from empath_audit import sql
from empath_audit.ingest.formats import view
from empath_audit.ingest.formats.large.measures import NotPlainError
from empath_audit.ingest.formats.large.splitter import IrregularError, Splitter
from empath_audit.ingest.formats.records import CsvDialect
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.formats.textfile import TextFile
from empath_audit.ingest.values.measures import Measure
from empath_audit.text import fold_name

_SQL = sql.macros("ingest/formats/padding")
_PLAIN = {"compression": "none", "write_statistics": False, "store_schema": False}


def read(request: view.Request, text: TextFile, layout: CsvDialect) -> SourceTable | None:
    """None if the file is not regular."""
    kept, copy = view.kept_positions(request, layout.header), request.copy
    if not (kept and copy) or layout.wrapped or text.has_bom or layout.delimiter not in ",;\t|":
        return None
    try:
        try:
            rows, padded = _write(text, Splitter(layout, kept, _measures(request, layout)), copy)
        except NotPlainError:
            rows, padded = _write(text, Splitter(layout, kept, {}), copy)
    except (IrregularError, pa.ArrowInvalid, UnicodeError):
        rows, padded = 0, set()
    if not rows or rows != text.lines - layout.lines:  # Arrow passes over empty lines
        copy.unlink(missing_ok=True)
        return None
    source = sql.render("ingest/formats/copied", rows=sql.parquet(copy))
    cells = {at: _SQL.cell(at) for at in padded}
    found = view.create_view(request, source, layout.header, rows=rows, cells=cells)
    return replace(found, lines=lambda numbers: {number: number + layout.lines for number in numbers})


def _measures(request: view.Request, layout: CsvDialect) -> dict[int, Measure]:
    """Text is compared where a name repeats, and in the last column, to see if the file was cut short."""
    return {
        at: measure
        for name, (at, *copies) in request.columns(layout.header).items()
        if (measure := request.options.measures.get(fold_name(name))) and not copies and at < len(layout.header) - 1
    }


def _write(text: TextFile, splitter: Splitter, copy: Path) -> tuple[int, set[int]]:
    """Returns the number of rows, and the columns that need trimming."""
    rows = 0
    with text.path.open("rb") as file:
        tables = splitter.tables(file)
        first = next(tables)
        with pq.ParquetWriter(copy, first.schema, use_dictionary=splitter.coded, **_PLAIN) as writer:
            for table in chain([first], tables):
                writer.write_table(table)
                rows += len(table)
    return rows, splitter.padded
