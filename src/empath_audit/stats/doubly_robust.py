"""A group's rate against a reference's rate on the group's case mix, from sums over the rows of each.

With m the chance of a favourable decision that was fitted to the reference, the expected rate is the group's mean of
m, plus the reference's mean of y − m, weighted by the fitted odds of being in the group. It is right if either fit is.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from empath_audit.stats.arrays import Floats, ratio
from empath_audit.stats.clustering import Precision, cluster_effect
from empath_audit.stats.intervals import ALPHA, normal_quantile, one_rate_interval
from empath_audit.stats.pairs import Bounded, ratio_bounds

#: The figures whose variances are estimated, as places in an array. The ratio's is on the log scale.
RATE, EXPECTED, DIFFERENCE, RATIO = range(4)
_FEW_EVENTS = 10
#: Where the fit misses almost no row, the variance allows for 3 misses that were not seen. That fades out by 30.
_UNSEEN, _ENOUGH_MISSES = 3, 30


@dataclass(frozen=True)
class Side:
    """Sums over one side's rows, each for the unfavourable and then the favourable. r is y − m.

    a is a row's sampling weight, or 1. In the reference it is multiplied by the odds.
    """

    n: Floats
    a: Floats
    aa: Floats
    ar: Floats
    aar: Floats
    aarr: Floats
    inflation: float = 1.0  # of the variance, for what the residuals cannot show

    @property
    def size(self) -> float:
        """Kish's effective number of rows."""
        return float(ratio(self.a.sum() ** 2, self.aa.sum(), 0))

    @property
    def means(self) -> Floats:
        """Of y and of r."""
        return ratio(np.array([self.a[1], self.ar.sum()]), self.a.sum())

    @property
    def covariance(self) -> Floats:
        """Of those two means."""
        rate, residual = self.means
        y = np.array([0, 1]) - rate
        cross = y @ (self.aar - residual * self.aa)
        squares = max((self.aarr - 2 * residual * self.aar + residual**2 * self.aa).sum(), 0)
        return ratio(np.array([[y**2 @ self.aa, cross], [cross, squares]]), self.a.sum() ** 2)

    @property
    def unseen(self) -> float:
        misses = float(self.covariance[1, 1]) * self.size**2
        return _UNSEEN * max(1 - misses / _ENOUGH_MISSES, 0) / self.size**2


@dataclass(frozen=True)
class ClusterSums:
    """Over the cases or the reviewers: powers of how far each moves each figure, in standard errors of plain rows."""

    squares: Floats
    fourths: Floats
    concentration: Floats  # in the group and in the reference, the sum of the clusters' squared shares


@dataclass(frozen=True)
class DoublyRobust:
    group: Side
    reference: Side
    clusters: Mapping[str, ClusterSums] = field(default_factory=dict)  # by kind

    @cached_property
    def rate(self) -> float:
        return float(self.group.means[0])

    @cached_property
    def expected(self) -> float:
        # Rounded, since a fit only comes near 0 or 1 where the reference's rate is just that.
        value = float(np.clip(self.rate - self.group.means[1] + self.reference.means[1], 0, 1))
        return value if 1e-6 < value < 1 - 1e-6 else float(round(value))

    @cached_property
    def gradients(self) -> Floats:
        """How each figure moves with the group's means of y and of r, and the reference's mean of r."""
        p, q = ratio(1, np.array([self.rate, self.expected]), 0)
        return np.array([[1, 0, 0], [1, -1, 1], [0, 1, -1], [p - q, q, -q]])

    @cached_property
    def plain(self) -> Floats:
        """Each figure's variance as the rows show it, if they were independent."""
        return self._variances(1, 1)

    def _variances(self, group: float, reference: float) -> Floats:
        own, other, n = self.gradients[:, :2], self.gradients[:, 2], self.group.n.sum()
        within = np.maximum(((own @ self.group.covariance) * own).sum(axis=1), 0) * n / (n - 1)
        variances: Floats = group * within + reference * other**2 * self.reference.covariance[1, 1]
        return variances

    @cached_property
    def _unclustered(self) -> Floats:
        unseen = self.gradients[:, 1:] ** 2 @ np.array([self.group.unseen, self.reference.unseen])
        variances: Floats = self._variances(self.group.inflation, self.reference.inflation) + unseen
        return variances

    @cached_property
    def _precision(self) -> Precision:
        """Of one row, for each figure. With both cases and reviewers, their excess variances add."""
        one = np.ones(len(self.gradients), dtype=np.int64)
        effect, ceiling, unsteadiness = np.ones(len(one)), np.ones(len(one)), np.zeros(len(one))
        sides, sizes = np.array([[1, 0], [1, 1], [1, 1], [1, 1]]), np.array([self.group.size, self.reference.size])
        for kind, sums in self.clusters.items():
            concentration = (sides * sums.concentration).max(axis=1)
            size = np.maximum((sides * sums.concentration * sizes).max(axis=1), 1)
            measured = np.maximum(sums.squares, 1)
            carriers = np.where(sums.squares > 0, ratio(sums.squares**2, sums.fourths, np.inf), 0)
            own = cluster_effect(kind, measured, carriers, size)
            effect += own - 1
            ceiling += np.maximum(size, measured) - 1
            unsteadiness += own**2 / np.maximum(ratio(1, concentration, np.inf) - 1, 0.5)
        return (
            Precision(one, effect, ratio(effect**2, unsteadiness, np.inf), ceiling) if self.clusters else Precision(one)
        )

    def size(self, figure: int, alpha: float = ALPHA) -> float:
        """The independent rows that the rate, or the expected rate, is worth."""
        value, rows = (self.rate, self.group.size) if figure == RATE else (self.expected, self.reference.size)
        n, variance = self.group.n.sum(), self._unclustered[figure]
        if 0 < value < 1 and variance > 0:
            own = value * (1 - value) / variance
            rows = min(own * n / (n - 1), rows) if figure == RATE else own
        return float(rows * self._precision.effective(alpha)[figure])

    def bounds(self, figure: int, alpha: float = ALPHA) -> tuple[float, float]:
        if figure in (RATE, EXPECTED):
            return one_rate_interval((self.rate, self.expected)[figure], self.size(figure, alpha), alpha)
        variance = self._unclustered[figure] / self._precision.effective(alpha)[figure]
        margin = normal_quantile(alpha) * float(np.sqrt(variance))
        if figure == DIFFERENCE:
            return max(self.rate - self.expected - margin, -1), min(self.rate - self.expected + margin, 1)
        if min(self.rate * self.size(RATE), self.expected * self.size(EXPECTED)) >= _FEW_EVENTS:
            return self.rate / self.expected * float(np.exp(-margin)), self.rate / self.expected * float(np.exp(margin))
        # The log of a ratio of few events is far from normal, and there may be none.
        top, bottom = (
            Bounded(*(np.array([end]) for end in (value, *self.bounds(own, alpha))))
            for own, value in ((RATE, self.rate), (EXPECTED, self.expected))
        )
        low, high = ratio_bounds(top, bottom)
        return float(low[0]), float(high[0])
