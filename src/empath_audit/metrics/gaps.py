"""The gap in a rate between groups, and a figure's verdict against a limit."""

from dataclasses import replace

import numpy as np

from empath_audit.metrics.figures import FigureSet, choose
from empath_audit.metrics.rates import Rate
from empath_audit.stats.arrays import Ints, Mask
from empath_audit.stats.contrasts import gap_interval
from empath_audit.stats.intervals import ALPHA


def eligible(rate: Rate, min_group: int) -> Ints:
    """The groups that may be compared: known, and large enough by this rate's own denominator."""
    return np.flatnonzero(rate.groups.known & (rate.precision.unclustered >= max(min_group, 1)))


def across(metric: str, subject: str, rate: Rate, groups: Ints, min_group: int) -> FigureSet:
    """The row for a whole attribute, as yet undefined."""
    reason = f"Fewer than two known groups have at least {max(min_group, 1)} of the rows that this figure needs."
    if rate.precision.size is not None:
        reason = f"{reason[:-1]}, once unequal weights are allowed for."
    n = rate.precision.n[groups].sum()
    figure = FigureSet.single(metric, subject, rate.groups.attribute, [np.nan] * 3, n, reason)
    if len(groups) < 2:
        return figure
    values, names = rate.value[groups], rate.groups.names
    adjusted = rate.precision.effect is not None or rate.precision.size is not None
    return replace(
        figure,
        # With equal rates, the first and the last group are named, not one group twice.
        high_group=names[groups[values.argmax()]],
        low_group=names[groups[::-1][values[::-1].argmin()]],
        n_effective=rate.precision.effective(groups=groups).sum(keepdims=True) if adjusted else None,
    )


def gap(metric: str, subject: str, rate: Rate, min_group: int, alpha: float = ALPHA) -> FigureSet:
    """The highest minus the lowest rate among the eligible groups."""
    groups = eligible(rate, min_group)
    figure = across(metric, subject, rate, groups, min_group)
    if len(groups) < 2:
        return figure
    low, high = gap_interval(rate, groups, alpha)
    return replace(figure, value=np.ptp(rate.value[groups], keepdims=True), low=np.array([low]), high=np.array([high]))


def equalized_odds_gap(subject: str, tpr: Rate, fpr: Rate, min_group: int) -> FigureSet:
    """The larger of the two gaps. Undefined if either is, since the missing one could be the larger."""
    first, second = (gap("equalized_odds_gap", subject, rate, min_group, ALPHA / 2) for rate in (tpr, fpr))
    sizes = [part.n_effective for part in (first, second) if part.n_effective is not None]
    return replace(
        second if second.value[0] > first.value[0] else first,
        value=np.maximum(first.value, second.value),
        low=np.maximum(first.low, second.low),
        high=np.maximum(first.high, second.high),
        n=first.n + second.n,
        n_effective=np.sum(sizes, axis=0) if sizes else None,
    )


def with_verdict(figure: FigureSet, limited: str, limit: float) -> FigureSet:
    """With a verdict against the limit on the metric `limited`. It needs the whole interval on one side."""
    low, high = figure.screened or (figure.low, figure.high)
    within, breach = (low >= limit, high < limit) if limited == "impact_ratio" else (high <= limit, low > limit)
    testable: Mask = ~np.isnan(figure.value) & figure.testable
    verdict = choose((testable & breach, "breach"), (testable & within, "within"), otherwise="insufficient_evidence")
    return replace(figure, verdict=verdict)
