"""Copies the cells of a regular CSV file to Parquet, which is cheaper to fill and to scan than a table of text.

A file is regular if it can be split in only one way, and every line is a row of data. No judgement is passed on any
other: it is read as a small file is.
"""

from dataclasses import replace
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from empath_audit import sql
from empath_audit.ingest.formats import view
from empath_audit.ingest.formats.large.splitter import IrregularError, Splitter
from empath_audit.ingest.formats.records import CsvDialect
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.formats.textfile import TextFile

_SQL = sql.macros("ingest/formats/padding")
_PLAIN = {"compression": "none", "write_statistics": False, "store_schema": False}


def read(request: view.Request, text: TextFile, layout: CsvDialect) -> SourceTable | None:
    """None if the file is not regular."""
    kept, copy = view.kept_positions(request, layout.header), request.copy
    if not (kept and copy) or layout.wrapped or text.has_bom or layout.delimiter not in ",;\t|":
        return None
    splitter, rows = Splitter(layout, kept), 0
    try:
        with text.path.open("rb") as file:
            tables = splitter.tables(file)
            first = next(tables)
            with pq.ParquetWriter(copy, first.schema, use_dictionary=splitter.coded, **_PLAIN) as writer:
                for table in chain([first], tables):
                    writer.write_table(table)
                    rows += len(table)
    except (IrregularError, pa.ArrowInvalid, UnicodeError):
        rows = 0
    if not rows or rows != text.lines - layout.lines:  # Arrow passes over empty lines
        copy.unlink(missing_ok=True)
        return None
    source = sql.render("ingest/formats/copied", rows=sql.parquet(copy))
    cells = {at: _SQL.cell(at) for at in splitter.padded}
    found = view.create_view(request, source, layout.header, rows=rows, cells=cells)
    return replace(found, lines=lambda numbers: {number: number + layout.lines for number in numbers})
