"""The count tables that SQL hands to the statistics.

Tables are sorted, hold classes as indexes with -1 for a missing value, and name a group by `slicing` (an index
into `slicings(design)`) and `key`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from math import prod

import polars as pl

from empath_audit.metrics.design import Design

#: With fewer equally busy reviewers than this, their spread cannot be estimated.
MIN_REVIEWERS = 8

#: Stands for the human decision, in a count table, where no person saw the case.
AUTOMATIC = -2

#: The columns that a weighted sample's cells have besides `n`: the sum of their rows' weights, and of the squares.
WEIGHT_SUMS = ("weight", "weight_squared")

#: The indexes of the attributes that a table is split by: none, one or a pair.
Slicing = tuple[int, ...]


def slicings(design: Design) -> list[Slicing]:
    """Overall, then each attribute, then each pair, in the order configured."""
    return [chosen for size in range(3) for chosen in combinations(range(len(design.attributes)), size)]


def sizes(design: Design, slicing: Slicing) -> list[int]:
    return [len(design.attributes[index].groups) for index in slicing]


def strides(design: Design, slicing: Slicing) -> dict[str, int]:
    """A group's key is the sum of these columns, each times its stride."""
    return {f"g{index}": prod(sizes(design, slicing[place + 1 :])) for place, index in enumerate(slicing)}


@dataclass(frozen=True)
class Tally:
    """Rows counted by some `columns`, and how they fall into clusters."""

    columns: tuple[str, ...]
    cells: pl.DataFrame  # slicing, key, the columns, n; and WEIGHT_SUMS, for a weighted sample
    #: By "case_id" or "reviewer": profile, clusters (how many have that profile), g0..gk, the columns, n (and weight).
    profiles: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    #: With `outcome_matures_after`, the shared count of decisions has the same for the mature cases alone.
    mature: "Tally | None" = None

    def keyed_by(self, column: str) -> "Tally":
        """The overall rows that have a value in this column, which takes the place of a group."""
        present = pl.col(column) >= 0
        profiles = {kind: table.filter(present) for kind, table in self.profiles.items()}
        return Tally(self.columns, self.cells.filter(present, slicing=0).with_columns(key=column), profiles)


@dataclass(frozen=True)
class Ranking:
    """How one score orders the rows that one label calls positive and negative."""

    subject: str
    against: str  # "outcome" or "human"
    #: slicing, key, positives, negatives, wins, positive_squares, negative_squares. For a weighted sample, the columns
    #: of sql/warehouse/counts/weighted_ranks.sql.
    ranks: pl.DataFrame
    curve: pl.DataFrame  # positives and negatives at or above each of some cuts, from the highest down
    coarse: Tally | None = None  # by `band` and `label`, where rows are clustered or weighted
    band_scores: tuple[float, ...] = ()  # the median score of each coarse band


@dataclass(frozen=True)
class Counts:
    """All that `analyse` needs to know of a set of judgements."""

    judgements: int
    cases: int
    decisions: Tally  # judgements by human, model, human_initial and outcome
    model_decisions: Tally  # cases by model and outcome
    inconsistent_cases: int = 0  # whose rows differ in groups, model decision, model score or outcome
    reviewers: int = 0
    rankings: tuple[Ranking, ...] = ()
    #: By subject, over 20 equal bands: band, label, n, lowest, highest.
    histograms: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    #: By subject: slicing, key, band, label, n, and the sums probability, loss and loss_squared.
    #: In a weighted sample those sums are weighted, and WEIGHT_SUMS are there too.
    calibration: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    #: By band of the model's score: slicing, key, band, compared, agreed.
    agreement: pl.DataFrame | None = None
    #: By subject, for each stage of a funnel and for the whole: judgements by `decision` and `outcome`.
    funnel: Mapping[str, Tally] = field(default_factory=dict)
    #: With `labelled: by_model`, by the name of each sample: the weighted counts of its rows, or why it has none.
    samples: Mapping[str, "Counts"] = field(default_factory=dict)
    unusable: Mapping[str, str] = field(default_factory=dict)
