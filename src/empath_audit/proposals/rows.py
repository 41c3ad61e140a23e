"""The judgements that a run learns from: a trailing window, sampled by case to a bounded size."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.metrics.ageing import falls_with_age
from empath_audit.metrics.selection import depends_on_decision
from empath_audit.periods import DAY, Window
from empath_audit.prose import quoted
from empath_audit.settings.model import Settings
from empath_audit.warehouse.disagreements.table import FEATURE
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.consequences import NOT_FILLED, follows_disagreement
from empath_audit.warehouse.window.maturity import LogEnd

MOST_ROWS = 200_000


@dataclass(frozen=True)
class Extent:
    window: Window
    judgements: int
    print: int  # changes when the judgements do
    mature_through: date = date.max


def find_extent(warehouse: Warehouse, last: date, days: int, end: LogEnd | None = None) -> Extent | None:
    """The window ends on the latest day with a judgement, so that a day without any changes nothing.

    Days too young for an outcome come on top of `days`, which a long wait would otherwise use up.
    """
    through = end.mature_through if end else date.max
    if end and (young := (min(last, end.latest) - through).days) > 0:
        days += young
    found = sql.select(warehouse.con, "proposals/extent", {"last": last, "days": days}).rows()
    return next(
        (Extent(Window(day - (days - 1) * DAY, day + DAY), n, print_, through) for day, n, print_ in found), None
    )


def read_rows(warehouse: Warehouse, extent: Extent) -> pl.DataFrame:
    """The columns of the disagreement data set, and `mature`."""
    drawn = {
        "start": extent.window.start,
        "end": extent.window.end,
        "per_million": MOST_ROWS * 10**6 // extent.judgements,
    }
    rows = sql.select(warehouse.con, "proposals/rows", drawn, keyed=warehouse.settings.keyed_ids)
    return blank_consequences(rows).with_columns(mature=pl.col("day") <= extent.mature_through)


def blank_consequences(rows: pl.DataFrame) -> pl.DataFrame:
    """Without the features that follow from a disagreement. A short period has too few rows to show that."""
    agree = rows["human"] == rows["model"]
    for name in (own for own in rows.columns if own.startswith(FEATURE)):
        filled = ~rows[name].cast(pl.String).str.to_lowercase().is_in(NOT_FILLED)
        if follows_disagreement(*(int(own.sum()) for own in (agree, filled & agree, filled & ~agree))):
            rows = rows.with_columns(pl.lit(None, rows.schema[name]).alias(name))
    return rows


def mature(rows: pl.DataFrame) -> pl.DataFrame:
    """Rows that do not say are all mature."""
    return rows.filter("mature") if "mature" in rows.columns else rows


def are_pending(rows: pl.DataFrame) -> bool:
    """Whether many outcomes are still to come, so that nothing may be learned from those that have."""
    kind = pl.concat_str(pl.col("human", "model").fill_null(""), separator="|").alias("kind")
    days = mature(rows).group_by("day", kind).agg(n=pl.len(), known=pl.col("outcome").count())
    return falls_with_age(days.cast({"n": pl.Int64, "known": pl.Int64})) is not None


def recency(settings: Settings) -> pl.Expr:
    """1 on the latest day of the rows, and half as much for each half-life before it."""
    age = (pl.col("day").max() - pl.col("day")).dt.total_days()
    return pl.lit(0.5).pow(age / settings.learning.half_life_days).alias("recency")


def case_order(rows: pl.DataFrame) -> str:
    """The column that orders cases alike in every workspace. Only rows with keyed ids have a `draw`."""
    return "draw" if "draw" in rows.columns else "case_id"


def one_per_case(rows: pl.DataFrame) -> pl.DataFrame:
    """Each case's judgements take turns. The first would always be one class, since rows are in order of decision."""
    turn = pl.col(case_order(rows)).rank("dense") % pl.len().over("case_id")
    return rows.filter(pl.int_range(pl.len()).over("case_id") == turn)


def is_selective(rows: pl.DataFrame, settings: Settings) -> bool:
    """Whether having an outcome depends on either decision."""
    rows = mature(rows)
    codes = (rows[own].rank("dense").cast(pl.Int64).fill_null(0).to_numpy() - 1 for own in ("human", "model"))
    return bool(settings.outcome_observed_when) or depends_on_decision(
        codes, rows["outcome"].is_not_null().to_numpy(), np.ones(len(rows), np.int64)
    )


def of_latest_version(rows: pl.DataFrame) -> tuple[pl.DataFrame, str | None]:
    """Two versions' scores need not mean the same. The commonest on the latest day is the current one."""
    versions = rows.filter(pl.col("day") == pl.col("day").max())["model_version"].mode().sort()
    version = versions[-1] if len(versions) else None
    return rows.filter(pl.col("model_version").eq_missing(version)), version


def for_version(version: str) -> str:
    return f"It is for the scores of model version {quoted(version)} only."
