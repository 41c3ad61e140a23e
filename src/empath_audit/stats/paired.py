"""What changes when a new rule takes the place of an old one on the same cases, from counts.

Only the cases on which the two differ carry a change, and they are often few. So each group's part in a change gets
the interval of a bounded mean, which stays sound with none, and the parts are added as Newcombe adds two rates.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from empath_audit.stats.arrays import Floats, Ints, Numbers, ratio
from empath_audit.stats.intervals import ALPHA, bounded_mean_interval, rate_interval
from empath_audit.stats.pairs import Bounded

#: A group may be the highest, or the lowest, unless intervals at this level rule that out.
_RULED_OUT = 0.02
#: Where an end is the better of two, the second gets this share of the chance of missing.
_SECOND_TRY = 0.2


@dataclass(frozen=True)
class PairedCounts:
    """By group, its `n` cases and those with an event, such as an approval. Sizes may be effective ones."""

    both: Numbers
    only_new: Numbers
    only_old: Numbers
    n: Numbers

    @cached_property
    def new(self) -> Floats:
        return ratio(self.both + self.only_new, self.n)

    @cached_property
    def old(self) -> Floats:
        return ratio(self.both + self.only_old, self.n)

    def swapped(self) -> "PairedCounts":
        return PairedCounts(self.both, self.only_old, self.only_new, self.n)


def share_change(only_new: Numbers, only_old: Numbers, n: Numbers, alpha: float = ALPHA) -> Bounded:
    """The new share minus the old, by group. For accuracy, give the cases that only one of the two got right."""
    gained, lost = ratio(only_new, n), ratio(only_old, n)
    low, high = bounded_mean_interval((1 + gained - lost) / 2, (1 + 3 * gained - lost) / 4, n, alpha)
    return Bounded(gained - lost, 2 * low - 1, 2 * high - 1)


def impact_ratio_changes(counts: PairedCounts, references: Ints, alpha: float = ALPHA) -> Bounded:
    """By group, the change in its rate over the highest rate among `references`, which each rule has its own of.

    NaN for a group with no cases, and for all if either rule favours nobody among `references`.
    """
    value, low, high = np.full((3, len(counts.n)), np.nan)
    if _defined(counts, references):
        tops = [_contenders(rates, counts.n, references) for rates in (counts.new, counts.old)]
        shown = np.flatnonzero(counts.n)
        new, old = (np.stack(np.broadcast_arrays(shown[:, None], own), axis=2) for own in tops)
        value[shown], low[shown], high[shown] = _changes(counts, new, old, alpha)
        low[references], high[references] = np.maximum(low[references], -1), np.minimum(high[references], 1)
    return Bounded(value, low, high)


def lowest_ratio_change(counts: PairedCounts, groups: Ints, alpha: float = ALPHA) -> tuple[float, float, float]:
    """The change in the lowest over the highest rate among `groups`, then its ends. NaN with fewer than two."""
    if len(groups) < 2 or not _defined(counts, groups):
        return np.nan, np.nan, np.nan

    def pairs(rates: Floats) -> Ints:
        lowest, highest = _contenders(1 - rates, counts.n, groups), _contenders(rates, counts.n, groups)
        return np.array([(top, bottom) for top in lowest for bottom in highest if top != bottom])

    found = _changes(counts, pairs(counts.new)[None], pairs(counts.old)[None], alpha)
    value, low, high = (float(own[0]) for own in found)
    return value, max(low, -1), min(high, 1)


def _defined(counts: PairedCounts, groups: Ints) -> bool:
    return bool(len(groups) and counts.new[groups].max() > 0 and counts.old[groups].max() > 0)


def _contenders(rates: Floats, n: Numbers, groups: Ints) -> Ints:
    """Those of `groups` whose true rate may be the highest."""
    rates = rates[groups]
    low, high = rate_interval(rates, n[groups], _RULED_OUT)
    best = rates.argmax()
    near: Ints = groups[rates[best] - rates <= np.hypot(rates[best] - low[best], high - rates)]
    return near


def _changes(counts: PairedCounts, new: Ints, old: Ints, alpha: float) -> tuple[Floats, Floats, Floats]:
    """For the least ratio of new rates minus the least of old ones.

    `new` and `old` hold, for each figure, the pairs of a top and a bottom group whose ratio may be the least.
    """
    value = _ratios(counts.new, new).min(axis=1) - _ratios(counts.old, old).min(axis=1)
    low, high = _least_changes(counts, new, old, alpha), -_least_changes(counts.swapped(), old, new, alpha)
    return value, np.minimum(low, value), np.maximum(high, value)


def _ratios(rates: Floats, pairs: Ints) -> Floats:
    return ratio(rates[pairs[..., 0]], rates[pairs[..., 1]], np.inf)


def _least_changes(counts: PairedCounts, new: Ints, old: Ints, alpha: float) -> Floats:
    """Any pair in `new` may have the least new ratio, and the least old ratio is at most that of any pair.

    So each is set against the least that was seen, with an allowance for having chosen that one. Where it is in `old`
    too it is also set against itself, which keeps the pairing when groups are nearly tied, and the better end stands.
    """
    code = np.array([len(counts.n), 1])
    usable = counts.new[new[..., 1]] > 0
    shared = usable & np.isin(new @ code, old @ code) & (counts.old[new[..., 1]] > 0)
    seen = np.take_along_axis(old, _ratios(counts.old, old).argmin(axis=1)[:, None, None], axis=1)
    against = np.vstack([np.broadcast_to(seen, new.shape)[usable], new[shared]])
    levels = [np.where(shared, _SECOND_TRY, 1)[usable] * alpha / old.shape[1], np.full(shared.sum(), alpha)]
    both = _lower_ends(counts, np.vstack([new[usable], new[shared]]), against, np.concatenate(levels))
    ends = np.full(usable.shape, np.inf)
    ends[usable] = both[: usable.sum()]
    ends[shared] = np.maximum(ends[shared], both[usable.sum() :])
    least: Floats = ends.min(axis=1)
    return least


def _lower_ends(counts: PairedCounts, new: Ints, old: Ints, alpha: Floats) -> Floats:
    """For each row's new ratio minus its old one."""
    after, before = _ratios(counts.new, new), _ratios(counts.old, old)
    groups, none = np.hstack([new, old]), np.zeros(len(new))
    # How far the change moves with the new and with the old rate of each of its groups, which count once each.
    by_new = np.column_stack([none + 1, -after, none, none]) / counts.new[new[:, 1:]]
    by_old = np.column_stack([none, none, none - 1, before]) / counts.old[old[:, 1:]]
    same = groups[:, :, None] == groups[:, None, :]
    first = same.argmax(axis=2) == np.arange(4)
    by_new, by_old = (first * np.einsum("rij,rj->ri", same, own) for own in (by_new, by_old))

    moves = np.stack([by_new + by_old, by_new, by_old, np.zeros_like(by_new)])
    shares = np.stack([ratio(own, counts.n)[groups] for own in (counts.both, counts.only_new, counts.only_old)])
    shares = np.concatenate([shares, np.maximum(1 - shares.sum(axis=0, keepdims=True), 0)])
    span = np.ptp(moves, axis=0)
    scaled = ratio(moves - moves.min(axis=0), span, 0)
    mean, square = (shares * scaled).sum(axis=0), (shares * scaled**2).sum(axis=0)
    low, _ = bounded_mean_interval(mean, square, counts.n[groups], alpha[:, None])
    ends: Floats = after - before - np.linalg.norm(span * (mean - low), axis=1)
    return ends
