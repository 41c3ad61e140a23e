"""The shape of `audit.yaml`, and the rules that hold between its keys."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import BeforeValidator, Field, PrivateAttr, field_validator, model_validator

from empath_audit.metrics.design import TRACE_PREFIX
from empath_audit.settings.columns import (
    BEHAVIOUR_ROLES,
    SCORE_ROLES,
    BandedColumn,
    Column,
    Columns,
    DecisionColumn,
    GroupColumn,
    Label,
    LabelColumn,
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
from empath_audit.settings.sections.comparison import MAX_FACTORS, MAX_STRATA, comparison_problems
from empath_audit.settings.sections.exports import Exports
from empath_audit.settings.sections.features import MAX_FEATURES, FeatureColumn, feature_problems
from empath_audit.settings.sections.governance import Behaviour, Retention, Scope
from empath_audit.settings.sections.learning import Learning
from empath_audit.settings.sections.multipliers import multiplier_problems
from empath_audit.settings.sections.probabilities import probability_problems
from empath_audit.settings.sections.referral import Automatic, automatic_problems
from empath_audit.settings.sections.stages import MAX_STAGES, Stage, stage_problems
from empath_audit.settings.sections.thresholds import Thresholds
from empath_audit.settings.sections.tone import Tone
from empath_audit.settings.sources import PLACE_KEYS, Sources
from empath_audit.settings.typed import AS_COUNT, AS_SHARE, with_slashes
from empath_audit.text import fold, fold_name
from empath_audit.workspace import Workspace

MAX_CLASSES = 50
MAX_ATTRIBUTES = 10
DEFAULT_LIMITS = {"impact_ratio": 0.8}
#: Roles that tell of one person, and so have no place in a row that holds several people's decisions.
_ONE_PERSON = ("reviewer", "human_initial", "human_score", "human_initial_score", "response_seconds", "confidence")

PeriodKind = Literal["day", "week", "month", "quarter", "year"]
Limited = Literal[
    "impact_ratio", "selection_rate_gap", "accuracy_gap", "tpr_gap", "fpr_gap", "ppv_gap", "equalized_odds_gap"
]
Share = Annotated[float, Field(ge=0, le=1), AS_SHARE]
Attributes = Annotated[tuple[Name, ...], Field(max_length=MAX_ATTRIBUTES), BeforeValidator(as_list)]
Groups = Annotated[dict[Name, GroupColumn], Field(max_length=MAX_ATTRIBUTES)]


def digest(value: Any) -> str:
    """A stable hash of plain data."""
    return hashlib.sha256(json.dumps(value, default=str, ensure_ascii=True).encode()).hexdigest()


class Settings(SettingsModel):
    system: Name = Field(description="The name of the decision process, as reports show it.")
    synthetic: bool = Field(default=False, description="Marks every report as made from invented data.")
    timezone: str = Field(default="UTC", description="Decides which day a decision falls on.")
    workspace: Place = Field(
        default=".empath", description="Holds the warehouse, keys and quarantine. Keep it private."
    )
    output: Place = Field(default="published", description="Where the flows publish.")
    periods: Annotated[tuple[PeriodKind, ...], BeforeValidator(as_list)] = Field(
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
    key: Annotated[tuple[Literal["case_id", "reviewer", "construct"], ...], BeforeValidator(as_list)] = Field(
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
    outcome_observed_when: Labels = Field(default=(), description="The decisions that reveal the outcome.")
    outcome_matures_after: Annotated[int, Field(ge=1, le=36_500), AS_COUNT] | None = Field(
        default=None, description="The days that an outcome takes. Younger cases' outcomes are left out."
    )

    min_group: Annotated[int, Field(ge=1), AS_COUNT] = Field(
        default=30, description="Smaller groups are shown, but left out of gaps."
    )
    max_bad_share: Share = Field(default=0.01, description="A file with a larger share of bad rows is blocked.")
    limits: dict[Limited, Share] = Field(default={}, description="A floor for impact_ratio (0.8), a ceiling for a gap.")
    thresholds: Thresholds | None = Field(default=None, description="Propose cuts of the score that are fairer.")

    behaviour: Behaviour | None = Field(default=None, description="Needed to store timing, confidence or free text.")
    scope: Scope = Field(default=Scope(), description="What the data may be used for.")
    tone: Tone = Field(default=Tone(), description="What scores the tone of a case's text.")
    retention: Retention | None = Field(default=None, description="How long rows are kept. By default, for ever.")

    schedule: Name = Field(default="0 4 * * *", description="When `empath serve` runs, as cron in the audit's zone.")
    alerts: Alerts = Field(default=Alerts(), description="Where alerts go, and when silence is one.")
    exports: Exports = Field(default=Exports(), description="Formats that the flows publish, and fonts for PDFs.")
    learning: Learning = Field(default=Learning(), description="What proposals and the review queue learn from.")
    declarations: Place | None = Field(default=None, description="The file that says what logs cannot show.")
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

    @property
    def layout(self) -> Layout | None:
        """None unless the log holds ratings on a scale."""
        return Layout(self.scale, self.constructs, self.columns) if self.scale or self.constructs else None

    @property
    def limits_in_force(self) -> dict[str, float]:
        return (DEFAULT_LIMITS if self.favourable else {}) | {str(name): limit for name, limit in self.limits.items()}

    @property
    def class_names(self) -> tuple[str, ...]:
        if self.layout:
            return SIDES
        named = {fold(name) for name in (self.positive, *self._favourable_names) if name}
        return self.classes or next((pair for pair in YES_NO if named & set(pair)), YES_NO[0])

    def class_index(self, name: str | None) -> int | None:
        return None if name is None else class_meanings(self.class_names).get(fold(name))

    @property
    def _favourable_names(self) -> tuple[str, ...]:
        return (self.favourable,) if isinstance(self.favourable, str) else self.favourable or ()

    @property
    def favourable_indexes(self) -> tuple[int, ...]:
        return tuple(sorted({i for name in self._favourable_names if (i := self.class_index(name)) is not None}))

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
        """Features are not even stored unless the scope permits the search."""
        return self.features if self.scope.allows("patterns") else ()

    @property
    def observed_groups(self) -> dict[str, GroupColumn]:
        """The attributes for which each row has a group."""
        return {name: column for name, column in self.groups.items() if not column.probabilities}

    @property
    def probable_groups(self) -> dict[str, GroupColumn]:
        return {name: column for name, column in self.groups.items() if column.probabilities}

    @property
    def needs_consent(self) -> bool:
        return self.behaviour is not None and self.behaviour.basis == "consent"

    @property
    def effective(self) -> dict[str, Any]:
        """What can change a figure or a report, and not where files lie. Defaults stay out of it, so that a release
        which adds a setting leaves it as it was."""
        places: dict[str, Any] = dict.fromkeys(("workspace", "output", "periods", "schedule", "dask", "alerts"), True)
        places["retention"] = True
        places["learning"] = True
        places["thresholds"] = {"window_days"}
        places |= dict.fromkeys(("exports", "declarations"), True)
        places["sources"] = dict.fromkeys(("decisions", "outcomes"), PLACE_KEYS)
        effective = self.model_dump(mode="json", exclude=places, exclude_defaults=True)
        sources = {
            kind: source for kind, source in effective.pop("sources", {}).items() if source or kind == "outcomes"
        }
        return effective | ({"sources": sources} if sources else {})

    @property
    def hash(self) -> str:
        return digest(self.effective)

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

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        checks = (self._class_problems, self._role_problems, self._behaviour_problems, self._process_problems)
        if problems := [problem for check in checks for problem in check()]:
            raise ValueError("\n".join(problems))
        return self

    def _scale_problems(self, layout: Layout) -> Iterator[str]:
        for key in ("classes", "positive", "outcome_observed_when", "outcome_matures_after", "automatic", "stages"):
            if getattr(self, key):
                yield f"{key}: this is for decisions among classes, and the log holds ratings on a scale. Remove it"
        if self.favourable and not (isinstance(self.favourable, str) and self.favourable_indexes):
            yield f"favourable: for ratings, give '{SIDES[0]}' or '{SIDES[1]}'"
        scales = filter(None, [self.scale, *(rated.scale for rated in self.constructs.values())])
        if all(scale.cutoff is None for scale in scales):
            for key in filter(lambda key: getattr(self, key), ("favourable", "limits")):
                yield f"{key}: this applies at a cut-off. Give the scale a `cutoff`, or remove it"
        rated = {fold_name(slot.column.name): slot.place for slot in layout.slots if layout.wide}
        for feature in self.features:
            if place := rated.get(fold_name(feature.name)):
                yield f"features: '{feature.name}' is the column of {place}, so it cannot be one. Remove it"
        yield from layout.problems()

    def _class_problems(self) -> Iterator[str]:
        if self.layout:
            yield from self._scale_problems(self.layout)
            return
        if unscaled := [role for role in ("construct", "text_origin") if role in self.columns.mapped()]:
            yield f"columns.{unscaled[0]}: this is for ratings. Set `scale`, or remove the role"
            return
        if self.classes and not 2 <= len(set(map(fold, self.classes))) == len(self.classes):
            yield "classes: list two or more different classes (case and spaces do not count)"
            return
        if len(self.favourable_indexes) == len(self.class_names):
            yield "favourable: every class is listed, so no decision would be worse than another. Leave one out"
        if len(self.favourable_indexes) < sum(self.class_index(name) is not None for name in self._favourable_names):
            yield "favourable: a class is listed twice (case and spaces do not count). Keep one"
        named = [("positive", self.positive), *(("favourable", name) for name in self._favourable_names)]
        named += [("outcome_observed_when", name) for name in self.outcome_observed_when]
        for number, stage in enumerate(self.stages):
            named += [(f"stages.{number}.decision.values", name) for name in stage.decision.values.values()]
        for role, column in self.columns.mapped().items():
            if isinstance(column, LabelColumn):
                named += [(f"{self.columns.place_of(role)}.values", name) for name in column.values.values()]
            if isinstance(column, DecisionColumn) and column.clip:
                yield f"{self.columns.place_of(role)}.clip: this is for ratings. Set `scale`, or remove it"
        for place, name in named:
            if name is not None and self.class_index(name) is None:
                classes = ", ".join(self.class_names)
                yield f"{place}: '{name}' is not one of the classes ({classes}). Give one, or list it in classes"
        for subject, role in SCORE_ROLES.items():
            if self.columns.score_of(subject) and self.positive is None and self.positive_index is None:
                yield f"columns.{role}: a score needs `positive`, the class that it predicts"
            if self.columns.derives(subject) and len(self.class_names) > 2:
                yield f"columns.{role}: a threshold cannot choose among more than two classes. Map columns.{subject}"

    def _behaviour_problems(self) -> Iterator[str]:
        mapped = self.columns.mapped()
        others = {fold_name(column.name): f"groups.{name}" for name, column in self.observed_groups.items()}
        for role in filter(mapped.__contains__, BEHAVIOUR_ROLES):
            if self.behaviour is None:
                yield (
                    f"columns.{role}: this is stored only under a declared `behaviour.basis`. Add "
                    "`behaviour: {basis: legal_obligation}` (or consent, or legitimate_interest), or remove the role"
                )
            if place := others.get(fold_name(mapped[role].name)):
                yield f"{place}: this is the column of columns.{role}, which a group would keep after a withdrawal"
        if self.needs_consent and self.columns.consent is None:
            yield "behaviour.basis: under consent, map columns.consent to the column that says who has given it"

    def _process_problems(self) -> Iterator[str]:
        if self.layout:
            return
        yield from automatic_problems(self.automatic, self.columns)
        if self.stages and not self.favourable:
            yield "stages: a funnel needs `favourable`, the class that lets a case go on"
        if self.stages and (self.cases_repeat or self.reviewer_columns):
            yield (
                "stages: a funnel counts each case once, and here several people judge a case. Audit the funnel with "
                "settings of its own, on one row for each case and at most one column of columns.human"
            )
        others = {"groups": [*self.groups.values()], "strata": self.strata, "factors": self.factors}
        yield from stage_problems(self.stages, self.columns, others)

    def _reviewer_problems(self) -> Iterator[str]:
        names, mapped = list(map(fold_name, self.reviewer_columns)), self.columns.mapped()
        for role in filter(mapped.__contains__, _ONE_PERSON):
            yield (
                f"columns.{role}: each reviewer has a column here, so a row has no one reviewer. Remove it, or give "
                "the log a row for each judgement"
            )
        if len(set(names)) < len(names):
            yield "columns.human: a column is listed twice (case and spaces do not count). Keep one"
        for role in ("model", "outcome"):
            if role in mapped and fold_name(mapped[role].name) in names:
                yield f"columns.{role}: this column is listed under columns.human too. Map each one once"

    def _probability_problems(self) -> Iterator[str]:
        describing = {key: getattr(self, key) for key in ("features", "strata", "factors")}
        yield from probability_problems(self.probable_groups, self.columns, describing)
        for name in self.probable_groups:
            if self.layout:
                yield f"groups.{name}: `probabilities` are for decisions among classes, not ratings. Remove it"
            elif not self.favourable:
                yield f"groups.{name}: groups known by probability need `favourable`, the class that a person wants"
            if self.thresholds and name in (self.thresholds.per_group, *self.thresholds.across):
                yield f"thresholds: a cut needs each row's group, and {name} has only probabilities. Leave it out"

    def _role_problems(self) -> Iterator[str]:
        columns = self.columns
        yield from self._reviewer_problems() if self.reviewer_columns else ()
        rated = set(self.layout.raters) if self.layout else set()
        judged = columns.human or columns.model or columns.score or columns.human_score
        if not (judged or self.stages or rated - {"outcome"}):
            yield "columns: map at least one of human, model and score"
        if columns.human and columns.human == columns.model:
            yield "columns.model: this is the column of columns.human too. Map each decision-maker's own column"
        if "case_id" not in self.key:
            yield "key: use [case_id], or [case_id, reviewer] where several people judge a case"
        if self.cases_repeat and len(columns.humans) > 1:
            yield "key: each reviewer has a column here, so a row is one case. Remove it"
        elif self.cases_repeat and not (columns.case_id and columns.reviewer):
            yield "key: [case_id, reviewer] needs both columns.case_id and columns.reviewer"
        if "construct" in self.key and not columns.construct_:
            yield "key: map columns.construct, which is then part of the key by itself"
        if columns.updated_at and not columns.case_id:
            yield "columns.updated_at: it ranks versions of a case, so map columns.case_id too"
        if self.sources.outcomes and not (columns.case_id and (columns.outcome or "outcome" in rated)):
            yield "sources.outcomes: it needs both columns.case_id and columns.outcome"
        decided = columns.decides("human") or columns.decides("model") or self.stages
        if self.outcome_observed_when and not (decided and columns.outcome):
            yield "outcome_observed_when: it needs both a decision and columns.outcome"
        if self.outcome_matures_after and not self.layout and not (columns.decided_at and columns.outcome):
            yield "outcome_matures_after: it needs both columns.decided_at and columns.outcome"
        if self.limits.get("impact_ratio") is not None and self.favourable is None:
            yield "limits.impact_ratio: an impact ratio needs `favourable`, the class that a person would want"
        yield from self.thresholds.problems(self.groups) if self.thresholds else ()
        yield from self._probability_problems()
        others: list[tuple[str, Column]] = [(f"groups.{name}", own) for name, own in self.observed_groups.items()]
        others += [(slot.place, slot.column) for slot in self.layout.slots] if self.layout else []
        others += [(key, own) for key in ("strata", "factors", "features") for own in getattr(self, key)]
        yield from multiplier_problems(columns, others, cases_repeat=self.cases_repeat)
        yield from feature_problems(self.features, columns, self.observed_groups)
        yield from comparison_problems(self.strata, self.factors, columns, self.observed_groups)
        for key in filter(lambda key: getattr(self, key), ("strata", "factors")):
            if not (self.favourable if self.groups else columns.reviewer):  # reviewers are compared like for like too
                yield f"{key}: comparing like with like needs `groups`, and `favourable`, the class that a person wants"
            if self.layout:
                yield f"{key}: ratings on a `scale` cannot be compared like with like. Remove `{key}`"
        if len(set(map(fold, self.groups))) < len(self.groups):
            yield "groups: two attributes have the same name (case does not count)"
        for name, column in self.groups.items():
            if fold(name).startswith(TRACE_PREFIX):
                yield f"groups.{name}: '{TRACE_PREFIX}' marks the bands of a behavioural trace. Rename this one"
            if fold(name) == "tone" and columns.text and self.scope.allows("tone"):
                yield f"groups.{name}: this name marks the bands of a text's tone. Rename this one"
            if " & " in name:
                yield f"groups.{name}: ' & ' joins the names of a pair of attributes. Rename this one"
            if columns.reviewer and fold_name(column.name) == fold_name(columns.reviewer.name):
                yield f"groups.{name}: this is the reviewer column, whose ids are never stored or shown. Remove it"
