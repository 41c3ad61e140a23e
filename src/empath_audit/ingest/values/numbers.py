"""Numbers as programs, spreadsheets and people write them."""

import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.values.cells import absent_sql, is_number, text_sql
from empath_audit.text import fold


def _grammar(mark: str, separator: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{separator} ']\d{{3}})+|[1-9]\d?(?:[{separator}]\d\d)+[{separator}]\d{{3}}"
    return rf"[+-]?(?:(?:{grouped})(?:[{mark}]\d*)?|(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?)%?"


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_SQL = sql.macros("ingest/values/numbers")


@dataclass(frozen=True)
class Number:
    value: str  # a finite DOUBLE, or null
    unreadable: str  # true where something else than a number or a missing value was written; never null


def number_sql(
    con: sql.Connection,
    relation: str,
    column: str,
    type: str,
    *,
    label: str,
    decimal: str | None,
    missing: Collection[str] = (),
) -> Number:
    """Read a column as numbers. `decimal` is "." or ","; if None, the column's own values must settle it."""
    if decimal not in (None, *_GRAMMARS):
        raise SettingsError(f'{label}: `decimal` of column {column!r} must be "." or ",".')
    cell, text = sql.quote_name(column), text_sql(column, type)
    absent = absent_sql(text, missing)
    if is_number(type) or type in ("BOOLEAN", "INTERVAL"):
        number = _SQL.typed(cell, type)
        absent = _SQL.is_nan(number)
    elif decimal != "," and _is_plain(con, relation, text, point_declared=decimal == "."):
        number = _SQL.plain(cell if type == "VARCHAR" else text)
    else:
        marks = decimal or _marks(con, relation, text, missing, place=f"{label}, column {column!r}")
        number = _SQL.written(text, {mark: _GRAMMARS[mark] for mark in marks}, absent if missing else None)
    placeholders = _placeholders(missing)
    return Number(_SQL.value(number, placeholders), _SQL.unreadable(number, absent, placeholders))


def _placeholders(missing: Collection[str]) -> list[float]:
    """The missing words that are numbers."""
    numbers = []
    for word in missing:
        with suppress(ValueError):
            numbers.append(float(fold(word)))
    return [number for number in numbers if not math.isnan(number)]


def _is_plain(con: sql.Connection, relation: str, text: str, *, point_declared: bool) -> bool:
    odd, dotted, like_thousands = con.sql(
        sql.render("ingest/values/number_profile", relation=relation, cell=text)
    ).fetchall()[0]
    return not odd and (point_declared or not dotted or like_thousands < dotted)


def _marks(con: sql.Connection, relation: str, text: str, missing: Collection[str], *, place: str) -> str:
    """The decimal marks that the column uses. Both are allowed only where no value could be read by either."""
    query = sql.render(
        "ingest/values/number_marks",
        relation=relation,
        cell=text,
        missing=absent_sql("cell", missing),
        point=_GRAMMARS["."],
        comma=_GRAMMARS[","],
    )
    point, comma, ambiguous_comma, ambiguous_point, uneven = con.sql(query).fetchall()[0]
    if point != comma:
        return "." if point else ","
    # With no evidence, a point is the decimal mark that programs write.
    if row := ambiguous_comma or ((point or uneven) and ambiguous_point):
        example = "1,234" if ambiguous_comma else "1.234"
        raise DataError(
            f"{place}, row {row}: a number written like {example} can be about one or "
            'about a thousand, and the column does not settle which. Declare its `decimal: "."` or `decimal: ","`.'
        )
    return ".," if point else "."
