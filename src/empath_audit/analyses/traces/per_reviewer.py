"""Figures on single reviewers. They are personal data and depend on the key, so no report or revision holds them."""

import polars as pl

from empath_audit import sql
from empath_audit.analyses.traces import reviewers
from empath_audit.analyses.traces.case_mix import on_like_cases
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.metrics.counts import MIN_REVIEWERS, Counts
from empath_audit.metrics.design import Design
from empath_audit.metrics.selection import observe
from empath_audit.periods import parse_period
from empath_audit.settings.model import Settings
from empath_audit.storage import csv_bytes, write_atomically
from empath_audit.warehouse.store import Warehouse

_HELD, _HELD_OVERRIDES = ".reviewers", ".reviewer-overrides"

_COLUMNS = pl.Schema(
    {
        "reviewer": pl.String,
        "metric": pl.String,
        **dict.fromkeys(("value", "ci_low", "ci_high"), pl.Float64),
        "n": pl.Int64,
        "all_reviewers": pl.Float64,
        "observed_only": pl.Boolean,
    }
)


def per_reviewer(con: sql.Connection, settings: Settings, design: Design, counts: Counts) -> pl.DataFrame | None:
    """From the window that was counted last. None unless the scope allows it."""
    if not (settings.scope.allows("per_reviewer") and design.has_reviewer and "human" in design.deciders):
        return None
    if design.weighted:  # these figures cannot allow for sampling weights
        return None
    selective = observe(design, counts.decisions).selection is not None
    chose = sql.macros("traces/macros").people_chose
    events = {} if design.favourable is None else {"favourable_rate": chose(design.favourables)}
    events |= {"override_rate": "human <> model", "error_rate": "human <> outcome"}
    pseudonyms = dict(con.sql("select code, spelling from _reviewer_codes").fetchall())
    tables = [_COLUMNS.to_frame()]
    for metric, event in events.items():
        table = on_like_cases(con, design, event, selective, traceable_only=True)
        if table.height < MIN_REVIEWERS:
            continue
        overall = int(table["events"].sum()) / int(table["n"].sum())
        departure, margin = reviewers.Departures.of(table).shrunk()
        value = overall + departure
        rows = table.select(
            pl.col("reviewer").replace_strict(pseudonyms, return_dtype=pl.String),
            metric=pl.lit(metric),
            value=value.clip(0, 1),
            ci_low=(value - margin).clip(0, 1),
            ci_high=(value + margin).clip(0, 1),
            n="n",
            all_reviewers=overall,
            observed_only=selective and metric == "error_rate",
        )
        tables.append(rows)
    return pl.concat(tables).sort("reviewer", "metric")


def hold_per_reviewer(
    warehouse: Warehouse, design: Design, counts: Counts, period: str, overrides: pl.DataFrame | None = None
) -> None:
    """They wait in the scratch folder, since the night's expiry would sweep them out of `cases/`."""
    rates = per_reviewer(warehouse.con, warehouse.settings, design, counts)
    for suffix, table in ((_HELD, rates), (_HELD_OVERRIDES, overrides)):
        if table is not None:
            write_atomically(warehouse.scratch / f"{period}{suffix}", csv_bytes(table), mode=0o600)


def release_per_reviewer(warehouse: Warehouse) -> None:
    """Move what this run has held into `cases/`, unless some of its rows have since expired."""
    settings, paths = warehouse.settings, warehouse.settings.paths
    if not settings.scope.allows("per_reviewer"):
        for path in list(paths.reviewers.rglob("*.csv")):
            path.unlink()
    for suffix, folder in ((_HELD, paths.reviewers), (_HELD_OVERRIDES, paths.reviewer_overrides)):
        for path in warehouse.scratch.glob(f"*{suffix}"):
            before = read_tombstones(settings).before
            if before is None or parse_period(path.stem).start >= before:
                folder.mkdir(parents=True, exist_ok=True)
                path.replace(folder / f"{path.stem}.csv")
