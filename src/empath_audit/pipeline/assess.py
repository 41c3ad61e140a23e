"""From stored rows to a report's content, in two steps: only the first needs the warehouse."""

from dataclasses import dataclass, replace
from datetime import date

import polars as pl

from empath_audit.analyses.patterns.rules import Search
from empath_audit.analyses.patterns.search import search
from empath_audit.analyses.ratings import counting as rating_counts
from empath_audit.analyses.ratings.figures import with_ratings
from empath_audit.analyses.run import analyse
from empath_audit.analyses.thresholds.fit import study_thresholds
from empath_audit.analyses.thresholds.study import Study
from empath_audit.analyses.tone.figures import ToneCounts, count_tone, tone_figures
from empath_audit.analyses.traces.counting import TraceCounts, count_traces
from empath_audit.analyses.traces.figures import trace_figures
from empath_audit.analyses.trends.daily import DAILY, count_days
from empath_audit.ingest.accounting import Accounting
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.inputs import Fingerprints
from empath_audit.metrics.counts import Counts
from empath_audit.metrics.design import Design
from empath_audit.periods import Window
from empath_audit.pipeline.disagreements import keep
from empath_audit.proposals.segments import keep_patterns
from empath_audit.reports.content import ReportInput
from empath_audit.settings.mapping import mapping_of
from empath_audit.settings.model import Settings
from empath_audit.version import __version__
from empath_audit.warehouse.counts.tables import count
from empath_audit.warehouse.ledger import account
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import select_window
from empath_audit.warehouse.window.ratings import Screen


@dataclass(frozen=True)
class Counted:
    settings: Settings
    design: Design
    counts: Counts
    accounting: Accounting
    first_day: date | None
    last_day: date | None
    daily: pl.DataFrame
    traces: TraceCounts
    tone: ToneCounts | None
    patterns: Search | None = None
    thresholds: Study | None = None
    screens: tuple[Screen, ...] = ()
    ratings: rating_counts.RatingCounts | None = None


def count_window(
    warehouse: Warehouse,
    window: Window | None,
    fingerprints: Fingerprints,
    repeats: dict[SourceKind, bool],
    *,
    keep_rows: bool = False,
) -> Counted:
    """`keep_rows` also writes these judgements into the disagreement data set."""
    selected = select_window(warehouse, window, repeats, identify=keep_rows)
    accounting = account(warehouse, window, selected.censuses, fingerprints.by_kind, fingerprints.sides)
    [(first_day, last_day)] = warehouse.con.sql("select min(day), max(day) from judgements").fetchall()
    counts = count(warehouse.con, selected.design)
    screens = selected.ratings.screens(selected.design, counts) if selected.ratings else ()
    accounting = replace(accounting, totals=selected.ratings.total_checks() if selected.ratings else ())
    # Days by group serve alerts only, which a one-off audit has none of.
    watched = selected.design if window else replace(selected.design, attributes=())
    daily = count_days(warehouse.con, watched) if first_day else DAILY.to_frame()
    tone = count_tone(warehouse.con, selected.design, counts)
    patterns = search(warehouse.con, warehouse.settings, selected.design, selected.features, counts)
    if keep_rows:
        keep(warehouse, window, selected, patterns)
    if keep_rows and window:
        keep_patterns(warehouse, window, patterns)
    traces = count_traces(warehouse.con, warehouse.settings, selected.design, counts)
    return Counted(
        warehouse.settings,
        selected.design,
        counts,
        accounting,
        first_day,
        last_day,
        daily,
        traces,
        tone,
        patterns=patterns,
        thresholds=study_thresholds(warehouse.con, warehouse.settings, selected.design.attributes),
        screens=screens,
        ratings=rating_counts.count(warehouse.con, selected.design),
    )


def derive(counted: Counted) -> ReportInput:
    settings = counted.settings
    content = ReportInput(
        system=settings.system,
        design=counted.design,
        analysis=analyse(
            counted.design,
            counted.counts,
            [
                *trace_figures(counted.design, counted.counts, counted.traces),
                *tone_figures(counted.design, counted.tone),
            ],
        ),
        accounting=counted.accounting,
        timezone=settings.timezone,
        version=__version__,
        settings_hash=settings.hash,
        columns=mapping_of(settings),
        query=settings.sources.decisions.query,
        first_day=counted.first_day,
        last_day=counted.last_day,
        synthetic=settings.synthetic,
        daily=counted.daily,
        patterns=counted.patterns,
        thresholds=counted.thresholds,
    )
    screened = [
        analyse(screen.design, screen.counts).figures.with_columns(construct=pl.lit(screen.construct))
        for screen in counted.screens
    ]
    analysis = replace(content.analysis, figures=pl.concat([content.analysis.figures, *screened]))
    return replace(content, analysis=with_ratings(analysis, counted.design, counted.ratings))
