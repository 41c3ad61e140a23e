"""What an audit has to work with: its classes, groups and roles. Figures depend on nothing else but the counts."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Literal

from empath_audit.metrics.design_ratings import Ratings
from empath_audit.prose import listed, quoted

UNKNOWN = "(unknown)"
#: The group that takes what a row's probabilities leave of 1.
OTHER = "(other)"
#: Starts the `attribute` of a figure by band of a trace. No protected attribute may start with it.
TRACE_PREFIX = "trace:"
#: Likewise of a figure on one end of a feature, or on the trend along it.
FEATURE_PREFIX = "feature:"
#: The subject of the decision that took effect, and what starts the subject of one stage of a funnel.
FINAL, STAGE_PREFIX = "final", "stage:"
#: Starts the subject of another model on the same cases. It decides nothing, so it is not among `Design.subjects`.
CHALLENGER_PREFIX = "challenger:"
#: What an analysis can need of a log.
Role = Literal["human", "model", "decision", "outcome", "score", "groups", "positive", "favourable"]


@dataclass(frozen=True)
class Attribute:
    """A protected attribute. A row's group is an index into `groups`, which is in display order."""

    name: str
    groups: tuple[str, ...]  # UNKNOWN, if any row has it, comes last
    reference: str | None = None  # as it is declared, in any case; the period may have no such group


@dataclass(frozen=True)
class ProbableAttribute:
    """A protected attribute for which a row has no group, only a probability of each."""

    name: str
    groups: tuple[str, ...]  # as they are declared, so without OTHER
    reference: str | None = None
    by_area: bool = False


@dataclass(frozen=True)
class FunnelStage:
    name: str
    by: str  # "human" or "model"

    @property
    def subject(self) -> str:
        return STAGE_PREFIX + self.name


@dataclass(frozen=True)
class Score:
    """One decision-maker's score for the positive class."""

    low: float  # the declared range, or else the observed one
    high: float
    probability: bool  # if so, (score - low) / (high - low) is the chance of the positive class
    threshold: float | None = None  # set only if the decision is derived from this score
    inclusive: bool = True  # whether a score exactly at the threshold is positive


@dataclass(frozen=True)
class Limit:
    """On one metric, with at least one end. A value exactly at an end meets it."""

    metric: str
    at_least: float | None = None
    at_most: float | None = None
    subject: str | None = None  # None for everyone who decides

    @property
    def ends(self) -> tuple[float, float]:
        return -inf if self.at_least is None else self.at_least, inf if self.at_most is None else self.at_most

    def nearest(self, value: float) -> float:
        return min(self.ends, key=lambda end: abs(end - value))


def nearest_limit(limits: Iterable[Limit], metrics: Sequence[str], subjects: Sequence[str | None]) -> Limit | None:
    """The one on the first of these metrics that has any, for the first of these subjects."""
    held = {(own.metric, own.subject): own for own in limits}
    return next((held[name, who] for name in metrics for who in subjects if (name, who) in held), None)


def reference_role(roles: Collection[str]) -> str:
    """What a model judge is held against, in a log with these roles."""
    return "outcome" if "outcome" in roles else "human"


def can_be_judged(roles: Collection[str]) -> bool:
    """Whether these roles include both the model and its reference."""
    return "model" in roles and reference_role(roles) in roles


@dataclass(frozen=True)
class Design:
    """Classes are referred to by their index in `classes`."""

    classes: tuple[str, ...]
    positive: int | None
    favourable: int | tuple[int, ...] | None  # as it is stored: a tuple only for several. Read `favourables`
    deciders: tuple[str, ...]  # those of "human", "model" and "human_initial" that have a decision
    has_outcome: bool
    scores: Mapping[str, Score] = field(default_factory=dict)  # by subject; a subject may have only a score
    attributes: tuple[Attribute, ...] = ()
    cases_repeat: bool = False  # the key lets several people judge one case
    has_reviewer: bool = False
    outcome_observed_when: tuple[int, ...] = ()  # the final decisions that reveal the outcome; empty if all do
    traces: bool = True  # whether the scope allows these two analyses
    influence: bool = True
    randomised: bool = False  # advice is declared to be shown at random
    min_group: int = 30
    tone: str | None = None  # the classifier that scores tone, "" for the lexicon, or None if nothing does
    limits: Mapping[str, float] = field(default_factory=dict)  # a floor for impact_ratio, a ceiling for each *_gap
    ratings: Ratings | None = None  # set where the log holds ratings on a scale
    strata: tuple[Attribute, ...] = ()  # each column of `strata`, with its values as the groups
    factors: tuple[str, ...] = ()
    automatic: bool = False  # the settings say which cases no person saw
    stages: tuple[FunnelStage, ...] = ()
    weighted: bool = False  # rows have sampling weights
    counted: bool = False  # the log is a table of counts, though `judgements` has a row for each case
    matures_after: int | None = None  # the days that an outcome takes
    few_mature: bool = False  # too few cases are that old for any figure on outcomes
    outcomes_pending: bool = False  # younger cases clearly have fewer outcomes, which no setting allows for
    probable: tuple[ProbableAttribute, ...] = ()  # these are not among `attributes`
    challengers: tuple[str, ...] = ()  # their names; in `judgements`, challenger_0, challenger_1...
    labelled: str | None = None  # "random" or "by_model", where only a sample has the reference
    sampled: tuple[str, ...] = ()  # with `labelled`, those of "human" and "outcome" that only a sample of cases has
    stated_limits: tuple[Limit, ...] = ()  # all that the settings give, so without the default screening level

    @property
    def further_limits(self) -> tuple[Limit, ...]:
        """Those that `limits` does not hold."""
        return tuple(own for own in self.stated_limits if own.subject or own.metric not in self.limits)

    @property
    def subjects(self) -> dict[str, str]:
        """Every subject that has decisions, with its column in `judgements`."""
        final = [FINAL] * (self.automatic or bool(self.stages))
        stages = {stage.subject: f"stage_{index}" for index, stage in enumerate(self.stages)}
        return {subject: subject for subject in (*self.deciders, *final)} | stages

    @property
    def raters(self) -> tuple[str, ...]:
        """The roles that hold a rating or, in a log of decisions, a class."""
        return self.ratings.raters if self.ratings else (*self.deciders, *["outcome"] * self.has_outcome)

    @property
    def reference(self) -> str:
        """A column of `judgements`."""
        return reference_role(self.labels)

    @property
    def by_model(self) -> bool:
        """The labels were drawn within each of the model's decisions, so they mislead unless they are weighted."""
        return self.labelled == "by_model"

    @property
    def labels(self) -> tuple[str, ...]:
        """The columns of `judgements` that could be a sample's."""
        return ("human",) * self.has("human") + ("outcome",) * self.has_outcome

    @property
    def labellers(self) -> bool:
        """People labelled a sample. Nothing took effect by their word, so they neither oversee nor override."""
        return bool(self.labelled) and self.has("human") and ("human" in self.sampled or not self.has_outcome)

    def reweights(self, label: str) -> bool:
        """Whether plain counts of the rows by this column would mislead."""
        return self.by_model and label in self.sampled

    @property
    def origins(self) -> tuple[str, ...]:
        """Those of "human" and "model" that are known to have written a rated text."""
        return self.ratings.origins if self.ratings else ()

    @property
    def challenger_subjects(self) -> list[str]:
        return [CHALLENGER_PREFIX + name for name in self.challengers]

    def stage_columns(self, by: str | None = None) -> list[str]:
        """The columns of `judgements` for the stages, in order: all, or those that "human" or "model" decides."""
        return [self.subjects[stage.subject] for stage in self.stages if by in (None, stage.by)]

    @property
    def leading_subject(self) -> str:
        """Whose decisions take effect, for a figure that is about the cases and not about a decider."""
        return next((subject for subject in (FINAL, "human") if subject in self.subjects), "model")

    @property
    def unripe(self) -> bool:
        """The outcomes support no finding and no proposal yet."""
        return self.few_mature or self.outcomes_pending

    @property
    def adjusts(self) -> bool:
        """Whether the settings say which cases are alike."""
        return bool(self.strata or self.factors)

    @property
    def favourables(self) -> tuple[int, ...]:
        return (self.favourable,) if isinstance(self.favourable, int) else tuple(self.favourable or ())

    @property
    def unfavourables(self) -> tuple[int, ...]:
        """Empty where no class is favourable."""
        return tuple(index for index in range(len(self.classes)) if self.favourables and index not in self.favourables)

    def sides(self, chosen: Sequence[int]) -> tuple[str, str]:
        """In words, these classes and the rest."""
        one = listed([quoted(self.classes[index]) for index in chosen], most=len(chosen), joiner="or")
        rest = [quoted(name) for index, name in enumerate(self.classes) if index not in chosen]
        return one, rest[0] if len(rest) == 1 else f"a class other than {one}"

    def has(self, role: Role) -> bool:
        return {
            "human": "human" in self.deciders,
            "model": "model" in self.deciders,
            "decision": bool(self.subjects),
            "outcome": self.has_outcome,
            "score": "model" in self.scores,
            "groups": bool(self.attributes),
            "positive": self.positive is not None,
            "favourable": self.favourable is not None,
        }[role]
