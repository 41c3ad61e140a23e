"""How much reviewers differ, once each is held against what anyone would do with the same kinds of case."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import chdtri

from empath_audit import sql
from empath_audit.metrics.counts import MIN_REVIEWERS
from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.stats.arrays import Floats
from empath_audit.stats.intervals import ALPHA, normal_quantile
from empath_audit.warehouse.counts.slicing import UNIT

MIN_DECISIONS = 10
TOO_FEW = f"Fewer than {MIN_REVIEWERS} reviewers made at least {MIN_DECISIONS} decisions each."


def kind_of_case(design: Design, selective: bool) -> dict[str, str]:
    """Small codes for what makes two cases alike. An outcome that the decision reveals is no part of the case."""
    kind = {"model": "model"} if "model" in design.deciders else {}
    if "model" in design.scores:
        kind["score_band"] = sql.macros("traces/macros").score_band(design)
    if design.has_outcome and not selective:
        kind["outcome"] = "outcome"
    return kind


def count(
    con: sql.Connection, kind: Sequence[str], event: str, *, odds: str = "null", traceable_only: bool = False
) -> pl.DataFrame:
    """By reviewer: n, events, expected, variance. Cases are alike if they share `kind`, which may read `odds`."""
    params = {"unit": UNIT, "least": MIN_DECISIONS}
    shape = {"kind": kind, "odds": odds, "event": event, "traceable_only": traceable_only}
    return sql.select(con, "traces/reviewers", params, **shape)


@dataclass(frozen=True)
class Departures:
    """A random-effects model of each reviewer's rate minus the rate expected for their cases."""

    n: Floats
    value: Floats
    noise: Floats  # the variance of each value if all reviewers were alike

    @classmethod
    def of(cls, table: pl.DataFrame) -> "Departures":
        n, events, expected, variance = table.select("n", "events", "expected", "variance").to_numpy().astype(float).T
        return cls(n, (events - expected) / n, variance / n**2)

    def spread(self) -> tuple[float, float, float]:
        """The standard deviation between reviewers (Paule and Mandel) and its interval (Viechtbauer's Q-profile)."""
        freedom = len(self.n) - 1
        # Reviewers can look more alike than chance allows, as when they share cases. That must not shrink the interval.
        calm = min(self._misfit(0) / freedom, 1)
        high = self._solve(float(chdtri(freedom, 1 - ALPHA / 2)) * (calm or 1))
        return self._solve(freedom), self._solve(float(chdtri(freedom, ALPHA / 2))), high

    def shrunk(self) -> tuple[Floats, Floats]:
        """Each departure pulled toward the mean, the more so the fewer its rows, and its margin of error."""
        spread, _, widest = self.spread()
        kept, most = (own**2 / (own**2 + self.noise) for own in (spread, widest))
        departure = self.value - np.average(self.value, weights=1 / (spread**2 + self.noise))
        # The margin takes the spread at its upper end, since a spread estimated at 0 would leave no margin at all.
        margin = normal_quantile() * np.sqrt(most * self.noise) + (most - kept) * np.abs(departure)
        return kept * departure, margin

    def _misfit(self, spread: float) -> float:
        # The noise was measured on all reviewers together, so it already holds one row's share of their spread.
        weight = 1 / (self.noise + spread**2 * (1 - 1 / self.n))
        return float((weight * (self.value - np.average(self.value, weights=weight)) ** 2).sum())

    def _solve(self, misfit: float) -> float:
        low, high = 0.0, 1.0
        for _ in range(40):
            middle = (low + high) / 2
            low, high = (middle, high) if self._misfit(middle) > misfit else (low, middle)
        return low


def leniency_spread(table: pl.DataFrame) -> FigureSet:
    numbers = Departures.of(table).spread() if table.height >= MIN_REVIEWERS else (np.nan,) * 3
    note = f"Between the {table.height:,} reviewers with at least {MIN_DECISIONS} decisions."
    return FigureSet.single("leniency_spread", "human", None, numbers, int(table["n"].sum()), TOO_FEW, note=note)
