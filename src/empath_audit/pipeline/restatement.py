"""What moved between two revisions of a period, and why."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from empath_audit import sql
from empath_audit.analyses.by_texts import ORIGIN
from empath_audit.governance.recounts import has_erasures
from empath_audit.ingest.fields import fields_of, key_of, outcomes_in, stored_types
from empath_audit.ingest.inputs import kinds_of
from empath_audit.metrics.results import FIGURES, IDENTITY, with_todays_columns
from empath_audit.periods import DAY
from empath_audit.pipeline.integrity.losses import loss_sentences
from empath_audit.prose import counted
from empath_audit.reports.content import Restatement
from empath_audit.settings.model import Settings
from empath_audit.version import __version__
from empath_audit.warehouse.answers.filling import changes_since
from empath_audit.warehouse.answers.standing import seen_in
from empath_audit.warehouse.publications import UNKNOWN_LOAD, Due, Revision, last_checks, was_mature_through
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.withdrawals import requests

_CAUSES = {
    "added": "Decisions that arrived late",
    "corrected": "Decisions that were corrected",
    "outcome": "Outcomes that arrived or changed",
    "withdrawn": "Decisions that their source, read again, now replaces, filters out or quarantines",
    "deleted": "Decisions that were deleted from their source",
    "requested": "Decisions that were withdrawn",
    "reverted": "Decisions that went back to another version, since theirs was deleted or withdrawn",
    "restored": "Decisions that were restored",
    "outcome_withdrawn": "Outcomes that were deleted or withdrawn",
}
_ERASED = "Data that has been erased since is left out."
_NAMED_SOURCES = 3


def reasons_since(warehouse: Warehouse, due: Due, previous: Revision) -> tuple[str, ...]:
    """Call it while the period's judgements are selected."""
    settings, window = warehouse.settings, due.window
    if previous.through_load == UNKNOWN_LOAD:
        return (
            f"The workspace was restored or rebuilt after r{previous.number}, so it cannot tell which rows changed.",
            *(() if previous.settings == settings.effective else ("Settings changed.",)),
            *(one.sentence for one in requests(warehouse) if one.stands and one.touches(window)),
            *loss_sentences(settings, window),
            *(_ERASED,) * has_erasures(warehouse.con, previous.figures_hash),
        )
    reasons = []
    if changed := list(_changed_keys(previous.settings, settings.effective)):
        reasons.append(f"Settings changed: {', '.join(changed)}.")
    if previous.version != __version__:
        reasons.append(_new_version(previous))
    if "outcome_matures_after" not in changed:
        reasons += _of_maturity(warehouse, due)
    reasons += [
        one.sentence for one in requests(warehouse) if one.load_id > previous.through_load and one.touches(window)
    ]
    # A column that the earlier revision did not map is blank in its versions, which is no correction of the log.
    fields = [f for f in fields_of(settings, "decisions") if f.role not in ("outcome", "updated_at")]
    said = [
        field
        for field in fields
        if not any(f"{key}.".startswith(f"{field.place}.") or field.place.startswith(f"{key}.") for key in changed)
    ]
    key = key_of(settings, "decisions")
    causes = sql.select(
        warehouse.con,
        "pipeline/causes",
        {"since": previous.through_load},
        window=window,
        key=key,
        case_key=key_of(settings, "outcomes"),
        outcomes=outcomes_in(fields_of(settings, "decisions")),
        kinds=kinds_of(settings),
        updated=settings.columns.updated_at is not None,
        said=[*key, *map(sql.quote_name, stored_types(said))],
    )
    for cause, n, sources in causes.iter_rows():
        more = f" and {len(sources) - _NAMED_SOURCES:,} more" if len(sources) > _NAMED_SOURCES else ""
        reasons.append(f"{_CAUSES[cause]}: {n:,}, from {', '.join(sources[:_NAMED_SOURCES])}{more}.")
    check = last_checks(warehouse).get(due.period.name)
    reasons += changes_since(warehouse, seen_in(check["basis"] if check else ""))
    if has_erasures(warehouse.con, previous.figures_hash):
        reasons.append(_ERASED)
    return tuple(reasons)


def is_upgrade(previous: Revision, settings: Settings) -> bool:
    """Whether an earlier release made it, under the same settings."""
    earlier = previous.version != __version__ or previous.figures.columns != FIGURES.names()
    return earlier and previous.settings == settings.effective


def is_upgrade_alone(previous: Revision, reasons: tuple[str, ...]) -> bool:
    """No row or setting has changed, so an analysis's file can differ only by being new, or newly worded."""
    return set(reasons) <= {_new_version(previous)}


def _new_version(previous: Revision) -> str:
    return f"Empath Audit changed from version {previous.version} to {__version__}."


def in_terms_of(previous: Revision, figures: pl.DataFrame) -> pl.DataFrame:
    """Without the metrics and columns that it lacks, since a new kind of figure is no reason to restate a period."""
    known = figures.filter(pl.col("metric").is_in(previous.figures["metric"].unique().to_list()))
    known = known if previous.figures.select(ORIGIN.count()).item() else known.filter(ORIGIN.is_null())
    return known.select(previous.figures.columns) if previous.figures.height else figures


def _of_maturity(warehouse: Warehouse, due: Due) -> Iterator[str]:
    check, wait = last_checks(warehouse).get(due.period.name), warehouse.settings.outcome_matures_after
    if not (check and wait):
        return
    before, now = (day or due.period.start - DAY for day in (was_mature_through(check), due.mature_through))
    [(n,)] = warehouse.con.execute(
        "select count(*) from judgements where day > ? and day <= ?", sorted([before, now])
    ).fetchall()
    if n and now > before:
        yield f"Decisions that have come of age, at {counted(wait, 'day')}, so that their outcomes now count: {n:,}."
    elif n:
        yield f"Decisions that no longer count as mature, since the log now ends on an earlier day: {n:,}."


def compare(previous: Revision, figures: pl.DataFrame, reasons: tuple[str, ...]) -> Restatement:
    compared = ["value", "ci_low", "ci_high", "n", "status", "verdict"]
    before = with_todays_columns(previous.figures).select(
        *IDENTITY, *(pl.col(name).alias(f"{name}_before") for name in compared)
    )
    both = (
        with_todays_columns(figures)
        .select(*IDENTITY, *compared)
        .join(before, IDENTITY, "full", nulls_equal=True, coalesce=True, maintain_order="left_right")
    )
    moved = both.filter(pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_before")) for name in compared))
    otherwise = ("A source was read again, and a different version of some rows now ranks first.",)
    return Restatement(f"r{previous.number}", reasons or otherwise, moved)


def _changed_keys(before: Mapping[str, Any], after: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key in dict.fromkeys([*before, *after]):
        old, new = before.get(key), after.get(key)
        if isinstance(old or {}, dict) and isinstance(new or {}, dict) and prefix.count(".") < 2 and old and new:
            yield from _changed_keys(old, new, f"{prefix}{key}.")
        elif old != new:
            yield f"{prefix}{key}"
