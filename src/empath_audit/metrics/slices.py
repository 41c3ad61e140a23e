"""One way of splitting the log into groups, and its count table as arrays."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import polars as pl

from empath_audit.metrics.counts import AUTOMATIC, WEIGHT_SUMS, Tally, slicings, strides
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.stats.arrays import Floats, Ints, Mask, Numbers, compress, ratio
from empath_audit.stats.clustering import Clusters, Precision, precision, weighted_precision

_VALUES = 64  # more than the classes or bands that a column can hold


def column(table: pl.DataFrame, name: str) -> Ints:
    return table[name].to_numpy().astype(np.int64)


@dataclass(frozen=True)
class Groups:
    """The groups of one slicing. Overall there is one, with no name."""

    slicing: int
    attribute: str | None
    names: tuple[str | None, ...]
    keys: Ints
    known: Mask  # no part of the name is `(unknown)`
    strides: dict[str, int]

    def __len__(self) -> int:
        return len(self.names)

    def select(self, table: pl.DataFrame) -> tuple[pl.DataFrame, Ints]:
        """This slicing's rows of a sorted count table, and the group of each."""
        start, end = np.searchsorted(table["slicing"].to_numpy(), [self.slicing, self.slicing + 1])
        rows = table.slice(int(start), int(end - start))
        return rows, np.searchsorted(self.keys, column(rows, "key"))

    def of_rows(self, table: pl.DataFrame) -> Ints:
        """The group of each row of a table that has the columns g0, g1..."""
        key = np.zeros(table.height, dtype=np.int64)
        for name, stride in self.strides.items():
            key += column(table, name) * stride
        keys, place = compress(key)
        return np.searchsorted(self.keys, keys)[place]


def all_groups(design: Design, cells: pl.DataFrame) -> list[Groups]:
    """Every declared group of an attribute, and those combinations of two that have rows."""
    found = []
    for index, slicing in enumerate(slicings(design)):
        attributes = [design.attributes[place] for place in slicing]
        parts = list(product(*(attribute.groups for attribute in attributes)))
        keys = np.unique(column(cells.filter(slicing=index), "key")) if len(slicing) == 2 else np.arange(len(parts))
        found.append(
            Groups(
                index,
                " & ".join(attribute.name for attribute in attributes) if slicing else None,
                tuple(" & ".join(parts[key]) if slicing else None for key in keys),
                keys,
                np.array([UNKNOWN not in parts[key] for key in keys], dtype=bool),
                strides(design, slicing),
            )
        )
    return found


class Cells:
    """The cells of one slicing, in order of group. `cells["human"]` is each cell's class, or -1.

    `n` and `total` always count rows. `weight`, `total_weight`, `by_class` and `precision` honour sampling weights;
    without any, each row weighs 1.
    """

    def __init__(self, groups: Groups, tally: Tally) -> None:
        rows, self.group = groups.select(tally.cells)
        self.groups = groups
        self.n = column(rows, "n")
        self.weighted = "weight" in rows.columns
        sums: list[Numbers] = [rows[name].to_numpy() if self.weighted else self.n for name in WEIGHT_SUMS]
        self.weight, self.weight_squared = sums
        self.clustered = bool(tally.profiles)
        self._tally = tally
        self._columns = {name: column(rows, name) for name in tally.columns}

    def __getitem__(self, name: str) -> Ints:
        return self._columns[name]

    def mature(self) -> "Cells":
        """Without the cases that are too young for an outcome."""
        return Cells(self.groups, self._tally.mature) if self._tally.mature else self

    def total(self, used: Mask) -> Ints:
        """Rows in the cells marked, by group."""
        return np.bincount(self.group, self.n * used, len(self.groups)).astype(np.int64)

    def total_weight(self, used: Mask) -> Floats:
        """The weight of the cells marked, by group."""
        return np.bincount(self.group, self.weight * used, len(self.groups)).astype(float)

    def kish(self, used: Mask) -> Floats:
        """By group, the equally weighted rows that those marked are worth, whatever is measured on them."""
        squares = np.bincount(self.group, self.weight_squared * used, len(self.groups))
        return ratio(self.total_weight(used) ** 2, squares, 0).round(9)

    def by_class(self, classes: Numbers, size: int, used: Mask) -> Floats:
        """The weight of the cells marked, by class (axis 0) and group."""
        places = classes[used].astype(np.int64) * len(self.groups) + self.group[used]
        return np.bincount(places, self.weight[used], size * len(self.groups)).astype(float).reshape(size, -1)

    def precision(self, influence: Numbers, used: Mask, *, any_row: bool = False) -> Precision:
        """What the rows marked are worth for a figure that one more row in each cell would move by `influence`."""
        if self.weighted:
            sums = self.weight, self.weight_squared
            heavy = float(ratio(self.weight_squared, self.weight, 0).max(initial=0)) if any_row else 0
            return weighted_precision(self._clusters, self.group, sums, self.total(used), influence, used, heavy)
        if not self.clustered:
            return Precision(self.total(used))
        return precision(self._clusters, self.group, self.n, self.total(used), influence, used)

    @cached_property
    def _clusters(self) -> list[Clusters]:
        own = self._code(self.group, list(self._columns.values()))
        found = []
        for kind, table in self._tally.profiles.items():
            group = self.groups.of_rows(table)
            cell = np.searchsorted(own, self._code(group, [table[name].to_numpy() for name in self._columns]))
            profile, copies = column(table, "profile"), column(table, "clusters")
            n = table["weight" if self.weighted else "n"].to_numpy()
            found.append(Clusters(kind, profile, copies, group, cell, n, len(own)))
        return found

    @staticmethod
    def _code(group: Ints, columns: list[Numbers]) -> Ints:
        """One number per cell, in the order that cells are sorted."""
        code = group
        for values in columns:
            code = code * _VALUES + values - AUTOMATIC
        return code
