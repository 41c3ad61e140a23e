"""A candidate's decisions against the logged ones, on the same cases."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from empath_audit.analyses.alternatives.cases import Cohort
from empath_audit.analyses.alternatives.record import GroupShift, Shift
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.stats.arrays import Floats, Ints, Mask, ratio
from empath_audit.stats.intervals import normal_quantile

#: A group whose ratio stays at or above this is not counted as made worse: some group must have the highest rate.
NEAR_PARITY = 0.95


@dataclass(frozen=True)
class Swaps:
    """One attribute's cases, by compared group, logged decision and candidate's decision."""

    table: Ints

    @classmethod
    def of(cls, cases: Cohort, attribute: int, groups: Ints, decided: Mask) -> "Swaps":
        cells = (cases.codes(f"g{attribute}") + 1) * 4 + cases.approved * 2 + decided
        size = 4 * (max(int(cells.max()) // 4, int(groups.max()) + 1) + 1)
        return cls(np.bincount(cells, minlength=size).reshape(-1, 2, 2)[groups + 1])

    @property
    def sizes(self) -> Ints:
        sizes: Ints = self.table.sum(axis=(1, 2))
        return sizes

    @property
    def before(self) -> Floats:
        return ratio(self.table[:, 1].sum(axis=1), self.sizes)

    @property
    def after(self) -> Floats:
        return ratio(self.table[:, :, 1].sum(axis=1), self.sizes)

    def shift(self, group: int | None = None) -> Shift:
        """Of a group's rate over the highest, or else the lowest's. The interval is the delta method's, paired."""
        old, old_slopes = self._ratio(self.before, group)
        new, new_slopes = self._ratio(self.after, group)
        moves = new_slopes[:, None, None] * np.array([[0, 1], [0, 1]])
        moves = moves - old_slopes[:, None, None] * np.array([[0, 0], [1, 1]])
        mean, square = ((self.table * own).sum(axis=(1, 2)) / self.sizes for own in (moves, moves**2))
        return _shift(old, new, ((square - mean**2) / self.sizes).sum())

    @staticmethod
    def _ratio(rates: Floats, group: int | None) -> tuple[float, Floats]:
        """With its slope in each group's rate."""
        low, high, slopes = rates.argmin() if group is None else group, rates.argmax(), np.zeros(len(rates))
        if not rates[high]:
            return 1.0, slopes
        slopes[low] += 1 / rates[high]
        slopes[high] -= rates[low] / rates[high] ** 2
        return float(rates[low] / rates[high]), slopes


def accuracy(cases: Cohort, decided: Mask) -> Shift:
    """Among the cases with an outcome."""
    old, new = ((own == cases.deserved)[cases.known].astype(float) for own in (cases.approved, decided))
    return _shift(old.mean(), new.mean(), (new - old).var() / len(old))


def large_groups(design: Design, attribute: int, least: int, *parts: Cohort) -> Ints:
    """The codes of the named groups with this many cases in each of these parts."""
    names = design.attributes[attribute].groups
    sizes = [np.bincount(cases.codes(f"g{attribute}") + 1, minlength=len(names) + 1)[1:] for cases in parts]
    return np.flatnonzero((np.min(sizes, axis=0) >= least) & (np.array(names) != UNKNOWN))


def by_group(design: Design, cases: Cohort, decided: Mask) -> Iterator[GroupShift]:
    """Every group of every attribute that is large enough to show."""
    for place, attribute in enumerate(design.attributes):
        if len(groups := large_groups(design, place, design.min_group, cases)) < 2:
            continue
        swaps = Swaps.of(cases, place, groups, decided)
        for at, code in enumerate(groups):
            shift = swaps.shift(at)
            before, after = (round(float(rates[at]), 6) for rates in (swaps.before, swaps.after))
            worse = shift.high < 0 and shift.after < NEAR_PARITY
            yield GroupShift(attribute.name, attribute.groups[code], int(swaps.sizes[at]), before, after, shift, worse)


def _shift(before: float, after: float, variance: float) -> Shift:
    reach = normal_quantile() * np.sqrt(max(variance, 0))
    return Shift(*(round(float(own), 6) for own in (before, after, after - before - reach, after - before + reach)))
