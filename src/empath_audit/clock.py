"""The time, for records and for refusing days that have not come. No figure depends on it."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo


def timestamp() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


def today_in(zone: str) -> date:
    return datetime.now(ZoneInfo(zone)).date()
