"""One subject's decisions by stratum and group, and the two views of them that figures need."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from empath_audit.metrics.counts import MIN_REVIEWERS, WEIGHT_SUMS, Tally
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.slices import Cells, Groups, column
from empath_audit.stats.arrays import Floats, Ints
from empath_audit.stats.strata_table import Members, StrataTable

#: A decision is coded as the sum of those of these that it is, or as -1 where there is none.
FAVOURABLE, POSITIVE = 1, 2


def rate_of(cells: Cells, kind: int) -> Rate:
    decision = cells["decision"]
    return Rate.of(cells, (decision & kind > 0, decision >= 0))


@dataclass(frozen=True)
class Stratified:
    subject: str
    groups: Groups  # of one attribute, or the one group of everyone
    strata: Sequence[str]
    cells: pl.DataFrame  # stratum, key, decision, n and any WEIGHT_SUMS, sorted. The key is an index into `groups`
    #: As a `Tally` has them, with the columns stratum and key.
    profiles: Mapping[str, pl.DataFrame] = field(default_factory=dict)

    @cached_property
    def table(self) -> StrataTable:
        """The rows that have a decision, by group, stratum and whether it is favourable."""
        shape, decided = (len(self.groups), len(self.strata), 2), pl.col("decision") >= 0
        rows, weighted = self.cells.filter(decided), "weight" in self.cells.columns

        def place(own: pl.DataFrame) -> Ints:
            return np.stack([column(own, "key"), column(own, "stratum"), column(own, "decision") & FAVOURABLE])

        def total(name: str) -> Floats:
            flat = np.ravel_multi_index(tuple(place(rows)), shape)
            return np.bincount(flat, rows[name].to_numpy(), int(np.prod(shape))).astype(float).reshape(shape)

        members = [
            Members(kind, column(own, "profile"), column(own, "clusters"), place(own), own[_amount(own)].to_numpy())
            for kind, own in ((kind, own.filter(decided)) for kind, own in self.profiles.items())
        ]
        weight, squares = map(total, WEIGHT_SUMS if weighted else ("n", "n"))
        return StrataTable(total("n"), weight, squares, weighted, members)

    def pooled(self) -> Rate:
        """The favourable rate of each group over all strata, as if no rows were clustered."""
        tally = Tally(("decision",), self.cells.with_columns(slicing=self.groups.slicing))
        return rate_of(Cells(self.groups, tally), FAVOURABLE)

    def each_stratum(self) -> Iterator[tuple[str, Cells, bool]]:
        """Its name, the cells of the groups that it has, and whether it has too few reviewers to cluster by."""
        parts = {kind: own.partition_by("stratum", as_dict=True) for kind, own in self.profiles.items()}
        for (index,), rows in self.cells.with_columns(slicing=0).partition_by("stratum", as_dict=True).items():
            profiles = {kind: own[index,] for kind, own in parts.items()}
            few = "reviewer" in profiles and not _enough_reviewers(profiles["reviewer"])
            if few:
                del profiles["reviewer"]
            keys = np.unique(column(rows, "key"))
            names = tuple(self.groups.names[key] for key in keys)
            groups = replace(self.groups, slicing=0, names=names, keys=keys, known=self.groups.known[keys])
            tally = Tally(("decision",), rows, profiles)
            yield self.strata[index], Cells(replace(groups, strides={"key": 1}), tally), few


def _amount(profiles: pl.DataFrame) -> str:
    return "weight" if "weight" in profiles.columns else "n"


def _enough_reviewers(profiles: pl.DataFrame) -> bool:
    """The rule for a whole log, applied to one stratum. Rows that name no reviewer have profiles below 0."""
    named = profiles.filter(pl.col("decision") >= 0, pl.col("profile") >= 0)
    loads = named.group_by("profile").agg(pl.sum("n"), pl.first("clusters"))
    n, copies = column(loads, "n"), column(loads, "clusters")
    return bool(len(n)) and int(copies @ n) ** 2 >= MIN_REVIEWERS * int(copies @ n**2)
