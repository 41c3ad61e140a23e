"""Brings one source up to date: fetches and stages what has changed, and follows the rows that have left."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from empath_audit import progress, sql
from empath_audit.errors import EmpathError, SettingsError
from empath_audit.expectations.sidecar import warm_up
from empath_audit.ingest.changes import LastLoads
from empath_audit.ingest.connectors import retries
from empath_audit.ingest.connectors.protocol import BatchedTable, Part
from empath_audit.ingest.connectors.registry import connector_of, fetch
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.inputs import (
    SourceFingerprint,
    is_snapshot,
    side_files,
    source_of,
)
from empath_audit.ingest.staging.joint.together import in_batches
from empath_audit.ingest.staging.staged import Staged
from empath_audit.ingest.withdrawn import Withheld
from empath_audit.pipeline.intake.admission import admit
from empath_audit.pipeline.intake.stock import take_stock
from empath_audit.pipeline.steps import FEW_FILES, Steps, name_of
from empath_audit.settings.model import Settings
from empath_audit.warehouse import withdrawals
from empath_audit.warehouse.history import newly_vanished
from empath_audit.warehouse.look_back import LookBack, NightlyCheck
from empath_audit.warehouse.promote import withdraw_moved
from empath_audit.warehouse.store import Warehouse

#: Large files that are staged in one go. They share one read of the side tables, and a crash repeats at most this many.
FILES_PER_BATCH = 16

#: Downloads that lie in the scratch folder at once.
FILES_PER_FETCH = 16 * FILES_PER_BATCH


def require_keys(settings: Settings) -> None:
    if missing := [f"columns.{role}" for role in ("case_id", "decided_at") if getattr(settings.columns, role) is None]:
        raise SettingsError(
            f"Scheduled runs and exports need {' and '.join(missing)}, to tell new rows from old and to place them in "
            "periods. Map them. If the log has no such column, a query can supply it: see "
            "docs/how-to/describe-a-log.md. A one-off `empath audit` needs neither."
        )


def load(
    warehouse: Warehouse,
    kind: SourceKind,
    fingerprint: SourceFingerprint,
    steps: Steps,
    night: NightlyCheck | None = None,
) -> tuple[list[Staged], list[str]]:
    """Bring one source up to date, with warnings about what happened to it. Only a night may skip part of a table."""
    settings, place = warehouse.settings, f"sources.{kind}"
    look_back = LookBack(warehouse, kind, fingerprint, night)
    last, listing, table = steps.run("fetch", place, take_stock, warehouse, kind, fingerprint, look_back)
    withheld = Withheld(withdrawals.requests(warehouse), kind)
    pending = _fetch_changed(warehouse, listing.parts, last, withheld, steps)

    def rounds() -> Iterator[Iterator[Staged]]:
        while some := list(islice(pending, FILES_PER_FETCH)):
            warm_up()
            if source_of(settings, kind).tables:
                steps.run("fetch", f"{place}.tables", side_files, settings, kind, warehouse.scratch)
            completing = {part.label for part in some if last.completes(part)}
            staged = steps.stage(warehouse, kind, list(in_batches(some, FILES_PER_BATCH)))
            yield (replace(item, completes=True) if item.source in completing else item for item in staged)
            for part in some:
                part.discard()

    loaded = list(admit(warehouse, kind, fingerprint, rounds(), steps))
    if night and table and table.skipped and steps.run("load", f"moves in {place}", look_back.is_in_doubt, table):
        progress.say(f"Rows may have moved across the edge of the look-back window, so all of {table.name} is checked")
        older, notices = load(warehouse, kind, fingerprint, steps, replace(night, full_check=True))
        return [*loaded, *older], notices
    left = steps.run("load", f"deletions from {place}", _follow_departures, warehouse, kind, [*last.by_label], table)
    look_back.record(table)
    held = [
        f"{item.source} changed while it was read, so it is held back. The next run will take it."
        for item in loaded
        if item.status == "held"
    ]
    return loaded, [*held, *withheld.notices, *left]


def _follow_departures(
    warehouse: Warehouse, kind: SourceKind, read_before: Sequence[str], table: BatchedTable | None
) -> list[str]:
    """It comes after every part is read, since a row that has left one may be in another."""
    settings, notices = warehouse.settings, []
    if table:
        withdraw_moved(warehouse, kind, connector_of(table.name))
    if any(is_snapshot(settings, kind, label) for label in read_before):
        deleted = withdrawals.withdraw_deleted(warehouse, kind).get(None)
        if deleted and source_of(settings, kind).mode == "snapshot":
            notices.append(f"Rows that have left sources.{kind}, and so are withdrawn: {deleted:,}.")
    if source_of(settings, kind).mode != "snapshot":
        withdrawals.follow_moved_files(warehouse, kind)
    return [*notices, *newly_vanished(warehouse, kind)]


def _fetch_changed(
    warehouse: Warehouse, parts: Iterable[Part], last: LastLoads, withheld: Withheld, steps: Steps
) -> Iterator[Part]:
    changed = (part for part in parts if not withheld.holds(part) and last.lacks(part))
    while some := list(islice(changed, FILES_PER_FETCH)):
        about, touched = name_of([part.label for part in some]), []
        fetched = steps.run("fetch", about, _fetch_many, some, warehouse.scratch) if len(some) > FEW_FILES else {}
        for listed in some:
            part = fetched.get(listed.label) or steps.run("fetch", listed.label, fetch, listed, warehouse.scratch)
            if withheld.holds(part):
                part.discard()
            elif last.only_touched(part):
                touched.append({"load_id": last.by_label[part.label]["load_id"], "stamp": part.stamp})
                part.discard()
            else:
                yield replace(part, span=last.span(part))
        warehouse.insert_all("stamps", touched)


def _fetch_many(parts: Sequence[Part], scratch: Path) -> dict[str, Part]:
    """By label. From the first that fails, each is left to a step of its own, with that step's retries."""
    fetched = {}
    with retries.left_to_caller(), suppress(EmpathError):
        for part in parts:
            fetched[part.label] = fetch(part, scratch)
    return fetched


def refuse_unfit_settings(warehouse: Warehouse, fingerprint: SourceFingerprint) -> None:
    """Settings that fit no file must not restate anything."""
    loads = sql.select(warehouse.con, "pipeline/intake/standing", {"fingerprint": fingerprint.whole})
    unfit = loads.filter("settings_at_fault")
    if unfit.height and loads.filter(status="loaded").is_empty():
        raise SettingsError(f"{unfit['source'][0]}: {unfit['message'][0]}\nPublished reports are unchanged.")
