"""Copies of a delimited file without what would keep it from being read as a table."""

import csv
import os
import re
import shutil
from dataclasses import replace

from empath_audit.ingest.formats import margins
from empath_audit.ingest.formats.records import CsvDialect
from empath_audit.ingest.formats.textfile import TextFile

_FOOT_BYTES = 1_000_000
_GAP = re.compile(r'("[^"]*")|[ \t]+')


def single_spaced(line: str) -> str:
    """With one space between cells that were aligned in columns."""
    return _GAP.sub(lambda found: found[1] or " ", line.strip()) + "\n"


def without_alignment(text: TextFile) -> TextFile:
    copy = text.scratch / "single-spaced"
    with text.open() as source, copy.open("w", encoding="utf-8", newline="\n") as target:
        target.writelines(map(single_spaced, source))
    return replace(text, path=copy, padded_quotes=False)


def without_summary(text: TextFile, layout: CsvDialect) -> tuple[TextFile, margins.Margin]:
    with text.path.open("rb") as file:
        start = file.seek(max(0, text.path.stat().st_size - _FOOT_BYTES))
        end = file.read().rstrip(b"\r\n")
    lines = end.split(b"\n")[bool(start) :]
    lines = lines[max(0, len(lines) - min(margins.FOOT_ROWS, text.lines - layout.lines)) :]

    def cells(line: bytes) -> list[str]:
        if line.count(b'"') % 2 or b"\r" in (line := line.rstrip(b"\r")):  # part of a cell that runs over lines
            return ['"']
        row = next(csv.reader([line.decode(errors="replace")], delimiter=layout.delimiter), [])
        return (row + [""] * len(layout.header))[: len(layout.header)]

    last = next((row for row in map(cells, reversed(lines)) if "".join(row).strip()), [])
    margin = margins.at_foot(list(map(cells, lines))) if margins.ends_in_summary(last) else margins.Margin()
    if not margin.rows:
        return text, margin
    copy = shutil.copyfile(text.path, text.scratch / "without-summary")
    os.truncate(copy, start + len(end) - len(b"\n".join(lines[-margin.rows :])))
    return replace(text, path=copy, lines=text.lines - margin.rows), margin
