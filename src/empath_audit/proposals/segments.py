"""The confirmed patterns as segments, which a policy can test when the model decides."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any

import polars as pl

from empath_audit import sql
from empath_audit.analyses.patterns.rules import Condition, Search
from empath_audit.analyses.patterns.wording import segment as in_words
from empath_audit.periods import Window
from empath_audit.proposals.log_columns import spec_of
from empath_audit.settings.model import Settings
from empath_audit.text import fold_name
from empath_audit.warehouse.disagreements.table import FEATURE, GROUP
from empath_audit.warehouse.store import Warehouse

MOST = 12
REST = "the rest"
_MOST_READ = 120
_ALIKE = 0.8  # two segments are one if this share of the rows in either is in both


@dataclass(frozen=True)
class Segment:
    name: str
    confirmed_through: date  # the last day of the period that confirmed it
    protected: bool
    tests: tuple[Condition, ...]  # on the columns of the disagreement data set
    conditions: tuple[dict[str, Any], ...]  # the same on a log, for `log_columns.meets`

    def holds(self) -> pl.Expr:
        return pl.all_horizontal(own.expression() for own in self.tests).alias(self.name)


def keep_patterns(warehouse: Warehouse, window: Window, search: Search | None) -> None:
    con = warehouse.con
    with warehouse.transaction():
        con.execute("delete from confirmed_patterns where last_day >= ? and first_day < ?", [window.start, window.end])
        for rank, pattern in enumerate(search.patterns if search else ()):
            conditions = json.dumps([asdict(own) for own in pattern.conditions])
            warehouse.insert(
                "confirmed_patterns",
                {"first_day": window.start, "last_day": window.last, "rank": rank, "conditions": conditions},
            )


def stored_rule(conditions: str) -> list[Condition]:
    """From `confirmed_patterns`."""
    return [Condition(**own) for own in json.loads(conditions)]


def read_segments(warehouse: Warehouse, window: Window) -> list[Segment]:
    """Latest and best first, without those that test a trace, the tone, or a column that is no longer mapped."""
    settings = warehouse.settings
    stored = sql.fetch(warehouse.con, "proposals/patterns", {"start": window.start, "end": window.end})
    found = [segment_of(settings, stored_rule(rule), day) for day, rule in stored]
    return [own for own in found if own] if settings.scope.allows("patterns") else []


def segment_of(settings: Settings, conditions: Sequence[Condition], confirmed_through: date) -> Segment | None:
    sources = [source for own in conditions if (source := _source(settings, own))]
    if len(sources) < len(conditions):
        return None
    guarded = {fold_name(column.name) for column in settings.observed_groups.values()}
    pairs = list(zip(conditions, sources, strict=True))
    return Segment(
        in_words(conditions),
        confirmed_through,
        any(fold_name(logged["column"]) in guarded for _, logged in sources),
        tuple(replace(own, feature=stored) for own, (stored, _) in pairs),
        tuple(asdict(own) | logged for own, (_, logged) in pairs),
    )


def _source(settings: Settings, condition: Condition) -> tuple[str, dict[str, Any]] | None:
    """The column of the data set that a condition tests, and how to read the same from a log."""
    name, score = condition.feature, settings.columns.score
    if name in settings.observed_groups and isinstance(condition.value, str):
        return GROUP + name, spec_of(settings.groups[name], settings) | {"group": True}
    for feature in settings.searched_features:
        if feature.name == name:
            return FEATURE + name, spec_of(feature, settings)
    if name == "uncertainty" and score:
        return name, spec_of(score, settings) | {"range": list(score.bounds or (0, 1))}
    return None


def for_policies(segments: Sequence[Segment], settings: Settings) -> list[Segment]:
    return [own for own in segments if settings.learning.protected_inputs or not own.protected]


def distinct(segments: Sequence[Segment], rows: pl.DataFrame) -> list[Segment]:
    """Smallest first, so that a broad one hides no narrow one.

    Periods confirm one pattern again and again, with slightly different cuts: the first is kept. Of a segment and its
    opposite, the smaller is.
    """
    named: dict[str, Segment] = {}
    for segment in segments:
        named.setdefault(segment.name, segment)
    kept: list[tuple[Segment, pl.Series]] = []
    for segment in list(named.values())[:_MOST_READ]:
        inside = rows.select(segment.holds()).to_series()
        if not inside.any() or inside.all() or any(_alike(inside, other) for _, other in kept):
            continue
        opposite = next((place for place, (_, other) in enumerate(kept) if _alike(inside, ~other)), None)
        if opposite is None:
            kept.append((segment, inside))
        elif inside.sum() < kept[opposite][1].sum():
            kept[opposite] = segment, inside
    return [segment for segment, _ in sorted(kept[:MOST], key=lambda own: int(own[1].sum()))]


def _alike(one: pl.Series, other: pl.Series) -> bool:
    """The rows outside count too, or any two broad segments would be alike."""
    return all(int((a & b).sum()) >= _ALIKE * int((a | b).sum()) for a, b in ((one, other), (~one, ~other)))


def first_met(segments: Sequence[Segment]) -> pl.Expr:
    """The name of the first segment that a row lies in."""
    return pl.coalesce(*(pl.when(own.holds()).then(pl.lit(own.name)) for own in segments), pl.lit(REST))
