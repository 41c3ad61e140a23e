"""The covariance of a judge's verdict with a score, among cases that have the same reference.

How the verdict goes with the score is known from every case. Only the part of that which the reference accounts for
has to be estimated from the labels, so this is much more precise than a trend in the labelled cases alone.
"""

from dataclasses import dataclass
from functools import cached_property
from math import nan, sqrt

import numpy as np

from empath_audit.stats.arrays import Floats, Ints, Mask, ratio

_LABELS_PER_LEVEL, _FEWEST_LEVELS, _MOST_LEVELS = 20, 3, 12
_NOISE = 1e-12


@dataclass(frozen=True)
class JudgedCells:
    """Cases, counted by what the test needs of them. `level` and `truth` are NaN where they have no label."""

    band: Ints
    pool: Ints  # the labels are a random sample of each
    judge: Floats  # a rating, or 1 for a pass and 0 for a fail
    level: Floats  # tells one label from another
    truth: Floats  # on the scale of `judge`
    n: Ints

    @cached_property
    def labelled(self) -> Mask:
        return ~np.isnan(self.truth)

    def labels(self, among: Mask | bool = True) -> int:
        return int(self.n[self.labelled & among].sum())

    @cached_property
    def pool_sizes(self) -> tuple[Floats, Floats]:
        """The cases of each pool, and those of them that have a label."""
        return np.bincount(self.pool, self.n).astype(float), np.bincount(self.pool, self.n * self.labelled).astype(
            float
        )

    @cached_property
    def stands_for(self) -> Floats:
        """The cases that each cell's labels stand for."""
        found: Floats = self.n * self.labelled * ratio(*self.pool_sizes, 0)[self.pool]
        return found


@dataclass(frozen=True)
class Slope:
    value: float
    error: float

    @property
    def z(self) -> float:
        return self.value / self.error if self.error > _NOISE else nan

    def times(self, factor: float) -> "Slope":
        return Slope(self.value * factor, self.error * abs(factor))


class GivenReference:
    """Each method takes a score for every cell. Every pool must have two labels, or no case without one."""

    def __init__(self, cells: JudgedCells, *, rated: bool) -> None:
        self._cells, self._seen = cells, cells.labelled
        self._cases, self.labels = float(cells.n.sum()), cells.labels()
        self._share = cells.stands_for[self._seen] / self._cases
        self._n, self._pool = cells.n[self._seen], cells.pool[self._seen]
        self._judge, self._truth = cells.judge[self._seen], cells.truth[self._seen]
        self._level = self._levels(rated=rated)
        self.freedom = self.labels - int(self._level.max()) - 2
        self._usual = self._given_reference(self._judge)

    def covariance(self, score: Floats) -> Slope:
        score = self._centred(score)
        expected, apart = self._given_verdict(self._usual), self._apart(score)
        departure = self._judge - self._usual
        known = (self._cells.judge - expected) * score
        # A few labels may happen to hold no error where the score is extreme. So neither part of the variance is
        # taken to be less than it is if errors are spread evenly over the scores.
        even = self._mean(departure**2) * self._mean(apart**2), self._spread_evenly(self._usual, expected, score)
        return self._estimate(known, departure * apart, even)

    def slope(self, score: Floats) -> Slope:
        """The rise in the verdict for one unit of the score. NaN if the reference leaves the score little room."""
        score = self._centred(score)
        room = self._mean(self._apart(score) ** 2)
        return self.covariance(score).times(1 / room if room > 0.05 * self._mean(score[self._seen] ** 2) else nan)

    def raw(self, score: Floats) -> tuple[Slope, Slope]:
        """The score's plain covariances with the reference, and with the verdict minus the reference."""
        score, expected = self._centred(score), self._given_verdict(self._truth)
        own, even = score[self._seen], (0.0, self._spread_evenly(self._truth, expected, score))
        return (
            self._estimate(expected * score, self._truth * own, even),
            self._estimate((self._cells.judge - expected) * score, (self._judge - self._truth) * own, even),
        )

    def _estimate(self, known: Floats, exact: Floats, least: tuple[float, float]) -> Slope:
        """The mean of `exact`, which only labelled cells have, with the help of a guess at it that all cells have."""
        missed = exact - known[self._seen]
        value = float((self._cells.n * known).sum()) / self._cases + self._mean(missed)
        of_log = max(self._mean((exact - self._mean(exact)) ** 2), least[0]) / self._cases
        of_labels = max(self._sampling(self._within_pools(missed)), least[1])
        return Slope(value, sqrt((of_log + of_labels) * self.labels / self.freedom))

    def _spread_evenly(self, values: Floats, expected: Floats, score: Floats) -> float:
        squares = ratio(np.bincount(self._cells.pool, self._cells.n * score**2), self._cells.pool_sizes[0], 0)
        missed = values - expected[self._seen]
        return self._sampling(self._pool_means(missed**2) * squares)

    def _sampling(self, variances: Floats) -> float:
        cases, labels = self._cells.pool_sizes
        return float((ratio(cases * (cases - labels), labels, 0) * variances).sum()) / self._cases**2

    def _pool_means(self, values: Floats) -> Floats:
        labels = self._cells.pool_sizes[1]
        return ratio(np.bincount(self._pool, self._n * values, len(labels)), labels, 0)

    def _within_pools(self, values: Floats) -> Floats:
        return self._pool_means((values - self._pool_means(values)[self._pool]) ** 2)

    def _mean(self, values: Floats) -> float:
        return float((self._share * values).sum())

    def _centred(self, score: Floats) -> Floats:
        return score - float((self._cells.n * score).sum()) / self._cases

    def _apart(self, score: Floats) -> Floats:
        return score[self._seen] - self._given_reference(score[self._seen])

    def _levels(self, *, rated: bool) -> Ints:
        """Where a scale has more points than the labels can bear, neighbours are pooled."""
        level = np.unique(self._cells.level[self._seen], return_inverse=True)[1]
        most = min(max(self.labels // _LABELS_PER_LEVEL, _FEWEST_LEVELS), _MOST_LEVELS)
        if rated and level.max() >= most:
            pooled = (most * middle_ranks(level, self._n)).astype(np.int64)
            level = np.unique(pooled, return_inverse=True)[1]
        return level

    def _given_reference(self, values: Floats) -> Floats:
        """The mean at each level, and one straight line within the levels that were pooled."""

        def by_level(own: Floats) -> Floats:
            return ratio(np.bincount(self._level, self._share * own), np.bincount(self._level, self._share))[
                self._level
            ]

        within = self._truth - by_level(self._truth)
        return by_level(values) + self._line(within, values) * within

    def _given_verdict(self, values: Floats) -> Floats:
        """For every cell, labelled or not."""
        centred = self._cells.judge - self._mean(self._judge)
        return self._mean(values) + self._line(centred[self._seen], values) * centred

    def _line(self, centred: Floats, values: Floats) -> float:
        spread = self._mean(centred**2)
        return self._mean(centred * values) / spread if spread > _NOISE else 0.0


def middle_ranks(band: Ints, n: Ints) -> Floats:
    """For each cell, the share of cases in lower bands and half of those in its own."""
    sizes = np.bincount(band, n)
    ranks: Floats = ((np.cumsum(sizes) - sizes / 2) / sizes.sum())[band]
    return ranks
