"""What a backfill would do."""

from collections.abc import Iterator
from datetime import date

from empath_audit.analyses.limits.rules import require_sound_limits
from empath_audit.governance.deletion import open_warehouse
from empath_audit.ingest.inputs import fingerprints_of
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.periods import periods_touching
from empath_audit.pipeline import intake, publishing
from empath_audit.pipeline.integrity.ahead import refuse_if_behind
from empath_audit.proposals.review.verdicts import answers_waiting
from empath_audit.settings.model import Settings
from empath_audit.warehouse.health import was_deleted
from empath_audit.warehouse.publications import find_due, latest_publications
from empath_audit.warehouse.store import Warehouse, temporary_warehouse


def plan_backfill(settings: Settings, first: date, last: date) -> list[str]:
    """It reads no row and stores nothing, so it cannot tell which periods an unread file will touch."""
    intake.require_keys(settings)
    require_sound_limits(settings)
    if settings.paths.warehouse.exists() or was_deleted(settings.paths):
        with open_warehouse(settings) as warehouse:
            return list(_lines(warehouse, first, last))
    with temporary_warehouse(settings) as empty:
        return list(_lines(empty, first, last))


def _lines(warehouse: Warehouse, first: date, last: date) -> Iterator[str]:
    refuse_if_behind(warehouse)
    fingerprints = fingerprints_of(warehouse.settings).by_kind
    unread = [
        line for kind, fingerprint in fingerprints.items() for line in intake.preview(warehouse, kind, fingerprint)
    ]
    if answers := answers_waiting(warehouse):
        unread.append(f"Answers from the review queue: {answers:,}")
    yield "Would read:" if unread else "Nothing new to read."
    yield from (f"  {line}" for line in unread)
    due = {item.period for item in find_due(warehouse, first, last, publishing.find_lost(warehouse))}
    published = latest_publications(warehouse)
    before = read_tombstones(warehouse.settings).before or date.min
    yield "Periods:"
    for period in sorted(p for kind in warehouse.settings.periods for p in periods_touching(kind, first, last)):
        if period.start < before:
            yield f"  {period.name}: frozen, since it is past retention"
        elif period.name in published:
            prospect = (
                "would be counted again" if period in due else "unless new rows touch it" if unread else "up to date"
            )
            yield f"  {period.name}: at {published[period.name]}, {prospect}"
        else:
            prospect = (
                "would be published" if period in due else "would be published if it has rows" if unread else "no data"
            )
            yield f"  {period.name}: {prospect}"
    yield "This was a dry run: nothing has changed."
