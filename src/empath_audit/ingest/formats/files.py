"""Reads a file of any supported format as a view."""

import re
from codecs import BOM_UTF8
from collections.abc import Collection
from importlib import import_module
from pathlib import Path

import duckdb

from empath_audit import sql
from empath_audit.errors import DataError, is_disk_full
from empath_audit.ingest.formats import nested, view
from empath_audit.ingest.formats.registry import CSV, FORMATS, Format, extensions, suffix_of
from empath_audit.ingest.formats.table import ReadOptions, SourceTable

_XLS = b"\xd0\xcf\x11\xe0"
_SIGNATURES = {
    b"PAR1\x15": "a Parquet file",
    b"PK\x03\x04": "a workbook or a zip archive",
    _XLS: "an old .xls workbook, or one with a password",
    b"%PDF-": "a PDF document",
    b"SQLite format": "a SQLite database",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh91AY": "compressed with bzip2",
}
_TEXT = re.compile(rb"(?!PAR1)[^\x00-\x08]+|(?:\xff\xfe|\xfe\xff).*", re.DOTALL)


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
    request = view.Request(con, name, label, expected, only, options, scratch)
    view.release(con, name)
    # The libraries' own messages quote cells, so none is passed on.
    try:
        with path.open("rb") as file:
            start = file.read(16)
        reader = import_module(f"{__package__}.{checked_format(path, start, label).module}")
        table: SourceTable = reader.read(request, path) if start else view.empty(request)
        table = nested.flatten(request, table)
    except (OSError, duckdb.InvalidInputException, duckdb.IOException) as error:
        if is_disk_full(error) and not isinstance(error, duckdb.InvalidInputException):
            raise  # a DataError would block the file until it changes
        if isinstance(error, OSError):
            cause = error.strerror or "it is damaged"
            raise DataError(f"{label} cannot be read: {cause}. Check the path, its permissions and the disk.") from None
        raise DataError(f"{label} is damaged, or changed while it was read. Copy or export it again.") from None
    return table


def checked_format(path: Path, start: bytes, label: str) -> Format:
    """The format that the extension names, or CSV if there is none, provided that the first bytes agree."""
    suffix = suffix_of(path)
    kind = FORMATS.get(suffix) if suffix else CSV
    if kind is None:
        raise DataError(f"{label}: {suffix} files are not read. Save or rename it as {extensions()}.")
    for signature, description in _SIGNATURES.items():
        if start.startswith(signature) and signature != kind.signature:
            remedy = (
                "Save it without a password as .xlsx or CSV"
                if signature == _XLS
                else f"Save or rename it as {extensions()}"
            )
            raise DataError(f"{label} is {description}, despite its name. {remedy}.")
    if kind.signature and not start.startswith(kind.signature) and _TEXT.fullmatch(start):
        found = "a web page or XML" if start.lstrip(BOM_UTF8).lstrip().startswith(b"<") else "plain text"
        raise DataError(f"{label} is {found}, despite its name. Open it and save it as CSV, or rename it if it is CSV.")
    return kind
