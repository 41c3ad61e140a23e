"""Rows counted by group, stratum and a value of 0 or 1, and what they are worth for a sum over them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from empath_audit.stats.arrays import Floats, Ints, Numbers, ratio
from empath_audit.stats.clustering import Clusters, Precision, effect_on_sum


@dataclass(frozen=True)
class Members:
    """How a table's rows fall into cases or reviewers. An entry is the rows of one cluster that lie in one cell."""

    kind: str
    profile: Ints
    copies: Ints  # how many clusters have that profile
    cell: Ints  # its group, stratum and value, on axis 0
    weight: Numbers


@dataclass(frozen=True)
class StrataTable:
    """Each array is by group, stratum and value. Without sampling weights, all three hold the same counts."""

    n: Floats
    weight: Floats
    squares: Floats  # the sum of the squared weights
    weighted: bool = False
    members: Sequence[Members] = ()

    def pair(self, first: int, second: int) -> "StrataTable":
        """Two of its groups, as groups 0 and 1."""
        members = []
        for own in self.members:
            kept = (own.cell[0] == first) | (own.cell[0] == second)
            cell = np.stack([own.cell[0, kept] == second, *own.cell[1:, kept]])
            members.append(Members(own.kind, own.profile[kept], own.copies[kept], cell, own.weight[kept]))
        both = [first, second]
        return StrataTable(self.n[both], self.weight[both], self.squares[both], self.weighted, members)

    def transposed(self) -> "StrataTable":
        """A pair whose groups are the values 0 and 1, and whose value is 1 for the rows of the first group."""
        n, weight, squares = (np.swapaxes(own[::-1], 0, 2) for own in (self.n, self.weight, self.squares))
        members = [replace(own, cell=np.stack([own.cell[2], own.cell[1], 1 - own.cell[0]])) for own in self.members]
        return StrataTable(n, weight, squares, self.weighted, members)

    @cached_property
    def total(self) -> Floats:
        """The weight, by group and stratum."""
        total: Floats = self.weight.sum(axis=2)
        return total

    @cached_property
    def rate(self) -> Floats:
        """By group and stratum, and 0 where there is no row."""
        return ratio(self.weight[..., 1], self.total, 0)

    @cached_property
    def size(self) -> Floats:
        """The unweighted rows that each rate is worth, clusters aside."""
        return unweighted_size(self.weight, self.squares) if self.weighted else self.n.sum(axis=2)

    @cached_property
    def bias(self) -> Floats:
        """Of each rate, to first order. Where one value's rows are heavier, a few rows often lack that value.

        Such a stratum cannot show its own bias, so how much heavier they are comes from all strata that have both.
        """
        rows, mean = self.n.sum(axis=2), np.log(ratio(self.weight, self.n, 1))
        both = ratio(self.n.prod(axis=2), rows, 0)
        heavier = np.exp(ratio((both * (mean[..., 1] - mean[..., 0])).sum(axis=1), both.sum(axis=1), 0))
        share = ratio(self.n[..., 1].sum(axis=1), rows.sum(axis=1), 0)
        per_row = heavier * (1 - heavier) * share * (1 - share) / (1 + (heavier - 1) * share) ** 3
        return ratio(per_row[:, None], rows, 0)

    @cached_property
    def _clusters(self) -> list[Clusters]:
        return [
            Clusters(own.kind, own.profile, own.copies, own.cell[0], cell, own.weight, self.n.size)
            for own in self.members
            for cell in [np.ravel_multi_index(tuple(own.cell), self.n.shape)]
        ]

    def variance(self, influence: Floats) -> Floats:
        """By group, for independent rows that each move a sum by their weight times their cell's `influence`."""
        variance: Floats = (self.squares * influence**2).sum(axis=(1, 2))
        return variance

    def clustering(self, influence: Floats, strata: Numbers) -> Precision | None:
        """What clusters add to that variance, for the rows of the strata marked. None if there are no clusters."""
        if not self.members:
            return None
        group, stratum, _ = np.indices(self.n.shape).reshape(3, -1)
        cells = (self.n.ravel(), self.weight.ravel(), self.squares.ravel())
        return effect_on_sum(self._clusters, group, cells, influence.ravel(), strata[stratum])


def unweighted_size(weight: Floats, squares: Floats) -> Floats:
    """For a rate, with the values on the last axis: the smaller of Kish's size and the one that its variance gives."""
    total = weight.sum(axis=-1)
    rate = ratio(weight[..., 1], total, 0)
    sandwich = (1 - rate) ** 2 * squares[..., 1] + rate**2 * squares[..., 0]
    size = np.minimum(ratio(total**2 * rate * (1 - rate), sandwich, np.inf), ratio(total**2, squares.sum(axis=-1), 0))
    # Rounded, so that the scale of the weights cannot tip it over a threshold.
    rounded: Floats = size.round(9)
    return rounded
