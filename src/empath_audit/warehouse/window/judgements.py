"""Turns the current versions in a window into the coded table `judgements`, under today's settings."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from empath_audit import sql
from empath_audit.errors import SettingsError
from empath_audit.ingest.fields import SourceKind, fields_of, key_of, outcomes_in, stored_types
from empath_audit.ingest.inputs import kinds_of
from empath_audit.ingest.staging.repeated import note_repeated
from empath_audit.ingest.staging.spellings import spellings
from empath_audit.metrics.design import Attribute, Design, Score
from empath_audit.periods import Window
from empath_audit.settings.columns import SCORE_ROLES, LabelColumn, ScoreColumn
from empath_audit.settings.labels import UNRECOGNISED, Vocabulary
from empath_audit.settings.model import Settings
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.tone import scores_tone
from empath_audit.warehouse.window.features import Feature, read_features
from empath_audit.warehouse.window.groups import Census, take_census
from empath_audit.warehouse.window.ratings import RatingsWindow

_COLUMNS = {
    "day": "date",
    "case_id": "varchar",
    "reviewer": "integer",
    **dict.fromkeys(("human", "model", "human_initial", "outcome"), "tinyint"),
    **{f"{subject}_score": "double" for subject in SCORE_ROLES},
    "model_version": "varchar",
    "tone": "double",  # of the case's text; the pattern search uses it wherever it is filled
    "draw": "bigint",  # 53 bits that follow from the case's id alone, for splitting and sampling cases
    "response_seconds": "double",
    "confidence": "double",
    "hour": "tinyint",  # in the audit's zone
    "day_position": "integer",  # 1 for the reviewer's first decision of the day
    "advice_shown": "boolean",
    "tone_words": "integer",  # null where there is no text
    "tone_known": "integer",
    "traceable": "boolean",  # false without consent or after a withdrawal: keep the row out of time-of-day analyses
}
#: Numeric columns of `judgements` that are null unless mapped and permitted. One more needs only its name here.
TRACES = ("response_seconds", "confidence", "hour", "day_position")
_STALE = "Its source is gone or blocked, so it cannot be read again"


@dataclass(frozen=True)
class Selected:
    design: Design
    censuses: Mapping[str, Census]
    features: tuple[Feature, ...]  # each that is not left out is the column f0, f1... by its place here
    ratings: RatingsWindow | None


def find_repeated(warehouse: Warehouse, kind: SourceKind) -> bool:
    """Note the keys with several versions, once for any number of windows. Returns whether there are any."""
    warehouse.add_columns(f"{kind}_versions", stored_types(fields_of(warehouse.settings, kind)))
    if not (key := key_of(warehouse.settings, kind)):
        return False
    return note_repeated(warehouse.con, f"_repeated_{kind}", f"live_{kind}", key)


def find_all_repeated(warehouse: Warehouse) -> dict[SourceKind, bool]:
    return {kind: find_repeated(warehouse, kind) for kind in kinds_of(warehouse.settings)}


def select_current(warehouse: Warehouse, kind: SourceKind, window: Window | None, *, repeats: bool) -> None:
    key, updated = key_of(warehouse.settings, kind), warehouse.settings.columns.updated_at is not None
    shape = {"key": key, "updated": updated, "outcomes": outcomes_in(fields_of(warehouse.settings, kind))}
    sql.execute(warehouse.con, "warehouse/window/current", kind=kind, repeats=repeats, window=window, **shape)


def select_window(
    warehouse: Warehouse, window: Window | None, repeats: Mapping[SourceKind, bool], *, identify: bool = False
) -> Selected:
    """`window` is None for all rows; `repeats` comes from `find_repeated`; `identify` adds where each row came from."""
    con, settings = warehouse.con, warehouse.settings
    if settings.cases_repeat:  # grouping by case needs room beside the rows, or every query spills
        con.execute("set memory_limit = '1500MB'")
    for kind in kinds_of(settings):
        select_current(warehouse, kind, window if kind == "decisions" else None, repeats=repeats[kind])
    censuses = {name: take_census(con, "current_decisions", name, column) for name, column in settings.groups.items()}
    coder = _Coder(con, settings)
    coder.code_roles()
    if identify:
        coder.code_identity()
    coder.code_behaviour()
    for index, census in enumerate(censuses.values()):
        groups = list(census.sizes)
        codes = {spelling: groups.index(group) for spelling, group in census.group_of.items()}
        coder.look_up(f"g{index}", census.spelling, codes, pl.Int16())
    features = coder.code_features()
    observed_when = tuple(
        sorted({i for name in settings.outcome_observed_when if (i := settings.class_index(name)) is not None})
    )
    ratings = RatingsWindow(con, settings, settings.layout) if settings.layout else None
    coder.values |= ratings.values() if ratings else {}
    unmapped = {name: type_ for name, type_ in _COLUMNS.items() if name not in coder.values}
    sql.execute(
        con,
        "warehouse/window/judgements",
        values=coder.values,
        lookups=coder.lookups,
        late_outcomes=settings.sources.outcomes is not None,
        observed_when=observed_when,
        unmapped=unmapped,
        rated=key_of(settings, "outcomes") if ratings else None,
    )
    design = _design(con, settings, censuses, observed_when)
    return Selected(ratings.select(design, coder.values, unmapped) if ratings else design, censuses, features, ratings)


class _Coder:
    """Collects one SQL expression for each column of `judgements`, and the small tables that they join."""

    def __init__(self, con: sql.Connection, settings: Settings) -> None:
        self._con, self._settings = con, settings
        self.values: dict[str, str] = {}
        self.lookups: dict[str, str] = {}

    def look_up(self, name: str, spelling: str, codes: Mapping[str, int | None], dtype: pl.DataType) -> None:
        table = pl.DataFrame(
            {"spelling": list(codes), "code": list(codes.values())}, {"spelling": pl.String(), "code": dtype}
        )
        sql.store(self._con, f"_{name}_codes", table)
        self.lookups[f"_{name}_codes"] = spelling
        self.values[name] = f"_{name}_codes.code"

    def code_roles(self) -> None:
        columns = self._settings.columns
        if columns.decided_at:
            self.values["day"] = "local_day(d.decided_at, d.decided_at_utc)"
        if self._settings.cases_repeat:
            self.values["case_id"] = "d.case_id"
        if columns.model_version:
            self.values["model_version"] = "d.model_version"
        if columns.reviewer:
            found = self._con.sql(
                "select distinct reviewer from current_decisions where reviewer is not null"
            ).fetchall()
            self.look_up("reviewer", "d.reviewer", {row[0]: code for code, row in enumerate(found)}, pl.Int32())
        for role, column in columns.mapped().items():
            if isinstance(column, LabelColumn) and not self._settings.layout:
                self._code_label(role, column)
        for subject, role in SCORE_ROLES.items():
            if score := columns.score_of(subject):
                self.values[f"{subject}_score"] = f"d.{role}"
                if columns.derives(subject):
                    self.values[subject] = self._derived(role, score)

    def code_identity(self) -> None:
        columns = self._settings.columns
        named = columns.reviewer and self._settings.scope.allows("per_reviewer")
        self.values |= {
            "load_id": "d.load_id",
            "position": "d.position",
            "logged_case": "d.case_id" if columns.case_id else "null::varchar",
            "pseudonym": "d.reviewer" if named else "null::varchar",
        }

    def code_features(self) -> tuple[Feature, ...]:
        if self._settings.columns.case_id and self._settings.scope.allows("patterns"):
            self.values["draw"] = "(md5_number(d.case_id) >> 75)::bigint"  # md5_number_lower is four times slower
        features = tuple(read_features(self._con, self._settings))
        for index, feature in enumerate(features):
            if feature.value and feature.codes:
                self.look_up(f"f{index}", feature.value, feature.codes, pl.Int16())
            elif feature.value:
                self.values[f"f{index}"] = feature.value
        return features

    def code_behaviour(self) -> None:
        self.values["traceable"] = "d.untraced is not true"
        if self._settings.needs_consent:
            self.values["traceable"] += " and d.consent is true"
        columns, traceable = self._settings.columns, self.values["traceable"]
        if scores_tone(self._settings) and "tone" in self._con.table("current_decisions").columns:
            for name in ("tone", "tone_words", "tone_known"):
                self.values[name] = f"(case when {traceable} then d.{name} end)"
        if columns.advice_shown:
            self.values["advice_shown"] = "d.advice_shown"
        if not self._settings.scope.allows("traces"):
            return
        if columns.response_seconds:
            self.values["response_seconds"] = (
                f"(case when {traceable} and d.response_seconds >= 0 then d.response_seconds end)"
            )
        if columns.confidence:
            self.values["confidence"] = f"(case when {traceable} then d.confidence end)"
        if columns.decided_at and columns.decides("human"):
            self._code_time_of_day(traceable)

    def _code_time_of_day(self, traceable: str) -> None:
        """A date with no time is stored as midnight, so a time of exactly midnight counts as none."""
        timed = f"{traceable} and d.decided_at <> d.decided_at::date"
        if not self._con.sql(f"from current_decisions as d where {timed} limit 1").fetchall():
            return
        local = "local_time(d.decided_at, d.decided_at_utc)"
        if self._settings.timezone != "UTC":
            timed += f" and {local}::time <> time '00:00'"
        self.values["hour"] = f"(case when {timed} then hour({local}) end)::tinyint"
        if self._settings.columns.reviewer and not self._settings.layout:
            counted = f"{timed} and d.reviewer is not null and {self.values['human']} is not null"
            day = f"case when {counted} then {self.values['day']} end"
            moment = "in_utc(d.decided_at, d.decided_at_utc)"
            # Decisions at the same moment share a position, so that the order of rows cannot matter.
            rank = f"rank() over (partition by {self.values['reviewer']}, {day} order by {moment})"
            self.values["day_position"] = f"(case when {counted} then {rank} end)::integer"

    def _code_label(self, role: str, column: LabelColumn) -> None:
        late = role == "outcome" and self._settings.sources.outcomes is not None
        found = spellings(self._con, "current_decisions", role) | (
            spellings(self._con, "current_outcomes", role) if late else {}
        )
        vocabulary = Vocabulary(self._settings.class_names, column)
        codes = {spelling: vocabulary.meaning(spelling) for spelling in found}
        if unknown := [spelling for spelling, code in codes.items() if code == UNRECOGNISED]:
            raise SettingsError(
                f"columns.{role}: the warehouse holds the label '{unknown[0]}', which is no longer a class. {_STALE}. "
                "List the label under this column's `values` or `missing`."
            )
        self.look_up(role, "coalesce(_late_outcome, d.outcome)" if late else f"d.{role}", codes, pl.Int8())

    def _derived(self, role: str, score: ScoreColumn) -> str:
        positive = self._settings.positive_index
        assert positive is not None
        test = f"d.{role} {'>' if score.at_least is None else '>='} '{score.threshold!r}'::double"
        return f"(case when {test} then {positive} when not {test} then {1 - positive} end)::tinyint"


def _design(
    con: sql.Connection, settings: Settings, censuses: Mapping[str, Census], observed_when: tuple[int, ...]
) -> Design:
    columns = settings.columns
    favourable = settings.class_index(settings.favourable)
    return Design(
        classes=settings.class_names,
        positive=settings.positive_index,
        favourable=favourable,
        deciders=tuple(subject for subject in SCORE_ROLES if columns.decides(subject)),
        has_outcome=columns.outcome is not None,
        scores={
            subject: _score(con, subject, score, columns.derives(subject))
            for subject in SCORE_ROLES
            if (score := columns.score_of(subject))
        },
        attributes=tuple(Attribute(name, tuple(census.sizes)) for name, census in censuses.items()),
        cases_repeat=settings.cases_repeat,
        has_reviewer=columns.reviewer is not None,
        outcome_observed_when=observed_when,
        traces=settings.scope.allows("traces"),
        influence=settings.scope.allows("influence"),
        randomised=columns.advice_shown is not None and columns.advice_shown.randomised,
        min_group=settings.min_group,
        tone=(settings.tone.model or "") if scores_tone(settings) else None,
        limits=settings.limits_in_force,
    )


def _score(con: sql.Connection, subject: str, column: ScoreColumn, derives: bool) -> Score:
    [(least, most)] = con.sql(f"select min({subject}_score), max({subject}_score) from judgements").fetchall()
    if least is None:
        least, most = column.bounds or (0.0, 1.0)
    low, high = column.bounds or ((0.0, 1.0) if least >= 0 and most <= 1 else (least, most))
    if least < low or most > high:
        raise SettingsError(
            f"columns.{SCORE_ROLES[subject]}: the warehouse holds a score outside `range`. {_STALE}. Widen the range."
        )
    implied = (low, high) == (0, 1) or column.range == (0, 100)
    probability = implied if column.probability is None else column.probability
    return Score(low, high, probability, column.threshold if derives else None, column.above is None)
