"""What the analyses hand to reports, alerts and exports: one tidy table of figures, and their details."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import polars as pl

from empath_audit.metrics.doubt import Doubt

#: The columns of `metrics.csv`. Text that does not apply is null, so that it is written as an empty cell.
FIGURES = pl.Schema(
    {
        "metric": pl.String,
        "subject": pl.String,
        "construct": pl.String,
        "attribute": pl.String,
        "group": pl.String,
        "value": pl.Float64,
        "ci_low": pl.Float64,
        "ci_high": pl.Float64,
        "n": pl.Int64,
        "status": pl.String,
        "verdict": pl.String,
        "reason": pl.String,
        "events": pl.Int64,  # the numerator of a rate
        "n_effective": pl.Float64,  # where rows are clustered: the independent rows that `n` is worth
        "high_group": pl.String,  # the top of a gap, or the reference of an impact ratio
        "low_group": pl.String,  # the bottom of a gap, or the lowest group of an attribute's impact ratio
        "observed_only": pl.Boolean,  # the figure involves the outcome, and holds for observed cases only
        "stratum": pl.String,  # on the figures of a single stratum; several values are joined by " & "
    }
)
#: In a public version, the `reason` of a figure whose value is a bound starts with one of these.
AT_MOST = "At most this: it rests on a count that is too small to show."
AT_LEAST = "At least this: it rests on a count that is too small to show."
#: And it ends with this where other counts within the same bands would give a verdict.
LEFT_OPEN = "Rounding leaves the verdict open. The exact counts may settle it."
#: The columns that tell one figure from another.
IDENTITY = ["metric", "subject", "construct", "attribute", "group", "stratum"]


def with_todays_columns(figures: pl.DataFrame) -> pl.DataFrame:
    """An earlier release's table of figures has no `stratum`."""
    return figures if "stratum" in figures.columns else figures.with_columns(stratum=pl.lit(None, pl.String))


#: Judgements by both decisions (class names), zeros included.
DECISION_TABLE = pl.Schema({"human": pl.String, "model": pl.String, "n": pl.Int64})


#: Why outcomes may not represent all cases: the settings say so, or coverage differs clearly by human decision.
#: It is `pending` where coverage also falls with age, and `incomplete` where many mature cases simply have none.
Selection = Literal["declared", "detected", "pending", "incomplete"]
Detail = TypeVar("Detail")


@dataclass(frozen=True)
class Results:
    """Everything computed for one set of rows."""

    figures: pl.DataFrame
    judgements: int
    cases: int
    decision_table: pl.DataFrame = field(default_factory=DECISION_TABLE.to_frame)
    selection: Selection | None = None
    caveats: tuple[str, ...] = ()  # plain sentences on how these figures must be read, such as clustering
    inconsistent_cases: int = 0  # whose rows differ in the model's decision or score, a group or the outcome
    few_reviewers: bool = False  # there are some, but too few for intervals to allow for how they vary
    details: tuple[object, ...] = ()  # what analyses found besides figures, each of a class of its own
    own_counts: Mapping[str, pl.DataFrame] = field(default_factory=dict)  # by analysis, for `verify`
    doubts: tuple[Doubt, ...] = ()  # that analyses raised
    #: Where people wrote some texts and a model others, the audit of people's. Its figures are among those here.
    people: "Results | None" = None
    whole: "Results | None" = None  # set where these are the results that claims rest on, and not those of all texts

    def detail(self, kind: type[Detail]) -> Detail | None:
        return next((own for own in self.details if isinstance(own, kind)), None)
