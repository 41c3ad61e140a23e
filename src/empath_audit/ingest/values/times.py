"""Dates and times, as instants where the log gives one and as wall-clock times where it does not."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import duckdb

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.values.cells import PADDING, absent_sql, is_number, text_sql
from empath_audit.ingest.values.date_formats import ORDERS, Spelling, spelling

_ISO_CLOCK = r"[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
_ISO_LOCAL = rf"\d{{4}}-\d\d-\d\d(?:{_ISO_CLOCK})?"
_ISO_INSTANT = rf"\d{{4}}-\d\d-\d\d{_ISO_CLOCK}(?:Z|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)"
_LOCAL_SHAPE, _INSTANT_SHAPE = "9999-99-99", "9999-99-99T99:99Z"
_DOT_NET = r"/Date\((\d+)(?:[+-]\d{4})?\)/"  # Windows PowerShell's JSON; the count is in UTC whatever the offset
_NUMERIC = r"\s*-?\d+(?:[.,]\d+)?\s*"
_MICROSECONDS = {"epoch_seconds": 1e6, "epoch_milliseconds": 1e3, "epoch_microseconds": 1.0, "epoch_nanoseconds": 1e-3}
_MAX_SHAPES, _MAX_SPELLINGS = 5_000, 60


@dataclass(frozen=True)
class Time:
    value: str  # a TIMESTAMP, or null
    utc: str  # true where the row gave an instant and `value` is in UTC; false for a wall-clock time; never null
    unreadable: str  # true where something else than a time or a missing value was written; never null


@dataclass(frozen=True)
class _Reading:
    """How to read the rows for which `when` holds."""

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
        readings = [_Reading("true", _in_utc(cell), True)]
    elif re.fullmatch(r"DATE|TIMESTAMP(_\w+)?", type):
        readings = [_Reading("true", f"try_cast({cell} as timestamp)", False)]
    elif is_number(type) and "%" not in (format or ""):
        readings = _numeric(f"{cell}::double", _checked(source, format))
    else:
        readings = _written(source, cell if type == "VARCHAR" else text, _checked(source, format))
    # A placeholder day is also missing where the column spells it with its midnight.
    absent = absent_sql(text, [*missing, *(f"{word} 00:00:00" for word in missing)])
    value = _first(readings)
    # Years such as 0001 and 9999 are placeholders, or a misreading.
    plausible = f"{value} between timestamp '1900-01-01' and timestamp '2200-01-01'"
    usable = f"{plausible} and not {absent}" if any(re.search(r"\d", word) for word in missing) else plausible
    return Time(
        value=f"(case when {usable} then {value} end)",
        utc=_instant(readings),
        unreadable=f"(case when {plausible} then false else not {absent} end)",
    )


def _first(readings: Sequence[_Reading]) -> str:
    if len(readings) == 1 and readings[0].when == "true":
        return readings[0].value
    branches = " ".join(f"when {reading.when} then {reading.value}" for reading in readings)
    return f"(case {branches} end)" if readings else "null::timestamp"


def _instant(readings: Sequence[_Reading]) -> str:
    kinds = {reading.instant for reading in readings}
    if len(kinds) < 2:
        return str(True in kinds).lower()
    return f"(case {' '.join(f'when {reading.when} then {reading.instant}' for reading in readings)} else false end)"


def _in_utc(instant: str) -> str:
    return f"make_timestamp(epoch_us({instant}))"


def _checked(column: _Column, format: str | None) -> str | None:
    if format is None or format == "excel" or format in _MICROSECONDS:
        return format
    try:
        column.con.sql("select try_strptime('', $format)", params={"format": format}).fetchall()
    except duckdb.Error:
        pass
    else:
        if re.search("%[YyGcx]", format):
            return format
    raise SettingsError(
        f"{column.place}: `format: {format}` is not a date format. "
        'Use strptime codes such as "%d/%m/%Y %H:%M", or excel, epoch_seconds or epoch_milliseconds.'
    )


def _numeric(number: str, format: str | None) -> list[_Reading]:
    """Counts of time since an origin. Their plausible ranges do not overlap, so size tells the unit."""

    def epoch(unit: float) -> str:
        return f"try(make_timestamp(round({number} * {unit!r})::bigint))"

    # A serial day holds no exact second, and day 25569 is 1970-01-01.
    excel = f"try(make_timestamp(round(({number} - 25569) * 86400)::bigint * 1000000))"
    if format:
        value = excel if format == "excel" else epoch(_MICROSECONDS[format])
        return [_Reading(f"{number} > 0" if format == "excel" else f"{number} is not null", value, format != "excel")]
    packed = [
        _Reading(
            f"{number} between 19e{len(sample) - 2} and 22e{len(sample) - 2}",
            f"try_strptime({number}::bigint::varchar, '{codes}')",
            False,
        )
        for sample, codes in (
            ("20260314", "%Y%m%d"),
            ("202603141030", "%Y%m%d%H%M"),
            ("20260314103000", "%Y%m%d%H%M%S"),
        )
    ]
    epochs = [  # from 1980 to 2100
        _Reading(f"{number} between {315e12 / unit!r} and {41e14 / unit!r}", epoch(unit), True)
        for unit in _MICROSECONDS.values()
    ]
    return [*epochs, *packed, _Reading(f"{number} between 20000 and 73050", excel, False)]


def _written(column: _Column, cell: str, format: str | None) -> list[_Reading]:
    """A reading for each spelling that the column has."""
    query = sql.render(
        "ingest/values/time_shapes",
        relation=column.relation,
        cell=column.text,
        iso_local=_ISO_LOCAL,
        iso_instant=_ISO_INSTANT,
        most=_MAX_SHAPES,
    )
    shapes = [shape for shape, _ in column.con.sql(query).fetchall()]
    readings, order = [], None
    if format and "%" in format:
        readings.append(_declared(cell, format))
        order = "".join(re.findall("%-?([dmy])", format.replace("%Y", "%y")))
        if order == "ydm":  # every other reading would swap its day and month
            return readings
    elif any(re.fullmatch(_NUMERIC, shape) for shape in shapes):
        number = f"try_cast(replace({cell}, ',', '.') as double)"
        # A spreadsheet's 1.77E+12 has lost the digits that gave the day.
        readings += _numeric(f"(case when not contains(lower({cell}), 'e') then {number} end)", format)
    if any(re.fullmatch(_DOT_NET, shape) for shape in shapes):
        count = f"try_cast(regexp_extract({cell}, {sql.quote_text(_DOT_NET)}, 1) as double)"
        readings += _numeric(count, "epoch_milliseconds")
    iso = {
        _LOCAL_SHAPE: (_ISO_LOCAL, f"try_cast({cell} as timestamp)", False),
        _INSTANT_SHAPE: (_ISO_INSTANT, _in_utc(f"try_cast({cell} as timestamptz)"), True),
    }
    for shape, (pattern, value, instant) in iso.items():
        if shape in shapes:
            readings.append(_Reading("true" if shapes == [shape] else _matches(cell, pattern), value, instant))
    others = [shape for shape in shapes if shape not in iso]
    order = order if order in ORDERS else _order(column, others)
    return readings + [_spelt(cell, found) for found in _spellings(others, order)]


def _declared(cell: str, format: str) -> _Reading:
    value = _strptime(f"trim({cell}, {PADDING})", format)
    return _Reading(f"year({value}) >= 1000", value, bool(re.search("%z|Z|UTC|GMT", format)))


def _spellings(shapes: Sequence[str], order: str) -> list[Spelling]:
    found = dict.fromkeys(spelling(shape, order) for shape in shapes)
    return [one for one in found if one][:_MAX_SPELLINGS]


def _spelt(cell: str, found: Spelling) -> _Reading:
    return _Reading(
        _matches(cell, found.pattern),
        _strptime(f"trim({cell}, {PADDING})" if found.padded else cell, found.format),
        found.instant,
    )


def _matches(cell: str, pattern: str) -> str:
    return f"regexp_full_match({cell}, {sql.quote_text(pattern)})"


def _strptime(cell: str, format: str) -> str:
    parsed = f"try_strptime({cell}, {sql.quote_text(format)})"
    return _in_utc(parsed) if re.search("%[zZn]", format) else parsed


def _order(column: _Column, shapes: Sequence[str]) -> str:
    """The one order of day, month and year that fits every value which is a date under any."""
    spellings = {order: [one for one in _spellings(shapes, order) if one.open_order] for order in ORDERS}
    readings = {order: _first([_spelt("cell", one) for one in found]) for order, found in spellings.items() if found}
    if not readings:
        return ORDERS[0]
    query = sql.render(
        "ingest/values/time_orders",
        relation=column.relation,
        cell=column.text,
        absent=absent_sql("cell", column.missing),
        readings=readings,
    )
    result = column.con.sql(query)
    kinds = [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]
    if not (kinds and "ymd" in readings and _year_may_lead(kinds)):
        kinds = [kind for kind in kinds if kind["dmy_fits"] or kind["mdy_fits"]]
        readings.pop("ymd", None)
    fitting = [order for order in readings if all(kind[f"{order}_fits"] for kind in kinds)]
    if len(fitting) == 1 or (fitting == ["dmy", "mdy"] and all(kind["same"] for kind in kinds)):  # as 03/03/2026
        return fitting[0]
    formats = " or ".join(f'`format: "{spellings[order][0].format}"`' for order in fitting or readings)
    cause = "fit more than one order of day, month and year" if fitting else "do not all put day and month in one order"
    raise DataError(
        f"{column.place}, row {kinds[0]['first_row']}: dates such as {kinds[0]['example'].strip()} {cause}. "
        f"Declare the column's {formats}."
    )


def _year_may_lead(kinds: Sequence[dict[str, Any]]) -> bool:
    """Nearly every 14/03/26 is also a date in 2014. That counts only if it packs the log into a shorter time."""

    def span(order: str) -> timedelta:
        if not all(kind[f"{order}_fits"] for kind in kinds):
            return timedelta.max
        length: timedelta = max(kind[f"{order}_last"] for kind in kinds) - min(kind[f"{order}_first"] for kind in kinds)
        return length

    return span("ymd") < min(span("dmy"), span("mdy"))
