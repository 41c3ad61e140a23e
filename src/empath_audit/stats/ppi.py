"""The mean that labels would give on all cases, from a labelled sample and a model's guess at every case.

Values lie between 0 and 1, so a scale is shrunk to that first. Every function works on many samples at once.
"""

import math
from dataclasses import dataclass, fields

import numpy as np
from scipy.special import stdtrit

from empath_audit.stats.arrays import Floats, Mask, ratio
from empath_audit.stats.intervals import ALPHA, Bounds, normal_quantile, rate_interval
from empath_audit.stats.pairs import Bounded

#: With fewer, nothing is estimated.
MIN_LABELS = 50
#: Nor is it with fewer in a stratum, unless those are all its cases.
LEAST_IN_STRATUM = 10
#: On a scale, the imagined labels weigh at least this share of what they weigh for a rate.
_LEAST_PADDING = 1 / 3
_FEW_ERRORS = 5


@dataclass(frozen=True)
class LabelSums:
    """Of the labels y and the model's values f. Each array has a row for each sample and a column for each stratum."""

    cases: Floats
    all_f: Floats
    all_ff: Floats
    labels: Floats  # this and the rest are over the labelled cases
    y: Floats
    yy: Floats
    f: Floats
    ff: Floats
    yf: Floats

    def pooled(self) -> "LabelSums":
        return LabelSums(*(getattr(self, own.name).sum(axis=-1) for own in fields(self)))


@dataclass(frozen=True)
class CorrectedMean:
    corrected: Bounded
    bias: Bounded  # the model's mean over all cases, less the corrected one
    variance: Floats  # of the corrected mean
    floor: Floats  # the part of it that comes from the number of cases, and that no label removes
    worth: Floats  # how many further random labels, with no model, would be as precise


def at_random(strata: LabelSums, *, scale: bool = False, padded: bool = True) -> CorrectedMean:
    """PPI++ (Angelopoulos, Duchi and Zrnic, 2023). Without `padded`, the variance is theirs.

    The strata are the model's decisions. They matter only where it erred on very few labels.
    """
    s = strata.pooled()
    n, rest = s.labels, s.cases - s.labels
    y, f, u = ratio(s.y, n), ratio(s.f, n), ratio(s.all_f - s.f, rest, 0)
    everywhere = _spread(s.all_f, s.all_ff, s.cases) * ratio(s.cases, s.cases - 1, 0)
    trust = np.clip(ratio((ratio(s.yf, n) - y * f) * rest, s.cases * everywhere, 0), 0, 1)
    value = np.clip(y + trust * (u - f), 0, 1)
    pad = _padding(_spread(s.y, s.yy, n), y, scale=scale) * padded
    unlabelled = ratio(_spread(s.all_f - s.f, s.all_ff - s.ff, rest), rest, 0)

    def residual(slope: Floats) -> Floats:
        """The variance of y - slope·f, with imagined cases at the four corners."""
        total = s.y - slope * s.f + 2 * pad * (1 - slope)
        squares = s.yy - 2 * slope * s.yf + slope**2 * s.ff + pad * (1 + slope**2 + (1 - slope) ** 2)
        return _spread(total, squares, n + 4 * pad)

    variance = ratio(residual(trust), n) + trust**2 * unlabelled
    seen = ratio(n, s.cases)
    of_bias = ratio(residual(trust + seen), n) + (1 - seen - trust) ** 2 * unlabelled
    quantile = _student(n) if scale else np.full_like(n, normal_quantile())
    reach = _reach(strata, (s.yy - 2 * s.yf + s.ff < _FEW_ERRORS) & (rest > 0) & (not scale))
    found = _with_bias(s, _interval(value, variance, n, quantile), (variance, of_bias), reach, quantile)
    floor = trust**2 * ratio(everywhere, s.cases)
    return CorrectedMean(*found, variance, floor, _worth(residual(np.zeros_like(n)), variance, n))


def within_strata(s: LabelSums, *, scale: bool = False) -> CorrectedMean:
    """Each stratum's labelled mean, weighted by its share of all cases. A stratum that has cases needs two labels."""
    whole = s.pooled()
    share, means = ratio(s.cases, whole.cases[..., None]), ratio(s.y, s.labels, 0)
    value = np.clip((share * means).sum(axis=-1), 0, 1)

    def between(own: Floats) -> Floats:
        return _spread((share * own).sum(axis=-1), (share * own**2).sum(axis=-1), np.ones_like(value))

    alone = (share * _spread(s.y, s.yy, s.labels)).sum(axis=-1) + between(means)
    pad = _padding(alone, value, scale=scale)[..., None]
    spread = _spread(s.y + pad, s.yy + pad, s.labels + 2 * pad)
    labelling = ratio(share**2 * spread, np.maximum(s.labels - 1, 1)).sum(axis=-1)
    floor = ratio(between(means), whole.cases)
    of_model = between(ratio(s.all_f, s.cases, 0) - means) + (share * _spread(s.all_f, s.all_ff, s.cases)).sum(axis=-1)
    kish = ratio(np.ones_like(value), ratio(share**2, s.labels, 0).sum(axis=-1))
    variance, of_bias = labelling + floor, labelling + ratio(of_model, whole.cases)
    quantile = _student(kish) if scale else np.full_like(kish, normal_quantile())
    reach = _reach(s, pad[..., 0] > _LEAST_PADDING)  # a rate, or a scale that is used like one
    found = _with_bias(whole, _interval(value, variance, kish, quantile), (variance, of_bias), reach, quantile)
    return CorrectedMean(*found, variance, floor, _worth(alone, variance, whole.labels))


def labels_alone(strata: LabelSums, *, scale: bool = False) -> Bounded:
    """The labels' own mean, with the usual interval: that of a rate, or Student's."""
    s = strata.pooled()
    value = np.clip(ratio(s.y, s.labels), 0, 1)
    spread = _spread(s.y, s.yy, s.labels)
    if scale:
        half = _student(s.labels) * np.sqrt(ratio(spread, s.labels - 1))
        return Bounded(value, np.maximum(value - half, 0), np.minimum(value + half, 1))
    # The mean of several people's labels varies less than one person's.
    largest = value * (1 - value)
    size = s.labels * ratio(largest * (s.labels + 1), spread * s.labels + largest, 1)
    return Bounded(value, *rate_interval(value, size))


def more_labels_needed(labels: int, half_width: float | None, precision: float, floor: float = 0.0) -> int | None:
    """How many further labels, drawn like these, would bring an interval's half-width down to `precision`.

    `floor` is the half-width that would remain with no error from the labels; None is returned if it is too wide.
    Without a `half_width`, the plan is for the worst case: a rate of one half, and a judge that is no help.
    """
    if half_width is None:
        return max(math.ceil((normal_quantile() / 2 / precision) ** 2), MIN_LABELS, labels) - labels
    if half_width <= precision:
        return 0
    if floor >= precision:
        return None
    return math.ceil(labels * (half_width**2 - floor**2) / (precision**2 - floor**2)) - labels


def _spread(total: Floats, squares: Floats, n: Floats) -> Floats:
    """The variance, divided by n. What rounding leaves of none is none."""
    found = ratio(squares, n, 0) - ratio(total, n, 0) ** 2
    return np.where(found > 1e-14, found, 0)


def _padding(spread: Floats, mean: Floats, *, scale: bool) -> Floats:
    """The weight of each imagined case, which stands for errors too rare to be in the sample.

    For a rate it is a half. On a scale it shrinks as far as the labels keep away from the two ends.
    """
    at_the_ends = np.clip(ratio(spread, mean * (1 - mean), 1), _LEAST_PADDING, 1)
    return (at_the_ends if scale else np.ones_like(mean)) / 2


def _student(n: Floats) -> Floats:
    return np.asarray(stdtrit(np.maximum(n - 1, 1), 1 - ALPHA / 2), float)


def _interval(value: Floats, variance: Floats, plain: Floats, quantile: Floats) -> Bounded:
    """`plain` is the size to fall back on at either end of the range.

    A mean takes a rate's interval too, which leans away from the nearer end as a skewed mean's error does.
    """
    size = ratio(value * (1 - value), variance, 0) * (normal_quantile() / quantile) ** 2
    size = np.where(plain * np.minimum(value, 1 - value) < 1, np.maximum(size, plain), size)
    return Bounded(value, *rate_interval(value, size))


def _reach(s: LabelSums, where: Mask) -> Bounds:
    """How far down and up the strata's own intervals allow the whole to go, added as Newcombe does; else 0.

    A judge that errs rarely, and in one direction, leaves an error too skewed for any variance to describe.
    """
    share, means = ratio(s.cases, s.cases.sum(axis=-1, keepdims=True)), np.clip(ratio(s.y, s.labels, 0.5), 0, 1)
    ends = rate_interval(means, np.maximum(s.labels, 1e-3))
    down, up = (where * np.sqrt(((share * (end - means)) ** 2).sum(axis=-1)) for end in ends)
    return down, up


def _with_bias(
    s: LabelSums, found: Bounded, variances: Bounds, reach: Bounds, quantile: Floats
) -> tuple[Bounded, Bounded]:
    """The estimate, widened to its `reach`, and the bias, which leans the other way. Each has its own variance."""
    (variance, of_bias), value = variances, found.value
    arms, stretch = (value - found.low, found.high - value), np.sqrt(ratio(of_bias, variance, 1))
    down, up = np.maximum(arms, reach)
    above, below = np.maximum(np.maximum(np.multiply(arms, stretch), reach), quantile * np.sqrt(of_bias))
    bias = ratio(s.all_f, s.cases) - value
    return (
        Bounded(value, np.maximum(value - down, 0), np.minimum(value + up, 1)),
        Bounded(bias, np.maximum(bias - below, -1), np.minimum(bias + above, 1)),
    )


def _worth(alone: Floats, variance: Floats, labels: Floats) -> Floats:
    """`alone` is the variance of one label."""
    return np.maximum(ratio(alone, variance, 0) - labels, 0)
