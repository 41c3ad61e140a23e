"""What the override review found. It is no part of metrics.csv, and has its own file."""

from dataclasses import dataclass, field

import polars as pl

from empath_audit.storage import csv_bytes

FILE = "overrides.csv"
HIGH, LOW = SIDES = ("high", "low")
#: What stands for several units or reasons that may not be named, and for no reason.
ONE_PERSON, OTHER_REASON, NO_REASON = "(units with one reviewer)", "(other reasons)", "(no reason)"

#: One row for a group's overrides on one side: over all units, where `unit` is null, or in one.
#: With a `reason`, `n` counts overrides and `events` those that gave it.
COMPARISONS = pl.Schema(
    {
        **dict.fromkeys(("unit", "reason", "attribute", "group", "side"), pl.String),
        **dict.fromkeys(("n", "events"), pl.Int64),
        **dict.fromkeys(("rate", "expected_rate", "gap", "ci_low", "ci_high", "shrunk_gap", "p_value"), pl.Float64),
        "flagged": pl.Boolean,
    }
)


@dataclass(frozen=True)
class Remainder:
    """One group, once the units that are flagged for it are left out."""

    attribute: str
    group: str
    overrides_go: bool  # no clear gap in overrides is left, and at most half of what there was
    raw_goes: bool  # the same for people's raw rates of favourable decisions
    rate: float  # the group's raw rate, and that of all other groups
    others_rate: float


@dataclass(frozen=True)
class OverrideReview:
    table: pl.DataFrame = field(default_factory=COMPARISONS.to_frame)
    alike_in: tuple[str, ...] = ()  # what made cases alike, besides the model's decision
    scored: bool = False  # the model's score did too
    remainders: tuple[Remainder, ...] = ()
    units: int = 0
    one_person_units: int = 0
    without_unit: int = 0  # judgements
    free_text: bool = False  # so no reason is named

    def as_csv(self) -> bytes:
        return csv_bytes(self.table)
