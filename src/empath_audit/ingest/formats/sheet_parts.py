"""What a workbook's XML says and fastexcel does not: its sizes, merged cells, and formulas that were never computed."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from empath_audit.errors import DataError
from empath_audit.ingest.formats.limits import MAX_SHEET_CELLS, MAX_SHEET_TEXT, MAX_WORKBOOK_BYTES

_CELL = rb'<(?:\w+:)?c (?:[^>]*? )?r="([A-Z]+)(\d+)"[^>]*(?<!/)>'
_FILLED = re.compile(_CELL)
_FORMULA = re.compile(_CELL + rb"\s*<(?:\w+:)?f\b(?:[^>]*/>|[^<]*<[^>]*>)\s*(?:<(?:\w+:)?v\b[^>]*>([^<]*))?")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_SHARED = re.compile(rb't="s"[^>]*>\s*<(?:\w+:)?v>(\d{1,9})<')
_CELL_END = re.compile(rb".*(?:</(?:\w+:)?c>|<(?:\w+:)?(?:c|row|mergeCell) [^>]*/>)", re.DOTALL)
_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_CHUNK = 1 << 20


@dataclass
class Outline:
    """Rows and columns count from 0, at A1."""

    merged: list[tuple[range, range]] = field(default_factory=list)  # rows, columns
    uncomputed: dict[int, list[int]] = field(default_factory=dict)  # column -> its last two such rows


def outlines(path: Path, label: str) -> dict[str, Outline]:
    """By sheet name. It refuses a workbook that is past a limit, before anything large is held in memory."""
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise DataError(
                f"{label} unzips to more than {MAX_WORKBOOK_BYTES // 1_000_000} MB. Save the sheet as CSV instead."
            )
        parts = {PurePosixPath(name.replace("\\", "/").lower()).parts[-2:]: name for name in archive.namelist()}
        book = ElementTree.fromstring(archive.read(parts["xl", "workbook.xml"]))
        links = ElementTree.fromstring(archive.read(parts["_rels", "workbook.xml.rels"]))
        targets = {link.get("Id"): PurePosixPath(link.get("Target", "").lower()).parts[-2:] for link in links}
        texts = parts.get(("xl", "sharedstrings.xml"))
        lengths = _text_lengths(archive, texts) if texts else []
        stale = any(one.get("fullCalcOnLoad") in ("1", "true") for one in book.iterfind("{*}calcPr"))
        return {
            sheet.get("name", ""): _outline(_chunks(archive, part), lengths, label, stale=stale)
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and (part := parts.get(targets.get(link, ())))
        }


def _text_lengths(archive: zipfile.ZipFile, part: str) -> list[int]:
    """About how long each shared text is."""
    lengths, carried, rest = [], 0, b""
    with archive.open(part) as file:
        while chunk := file.read(_CHUNK):
            *whole, last = _TEXT_END.split(rest + chunk)
            if whole:
                lengths += [carried + len(whole[0]), *map(len, whole[1:])]
                carried = 0
            rest = last[-16:]
            carried += len(last) - len(rest)
    return lengths


def _chunks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """A sheet's XML, cut between cells."""
    rest = b""
    with archive.open(part) as file:
        while more := file.read(_CHUNK):
            chunk = rest + more
            end = whole.end() if (whole := _CELL_END.match(chunk)) else len(chunk)
            rest = chunk[end:]
            yield chunk[:end]
    yield rest


def _outline(chunks: Iterator[bytes], lengths: list[int], label: str, *, stale: bool) -> Outline:
    """A program that writes formulas leaves their results out, or as 0 in a workbook that it marks `stale`."""
    width = height = text = 0
    merged: list[tuple[bytes, ...]] = []
    absent: dict[bytes, list[bytes]] = {}
    zero: dict[bytes, list[bytes]] = {}
    computed: set[bytes] = set()
    is_wordy = max(lengths, default=0) * MAX_SHEET_CELLS > MAX_SHEET_TEXT
    for chunk in chunks:
        if places := _FILLED.findall(chunk):
            width = max(width, *(_column(letters) + 1 for letters in {letters for letters, _ in places}))
            height = max(height, int(places[-1][1]))
        if is_wordy:
            text += sum(lengths[at] for at in map(int, _SHARED.findall(chunk)) if at < len(lengths))
        _check_size(width * height, text, label)
        merged += _MERGED.findall(chunk)
        for cell in _FORMULA.finditer(chunk) if re.search(rb"[<:]f[ >]", chunk) else ():
            if cell[3] == b"0":
                zero[cell[1]] = [*zero.get(cell[1], [])[-1:], cell[2]]
            elif cell[3] or (cell[3] is not None and b't="str"' in cell[0]):  # a formula may give empty text
                computed.add(cell[1])
            else:
                absent[cell[1]] = [*absent.get(cell[1], [])[-1:], cell[2]]
    zero = {letters: rows for letters, rows in zero.items() if stale and letters not in computed}
    uncomputed = zero | {letters: rows for letters, rows in absent.items() if stale or letters not in computed}
    return Outline(
        [
            (range(int(top) - 1, int(bottom)), range(_column(first), _column(last) + 1))
            for first, top, last, bottom in merged
        ],
        {_column(letters): [int(row) - 1 for row in rows] for letters, rows in uncomputed.items()},
    )


def _check_size(cells: int, text: int, label: str) -> None:
    """A sheet is held in memory as a full rectangle, with a shared text copied into every cell that uses it."""
    if cells > MAX_SHEET_CELLS:
        raise DataError(
            f"{label} has a sheet that spans more than {MAX_SHEET_CELLS:,} cells. "
            "Delete any stray cell far from the table, or save the sheet as CSV."
        )
    if text > MAX_SHEET_TEXT:
        raise DataError(
            f"{label} has a sheet with more than {MAX_SHEET_TEXT // 10**9} GB of text. "
            "Delete the columns of long text, or save the sheet as CSV."
        )


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1
