"""Numbers as programs, spreadsheets and people write them."""

import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.values.cells import absent_sql, among, is_number, let, text_sql
from empath_audit.text import fold


def _grammar(mark: str, separator: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{separator} ']\d{{3}})+|[1-9]\d?(?:[{separator}]\d\d)+[{separator}]\d{{3}}"
    return rf"[+-]?(?:(?:{grouped})(?:[{mark}]\d*)?|(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?)%?"


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_LOOK_ALIKES = (
    "−–’\u00a0\u202f\u2009\t０１２３４５６７８９．，％－E\u200b\u200e\u200f\ufeff",
    "--'    0123456789.,%-e",
)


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
    cell = sql.quote_name(column)
    if type == "INTERVAL":
        return _finite(f"epoch({cell})", f"{cell} is null", missing)
    if is_number(type) or type == "BOOLEAN":
        # Through text, a FLOAT gives the 0.7 that was meant and not 0.699999988.
        number = f"{cell}::varchar::double" if type.startswith(("FLOAT", "DECIMAL")) else f"{cell}::double"
        return _finite(number, f"coalesce(isnan({number}), true)", missing)
    text = text_sql(column, type)
    if decimal != "," and _is_plain(con, relation, text, point_declared=decimal == "."):
        number = f"try_cast({cell if type == 'VARCHAR' else text} as double)"
    else:
        marks = decimal or _marks(con, relation, text, missing, place=f"{label}, column {column!r}")
        number = _parsed(text, marks)
        if missing:  # such as "9,999", which is no number to Python
            number = f"(case when not {absent_sql(text, missing)} then {number} end)"
    return _finite(number, absent_sql(text, missing), missing)


def _finite(number: str, absent: str, missing: Collection[str]) -> Number:
    usable = f"isfinite({number})"
    if sentinels := _sentinels(missing):
        declared = among(number, sentinels)
        usable, absent = f"{usable} and not {declared}", f"({absent} or {declared})"
    return Number(
        value=f"(case when {usable} then {number} end)",
        unreadable=f"(case when isfinite({number}) then false else not {absent} end)",
    )


def _sentinels(missing: Collection[str]) -> list[str]:
    """The missing words that are numbers, as DOUBLE literals."""
    numbers = []
    for word in missing:
        with suppress(ValueError):
            numbers.append(float(fold(word)))
    return [f"'{number!r}'::double" for number in numbers if not math.isnan(number)]


def _is_plain(con: sql.Connection, relation: str, text: str, *, point_declared: bool) -> bool:
    odd, dotted, like_thousands = con.sql(
        sql.render("ingest/values/number_census", relation=relation, cell=text)
    ).fetchall()[0]
    return not odd and (point_declared or not dotted or like_thousands < dotted)


def _digits(text: str) -> str:
    """The text without padding, a spreadsheet's ="...", currency signs and look-alikes of digits and signs."""
    plain = f"translate({text}, {', '.join(map(sql.quote_text, _LOOK_ALIKES))})"
    plain = rf"""regexp_replace({plain}, '^="(.*)"$', '\1')"""
    return rf"replace(trim(regexp_replace({plain}, ' ?[$€£¥₹] ?|[\r\n]+$', '')), ' %', '%')"


def _marks(con: sql.Connection, relation: str, text: str, missing: Collection[str], *, place: str) -> str:
    """The decimal marks that the column uses. Both are allowed only where no value could be read by either."""
    query = sql.render(
        "ingest/values/number_marks",
        relation=relation,
        cell=text,
        digits=_digits("cell"),
        absent=absent_sql("cell", missing),
        point=_GRAMMARS["."],
        comma=_GRAMMARS[","],
    )
    point, comma, open_comma, open_point, uneven = con.sql(query).fetchall()[0]
    if point != comma:
        return "." if point else ","
    # With no evidence, a point is the decimal mark that programs write.
    if row := open_comma or ((point or uneven) and open_point):
        raise DataError(
            f"{place}, row {row}: a number written like {'1,234' if open_comma else '1.234'} can be about one or "
            'about a thousand, and the column does not settle which. Declare its `decimal: "."` or `decimal: ","`.'
        )
    return ".," if point else "."


def _parsed(text: str, marks: str) -> str:
    branches = []
    for mark in marks:
        separators = sql.quote_text(".' " if mark == "," else ",' ")
        bare = f"replace(translate(_digits, {separators}, ''), ',', '.')"
        # Dividing by 100 could land beside the double that the same share has as a decimal.
        number = f"try_cast(replace({bare}, '%', 'e-2') as double)"
        branches.append(f"when regexp_full_match(_digits, {sql.quote_text(_GRAMMARS[mark])}) then {number}")
    booleans = "when lower(_digits) = 'true' then 1 when lower(_digits) = 'false' then 0"
    general = let("_digits", _digits(text), f"case {' '.join(branches)} {booleans} end")
    common = sql.quote_text(rf"-?\d+(?:[{marks[0]}]\d+)?")
    quick = f"try_cast(replace({text}, ',', '.') as double)"
    return f"(case when regexp_full_match({text}, {common}) then {quick} else {general} end)"
