"""What the report needs besides the figures."""

from collections.abc import Mapping
from dataclasses import dataclass, field

#: Why nothing was tested.
SELECTIVE, NO_SIDE, NO_LEAD, NO_SCOPE, NO_FEATURES = "selective", "no_side", "no_lead", "no_scope", "no_features"
#: Why one feature was not.
FEW_LABELS, FEW_ERRORS, NO_CONTRAST, UNREAD = "few_labels", "few_errors", "no_contrast", "unread"


@dataclass(frozen=True)
class FeatureTrend:
    feature: str
    construct: str | None
    category: bool
    parts: Mapping[str, str]  # the `group` of each figure, from the low end up, with its values in words
    thirds: bool  # ties leave each end about a third of the cases
    labels: int
    p_value: float  # multiplied by the number of tests
    detectable: float  # the trend that these labels would show four times in five
    failing: float  # for classes, the share of cases that the reference fails
    told_by: str  # the metric whose two ends show the trend best, if any shows it
    found: bool  # beyond chance, and large enough to matter
    clear: bool  # beyond chance
    may_be_merit: bool  # the reference goes the same way


@dataclass(frozen=True)
class Leniency:
    trends: tuple[FeatureTrend, ...] = ()
    untested: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by reason, the features
    left_out: str = ""
