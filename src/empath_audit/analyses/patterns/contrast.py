"""A rate inside a segment against the same rate outside it, within strata, allowing for rows that cluster."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit, xlogy

from empath_audit.analyses.patterns.rules import SegmentRates
from empath_audit.analyses.patterns.targets import TargetRate
from empath_audit.stats.arrays import Floats, Mask, ratio
from empath_audit.stats.intervals import ALPHA, normal_quantile, one_rate_interval

LEAST_RATIO = 1.25
CLEAR = 0.01  # for what a rule must show besides its own test
_SIDE, _EVENT = np.array([[[0.0], [1.0]]]), np.array([[[0.0, 1.0]]])


@dataclass(frozen=True)
class SegmentEstimate:
    value: float
    error: float
    freedom: float

    def exceeds(self, other: "SegmentEstimate") -> float:
        """The one-sided p-value, if the two are independent."""
        statistic = ratio(self.value - other.value, float(np.hypot(self.error, other.error)), 0)
        return float(stdtr(min(self.freedom, other.freedom), -statistic))


class Contrast:
    """Only strata with rows on both sides count. The rate outside is weighted to the segment's mix of strata."""

    def __init__(self, rate: TargetRate, segment: Mask) -> None:
        at = np.flatnonzero(rate.rows)
        self._cell = rate.strata[at] * 4 + segment[at] * 2 + rate.event[at]
        self._clusters = [cluster[at] for cluster in rate.clusters]
        cells = (int(self._cell.max(initial=0)) // 4 + 1) * 4
        counts = np.bincount(self._cell, minlength=cells).reshape(-1, 2, 2)  # by stratum, side and event
        self._counts = counts = counts * (counts.sum(axis=2).min(axis=1) > 0)[:, None, None]
        self._sizes = counts.sum(axis=2, keepdims=True)
        self._rates = ratio(counts[:, :, 1:], self._sizes, 0)
        self.n, self.events = int(self._sizes[:, 1].sum()), int(counts[:, 1, 1].sum())
        self.n_elsewhere = int(self._sizes[:, 0].sum())
        self.rate = self.events / max(self.n, 1)
        self.elsewhere = float((self._sizes[:, 1] * self._rates[:, 0]).sum()) / max(self.n, 1)
        self.ratio = self.rate / self.elsewhere if self.elsewhere else np.inf if self.events else 1.0

    def test(self) -> tuple[float, float]:
        """The Cochran-Mantel-Haenszel statistic for a higher rate inside, and its one-sided p-value."""
        rows = self._sizes.sum(axis=1, keepdims=True)
        side = _SIDE - ratio(self._sizes[:, 1:], rows, 0)
        pooled = ratio(self._counts[:, :, 1:].sum(axis=1, keepdims=True), rows, 0)
        excess = float((self._counts * side * (_EVENT - pooled)).sum())
        variance = float((self._sizes * side**2 * pooled * (1 - pooled) * ratio(rows, rows - 1, 0)).sum())
        if excess <= 0 or variance <= 0:
            return 0.0, 1.0
        # Few expected events have a long tail. The Poisson deviance, against its normal stand-in, allows for it.
        expected = self.events - excess
        skew = 2 * (xlogy(self.events, self.events / expected) - excess) / (excess**2 / expected)
        slope = excess / float((self._sizes * side**2).sum())
        effect, freedom = self._clustering(side, _EVENT - pooled - slope * side)
        statistic = excess * float(np.sqrt(np.clip(skew, 0, 1) / (variance * effect)))
        return statistic, float(stdtr(freedom, -statistic))

    def raised(self, least: float = 1) -> bool:
        return self.ratio >= least and self.test()[1] <= CLEAR

    def difference(self) -> SegmentEstimate:
        return self._estimate(self.rate - self.elsewhere, 1, 1)

    def log_ratio(self) -> SegmentEstimate:
        """Half an event stands in for none."""
        inside = max(self.rate, 0.5 / max(self.n, 1))
        outside = self.elsewhere or 0.5 / max(self.n_elsewhere, 1)
        return self._estimate(float(np.log(inside / outside)), 1 / inside, 1 / outside)

    def comparison(self) -> SegmentRates | None:
        if not self.n:
            return None
        effect, freedom = self._clustering(_SIDE, _EVENT - self.rate)
        widening = (stdtrit(freedom, ALPHA / 2) / normal_quantile()) ** 2
        low, high = one_rate_interval(self.rate, max(self.n / (effect * widening), 1))
        ends: list[float | None] = [None, None]
        if self.events and self.elsewhere:
            log = self.log_ratio()
            margin = min(-stdtrit(log.freedom, ALPHA / 2) * log.error, 50)
            ends = [float(np.exp(log.value - margin)), float(np.exp(log.value + margin))]
        times = self.ratio if self.elsewhere else None
        return SegmentRates(self.n, self.events, self.rate, low, high, self.elsewhere, times, *ends)

    def _estimate(self, value: float, inside: float, outside: float) -> SegmentEstimate:
        """For a function of the two rates that moves with them by these factors."""
        mix = ratio(self._sizes[:, 1:], self._sizes[:, :1], 0)
        weight = (_SIDE * inside - (1 - _SIDE) * mix * outside) / max(self.n, 1)
        # A stratum with a row or two outside shows no variance of its own, so it borrows a little from the rest.
        smooth = (self._counts[:, :, 1:] + np.where(_SIDE, self.rate, self.elsewhere)) / (self._sizes + 1)
        effect, freedom = self._clustering(weight, _EVENT - smooth)
        variance = (self._sizes * weight**2 * smooth * (1 - smooth)).sum()
        return SegmentEstimate(value, float(np.sqrt(variance * effect)), freedom)

    def _clustering(self, weight: Floats, residual: Floats) -> tuple[float, float]:
        """The design effect of a weighted sum of residuals, and its degrees of freedom.

        A cluster counts by its share of the squared weights, not of the rows, so a segment that is the work of one or
        two reviewers has almost no freedom, however many others there are.
        """
        used = self._counts > 0
        influence, leverage = (weight * residual * used).ravel(), (weight**2 * used).ravel()
        independent = float((self._counts.ravel() * influence**2).sum())
        effect, unsteadiness = 1.0, 0.0
        for cluster in self._clusters if used.any() else ():
            moves, weights = (np.bincount(cluster, values[self._cell]) for values in (influence, leverage))
            shares = weights / float((self._counts.ravel() * leverage).sum())
            # Sorted, so that the last digits do not depend on how clusters happen to be numbered.
            variance, concentration = (
                np.sort(terms[terms > 0]).sum() for terms in (ratio(moves**2, 1 - shares, 0), shares**2)
            )
            own = max(float(ratio(variance, independent, 1)), 1)
            effect += own - 1
            unsteadiness += own**2 / max(1 / concentration - 1, 0.5)
        return effect, effect**2 / unsteadiness if unsteadiness else np.inf
