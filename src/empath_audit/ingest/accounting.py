"""Where every row that was read ended up."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from empath_audit.metrics.doubt import Doubt

#: Quarantined rows by the role at fault and the reason, most frequent first.
QUARANTINE_BY_REASON = pl.Schema({"reason": pl.String, "n": pl.Int64})

#: Every group of each single attribute, with its accepted and quarantined rows.
QUARANTINE_BY_GROUP = pl.Schema(
    {"attribute": pl.String, "group": pl.String, "accepted": pl.Int64, "quarantined": pl.Int64}
)


@dataclass(frozen=True)
class Rows:
    """read + added - filtered = accepted + duplicate + quarantined; `query` does the adding and filtering."""

    read: int = 0
    added: int = 0
    filtered: int = 0
    accepted: int = 0
    duplicate: int = 0
    quarantined: int = 0


@dataclass(frozen=True)
class Input:
    """One file or SQL batch. Every row of a blocked one counts as quarantined."""

    source: str
    kind: Literal["decisions", "outcomes", "table"]
    sha256: str
    rows_read: int | None  # None for a side table or a suite
    status: Literal["loaded", "empty", "duplicate", "blocked"]
    message: str | None = None  # why it was blocked, with the remedy


@dataclass(frozen=True)
class TotalCheck:
    """How one kind of rater's totals stand to their items."""

    construct: str
    role: str
    blanks: str  # the declared rule
    compared: int  # with a stated total and every item
    differ: int
    filled: int  # summed under the rule, despite a blank item
    left_out: int  # with some items, and no total


@dataclass(frozen=True)
class Clipped:
    """The ratings of one column that `clip` brought onto their scale."""

    column: str
    construct: str | None  # None if it is the only one
    ratings: int  # clipped or not
    below: int
    above: int


@dataclass(frozen=True)
class Accounting:
    rows: Rows  # of the decisions source
    inputs: tuple[Input, ...]
    by_reason: pl.DataFrame
    by_group: pl.DataFrame
    outcome_rows: Rows | None = None  # of the outcomes source, if there is one
    warnings: tuple[str, ...] = ()  # plain sentences about the data that a reader must see
    totals: tuple[TotalCheck, ...] = ()
    clipped: tuple[Clipped, ...] = ()
    doubts: tuple[Doubt, ...] = ()  # those of `warnings` that bear on certain figures
    #: With `columns.count`, the cases that the accepted rows stand for. `by_group` then counts cases too.
    cases: int | None = None
    #: Of the cases drawn for the review queue: labelled there, answered but not settled, and passed over.
    queue_labels: int = 0
    queue_unsettled: int = 0
    queue_passed: int = 0

    @property
    def unit(self) -> str:
        """What `by_group` counts."""
        return "row" if self.cases is None else "case"

    def doubting(self, doubts: Iterable[Doubt]) -> "Accounting":
        added = tuple(doubts)
        return replace(self, warnings=(*self.warnings, *(own.sentence for own in added)), doubts=self.doubts + added)
