"""The keys of `audit.yaml`, and what follows from them directly."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import BeforeValidator, Field, PrivateAttr, field_validator, model_validator

from empath_audit.metrics.design import Limit
from empath_audit.settings.columns import (
    BandedColumn,
    Columns,
    GroupColumn,
    Label,
    Labels,
    Name,
    OneOrMore,
    Place,
    SettingsModel,
    as_list,
)
from empath_audit.settings.labels import YES_NO, class_meanings, is_yes_no
from empath_audit.settings.scales import MAX_CONSTRUCTS, SIDES, Layout, Rated, Scale
from empath_audit.settings.sections.alerts import Alerts
from empath_audit.settings.sections.alternatives import Alternatives
from empath_audit.settings.sections.challengers import MAX_CHALLENGERS, Challenger
from empath_audit.settings.sections.comparison import MAX_FACTORS, MAX_STRATA
from empath_audit.settings.sections.exports import Exports
from empath_audit.settings.sections.features import MAX_FEATURES, FeatureColumn
from empath_audit.settings.sections.governance import Behaviour, Retention, Scope
from empath_audit.settings.sections.labelled import Labelled
from empath_audit.settings.sections.learning import Learning
from empath_audit.settings.sections.limits import Limits, bare_number, in_long_form, stated
from empath_audit.settings.sections.operations import BaseUrl, Memory
from empath_audit.settings.sections.referral import Automatic
from empath_audit.settings.sections.stages import MAX_STAGES, Stage
from empath_audit.settings.sections.thresholds import Thresholds
from empath_audit.settings.sections.tone import Tone
from empath_audit.settings.sources import Sources
from empath_audit.settings.typed import AS_COUNT, AS_KEYWORD, AS_SHARE, with_slashes
from empath_audit.text import fold, fold_name
from empath_audit.workspace import Workspace

MAX_CLASSES = 50
MAX_ATTRIBUTES = 10
DEFAULT_LIMITS = {"impact_ratio": 0.8}

PeriodKind = Literal["day", "week", "month", "quarter", "year"]
KeyPart = Annotated[Literal["case_id", "reviewer", "construct"], AS_KEYWORD]
Share = Annotated[float, Field(ge=0, le=1), AS_SHARE]
Attributes = Annotated[tuple[Name, ...], Field(max_length=MAX_ATTRIBUTES), BeforeValidator(as_list)]
Groups = Annotated[dict[Name, GroupColumn], Field(max_length=MAX_ATTRIBUTES)]


class SettingsFields(SettingsModel):
    system: Name = Field(description="The name of the decision process, as reports show it.")
    synthetic: bool = Field(default=False, description="Marks every report as made from invented data.")
    timezone: str = Field(default="UTC", description="Decides which day a decision falls on.")
    workspace: Place = Field(
        default=".empath", description="Holds the warehouse, keys and quarantine. Keep it private."
    )
    output: Place = Field(default="published", description="Where the flows publish.")
    periods: Annotated[tuple[Annotated[PeriodKind, AS_KEYWORD], ...], BeforeValidator(as_list)] = Field(
        default=("month",), min_length=1, description="The periods that the flows report on."
    )
    sources: Sources = Field(
        default=Sources(), description="Where the decisions, and any late outcomes, are read from."
    )

    classes: Labels = Field(
        default=(), max_length=MAX_CLASSES, description="The decisions. Optional for 0/1, true/false and yes/no."
    )
    positive: Label | None = Field(default=None, description="The class that the score predicts.")
    favourable: OneOrMore = Field(default=None, description="The class that a person would want, or a list of them.")
    key: Annotated[tuple[KeyPart, ...], BeforeValidator(as_list)] = Field(
        default=("case_id",),
        description="What identifies a row: [case_id, reviewer] where several people judge a case.",
    )
    scale: Scale | None = Field(default=None, description="In place of classes: phq9, gad7, or a min and a max.")
    constructs: dict[Name, Rated] = Field(default={}, max_length=MAX_CONSTRUCTS, description="What is rated.")
    columns: Columns = Field(description="The log's column for each role. Map at least one of human, model and score.")
    groups: Groups = Field(default={}, description="Protected attributes.")
    features: Annotated[tuple[FeatureColumn, ...], BeforeValidator(as_list)] = Field(
        default=(), max_length=MAX_FEATURES, description="Columns that describe the case, searched for patterns."
    )
    strata: Annotated[tuple[BandedColumn, ...], BeforeValidator(as_list)] = Field(
        default=(), max_length=MAX_STRATA, description="Groups are compared within each value of these columns."
    )
    factors: Annotated[tuple[FeatureColumn, ...], BeforeValidator(as_list)] = Field(
        default=(), max_length=MAX_FACTORS, description="What a decision may rightly depend on."
    )
    automatic: Automatic = Field(
        default=None, description="The cases that no person saw: a column and its values, or `blank` for no `human`."
    )
    stages: Annotated[tuple[Stage, ...], BeforeValidator(as_list)] = Field(
        default=(), max_length=MAX_STAGES, description="The stages of a funnel, in order."
    )
    challengers: dict[Name, Challenger] = Field(
        default={}, max_length=MAX_CHALLENGERS, description="Other models that scored the same cases, by name."
    )
    labelled: Labelled = Field(
        default=None,
        description="Only a sample has a human label or outcome: drawn at `random`, or `by_model` decision.",
    )
    precision: Annotated[float, Field(ge=0.001, le=0.25), AS_SHARE] = Field(
        default=0.03,
        description="With `labelled`, the margin to plan labels for: 0.03 is 3 points of a rate, or 3% of a scale.",
    )
    stand_in_margin: Annotated[float, Field(ge=0, le=0.3), AS_SHARE] | None = Field(
        default=None, description="A person's lead that a judge is allowed: 0.2 experts, 0.15 skilled, 0.1 a crowd."
    )
    outcome_observed_when: Labels = Field(default=(), description="The decisions that reveal the outcome.")
    outcome_matures_after: Annotated[int, Field(ge=1, le=36_500), AS_COUNT] | None = Field(
        default=None, description="The days that an outcome takes. Younger cases' outcomes are left out."
    )

    min_group: Annotated[int, Field(ge=1), AS_COUNT] = Field(
        default=30, description="Smaller groups are shown, but left out of gaps."
    )
    max_bad_share: Share = Field(default=0.01, description="A file with a larger share of bad rows is blocked.")
    limits: Limits = Field(
        default={}, description="By metric: at_least, at_most, subject. A bare number for impact_ratio (0.8) or a gap."
    )
    thresholds: Thresholds | None = Field(default=None, description="Propose cuts of the score that are fairer.")
    alternatives: Alternatives = Field(
        default=Alternatives(), description="The search for a less discriminatory alternative to the model."
    )

    behaviour: Behaviour | None = Field(default=None, description="Needed to store timing, confidence or free text.")
    scope: Scope = Field(default=Scope(), description="What the data may be used for.")
    tone: Tone = Field(default=Tone(), description="What scores the tone of a case's text.")
    retention: Retention | None = Field(default=None, description="How long rows are kept. By default, for ever.")

    schedule: Name = Field(default="0 4 * * *", description="When `empath serve` runs, as cron in the audit's zone.")
    alerts: Alerts = Field(default=Alerts(), description="Where alerts go, and when silence is one.")
    exports: Exports = Field(default=Exports(), description="Formats that the flows publish, and fonts for PDFs.")
    learning: Learning = Field(default=Learning(), description="What proposals and the review queue learn from.")
    declarations: Place | None = Field(default=None, description="The file that says what logs cannot show.")
    base_url: BaseUrl | None = Field(default=None, description="Where `output` is served, for links to reports.")
    memory: Memory | None = Field(default=None, description="What DuckDB may hold before it spills to disk, as 4GB.")
    dask: Name | None = Field(default=None, description="The address of a Dask scheduler to spread the work over.")

    _base: Path = PrivateAttr(default_factory=Path.cwd)

    def at(self, base: Path) -> Self:
        """These settings, with their paths taken as relative to `base`."""
        copy = self.model_copy()
        copy._base = base.absolute()
        return copy

    @property
    def base(self) -> Path:
        return self._base

    def resolve(self, path: str) -> Path:
        return self._base / Path(with_slashes(path, self._base)).expanduser()

    @property
    def paths(self) -> Workspace:
        return Workspace(self.resolve(self.workspace))

    def link(self, path: str) -> str:
        """To a file in the output folder: under `base_url`, or else on this machine."""
        file, mark, anchor = path.partition("#")
        if self.base_url:
            return f"{self.base_url}/{quote(file)}{mark}{anchor}"
        return f"{(self.resolve(self.output) / file).as_uri()}{mark}{anchor}"

    @property
    def layout(self) -> Layout | None:
        """None unless the log holds ratings on a scale."""
        return Layout(self.scale, self.constructs, self.columns) if self.scale or self.constructs else None

    @property
    def limits_in_force(self) -> dict[str, float]:
        """Those that a bare number can say, and the default."""
        numbers = ((metric, bare_number(metric, own)) for metric, several in self.limits.items() for own in several)
        return (DEFAULT_LIMITS if self.favourable else {}) | {name: own for name, own in numbers if own is not None}

    @property
    def stated_limits(self) -> tuple[Limit, ...]:
        return stated(self.limits)

    @property
    def class_names(self) -> tuple[str, ...]:
        if self.layout:
            return SIDES
        named = {fold(name) for name in (self.positive, *self.favourable_names) if name}
        return self.classes or next((pair for pair in YES_NO if named & set(pair)), YES_NO[0])

    def class_index(self, name: str | None) -> int | None:
        return None if name is None else class_meanings(self.class_names).get(fold(name))

    @property
    def favourable_names(self) -> tuple[str, ...]:
        return (self.favourable,) if isinstance(self.favourable, str) else self.favourable or ()

    @property
    def favourable_indexes(self) -> tuple[int, ...]:
        return tuple(sorted({i for name in self.favourable_names if (i := self.class_index(name)) is not None}))

    @property
    def positive_index(self) -> int | None:
        implied = SIDES[1] if self.layout else "1" if is_yes_no(self.class_names) else None
        return self.class_index(self.positive or implied)

    @property
    def positive_name(self) -> str | None:
        return None if self.positive_index is None else self.class_names[self.positive_index]

    @property
    def cases_repeat(self) -> bool:
        return "reviewer" in self.key

    @property
    def reviewer_columns(self) -> tuple[str, ...]:
        """The names of the columns of `human`, where each reviewer of a decision among classes has one."""
        humans = self.columns.humans.values()
        return tuple(column.name for column in humans) if len(humans) > 1 and not self.layout else ()

    @property
    def searched_features(self) -> tuple[FeatureColumn, ...]:
        """Features are not even stored unless the scope permits the search. A reason for an override is never one."""
        allowed = self.features if self.scope.allows("patterns") else ()
        return tuple(feature for feature in allowed if not self.is_reason(feature.name))

    def is_reason(self, column: str) -> bool:
        reason = self.columns.override_reason
        return reason is not None and fold_name(reason.name) == fold_name(column)

    @property
    def observed_groups(self) -> dict[str, GroupColumn]:
        """The attributes for which each row has a group."""
        return {name: column for name, column in self.groups.items() if not column.probabilities}

    @property
    def probable_groups(self) -> dict[str, GroupColumn]:
        return {name: column for name, column in self.groups.items() if column.probabilities}

    @property
    def keyed_ids(self) -> bool:
        return self.columns.case_id is not None and self.columns.case_id.keyed

    @property
    def needs_consent(self) -> bool:
        return self.behaviour is not None and self.behaviour.basis == "consent"

    @model_validator(mode="before")
    @classmethod
    def _columns_named_elsewhere(cls, given: Any) -> Any:
        elsewhere = isinstance(given, dict) and ("constructs" in given or "stages" in given)
        return {"columns": {}} | given if elsewhere else given

    @field_validator("groups", mode="before", json_schema_input_type=Attributes | Groups)
    @classmethod
    def _groups_from_names(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {name: {"name": name} | spec if isinstance(spec, dict) else spec for name, spec in given.items()}
        given = as_list(given)
        if isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
            return {name: name for name in given}
        return given

    @field_validator("limits", mode="before")
    @classmethod
    def _limits_from_numbers(cls, given: Any) -> Any:
        return in_long_form(given)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            if known := [zone for zone in available_timezones() if zone.lower() == name.lower()]:
                return known[0]
            raise ValueError("this is not a time zone. Use a name such as Europe/Berlin or UTC") from None
        return name
