"""Sums what the fitted models say over every row of one group and the reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.adjusted.factor_models import HIGHEST_LOG_ODDS, LogOdds
from empath_audit.stats.arrays import ratio
from empath_audit.stats.doubly_robust import ClusterSums, DoublyRobust, Side
from empath_audit.stats.splines import Spline
from empath_audit.warehouse.counts.slicing import UNIT


@dataclass(frozen=True)
class PairScan:
    """Reads the view `factor_rows`. Subjects are known by their place in it."""

    con: sql.Connection
    attribute: int
    group: int
    reference: int
    splines: Mapping[str, Spline]
    membership: LogOdds
    decisions: Mapping[int, LogOdds]

    def sides(self) -> tuple[float, dict[int, tuple[Side, Side]]]:
        """The overlap; and for each subject, the sums of the group's and the reference's cases that are alike."""
        table = self._select("adjusted/factor_sums", cluster=None)
        group, reference = (table.filter(member=member, alike=True) for member in (1, 0))
        overlap = float(ratio(group["a"].to_numpy().sum(), table.filter(member=1)["a"].to_numpy().sum()))
        return overlap, {place: (_side(group, place), _side(reference, place)) for place in self.decisions}

    def clusters(
        self, kinds: Sequence[str], estimates: Mapping[int, DoublyRobust]
    ) -> dict[int, dict[str, ClusterSums]]:
        """For each of these subjects, by kind of cluster. It takes a second scan, as deviations need the means."""
        found: dict[int, dict[str, ClusterSums]] = {place: {} for place in estimates}
        centres, moves = {}, {}
        for place, own in estimates.items():
            totals = own.group.a.sum(), own.reference.a.sum()
            centres[place] = (*own.group.means, own.reference.means[1])
            moves[place] = ratio(own.gradients / np.array(totals)[[0, 0, 1]], np.sqrt(own.plain)[:, None], 0)
        for kind in kinds if estimates else ():
            table = self._select("adjusted/factor_clusters", cluster=kind, totals=totals, centres=centres, moves=moves)
            for place, by_kind in found.items():
                names = (f"squares{place}", f"fourths{place}", "concentration")
                by_kind[kind] = ClusterSums(*(table[name][0].to_numpy() for name in names))
        return found

    def _select(self, query: str, **more: Any) -> pl.DataFrame:
        return sql.select(
            self.con,
            query,
            attribute=f"g{self.attribute}",
            group=self.group,
            reference=self.reference,
            splines=self.splines,
            membership=self.membership,
            decisions=self.decisions,
            highest=HIGHEST_LOG_ODDS,
            unit=UNIT,
            **more,
        )


def _side(table: pl.DataFrame, place: int) -> Side:
    names = ("n", "a", "aa", f"ar{place}", f"aar{place}", f"aarr{place}")
    n, a, aa, ar, aar, aarr = (np.bincount(table[f"y{place}"], table[name], 2).astype(float) for name in names)
    return Side(n, a, aa, ar, aar, aarr)
