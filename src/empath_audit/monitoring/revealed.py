"""Breaches that a restatement brought to light. Their alert may be over at once, if later periods are within the
limit, and a backfill raises none; so the pages list them for as long as the period's latest revision has them."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from empath_audit import sql
from empath_audit.analyses.limits.book import screens_groups
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.monitoring.breaches import against_limits, identity_of, implied_breaches
from empath_audit.monitoring.history import read_limit_checks
from empath_audit.warehouse.store import Warehouse


@dataclass(frozen=True)
class RevealedBreach:
    period: str
    revision: str  # since which it has been in breach
    sentence: str


def revealed_breaches(warehouse: Warehouse) -> Iterator[RevealedBreach]:
    """Newest period first."""
    checks = [check for check in read_limit_checks(warehouse) if check.closed and check.verdict == "breach"]
    implied = implied_breaches(checks)
    by_period: dict[str, dict[str, str]] = {}
    for check in sorted(sorted(checks, key=lambda own: own.figure), key=lambda own: own.span, reverse=True):
        if check not in implied:
            by_period.setdefault(check.period, {})[check.figure] = check.sentence
    restated = {period for (period,) in warehouse.con.sql("select period from revisions where revision > 1").fetchall()}
    for period, standing in by_period.items():
        if period in restated:
            yield from _of_period(warehouse, period, standing)


def _of_period(warehouse: Warehouse, period: str, standing: dict[str, str]) -> Iterator[RevealedBreach]:
    later = None
    for number, figures, breaches in sql.fetch(warehouse.con, "monitoring/revisions", {"period": period}):
        rows = against_limits(pl.read_parquet(figures), breaches).filter(verdict="breach")
        rows = rows.filter(
            pl.col("group").is_null() | ~pl.col("metric").is_in(list(filter(screens_groups, DEFINITIONS)))
        )
        breached = {identity_of(row) for row in rows.iter_rows(named=True)}
        if later:
            yield from (RevealedBreach(period, later, said) for own, said in standing.items() if own not in breached)
        later, standing = f"r{number}", {own: said for own, said in standing.items() if own in breached}
        if not standing:
            return
