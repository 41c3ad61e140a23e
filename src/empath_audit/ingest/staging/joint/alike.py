"""Finds the small files that are laid out alike, and reads them in one scan."""

import csv
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.formats import delimited, json_files, view
from empath_audit.ingest.formats.files import checked_format
from empath_audit.ingest.formats.records import CsvDialect
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.formats.textfile import TextFile, as_utf8
from empath_audit.text import fold_name

#: Past either, a file's rows cost more than its own statements do.
MOST_BYTES, MOST_ROWS = 1_000_000, 100_000

_VIRTUAL = {"file_index", "file_row_number"}  # DuckDB's own columns, which a file's would hide


@dataclass(frozen=True)
class SmallFile:
    part: Part
    format: str
    header: tuple[str, ...]
    rows: int
    layout: tuple[Any, ...] = ()  # whatever else files must share
    dialect: CsvDialect | None = None
    head: bytes = b""  # of a text file, up to the end of its header
    body: bytes = b""  # a line for each row

    def lines(self, rows: Collection[int]) -> dict[int, int]:
        return {row: row + (self.dialect.lines if self.dialect else 0) for row in rows}


def examine(request: view.Request, part: Part) -> SmallFile | None:
    """None unless it is small and regular."""
    path = part.path
    assert path and request.scratch
    try:
        if not 0 < path.stat().st_size <= MOST_BYTES:
            return None
        with path.open("rb") as file:
            kind = checked_format(path, file.read(16), part.label)
        if kind.title == "Parquet":
            found = _parquet(part, path)
        elif kind.title in ("CSV", "JSON Lines") and not kind.incidental:
            text, doubt = as_utf8(path, part.label, request.options.encoding, request.scratch, ())
            if doubt or text.has_bom or text.path.stat().st_size > MOST_BYTES:
                return None
            found = _delimited(request, part, text) if kind.title == "CSV" else _json_lines(part, text)
        else:
            return None
    except Exception:  # the same fault is met again, and explained, when it is read alone
        return None
    return found if found and 0 < found.rows <= MOST_ROWS else None


def _parquet(part: Part, path: Path) -> SmallFile | None:
    import pyarrow.parquet as pq  # an audit of other files is spared this import

    with path.open("rb") as handle, pq.ParquetFile(handle) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
        stored = str(file.schema).partition("\n")[2]  # the first line is the object's address
    if _VIRTUAL.intersection(map(fold_name, schema.names)):
        return None
    return SmallFile(part, "parquet", tuple(schema.names), rows, (schema.remove_metadata(), stored))


def _delimited(request: view.Request, part: Part, text: TextFile) -> SmallFile | None:
    text, dialect, doubts = delimited.without_margins(request, text)
    content = text.path.read_bytes()
    end = b"\r\n" if b"\r" in content else b"\n"
    one_end = end == b"\n" or content.count(b"\r") == content.count(b"\n") == content.count(end)
    if not dialect or dialect.aligned or doubts or text.padded_quotes or not one_end:
        return None
    *above, rest = content.split(end, dialect.lines)
    body, rows, width = rest.rstrip(b"\r\n") + end, text.lines - dialect.lines, len(dialect.header)
    records = csv.reader(body.decode().split(end.decode())[:-1], delimiter=dialect.delimiter, strict=True)
    if width < 2 or list(map(len, records)) != [width] * rows:
        return None
    head = end.join([*above, b""])
    layout = head, end, dialect.delimiter, dialect.wrapped
    return SmallFile(part, "csv", tuple(dialect.header), rows, layout, dialect, head, body)


def _json_lines(part: Part, text: TextFile) -> SmallFile | None:
    body = text.path.read_bytes().rstrip(b"\r\n")
    lines = body.decode().split("\n")
    layouts = {tuple(json.loads(line).keys()) for line in lines}
    return SmallFile(part, "jsonl", layouts.pop(), len(lines), body=body + b"\n") if len(layouts) == 1 else None


def rows_before(files: Sequence[SmallFile]) -> list[int]:
    return [0, *accumulate(file.rows for file in files[:-1])]


def read_together(request: view.Request, files: Sequence[SmallFile]) -> SourceTable | None:
    """One table, whose `_row` runs on from file to file. None unless each row of each file is a row of it."""
    first, rows = files[0], sum(file.rows for file in files)
    assert request.scratch
    view.release(request.con, request.name)
    if first.format == "parquet":
        from empath_audit.ingest.formats import parquet

        paths = [file.part.path for file in files if file.part.path]
        return parquet.read_alike(request, paths, first.layout[0], rows, rows_before(files))
    path = request.scratch / f"joined.{first.format}"
    path.write_bytes(b"".join([first.head, *(file.body for file in files)]))
    if first.dialect:
        text = as_utf8(path, request.label, "utf_8", request.scratch, ())[0]
        table = delimited.read_regular(request, text, first.dialect)
    else:
        table = json_files.read(replace(request, options=replace(request.options, encoding="utf_8")), path)
    return table if table and table.rows == rows and not (table.malformed or table.warnings) else None
