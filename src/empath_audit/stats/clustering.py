"""How many independent rows a figure's rows are worth, when they are weighted or share a case or a reviewer.

A figure moves, to first order, by a sum of one influence value per row. Its design effect is the variance of that
sum over clusters, divided by the variance over rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from empath_audit.stats.arrays import Floats, Ints, Mask, Numbers, compress, ratio
from empath_audit.stats.intervals import ALPHA, normal_quantile

#: The design effect to assume when there are too few events to estimate one. All judgements of a case can err
#: together. One reviewer's rows do not, but rare events still come in runs.
_UNSEEN_EFFECT = {"case_id": np.inf, "reviewer": 3.0}
_FEW_WEIGHTED_EVENTS = 20


class Clusters:
    """The cases or the reviewers of one slicing. A *part* is the rows of one profile that lie in one group."""

    def __init__(self, kind: str, profile: Ints, copies: Ints, group: Ints, cell: Ints, n: Numbers, cells: int) -> None:
        from scipy.sparse import csr_array  # slow to import, and independent rows never need it

        profile = profile - profile.min(initial=0)
        self.profiles = profiles = int(profile.max(initial=0)) + 1
        parts, part = compress(group * profiles + profile)
        self.kind = kind
        self.group, self.profile = np.divmod(parts, profiles)
        self.copies = np.zeros(len(parts))
        self.copies[part] = copies
        self.counts = csr_array((n.astype(float), (part, cell)), shape=(len(parts), cells))
        self._starts = np.flatnonzero(np.diff(self.group, prepend=-1))
        self._spreads: dict[bytes, tuple[Floats, Floats]] = {}

    def total(self, values: Floats, groups: int) -> Floats:
        """By group, the sum of a value per part."""
        result = np.zeros(groups)
        result[self.group[self._starts]] = np.add.reduceat(values, self._starts)
        return result

    def spread(self, used: Mask, n: Numbers) -> tuple[Floats, Floats]:
        """Each part's weight in a variance, and each group's sum of squared cluster shares, for the cells marked.

        A large cluster pulls the estimate toward itself and so hides part of its own deviation. The weight puts
        that back (Bell and McCaffrey).
        """
        key = used.tobytes()
        if key not in self._spreads:
            share = ratio(self.counts @ used.astype(float), n[self.group], 0)
            rest = np.where(share < 1 - 1e-12, 1 - share, 0)  # sums of weights are rounded
            self._spreads[key] = np.sqrt(ratio(self.copies, rest, 0)), self.total(self.copies * share**2, len(n))
        return self._spreads[key]


@dataclass(frozen=True)
class Precision:
    """What the rows of one figure are worth, by group. Only `n` is set where they are independent and unweighted."""

    n: Ints
    effect: Floats | None = None
    freedom: Floats | float = np.inf  # degrees of freedom of the estimated variance
    ceiling: Floats | float = 1.0  # the effect if every cluster's rows were copies of each other
    error: Floats | float = 0.0  # the standard error of the sum of influence values
    moves: Sequence[tuple[Clusters, Floats]] = ()  # how far each part moves that sum
    size: Floats | None = None  # in a weighted sample: the unweighted rows that these are worth, clusters aside

    @property
    def unclustered(self) -> Numbers:
        """What the rows would be worth if no two shared a cluster. `min_group` applies to this."""
        return self.n if self.size is None else self.size

    def effective(self, alpha: float = ALPHA, groups: Ints | slice = slice(None)) -> Floats:
        """The size to use with a normal quantile: it absorbs the wider t quantile, as Korn and Graubard propose."""
        if self.effect is None:
            return self.unclustered[groups].astype(float)
        freedom, ceiling = np.asarray(self.freedom)[groups], np.asarray(self.ceiling)[groups]
        widening = (stdtrit(freedom, alpha / 2) / normal_quantile(alpha)) ** 2
        return ratio(self.unclustered[groups], np.clip(self.effect[groups] * widening, 1, ceiling))

    def published(self) -> Floats | None:
        return None if self.effect is None and self.size is None else self.effective()

    def correlation(self, groups: Ints) -> Floats:
        """Between the figures of some groups: a lenient reviewer lifts all of them together."""
        covariance = np.zeros((len(groups), len(groups)))
        for clusters, moves in self.moves:
            starts, ends = np.searchsorted(clusters.group, [groups, groups + 1])
            parts = [(clusters.profile[start:end], moves[start:end]) for start, end in zip(starts, ends, strict=True)]
            by_profile = np.zeros(clusters.profiles)
            for first, (profiles, own) in enumerate(parts[:-1]):
                by_profile[profiles] = own
                covariance[first, first + 1 :] += [(by_profile[at] * other).sum() for at, other in parts[first + 1 :]]
                by_profile[profiles] = 0
        error = np.asarray(self.error)[groups]
        return np.clip(ratio(covariance + covariance.T, np.outer(error, error), 0), -1, 1)


def precision(
    clusterings: Sequence[Clusters], group: Ints, counts: Ints, n: Ints, influence: Numbers, used: Mask
) -> Precision:
    """From each cell's group, count and influence, where `used` marks the cells behind the figure's `n` rows."""
    values = _centred(group, counts, n, influence, used)
    independent = np.bincount(group, counts * values**2, len(n)) * ratio(n, n - 1, 1)
    return _clustered(Precision(n), clusterings, n, values, independent, used)


def weighted_precision(
    clusterings: Sequence[Clusters],
    group: Ints,
    sums: tuple[Floats, Floats],
    n: Ints,
    influence: Numbers,
    used: Mask,
    heavy: float = 0,
) -> Precision:
    """The same for a weighted sample. `sums` holds each cell's sum of weights, and of their squares.

    Its size is the smaller of two. That of the unweighted sample with the same sandwich variance is too large when
    the few heavy rows happen to be alike, and Kish's is too large when weights go with the value.
    An `influence` of booleans is taken for the events of a rate, which may have missed rows as `heavy` as this.
    """
    total, squares = (np.bincount(group, own * used, len(n)) for own in sums)
    values = _centred(group, sums[0], total, influence, used)
    spread, sandwich = (np.bincount(group, own * values**2, len(n)) for own in sums)
    size = np.minimum(ratio(total * spread, sandwich * ratio(n, n - 1, 1), np.inf), ratio(total**2, squares, 0))
    if influence.dtype == bool:
        size = np.minimum(size, _with_unseen_rows(group, sums, influence & used, used, size, heavy))
    # Rounded, so that the scale of the weights cannot tip a group over `min_group`.
    rows = Precision(n, size=np.maximum(size.round(9), np.minimum(n, 1)))
    if not clusterings:
        return rows
    return _clustered(rows, clusterings, total, values, ratio(total * spread, rows.unclustered, 0), used)


def effect_on_sum(
    clusterings: Sequence[Clusters], group: Ints, cells: tuple[Floats, Floats, Floats], influence: Floats, used: Mask
) -> Precision:
    """What clusters alone do to a sum of weighted influence values, which already add up to 0 in each group.

    `cells` holds each cell's rows, their sum of weights, and of squared weights.
    """
    n, total = (np.bincount(group, own * used) for own in cells[:2])
    values = np.where(used & (np.abs(influence) * total[group] > 1e-12), influence, 0)  # rounding is not variation
    independent = np.bincount(group, cells[2] * values**2).astype(float)
    return _clustered(Precision(n.astype(np.int64)), clusterings, total, values, independent, used)


def _with_unseen_rows(
    group: Ints, sums: tuple[Floats, Floats], event: Mask, used: Mask, size: Floats, least: float
) -> Floats:
    """For a rate with few events or non-events: the sandwich size, had two more heavy rows fallen on that side.

    A few heavy rows can hold most of a rare event's weight. A sample that happens to miss them looks precise, and its
    interval held the truth as seldom as 82% of the time. With equal weights this is never the smaller size.
    """
    heavy = np.full(len(size), least, float)
    np.maximum.at(heavy, group[used], ratio(sums[1], sums[0], 0)[used])
    sides = event, used & ~event
    weights, squares = (np.stack([np.bincount(group, own * side, len(size)) for side in sides]) for own in sums)
    few = ratio(weights.min(axis=0), weights.sum(axis=0), 0) * size < _FEW_WEIGHTED_EVENTS
    rarer = np.arange(2)[:, None] == weights.argmin(axis=0)
    weights, squares = weights + 2 * heavy * rarer, squares + 2 * heavy**2 * rarer
    variance = (squares * weights[::-1] ** 2).sum(axis=0)
    return np.where(few, ratio(weights.prod(axis=0) * weights.sum(axis=0) ** 2, variance, np.inf), np.inf)


def _centred(group: Ints, counts: Numbers, n: Numbers, influence: Numbers, used: Mask) -> Floats:
    groups = len(n)
    values = np.where(used, np.nan_to_num(influence.astype(float), posinf=0, neginf=0), 0)
    values = np.where(used, values - ratio(np.bincount(group, counts * values, groups), n, 0)[group], 0)
    values[np.abs(values) < 1e-12] = 0  # rounding is not variation
    return values


def cluster_effect(kind: str, measured: Floats, carriers: Floats, size: Floats) -> Floats:
    """When few clusters carry the variance, as with rare events, count one more that is as bad as can be expected."""
    return measured + np.maximum(np.minimum(size, _UNSEEN_EFFECT[kind]) - measured, 0) / (carriers + 1)


def _clustered(
    rows: Precision, clusterings: Sequence[Clusters], total: Numbers, values: Floats, independent: Floats, used: Mask
) -> Precision:
    """`total` is each group's weight, and `independent` the variance of its sum of `values` without clusters.

    With both cases and reviewers, their excess variances add (Cameron, Gelbach and Miller).
    """
    n, groups = rows.unclustered, len(total)
    effect, ceiling, unsteadiness, moves = np.ones(groups), np.ones(groups), np.zeros(groups), []
    for clusters in clusterings:
        weight, concentration = clusters.spread(used, total)
        move = (clusters.counts @ values) * weight
        squares = move * move
        variance = clusters.total(squares, groups)
        size = np.maximum(n * concentration, 1)
        measured = np.maximum(ratio(variance, independent, 1), 1)
        carriers = ratio(variance**2, clusters.total(squares * squares / clusters.copies, groups), 0)
        own = cluster_effect(clusters.kind, measured, carriers, size)
        effect += own - 1
        ceiling += np.maximum(size, measured) - 1
        unsteadiness += own**2 / np.maximum(ratio(1, concentration, 1) - 1, 0.5)
        moves.append((clusters, move))
    return Precision(rows.n, effect, effect**2 / unsteadiness, ceiling, np.sqrt(independent * effect), moves, rows.size)
