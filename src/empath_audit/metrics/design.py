"""What an audit has to work with: its classes, groups and roles. Figures depend on nothing else but the counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from empath_audit.metrics.design_ratings import Ratings

UNKNOWN = "(unknown)"
#: Starts the `attribute` of a figure by band of a trace. No protected attribute may start with it.
TRACE_PREFIX = "trace:"
#: What an analysis can need of a log.
Role = Literal["human", "model", "decision", "outcome", "score", "groups", "positive", "favourable"]


@dataclass(frozen=True)
class Attribute:
    """A protected attribute. A row's group is an index into `groups`, which is in display order."""

    name: str
    groups: tuple[str, ...]  # UNKNOWN, if any row has it, comes last


@dataclass(frozen=True)
class Score:
    """One decision-maker's score for the positive class."""

    low: float  # the declared range, or else the observed one
    high: float
    probability: bool  # if so, (score - low) / (high - low) is the chance of the positive class
    threshold: float | None = None  # set only if the decision is derived from this score
    inclusive: bool = True  # whether a score exactly at the threshold is positive


@dataclass(frozen=True)
class Design:
    """Classes are referred to by their index in `classes`."""

    classes: tuple[str, ...]
    positive: int | None
    favourable: int | None
    deciders: tuple[str, ...]  # those of "human", "model" and "human_initial" that have a decision
    has_outcome: bool
    scores: Mapping[str, Score] = field(default_factory=dict)  # by subject; a subject may have only a score
    attributes: tuple[Attribute, ...] = ()
    cases_repeat: bool = False  # the key lets several people judge one case
    has_reviewer: bool = False
    outcome_observed_when: tuple[int, ...] = ()  # the human decisions that reveal the outcome; empty if all do
    traces: bool = True  # whether the scope allows these two analyses
    influence: bool = True
    randomised: bool = False  # advice is declared to be shown at random
    min_group: int = 30
    tone: str | None = None  # the classifier that scores tone, "" for the lexicon, or None if nothing does
    limits: Mapping[str, float] = field(default_factory=dict)  # a floor for impact_ratio, a ceiling for each *_gap
    ratings: Ratings | None = None  # set where the log holds ratings on a scale

    def has(self, role: Role) -> bool:
        return {
            "human": "human" in self.deciders,
            "model": "model" in self.deciders,
            "decision": bool(self.deciders),
            "outcome": self.has_outcome,
            "score": "model" in self.scores,
            "groups": bool(self.attributes),
            "positive": self.positive is not None,
            "favourable": self.favourable is not None,
        }[role]
