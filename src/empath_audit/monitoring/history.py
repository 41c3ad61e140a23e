"""What the warehouse keeps for trends and alerts, so that no night has to go back to the rows."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import fields
from datetime import date

import polars as pl

from empath_audit import sql
from empath_audit.analyses.trends.daily import DAILY, in_one_spelling
from empath_audit.governance.recounts import erasure_only_days
from empath_audit.monitoring.alerts import Alert, Event
from empath_audit.monitoring.breaches import LimitCheck
from empath_audit.periods import Window
from empath_audit.warehouse.store import Warehouse

_TOLD = ("sentence", "cause", "action", "evidence")
_ONCE_A_CAUSE = " The status command says why."  # as earlier releases stored it


def replace_days(warehouse: Warehouse, window: Window, daily: pl.DataFrame) -> None:
    """A day that only an erasure has changed keeps its counts."""
    held = erasure_only_days(warehouse.con, daily)
    with warehouse.transaction():
        sql.execute(warehouse.con, "monitoring/clear_days", {"first": window.start, "last": window.last, "held": held})
        sql.append(warehouse.con, "daily", daily.filter(~pl.col("day").cast(pl.String).is_in(held)))


def read_daily(warehouse: Warehouse) -> pl.DataFrame:
    return in_one_spelling(warehouse.con.sql("from daily order by all").pl().cast(DAILY))


def replace_limit_checks(warehouse: Warehouse, period: str, checks: Sequence[LimitCheck]) -> None:
    """Call it in the transaction that records the period's check, before its revision is entered."""
    own = {"period": period}
    restated = bool(warehouse.con.sql("select 1 from revisions where period = $period", params=own).fetchall())
    former = warehouse.con.sql("from limit_readings where period = $period", params=own).pl()
    known = former.filter(verdict="breach", revealed=False)["figure"].to_list()
    warehouse.con.execute("delete from limit_readings where period = $period", own)
    if checks:
        revealed = (pl.col("verdict") == "breach") & ~pl.col("figure").is_in(known) & restated
        sql.append(warehouse.con, "limit_readings", pl.DataFrame(checks).with_columns(revealed=revealed))


def settle_limit_checks(warehouse: Warehouse) -> None:
    """Call it in the transaction that records a night's alerts."""
    warehouse.con.execute("update limit_readings set revealed = false where revealed")


def read_limit_checks(warehouse: Warehouse) -> list[LimitCheck]:
    columns = ", ".join(field.name for field in fields(LimitCheck))
    return [LimitCheck(*row) for row in warehouse.con.sql(f"select {columns} from limit_readings").fetchall()]


def add_events(
    warehouse: Warehouse, day: date, events: Iterable[Event], destinations: Sequence[str] | None = None
) -> None:
    """They are owed to every destination, unless some are named. One that is `continued` is owed to none."""
    owed = warehouse.settings.alerts.variables if destinations is None else list(destinations)
    for event in events:
        about = {"kind": event.kind, "key": event.key}
        told = about | {"day": day} | {name: getattr(event, name) for name in _TOLD}
        if event.state == "continued":
            sql.execute(warehouse.con, "monitoring/clear_update", about)
            sql.execute(warehouse.con, "monitoring/update_alert", told)
        else:
            stored = {"state": event.state, "detail": json.dumps(event.detail), "destinations": owed}
            sql.execute(warehouse.con, "monitoring/add_event", told | stored)


def read_alerts(warehouse: Warehouse) -> list[Alert]:
    """Oldest first."""
    alerts = []
    for row in sql.records(warehouse.con, "monitoring/alerts"):
        row |= {"detail": json.loads(row["detail"]), "sentence": row["sentence"].removesuffix(_ONCE_A_CAUSE)}
        if row["resolved_on"] or row["latest"] in row["sentence"]:
            row |= {"latest": "", "latest_on": None}
        alerts.append(Alert(**row))
    return alerts
