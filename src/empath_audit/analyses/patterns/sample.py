"""The rows that a search reads: a bounded number of whole cases, each in one of two halves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.patterns.rules import OPERATORS, Condition, Variable
from empath_audit.analyses.patterns.variables import probability_sql
from empath_audit.metrics.design import Design
from empath_audit.stats.arrays import Floats, Ints, Mask

MOST_ROWS = 300_000
_DRAWS = 2**53


@dataclass(frozen=True)
class Sample:
    variables: Mapping[str, Variable]
    values: Mapping[str, Floats]  # by variable; NaN where missing
    human: Ints  # these three are -1 where missing
    model: Ints
    outcome: Ints
    score: Floats
    chance: Floats  # of the positive class; NaN unless the score is a probability
    finding: Mask  # the half that rules are found on
    first_of_case: Mask
    clusters: tuple[Ints, ...]  # each row's case and its reviewer, where rows share them
    of_the_case: Sequence[tuple[Variable, Floats]] = ()  # the features, factors and strata that its risk may rest on

    def meets(self, conditions: Sequence[Condition]) -> Mask:
        inside = self.knows(conditions)
        for condition in conditions:
            name, value = condition.feature, condition.value
            code = self.variables[name].categories.index(value) if isinstance(value, str) else value
            inside &= OPERATORS[condition.op](self.values[name], code)
        return inside

    def knows(self, conditions: Sequence[Condition]) -> Mask:
        """A row that lacks a value is neither inside the segment nor outside it."""
        known = np.ones(len(self.finding), dtype=bool)
        for condition in conditions:
            known &= ~np.isnan(self.values[condition.feature])
        return known


def draw(
    con: sql.Connection,
    design: Design,
    variables: Sequence[Variable],
    *,
    by_reviewer: bool,
    factors: Sequence[Variable] = (),
) -> Sample:
    """`factors` are read for the risk alone: no rule tests them."""
    columns = {name: name for name in ("human", "model", "outcome")}
    columns |= {"score": "model_score", "chance": probability_sql(design) or "null::double"}
    columns |= {f"v{index}": variable.sql for index, variable in enumerate(variables)}
    columns |= {factor.sql: factor.sql for factor in factors}
    [(total, identified, *filled)] = sql.fetch(con, "patterns/filled", values=columns.values())
    rows = sql.select(
        con,
        "patterns/counted_sample" if design.counted and not identified else "patterns/sample",
        {"below": min(_DRAWS, _DRAWS * MOST_ROWS // total)},
        columns={name: value for (name, value), n in zip(columns.items(), filled, strict=True) if n} or {"_": "0"},
        reviewer="reviewer" if by_reviewer else "null::integer",
        identified=bool(identified),
    )
    rows = rows.sort(pl.exclude("reviewer"), nulls_last=True)  # by content, in a fifth of DuckDB's time

    def numbers(name: str) -> Floats:
        return rows[name].cast(pl.Float64).to_numpy() if name in rows.columns else np.full(rows.height, np.nan)

    def codes(name: str) -> Ints:
        return np.nan_to_num(numbers(name), nan=-1).astype(np.int64)

    draws = rows["draw"].to_numpy()
    first = np.diff(draws, prepend=-1) != 0
    clusters = [np.cumsum(first)] if design.cases_repeat else []
    if by_reviewer:  # a row with no reviewer stands alone
        reviewer = codes("reviewer")
        clusters.append(np.where(reviewer < 0, reviewer.max(initial=0) + np.cumsum(reviewer < 0), reviewer))
    present = {f"v{index}": own for index, own in enumerate(variables) if f"v{index}" in rows.columns}
    values = {variable.name: numbers(column) for column, variable in present.items()}
    features = [(own, values[own.name]) for own in present.values() if own.source == "feature" and own.sql != "tone"]
    return Sample(
        variables={variable.name: variable for variable in present.values()},
        values=values,
        human=codes("human"),
        model=codes("model"),
        outcome=codes("outcome"),
        score=numbers("score"),
        chance=numbers("chance"),
        finding=draws % 2 == 0,
        first_of_case=first,
        clusters=tuple(clusters),
        of_the_case=[*features, *((own, numbers(own.sql)) for own in factors)],
    )
