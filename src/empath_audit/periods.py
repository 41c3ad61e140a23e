"""Calendar periods, as half-open windows of days in the audit's time zone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from empath_audit.errors import SettingsError

DAY = timedelta(days=1)
#: What an open period has in place of a revision.
PROVISIONAL = "provisional"
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True, order=True)
class Window:
    start: date
    end: date  # the first day after it

    @property
    def last(self) -> date:
        return self.end - DAY


@dataclass(frozen=True, order=True)
class Period(Window):
    name: str
    kind: str


def period_of(kind: str, day: date) -> Period:
    if kind == "day":
        return Period(day, day + DAY, day.isoformat(), kind)
    if kind == "week":
        year, week, weekday = day.isocalendar()
        start = day - (weekday - 1) * DAY
        return Period(start, start + 7 * DAY, f"{year}-W{week:02d}", kind)
    months = _MONTHS[kind]
    first = (day.month - 1) // months * months
    start, end = date(day.year, first + 1, 1), date(day.year + (first + months) // 12, (first + months) % 12 + 1, 1)
    suffix = {"month": f"-{start.month:02d}", "quarter": f"-Q{first // 3 + 1}", "year": ""}[kind]
    return Period(start, end, f"{day.year}{suffix}", kind)


def period_before(period: Period) -> Period:
    return period_of(period.kind, period.start - DAY)


def periods_touching(kind: str, first: date, last: date) -> Iterator[Period]:
    while first <= last:
        period = period_of(kind, first)
        yield period
        first = period.end


def parse_period(name: str) -> Period:
    try:
        if match := re.fullmatch(r"(\d{4})(?:-(\d\d)(-\d\d)?|-Q([1-4])|-W(\d\d))?", name.strip().upper()):
            year, month, day, quarter, week = match.groups()
            if week:
                return period_of("week", date.fromisocalendar(int(year), int(week), 1))
            if day:
                return period_of("day", date.fromisoformat(match[0]))
            kind = "month" if month else "quarter" if quarter else "year"
            return period_of(kind, date(int(year), int(month or 3 * int(quarter or 1) - 2), 1))
    except ValueError:
        pass
    raise SettingsError(f"'{name}' is not a period. Write it as 2026, 2026-Q1, 2026-03, 2026-W09 or 2026-03-14.")
