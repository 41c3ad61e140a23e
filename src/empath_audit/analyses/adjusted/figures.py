"""The adjusted figures of one comparison, whichever method made it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from empath_audit.analyses.adjusted.comparison import Comparison
from empath_audit.metrics.figures import FigureSet, choose
from empath_audit.metrics.gaps import eligible
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.reference import IS_REFERENCE, NO_DECISION, Reference
from empath_audit.stats.arrays import Floats, Mask, ratio
from empath_audit.stats.intervals import ALPHA, Bounds
from empath_audit.stats.sensitivity import e_value, e_value_bounds

#: What either method gives, and what the reference's own row holds. None is its own rate.
ADJUSTED = {
    "adjusted_ratio": 1.0,
    "adjusted_difference": 0.0,
    "compared_rate": None,
    "expected_rate": None,
    "overlap": 1.0,
    "e_value": 1.0,
}
_ITSELF = ADJUSTED | {"mantel_haenszel_ratio": 1.0, "conditional_demographic_disparity": 0.0}
_NONE_EXPECTED = "The reference group had no favourable decision on like cases."
_NO_E_VALUE = "It is infinite where one of the two groups had no favourable decision."
_NONE_COMPARED = "No known group of at least {} decisions could be compared with the reference group."
_SOME_COMPARED = "Some groups could not be compared, so the lowest ratio may be lower."


def not_compared(metric: str, subject: str, raw: Rate, why: str | None) -> FigureSet:
    return raw.figure(metric, subject).undefined(why or NO_DECISION)


def none_compared(subject: str, raw: Rate, why: str | None) -> Iterator[FigureSet]:
    """Every adjusted figure, undefined."""
    yield FigureSet.single("adjusted_ratio", subject, raw.groups.attribute, [np.nan] * 3, 0, why)
    yield from (not_compared(metric, subject, raw, why) for metric in ADJUSTED)


def by_group(metric: str, found: Comparison, raw: Rate, own: int, value: Floats, ends: Bounds, why: str) -> FigureSet:
    """`own` is the place of the reference, whose row holds what a comparison with itself gives."""
    itself, refused = np.arange(len(value)) == own, np.array([bool(reason) for reason in found.refused])
    plain, fixed = raw.figure(metric, found.subject), _ITSELF[metric]
    alone = [plain.value, plain.low, plain.high] if fixed is None else [np.full(len(value), fixed)] * 3
    value, low, high = (
        np.where(itself, same, np.where(refused | ~np.isfinite(other), np.nan, other))
        for same, other in zip(alone, (value, *ends), strict=True)
    )
    sizes = found.n_effective
    return replace(
        plain,
        value=value,
        low=low,
        high=high,
        n=np.where(itself, plain.n, found.n),
        n_effective=sizes if sizes is None or plain.n_effective is None else np.where(itself, plain.n_effective, sizes),
        why_undefined=[(reason or why) if n else NO_DECISION for reason, n in zip(found.refused, plain.n, strict=True)],
        note=choose((itself, IS_REFERENCE)),
        events=None,
        high_group=raw.groups.names[own],
    )


def adjusted_figures(found: Comparison, raw: Rate, reference: Reference, min_group: int) -> Iterator[FigureSet]:
    """`raw` is the same subject's favourable rate, by the same groups."""
    own, why = reference.place(raw, min_group)
    if own is None:
        yield from none_compared(found.subject, raw, why)
        return
    places = np.arange(len(found.rate))
    comparable = np.isin(places, eligible(raw, min_group)) & (places != own)
    compared = comparable & ~np.array([bool(reason) for reason in found.refused]) & (found.n >= min_group)
    # The group's rate may be above 0 where none was expected: no ratio, but its inverse is 0.
    compared &= np.fmax(found.rate, found.expected) > 0
    together = found.ratio_bounds(ALPHA / max(int(compared.sum()), 1))
    yield _lowest(found, raw, own, compared, together, min_group, comparable)

    def figure(metric: str, value: Floats, ends: Bounds, why: str = _NONE_EXPECTED) -> FigureSet:
        return by_group(metric, found, raw, own, value, ends, why)

    ratios = figure("adjusted_ratio", ratio(found.rate, found.expected), found.ratio_bounds(ALPHA))
    low, high = (np.where(places == own, 1, end) for end in together)
    yield replace(ratios, screened=(low, high), testable=compared | ((places == own) & compared.any()))
    yield figure("adjusted_difference", found.rate - found.expected, found.difference_bounds(ALPHA))
    yield figure("compared_rate", found.rate, found.rate_bounds)
    yield figure("expected_rate", found.expected, found.expected_bounds)
    yield figure("e_value", e_value(ratios.value), e_value_bounds(ratios.low, ratios.high), _NO_E_VALUE)
    # It is shown for a refused group too, as it is often the reason.
    blank = np.full(len(places), np.nan)
    overlap = figure("overlap", found.overlap, (blank, blank))
    value = np.where(places == own, 1, np.where(raw.precision.n > 0, found.overlap, np.nan))
    yield replace(overlap, value=value, low=blank, high=blank, n=raw.precision.n, n_effective=None)


def _lowest(
    found: Comparison, raw: Rate, own: int, compared: Mask, together: Bounds, min_group: int, comparable: Mask
) -> FigureSet:
    """The row for the whole attribute. It looks both ways, since the reference can be the group treated worse."""
    groups, names = np.flatnonzero(compared), raw.groups.names
    why, complete = _NONE_COMPARED.format(max(min_group, 1)), bool((compared == comparable).all())
    if not len(groups):
        if len(reasons := {found.refused[group] for group in np.flatnonzero(comparable).tolist()}) == 1:
            why = f"{why} {reasons.pop() or ''}".strip()
        return FigureSet.single("adjusted_ratio", found.subject, found.attribute, [np.nan] * 3, 0, why)
    rate, expected, low, high = (each[groups] for each in (found.rate, found.expected, *together))
    values = np.minimum(rate, expected) / np.maximum(rate, expected)
    worst = int(values.argmin())
    least = np.nan_to_num(np.minimum(low, ratio(1, high, np.inf))).min()
    most = np.fmin(np.fmin(high, ratio(1, low, np.inf)), 1).min()
    pair = (names[groups[worst]], names[own])
    worse, better = pair if rate[worst] <= expected[worst] else pair[::-1]
    sizes = found.n_effective
    return FigureSet.single(
        "adjusted_ratio",
        found.subject,
        found.attribute,
        [values[worst], least, most],
        int(found.n[groups].sum() + raw.precision.n[own]),
        why,
        note=None if complete else _SOME_COMPARED,
        n_effective=None if sizes is None else sizes[groups].sum(keepdims=True) + raw.precision.effective()[own],
        low_group=worse,
        high_group=better,
        screened=(np.array([least if complete else 0.0]), np.array([most])),
    )
