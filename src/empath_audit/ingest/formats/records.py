"""Rewrites an irregular CSV file as a regular one, accounting for every line."""

import csv
import re
import sys
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from empath_audit.errors import DataError
from empath_audit.ingest.formats.limits import MAX_ROW_BYTES, MAX_SKIPPED_ROWS, check_skipped_rows, row_too_long
from empath_audit.prose import counted


@dataclass(frozen=True)
class CsvDialect:
    delimiter: str
    header: Sequence[str]
    lines: int  # up to the end of the header
    trailing_delimiters: bool  # rows end in delimiters that the header lacks
    wrapped: bool  # every cell is written ="so", to keep a spreadsheet from retyping it
    aligned: bool = False  # runs of spaces part the cells


def unclosed_quote(label: str, line: int) -> DataError:
    return DataError(
        f"{label}, line {line}: a quote opens and is not closed on its row, so the rows after it would be lost. "
        'Close the quote, or write a quote inside a quoted cell twice ("").'
    )


class Rewriter:
    """Copies the records that fit the header, and notes where each began and which did not fit."""

    def __init__(self, layout: CsvDialect, label: str) -> None:
        self.records = 0
        self.malformed: list[tuple[int, str]] = []
        self._layout, self._label = layout, label
        self._width = len(layout.header)
        self._named = max(at + 1 for at, name in enumerate(layout.header) if name.strip())
        self._starts = [1]  # the records at which the distance from record number to line changes
        self._distances = [layout.lines]
        self._spans_like_rows: list[int] = []
        self._spans_like_text = 0
        d = re.escape(layout.delimiter)
        cell = rf'(?:"[^"]*+(?:""[^"]*+)*+"|[^"{d}]*+)'
        self._regular = re.compile(rf"{cell}(?:{d}{cell}){{{self._width - 1}}}\n")
        # A quote opens a cell only at its start. This matches a line that ends inside such a cell.
        quoted = r'[ ]*+"[^"]*+(?:""[^"]*+)*+'
        self._opens = re.compile(rf'(?:(?:{quoted}"|(?![ ]*+"))[^{d}]*+{d})*+{quoted}')
        self._closes = re.compile(rf'[^"]*+(?:""[^"]*+)*+(?:"[ ]*+(?:{d}|\n|\Z)|\Z)')

    def rewrite(self, source: TextIO, target: TextIO) -> None:
        delimiter, width = self._layout.delimiter, self._width
        writer = csv.writer(target, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerow(range(width))  # DuckDB takes the kind of line end from the first that it meets
        lines = islice(enumerate(source, start=1), self._layout.lines, None)
        for seen, (number, line) in enumerate(lines):
            if seen > MAX_SKIPPED_ROWS + self.records:
                check_skipped_rows(seen - self.records, self.records, self._label)
            if len(line) > MAX_ROW_BYTES // 4 and len(line.encode()) >= MAX_ROW_BYTES:
                raise row_too_long(self._label, number)
            if line == "\n":
                continue
            if self._regular.fullmatch(line) if '"' in line else line.count(delimiter) == width - 1:
                target.write(line)
            elif cells := self._fit(number, self._split(number, line, lines)):
                writer.writerow(cells)
            else:
                continue
            self.records += 1
            if number - self.records != self._distances[-1]:
                self._starts.append(self.records)
                self._distances.append(number - self.records)
        # Two stray quotes can pair up. Real text that wraps would not split into whole rows every time.
        if self._spans_like_rows and not self._spans_like_text:
            raise unclosed_quote(self._label, self._spans_like_rows[0])

    def locate(self, records: Collection[int]) -> dict[int, int]:
        return {record: record + self._distances[bisect_right(self._starts, record) - 1] for record in records}

    def _split(self, number: int, line: str, rest: Iterator[tuple[int, str]]) -> list[str]:
        """The cells of the record that starts with `line`, taking further lines while a quoted cell is open."""
        delimiter = self._layout.delimiter
        if '"' not in line:
            return line.removesuffix("\n").split(delimiter)
        parts, size = [line], len(line.encode())
        is_open = self._opens.fullmatch(line)
        while is_open:
            _, line = next(rest, (0, ""))
            size += len(line.encode())
            if not line or size >= MAX_ROW_BYTES or not self._closes.match(line):
                raise unclosed_quote(self._label, number)
            parts.append(line)
            is_open = self._opens.fullmatch('"' + line)
        cells = next(csv.reader(parts, delimiter=delimiter, skipinitialspace=delimiter != " "), [])
        if len(parts) > 1:
            whole_rows = self._width > 1 and all(part.count(delimiter) == self._width - 1 for part in parts)
            if len(cells) != self._width and (whole_rows or len(cells) < self._named):
                raise unclosed_quote(self._label, number)
            if whole_rows:
                self._spans_like_rows.append(number)
            else:
                self._spans_like_text += 1
        return cells

    def _fit(self, number: int, cells: list[str]) -> list[str] | None:
        """The cells at the header's width, or None for a blank or malformed row."""
        if not "".join(cells).strip(" \t\x1a\ufeff\u00a0"):
            return None
        spare = self._layout.trailing_delimiters and not "".join(cells[self._width :]).strip()
        if self._named <= len(cells) and (len(cells) <= self._width or spare):
            return (cells + [""] * self._width)[: self._width]
        found = counted(len(cells), "cell")
        self.malformed.append((number, sys.intern(f"{found} where the header has {self._width}")))
        return None
