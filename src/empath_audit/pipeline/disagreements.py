"""Writes the judgements that have just been counted into the data set."""

from collections.abc import Iterable, Sequence

from empath_audit import sql
from empath_audit.analyses.patterns.rules import Pattern, Search, Variable
from empath_audit.analyses.patterns.variables import uncertainty_sql, variables_of
from empath_audit.analyses.patterns.wording import label
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.periods import Window
from empath_audit.warehouse.disagreements.table import BEHAVIOUR, FEATURE, GROUP, NUMBER, define
from empath_audit.warehouse.publications import Due
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import Selected
from empath_audit.warehouse.window.multipliers import multiplier_of


def keeps(warehouse: Warehouse, due: Due) -> bool:
    """Each kind of period covers every day, so one kind is enough."""
    return due.period.kind == warehouse.settings.periods[0]


def keep(warehouse: Warehouse, window: Window | None, selected: Selected, search: Search | None) -> None:
    """Replace these days' rows with `judgements`, which must have been selected with `identify`."""
    con, design = warehouse.con, selected.design
    categories = {GROUP + own.name: (f"g{index}", own.groups) for index, own in enumerate(design.attributes)}
    numbers = {}
    for index, feature in enumerate(selected.features):
        if feature.categories:
            categories[FEATURE + feature.name] = (f"f{index}", feature.categories)
        elif feature.value:
            numbers[NUMBER + feature.name] = f"f{index}"
    if uncertainty := uncertainty_sql(design):
        numbers["uncertainty"] = uncertainty
    if multiplier := multiplier_of(warehouse.settings):
        numbers[multiplier] = sql.quote_name(multiplier)
    variables = variables_of(warehouse.settings, design, selected.features)
    define(warehouse)
    with warehouse.transaction():
        if window:
            con.execute("delete from disagreement_rows where day >= ? and day < ?", [window.start, window.end])
        sql.execute(
            con,
            "pipeline/disagreement_rows",
            classes=design.classes,
            favourable=design.favourables,
            categories=categories,
            numbers=numbers,
            patterns=_tests(search.patterns, variables) if search and search.kinds else {},
        )
    define(warehouse)


def partly_expired(warehouse: Warehouse, due: Iterable[Due]) -> list[Due]:
    """A period that retention has begun on is never counted again, but its remaining rows can still change."""
    before = read_tombstones(warehouse.settings).before
    return [item for item in due if before and keeps(warehouse, item) and item.period.start < before <= item.through]


def _tests(patterns: Sequence[Pattern], variables: Sequence[Variable]) -> dict[str, list[tuple[str, list[str]]]]:
    """By the column that lists it, each pattern's name and the test of each of its conditions."""
    tests: dict[str, list[tuple[str, list[str]]]] = {"case_patterns": [], "trace_patterns": []}
    for pattern in patterns:
        traced = any(condition.feature in BEHAVIOUR for condition in pattern.conditions)
        tests["trace_patterns" if traced else "case_patterns"].append(
            (label(pattern.kind, pattern.conditions), [condition.sql(variables) for condition in pattern.conditions])
        )
    return tests
