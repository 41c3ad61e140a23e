"""Pairs the refused cases of each group with approved ones of the reference, and the other way round."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from empath_audit.proposals.pairs.files import MEMBER_REFUSED, REFERENCE_REFUSED
from empath_audit.proposals.pairs.nearest import Pool, Rows

#: How many refused cases look for a twin, shared equally among all groups and both directions.
MOST_TRIED = 20_000

_MATCHES = {
    "group": pl.Int64,
    "direction": pl.String,
    "refused": pl.Int64,
    "approved": pl.Int64,
    "distance": pl.Float64,
}


@dataclass(frozen=True)
class Lineup:
    """One attribute: its column, and the codes of its groups."""

    column: str
    reference: int
    members: Sequence[int]  # in the order in which they choose


class Matcher:
    """`cases` has `approved`, `unit`, `model_score` and the columns named. Its order settles every tie.

    A case's strength is the sum of its numbers, in standard deviations, each weighted by how far approved cases lie
    above refused ones in it. With no numbers, the model's score serves.
    """

    def __init__(
        self, cases: pl.DataFrame, numbers: Sequence[str], categories: Sequence[str], strata: Sequence[str] = ()
    ) -> None:
        self._cases, self._approved = cases, cases["approved"].to_numpy()
        scaled = {name: _standardised(cases[name]) for name in numbers}
        self.deviations = {name: deviation for name, (_, deviation) in scaled.items()}
        self._numbers = [values for values, _ in scaled.values()]
        self._pulls = [self._pull(values) for values in self._numbers]
        self._strength = np.zeros(len(cases))
        for values in self._numbers or [_standardised(cases["model_score"])[0]]:
            self._strength += self._pull(values) * np.nan_to_num(values)
        self.complete = np.ones(len(cases), bool)
        for name in (*numbers, *categories):
            self.complete &= cases[name].is_not_null().to_numpy()
        self._has_unit = cases["unit"].is_not_null().to_numpy()
        self._cells, self._cells_in_unit = _codes(cases, categories), _codes(cases, [*categories, "unit"])
        self._places = _codes(cases, [*strata, "unit"])
        self.cut_short = False

    def match(self, lineup: Lineup, quota: int) -> pl.DataFrame:
        """No case is in two of these pairs. `refused` and `approved` are rows of the cases."""
        groups = self._cases[lineup.column].fill_null(-1).to_numpy()
        taken, found = np.zeros(len(groups), bool), []
        rows = {own: np.flatnonzero(self.complete & (groups == own)) for own in (lineup.reference, *lineup.members)}
        refused = {own: self._in_turns(part[~self._approved[part]]) for own, part in rows.items()}
        approved = {own: self._by_strength(part[self._approved[part]], 1) for own, part in rows.items()}
        tried: dict[tuple[int, str], Rows] = {}
        for in_unit in (True, False) if self._has_unit.any() else (False,):
            # Codes differ by at least 1, which is beyond the caliper.
            points = np.column_stack([self._cells_in_unit if in_unit else self._cells, *self._numbers])
            may, pools = self._has_unit | (not in_unit), {}
            for member in lineup.members:
                ways = (MEMBER_REFUSED, member, lineup.reference), (REFERENCE_REFUSED, lineup.reference, member)
                for direction, own, other in ways:
                    if (member, direction) not in tried:
                        waiting = refused[own][~taken[refused[own]]]
                        self.cut_short |= len(waiting) > quota
                        tried[member, direction] = self._by_strength(np.sort(waiting[:quota]), -1)
                    if other not in pools:
                        pools[other] = Pool(points, approved[other][may[approved[other]]], taken)
                    seekers = tried[member, direction]
                    matches = pools[other].match(seekers[may[seekers] & ~taken[seekers]])
                    found += [(member, direction, *match) for match in matches]
        return self._described(pl.DataFrame(found, _MATCHES, orient="row"))

    def _described(self, matches: pl.DataFrame) -> pl.DataFrame:
        """A pair is marginal if the refused case is no weaker in any number."""
        refused, approved = matches["refused"].to_numpy(), matches["approved"].to_numpy()
        no_weaker = [
            pull * (own[refused] - own[approved]) >= 0 for own, pull in zip(self._numbers, self._pulls, strict=True)
        ]
        return matches.with_columns(
            marginal=pl.Series(np.all(no_weaker, axis=0)) if no_weaker else pl.lit(None, pl.Boolean),
            lead=pl.Series(self._strength[refused] - self._strength[approved]),
        )

    def _pull(self, values: NDArray[np.float64]) -> float:
        sides = [values[~np.isnan(values) & (self._approved == side)] for side in (True, False)]
        return float(sides[0].mean() - sides[1].mean()) if all(map(len, sides)) else 0.0

    def _by_strength(self, rows: Rows, sign: int) -> Rows:
        return rows[np.argsort(sign * self._strength[rows], kind="stable")]

    def _in_turns(self, rows: Rows) -> Rows:
        """The strongest of every unit and stratum, then the next of each, so that a quota leaves none without."""
        rows = self._by_strength(rows, -1)
        turns = pl.DataFrame({"place": self._places[rows]}).select(pl.int_range(pl.len()).over("place"))
        return rows[np.argsort(turns.to_series().to_numpy(), kind="stable")]


def _standardised(column: pl.Series) -> tuple[NDArray[np.float64], float]:
    """A blank is NaN. Values are scaled down first, so that no square overflows."""
    values = column.cast(pl.Float64).to_numpy()
    known = values[~np.isnan(values)]
    if not len(known) or known.min() == known.max():
        return values * 0.0, 0.0
    largest = np.abs(known).max()
    deviation = float((known / largest).std() * largest)
    return values / deviation, deviation


def _codes(cases: pl.DataFrame, columns: Sequence[str]) -> NDArray[np.float64]:
    """A whole number for each combination of these columns' values."""
    if not columns:
        return np.zeros(len(cases))
    first = cases.select(pl.int_range(pl.len()).alias("_row"), *columns).select(pl.col("_row").min().over(columns))
    return first.to_series().cast(pl.Float64).to_numpy()
