"""What a way of deciding costs and how unequal it is, and whether it differs from another beyond noise.

A way of deciding is an array with 1 or 0 for each cell. Unfairness is a gap, or 1 minus the impact ratio.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

import numpy as np

from empath_audit.analyses.thresholds.cases import Cases, Split
from empath_audit.analyses.thresholds.study import Estimate, GroupRate
from empath_audit.metrics.design import UNKNOWN
from empath_audit.settings.model import Settings
from empath_audit.stats.arrays import Floats, Ints, Mask, Numbers, ratio
from empath_audit.stats.clustering import Precision
from empath_audit.stats.contrasts import Rates, gap_interval, ratio_intervals
from empath_audit.stats.intervals import ALPHA, one_rate_interval

_DRAWS = 2_000
_CONSTRAINED = {"equalized_odds": ["tpr", "fpr"], "equal_opportunity": ["tpr"], "impact_ratio": ["selection_rate"]}
#: Which outcomes (missing, negative, positive) are behind each rate.
_BEHIND = {"selection_rate": [1, 1, 1], "tpr": [0, 0, 1], "fpr": [0, 1, 0]}


class Scales:
    def __init__(self, settings: Settings, split: Split) -> None:
        assert settings.thresholds
        self.asked, self.split, self._least = settings.thresholds, split, settings.min_group
        self.allowed = 1 - self.asked.ratio if self.asked.by_ratio else self.asked.gap
        self._behind = np.array([_BEHIND[rate] for rate in _CONSTRAINED[self.asked.constraint]])
        self._counted = int(not self.asked.by_ratio or settings.positive_index in settings.favourable_indexes)
        costs = self.asked.costs
        self.prices = np.array([[0, 0], [0, costs.false_positive], [costs.false_negative, 0]])  # by outcome, decision
        self.hits = np.array([[0, 0], [1, 0], [0, 1]])

    @cached_property
    def compared(self) -> dict[str, Mask]:
        """By attribute, the known groups with enough earlier cases behind each rate."""
        earlier = self.split.earlier
        return {
            name: (self.rates(self.table(earlier, name, earlier.n * 0))[1] >= self._least).all(axis=0)
            & (np.array(groups) != UNKNOWN)
            for name, groups in self.split.attributes.items()
        }

    def table(self, cases: Cases, attribute: str, *more: Numbers, sizes: tuple[int, ...] = (2,)) -> Floats:
        """Counts by group, outcome and each of `more`."""
        shape = (len(self.split.attributes[attribute]), 3, *sizes)
        places = np.ravel_multi_index((cases.groups[attribute], cases.outcome + 1, *more), shape)
        return np.bincount(places, cases.n, int(np.prod(shape))).reshape(shape).astype(float)

    def by_cut(self, cases: Cases, attribute: str) -> Floats:
        """Counts by cut, group, outcome and decision."""
        steps = self.table(cases, attribute, cases.step, sizes=(len(self.split.cuts),))
        positive = steps[..., ::-1].cumsum(axis=-1)[..., ::-1]
        return np.moveaxis(np.stack([positive[..., :1] - positive, positive], axis=-1), 2, 0)

    def rates(self, table: Floats) -> tuple[Floats, Floats]:
        """From counts that end in group, outcome and decision: rates and their sizes, ending in rate and group."""
        counts = np.einsum("ro,...god->...rgd", self._behind, table)
        n = counts.sum(axis=-1)
        return ratio(counts[..., self._counted], n), n

    def mean(self, table: Floats, values: Numbers) -> Floats:
        """Of `prices` or `hits`, per case with an outcome."""
        return ratio((table * values).sum(axis=(-3, -2, -1)), table[..., 1:, :].sum(axis=(-3, -2, -1)))

    def unfairness(self, table: Floats, attribute: str, sizes: Floats | None = None) -> Floats:
        """NaN where a rate has fewer than two groups to compare."""
        rates, n = self.rates(table)
        used = self.compared[attribute] & ((n if sizes is None else sizes) >= self._least)
        high, low = np.where(used, rates, 0).max(axis=-1), np.where(used, rates, 1).min(axis=-1)
        spread = 1 - ratio(low, high) if self.asked.by_ratio else high - low
        worst: Floats = np.where(used.sum(axis=-1) >= 2, spread, np.nan).max(axis=-1)
        return worst

    def worst_by_cut(self, cases: Cases, attributes: Iterable[str]) -> Floats:
        worst: Floats = np.fmax.reduce([self.unfairness(self.by_cut(cases, name), name) for name in attributes])
        return worst

    def estimate(self, cases: Cases, attribute: str, decided: Ints) -> Estimate | None:
        """Unfairness, with an interval that allows for the number of groups."""
        table = self.table(cases, attribute, decided)
        if np.isnan(value := float(self.unfairness(table, attribute))):
            return None
        ends = []
        for rates, n in zip(*self.rates(table), strict=True):
            used = np.flatnonzero(self.compared[attribute] & (n >= self._least))
            rate = Rates(rates, Precision(n.astype(int)))
            if self.asked.by_ratio:
                lows, highs = ratio_intervals(rate, used, used[:0])
                ends.append((1 - highs.min(), 1 - lows.min()))
            else:
                ends.append(gap_interval(rate, used, ALPHA / len(self._behind)))
        return Estimate(value, *map(float, np.max(ends, axis=0)))

    def group_rates(self, cases: Cases, attribute: str, ways: Mapping[str, Ints]) -> Iterator[GroupRate]:
        """The share of positive decisions, or of favourable ones under an impact ratio, and what is constrained."""
        tables = {name: self.table(cases, attribute, decided) for name, decided in ways.items()}
        for rate in dict.fromkeys(("selection_rate", *_CONSTRAINED[self.asked.constraint])):
            counts = {name: np.einsum("o,god->gd", _BEHIND[rate], table) for name, table in tables.items()}
            for place, group in enumerate(self.split.attributes[attribute]):
                if n := int(counts["single"][place].sum()):
                    shares = {name: float(own[place, self._counted] / n) for name, own in counts.items()}
                    estimates = {name: Estimate(own, *one_rate_interval(own, n)) for name, own in shares.items()}
                    yield GroupRate(attribute, group, rate, n, estimates)

    def accuracy(self, cases: Cases, decided: Ints) -> Estimate:
        value = float(cases.n[cases.outcome == decided].sum() / cases.known)
        return Estimate(value, *one_rate_interval(value, cases.known))

    def cost(self, cases: Cases, decided: Ints) -> float:
        return float((self.prices[cases.outcome + 1, decided] * cases.n).sum() / cases.known)

    def change(self, values: Numbers, before: Ints, after: Ints) -> Estimate:
        """In the mean of `prices` or `hits` over the later cases, paired."""
        attribute = next(iter(self.split.attributes))
        table = self.table(self.split.later, attribute, before, after, sizes=(2, 2)).sum(axis=0, keepdims=True)
        tables = _with_draws(table)
        return _spread(self.mean(tables.sum(axis=-2), values) - self.mean(tables.sum(axis=-1), values))

    def widening(self, attribute: str, before: Ints, after: Ints) -> Estimate | None:
        """Of the unfairness over the later cases, paired."""
        table = self.table(self.split.later, attribute, before, after, sizes=(2, 2))
        tables, sizes = _with_draws(table), self.rates(table.sum(axis=-1))[1]
        old, new = (self.unfairness(tables.sum(axis=axis), attribute, sizes) for axis in (-1, -2))
        return None if np.isnan(new[0] - old[0]) else _spread(new - old)


def _with_draws(table: Floats) -> Floats:
    """The counts, and then Dirichlet draws of them."""
    return np.concatenate([table[None], np.random.default_rng(0).gamma(table + 0.25, size=(_DRAWS, *table.shape))])


def _spread(values: Floats) -> Estimate:
    low, high = np.quantile(values[1:], [ALPHA / 2, 1 - ALPHA / 2])
    return Estimate(float(values[0]), float(min(low, values[0])), float(max(high, values[0])))
