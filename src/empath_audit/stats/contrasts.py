"""Intervals for the widest difference, and the lowest ratio, among the rates of several groups.

The extreme of many estimates is biased outward, so resampling it never covers a true gap of 0. Instead every pair
of groups gets an interval, at a level that makes all of them hold together, and the extreme is read off their ends.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from empath_audit.stats.arrays import Floats, Ints, ratio
from empath_audit.stats.clustering import Precision
from empath_audit.stats.intervals import ALPHA, Bounds, rate_interval
from empath_audit.stats.pairs import Bounded, difference_bounds, lowest_ratio, ratio_bounds, widest

#: Past this many groups, only those that can be an extreme are paired, and their errors are taken as unrelated.
_ALL_PAIRS = 64


@dataclass(frozen=True)
class Rates:
    """One rate, by group."""

    value: Floats
    precision: Precision


@dataclass(frozen=True)
class _Margins(Bounded):
    correlation: Floats | None

    def between(self, first: Ints, second: Ints) -> Floats | float:
        return 0.0 if self.correlation is None else self.correlation[np.ix_(first, second)]

    def contenders(self, count: int) -> Ints:
        """Of the first `count` groups, those that no other outdoes in both its rate and an end of its interval."""
        if count <= _ALL_PAIRS:
            return np.arange(count)
        kept = []
        for sign in (1, -1):
            for end in (sign * self.low[:count], sign * self.high[:count]):
                order = np.lexsort((-end, -sign * self.value[:count]))
                rising = np.diff(np.maximum.accumulate(end[order]), prepend=-np.inf) > 0
                kept += [order[rising], order[:2]]
        return np.unique(np.concatenate(kept))


def _margins(rate: Rates, groups: Ints, compared: int, alpha: float) -> Iterator[_Margins]:
    """As if rows were independent, and as clustered. The wider result stands, so clustering never narrows one."""
    alpha /= max(compared * (compared - 1) // 2, 1)
    value, precision = rate.value[groups], rate.precision
    yield _Margins(value, *rate_interval(value, precision.unclustered[groups], alpha), None)
    if precision.effect is not None:
        correlation = precision.correlation(groups) if len(groups) <= _ALL_PAIRS else None
        yield _Margins(value, *rate_interval(value, precision.effective(alpha, groups), alpha), correlation)


def gap_interval(rate: Rates, groups: Ints, alpha: float = ALPHA) -> tuple[float, float]:
    """For the highest minus the lowest rate among two or more `groups`, by Newcombe's method for each pair."""
    lows, highs = [], []
    for margins in _margins(rate, groups, len(groups), alpha):
        kept = margins.contenders(len(groups))
        value = margins.value[kept]
        down, up = (value - margins.low[kept])[:, None], margins.high[kept] - value
        error = np.sqrt(np.maximum(down**2 + up**2 - 2 * margins.between(kept, kept) * down * up, 0))
        # The lower end of one group minus another is also, negated, the upper end of the reverse.
        lower = (value[:, None] - value - error)[~np.eye(len(kept), dtype=bool)]
        lows.append(max(lower.max(), 0))
        highs.append(min(-lower.min(), 1))
    return float(min(lows)), float(max(highs))


def ratio_intervals(rate: Rates, references: Ints, others: Ints, alpha: float = ALPHA) -> Bounds:
    """For the rate of each of `references`, then of `others`, over the highest rate among `references`."""
    groups = np.concatenate([references, others])
    everyone = np.arange(len(groups))
    lows, highs = [], []
    for margins in _margins(rate, groups, len(references), alpha):
        kept = margins.contenders(len(references))
        itself = everyone[:, None] == kept
        low = np.where(itself, 1, _lowest_ratio(margins, everyone, kept))
        high = np.where(itself, 1, ratio(1, _lowest_ratio(margins, kept, everyone).T, np.inf))
        ceiling = np.where(everyone < len(references), 1, np.inf)
        lows.append(np.minimum(low.min(axis=1), ceiling))
        highs.append(np.minimum(high.min(axis=1), ceiling))
    return np.min(lows, axis=0), np.max(highs, axis=0)


def against_one(rate: Rates, reference: int) -> tuple[Bounds, Bounds]:
    """For each group's rate over one group's, and then minus it. Each interval holds by itself."""
    groups, one = np.arange(len(rate.value)), np.array([reference])
    ratios, differences = [], []
    for margins in _margins(rate, groups, 2, ALPHA):
        pair = margins.of(groups), margins.of(one), np.ravel(margins.between(groups, one))
        ratios.append(ratio_bounds(*pair))
        differences.append(difference_bounds(*pair))
    found = widest(ratios), widest(differences)
    for ends, itself in zip(found, (1, 0), strict=True):
        ends[0][reference] = ends[1][reference] = itself
    return found


def _lowest_ratio(margins: _Margins, tops: Ints, bottoms: Ints) -> Floats:
    return lowest_ratio(margins.of(tops[:, None]), margins.of(bottoms), margins.between(tops, bottoms))
