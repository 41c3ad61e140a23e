"""The cases that a search sees: a bounded sample, one row for each case, in three parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.alternatives.record import CasePart
from empath_audit.metrics.design import Design
from empath_audit.settings.model import Settings
from empath_audit.stats.arrays import Floats, Ints, Mask
from empath_audit.text import fold_name
from empath_audit.warehouse.window.features import Feature

MOST_CASES = 50_000
_FIT_ENDS, _CHOICE_ENDS = 0.5, 0.7


@dataclass(frozen=True)
class Offered:
    """A factor or a feature."""

    name: str
    role: Literal["factor", "feature"]
    column: str  # of `judgements`
    categories: tuple[str, ...]  # none for a number
    barred: str  # why no candidate may use it


@dataclass(frozen=True)
class Cohort:
    rows: pl.DataFrame
    favourable: int
    _codes: dict[str, Ints] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return self.rows.height

    def codes(self, column: str) -> Ints:
        """-1 where there is none."""
        if column not in self._codes:
            self._codes[column] = self.rows[column].cast(pl.Int64).fill_null(-1).to_numpy()
        return self._codes[column]

    def numbers(self, column: str) -> Floats:
        """NaN where there is none."""
        values = self.rows[column].cast(pl.Float64).to_numpy()
        return np.where(np.isfinite(values), values, np.nan)

    @cached_property
    def approved(self) -> Mask:
        """By the model, as logged."""
        return np.equal(self.codes("model"), self.favourable)

    @cached_property
    def known(self) -> Mask:
        return self.codes("outcome") >= 0

    @cached_property
    def deserved(self) -> Mask:
        """The outcome is known, and is the favourable class."""
        return np.equal(self.codes("outcome"), self.favourable)


@dataclass(frozen=True)
class ThreeParts:
    everyone: Cohort
    earlier: Cohort  # all but the test cases
    fit: Cohort
    choose: Cohort
    test: Cohort
    by_time: bool
    sampled: bool

    def described(self) -> Iterator[CasePart]:
        for purpose in ("fit", "choose", "test"):
            part: Cohort = getattr(self, purpose)
            days = [str(part.rows["day"][end]) if self.by_time else None for end in (0, -1)]
            yield CasePart(purpose, len(part), int(part.known.sum()), round(float(part.approved.mean()), 6), *days)


def barred(settings: Settings) -> dict[str, str]:
    """By folded name, the columns that no refit may read, with the reason."""
    columns = settings.columns
    reasons = [(own, "it is a protected attribute") for own in settings.observed_groups.values()]
    others = [(own, "it comes from the model") for own in (columns.score, columns.model_version) if own]
    others += [(own, "it follows the decision") for own in (columns.override_reason,) if own]
    return {fold_name(column.name): reason for column, reason in (*others, *reasons)}


def offered(settings: Settings, factors: Sequence[Feature], features: Sequence[Feature]) -> list[Offered]:
    """A column that is listed as both is offered once."""
    reasons, found = barred(settings), dict[str, Offered]()
    roles: tuple[Literal["factor", "feature"], ...] = ("factor", "feature")
    for role, prefix, listed in zip(roles, "xf", (factors, features), strict=True):
        for place, own in enumerate(listed):
            reason = reasons.get(fold_name(own.name), "" if own.value else "the audit could not read it")
            found.setdefault(fold_name(own.name), Offered(own.name, role, f"{prefix}{place}", own.categories, reason))
    return list(found.values())


def three_parts(con: sql.Connection, design: Design, inputs: Sequence[Offered]) -> ThreeParts:
    """From the table `judgements`. Cases of one day are in the order of their hash."""
    columns = [f"g{place}" for place in range(len(design.attributes))]
    columns += [own.column for own in inputs if not own.barred]
    columns += [f"challenger_{place}{end}" for place in range(len(design.challengers)) for end in ("", "_score")]
    columns += ["model_score"]
    [(identified,)] = con.sql("select count(draw) = count(*) from judgements").fetchall()
    shape = {"columns": columns, "cases_repeat": design.cases_repeat, "identified": identified}
    rows = sql.select(con, "alternatives/sample", {"most": MOST_CASES + 1}, **shape)
    sampled, rows = rows.height > MOST_CASES, rows.head(MOST_CASES)
    first, second = (round(share * rows.height) for share in (_FIT_ENDS, _CHOICE_ENDS))
    dated = rows.sort("day", maintain_order=True)
    by_time = second < rows.height and not rows["day"].has_nulls() and dated["day"][first - 1] < dated["day"][second]
    rows = dated if by_time else rows
    parts = (rows, rows[:second], rows[:first], rows[first:second], rows[second:])
    everyone, earlier, fit, choose, test = (Cohort(part, design.favourables[0]) for part in parts)
    return ThreeParts(everyone, earlier, fit, choose, test, bool(by_time), sampled)
