"""Closed-form intervals, for many groups at once. Sizes may be effective ones, and so fractional."""

import numpy as np
from scipy.special import bdtr, bdtrc, betaincinv, ndtri

from empath_audit.stats.arrays import Floats, Ints, Numbers, ratio

ALPHA = 0.05
_FEW_EVENTS = 10

Bounds = tuple[Floats, Floats]


def normal_quantile(alpha: float = ALPHA) -> float:
    return float(-ndtri(alpha / 2))


def rate_interval(rate: Floats, n: Numbers, alpha: float = ALPHA) -> Bounds:
    """Wilson, or Clopper-Pearson where events or non-events are few."""
    pull = ratio(normal_quantile(alpha) ** 2, n)
    half = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = (rate + pull / 2 - half) / (1 + pull), (rate + pull / 2 + half) / (1 + pull)
    events, others = rate * n, (1 - rate) * n
    few = np.minimum(events, others) < _FEW_EVENTS - 1e-6
    low[few], high[few] = exact_interval(events[few], others[few], alpha)
    return low, high


def exact_interval(events: Floats | float, others: Floats | float, alpha: float = ALPHA) -> Bounds:
    """Clopper-Pearson."""
    low = np.where(np.greater(events, 0), betaincinv(events, others + 1, alpha / 2), 0)
    return low, np.where(np.greater(others, 0), betaincinv(events + 1, others, 1 - alpha / 2), 1)


def one_rate_interval(rate: float, n: float, alpha: float = ALPHA) -> tuple[float, float]:
    low, high = rate_interval(np.array([rate], float), np.array([n], float), alpha)
    return float(low[0]), float(high[0])


def bounded_mean_interval(mean: Floats, mean_square: Floats, n: Numbers, alpha: Floats | float = ALPHA) -> Bounds:
    """For a mean of values in 0-1, however skewed. On values of 0 and 1 only, it is Clopper-Pearson.

    Each end imagines one more row at that extreme, and takes the Beta distribution that matches the mean and
    variance of a Dirichlet-weighted mean of the rows.
    """

    def end(extreme: float, share: Floats | float) -> Floats:
        centre = (n * mean + extreme) / (n + 1)
        variance = ((n * mean_square + extreme) / (n + 1) - centre**2) / (n + 2)
        weight = ratio(centre * (1 - centre), np.maximum(variance, 0)) - 1
        found = betaincinv(centre * weight, (1 - centre) * weight, share)
        ends: Floats = np.where(np.isnan(found), centre, found)
        return ends

    return end(0, alpha / 2), end(1, 1 - alpha / 2)


def auc_interval(auc: Floats, positives: Floats, negatives: Floats, delong: Floats, effect: Floats) -> Bounds:
    """Every area from which the one observed is within 1.96 standard errors.

    The variance at each candidate area is Hanley and McNeil's, in Newcombe's symmetric form. That stays sound at an
    area of 1, but assumes a shape for the scores, so it is scaled up wherever DeLong's estimate is larger.
    """
    fewer = np.minimum(positives, negatives)

    def variance(area: Floats) -> Floats:
        shape = (1 - area) / (2 - area) + area / (1 + area)
        return area * (1 - area) * ratio(1 + ((positives + negatives) / 2 - 1) * shape, positives * negatives)

    scale = np.maximum(ratio(delong, variance(auc), 1), 1)

    def end(outside: Floats) -> Floats:
        inside = auc
        for _ in range(40):
            middle = (inside + outside) / 2
            # A few rows cannot reveal the shape, so lean toward the largest variance that any shape allows.
            largest = ratio(middle * (1 - middle), fewer)
            assumed = scale * variance(middle)
            assumed += np.maximum(largest - assumed, 0) * _FEW_EVENTS / (_FEW_EVENTS + fewer)
            holds = (middle - auc) ** 2 <= normal_quantile() ** 2 * effect * assumed
            inside, outside = np.where(holds, middle, inside), np.where(holds, outside, middle)
        return outside

    return end(np.zeros_like(auc)), end(np.ones_like(auc))


def calibration_interval(n: Floats, events: Floats, expected: Floats, effect: Floats) -> Bounds:
    """For the expected calibration error, from each bin's rows, events and summed probability (bins on axis 0).

    Noise in a bin can only add to the error that is observed, so the lower end takes off all that it could have
    added. That is what lets the interval hold a true error of 0.
    """
    total = n.sum(axis=0)
    error = ratio(np.abs(events - expected).sum(axis=0), total)
    seen, stated = (events + 1) / (n + 2), ratio(expected, n, 0)
    noise = effect * ratio(n * np.maximum(seen * (1 - seen), stated * (1 - stated)), total**2)
    mix = effect * ratio((n * (ratio(np.abs(events - expected), n, 0) - error) ** 2).sum(axis=0), total**2)
    margin = normal_quantile() * np.sqrt(noise.sum(axis=0) + mix)
    # The mean and the spread of a sum of half-normal errors.
    added = np.sqrt(2 / np.pi * noise).sum(axis=0)
    added += normal_quantile() * np.sqrt((1 - 2 / np.pi) * noise.sum(axis=0) + mix)
    return np.maximum(error - np.maximum(added, margin), 0), np.minimum(error + margin + ratio(effect, total), 1)


def binomial_tail(events: Ints, n: Ints | int, chance: Floats) -> Floats:
    """The chance of so many events or more, or else of so few or fewer: whichever is the smaller."""
    return np.asarray(np.minimum(bdtr(events, n, chance), bdtrc(events - 1, n, chance)))
