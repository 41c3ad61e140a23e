"""The cases that cuts are chosen on and tested on, as counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.metrics.design import Attribute
from empath_audit.settings.model import Settings
from empath_audit.stats.arrays import Floats, Ints

MOST_CUTS = 200
LATER_SHARE = 0.3
_USABLE_SHARES = (0.15, 0.5)  # of the cases, for those from one day on to serve as the later ones


@dataclass(frozen=True)
class Cases:
    """Arrays by cell. A decision or an outcome is 1 if positive, 0 if negative and -1 if missing."""

    n: Ints
    step: Ints  # the place of the highest cut that the score reaches
    model: Ints
    human: Ints
    outcome: Ints
    groups: Mapping[str, Ints]

    @property
    def known(self) -> int:
        return int(self.n[self.outcome >= 0].sum())


@dataclass(frozen=True)
class Split:
    cuts: Floats  # rising, from the lowest score
    attributes: Mapping[str, tuple[str, ...]]
    earlier: Cases
    later: Cases
    everyone: Cases
    later_from: date | None  # None if the split is random


def split(con: sql.Connection, settings: Settings, attributes: Sequence[Attribute]) -> Split | None:
    """From the table `judgements`. None if no case has a score."""
    groups = [f"g{index}" for index in range(len(attributes))]
    cases_repeat = settings.cases_repeat or bool(settings.reviewer_columns)
    shape = {"cases_repeat": cases_repeat, "decides": settings.columns.decides("model")}
    sql.execute(con, "thresholds/cases", groups=groups, positive=settings.positive_index, **shape)
    scores = sql.select(con, "thresholds/scores", most=MOST_CUTS)
    if scores.is_empty():
        return None
    cuts = scores["score"].to_list()
    if not scores["exact"][0]:
        assert settings.columns.score
        cuts = _rounded(cuts, settings.columns.score.at_least)
    later_from = _first_later_day(sql.select(con, "thresholds/days"))
    cells = sql.select(con, "thresholds/cells", {"cuts": cuts, "later_from": later_from}, groups=groups)
    n = cells["n"].to_numpy()
    # Drawing from sorted counts splits the cases at random, whatever their order or their ids.
    later = n * cells["later"].to_numpy() if later_from else np.random.default_rng(0).binomial(n, LATER_SHARE)

    def part(counts: Ints) -> Cases:
        kept = cells.filter(counts > 0).cast(pl.Int64)
        step, model, human, outcome = (kept[name].to_numpy() for name in ("step", "model", "human", "outcome"))
        codes = {own.name: kept[group].to_numpy() for own, group in zip(attributes, groups, strict=True)}
        return Cases(counts[counts > 0], step, model, human, outcome, codes)

    names = {own.name: own.groups for own in attributes}
    return Split(np.array(cuts), names, part(n - later), part(later), part(n), later_from)


def _rounded(quantiles: list[float], current: float | None) -> list[float]:
    """With as few digits as keep nearly all of them apart."""
    for digits in range(2, 18):
        cuts = {float(f"{value:.{digits}g}") for value in quantiles}
        if len(cuts) >= 0.9 * len(quantiles):
            break
    lowest = quantiles[0]
    return [lowest, *sorted(cut for cut in cuts | {lowest if current is None else current} if cut > lowest)]


def _first_later_day(days: pl.DataFrame) -> date | None:
    if days.is_empty():
        return None
    shares = days.with_columns(share=pl.col("n").cum_sum(reverse=True) / pl.col("n").sum())
    usable = shares.filter(pl.col("share").is_between(*_USABLE_SHARES))
    best = usable.sort((pl.col("share") - LATER_SHARE).abs(), "day")
    return None if best.is_empty() else best["day"][0]
