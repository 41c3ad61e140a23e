"""JSON and JSON Lines, told apart by their content: every key of every record becomes a text column."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from empath_audit import sql
from empath_audit.errors import DataError, NotALogError
from empath_audit.ingest.formats import json_document, view
from empath_audit.ingest.formats.header import among
from empath_audit.ingest.formats.limits import (
    MAX_COLUMNS,
    MAX_ROW_BYTES,
    check_columns,
    check_skipped_rows,
    row_too_long,
)
from empath_audit.ingest.formats.nested import json_keys, pointer, repeated_key
from empath_audit.ingest.formats.registry import suffix_of
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.formats.textfile import TextFile, text_reader
from empath_audit.text import fold_name

_KEY = re.compile(r'"([^"\n]*)"\s*:')
_LIST_OF_RECORDS = re.compile(r'"([^"\n]{1,40})"\s*:\s*\[\s*\{')


def read(request: view.Request, path: Path) -> SourceTable:
    whole = suffix_of(path) == ".json" or request.options.records
    return text_reader(_read, one_line_from=(b"[", b"{") if whole else (b"[",))(request, path)


def _read(request: view.Request, text: TextFile) -> SourceTable:
    with text.open() as file:
        start = file.read(MAX_ROW_BYTES).lstrip()
    try:
        table = _read_any(request, text, start)
    except DataError as error:
        if not _has_expected_key(request, start):  # only a broken log may hold up a run
            raise NotALogError(str(error)) from None
        raise
    inner = None if request.options.records else _LIST_OF_RECORDS.search(start)
    if inner and (not request.expected or _has_expected_key(request, start[inner.end() :])):
        return replace(table, hint=f"If the list '{inner[1]}' holds the rows, name it under `records`.")
    return table


def _has_expected_key(request: view.Request, text: str) -> bool:
    names = {part for name in map(fold_name, request.expected) for part in (name, *name.split("."))}
    return not names.isdisjoint(map(fold_name, set(_KEY.findall(text))))


def _read_any(request: view.Request, text: TextFile, start: str) -> SourceTable:
    first, *following = map(_is_record, re.split(r"\n\s*", start, maxsplit=3)[:3])
    if first and text.lines > 1:
        return _read_lines(request, text)
    if start.startswith("{") and request.options.records and (table := _read_wrapped(request, text)):
        return table
    if first or not start:
        return _read_lines(request, text)
    copy = text.scratch / "lines"
    try:
        with text.open() as source, copy.open("w", encoding="utf-8", newline="\n") as target:
            lines = json_document.write_records(source, target, request.label)
    except DataError:
        if any(following) and not re.match(r'(\{\s*".*)?\[\s*(\n|\{)', start):
            return _read_lines(request, text)  # whose first line is broken
        raise
    return replace(_read_copy(request, copy, lines), is_document=start.startswith("{") and len(lines) == 1)


def _is_record(line: str) -> bool:
    try:
        return isinstance(json_document.DECODER.decode(line), dict)
    except RecursionError:
        return line.startswith("{") and line.rstrip().endswith("}")
    except ValueError:
        return False


def _read_wrapped(request: view.Request, text: TextFile) -> SourceTable | None:
    """Each item becomes a record with a list of one, so that the size of the file does not matter."""
    assert request.options.records
    items, copy = text.scratch / "items", text.scratch / "lines"
    with text.open() as source, items.open("w+", encoding="utf-8", newline="\n") as kept:
        wrapper = json_document.Wrapper(source, request.label, request.options.records, among(request.needed()))
        if not (around := wrapper.split(kept)):
            return None
        kept.seek(0)
        with copy.open("w", encoding="utf-8", newline="\n") as target:
            target.writelines(f"{around[0]}{item[:-1]}{around[1]}\n" for item in kept)
    return _read_copy(request, copy, wrapper.lines)


def _read_copy(request: view.Request, copy: Path, lines: Sequence[int]) -> SourceTable:
    if not (header := _store(request, copy)):
        if lines:
            raise _no_records(request.label)
        return view.empty(request)
    return view.create_cells_view(request, header, lambda at: {n: lines[n - 1] for n in at}, keyed=True)


def _no_records(label: str) -> NotALogError:
    return NotALogError(f"{label} holds no records. Export a list of objects, one {{...}} for each row.")


def _read_lines(request: view.Request, text: TextFile) -> SourceTable:
    if text.long_line:
        raise row_too_long(request.label, text.long_line)
    if not (header := _store(request, text.path)):
        if text.holds_more_than("{}[]"):
            raise _no_records(request.label)
        return view.empty(request)
    records = sql.count(request.con, request.store)
    check_skipped_rows(text.lines - records, records, request.label)
    blank = [] if records == text.lines else _blank_lines(text)
    table = view.create_cells_view(request, header, view.past_gaps(blank), keyed=True)
    return replace(table, is_document=records == 1)


def _store(request: view.Request, path: Path) -> list[str]:
    """Store the cells of a JSON Lines file, if it has any keys, and return them."""
    records = sql.render("ingest/formats/json_lines", path=sql.literal_path(path))
    keys = json_keys(request.con, records, most=MAX_COLUMNS + 1)
    check_columns(len(keys), request.label)
    header = list(keys)
    for positions in request.columns(header).values():
        if twice := [header[at] for at in positions if keys[header[at]]]:
            raise repeated_key(request.label, twice[0])
    if header:
        pointers = list(map(pointer, header))
        source = sql.render("ingest/formats/json_cells", records=records, pointers=pointers, comma=request.comma)
        view.store_cells(request, source, header, keyed=True)
    return header


def _blank_lines(text: TextFile) -> list[int]:
    with text.path.open("rb") as file:
        return [number for number, line in enumerate(file, start=1) if line.isspace()]
