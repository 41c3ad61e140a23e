"""Dates and times, as instants where the log gives one and as wall-clock times where it does not."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import duckdb

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.values.cells import absent_sql, is_number, text_sql
from empath_audit.ingest.values.date_formats import ORDERS, Spelling, spelling

_ISO_CLOCK = r"[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
_ISO_LOCAL = rf"\d{{4}}-\d\d-\d\d(?:{_ISO_CLOCK})?"
_ISO_INSTANT = rf"\d{{4}}-\d\d-\d\d{_ISO_CLOCK}(?:Z|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)"
_LOCAL_SHAPE, _INSTANT_SHAPE = "9999-99-99", "9999-99-99T99:99Z"
_DOT_NET = r"/Date\((\d+)(?:[+-]\d{4})?\)/"  # Windows PowerShell's JSON; the count is in UTC whatever the offset
_NUMERIC = r"\s*-?\d+(?:[.,]\d+)?\s*"
_MICROSECONDS = {"epoch_seconds": 1e6, "epoch_milliseconds": 1e3, "epoch_microseconds": 1.0, "epoch_nanoseconds": 1e-3}
_PACKED = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # by number of digits
_MAX_SHAPES, _MAX_SPELLINGS = 5_000, 60
_SQL = sql.macros("ingest/values/times")


@dataclass(frozen=True)
class Time:
    value: str  # a TIMESTAMP, or null
    utc: str  # true where the row gave an instant and `value` is in UTC; false for a wall-clock time; never null
    unreadable: str  # true where something else than a time or a missing value was written; never null


@dataclass(frozen=True)
class _Branch:
    """One branch of a SQL `case`: how to read the rows for which `when` holds."""

    when: str
    value: str
    instant: bool


@dataclass(frozen=True)
class _Column:
    con: sql.Connection
    relation: str
    text: str
    missing: Collection[str]
    place: str


def time_sql(
    con: sql.Connection,
    relation: str,
    column: str,
    type: str,
    *,
    label: str,
    format: str | None,
    missing: Collection[str] = (),
) -> Time:
    """Read a column as times. `format` is a strptime format, `excel`, `epoch_seconds` or `epoch_milliseconds`."""
    cell, text = sql.quote_name(column), text_sql(column, type)
    source = _Column(con, relation, text, missing, f"{label}, column {column!r}")
    if type == "TIMESTAMP WITH TIME ZONE":
        branches = [_Branch("true", _SQL.in_utc(cell), True)]
    elif re.fullmatch(r"DATE|TIMESTAMP(_\w+)?", type):
        branches = [_Branch("true", _SQL.iso_local(cell), False)]
    elif is_number(type) and "%" not in (format or ""):
        branches = _numeric(_SQL.typed_number(cell), _checked(source, format))
    else:
        branches = _written(source, cell if type == "VARCHAR" else text, _checked(source, format))
    # A placeholder day is also missing where the column spells it with its midnight.
    absent = absent_sql(text, [*missing, *(f"{word} 00:00:00" for word in missing)])
    time = _SQL.first_match(branches)
    has_placeholder_day = any(re.search(r"\d", word) for word in missing)
    return Time(
        value=_SQL.value(time, absent if has_placeholder_day else None),
        utc=_SQL.is_instant(branches).strip(),
        unreadable=_SQL.unreadable(time, absent),
    )


def _checked(column: _Column, format: str | None) -> str | None:
    if format is None or format == "excel" or format in _MICROSECONDS:
        return format
    try:
        column.con.sql(sql.render("ingest/values/time_format"), params={"format": format}).fetchall()
    except duckdb.Error:
        pass
    else:
        if re.search("%[YyGcx]", format):
            return format
    raise SettingsError(
        f"{column.place}: `format: {format}` is not a date format. "
        'Use strptime codes such as "%d/%m/%Y %H:%M", or excel, epoch_seconds or epoch_milliseconds.'
    )


def _numeric(number: str, format: str | None) -> list[_Branch]:
    """Counts of time since an origin. Their plausible ranges do not overlap, so size tells the unit."""
    if format == "excel":
        return [_Branch(_SQL.is_given(number, positive=True), _SQL.excel(number), False)]
    if format:
        return [_Branch(_SQL.is_given(number, positive=False), _SQL.epoch(number, _MICROSECONDS[format]), True)]
    epochs = [  # from 1980 to 2100
        _Branch(_SQL.between(number, 315e12 / unit, 41e14 / unit), _SQL.epoch(number, unit), True)
        for unit in _MICROSECONDS.values()
    ]
    packed = [
        _Branch(
            _SQL.between(number, 19 * 10 ** (digits - 2), 22 * 10 ** (digits - 2)), _SQL.packed(number, codes), False
        )
        for digits, codes in _PACKED.items()
    ]
    return [*epochs, *packed, _Branch(_SQL.between(number, 20_000, 73_050), _SQL.excel(number), False)]


def _written(column: _Column, cell: str, format: str | None) -> list[_Branch]:
    """A branch for each spelling that the column has."""
    query = sql.render(
        "ingest/values/time_shapes",
        relation=column.relation,
        cell=column.text,
        iso_local=_ISO_LOCAL,
        iso_instant=_ISO_INSTANT,
        most=_MAX_SHAPES,
    )
    shapes = [shape for shape, _ in column.con.sql(query).fetchall()]
    branches, order = [], None
    if format and "%" in format:
        time = _SQL.strptime(cell, format, trim=True)
        branches.append(_Branch(_SQL.has_full_year(time), time, bool(re.search("%z|Z|UTC|GMT", format))))
        order = "".join(re.findall("%-?([dmy])", format.replace("%Y", "%y")))
        if order == "ydm":  # every other branch would swap its day and month
            return branches
    elif any(re.fullmatch(_NUMERIC, shape) for shape in shapes):
        branches += _numeric(_SQL.written_number(cell), format)
    if any(re.fullmatch(_DOT_NET, shape) for shape in shapes):
        branches += _numeric(_SQL.number_within(cell, _DOT_NET), "epoch_milliseconds")
    iso = {
        _LOCAL_SHAPE: (_ISO_LOCAL, _SQL.iso_local(cell), False),
        _INSTANT_SHAPE: (_ISO_INSTANT, _SQL.iso_instant(cell), True),
    }
    for shape, (pattern, value, instant) in iso.items():
        if shape in shapes:
            branches.append(_Branch("true" if shapes == [shape] else _SQL.matches(cell, pattern), value, instant))
    others = [shape for shape in shapes if shape not in iso]
    order = order if order in ORDERS else _order(column, others)
    return branches + [_spelt(cell, found) for found in _spellings(others, order)]


def _spellings(shapes: Sequence[str], order: str) -> list[Spelling]:
    found = dict.fromkeys(spelling(shape, order) for shape in shapes)
    return [one for one in found if one][:_MAX_SPELLINGS]


def _spelt(cell: str, found: Spelling) -> _Branch:
    return _Branch(
        _SQL.matches(cell, found.pattern), _SQL.strptime(cell, found.format, trim=found.padded), found.instant
    )


def _order(column: _Column, shapes: Sequence[str]) -> str:
    """The one order of day, month and year that fits every value which is a date under any."""
    spellings = {order: [one for one in _spellings(shapes, order) if one.ambiguous_order] for order in ORDERS}
    times = {
        order: _SQL.first_match([_spelt("cell", one) for one in found]) for order, found in spellings.items() if found
    }
    if not times:
        return ORDERS[0]
    query = sql.render(
        "ingest/values/time_orders",
        relation=column.relation,
        cell=column.text,
        missing=absent_sql("cell", column.missing),
        orders=times,
    )
    result = column.con.sql(query)
    groups = [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]
    if not (groups and "ymd" in times and _year_may_lead(groups)):
        groups = [group for group in groups if group["dmy_fits"] or group["mdy_fits"]]
        times.pop("ymd", None)
    fitting = [order for order in times if all(group[f"{order}_fits"] for group in groups)]
    if len(fitting) == 1 or (fitting == ["dmy", "mdy"] and all(group["same"] for group in groups)):  # as 03/03/2026
        return fitting[0]
    formats = " or ".join(f'`format: "{spellings[order][0].format}"`' for order in fitting or times)
    cause = "fit more than one order of day, month and year" if fitting else "do not all put day and month in one order"
    raise DataError(
        f"{column.place}, row {groups[0]['first_row']}: dates such as {groups[0]['example'].strip()} {cause}. "
        f"Declare the column's {formats}."
    )


def _year_may_lead(groups: Sequence[dict[str, Any]]) -> bool:
    """Nearly every 14/03/26 is also a date in 2014. That counts only if it packs the log into a shorter time."""

    def span(order: str) -> timedelta:
        if not all(group[f"{order}_fits"] for group in groups):
            return timedelta.max
        length: timedelta = max(group[f"{order}_last"] for group in groups) - min(
            group[f"{order}_first"] for group in groups
        )
        return length

    return span("ymd") < min(span("dmy"), span("mdy"))
