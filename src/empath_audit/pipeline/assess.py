"""From stored rows to a report's content, in two steps: only the first needs the warehouse."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Any

import polars as pl

from empath_audit.analyses.by_texts import POOLED, with_parts
from empath_audit.analyses.run import analyse, count_each, count_samples
from empath_audit.analyses.seam import Counting
from empath_audit.analyses.trends.daily import Days
from empath_audit.ingest.accounting import Accounting
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.inputs import Fingerprints
from empath_audit.metrics.counts import Counts
from empath_audit.metrics.design import Design
from empath_audit.periods import Window
from empath_audit.pipeline.disagreements import keep
from empath_audit.proposals.segments import keep_patterns
from empath_audit.reports.content import ReportInput
from empath_audit.reports.limits.claims import unclaimed
from empath_audit.settings.mapping import mapping_of
from empath_audit.settings.model import Settings
from empath_audit.settings.scales import ORIGINS
from empath_audit.version import __version__
from empath_audit.warehouse.answers.filling import with_answers
from empath_audit.warehouse.counts.tables import count
from empath_audit.warehouse.doubts.multipliers import multiplier_doubts
from empath_audit.warehouse.doubts.not_given import not_given
from empath_audit.warehouse.doubts.pending import find_waiting
from empath_audit.warehouse.doubts.placeholders import much_clipped, placeholders
from empath_audit.warehouse.doubts.reviewers import dropped_reviewers
from empath_audit.warehouse.doubts.scores import earlier_scores, score_doubts
from empath_audit.warehouse.history import history_warnings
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
    own: dict[str, Any]  # each analysis's own counts
    screens: tuple[Screen, ...]
    #: With `text_origin`, the same for the texts of each origin that has any.
    parts: dict[str, "Counted"] = field(default_factory=dict, kw_only=True)

    @property
    def daily(self) -> pl.DataFrame:
        days: Days = self.own.get("trends", Days())
        return days.counts


def count_window(
    warehouse: Warehouse,
    window: Window | None,
    fingerprints: Fingerprints,
    repeats: dict[SourceKind, bool],
    *,
    keep_rows: bool = False,
) -> Counted:
    """`keep_rows` also writes these judgements into the disagreement data set."""
    count_texts = partial(_count_window, warehouse, window, fingerprints, repeats)
    parts = {origin: count_texts(texts=origin) for origin in ORIGINS if warehouse.settings.columns.text_origin}
    whole = count_texts(keep_rows=keep_rows)  # last, so that its rows stay selected
    return replace(whole, parts={origin: parts[origin] for origin in whole.design.origins})


def _count_window(
    warehouse: Warehouse,
    window: Window | None,
    fingerprints: Fingerprints,
    repeats: dict[SourceKind, bool],
    *,
    keep_rows: bool = False,
    texts: str | None = None,
) -> Counted:
    earlier = earlier_scores(warehouse, window, repeats=repeats["decisions"])
    selected = select_window(warehouse, window, repeats, identify=keep_rows, texts=texts)
    accounting = account(warehouse, window, selected.censuses, fingerprints.by_kind, fingerprints.sides)
    accounting = replace(accounting, warnings=(*accounting.warnings, *history_warnings(warehouse, window, repeats)))
    accounting = with_answers(warehouse, accounting)
    [(first_day, last_day)] = warehouse.con.sql("select min(day), max(day) from judgements").fetchall()
    counts = count(warehouse.con, selected.design)
    screens = selected.ratings.screens(selected.design, counts) if selected.ratings else ()
    if selected.ratings:
        accounting = replace(accounting, totals=selected.ratings.total_checks(), clipped=selected.ratings.clipped())
    waiting = find_waiting(warehouse, window, selected, repeats=repeats["decisions"])
    settings, design = warehouse.settings, waiting.noted_in(selected.design)
    codes = list(placeholders(warehouse.con, settings, selected))
    accounting = accounting.doubting(
        [
            *dropped_reviewers(warehouse.con, settings, repeats=repeats["decisions"]),
            *multiplier_doubts(warehouse.con, settings, selected.censuses),
            *codes,
            *much_clipped(selected, accounting.clipped),
            *score_doubts(warehouse.con, settings, earlier, codes),
        ]
    )
    dated, one_off = first_day is not None, window is None
    counting = Counting(warehouse.con, settings, design, counts, selected.features, dated, one_off, selected.factors)
    own = count_each(replace(counting, waiting=waiting), POOLED if texts else ())
    counts, of_samples = count_samples(counting)
    if keep_rows:
        keep(warehouse, window, selected, own.get("patterns"))
    if keep_rows and window:
        keep_patterns(warehouse, window, own.get("patterns"))
    return Counted(settings, design, counts, accounting, first_day, last_day, own | of_samples, screens)


def derive(counted: Counted) -> ReportInput:
    settings, mapped = counted.settings, mapping_of(counted.settings)
    results = unclaimed(counted.design, analyse(counted.design, counted.counts, counted.own, counted.screens))
    return ReportInput(
        system=settings.system,
        design=counted.design,
        results=with_parts(results, {origin: derive(part).results for origin, part in counted.parts.items()}),
        accounting=counted.accounting.doubting([*not_given(counted.design, results.figures), *results.doubts]),
        timezone=settings.timezone,
        version=__version__,
        settings_hash=settings.hash,
        columns=tuple((role, column) for role, (column, *_) in mapped.items()),
        column_rules={role: tuple(rules) for role, (_, *rules) in mapped.items() if rules},
        query=settings.sources.decisions.query,
        first_day=counted.first_day,
        last_day=counted.last_day,
        synthetic=settings.synthetic,
    )
