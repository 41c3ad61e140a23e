"""Turns the current versions in a window into the coded table `judgements`, under today's settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import polars as pl

from empath_audit import sql
from empath_audit.errors import SettingsError
from empath_audit.ingest.fields import (
    CHALLENGER,
    SourceKind,
    fields_of,
    key_of,
    outcomes_in,
    stage_fields,
    stored_types,
)
from empath_audit.ingest.inputs import kinds_of
from empath_audit.ingest.pseudonyms import pseudonym
from empath_audit.ingest.staging.repeated import note_repeated
from empath_audit.ingest.staging.spellings import spellings
from empath_audit.metrics.design import Attribute, Design, FunnelStage, Score
from empath_audit.periods import Window
from empath_audit.settings.columns import SCORE_ROLES, LabelColumn, ScoreColumn
from empath_audit.settings.labels import UNRECOGNISED, Vocabulary, synonyms
from empath_audit.settings.model import Settings
from empath_audit.settings.sections.referral import RouteColumn
from empath_audit.text import fold
from empath_audit.warehouse.answers.filling import fill_references
from empath_audit.warehouse.answers.form import counting
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.tone import scores_tone
from empath_audit.warehouse.window.challengers import code_challengers
from empath_audit.warehouse.window.consequences import without_consequences
from empath_audit.warehouse.window.features import Feature, read_features
from empath_audit.warehouse.window.groups import Census, take_census
from empath_audit.warehouse.window.labels import with_labels
from empath_audit.warehouse.window.maturity import LogEnd, find_log_end
from empath_audit.warehouse.window.multipliers import apply_multiplier
from empath_audit.warehouse.window.places import store_names
from empath_audit.warehouse.window.probabilities import probability_columns, probable_attributes
from empath_audit.warehouse.window.ratings import RatingsWindow, show_as_judgements

#: Numeric columns of `judgements` that are null unless mapped and permitted.
TRACES = ("response_seconds", "confidence", "hour", "day_position")
Item = TypeVar("Item")
_STALE = "Its source is gone or blocked, so it cannot be read again"


@dataclass(frozen=True)
class Selected:
    design: Design
    censuses: Mapping[str, Census]
    features: tuple[Feature, ...]  # each that is not left out is the column f0, f1... by its place here
    ratings: RatingsWindow | None
    factors: tuple[Feature, ...] = ()  # likewise x0, x1...
    log_end: LogEnd | None = None  # with `outcome_matures_after`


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
    warehouse: Warehouse,
    window: Window | None,
    repeats: Mapping[SourceKind, bool],
    *,
    identify: bool = False,
    texts: str | None = None,
) -> Selected:
    """`window` is None for all rows; `repeats` comes from `find_repeated`; `identify` adds where each row came from.

    `texts` keeps only the ratings of texts of that origin.
    """
    con, settings = warehouse.con, warehouse.settings
    cases_repeat = settings.cases_repeat or bool(settings.reviewer_columns)
    if cases_repeat and not settings.memory:  # grouping by case needs room beside the rows, or every query spills
        con.execute("set memory_limit = '1500MB'")
    log_end = find_log_end(warehouse, repeats=repeats["decisions"])
    for kind in kinds_of(settings):
        select_current(warehouse, kind, window if kind == "decisions" else None, repeats=repeats[kind])
    apply_multiplier(con, settings)
    censuses = {
        name: take_census(con, "current_decisions", name, own) for name, own in settings.observed_groups.items()
    }
    labels = [] if settings.layout else _code_labels(con, settings)
    if settings.reviewer_columns:
        _split_by_reviewer(con, settings)
    strata = {own.name: take_census(con, "current_decisions", own.name, own, "strata") for own in settings.strata}
    features = read_features(con, settings, settings.searched_features)
    factors = read_features(con, settings, settings.factors, "factor")
    categories, numbers = {}, {}
    for name, census in (*_numbered("g", censuses.values()), *_numbered("s", strata.values())):
        groups = list(census.sizes)
        _store_codes(con, name, {own: groups.index(group) for own, group in census.group_of.items()}, pl.Int16())
        categories[name] = census.spelling
    for name, feature in (*_numbered("f", features), *_numbered("x", factors)):
        if feature.value and feature.codes:
            _store_codes(con, name, feature.codes, pl.Int16())
            categories[name] = feature.value
        elif feature.value:
            numbers[name] = feature.value
    observed_when = tuple(
        sorted({i for name in settings.outcome_observed_when if (i := settings.class_index(name)) is not None})
    )
    ratings = RatingsWindow(con, settings, settings.layout) if settings.layout else None
    columns = settings.columns
    traced = settings.scope.allows("traces") and columns.decided_at and columns.decides("human")
    sql.execute(
        con,
        "warehouse/window/coded",
        settings=settings,
        identify=identify,
        labels=labels,
        reviewer_names=_reviewer_names(settings),
        scores={subject: role for subject, role in SCORE_ROLES.items() if columns.score_of(subject)},
        derived=[subject for subject in SCORE_ROLES if columns.derives(subject)],
        categories=categories,
        named=store_names(con, settings),
        numbers=numbers | probability_columns(settings),
        toned=scores_tone(settings) and "tone" in con.table("current_decisions").columns,
        timed=traced and sql.fetch(con, "warehouse/window/timed", settings=settings),
        constructs=ratings.keys if ratings else (),
        outcome_key=key_of(settings, "outcomes"),
        observed_when=observed_when,
        mature_through=log_end and log_end.mature_through,
        routes=_automatic_routes(warehouse),
        stages=_code_stages(con, settings),
        challengers=code_challengers(con, settings),
        sampled=bool(counting(settings)),
    )
    fill_references(warehouse)
    features = without_consequences(con, features)
    show_as_judgements(con, "_judgements")
    design = _design(con, settings, censuses, observed_when, cases_repeat=cases_repeat)
    design = replace(
        design,
        strata=tuple(Attribute(name, tuple(census.sizes)) for name, census in strata.items()),
        factors=tuple(factor.name for factor in factors),
    )
    design = with_labels(con, ratings.select(design, texts) if ratings else design)
    return Selected(design, censuses, features, ratings, factors, log_end)


def _numbered(prefix: str, items: Iterable[Item]) -> list[tuple[str, Item]]:
    return [(f"{prefix}{index}", item) for index, item in enumerate(items)]


def _automatic_routes(warehouse: Warehouse) -> tuple[str, list[str]] | None:
    """The stored column that says that no person saw a case, and its values that do. None without such a column."""
    if not isinstance(route := warehouse.settings.automatic, RouteColumn):
        return None
    if route.is_reviewer(warehouse.settings.columns):  # a pseudonym cannot be folded, so the usual cases are tried
        spelt = {own for value in route.values for own in (value, value.lower(), value.upper(), value.title())}
        return "reviewer", [own and pseudonym(warehouse.secret, own) for own in sorted(spelt)]
    found, wanted = (
        spellings(warehouse.con, "current_decisions", "route"),
        synonyms(route.values) - set(map(fold, route.missing)),
    )
    return "route", [own for own in dict.fromkeys(("", *found)) if fold(own) in wanted]


def _split_by_reviewer(con: sql.Connection, settings: Settings) -> None:
    fields = [field for field in fields_of(settings, "decisions") if field.role not in ("count", CHALLENGER)]
    content = list(stored_types(fields))
    shape = {"keyed": bool(settings.columns.case_id), "counted": bool(settings.columns.count), "content": content}
    sql.execute(con, "warehouse/window/by_reviewer", roles=list(settings.columns.humans), **shape)


def _reviewer_names(settings: Settings) -> Sequence[str]:
    """Where each reviewer has a column, its name stands for them: in a wide log of ratings, the first construct's."""
    if (layout := settings.layout) is None:
        return settings.reviewer_columns
    humans = [slot.column.name for slot in layout.slots if slot.role == "human"]
    return humans[: layout.humans_per_row] if layout.humans_per_row > 1 else ()


def _store_codes(con: sql.Connection, name: str, codes: Mapping[str, int | None], dtype: pl.DataType) -> None:
    table = pl.DataFrame(list(codes.items()), {"spelling": pl.String(), "code": dtype}, orient="row")
    sql.store(con, f"_{name}_codes", table)


def _code_labels(con: sql.Connection, settings: Settings) -> list[str]:
    """Store the class of each spelling, for every column that holds labels. Returns their roles."""
    labels = {role: own for role, own in settings.columns.mapped().items() if isinstance(own, LabelColumn)}
    for role, column in labels.items():
        found = spellings(con, "current_decisions", role)
        if role == "outcome" and settings.sources.outcomes is not None:
            found |= spellings(con, "current_outcomes", role)
        _store_codes(con, role, _classes_of(found, settings, column, settings.columns.place_of(role)), pl.Int8())
    return [role for role in labels if role == "human" or role not in settings.columns.humans]


def _code_stages(con: sql.Connection, settings: Settings) -> dict[str, str]:
    """Likewise for the stages. Returns the stored column of stage_0, stage_1..."""
    stored = {}
    for index, (stage, field) in enumerate(zip(settings.stages, stage_fields(settings), strict=True)):
        found = spellings(con, "current_decisions", sql.quote_name(field.stored))
        _store_codes(con, f"stage_{index}", _classes_of(found, settings, stage.decision, field.place), pl.Int8())
        stored[f"stage_{index}"] = field.stored
    return stored


def _classes_of(found: Iterable[str], settings: Settings, column: LabelColumn, place: str) -> dict[str, int | None]:
    vocabulary = Vocabulary(settings.class_names, column)
    codes = {spelling: vocabulary.meaning(spelling) for spelling in found}
    if unknown := [spelling for spelling, code in codes.items() if code == UNRECOGNISED]:
        raise SettingsError(
            f"{place}: the warehouse holds the label '{unknown[0]}', which is no longer a class. {_STALE}. List the "
            "label under this column's `values` or `missing`."
        )
    return codes


def _design(
    con: sql.Connection,
    settings: Settings,
    censuses: Mapping[str, Census],
    observed_when: tuple[int, ...],
    *,
    cases_repeat: bool,
) -> Design:
    columns = settings.columns
    favourable = settings.favourable_indexes
    return Design(
        classes=settings.class_names,
        positive=settings.positive_index,
        favourable=favourable if len(favourable) > 1 else next(iter(favourable), None),
        deciders=tuple(subject for subject in SCORE_ROLES if columns.decides(subject)),
        has_outcome=columns.outcome is not None,
        scores={
            subject: _score(con, subject, score, columns.derives(subject))
            for subject in SCORE_ROLES
            if (score := columns.score_of(subject))
        },
        attributes=tuple(
            Attribute(name, tuple(census.sizes), settings.groups[name].reference_group)
            for name, census in censuses.items()
        ),
        cases_repeat=cases_repeat,
        has_reviewer=columns.reviewer is not None or bool(settings.reviewer_columns),
        outcome_observed_when=observed_when,
        traces=settings.scope.allows("traces"),
        influence=settings.scope.allows("influence"),
        randomised=columns.advice_shown is not None and columns.advice_shown.randomised,
        min_group=settings.min_group,
        tone=(settings.tone.model or "") if scores_tone(settings) else None,
        limits=settings.limits_in_force,
        stated_limits=settings.stated_limits,
        automatic=settings.automatic is not None,
        stages=tuple(FunnelStage(stage.name, stage.by) for stage in settings.stages),
        labelled=settings.labelled,
        weighted=columns.weight is not None,
        counted=columns.count is not None,
        matures_after=settings.outcome_matures_after,
        probable=probable_attributes(settings),
        challengers=tuple(settings.challengers),
    )


def _score(con: sql.Connection, subject: str, column: ScoreColumn, derives: bool) -> Score:
    [(_, least, most)] = sql.fetch(con, "warehouse/counts/score_range", source="judgements", score=f"{subject}_score")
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
