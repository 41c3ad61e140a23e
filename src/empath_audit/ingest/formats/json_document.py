"""Rewrites JSON that is not one record to a line (an array, indented objects, a wrapped list) as JSON Lines."""

import json
import re
from array import array
from collections.abc import Callable, Iterator
from typing import TextIO

from empath_audit.errors import DataError, NotALogError
from empath_audit.ingest.formats.limits import MAX_ROW_BYTES, check_columns, row_too_long
from empath_audit.text import fold_name

_SPACE = re.compile(r"[ \t\n]*")
#: Values are copied as they are written, so no number needs converting.
DECODER = json.JSONDecoder(parse_int=len, parse_float=len)


class _Cursor:
    """A place in a file, of which only a few rows' worth is in memory."""

    def __init__(self, source: TextIO, label: str) -> None:
        self._source, self._label = source, label
        self._text, self._at, self._ended = "", 0, False
        self.line = 1

    def peek(self) -> str:
        """The next character that is not white space; blank at the end."""
        while True:
            self._move(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._ended or len(self._text) - self._at > MAX_ROW_BYTES:
                return self._text[self._at : self._at + 1]
            more = self._source.read(MAX_ROW_BYTES)
            self._text, self._at, self._ended = self._text[self._at :] + more, 0, not more

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self, *, outermost: bool = False) -> str:
        """The next whole value, on one line."""
        too_long = _too_large if outermost else row_too_long
        self.peek()
        start = self._at
        try:
            _, end = DECODER.raw_decode(self._text, start)
        except RecursionError:
            raise self.invalid() from None
        except json.JSONDecodeError as error:
            if not self._ended and (error.pos - start > MAX_ROW_BYTES - 8 or error.msg.startswith("Unterminated")):
                raise too_long(self._label, self.line) from None
            self._move(error.pos)
            raise self.invalid() from None
        if end - start > MAX_ROW_BYTES:
            raise too_long(self._label, self.line)
        self._move(end)
        return self._text[start:end].replace("\n", " ")

    def entries(self, brackets: str) -> Iterator[int]:
        """Stops before each entry of a list or an object, with its line. The caller reads the entry."""
        self.take(brackets[0])
        while not self.take(brackets[1]):
            yield self.line
            if not self.take(",") and self.peek() != brackets[1]:
                raise self.invalid()

    def key(self) -> str:
        if self.peek() != '"':
            raise self.invalid()
        key: str = json.loads(self.value())
        if not self.take(":"):
            raise self.invalid()
        return key

    def invalid(self) -> DataError:
        return DataError(f"{self._label}, line {self.line}: this is not valid JSON, or is cut short. Export it again.")

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to


def write_records(source: TextIO, target: TextIO, label: str) -> "array[int]":
    """Copy each item of a top-level list, and each top-level object, to a line. Returns the lines where they began."""
    cursor, lines = _Cursor(source, label), array("q")
    while first := cursor.peek():
        if first not in "[{":
            raise cursor.invalid()
        for line in cursor.entries("[]") if first == "[" else [cursor.line]:
            target.write(cursor.value(outermost=first == "{") + "\n")
            lines.append(line)
    return lines


class Wrapper:
    """One object around the list `records`, which can be of any size."""

    def __init__(self, source: TextIO, label: str, records: str, wanted: Callable[[str], bool]) -> None:
        self._cursor, self._label, self._records, self._wanted = _Cursor(source, label), label, records, wanted
        self.lines = array("q")  # where each item began

    def split(self, items: TextIO) -> tuple[str, str] | None:
        """Copy each item to a line, and return the text that goes before and after one to make a record of it.

        None unless the file is one object that has the list.
        """
        around = self._object(fold_name(self._records), items, outermost=True)
        return None if self._cursor.peek() else around

    def _object(self, path: str, items: TextIO, *, outermost: bool = False) -> tuple[str, str] | None:
        cursor, others, around = self._cursor, [], None
        for count, _ in enumerate(cursor.entries("{}"), start=1):
            check_columns(count, self._label)
            key = cursor.key()
            name, opening = fold_name(key), f"{json.dumps(key)}:"
            if not around and name == path and cursor.peek() == "[":
                for line in cursor.entries("[]"):
                    items.write(cursor.value() + "\n")
                    self.lines.append(line)
                around = (f"{opening}[", "]")
            elif not around and path.startswith(f"{name}.") and cursor.peek() == "{":
                inner = self._object(path.removeprefix(f"{name}."), items)
                around = inner and (opening + inner[0], inner[1])
            elif not outermost or self._wanted(key):
                others.append(f"{opening}{cursor.value()},")
            else:
                self._skip()
        return around and ("{" + "".join(others) + around[0], around[1] + "}")

    def _skip(self) -> None:
        """An entry at a time, since another list can be as long as the wanted one."""
        if self._cursor.peek() == "[":
            for _ in self._cursor.entries("[]"):
                self._cursor.value()
        else:
            self._cursor.value()


def _too_large(label: str, line: int) -> NotALogError:
    return NotALogError(
        f"{label}, line {line}: this object is longer than {MAX_ROW_BYTES // 1_000_000} MB, the most for one row. "
        "If a list inside it holds the rows, name that list under `records`."
    )
