"""A text file as uncompressed UTF-8, which is all that DuckDB reads safely."""

import gzip
import io
import os
import re
from codecs import BOM_UTF8
from dataclasses import dataclass, replace
from pathlib import Path

from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.formats.limits import MAX_GZIP_BYTES, MAX_GZIP_RATIO, MAX_ROW_BYTES, row_too_long
from empath_audit.settings.encodings import ASSUMED, encoding_of

GZIP = b"\x1f\x8b"
_FROM_NON_ASCII = re.compile(rb"[\x80-\xff][^\r\n]*")
_LIKE_UTF8 = (
    "this looks like UTF-8, but was read in the encoding that the settings declare for every file of its source, "
    "which can split groups. Save them all in one encoding."
)


@dataclass(frozen=True)
class TextFile:
    path: Path
    lines: int  # up to the last that is not empty
    padded_quotes: bool  # some quote follows several spaces, where DuckDB would take it for text
    marked: bool  # a line starts with a byte-order mark, as each of several joined files can
    doubt: str | None = None  # about its encoding

    def open(self) -> io.TextIOWrapper:
        return self.path.open(encoding="utf-8-sig")

    def holds_more_than(self, characters: str) -> bool:
        """Whether there is anything but these and white space."""
        with self.open() as file:
            return any(chunk.strip(f"{characters} \t\n").strip() for chunk in iter(lambda: file.read(1 << 20), ""))


def as_utf8(path: Path, *, label: str, encoding: str | None, folder: Path) -> TextFile:
    """The file itself if it is plain UTF-8, else a copy in `folder`."""
    with path.open("rb") as file:
        start = file.read(4096)
    text, sample = _survey(path, label, zipped=start.startswith(GZIP))
    doubt = _LIKE_UTF8 if encoding and "utf" not in encoding and sample and encoding_of(sample) == "utf_8" else None
    if not encoding and (encoding := encoding_of(sample)) == "cp1252":
        _refuse_utf8_lines(path, label, zipped=start.startswith(GZIP))
        doubt = ASSUMED
    if not encoding:
        raise undecodable(label)
    old_mac = b"\r" in start and b"\n" not in start
    if encoding == "utf_8" and not (start.startswith(GZIP) or text.marked or old_mac):
        return text
    copy = folder / "utf8"
    try:
        with (
            io.TextIOWrapper(_open(path, zipped=start.startswith(GZIP)), encoding) as source,
            copy.open("w", encoding="utf-8", newline="\n") as target,
        ):
            while lines := source.read(MAX_ROW_BYTES) + source.readline(MAX_ROW_BYTES):
                target.write(lines.removeprefix("\ufeff").replace("\n\ufeff", "\n"))
    except LookupError:
        raise SettingsError(f"{label}: `encoding: {encoding}` is not known. Use a name such as cp1250.") from None
    return replace(_survey(copy, label, zipped=False)[0], doubt=doubt)


def undecodable(label: str) -> DataError:
    return DataError(
        f"{label} is not text in one encoding, or not in the one declared. "
        "Save it as UTF-8, or name its encoding under `encoding`."
    )


def _open(path: Path, *, zipped: bool) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if zipped else path.open("rb")


def _survey(path: Path, label: str, *, zipped: bool) -> tuple[TextFile, bytes]:
    """The file's outline, and its first text that is not ASCII, however late it comes."""
    breaks, trailing, padded_quotes, marked, sample = 0, 0, False, False, b""
    with _open(path, zipped=zipped) as file:
        while chunk := file.read(MAX_ROW_BYTES):
            consumed = os.lseek(file.fileno(), 0, os.SEEK_CUR)
            if file.tell() > max(MAX_GZIP_BYTES, MAX_GZIP_RATIO * consumed):
                raise DataError(
                    f"{label} unzips to more than {MAX_GZIP_BYTES // 1_000_000} MB and {MAX_GZIP_RATIO} times its "
                    "size, which few logs do. If it is the right file, unzip it first."
                )
            # A line longer than a chunk must cross the end of one.
            begun = len(chunk) - 1 - chunk.rfind(b"\n")
            rest = file.readline(MAX_ROW_BYTES)
            breaks += chunk.count(b"\n")
            if begun + len(rest) > MAX_ROW_BYTES and b"\r" not in chunk[-begun:] + rest[:-2]:
                raise row_too_long(label, breaks + 1)
            breaks += rest.endswith(b"\n")
            chunk += rest
            trailing = chunk.count(b"\n", len(chunk.rstrip(b"\r\n")))
            padded_quotes = padded_quotes or (b'"' in chunk and b'  "' in chunk)
            if not chunk.isascii():
                sample = sample or next(_FROM_NON_ASCII.finditer(chunk))[0]
                marked = marked or chunk.startswith(BOM_UTF8) or b"\n" + BOM_UTF8 in chunk
    return TextFile(path, breaks - trailing + 1, padded_quotes, marked), sample


def _refuse_utf8_lines(path: Path, label: str, *, zipped: bool) -> None:
    """Windows-1252 decodes nearly any bytes, so it would garble a part that is UTF-8 without complaint."""
    with io.TextIOWrapper(_open(path, zipped=zipped), "latin-1") as lines:
        for number, line in enumerate(lines, start=1):
            if line.isascii():
                continue
            try:
                line.encode("latin-1").decode("utf-8")
            except UnicodeDecodeError:
                continue
            raise DataError(
                f"{label}, line {number}: this line is UTF-8 and an earlier one is not, so the file mixes two "
                "encodings. Export it again in one. If it is all Windows-1252, declare `encoding: cp1252`."
            )
