"""The time, for records and for refusing days that have not come. No figure depends on it."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo


def now() -> datetime:
    """In UTC, as the warehouse stores it."""
    return datetime.now(UTC).replace(tzinfo=None)


def timestamp() -> str:
    return f"{now():%Y-%m-%dT%H:%M:%SZ}"


def today_in(zone: str) -> date:
    return datetime.now(ZoneInfo(zone)).date()
