"""Which cases are old enough for their outcomes to count.

Age runs up to the latest decision in the whole log. Neither the clock nor the day that a run is for comes into it, so
a night, a backfill and a one-off audit that hold the same rows agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from empath_audit import sql
from empath_audit.ingest.fields import fields_of, key_of, outcomes_in
from empath_audit.periods import DAY, Window
from empath_audit.warehouse.store import Warehouse

#: The log's last rows look misdated if they come this many days after the rest, and are this few.
_STRAY_GAP, _STRAY_ROWS, _STRAY_SHARE = 32, 10, 0.02


@dataclass(frozen=True)
class LogEnd:
    latest: date
    mature_through: date  # the last day whose cases are mature
    strays: int = 0  # rows that are dated long after the rest
    rest_until: date | None = None  # where the log would end without them


def select_log(warehouse: Warehouse, window: Window | None, *, repeats: bool) -> None:
    """Make the view `log_decisions`, which is like `current_decisions` and leaves that as it is."""
    settings = warehouse.settings
    sql.execute(
        warehouse.con,
        "warehouse/window/current",
        kind="decisions",
        aside=True,
        repeats=repeats,
        window=window,
        key=key_of(settings, "decisions"),
        updated=settings.columns.updated_at is not None,
        outcomes=outcomes_in(fields_of(settings, "decisions")),
    )


def drop_log(con: sql.Connection) -> None:
    con.execute("drop view log_decisions; drop table if exists _log_decisions")


def find_log_end(warehouse: Warehouse, *, repeats: bool) -> LogEnd | None:
    """None without `outcome_matures_after`."""
    if (wait := warehouse.settings.outcome_matures_after) is None:
        return None
    select_log(warehouse, None, repeats=repeats)
    days: list[tuple[date, int]] = sql.fetch(warehouse.con, "warehouse/window/log_days")
    drop_log(warehouse.con)
    latest = days[0][0] if days else date.min
    return LogEnd(latest, latest - min(wait * DAY, latest - date.min), *_strays(days))


def _strays(days: Sequence[tuple[date, int]]) -> tuple[int, date | None]:
    most = min(_STRAY_ROWS, _STRAY_SHARE * sum(n for _, n in days))
    found: tuple[int, date | None] = 0, None
    rows = 0
    for (day, n), (before, _) in pairwise(days):
        if (rows := rows + n) > most:
            break
        if (day - before).days >= _STRAY_GAP:
            found = rows, before
    return found
