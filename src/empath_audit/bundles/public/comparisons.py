"""Ratios and gaps between banded rates. Each interval holds those of all the counts that the bands allow."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from empath_audit.bundles.public.bands import TOO_SMALL
from empath_audit.bundles.public.rates import BandedRate, told
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.reference import IS_REFERENCE
from empath_audit.stats.arrays import Floats, Ints, ratio
from empath_audit.stats.intervals import ALPHA, Bounds
from empath_audit.stats.pairs import Bounded, difference_bounds, lowest_ratio

_EXTREMES = 16  # of very many groups, so many at each end are paired with the rest
_ENDS_SHOWN = "Any group named is the highest or lowest of those shown. One whose rate is a bound may lie further out."
_BEST_SHOWN = (
    "Ratios are to the highest rate that is shown. A group whose rate is a bound may have a higher one, and the "
    "intervals allow for that."
)


def _extremes(rates: Bounded, groups: Ints) -> Ints:
    orders = [groups[np.argsort(own[groups], kind="stable")] for own in (rates.value, rates.low, rates.high)]
    return np.unique([[order[:_EXTREMES], order[-_EXTREMES:]] for order in orders])


def _together(rate: BandedRate, alpha: float | None) -> tuple[Bounded, Bounded]:
    groups = len(rate.possible)
    return rate.corners(alpha and alpha / max(groups * (groups - 1) // 2, 1))


def _ratio_ends(rate: BandedRate, alpha: float | None) -> Bounds:
    """The lower end allows for every group that may be the reference, and the upper only for those that surely can."""
    down, up = _together(rate, alpha)
    everyone, possible, sure = (
        np.arange(len(rate.names))[:, None],
        _extremes(up, rate.possible),
        _extremes(down, rate.sure),
    )
    low = np.where(everyone == possible, 1, lowest_ratio(down.of(everyone), up.of(possible))).min(axis=1)
    high = ratio(1, lowest_ratio(down.of(sure), up.of(everyone)), np.inf)
    high = np.where(everyone == sure, 1, high).min(axis=1)
    low[rate.possible], high[rate.sure] = np.minimum(low[rate.possible], 1), np.minimum(high[rate.sure], 1)
    return low, high


def _lowest_ends(rate: BandedRate, alpha: float | None) -> Bounds:
    low, high = _ratio_ends(rate, alpha)
    return low[rate.possible].min(keepdims=True), high[rate.sure].min(keepdims=True)


def _gap_ends(rate: BandedRate, alpha: float | None) -> Bounds:
    down, up = _together(rate, alpha)

    def differences(groups: Ints, first: Bounded, second: Bounded, end: int) -> Floats:
        kept = np.union1d(_extremes(down, groups), _extremes(up, groups))
        found: Floats = difference_bounds(first.of(kept[:, None]), second.of(kept))[end][kept[:, None] != kept]
        return np.array([min(max(found.max(), 0), 1)], float)

    return differences(rate.sure, down, up, 0), differences(rate.possible, up, down, 1)


def _across(
    metric: str,
    rate: BandedRate,
    between: Callable[[Floats, Floats], Floats],
    ends: Callable[[BandedRate, float | None], Bounds],
    alpha: float,
) -> FigureSet:
    """The row for a whole attribute. `between` gives its value from the lowest rate and the highest."""
    groups, few = (
        rate.sure,
        f"Fewer than two known groups have at least {rate.min_group} of the rows that this figure needs.",
    )
    why, n = TOO_SMALL if len(rate.possible) > 1 else few, rate.n[groups].sum()
    figure = FigureSet.single(metric, rate.subject, rate.attribute, [np.nan] * 3, n, why, stratum=rate.stratum)
    if len(groups) < 2:
        return figure
    top, bottom = rate.end(1), rate.end(-1)
    rivalled = bool(np.isin([*top.rivals, *bottom.rivals], groups).any())
    is_bound = np.array([rivalled or rate.is_bound[[top.group, bottom.group]].any()])
    point, parity = between(rate.value[[bottom.group]], rate.value[[top.group]]), between(np.ones(1), np.ones(1))
    value, notes = told(point, ends(rate, None), is_bound, float(parity[0]))
    named = top.group != bottom.group and bool(top.name and bottom.name)
    if named and rivalled and notes[0]:
        notes[0] += f" {_ENDS_SHOWN}"
    low, high = ends(rate, alpha)
    return replace(
        figure,
        value=value,
        low=low,
        high=high,
        note=notes,
        high_group=top.name if named else None,
        low_group=bottom.name if named else None,
        n_effective=(rate.n / rate.effect)[groups].sum(keepdims=True),
    )


def gap(metric: str, rate: BandedRate, alpha: float = ALPHA) -> FigureSet:
    return _across(metric, rate, lambda lowest, highest: highest - lowest, _gap_ends, alpha)


def equalized_odds_gap(tpr: BandedRate, fpr: BandedRate) -> FigureSet:
    first, second = (gap("equalized_odds_gap", rate, ALPHA / 2) for rate in (tpr, fpr))
    if blank := [own for own in (first, second) if np.isnan(own.value[0])]:
        return blank[0]
    larger = second if second.value[0] > first.value[0] else first
    span = np.maximum(_gap_ends(tpr, None), _gap_ends(fpr, None))
    is_bound = np.array([first.note != [None] or second.note != [None]])
    value, notes = told(larger.value, (span[0], span[1]), is_bound, 0)
    if notes[0] and _ENDS_SHOWN in str(larger.note):
        notes[0] += f" {_ENDS_SHOWN}"
    low, high = np.maximum([first.low, first.high], [second.low, second.high])
    return replace(larger, value=value, low=low, high=high, note=notes, n=first.n + second.n, n_effective=None)


def impact_ratios(rate: BandedRate, screen: float = ALPHA) -> Iterator[FigureSet]:
    """For the whole attribute, then each group. Verdicts are given at the level `screen`."""
    lowest, sure = _across("impact_ratio", rate, ratio, _lowest_ends, ALPHA), rate.sure
    yield replace(lowest, screened=_lowest_ends(rate, screen)) if len(sure) > 1 else lowest
    if not len(sure):
        blank = np.full(len(rate.names), np.nan)
        yield rate.by_group("impact_ratio", blank, (blank, blank), [None] * len(blank))
        return
    top = rate.end(1)
    best, is_bound = top.group, rate.is_bound | rate.is_bound[top.group]
    value, notes = told(rate.value / rate.value[best], _ratio_ends(rate, None), is_bound, 1)
    if len(top.rivals):
        notes = [note if bound else _BEST_SHOWN for note, bound in zip(notes, is_bound, strict=True)]
    if len(sure) == 1:
        notes[best] = f"{notes[best] or ''} No other group is certainly large enough to compare with.".strip()
    yield replace(
        rate.by_group("impact_ratio", value, _ratio_ends(rate, ALPHA), notes),
        high_group=top.name,
        screened=_ratio_ends(rate, screen),
        testable=np.isin(np.arange(len(value)), sure) & (len(sure) > 1),
    )


def against_reference(rate: BandedRate) -> Iterator[FigureSet]:
    own = rate.reference
    if own is None or own not in rate.sure:
        return
    one = np.array([own])

    def ratios(alpha: float | None) -> Bounds:
        down, up = rate.corners(alpha)
        return lowest_ratio(down, up.of(one)), ratio(1, lowest_ratio(down.of(one), up), np.inf)

    def differences(alpha: float | None) -> Bounds:
        down, up = rate.corners(alpha)
        return difference_bounds(down, up.of(one))[0], difference_bounds(up, down.of(one))[1]

    for metric, point, ends, parity in (
        ("reference_ratio", rate.value / rate.value[own], ratios, 1),
        ("reference_difference", rate.value - rate.value[own], differences, 0),
    ):
        (value, notes), (low, high) = told(point, ends(None), rate.is_bound | rate.is_bound[own], parity), ends(ALPHA)
        value[own] = low[own] = high[own] = parity
        notes[own] = IS_REFERENCE
        yield replace(rate.by_group(metric, value, (low, high), notes), high_group=rate.names[own])
