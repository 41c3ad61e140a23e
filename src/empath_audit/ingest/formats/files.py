"""Reads a file of any supported format as a view."""

import gzip
import re
import tempfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import duckdb

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.formats import view as staging
from empath_audit.ingest.formats.delimited import read_delimited
from empath_audit.ingest.formats.jsonlines import read_json_lines
from empath_audit.ingest.formats.limits import check_columns
from empath_audit.ingest.formats.table import ReadOptions, SourceTable
from empath_audit.ingest.formats.textfile import as_utf8, undecodable
from empath_audit.ingest.paths import FORMATS, literal_path, suffix_of

_SIGNATURES = {
    b"PAR1\x15": ("parquet", "a Parquet file"),
    b"PK\x03\x04": ("xlsx", "a workbook or a zip archive"),
    b"\xd0\xcf\x11\xe0": ("xls", "an old .xls workbook, or one with a password"),
    b"%PDF-": ("pdf", "a PDF document"),
    b"SQLite format": ("sqlite", "a SQLite database"),
    b"\x28\xb5\x2f\xfd": ("zstd", "compressed with zstd"),
    b"\xfd7zXZ": ("xz", "compressed with xz"),
    b"BZh91AY": ("bzip2", "compressed with bzip2"),
}
_TEXT = re.compile(rb"(?!PAR1)[^\x00-\x08]+|(?:\xff\xfe|\xfe\xff).*", re.DOTALL)
_MICROSECONDS = {"s": 1_000_000, "ms": 1_000, "us": 1, "ns": 0.001}
_SUPPORTED = ".csv, .tsv, .jsonl (each also as .gz), .parquet or .xlsx"


def read_file(
    con: sql.Connection,
    path: Path,
    *,
    name: str,
    label: str,
    expected: Collection[str],
    only: bool,
    options: ReadOptions,
    scratch: Path,
) -> SourceTable:
    """Create or replace the temporary view `name`, with `label` as its `_file` and its name in messages.

    The header is the row that holds the most `expected` names; with `only`, no other column is kept.
    Call it outside a transaction: an irregular file fails a first statement, which would abort one.
    """
    request = staging.Request(con, name, label, expected, only, comma=options.decimal == ",")
    staging.release(con, name)
    # The libraries' own messages quote cells, so none is passed on.
    try:
        return _read(request, path, options, scratch)
    except UnicodeError:
        raise undecodable(label) from None
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise DataError(f"{label} is cut short or damaged, and cannot be unzipped. Copy or export it again.") from None
    except OSError as error:
        cause = error.strerror or "it is damaged"
        raise DataError(f"{label} cannot be read: {cause}. Check the path, its permissions and the disk.") from None
    except (duckdb.InvalidInputException, duckdb.IOException):
        raise DataError(f"{label} is damaged, or changed while it was read. Copy or export it again.") from None


def _read(request: staging.Request, path: Path, options: ReadOptions, scratch: Path) -> SourceTable:
    with path.open("rb") as file:
        start = file.read(16)
    kind = _format(path, start, request.label)
    if not start:
        return staging.empty(request)
    if kind == "parquet":
        return _read_parquet(request, path)
    if kind == "xlsx":
        from empath_audit.ingest.formats.workbook import read_workbook  # fastexcel is slow to import

        return read_workbook(request, path, sheet=options.sheet)
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        text = as_utf8(path, label=request.label, encoding=options.encoding, folder=Path(folder))
        if kind == "jsonl":
            table = read_json_lines(request, text)
        else:
            table = read_delimited(request, text, delimiter=options.delimiter, folder=Path(folder))
    if (
        text.doubt
        and request.con.sql(
            sql.render("ingest/formats/beyond_ascii", view=table.name, columns=table.columns)
        ).fetchall()
    ):
        return replace(table, doubt=f"{request.label}: {text.doubt}")
    return table


def _format(path: Path, start: bytes, label: str) -> str:
    """The format that the extension names, or CSV if there is none, provided that the first bytes agree."""
    suffix = suffix_of(path)
    kind = FORMATS.get(suffix) if suffix else "csv"
    if kind is None:
        raise DataError(f"{label}: {suffix} files are not read. Save or rename it as {_SUPPORTED}.")
    for signature, (found, description) in _SIGNATURES.items():
        if start.startswith(signature) and found != kind:
            remedy = (
                "Save it without a password as .xlsx or CSV" if found == "xls" else f"Save or rename it as {_SUPPORTED}"
            )
            raise DataError(f"{label} is {description}, despite its name. {remedy}.")
    if kind in ("xlsx", "parquet") and _TEXT.fullmatch(start):
        found = "a web page or XML" if start.lstrip(BOM_UTF8).lstrip().startswith(b"<") else "plain text"
        raise DataError(f"{label} is {found}, despite its name. Open it and save it as CSV, or rename it if it is CSV.")
    return kind


def _read_parquet(request: staging.Request, path: Path) -> SourceTable:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as handle, pq.ParquetFile(handle) as file:
            schema, rows = file.schema_arrow, file.metadata.num_rows
    except pa.ArrowException:
        raise DataError(f"{request.label} is not a whole Parquet file. Copy or export it again.") from None
    header = schema.names
    if not header:
        return staging.empty(request)
    check_columns(len(header), request.label)
    shadowed = "file_row_number" in map(str.lower, header)
    durations = {at: _MICROSECONDS[kind.unit] for at, kind in enumerate(schema.types) if pa.types.is_duration(kind)}
    source = sql.render(
        "ingest/formats/parquet", path=literal_path(path), width=len(header), shadowed=shadowed, durations=durations
    )
    table = staging.publish_typed(request, f"({source})", header, rows=rows)
    return replace(table, lines=lambda numbers: {number: number for number in numbers})
