"""Whether a window's outcomes have had the time to arrive."""

from dataclasses import dataclass, replace
from datetime import date

import polars as pl

from empath_audit import sql
from empath_audit.ingest.fields import stage_fields
from empath_audit.metrics.ageing import TOLERATED, Fall, falls_with_age, judged_against
from empath_audit.metrics.design import Design
from empath_audit.metrics.selection import FEWEST_MATURE
from empath_audit.periods import DAY, Window
from empath_audit.settings.columns import SCORE_ROLES, LabelColumn
from empath_audit.settings.labels import Vocabulary
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import Selected
from empath_audit.warehouse.window.maturity import LogEnd, drop_log, select_log

#: A period is judged against the log this far on either side, so that a night's cost does not grow with the log.
_AROUND = 730 * DAY


@dataclass(frozen=True)
class Waiting:
    log_end: LogEnd | None = None  # with `outcome_matures_after`
    few_mature: bool = False
    fall: Fall | None = None  # among the mature cases, or without the setting among all

    def noted_in(self, design: Design) -> Design:
        return replace(design, few_mature=self.few_mature, outcomes_pending=self.fall is not None)


def find_waiting(warehouse: Warehouse, window: Window | None, selected: Selected, *, repeats: bool) -> Waiting:
    """Call it after `select_window`."""
    con, design, end = warehouse.con, selected.design, selected.log_end
    if not (design.has_outcome and warehouse.settings.columns.decided_at) or design.ratings or design.labelled:
        return Waiting()
    if end:
        [(cases,)] = sql.fetch(
            con, "warehouse/doubts/mature_cases", most=FEWEST_MATURE, cases_repeat=design.cases_repeat
        )
        if cases < FEWEST_MATURE:
            return Waiting(end, few_mature=True)
    days = sql.select(con, "warehouse/doubts/outcome_days")
    if not _lacks_outcomes(days):
        return Waiting(end)
    if window is None:
        return Waiting(end, fall=falls_with_age(days))
    last = min(window.last + _AROUND, end.mature_through if end else date.max)
    log = _log_days(warehouse, Window(window.start - _AROUND, last + DAY), repeats=repeats)
    return Waiting(end, fall=judged_against(days, log))


def _lacks_outcomes(days: pl.DataFrame) -> bool:
    """False where each kind of decision has nearly all outcomes or none, which spares a look at the rest of the log."""
    kinds = days.group_by("kind").agg(pl.sum("n", "known"))
    telling = kinds.filter(pl.col("known") > 0)
    if telling.is_empty():
        return not kinds.is_empty()
    return int(telling["known"].sum()) < (1 - TOLERATED) * int(telling["n"].sum())


def _log_days(warehouse: Warehouse, window: Window, *, repeats: bool) -> pl.DataFrame:
    settings, columns = warehouse.settings, warehouse.settings.columns
    decisions: list[tuple[str, float | None]] = [(field.stored, None) for field in stage_fields(settings)]
    for subject in ("human", "model"):
        if (score := columns.score_of(subject)) and columns.derives(subject):
            decisions.append((SCORE_ROLES[subject], score.threshold))
        elif subject in columns.mapped():
            decisions.append((subject, None))
    select_log(warehouse, window, repeats=repeats)
    shape = {"late": settings.sources.outcomes is not None, "counted": columns.count is not None}
    found = sql.select(warehouse.con, "warehouse/doubts/log_outcome_days", decisions=decisions, **shape)
    drop_log(warehouse.con)
    assert isinstance(columns.outcome, LabelColumn)
    vocabulary = Vocabulary(settings.class_names, columns.outcome)
    given = [own for own in found["outcome"].drop_nulls().unique() if vocabulary.meaning(own) is not None]
    return found.group_by("day", "kind").agg(
        pl.sum("n"), known=pl.col("n").filter(pl.col("outcome").is_in(given)).sum()
    )
