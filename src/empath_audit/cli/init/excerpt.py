"""A small copy of a text file, so that a log of any size is read quickly; and whether it has a header."""

import csv
import gzip
import io
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress
from pathlib import Path

from empath_audit.errors import DataError
from empath_audit.ingest.formats.header import is_figure
from empath_audit.ingest.formats.json_document import write_records
from empath_audit.ingest.formats.limits import HEADER_ROWS, MAX_ROW_BYTES
from empath_audit.ingest.formats.table import ReadOptions

RUNS = 10  # stretches of a file that are sampled
_WRAPPER = re.compile(rb'\s*\{(?:[^{}\[\]]|\{[^{}]*\})*?"([^"]+)"\s*:\s*(?=\[\s*\{)')


def _start(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
    with gzip.open(path) if zipped else path.open("rb") as file:
        return file.read(size)


def write_excerpt(path: Path, target: Path, size: int) -> tuple[bool, str | None]:
    """Copy whole records of a file past `size` bytes. Returns whether it did, and any list that held them."""
    size = max(size, MAX_ROW_BYTES)
    start = _start(path, size + 1)
    if len(start) <= size:
        return False, None
    seekable = path.stat().st_size > size and not path.name.lower().endswith(".gz")
    if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        start, seekable = start.decode("utf-16", "ignore").encode(), False
    first_line = start.partition(b"\n")[0].strip()
    is_lines = first_line.endswith(b"}") and b"\n" in start
    wrapper = None if is_lines else _WRAPPER.match(start)
    if wrapper or re.match(rb"\s*\[\s*\{", start):
        items = io.StringIO(start[wrapper.end() if wrapper else 0 :].decode("utf-8", "ignore"))
        with target.open("w", encoding="utf-8") as copy, suppress(DataError):  # the last item is cut short
            write_records(items, copy, "")
        return True, wrapper[1].decode() if wrapper else None
    target.write_bytes(_runs(path, start, size, quoted=not is_lines, seekable=seekable))
    return True, None


def _runs(path: Path, start: bytes, size: int, *, quoted: bool, seekable: bool) -> bytes:
    def whole(lines: list[bytes]) -> bool:
        return not (quoted and any(line.count(b'"') % 2 for line in lines))

    lines = start.splitlines(keepends=True)[:-1]
    if not whole(lines):  # a cell has several lines, so only the start shows where records begin
        open_quotes = start.count(b'"', 0, sum(map(len, lines)))
        while open_quotes % 2:
            open_quotes -= lines.pop().count(b'"')
        return b"".join(lines)
    if not seekable:
        return b"".join(lines)
    stride = path.stat().st_size // RUNS
    kept = lines[: len(lines) // RUNS + 2]
    with path.open("rb") as file:
        for at in range(1, RUNS):
            file.seek(max(at * stride, sum(map(len, kept)) if at == 1 else 0))
            run = file.read(size // RUNS).splitlines(keepends=True)[1:-1]
            kept += run if whole(run) else []
    return b"".join(kept)


def layout_of(path: Path) -> ReadOptions:
    """What a delimited file needs declared: spaces between its cells, and names if its first row is data."""
    lines = [line for line in _start(path, 1 << 16).decode("utf-8-sig", "replace").splitlines() if line.strip()]
    lines = lines[: min(HEADER_ROWS, max(3, len(lines) - 1))]
    for delimiter in "\t;|, ":
        rows = list(csv.reader(lines, delimiter=delimiter))
        if len(rows) > 2 and len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows[:-1]):
            header = tuple(f"column_{at + 1}" for at in range(len(rows[0]))) if _starts_with_data(rows) else ()
            return ReadOptions(delimiter=" " if delimiter == " " else None, header=header)
    return ReadOptions()


def _starts_with_data(rows: list[list[str]]) -> bool:
    """Some cell of the first row is like those below it, and none stands out as a name does."""
    first, *below = ([cell.strip() for cell in row] for row in rows if len(row) == len(rows[0]))
    numbered = [int(cell) for cell in first if cell.isdecimal()]
    if len(numbered) > 3 and numbered == list(range(numbered[0], numbered[0] + len(numbered))):
        return False
    alike = unlike = 0
    for cell, *column in zip(first, *below, strict=True):
        values = [value for value in column if value]
        if not (cell and values):
            continue
        if 2 * sum(map(is_figure, values)) > len(values):
            alike, unlike = alike + is_figure(cell), unlike + (not is_figure(cell) and cell not in values)
        else:
            alike += cell in values
    return alike > unlike and first not in below
