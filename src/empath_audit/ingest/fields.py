"""The columns that a source must supply, and the names under which they are stored."""

from collections.abc import Iterable
from dataclasses import dataclass
from string import digits
from typing import Literal

from empath_audit.settings.columns import BandedColumn, Column, LabelColumn, NumberColumn, ScoreColumn, TimeColumn
from empath_audit.settings.model import Settings
from empath_audit.settings.scales import RATERS
from empath_audit.settings.sections.challengers import Challenger
from empath_audit.settings.sections.features import FeatureColumn
from empath_audit.settings.sections.referral import RouteColumn
from empath_audit.sql import quote_name
from empath_audit.text import fold_name

SourceKind = Literal["decisions", "outcomes"]
FieldKind = Literal[
    "id", "pseudonym", "time", "label", "number", "group", "text", "consent", "feature", "flag", "rating", "word"
]

#: A construct is stored folded, since it is part of the key. This column keeps a spelling to show.
CONSTRUCT_SPELLING = "spelling.construct"

_OUTCOME_ROLES = ("case_id", "construct", "updated_at", "outcome")
_STAGE = "stage."
#: The role of every challenger's columns. No fault in one sets a row aside, since the real decision is still sound.
CHALLENGER = "challenger"


@dataclass(frozen=True)
class Field:
    stored: str  # its column in the warehouse
    place: str  # its key in the settings
    kind: FieldKind
    column: Column
    probability_of: str | None = None  # the attribute, if it is the chance of one of its groups

    @property
    def role(self) -> str:
        """Every reviewer's column has the role `human`, and every stage's the role `stage`."""
        if self.stored.startswith(_STAGE):
            return "stage"
        if self.stored.startswith(f"{CHALLENGER}."):
            return CHALLENGER
        return self.stored.rpartition(".")[2].rstrip(f"_{digits}") if self.kind in ("rating", "label") else self.stored

    @property
    def types(self) -> dict[str, str]:
        """Its stored columns. A time is a wall-clock time, or an instant in UTC where `<name>_utc` is true, so that
        a change of `timezone` needs no source."""
        if self.kind == "time":
            return {self.stored: "TIMESTAMP", f"{self.stored}_utc": "BOOLEAN"}
        if self.kind == "feature":  # as the source typed it: which of the two it is, is settled over a whole window
            return {self.stored: "VARCHAR", f"numeric_{self.stored}": "DOUBLE"}
        if self.kind == "rating":
            return {self.stored: "DOUBLE"}
        return {self.stored: {"number": "DOUBLE", "consent": "BOOLEAN", "flag": "BOOLEAN"}.get(self.kind, "VARCHAR")}


def fields_of(settings: Settings, kind: SourceKind) -> list[Field]:
    roles = [
        Field(role, settings.columns.place_of(role), _kind(role, column), column)
        for role, column in settings.columns.mapped().items()
        if role != "consent" or settings.needs_consent
    ]
    if layout := settings.layout:
        roles = [field for field in roles if field.role not in RATERS]
        roles += [Field(slot.stored, slot.place, "rating", slot.column) for slot in layout.slots]
        if (named := settings.columns.construct_) and not settings.constructs:
            roles.append(Field(CONSTRUCT_SPELLING, "columns.construct", "feature", named))
    if kind == "outcomes":
        return [field for field in roles if field.role in _OUTCOME_ROLES]
    groups = [group_field(name, column) for name, column in settings.observed_groups.items()]
    groups += [field for name in settings.probable_groups for field in probability_fields(settings, name)]
    groups += [group_field(column.name, column, "strata") for column in settings.strata]
    if isinstance(route := settings.automatic, RouteColumn) and not route.is_reviewer(settings.columns):
        groups.append(route_field(route))
    features = [feature_field(column) for column in settings.searched_features]
    features += [feature_field(column, "factors") for column in settings.factors]
    others = [field for item in settings.challengers.items() for field in challenger_fields(*item).values()]
    shared = {field.stored: field for field in (*groups, *features, *others)}
    return roles + stage_fields(settings) + list(shared.values())


def feature_field(column: FeatureColumn, key: str = "features") -> Field:
    return Field(f"feature.{fold_name(column.name)}", f"{key}.{column.name}", "feature", column)


def stage_fields(settings: Settings) -> list[Field]:
    """Stored under the log's column names, so that stages can be renamed or reordered without the source."""
    return [
        Field(_STAGE + fold_name(stage.decision.name), f"stages.{number}.decision", "label", stage.decision)
        for number, stage in enumerate(settings.stages)
    ]


def challenger_fields(name: str, challenger: Challenger) -> dict[str, Field]:
    """By key. Stored under the log's column names, so that a new name, threshold or meaning needs no source."""
    kinds: dict[str, FieldKind] = {"score": "number", "decision": "label"}
    return {
        key: Field(f"{CHALLENGER}.{key}.{fold_name(own.name)}", f"challengers.{name}.{key}", kinds[key], own)
        for key, own in challenger.columns.items()
    }


def route_field(column: RouteColumn) -> Field:
    """Stored as it is spelt, so that its `values` can change without the source."""
    return Field("route", "automatic", "group", LabelColumn(name=column.name, missing=column.missing))


def group_field(name: str, column: BandedColumn, key: str = "groups") -> Field:
    """Stored under the log's column name, before banding or renaming, so that both can change without the source."""
    if column.bins:
        return Field(f"number.{fold_name(column.name)}", f"{key}.{name}", "number", column)
    return Field(f"text.{fold_name(column.name)}", f"{key}.{name}", "group", column)


def probability_fields(settings: Settings, name: str) -> list[Field]:
    """The probability of each group of this attribute, and then its area if it has one."""
    group, place = settings.groups[name], f"groups.{name}"
    fields = [
        Field(f"probability.{fold_name(own.name)}", f"{place}.probabilities.{label}", "number", own, name)
        for label, own in group.probabilities.items()
    ]
    return fields + [Field(f"area.{fold_name(own.name)}", f"{place}.area", "text", own) for own in [group.area] if own]


def key_of(settings: Settings, kind: SourceKind) -> list[str]:
    """Empty where rows have no identity."""
    if settings.columns.case_id is None:
        return []
    key = ["case_id", "reviewer"] if kind == "decisions" and settings.cases_repeat else ["case_id"]
    return key + ["construct"] * (settings.columns.construct_ is not None)


def outcomes_in(fields: Iterable[Field]) -> list[str]:
    """The stored columns in which a blank never erases a known value, as SQL."""
    return [quote_name(field.stored) for field in fields if field.role == "outcome"]


def optional_role(settings: Settings, kind: SourceKind) -> str | None:
    """The mapped role that this source may lack without a word, because it may be meant for the other source."""
    return "updated_at" if kind == "outcomes" else "outcome" if settings.sources.outcomes else None


def stored_types(fields: list[Field]) -> dict[str, str]:
    return {name: type_ for field in fields for name, type_ in field.types.items()}


def _kind(role: str, column: Column) -> FieldKind:
    if role in ("construct", "text_origin"):
        return "word"
    if role in ("count", "weight"):
        return "number"
    match column:
        case TimeColumn():
            return "time"
        case ScoreColumn() | NumberColumn():
            return "number"
        case LabelColumn():
            return "label"
    kinds: dict[str, FieldKind] = {
        "case_id": "id",
        "reviewer": "pseudonym",
        "consent": "consent",
        "advice_shown": "flag",
    }
    return kinds.get(role, "text")
