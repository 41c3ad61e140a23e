"""How a log's columns map to roles."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, TypeAdapter, model_validator

from empath_audit.metrics.design import OTHER, UNKNOWN
from empath_audit.settings.typed import Number, as_path
from empath_audit.text import fold, fold_name

MAX_RATERS = 20  # columns of human decisions, or of human ratings for one construct
MAX_PROBABLE_GROUPS = 10  # the sums that an attribute needs grow with the square of this


def _as_label(value: Any) -> Any:
    """Settings built in Python may name a class with a number or a boolean."""
    return str(value).lower() if isinstance(value, bool | int | float) else value


def as_list(value: Any) -> Any:
    """Wherever a list is expected, one item may stand alone."""
    return [value] if isinstance(value, str | int | float | Path | dict) else value


def _unlisted(value: Any) -> Any:
    if isinstance(value, Mapping):
        raise ValueError("give a class, or a list of classes such as [a, b]")
    return next(iter(value), None) if isinstance(value, list | tuple) and len(value) < 2 else value


Label = Annotated[str, BeforeValidator(_as_label)]
Labels = Annotated[tuple[Label, ...], BeforeValidator(as_list)]
#: One label, or several. A list of one is that label, and an empty one is none.
OneOrMore = Annotated[Label | tuple[Label, ...] | None, BeforeValidator(_unlisted)]
Name = Annotated[Label, Field(min_length=1)]
Place = Annotated[Name, BeforeValidator(as_path)]


class SettingsModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, hide_input_in_errors=True)

    #: The key whose value may stand for the whole section.
    bare: ClassVar[str | None] = None

    @model_validator(mode="before")
    @classmethod
    def _from_bare(cls, given: Any) -> Any:
        return {cls.bare: given} if cls.bare and isinstance(given, str | int | Path | list | tuple) else given


class Column(SettingsModel):
    bare = "name"

    name: Name = Field(description="The column's name in the log; case and spaces do not matter.")
    missing: Labels = Field(default=(), description="Further values that mean 'no value'.")


class CaseColumn(Column):
    keyed: bool = Field(default=False, description="Store the id only as a keyed hash. It cannot be turned back.")


class TimeColumn(Column):
    format: str | None = Field(
        default=None, description="A strptime pattern, epoch_seconds, epoch_milliseconds or excel."
    )


class LabelColumn(Column):
    values: dict[Label, Label] = Field(default={}, description="What each value in the log stands for.")

    @model_validator(mode="after")
    def _one_meaning_each(self) -> Self:
        meanings = dict.fromkeys(map(fold, self.missing), "")
        for value, meaning in self.values.items():
            if meanings.setdefault(fold(value), fold(meaning)) != fold(meaning):
                raise ValueError(f"'{value}' has two meanings (case and spaces do not count). Keep one")
        return self


class DecisionColumn(LabelColumn):
    clip: bool = Field(default=False, description="A rating a little past its scale's end counts as that end.")


_Several = Annotated[tuple[DecisionColumn, ...], Field(min_length=1, max_length=MAX_RATERS)]
_SEVERAL: TypeAdapter[tuple[DecisionColumn, ...]] = TypeAdapter(_Several)


def _one_or_several(given: Any) -> Any:
    """Settled here, so that a mistake is not reported for each side of the union. A list of one is that one."""
    if not isinstance(given, list | tuple):
        return None if given is None else DecisionColumn.model_validate(given)
    columns = _SEVERAL.validate_python(given)
    return columns if len(columns) > 1 else columns[0]


def human_role(place: int) -> str:
    """The role of a reviewer's column, by its place in `columns.human`."""
    return f"human_{place + 1}" if place else "human"


class ScoreColumn(Column):
    at_least: Number | None = Field(default=None, description="A score at or above this is a positive decision.")
    above: Number | None = Field(default=None, description="A score above this is a positive decision.")
    range: tuple[Number, Number] | None = Field(default=None, description="Scores outside it are quarantined.")
    probability: bool | None = Field(
        default=None, description="Whether the score is a chance, and so can be calibrated."
    )

    @property
    def threshold(self) -> float | None:
        return self.above if self.at_least is None else self.at_least

    @property
    def bounds(self) -> tuple[float, float] | None:
        return self.range or ((0.0, 1.0) if self.probability else None)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.at_least is not None and self.above is not None:
            raise ValueError("give at_least or above, not both")
        if self.bounds:
            low, high = self.bounds
            if low >= high:
                raise ValueError("range must be [lowest, highest]")
            if self.threshold is not None and not low <= self.threshold <= high:
                raise ValueError(f"the threshold is outside the range {low:g} to {high:g}. Give it on the log's scale")
        return self


class NumberColumn(Column):
    range: tuple[Number, Number] | None = Field(default=None, description="Numbers outside it are quarantined.")

    @property
    def bounds(self) -> tuple[float, float] | None:
        return self.range

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("range must be [lowest, highest]")
        return self


class ConsentColumn(Column):
    given: Labels = Field(
        default=("yes", "y", "true", "t", "1"), min_length=1, description="The values that mean yes. No other does."
    )


class AdviceColumn(Column):
    shown: Labels = Field(
        default=("yes", "y", "true", "t", "1", "shown"), min_length=1, description="The values that mean shown."
    )
    withheld: Labels = Field(
        default=("no", "n", "false", "f", "0", "withheld"), min_length=1, description="The values that mean not shown."
    )
    randomised: bool = Field(default=False, description="Chance alone decided where it was shown.")

    @model_validator(mode="after")
    def _apart(self) -> Self:
        if both := sorted(set(map(fold, self.shown)) & set(map(fold, self.withheld))):
            raise ValueError(
                f"'{both[0]}' would mean both shown and withheld. Give both lists, with no value in common"
            )
        return self


class BandedColumn(LabelColumn):
    bins: Annotated[tuple[FiniteFloat, ...], BeforeValidator(as_list)] = Field(
        default=(), description="Where each band of a number starts, in rising order."
    )

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if any(low >= high for low, high in pairwise(self.bins)):
            raise ValueError("bins must rise, as in [25, 45, 65]")
        if self.bins and self.values:
            raise ValueError("give bins or values, not both")
        return self


class GroupColumn(BandedColumn):
    reference: Name | None = Field(
        default=None, description="The group that the others are compared with. By default, the period's largest."
    )
    probabilities: dict[Name, Column] = Field(
        default={},
        max_length=MAX_PROBABLE_GROUPS,
        description="In place of a column of groups: for each group, the column with the chance of belonging to it.",
    )
    area: Column | None = Field(
        default=None, description="With `probabilities`: where the person lives, for the linear estimator by area."
    )

    @property
    def reference_group(self) -> str | None:
        """The reference as groups are named, even where it is declared as the log spells it."""
        names = {fold(value): name for value, name in self.values.items()}
        if self.reference is None or fold(self.reference) in map(fold, names.values()):
            return self.reference
        return names.get(fold(self.reference), self.reference)

    @model_validator(mode="after")
    def _probable(self) -> Self:
        if not self.probabilities:
            if self.area or "probabilities" in self.model_fields_set:
                raise ValueError("give `probabilities` a column for each group, as in {White: p_white, Black: p_black}")
            return self
        if self.values or self.bins or self.missing:
            raise ValueError(
                "`values`, `bins` and `missing` are for a column of groups. With `probabilities`, give `missing` on "
                "each column, as in {White: {name: p_white, missing: [-1]}}"
            )
        names = [fold(name) for name in self.probabilities]
        columns = [fold_name(column.name) for column in (*self.probabilities.values(), self.area) if column]
        if len(set(names)) < len(names) or len(set(columns)) < len(columns):
            raise ValueError("a group or a column is listed twice (case and spaces do not count). Keep one")
        if {OTHER, UNKNOWN} & set(names):
            raise ValueError(f"'{OTHER}' and '{UNKNOWN}' are names that reports give. Rename that group")
        if self.reference and fold(self.reference) not in (*names, OTHER):
            raise ValueError(f"`reference` must be one of the groups: {', '.join([*self.probabilities, OTHER])}")
        return self


class Columns(SettingsModel):
    model_config = ConfigDict(serialize_by_alias=True)

    case_id: CaseColumn | None = Field(default=None, description="Identifies the case. Optional for a one-off audit.")
    decided_at: TimeColumn | None = Field(
        default=None, description="When it was decided. Optional for a one-off audit."
    )
    updated_at: TimeColumn | None = Field(default=None, description="Ranks versions of one key: the latest wins.")
    reviewer: Column | None = Field(default=None, description="Who decided. Stored only as a keyed pseudonym.")
    human: Annotated[DecisionColumn | _Several | None, BeforeValidator(_one_or_several)] = Field(
        default=None, description="The final human decision, or a list with a column for each reviewer."
    )
    human_initial: LabelColumn | None = Field(default=None, description="The human decision before seeing the model's.")
    model: DecisionColumn | None = Field(default=None, description="The model's decision.")
    outcome: DecisionColumn | None = Field(default=None, description="The class that turned out to be right.")
    score: ScoreColumn | None = Field(default=None, description="The model's score for the positive class.")
    human_score: ScoreColumn | None = Field(
        default=None, description="The person's final score for the positive class."
    )
    human_initial_score: ScoreColumn | None = Field(
        default=None, description="The person's score before seeing the model's."
    )
    model_version: Column | None = Field(default=None, description="Which version of the model decided.")
    advice_shown: AdviceColumn | None = Field(default=None, description="Whether the person saw the model's advice.")
    response_seconds: NumberColumn | None = Field(default=None, description="How long the person took.")
    confidence: NumberColumn | None = Field(default=None, description="How sure the person said that they were.")
    rationale: Column | None = Field(default=None, description="The reasons logged with the decision, as free text.")
    text: Column | None = Field(default=None, description="The free text of the case.")
    consent: ConsentColumn | None = Field(
        default=None, description="Whether response_seconds, confidence, rationale and text may be stored."
    )
    unit: Column | None = Field(default=None, description="Where the decision was made, such as the branch.")
    override_reason: Column | None = Field(
        default=None, description="The code or short label for why a person departed from the model."
    )
    count: Column | None = Field(default=None, description="How many cases the row stands for.")
    weight: Column | None = Field(default=None, description="The row's sampling weight.")
    # Pydantic keeps the name `construct` for itself.
    construct_: LabelColumn | None = Field(default=None, alias="construct", description="What a row's ratings are of.")
    text_origin: LabelColumn | None = Field(default=None, description="Who wrote the rated text: human or model.")

    @property
    def humans(self) -> dict[str, DecisionColumn]:
        """Each column of `human`, by its role."""
        columns = self.human if isinstance(self.human, tuple) else filter(None, [self.human])
        return {human_role(place): column for place, column in enumerate(columns)}

    def mapped(self) -> dict[str, Column]:
        mapped: dict[str, Column] = {}
        for role, column in self:
            if column is not None:
                mapped |= self.humans if role == "human" else {role.rstrip("_"): column}
        return mapped

    def place_of(self, role: str) -> str:
        """Its key in the settings."""
        return f"columns.{role.replace('_', '.') if role in self.humans else role}"

    def score_of(self, subject: str) -> ScoreColumn | None:
        column: ScoreColumn | None = getattr(self, SCORE_ROLES[subject])
        return column

    def derives(self, subject: str) -> bool:
        """Whether this subject's decision comes from its score. A logged decision always comes first."""
        score = self.score_of(subject)
        return getattr(self, subject) is None and score is not None and score.threshold is not None

    def decides(self, subject: str) -> bool:
        return getattr(self, subject) is not None or self.derives(subject)


#: The roles that are stored only under a declared `behaviour.basis`.
BEHAVIOUR_ROLES = ("response_seconds", "confidence", "rationale", "text")

#: Each decision-maker, and the role of its score.
SCORE_ROLES = {"human": "human_score", "model": "score", "human_initial": "human_initial_score"}
