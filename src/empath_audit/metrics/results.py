"""What the analyses hand to reports, alerts and exports: one tidy table of figures and a few typed side tables."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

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
    }
)
#: The columns that tell one figure from another.
IDENTITY = ["metric", "subject", "construct", "attribute", "group"]

#: Judgements by both decisions (class names), zeros included.
DECISION_TABLE = pl.Schema({"human": pl.String, "model": pl.String, "n": pl.Int64})

#: Judgements with both decisions, by group of a single attribute (both null overall) and band of the model's score.
AGREEMENT_BY_BAND = pl.Schema(
    {
        "attribute": pl.String,
        "group": pl.String,
        "low": pl.Float64,
        "high": pl.Float64,
        "n": pl.Int64,
        "agreed": pl.Int64,
    }
)

#: Overall ROC curves from (0, 0) to (1, 1), thinned for drawing. `against` is "outcome" or "human".
ROC = pl.Schema({"subject": pl.String, "against": pl.String, "fpr": pl.Float64, "tpr": pl.Float64})

#: The occupied ones of ten equal probability bins, for subjects whose score is a probability. All on the 0-1 scale.
RELIABILITY = pl.Schema(
    {
        "subject": pl.String,
        "low": pl.Float64,
        "high": pl.Float64,
        "n": pl.Int64,
        "mean_score": pl.Float64,
        "observed": pl.Float64,
        "ci_low": pl.Float64,
        "ci_high": pl.Float64,
    }
)

#: Scores as logged, in bands; `low == high` where a band is one value, as for deciles. `positive` is the outcome.
SCORE_HISTOGRAM = pl.Schema(
    {"subject": pl.String, "low": pl.Float64, "high": pl.Float64, "positive": pl.Boolean, "n": pl.Int64}
)

#: Why outcomes may not represent all cases: the settings say so, or coverage differs clearly by human decision.
Selection = Literal["declared", "detected"]


@dataclass(frozen=True)
class RatingTables:
    """In the shapes that `ratings.tables` gives."""

    bands: pl.DataFrame
    differences: pl.DataFrame
    matrix: pl.DataFrame


@dataclass(frozen=True)
class Results:
    """Everything computed for one set of rows. A side table is empty where the log does not allow it."""

    figures: pl.DataFrame
    judgements: int
    cases: int
    decision_table: pl.DataFrame = field(default_factory=DECISION_TABLE.to_frame)
    agreement_by_band: pl.DataFrame = field(default_factory=AGREEMENT_BY_BAND.to_frame)
    roc: pl.DataFrame = field(default_factory=ROC.to_frame)
    reliability: pl.DataFrame = field(default_factory=RELIABILITY.to_frame)
    score_histogram: pl.DataFrame = field(default_factory=SCORE_HISTOGRAM.to_frame)
    selection: Selection | None = None
    caveats: tuple[str, ...] = ()  # plain sentences on how these figures must be read, such as clustering
    inconsistent_cases: int = 0  # whose rows differ in the model's decision or score, a group or the outcome
    ratings: RatingTables | None = None
