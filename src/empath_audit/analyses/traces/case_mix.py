"""Holds each reviewer against others with cases that are alike in all that the log records of them."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import chdtrc

from empath_audit import sql
from empath_audit.analyses.seam import Counting
from empath_audit.analyses.traces import reviewers
from empath_audit.metrics.counts import MIN_REVIEWERS
from empath_audit.metrics.design import Design
from empath_audit.stats.risk_index import fit_index

_MOST_FITTED = 20_000
_ROWS_PER_BAND, _FEWEST_BANDS, _MOST_BANDS = 100, 10, 100
_CLEAR = 0.01
#: The columns of `judgements` for factors, strata, features and groups.
_DESCRIBES = re.compile(r"[xsfg]\d+")


@dataclass(frozen=True)
class CaseMix:
    """How far the spread in leniency can be put down to the reviewers."""

    allowed_for: tuple[str, ...] = ()  # the factors, strata and features
    #: The lower end of the spread when each reviewer is held against the others on the very same cases. It is too
    #: small by up to a half, since each takes part in their own comparison.
    within_cases: float = 0.0


def case_mix(window: Counting) -> CaseMix:
    design = window.design
    names = [own.name for own in (*window.factors, *window.features) if own.value] + [own.name for own in design.strata]
    if names or not design.cases_repeat:
        return CaseMix(tuple(dict.fromkeys(names)))
    macros = sql.macros("traces/macros")
    table = reviewers.count(window.con, [macros.same_case()], macros.people_chose(design.favourables))
    return CaseMix((), reviewers.Departures.of(table).spread()[1] if table.height >= MIN_REVIEWERS else 0.0)


def on_like_cases(
    con: sql.Connection, design: Design, event: str, selective: bool, *, traceable_only: bool = False
) -> pl.DataFrame:
    """As `reviewers.count`. The finer comparison is used only where reviewers' cases do differ in what it adds."""
    kind = reviewers.kind_of_case(design, selective)
    plain = reviewers.count(con, list(kind.values()), event, traceable_only=traceable_only)
    if plain.height < MIN_REVIEWERS or not (fitted := _fitted(con, design, kind, event)):
        return plain
    odds, band = fitted
    finer = reviewers.count(con, [band], event, odds=odds, traceable_only=traceable_only)
    both = plain.join(finer, "reviewer", suffix="_finer", maintain_order="left")
    # Were cases dealt out at random, the two expectations would differ by just the variance that the finer one removes.
    removed = max(1 - both["variance_finer"].to_numpy().sum() / both["variance"].to_numpy().sum(), 0.01)
    shifts = (both["expected_finer"] - both["expected"]) ** 2 / (both["variance"] * removed)
    return finer if chdtrc(both.height - 1, np.sort(shifts.to_numpy()).sum()) < _CLEAR else plain


def _fitted(con: sql.Connection, design: Design, kind: dict[str, str], event: str) -> tuple[str, str] | None:
    """In SQL, a case's log odds of the event, and the band of `odds`. None if only `kind` predicts the event."""
    rows = con.table("judgements")
    types = {name: str(own) for name, own in zip(rows.columns, rows.types, strict=True) if _DESCRIBES.fullmatch(name)}
    if not types:
        return None
    macros = sql.macros("traces/macros")
    columns = {name: name for name in (*sorted(types), *["model_score"] * ("model" in design.scores))}
    columns |= {name: name for name in ("model", "outcome") if name in kind}
    drawn = sql.select(con, "traces/case_mix", {"most": _MOST_FITTED}, columns=columns, event=event)
    values = {name: drawn[name].cast(pl.Float64).to_numpy() for name in columns}
    categorical = [name for name in columns if name != "model_score" and types.get(name) != "DOUBLE"]
    n = drawn["n"].cast(pl.Float64).to_numpy()
    index = fit_index(values, categorical, drawn["event"].to_numpy(), n)
    if index is None or not any(term.variable in types for term, _ in index.weights):
        return None
    bands = int(np.clip(n.sum() // _ROWS_PER_BAND, _FEWEST_BANDS, _MOST_BANDS))
    odds = index.of(values)
    tops = np.unique(np.quantile(odds, np.arange(1, bands) / bands, weights=n, method="inverted_cdf"))
    # Just above a value that occurs, so that rounding cannot put equal cases on both sides of an edge.
    return macros.log_odds(index), macros.place("odds", (tops + 1e-9).tolist())
