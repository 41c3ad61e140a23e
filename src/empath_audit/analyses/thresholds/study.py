"""What was found about the cuts of one score. It is plain data, and is stored with a revision."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any, Literal

from empath_audit.analyses.thresholds.search import SLACK

FILE = "thresholds.json"

Choice = Literal["single", "per_group"]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Option:
    """One way of deciding, measured on the later cases."""

    meets: bool  # the constraint, on the earlier cases
    earlier_disparity: float | None
    #: By attribute, the gap or the impact ratio. None where fewer than two groups are large enough.
    disparities: Mapping[str, Estimate | None]
    accuracy: Estimate
    cost: float  # of the errors, per case with an outcome
    positive_share: float
    accuracy_change: Estimate | None  # from the logged decisions, paired


@dataclass(frozen=True)
class GroupRate:
    """One rate of one group on the later cases, under each way of deciding."""

    attribute: str
    group: str
    rate: str  # "selection_rate", "tpr" or "fpr"
    cases: int
    options: Mapping[str, Estimate]


@dataclass(frozen=True)
class Study:
    sentence: str  # what is proposed, or why nothing is
    constraint: str
    allowed: float  # the largest gap, or the lowest ratio
    across: tuple[str, ...]
    costs: Mapping[str, float]
    single: float | None = None  # None if the log does not allow a search
    per_group: Mapping[str, float] | None = None
    attribute: str | None = None  # that per-group cuts were asked for
    on_single: tuple[str, ...] = ()  # its groups that are too small or unknown
    recommended: Choice | None = None  # what can be approved. Per-group cuts can, and are never advised
    warnings: tuple[str, ...] = ()
    earlier_cases: int = 0  # with an outcome
    later_cases: int = 0
    later_from: date | None = None  # None if the split is random
    options: Mapping[str, Option] = field(default_factory=dict)  # "current", "single" and "per_group"
    #: Each single cut with its accuracy, its cost, and its worst disparity across `across`, on the later cases.
    curve: tuple[tuple[float, float, float, float], ...] = ()
    group_rates: tuple[GroupRate, ...] = ()

    @property
    def advised(self) -> bool:
        return self.recommended == "single"

    @property
    def by_ratio(self) -> bool:
        return self.constraint == "impact_ratio"

    def worst(self, option: Option) -> Estimate | None:
        """Among the attributes that the constraint holds for."""
        known = [own for name in self.across if (own := option.disparities.get(name))]
        return max(known, key=lambda own: -own.value if self.by_ratio else own.value, default=None)

    def keeps(self, disparity: float) -> bool:
        """Whether this gap or ratio is within the constraint."""
        return disparity >= self.allowed - SLACK if self.by_ratio else disparity <= self.allowed + SLACK

    def figures(self) -> dict[str, Any]:
        held = asdict(self) | {"later_from": self.later_from and self.later_from.isoformat()}
        del held["curve"], held["group_rates"]
        unasked = () if self.attribute else ("per_group", "attribute", "on_single")
        first = ("single", "per_group", "recommended")
        return {key: held[key] for key in (*first, *held) if key not in unasked}
