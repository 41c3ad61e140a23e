"""Spreads nested values over columns with dotted names, and finds the list that gives a row for each judgement."""

import json
from collections import Counter
from typing import Any

import polars as pl

from empath_audit.cli.init import words as w
from empath_audit.ingest.formats.limits import MAX_COLUMNS

_DEEPEST = 8
_RARE = 0.05  # a key that few records have may be data, such as someone's name
_JUDGED = w.PEOPLE | w.DECISION | w.RATING

Row = dict[str, Any]


def flatten(rows: pl.DataFrame, most: int, *, has_records: bool) -> tuple[pl.DataFrame, str | None, list[str]]:
    """The flat rows, the list that was made into rows, and the other lists of several records."""
    nested = {text.name for text in rows if text.str.contains(r'^\s*(\{\s*"|\[\s*[\[{"\d])').any()}
    if not nested:
        return rows, None, []
    flat = [
        {
            path: leaf
            for name, cell in row.items()
            for path, leaf in _leaves(name, _parsed(cell) if name in nested else cell)
        }
        for row in rows.iter_rows(named=True)
    ]
    lists = _lists_of_records(flat)
    judged = [path for path in lists if rows.height == 1 or _JUDGED.intersection(w.split(path))]
    judged = judged or [path for path, keys in lists.items() if w.REVIEWERS.intersection(w.split(" ".join(keys)))]
    records = judged[0] if len(judged) == 1 and not has_records else None
    if records:
        flat = [row | dict(_leaves(records, item)) for row in flat for item in _items(row.pop(records, None))][:most]
    several = {path for row in flat for path, value in row.items() if isinstance(value, list) and len(value) > 1}
    flat = [
        {
            path: leaf
            for name, value in row.items()
            if name not in several
            for path, leaf in _leaves(name, value, firsts=True)
        }
        for row in flat
    ]
    filled = Counter(path for row in flat for path, leaf in row.items() if leaf is not None)
    names = [path for path, n in filled.items() if n >= _RARE * len(flat) or path in rows.columns][:MAX_COLUMNS]
    table = pl.DataFrame({name: [row.get(name) for row in flat] for name in names}, dict.fromkeys(names, pl.String))
    return table, records, [] if records or has_records else [path for path in lists if path in several]


def _parsed(cell: str | None) -> Any:
    try:
        return json.loads(cell or "null", parse_int=str, parse_float=str, parse_constant=str)
    except (ValueError, RecursionError):
        return cell


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) and value else [None]


def _leaves(path: str, value: Any, *, firsts: bool = False, depth: int = 0) -> list[tuple[str, Any]]:
    """With `firsts`, a list stands for its only item; otherwise it is a leaf."""
    if isinstance(value, dict):
        inner = list(value.items())
    elif isinstance(value, list) and firsts:
        inner = [("0", value[0])] if len(value) == 1 else []
    else:
        return [(path, json.dumps(value) if isinstance(value, bool) else value)]
    inner = inner if depth < _DEEPEST else []
    return [leaf for key, item in inner for leaf in _leaves(f"{path}.{key}", item, firsts=firsts, depth=depth + 1)]


def _lists_of_records(rows: list[Row]) -> dict[str, set[str]]:
    """Each with its items' keys."""
    lists: dict[str, set[str]] = {}
    for row in rows:
        for path, value in row.items():
            if isinstance(value, list) and value and isinstance(value[0], dict):
                lists.setdefault(path, set()).update(value[0])
    return lists
