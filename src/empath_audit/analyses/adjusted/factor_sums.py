"""Sums what the fitted models say over every row of an attribute's groups and its reference."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from empath_audit import sql
from empath_audit.analyses.adjusted.factor_models import HIGHEST_LOG_ODDS, LogOdds
from empath_audit.stats.arrays import Floats, ratio
from empath_audit.stats.doubly_robust import ClusterSums, DoublyRobust, Side
from empath_audit.stats.splines import Spline
from empath_audit.warehouse.counts.slicing import UNIT

_Table = Mapping[str, Floats]


@dataclass(frozen=True)
class FactorScan:
    """Reads the view `factor_rows`. Subjects are known by their place in it."""

    con: sql.Connection
    attribute: int
    reference: int
    splines: Mapping[str, Spline]
    decisions: Mapping[int, LogOdds]
    memberships: Mapping[int, LogOdds]  # by group

    def sides(self) -> Iterator[tuple[int, float, dict[int, tuple[Side, Side]]]]:
        """Each group, its overlap, and by subject the sums of its and the reference's cases that are alike."""
        groups, models = list(self.memberships), list(self.memberships.values())
        members = self._select("adjusted/factor_sums", groups, [models])
        reference = self._select("adjusted/factor_sums", [self.reference], [[model] for model in models])
        for slot, group in enumerate(groups):
            own = {name: column[members["code"] == group] for name, column in members.items()}
            sides = {place: (_side(own, place, 0), _side(reference, place, slot)) for place in self.decisions}
            yield group, float(ratio(own["a_0"].sum(), own["weight"].sum())), sides

    def clusters(self, group: int, kind: str, estimates: Mapping[int, DoublyRobust]) -> dict[int, ClusterSums]:
        """For each of these subjects. It takes another scan, since deviations need the means."""
        centres, moves = {}, {}
        for place, own in estimates.items():
            totals = own.group.a.sum(), own.reference.a.sum()
            centres[place] = (*own.group.means, own.reference.means[1])
            moves[place] = ratio(own.gradients / np.array(totals)[[0, 0, 1]], np.sqrt(own.plain)[:, None], 0)
        shape = {"cluster": kind, "totals": totals, "centres": centres, "moves": moves}
        table = self._select("adjusted/factor_clusters", [group, self.reference], [[self.memberships[group]]], **shape)
        return {
            place: ClusterSums(table[f"squares{place}"][0], table[f"fourths{place}"][0], table["concentration"][0])
            for place in estimates
        }

    def _select(self, query: str, groups: Sequence[int], models: Sequence[Sequence[LogOdds]], **more: Any) -> _Table:
        shape = {"attribute": f"g{self.attribute}", "groups": groups, "reference": self.reference, "cluster": None}
        fits = {"splines": self.splines, "decisions": self.decisions, "memberships": models}
        # `sql.select` would plan the query twice, which is most of its cost on a small log.
        rows = sql.fetch(self.con, query, highest=HIGHEST_LOG_ODDS, unit=UNIT, **(shape | fits | more))
        names = [column[0] for column in self.con.description]
        return {name: np.array(column, dtype=float) for name, *column in zip(names, *rows, strict=True)}


def _side(table: _Table, place: int, slot: int) -> Side:
    names, decision = ("n", "a", "aa", f"ar{place}", f"aar{place}", f"aarr{place}"), table[f"y{place}"].astype(int)
    n, a, aa, ar, aar, aarr = (np.bincount(decision, table[f"{name}_{slot}"], 2).astype(float) for name in names)
    return Side(n, a, aa, ar, aar, aarr)
