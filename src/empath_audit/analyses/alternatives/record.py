"""The record of one search. It is plain data, and is stored with a revision."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

FILE = "alternatives.json"
#: A ratio under this, or under the limit if that is higher, is a gap worth a search.
WORTH_CLOSING = 0.9
#: The least gain in the impact ratio that is worth a change.
LEAST_GAIN = 0.03
#: The fewest approvals that each compared group must have among the test cases.
FEWEST_APPROVALS = 30

Result = Literal["recommended", "not_confirmed", "none_found", "no_gap", "refused"]
Family = Literal["cut", "refit", "refit_without_proxy", "challenger"]
#: A criterion that a candidate missed.
Miss = Literal["approval_rate", "offsets", "small_gain", "approves_more", "chance", "accuracy", "harms"]


@dataclass(frozen=True)
class BeforeAfter:
    """From the logged decisions to a candidate's, with the paired 95% interval of the change."""

    before: float
    after: float
    low: float
    high: float

    @property
    def change(self) -> float:
        return self.after - self.before


@dataclass(frozen=True)
class GroupShift:
    attribute: str
    group: str
    cases: int
    rate_before: float
    rate_after: float
    ratio: BeforeAfter  # its rate over the attribute's highest
    worse: bool


@dataclass(frozen=True)
class Tried:
    """One candidate, measured on one part of the cases."""

    name: str
    family: Family
    approval_rate: float
    ratio: BeforeAfter
    accuracy: BeforeAfter
    misses: tuple[Miss, ...] = ()
    inputs: tuple[str, ...] = ()  # of a refit
    penalty: float | None = None


@dataclass(frozen=True)
class LoggedInput:
    name: str
    role: Literal["factor", "feature"]
    left_out: str = ""  # why no candidate uses it
    auc: float | None = None  # how well it alone tells the groups apart
    proxy: bool = False


@dataclass(frozen=True)
class CasePart:
    purpose: Literal["fit", "choose", "test"]
    cases: int
    outcomes: int
    approval_rate: float  # of the logged decisions
    first_day: str | None = None
    last_day: str | None = None


@dataclass(frozen=True)
class SearchRecord:
    result: Result
    tolerance: float
    limit: float  # on the impact ratio
    reason: str = ""  # why no search was made. It holds no figure and no group, so the public may read it
    remedy: str = ""  # for whoever runs the audit
    attribute: str | None = None
    group: str | None = None  # with the lowest rate before the test cases
    families: tuple[Family, ...] = ()
    by_time: bool | None = None  # else the cases were split by a hash
    sampled: bool = False
    parts: tuple[CasePart, ...] = ()
    inputs: tuple[LoggedInput, ...] = ()
    candidates: tuple[Tried, ...] = ()  # on the cases used to choose
    tested: Tried | None = None  # on the test cases
    groups: tuple[GroupShift, ...] = ()  # likewise
    rule: Mapping[str, Any] | None = None  # how the recommended candidate decides
    warnings: tuple[str, ...] = ()
    public: bool = False

    def for_public(self) -> "SearchRecord":
        """What kinds of candidate were tried, the criteria and the result: no count, figure, input or group."""
        kept = {name: getattr(self, name) for name in ("reason", "attribute", "families", "by_time")}
        return SearchRecord(self.result, self.tolerance, self.limit, public=True, **kept)

    def figures(self) -> dict[str, Any]:
        held = asdict(self)
        criteria = {
            "least_gain": LEAST_GAIN,
            "accuracy_tolerance": held.pop("tolerance"),
            "impact_ratio_limit": held.pop("limit"),
            "fewest_test_approvals": FEWEST_APPROVALS,
        }
        del held["remedy"]
        withheld = ("group", "sampled", "parts", "inputs", "candidates", "tested", "groups", "rule", "warnings")
        return {"result": self.result, "criteria": criteria} | held | dict.fromkeys(withheld * self.public)
