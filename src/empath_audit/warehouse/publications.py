"""The record of what has been published, and which periods need another look."""

import io
import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from empath_audit import sql
from empath_audit.clock import now
from empath_audit.periods import DAY, PROVISIONAL, Period, Window, parse_period, period_of
from empath_audit.settings.model import Settings, digest
from empath_audit.version import __version__
from empath_audit.warehouse.answers.standing import answered_days, latest, seen_in
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import find_repeated
from empath_audit.warehouse.window.maturity import find_log_end

#: The `through_load` of a revision that was taken up from the output folder, and is not what the rows give.
UNKNOWN_LOAD = 0


@dataclass(frozen=True)
class Due:
    """A period whose figures may differ from its publication, to be counted through the day `through`."""

    period: Period
    through: date
    mature_through: date | None = None  # with `outcome_matures_after`: its last day whose outcomes count, if any

    @property
    def closed(self) -> bool:
        return self.through >= self.period.last

    @property
    def window(self) -> Window:
        return Window(self.period.start, self.through + DAY)


@dataclass(frozen=True)
class Revision:
    number: int
    figures_hash: str
    figures: pl.DataFrame
    through_load: int
    settings: dict[str, Any]
    version: str


def basis(settings: Settings, mature_through: date | None = None) -> str:
    """What a period's figures rest on besides its rows: the settings, the release, and how much of it is mature."""
    return digest([settings.hash, __version__]) + (f" {mature_through}" if mature_through else "")


def basis_to_store(warehouse: Warehouse, due: Due) -> str:
    """With how far the review queue's answers go."""
    return basis(warehouse.settings, due.mature_through) + latest(answered_days(warehouse).values()).as_text()


def _basis_of(check: dict[str, Any]) -> str:
    return str(check["basis"]).partition("|")[0]


def was_mature_through(check: dict[str, Any]) -> date | None:
    day = _basis_of(check).partition(" ")[2]
    return date.fromisoformat(day) if day else None


def last_checks(warehouse: Warehouse) -> dict[str, dict[str, Any]]:
    return {check["period"]: check for check in sql.records(warehouse.con, "warehouse/publications/last_checks")}


def published_folders(warehouse: Warehouse) -> dict[str, list[str]]:
    """The names of each published period's folders, oldest first."""
    published = sql.fetch(warehouse.con, "warehouse/publications/published")
    return {period: [f"r{number}" for number in numbers] or [PROVISIONAL] for period, numbers in published}


def latest_publications(warehouse: Warehouse) -> dict[str, str]:
    return {period: folders[-1] for period, folders in published_folders(warehouse).items()}


def last_night(warehouse: Warehouse) -> date | None:
    day: date | None = warehouse.con.sql("select max(day) from nights").fetchall()[0][0]
    return day


def blocked_sources(warehouse: Warehouse) -> list[tuple[str, str]]:
    """Every source that stands blocked, with why."""
    query = "select source, message from standing_loads where status = 'blocked' order by source_rank"
    return warehouse.con.sql(query).fetchall()


def last_revision(warehouse: Warehouse, period: str) -> Revision | None:
    found = sql.fetch(warehouse.con, "warehouse/publications/last_revision", {"period": period})
    if not found:
        return None
    [(number, figures_hash, figures, through_load, settings, version)] = found
    return Revision(
        number, figures_hash, pl.read_parquet(io.BytesIO(figures)), through_load, json.loads(settings), version
    )


def last_snapshot(warehouse: Warehouse, period: str) -> bytes | None:
    query = "select arg_max(snapshot, revision) from revisions where period = $period"
    snapshot: bytes | None = warehouse.con.sql(query, params={"period": period}).fetchall()[0][0]
    return snapshot


def days_with_rows(warehouse: Warehouse) -> list[date]:
    return sql.select(warehouse.con, "warehouse/days")["day"].to_list()


def find_due(warehouse: Warehouse, first: date | None, last: date, lost: Collection[str]) -> list[Due]:
    """Of the periods with rows that touch these days, those that are new, have grown, hold a changed case, have
    more or fewer mature days or new answers, or are `lost` from the output folder.

    A period is never counted through an earlier day than before, so an old date cannot take a publication back.
    """
    settings, checks = warehouse.settings, last_checks(warehouse)
    days = days_with_rows(warehouse)
    reach = max(last, last_night(warehouse) or last)
    periods = {period_of(kind, day) for kind in settings.periods for day in days if day <= reach}
    periods |= {period for period in map(parse_period, checks) if period.kind in settings.periods}  # rows can move out
    periods = {period for period in periods if period.start <= last and (first is None or period.last >= first)}
    mature = _mature_through(warehouse, periods)
    checked = {p: checks[p.name] for p in periods if p.name in checks}
    current = {p: check for p, check in checked.items() if _basis_of(check) == basis(settings, mature.get(p))}
    answered = _newly_answered(warehouse, current)
    stale = _stale_days(warehouse, _earliest_unexamined(warehouse, current))
    due = []
    for period in sorted(periods):
        check = checks.get(period.name)
        through = min(period.last, max(reach, check["through_day"] if check else reach))
        if (
            check
            and period in current
            and period.name not in lost
            and period not in answered
            and not _outdated(period, through, check, days, stale)
        ):
            continue
        due.append(Due(period, through, mature.get(period)))
    return due


def _newly_answered(warehouse: Warehouse, checks: dict[Period, dict[str, Any]]) -> set[Period]:
    """Fewer answers than before are an erasure's doing, which is no reason to count again."""
    days, found = answered_days(warehouse), set()
    for period, check in checks.items():
        seen = seen_in(check["basis"])
        if latest([seen, *(own for day, own in days.items() if period.start <= day < period.end)]) != seen:
            found.add(period)
    return found


def _mature_through(warehouse: Warehouse, periods: Collection[Period]) -> dict[Period, date]:
    """The last mature day of each period that has one."""
    if not (periods and warehouse.settings.outcome_matures_after):
        return {}
    end = find_log_end(warehouse, repeats=find_repeated(warehouse, "decisions"))
    assert end
    return {period: min(period.last, end.mature_through) for period in periods if period.start <= end.mature_through}


def _outdated(period: Period, through: date, check: dict[str, Any], days: list[date], stale: dict[date, int]) -> bool:
    if through > check["through_day"] and (
        through == period.last or any(check["through_day"] < d <= through for d in days)
    ):
        return True
    return any(period.start <= day <= through and load > check["through_load"] for day, load in stale.items())


def _earliest_unexamined(warehouse: Warehouse, checks: dict[Period, dict[str, Any]]) -> int | None:
    """A finished night has examined every period through its last load, also those that needed no new check."""
    nights = warehouse.con.sql("select day, through_load, periods from nights").fetchall()

    def examined(period: Period) -> int:
        through_day = checks[period]["through_day"]
        loads: list[int] = [n for day, n, kinds in nights if period.kind in kinds and day >= through_day]
        return max([int(checks[period]["through_load"]), *loads])

    return min(map(examined, checks), default=None)


def _stale_days(warehouse: Warehouse, since: int | None) -> dict[date, int]:
    if since is None or since == warehouse.last_load():
        return {}
    return dict(sql.select(warehouse.con, "warehouse/stale_days", {"since": since}).rows())


def record_night(warehouse: Warehouse, day: date) -> None:
    periods = list(warehouse.settings.periods)
    warehouse.insert(
        "nights", {"day": day, "through_load": warehouse.last_load(), "periods": periods, "finished_at": now()}
    )
