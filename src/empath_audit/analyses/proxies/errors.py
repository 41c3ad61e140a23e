"""The sampling error of an estimator's rates, and the intervals of those rates, their ratios and their differences."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from empath_audit.stats.arrays import Floats, ratio
from empath_audit.stats.intervals import ALPHA, Bounds, normal_quantile, rate_interval
from empath_audit.stats.pairs import Bounded, difference_bounds, ratio_bounds


@dataclass(frozen=True)
class ReviewerMoves:
    moves: Floats  # by reviewer and estimate
    shares: Floats  # likewise: the reviewer's share of that estimate's group
    by_row: Floats  # what their rows add to the covariance as independent rows


@dataclass(frozen=True)
class ProxyMoves:
    """Sums of products of how far rows move the estimates: each group's weighted rate, then each one's linear rate."""

    by_row: Floats  # the covariance if rows are independent (HC0)
    case_excess: Floats | None = None  # what it gains when summed by case
    reviewers: ReviewerMoves | None = None


@dataclass(frozen=True)
class EstimatedRates:
    """One estimator's rates by group. A rate is NaN where it is refused."""

    value: Floats
    covariance: Floats
    freedom: Floats
    effect: Floats  # the variance over that of independent rows
    size: Floats  # the rows that the rate would rest on if the probabilities were weights

    def ends(self, alpha: float = ALPHA) -> Bounds:
        """The sandwich interval, widened to Wilson's or Clopper-Pearson's, which hold where events are few."""
        margin = -stdtrit(self.freedom, alpha / 2) * np.sqrt(np.diag(self.covariance))
        spread = self.value * (1 - self.value)
        worth = np.minimum(ratio(spread * normal_quantile(alpha) ** 2, margin**2, np.inf), self.size)
        low, high = rate_interval(self.value, np.where(spread > 1e-9, worth, self.size), alpha)
        return np.clip(self.value - margin, 0, low), np.clip(self.value + margin, high, 1)

    def ratios(self, alpha: float = ALPHA) -> tuple[Floats, Floats, Floats]:
        """Of each group (axis 0) over each other, with the ends of its interval. The upper end may be infinite."""
        return ratio(self.value[:, None], self.value), *ratio_bounds(*self._pairs(alpha))

    def differences(self) -> tuple[Floats, Floats, Floats]:
        """Of each group (axis 0) minus each other."""
        return self.value[:, None] - self.value, *difference_bounds(*self._pairs(ALPHA))

    def _pairs(self, alpha: float) -> tuple[Bounded, Bounded, Floats]:
        numbers, error = (self.value, *self.ends(alpha)), np.sqrt(np.diag(self.covariance))
        correlation = np.clip(ratio(self.covariance, np.outer(error, error), 0), -1, 1)
        return Bounded(*(own[:, None] for own in numbers)), Bounded(*numbers), correlation


def with_errors(value: Floats, size: Floats, moves: ProxyMoves, own: slice) -> EstimatedRates:
    """`own` is this estimator's part of `moves`. Cases and reviewers each add their excess, which never narrows."""
    by_row = moves.by_row[own, own]
    covariance, freedom = by_row.copy(), np.full(len(value), np.inf)
    if moves.case_excess is not None:
        covariance += _positive_part(moves.case_excess[own, own], by_row)
    if reviewers := moves.reviewers:
        shares = reviewers.shares[:, own]
        # A busy reviewer pulls the estimate toward themselves, and so hides part of their own deviation.
        each = reviewers.moves[:, own] * np.sqrt(ratio(1, np.maximum(1 - shares, 0), 0))
        theirs = reviewers.by_row[own, own]
        excess = _positive_part(np.einsum("rg,rh->gh", each, each) - theirs, by_row)
        covariance += excess
        evenly_loaded = ratio(shares.sum(axis=0) ** 2, (shares**2).sum(axis=0), np.inf)
        freedom = np.maximum(evenly_loaded - 1, 1) * ratio(np.diag(covariance), np.diag(theirs + excess), 1) ** 2
    return EstimatedRates(value, covariance, freedom, ratio(np.diag(covariance), np.diag(by_row), 1), size)


def _positive_part(excess: Floats, by_row: Floats) -> Floats:
    """On the scale of each rate's own error, so that one very uncertain group does not spill over into the others."""
    scale = np.sqrt(np.outer(np.diag(by_row), np.diag(by_row)))
    values, vectors = np.linalg.eigh(ratio(excess, scale, 0))
    part: Floats = np.einsum("gk,k,hk->gh", vectors, np.maximum(values, 0), vectors) * scale
    return part
