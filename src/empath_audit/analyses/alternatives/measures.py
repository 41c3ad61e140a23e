"""A candidate's decisions against the logged ones, on the same cases."""

from collections.abc import Iterator

import numpy as np

from empath_audit.analyses.alternatives.cases import Cohort
from empath_audit.analyses.alternatives.record import BeforeAfter, GroupShift
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.stats.arrays import Floats, Ints, Mask, ratio
from empath_audit.stats.paired import PairedCounts, impact_ratio_changes, lowest_ratio_change, share_change

#: A group whose ratio stays at or above this is not counted as made worse: some group must have the highest rate.
NEAR_PARITY = 0.95


def approvals(cases: Cohort, attribute: int, groups: Ints, decided: Mask) -> PairedCounts:
    """Of these groups, by the logged decisions and by `decided`."""
    codes, old = cases.codes(f"g{attribute}") + 1, cases.approved
    sides = (old & decided, decided & ~old, old & ~decided, np.ones(len(old), bool))
    return PairedCounts(*(np.bincount(codes[own], minlength=groups.max() + 2)[groups + 1] for own in sides))


def lowest(rates: Floats) -> float:
    """The lowest rate over the highest, and 1 if nobody is approved."""
    return float(_ratios(rates).min())


def lowest_ratio(counts: PairedCounts) -> BeforeAfter:
    _, low, high = lowest_ratio_change(counts, np.arange(len(counts.n)))
    return _shift(lowest(counts.old), lowest(counts.new), low, high)


def accuracy(cases: Cohort, decided: Mask) -> BeforeAfter:
    """Among the cases with an outcome."""
    old, new = ((own == cases.deserved)[cases.known] for own in (cases.approved, decided))
    change = share_change(*np.array([[(new & ~old).sum()], [(old & ~new).sum()], [len(old)]]))
    return _shift(old.mean(), new.mean(), change.low[0], change.high[0])


def large_groups(design: Design, attribute: int, *parts: Cohort) -> Ints:
    """The codes of the named groups with `min_group` cases in each of these parts."""
    names = design.attributes[attribute].groups
    sizes = [np.bincount(cases.codes(f"g{attribute}") + 1, minlength=len(names) + 1)[1:] for cases in parts]
    return np.flatnonzero((np.min(sizes, axis=0) >= design.min_group) & (np.array(names) != UNKNOWN))


def by_group(design: Design, cases: Cohort, decided: Mask, *, at_risk: bool = False) -> Iterator[GroupShift]:
    """Every group that is large enough to show. `at_risk` skips the attributes in which none can be worse off."""
    for place, attribute in enumerate(design.attributes):
        if len(groups := large_groups(design, place, cases)) < 2:
            continue
        counts = approvals(cases, place, groups, decided)
        if at_risk and not (_ratios(counts.new) < np.minimum(_ratios(counts.old), NEAR_PARITY)).any():
            continue
        changes = impact_ratio_changes(counts, np.arange(len(groups)))
        shifts = map(_shift, _ratios(counts.old), _ratios(counts.new), changes.low, changes.high)
        rates = zip(counts.n.tolist(), counts.old.round(6).tolist(), counts.new.round(6).tolist(), strict=True)
        for code, (n, before, after), shift in zip(groups, rates, shifts, strict=True):
            worse = shift.high < 0 and shift.after < NEAR_PARITY
            yield GroupShift(attribute.name, attribute.groups[code], n, before, after, shift, worse)


def _ratios(rates: Floats) -> Floats:
    return ratio(rates, rates.max(), 1)


def _shift(before: float, after: float, low: float, high: float) -> BeforeAfter:
    """An interval that cannot be had allows any change."""
    ends = (-1, 1) if np.isnan([low, high]).any() else (low, high)
    return BeforeAfter(*(round(float(own), 6) for own in (before, after, *ends)))
