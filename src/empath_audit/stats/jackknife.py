"""Intervals for figures that are functions of sums, from how far each moves when one case or reviewer is left out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import stdtrit

from empath_audit.stats.arrays import Floats, Ints, compress, ratio
from empath_audit.stats.exact import add_up, addable
from empath_audit.stats.intervals import ALPHA

#: From sums (axis 0) to figures (axis 0), on a scale where errors are about symmetric. The first sum counts rows.
Statistic = Callable[[Floats], Floats]

_CHUNK = 16_384  # units at a time, which stay in the processor's cache


@dataclass(frozen=True)
class ClusteredRows:
    """Rows that add the same terms to the same group's sums share a cell."""

    cell: Ints
    n: Ints  # how many rows each stands for
    group: Ints  # of each cell
    groups: int
    #: By "case" and "reviewer", where they repeat: each row's, numbered from 0.
    clusters: Mapping[str, Ints] = field(default_factory=dict)


@dataclass(frozen=True)
class Spread:
    """A variance by figure and group, and its degrees of freedom."""

    variance: Floats
    freedom: Floats

    @classmethod
    def of(cls, moves: Floats, copies: Floats, group: Ints, groups: int, imagined: Sequence[Floats] = ()) -> "Spread":
        """Where a few units make most of the moves, as with skewed ratings, the variance is itself unsure.

        Its degrees of freedom then fall, by Satterthwaite's rule. A move that is not finite leaves no interval.
        """
        units = np.bincount(group, copies, groups)
        squares, fourths = np.zeros((2, len(moves), groups))
        for figure, move in enumerate(moves):
            square = move * move
            lost = ~np.isfinite(square)
            square[lost] = 0
            # Scaled by group, or a small group's large moves would round a large group's to nothing.
            largest = np.zeros(groups)
            np.maximum.at(largest, group, square)
            square *= ratio(1, largest, 0)[group]
            weighted = copies * square
            squares[figure] = add_up(weighted, group, groups) * largest
            fourths[figure] = add_up(weighted * square, group, groups) * largest**2
            squares[figure, group[lost]] = np.nan
        for move in imagined:
            squares, fourths = np.maximum(squares, move**2), np.where(squares < move**2, move**4, fourths)
        freedom = ratio(2 * squares**2, np.maximum(fourths - ratio(squares**2, units), 0), np.inf)
        return cls(np.where(units > 1, squares, np.nan), np.maximum(np.minimum(freedom, units - 1), 1))

    @property
    def margin(self) -> Floats:
        margin: Floats = -stdtrit(self.freedom, ALPHA / 2) * np.sqrt(self.variance)
        return margin


class Jackknife:
    """`terms` holds each cell's share (axis 1) of each sum (axis 0).

    A sum over pairs of rows gives each row half of every pair that it is in. `pairs` names such sums, each with the
    kind of cluster that its pairs lie in: leaving out anything else takes the partner's half too.
    """

    def __init__(self, rows: ClusteredRows, terms: Floats, pairs: Mapping[int, str] | None = None) -> None:
        self._rows, self._pairs = rows, pairs or {}
        self._copies = np.bincount(rows.cell, rows.n, len(rows.group)).astype(float)
        self._terms = addable(terms, int(rows.n.sum()))
        sums = np.stack([np.bincount(rows.group, term * self._copies, rows.groups) for term in self._terms])
        self.sums: Floats = sums.astype(float)

    def interval(self, statistic: Statistic, imagined: Sequence[Floats]) -> tuple[Floats, Floats]:
        """On the statistic's scale. `imagined` holds the terms of cases that might have been seen, by group.

        Each end reaches further by the most that one of them would move the figure that way, and the variance is at
        least that of one such move. So a small sample that missed the rare large errors does not claim certainty.
        With both cases and reviewers, the excess variance of reviewers adds to that of cases.
        """
        clusters = self._rows.clusters
        with np.errstate(all="ignore"):
            centre = statistic(self.sums)
            extra = [statistic(self.sums + terms) - centre for terms in imagined]
            spread = self._spread(statistic, centre, "case" if "case" in clusters else "row", extra)
            if "reviewer" in clusters:
                rows = self._spread(statistic, centre, "row", extra) if "case" in clusters else spread
                reviewers = self._spread(statistic, centre, "reviewer", extra)
                between = np.nan_to_num(reviewers.variance)  # a group with one reviewer has none to estimate
                variance = spread.variance + np.fmax(between - rows.variance, 0)
                unsteadiness = np.fmax(variance - between, 0) ** 2 / spread.freedom
                unsteadiness += np.minimum(between, variance) ** 2 / np.nan_to_num(reviewers.freedom, nan=1)
                spread = Spread(variance, np.minimum(ratio(variance**2, unsteadiness, 1), spread.freedom))
            down, up, margin = np.min(extra, axis=0, initial=0), np.max(extra, axis=0, initial=0), spread.margin
            return centre + down - margin, centre + up + margin

    def _spread(self, statistic: Statistic, centre: Floats, kind: str, imagined: Sequence[Floats]) -> Spread:
        terms, copies, group = (self._terms, self._copies, self._rows.group) if kind == "row" else self._units(kind)
        taken = np.array([[1 + (self._pairs.get(place, kind) != kind)] for place in range(len(terms))])
        moves = np.empty((len(centre), len(group)))
        for start in range(0, len(group), _CHUNK):
            part = slice(start, start + _CHUNK)
            moves[:, part] = statistic(self.sums.take(group[part], axis=1) - terms[:, part] * taken)
            moves[:, part] -= centre.take(group[part], axis=1)
        return Spread.of(moves, copies, group, self._rows.groups, imagined)

    def _units(self, kind: str) -> tuple[Floats, Floats, Ints]:
        """The terms of each cluster within a group. Clusters with the same cells are worked out once."""
        rows = self._rows
        keys, unit = compress(rows.clusters[kind] * rows.groups + rows.group[rows.cell])
        cell, n, copies = rows.cell, rows.n, np.ones(len(keys))
        if len(rows.group) < len(keys):
            marks = np.random.Generator(np.random.PCG64(0)).integers(2**63, size=len(rows.group), dtype=np.uint64)
            prints = np.zeros(len(keys), dtype=np.uint64)
            np.add.at(prints, unit, marks[cell] * n.astype(np.uint64))
            _, examples, alike = np.unique(prints, return_index=True, return_counts=True)
            place = np.full(len(keys), -1)
            place[examples] = np.arange(len(examples))
            kept = place[unit] >= 0
            keys, unit, cell, n, copies = keys[examples], place[unit[kept]], cell[kept], n[kept], alike.astype(float)
        from scipy.sparse import coo_array  # slow to import, and independent rows never need it

        members = coo_array((n.astype(float), (unit, cell)), shape=(len(keys), len(rows.group))).tocsr()
        return np.stack([members @ term for term in self._terms]), copies, keys % rows.groups
