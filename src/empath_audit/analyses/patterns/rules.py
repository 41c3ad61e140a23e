"""What a pattern is, and how to tell which judgements fall under one."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import polars as pl

from empath_audit import sql
from empath_audit.storage import json_bytes
from empath_audit.text import fold

Kind = Literal["overcautious", "overlenient", "model_blind_spot", "shared_error", "override"]
Op = Literal["==", "!=", ">", "<="]

_UNLISTED = ("chose", "outside")

OPERATORS: dict[Op, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<=": operator.le,
}


@dataclass(frozen=True)
class Variable:
    """Something that a condition can test: a feature, a group, a trace or `uncertainty`."""

    name: str
    sql: str  # an expression over `judgements`: a number, or an index into `categories`
    categories: tuple[str, ...] = ()
    source: Literal["feature", "group", "trace", "score"] = "feature"


@dataclass(frozen=True)
class Condition:
    """A missing number meets no condition. A missing category is the category `(unknown)`."""

    feature: str
    op: Op
    value: float | str

    def sql(self, variables: Sequence[Variable]) -> str:
        """A test on a row of `judgements`, never null. `variables` must be those of the same window."""
        [variable] = [variable for variable in variables if variable.name == self.feature]
        codes = {fold(category): code for code, category in enumerate(variable.categories)}
        value = codes.get(fold(self.value), -1) if isinstance(self.value, str) else self.value
        return str(sql.macros("patterns/macros").meets(variable.sql, self.op, value))

    def expression(self) -> pl.Expr:
        """The same test on a frame with a column named `feature`, which holds numbers or categories' names."""
        column = pl.selectors.by_name(self.feature).as_expr()
        if isinstance(self.value, str):
            spellings = column.cast(pl.String)
            folded = spellings.map_batches(_folded, pl.String)
            return pl.Expr.fill_null(OPERATORS[self.op](folded, fold(self.value)), False)
        # A feature that some period has read as a category is text in every row, and may hold no number.
        numbers = column.cast(pl.Float64, strict=False).fill_nan(None)
        return pl.Expr.fill_null(OPERATORS[self.op](numbers, self.value), False)


def _folded(spellings: pl.Series) -> pl.Series:
    return spellings.replace({spelling: fold(spelling) for spelling in spellings.drop_nulls().unique()})


@dataclass(frozen=True)
class SegmentRates:
    """A rate inside a segment against the rate outside it, with 95% intervals."""

    n: int
    events: int
    rate: float
    ci_low: float
    ci_high: float
    elsewhere: float
    ratio: float | None  # None if it never happens elsewhere
    ratio_low: float | None
    ratio_high: float | None

    @property
    def excess(self) -> float:
        """The events beyond the rate elsewhere, at the cautious end of the interval."""
        if self.ratio_low is None:
            return self.n * max(self.ci_low - self.elsewhere, 0)
        return self.events * max(1 - 1 / self.ratio_low, 0)


@dataclass(frozen=True)
class Pattern:
    """Every figure comes from cases that had no part in finding it."""

    sentence: str
    kind: Kind
    conditions: tuple[Condition, ...]
    subject: str  # whose rate it is: human, model, or pair
    among: str  # the cases that the rate is a share of, in words
    figures: SegmentRates
    other_party: SegmentRates | None  # the same error by the model, or by people for a blind spot
    against_advice: SegmentRates | None  # people's error where the model was right
    predicted: float | None  # for a blind spot, the error rate that the model's own probability implies
    hard_cases: bool  # people err more there, but so does the model, and nothing shows a lean
    observed_only: bool
    p_value: float  # one-sided, and multiplied by the number of rules that could have been tested
    chose: str = ""  # the decision that the rate counts, in quotes, if it counts only one
    outside: str = ""  # the cases that the segment was compared with, in words


@dataclass(frozen=True)
class Search:
    """What a search looked at, and what it confirmed, best first."""

    patterns: tuple[Pattern, ...] = ()
    variables: tuple[str, ...] = ()
    kinds: tuple[Kind, ...] = ()  # empty if nothing could be searched
    found_on: int = 0  # judgements
    confirmed_on: int = 0
    notes: tuple[str, ...] = ()  # on kinds that were left out
    feature_notes: tuple[str, ...] = ()  # on features that were left out, or read in part

    def as_json(self) -> bytes | None:
        """No file if there was no search, so that an empty list always means that nothing was confirmed."""
        listed = [{key: value for key, value in asdict(own).items() if key not in _UNLISTED} for own in self.patterns]
        return json_bytes(listed, allow_nan=True) if self.kinds else None
