"""Fetches the sums that the estimators need from the view `_proxy_rows`. SQL adds only whole numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.proxies.bounds import BANDS, ProbabilityBands
from empath_audit.analyses.proxies.errors import ProxyMoves, ReviewerMoves
from empath_audit.analyses.proxies.fit import LEAST_IN_AREA, MOST_AREAS, ProxyFit, ProxyMoments, largest_moves
from empath_audit.stats.arrays import Floats, ratio
from empath_audit.warehouse.window.probabilities import CERTAIN

_LARGEST_MOVE = 2**31  # in whole units, so that the product of two fits eight bytes


@dataclass(frozen=True)
class SqlSums:
    con: sql.Connection
    groups: int
    weighted: bool
    by_area: bool
    clusters: Sequence[str]

    def moments(self) -> ProxyMoments:
        if self.by_area:
            sql.execute(self.con, "proxies/areas", {"least": LEAST_IN_AREA, "most": MOST_AREAS})
        table = self._select("moments")
        if 0 not in table["place"]:
            table = pl.concat([table.clear(1).fill_null(0), table])
        products = np.zeros((table.height, self.groups, self.groups))
        for first, second in zip(*np.triu_indices(self.groups), strict=True):
            products[:, first, second] = products[:, second, first] = table[f"product{first}_{second}"].to_numpy()
        sizes, favoured = (_numbered(table, name, self.groups) / CERTAIN for name in ("size", "favoured"))
        return ProxyMoments(table["rows"].to_numpy().astype(float), sizes, favoured, products / CERTAIN**2)

    def moves(self, moments: ProxyMoments, found: ProxyFit) -> ProxyMoves:
        units = _LARGEST_MOVE / largest_moves(moments, found)
        self._store(found, units)
        sql.execute(self.con, "proxies/moves", **self._shape)
        by_row, excess, reviewers = self._select("by_row"), None, None
        if "case_id" in self.clusters:
            excess = self._matrix(self._select("by_case"), units) - self._matrix(by_row.filter("has_case"), units)
        if "reviewer" in self.clusters:
            each = self._select("by_reviewer")
            shares = np.tile(ratio(_numbered(each, "mass", self.groups) / CERTAIN, found.mass, 0), 2)
            theirs = self._matrix(by_row.filter("has_reviewer"), units)
            reviewers = ReviewerMoves(_numbered(each, "u", 2 * self.groups) / units, shares, theirs)
        return ProxyMoves(self._matrix(by_row, units), excess, reviewers)

    def bands(self) -> ProbabilityBands:
        table = sql.select(self.con, "proxies/bands", width=CERTAIN // BANDS, **self._shape)
        sums = np.zeros((len(fields(ProbabilityBands)), self.groups, BANDS + 1, 2))
        for own, field in zip(sums, fields(ProbabilityBands), strict=True):
            unit = CERTAIN if field.name in ("weight", "mass") else CERTAIN**2
            own[tuple(table.select("group", "band", "y").to_numpy().T)] = table[field.name].to_numpy() / unit
        return ProbabilityBands(*sums)

    def _store(self, found: ProxyFit, units: Floats) -> None:
        places, linear = len(found.local), units[self.groups :]
        by_group = {
            "weighted": np.tile(np.nan_to_num(found.weighted), (places, 1)),
            "unit": np.tile(ratio(units[: self.groups], found.mass, 0), (places, 1)),
            "local": found.local,
            "drift": found.drift * linear,
            **{f"gradient{group}_": found.gradient[:, group] * linear[group] for group in range(self.groups)},
        }
        columns = {f"{name}{group}": own[:, group] for name, own in by_group.items() for group in range(self.groups)}
        sql.store(self.con, "_proxy_fit", pl.DataFrame(columns).with_row_index("place"))

    def _matrix(self, table: pl.DataFrame, units: Floats) -> Floats:
        matrix = np.zeros((2 * self.groups, 2 * self.groups))
        for first, second in self._pairs:
            matrix[first, second] = matrix[second, first] = sum(table[f"u{first}_{second}"])
        return matrix / np.outer(units, units)

    def _select(self, query: str) -> pl.DataFrame:
        return sql.select(self.con, f"proxies/{query}", pairs=self._pairs, **self._shape)

    @property
    def _pairs(self) -> list[tuple[int, int]]:
        """One estimator's errors are never set against the other's."""
        size = self.groups
        return [(a + at, b + at) for at in (0, size) for a in range(size) for b in range(a, size)]

    @property
    def _shape(self) -> dict[str, int]:
        return {"groups": self.groups, "weighted": self.weighted, "by_area": self.by_area, "certain": CERTAIN}


def _numbered(table: pl.DataFrame, prefix: str, count: int) -> Floats:
    return table.select(f"{prefix}{index}" for index in range(count)).to_numpy().reshape(-1, count).astype(float)
