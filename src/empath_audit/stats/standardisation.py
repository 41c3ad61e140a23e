"""Two groups' rates on one mix of strata, and the ratios and differences that follow from them.

Each function takes a table of two groups. Variances are those of independent rows within each stratum. Weights and
clusters can only widen them: by as much as the estimate's first-order change with each row shows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from empath_audit.stats.arrays import Floats, ratio
from empath_audit.stats.clustering import Precision
from empath_audit.stats.intervals import ALPHA, Bounds, normal_quantile, rate_interval
from empath_audit.stats.pairs import Bounded, difference_bounds, ratio_bounds, widest
from empath_audit.stats.strata_table import StrataTable, unweighted_size

_FEW_EVENTS = 10
_VALUES = np.array([0.0, 1.0])
_BOTH = np.arange(2)


@dataclass(frozen=True)
class Standardised:
    """Two rates on one mix, with what their rows are worth for one way of comparing them."""

    value: Floats
    size: Floats  # clusters aside
    clustered: Precision | None = None
    correlation: float = 0.0  # a lenient reviewer lifts both

    def effective(self, alpha: float = ALPHA) -> Floats:
        return self.size if self.clustered is None else replace(self.clustered, size=self.size).effective(alpha)

    def ratio_bounds(self, alpha: float = ALPHA) -> Bounds:
        return widest(ratio_bounds(*pair) for pair in self._pairs(alpha))

    def difference_bounds(self, alpha: float = ALPHA) -> Bounds:
        return widest(difference_bounds(*pair) for pair in self._pairs(alpha))

    def _pairs(self, alpha: float) -> Iterator[tuple[Bounded, Bounded, float]]:
        """As if rows were independent, and as clustered."""
        clustered = [] if self.clustered is None else [(self.effective(alpha), self.correlation)]
        for size, correlation in [(self.size, 0.0), *clustered]:
            first, second = np.stack([self.value, *rate_interval(self.value, size, alpha)]).T[..., None]
            yield Bounded(*first), Bounded(*second), correlation


def _on_mix(table: StrataTable, mix: Floats) -> tuple[Floats, Floats]:
    """Each group's rate on a mix that sums to 1, and the size of a plain sample that would be as precise."""
    rate, size = table.rate, table.size
    value = np.clip((mix * rate).sum(axis=1) / mix.sum(), 0, 1)
    # One row says nothing of its stratum's spread, so it is given the largest that there can be.
    variance = (mix**2 * np.where(size >= 2, ratio(rate * (1 - rate), size - 1), 0.25)).sum(axis=1)
    plain = ratio(1, ratio(mix**2, size, 0).sum(axis=1))
    few = (variance == 0) | (plain * np.minimum(value, 1 - value) < _FEW_EVENTS)
    return value, np.where(few, plain, ratio(value * (1 - value), variance))


def standardise(table: StrataTable, mix: Floats, *, as_ratio: bool) -> Standardised:
    """`mix` is in proportion to each stratum's share, and is 0 unless both groups have rows there."""
    mix = mix / mix.sum()
    value, size = _on_mix(table, mix)
    if not (table.weighted or table.members):
        return Standardised(value, size)
    # The first group's rows are held against the second's rate, so that a gap which varies between strata counts too.
    other = table.rate[1]
    predicted = other * value[0] / value[1] if as_ratio and value[1] else other + value[0] - value[1]
    influence = ratio(mix, table.total, 0)[..., None] * (_VALUES - np.stack([predicted, other])[..., None])
    if table.weighted:
        size = _with_bias(table, mix, value, _no_more_than(size, value, table.variance(influence)))
    clustered = table.clustering(influence, mix > 0)
    if clustered is None:
        return Standardised(value, size)
    return Standardised(value, size, replace(clustered, moves=()), float(clustered.correlation(_BOTH)[0, 1]))


def _no_more_than(size: Floats, value: Floats, variance: Floats) -> Floats:
    spread = value * (1 - value)
    return np.where(spread > 0, np.minimum(size, ratio(spread, variance, np.inf)), size)


def _with_bias(table: StrataTable, mix: Floats, value: Floats, size: Floats) -> Floats:
    """The size whose variance is the mean squared error. The strata's biases add up, and do not average out."""
    # On its own mix, a group's rate is that of all its rows together.
    pooled = np.isclose(table.total * (mix > 0) / (table.total @ (mix > 0))[:, None], mix, atol=0).all(axis=1)
    bias = np.where(pooled, 0, (mix * table.bias).sum(axis=1))
    return _no_more_than(size, value, value * (1 - value) / size + bias**2)


def own_mix(table: StrataTable) -> Floats:
    """The first group's weight in each stratum where the second has rows."""
    mix: Floats = table.total[0] * (table.total[1] > 0)
    return mix


def mostly_bias(table: StrataTable) -> bool:
    """Whether weights would bias the second group's rate on the first's mix by more than its standard error."""
    mix = own_mix(table) / own_mix(table).sum()
    value, size = _on_mix(table, mix)
    return bool(abs(mix @ table.bias[1]) > np.sqrt(value[1] * (1 - value[1]) / size[1]) + 1e-12)


def each_side(table: StrataTable) -> Bounds:
    """For the two rates on the first group's mix, each by itself. That mix is a sample too, and here it counts."""
    mix = own_mix(table) / own_mix(table).sum()
    value, size = _on_mix(table, mix)
    rate, expected = value
    size = _with_bias(table, mix, value, size) if table.weighted else size
    used, other = mix > 0, table.rate[1]
    share = ratio(mix, table.total, 0)[..., None]

    def widening(influence: Floats) -> tuple[Floats, float]:
        clustered = table.clustering(share * influence, used)
        if clustered is None:
            return np.ones(2), 0.0
        return ratio(clustered.n, clustered.effective()), max(float(clustered.correlation(_BOTH)[0, 1]), 0)

    own = unweighted_size(table.weight[0, used].sum(axis=0, keepdims=True), table.squares[0, used].sum(axis=0)[None])
    own /= widening(np.broadcast_to(_VALUES - rate, table.n.shape))[0][0]
    influence = np.stack(np.broadcast_arrays(other[:, None] - expected, _VALUES - other[:, None]))
    factors, correlation = widening(influence)
    parts = np.maximum(table.variance(share * influence), [0, expected * (1 - expected) / size[1]]) * factors
    variance = parts.sum(keepdims=True) + 2 * correlation * np.sqrt(parts.prod())
    theirs = _no_more_than(size[1:] / factors[1], np.array([expected]), variance)
    return rate_interval(np.array([rate, expected]), np.concatenate([own, theirs]))


def mantel_haenszel(table: StrataTable) -> Bounded:
    """The first group's rate over the second's, pooled over strata. It is their ratio on the mix nm/t."""
    (n, m), (a, c) = table.total, table.weight[..., 1]
    per_row = ratio(1, n + m, 0)
    rates = standardise(table, n * m * per_row, as_ratio=True)
    top, bottom = (a * m * per_row).sum(), (c * n * per_row).sum()
    value = ratio(np.array([top]), bottom)
    spread = ((n * m * (a + c) - a * c * (n + m)) * per_row**2).sum()
    # The variance of Greenland and Robins is for counts, and gives no interval where a rate is 0 or both are 1.
    if table.weighted or not min(top, bottom, spread) > 0:
        return Bounded(value, *rates.ratio_bounds())
    margin = np.exp(normal_quantile() * np.sqrt(spread / (top * bottom)))
    return Bounded(value, *widest([(value / margin, value * margin), *[rates.ratio_bounds()] * bool(table.members)]))


def demographic_disparity(table: StrataTable) -> Bounded | None:
    """The first group's share of the 0s minus its share of the 1s, over the strata that have both, if any has."""
    shares = table.transposed()
    mix = shares.total.sum(axis=0) * (shares.total > 0).all(axis=0)
    if not mix.any():
        return None
    found = standardise(shares, mix, as_ratio=False)
    return Bounded(found.value[:1] - found.value[1:], *found.difference_bounds())
