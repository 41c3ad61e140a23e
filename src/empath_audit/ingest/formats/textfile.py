"""A text file as uncompressed UTF-8, which is all that DuckDB reads safely."""

import gzip
import io
import os
import re
import tempfile
import zlib
from codecs import BOM_UTF8, BOM_UTF16
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.formats.limits import MAX_GZIP_BYTES, MAX_GZIP_RATIO, MAX_ROW_BYTES, row_too_long
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.formats.view import Request
from empath_audit.settings.encodings import ASSUMED, encoding_of

_GZIP = b"\x1f\x8b"
_BEFORE_TEXT = BOM_UTF8 + BOM_UTF16 + b"\0 \t\r\n"
_CONTINUATION = re.compile(rb"[\x80-\xbf]{0,3}")  # the rest of a letter of UTF-8
_FROM_NON_ASCII = re.compile(rb"[\x80-\xff][^\r\n]*")
_LIKE_UTF8 = (
    "this looks like UTF-8, but was read in the encoding that the settings declare for every file of its source, "
    "which can split groups. Save them all in one encoding."
)


@dataclass(frozen=True)
class TextFile:
    path: Path
    scratch: Path  # a folder for copies, which goes once the file is read
    lines: int  # up to the last that is not empty
    padded_quotes: bool  # some quote follows several spaces, where DuckDB would take it for text
    has_bom: bool  # a line starts with a byte-order mark, as each of several joined files can
    long_line: int | None  # the first that is too long for a row

    def open(self) -> io.TextIOWrapper:
        return self.path.open(encoding="utf-8-sig")

    def holds_more_than(self, characters: str) -> bool:
        """Whether there is anything but these and white space."""
        with self.open() as file:
            return any(chunk.strip(f"{characters} \t\n").strip() for chunk in iter(lambda: file.read(1 << 20), ""))


def text_reader(
    read: Callable[[Request, TextFile], SourceTable], *, one_line_from: tuple[bytes, ...] = ()
) -> Callable[[Request, Path], SourceTable]:
    """Gives a reader of UTF-8 any text file, zipped or not, and warns where a cell depends on an unsure encoding.

    A file that starts with any of `one_line_from` may have all its rows on one line.
    """

    def read_path(request: Request, path: Path) -> SourceTable:
        if request.scratch:
            request.scratch.mkdir(parents=True, exist_ok=True)
        try:
            with tempfile.TemporaryDirectory(dir=request.scratch) as folder:
                text, warning = as_utf8(path, request.label, request.options.encoding, Path(folder), one_line_from)
                table = read(request, text)
        except UnicodeError:
            raise _undecodable(request.label) from None
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise DataError(
                f"{request.label} is cut short or damaged, and cannot be unzipped. Copy or export it again."
            ) from None
        texts = [name for name, kind in table.columns.items() if kind == "VARCHAR"]
        if warning and sql.select(request.con, "ingest/formats/beyond_ascii", view=table.name, columns=texts).height:
            return replace(table, warnings=(f"{request.label}: {warning}", *table.warnings))
        return table

    return read_path


def as_utf8(
    path: Path, label: str, declared: str | None, scratch: Path, one_line_from: tuple[bytes, ...]
) -> tuple[TextFile, str | None]:
    """The file itself if it is plain UTF-8, else a copy in `scratch`; and any warning about its encoding."""
    text, sample = _scan(path, label, scratch, one_line_from)
    found = encoding_of(sample + b" " * (len(sample) % 2))  # a line of bytes can end within a unit of UTF-16
    if not (encoding := declared or found):
        raise _undecodable(label)
    warning = _LIKE_UTF8 if declared and "utf" not in declared and sample and found == "utf_8" else None
    if not declared and found == "cp1252":
        _refuse_utf8_lines(path, label)
        warning = ASSUMED
    start = _start(path)
    old_mac = b"\r" in start and b"\n" not in start
    if encoding == "utf_8" and not (start.startswith(_GZIP) or text.has_bom or old_mac):
        return text, None
    copy = scratch / "utf8"
    try:
        with (
            io.TextIOWrapper(_open(path), encoding) as source,
            copy.open("w", encoding="utf-8", newline="\n") as target,
        ):
            while lines := source.read(MAX_ROW_BYTES) + source.readline(MAX_ROW_BYTES):
                target.write(lines.removeprefix("\ufeff").replace("\n\ufeff", "\n"))
    except LookupError:
        raise SettingsError(f"{label}: `encoding: {encoding}` is not known. Use a name such as cp1250.") from None
    return _scan(copy, label, scratch, one_line_from)[0], warning


def _undecodable(label: str) -> DataError:
    return DataError(
        f"{label} is not text in one encoding, or not in the one declared. "
        "Save it as UTF-8, or name its encoding under `encoding`."
    )


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def _open(path: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if _start(path).startswith(_GZIP) else path.open("rb")


def _chunks(file: gzip.GzipFile | io.BufferedReader) -> Iterator[bytes | bytearray]:
    """Each lasts until there is another. Fresh memory for each would cost more than the scan does."""
    first = file.read(MAX_ROW_BYTES)
    if first:
        yield first
    buffer = bytearray(len(first))
    while size := file.readinto(buffer):
        yield buffer if size == len(buffer) else buffer[:size]


def _scan(path: Path, label: str, scratch: Path, one_line_from: tuple[bytes, ...]) -> tuple[TextFile, bytes]:
    """What one pass over the bytes shows, and the first text that is not ASCII, however late it comes."""
    breaks, padded_quotes, has_bom, sample = 0, False, False, b""
    long_line = None
    last: tuple[bytes | bytearray, ...] = ()
    with _open(path) as file:
        may_be_long = file.peek(1).lstrip(_BEFORE_TEXT).startswith(one_line_from)
        for chunk in _chunks(file):
            consumed = os.lseek(file.fileno(), 0, os.SEEK_CUR)
            if file.tell() > max(MAX_GZIP_BYTES, MAX_GZIP_RATIO * consumed):
                raise DataError(
                    f"{label} unzips to more than {MAX_GZIP_BYTES // 1_000_000} MB and {MAX_GZIP_RATIO} times its "
                    "size, which few logs do. If it is the right file, unzip it first."
                )
            # A line longer than a chunk must cross the end of one.
            begun = len(chunk) - 1 - chunk.rfind(b"\n")
            rest = file.readline(MAX_ROW_BYTES)
            breaks += int(
                np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n"))
            )  # four times as fast as `count`
            if begun + len(rest) > MAX_ROW_BYTES and b"\r" not in chunk[-begun:] + rest[:-2]:
                long_line = long_line or breaks + 1
                if not may_be_long:
                    raise row_too_long(label, long_line)
                rest += file.read(len(_CONTINUATION.match(file.peek(3))[0]))  # type: ignore[index]
            breaks += rest.endswith(b"\n")
            last = chunk, rest
            if all(one.isascii() and b'"' not in one for one in last):
                continue
            lines = b"".join(last)
            padded_quotes = padded_quotes or (b'"' in lines and b'  "' in lines)
            if not lines.isascii():
                sample = sample or next(_FROM_NON_ASCII.finditer(lines))[0]
                has_bom = has_bom or lines.startswith(BOM_UTF8) or b"\n" + BOM_UTF8 in lines
    end = b"".join(last)
    trailing = end.count(b"\n", len(end.rstrip(b"\r\n")))
    return TextFile(path, scratch, breaks - trailing + 1, padded_quotes, has_bom, long_line), sample


def _refuse_utf8_lines(path: Path, label: str) -> None:
    """Windows-1252 decodes nearly any bytes, so it would garble a part that is UTF-8 without complaint."""
    with io.TextIOWrapper(_open(path), "latin-1") as lines:
        for number, line in enumerate(lines, start=1):
            if not line.isascii() and "\ufffd" not in line.encode("latin-1").decode("utf-8", "replace"):
                raise DataError(
                    f"{label}, line {number}: this line is UTF-8 and an earlier one is not, so the file mixes two "
                    "encodings. Export it again in one. If it is all Windows-1252, declare `encoding: cp1252`."
                )
