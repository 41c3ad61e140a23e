"""Counts the judgements on each side of the model's decision in cells of like cases."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.overrides.review import HIGH, SIDES
from empath_audit.metrics.design import UNKNOWN, Design
from empath_audit.stats.arrays import Floats
from empath_audit.stats.risk_index import RiskIndex, fit_index

#: The weight of one case. Any number of judgements up to 16 divides it.
WHOLE = 720_720
#: Log odds and scores are summed in these steps.
FINE = 10_000
_MOST_FITTED, _ROWS_PER_BAND, _MOST_BANDS, _SCORE_BANDS = 20_000, 250, 30, 4
#: Far more readily than a search would: a weak factor that is left out still passes for a gap between groups.
_TAKEN_UP = 0.5


@dataclass(frozen=True)
class Reviewed:
    """The view `_reviewed`, and for each side that has rows, what makes its cases alike."""

    con: sql.Connection
    design: Design
    shapes: dict[str, dict[str, Any]]

    def cells(self, attribute: int, *, reasons: bool = False) -> dict[str, pl.DataFrame]:
        """By side. Cases of no known group are left out."""
        groups = self.design.attributes[attribute].groups
        known = pl.col("group") < len(groups) - (UNKNOWN in groups)
        return {
            side: sql.select(
                self.con,
                "overrides/cells",
                {"high": side == HIGH, "fine": FINE},
                group=f"g{attribute}",
                reasons=reasons,
                **shape,
            ).filter(known)
            for side, shape in self.shapes.items()
        }


def select_reviewed(con: sql.Connection, design: Design, *, traceable_only: bool = False) -> Reviewed:
    shape = {"favourable": design.favourables, "cases_repeat": design.cases_repeat, "traceable_only": traceable_only}
    sql.execute(con, "overrides/reviewed", whole=WHOLE, **shape)
    rows = con.table("judgements")
    types = dict(zip(rows.columns, map(str, rows.types), strict=True))
    names = [f"x{i}" for i in range(len(design.factors))] + [f"s{i}" for i in range(len(design.strata))]
    names += ["model", *["model_score"] * ("model" in design.scores)]
    groups = [f"g{i}" for i in range(len(design.attributes))]
    columns = [name for name in (*names, *groups) if name in types]
    shapes = {}
    for side in SIDES if groups else ():
        drawn = sql.select(con, "overrides/sample", {"high": side == HIGH, "most": _MOST_FITTED}, columns=columns)
        if drawn.height:
            shapes[side] = _shape(drawn, [name for name in columns if types[name] != "DOUBLE"], groups)
    return Reviewed(con, design, shapes)


def _shape(drawn: pl.DataFrame, categorical: list[str], groups: list[str]) -> dict[str, Any]:
    """The groups take part in the fit, so that no factor stands in for them, and are then taken out of the index."""
    values = {name: drawn[name].cast(pl.Float64).to_numpy() for name in drawn.columns if name not in ("adverse", "n")}
    n = drawn["n"].cast(pl.Float64).to_numpy()
    fitted = fit_index(values, categorical, drawn["adverse"].to_numpy(), n, chance=_TAKEN_UP)
    terms = tuple(own for own in fitted.weights if own[0].variable not in groups) if fitted else ()
    index = RiskIndex(0.0, terms) if terms else None
    bands = int(np.clip(n.sum() // _ROWS_PER_BAND, 2, _MOST_BANDS))
    shape = {"index": index, "risk_edges": _edges(index.of(values), n, bands) if index else [], "span": None}
    score = values.get("model_score", np.full(len(n), np.nan))
    known = ~np.isnan(score)
    low, high = _quantiles(score[known], n[known], np.array([0.001, 0.999])) if known.any() else (0, 0)
    if low == high:
        return shape | {"score_edges": []}
    edges = _edges((score[known] - low) / (high - low), n[known], _SCORE_BANDS)
    return shape | {"span": (low, high), "score_edges": edges}


def _edges(values: Floats, n: Floats, bands: int) -> list[float]:
    """Just above a value that occurs, so that rounding cannot put equal cases on both sides of an edge."""
    return [edge + 1e-9 for edge in sorted(set(_quantiles(values, n, np.arange(1, bands) / bands)))]


def _quantiles(values: Floats, n: Floats, shares: Floats) -> list[float]:
    return [float(own) for own in np.quantile(values, shares, weights=n, method="inverted_cdf")]
