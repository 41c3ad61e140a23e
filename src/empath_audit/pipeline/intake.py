"""Finds what is new in the sources, stages it, and adds it to the warehouse."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path

from empath_audit import progress, sql
from empath_audit.errors import DataError, EmpathError, SettingsError
from empath_audit.expectations.sidecar import warm_up
from empath_audit.ingest.changes import LastLoads
from empath_audit.ingest.connectors import retries
from empath_audit.ingest.connectors.folders import FoundTable, Listing
from empath_audit.ingest.connectors.protocol import BatchedTable, Part
from empath_audit.ingest.connectors.registry import connector_of, fetch, no_match
from empath_audit.ingest.connectors.tables import TableFormat
from empath_audit.ingest.fields import CHALLENGER, SourceKind, fields_of, optional_role
from empath_audit.ingest.inputs import (
    SourceFingerprint,
    is_snapshot,
    list_source,
    remember_sides,
    side_files,
    source_of,
)
from empath_audit.ingest.keyed_ids import open_cuts, seal_cuts
from empath_audit.ingest.staging.joint.together import in_batches
from empath_audit.ingest.staging.reasons import refuse_absent_everywhere
from empath_audit.ingest.staging.staged import Staged
from empath_audit.ingest.withdrawn import Withheld
from empath_audit.pipeline.steps import FEW_FILES, Steps, name_of
from empath_audit.settings.model import Settings
from empath_audit.text import fold_name
from empath_audit.warehouse import withdrawals
from empath_audit.warehouse.history import newly_vanished
from empath_audit.warehouse.listings import note_listing
from empath_audit.warehouse.look_back import LookBack, NightlyCheck
from empath_audit.warehouse.promote import disown, promote, promote_together, record_all, withdraw_moved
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
    last, listing, table = steps.run("fetch", place, _take_stock, warehouse, kind, fingerprint, look_back)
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


def _take_stock(
    warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint, look_back: LookBack
) -> tuple[LastLoads, Listing, BatchedTable | None]:
    """List the source and note what has gone from it. Nothing is stored in the warehouse until it has answered."""
    remember_sides(warehouse.settings, kind, fingerprint)
    last, listing, table = _compare(warehouse, kind, fingerprint, look_back, fetching=True)
    note_listing(warehouse, kind, listing)
    for found in listing.tables:
        _refuse_lost_column(warehouse, kind, fingerprint, found, found.prefix)
    if table:
        _refuse_lost_column(warehouse, kind, fingerprint, table, f"{table.name}#")
        values = seal_cuts(warehouse.secret, table.cuts) if warehouse.settings.keyed_ids else list(table.cuts)
        cuts = {"kind": kind, "series": table.series, "name": table.name, "cuts": values}
        sql.execute(warehouse.con, "pipeline/intake/add_cuts", cuts)
    gone = last.gone(listing.parts, table.skipped_labels if table else ())
    _note_gone(warehouse, kind, fingerprint, gone, listing)
    return last, listing, table


def _note_gone(
    warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint, gone: Mapping[str, str], listing: Listing
) -> None:
    removed = []
    for label, status in gone.items():
        is_news, missing_rows = status in ("loaded", "blocked", "held", "restored"), connector_of(label).missing_rows
        if (is_news or status == "removed") and missing_rows == "kept" and listing.disowns(label):
            disown(warehouse, kind, label, fingerprint)
        elif is_news and missing_rows == "moved":  # a batch is still there, with no rows
            promote(warehouse, Staged(kind, label, "", "empty"), fingerprint)
        elif is_news:
            removed.append(Staged(kind, label, "", "removed"))
    record_all(warehouse, removed, fingerprint)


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


def preview(warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint) -> list[str]:
    """One line for each part that a backfill would read. It stores and downloads nothing."""
    last, listing, _ = _compare(
        warehouse, kind, fingerprint, LookBack(warehouse, kind, fingerprint, None), fetching=False
    )
    withheld = Withheld(withdrawals.requests(warehouse), kind)
    changed = [
        part for part in listing.parts if not withheld.holds(part) and last.lacks(part) and not last.only_touched(part)
    ]
    return [f"{part.label}{f', {part.rows:,} rows' if part.rows else ''} ({kind})" for part in changed]


def _compare(
    warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint, look_back: LookBack, *, fetching: bool
) -> tuple[LastLoads, Listing, BatchedTable | None]:
    settings, con = warehouse.settings, warehouse.con
    loads = sql.select(con, "pipeline/intake/last_loads", {"kind": kind}).iter_rows(named=True)
    last = LastLoads({load["source"]: load for load in loads}, fingerprint.whole, settings.max_bad_share)
    stored = sql.select(con, "pipeline/intake/cuts", {"kind": kind}).rows()
    cuts = {series: open_cuts(warehouse.secret, values) for series, values in stored}
    wanted = last.lacks if fetching else lambda _: False
    settled = look_back.settled(last.by_label)
    listing, table = list_source(settings, kind, warehouse.secret, warehouse.scratch, cuts, wanted, settled)
    listing.warnings += look_back.warnings(table, settled) if table else []
    if kind == "decisions" and not (listing.parts or listing.tables or table or last.by_label):
        message = no_match(source_of(settings, kind).path or ["sources.decisions.path"], settings.base)
        raise SettingsError(" ".join([message, *listing.warnings]))
    for label, status in last.gone(listing.parts).items():
        if status == "loaded" and isinstance(connector_of(label), TableFormat):
            listing.refuse_if_table_lost(label)
    return last, listing, table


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


def _read_before(warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint, prefix: str = "") -> list[str]:
    """The settings whose column some loaded part has had."""
    params = {"kind": kind, "mapping": fingerprint.mapping, "prefix": prefix}
    absences = sql.select(warehouse.con, "pipeline/intake/absences", params).rows()
    return [f.place for f in fields_of(warehouse.settings, kind) if any(f.place not in a for (a,) in absences)]


def _refuse_lost_column(
    warehouse: Warehouse,
    kind: SourceKind,
    fingerprint: SourceFingerprint,
    table: BatchedTable | FoundTable,
    prefix: str,
) -> None:
    """A renamed column changes every batch, and would be read as blank in the whole history."""
    source = source_of(warehouse.settings, kind)
    if source.query or source.records:  # the mapped columns are then not the table's own
        return
    read, present = _read_before(warehouse, kind, fingerprint, prefix), set(map(fold_name, table.columns))
    optional = optional_role(warehouse.settings, kind)
    for field in fields_of(warehouse.settings, kind):
        names = {fold_name(field.column.name), fold_name(field.column.name.partition(".")[0])}
        needed = field.stored != optional and field.role != CHALLENGER
        if needed and field.place in read and present.isdisjoint(names):
            raise DataError(
                f"{field.place}: {table.name} no longer has the column '{field.column.name}'. Map its new name, or "
                "take it out of the settings. Published reports are unchanged."
            )


def admit(
    warehouse: Warehouse,
    kind: SourceKind,
    fingerprint: SourceFingerprint,
    rounds: Iterable[Iterable[Staged]],
    steps: Steps,
) -> Iterator[Staged]:
    """Promote each file as it comes. One that lacks a mapped column waits, in case the mapping is a mistake."""
    waiting: list[Staged] = []
    shared: set[Path] = set()
    stored = {source for (source,) in sql.fetch(warehouse.con, "pipeline/intake/ever_loaded", {"kind": kind})}

    def complete(staged: Iterable[Staged]) -> Iterator[Staged]:
        for item in staged:
            if item.status == "loaded" and item.absent:
                waiting.append(item)
            else:
                yield item

    def in_order(staged: Iterable[Staged]) -> Iterator[Staged]:
        for together, items in groupby(staged, lambda item: item.member is not None and item.source not in stored):
            for some in [list(items)] if together else ([item] for item in items):
                about = name_of([item.source for item in some])
                yield from steps.run("load", about, _promoted, warehouse, some, fingerprint)
                shared.update(item.rows_path for item in some if item.rows_path and item.member is not None)

    for staged in rounds:
        yield from in_order(complete(staged))
    if waiting:
        read = _read_before(warehouse, kind, fingerprint)
        steps.run("validate", f"sources.{kind}", refuse_absent_everywhere, warehouse.settings, waiting, read)
    yield from in_order(waiting)
    for path in shared:
        path.unlink()


def _promoted(warehouse: Warehouse, staged: list[Staged], fingerprint: SourceFingerprint) -> list[Staged]:
    first, *others = staged
    if others:
        promote_together(warehouse, staged, fingerprint)
    else:
        promote(warehouse, first, fingerprint)
    for item in staged:
        own_rows = item.rows_path if item.member is None else None
        for path in filter(None, (own_rows, item.set_aside_path, item.keys_path)):
            path.unlink()
    return staged


def refuse_unfit_settings(warehouse: Warehouse, fingerprint: SourceFingerprint) -> None:
    """Settings that fit no file must not restate anything."""
    loads = sql.select(warehouse.con, "pipeline/intake/standing", {"fingerprint": fingerprint.whole})
    unfit = loads.filter("settings_at_fault")
    if unfit.height and loads.filter(status="loaded").is_empty():
        raise SettingsError(f"{unfit['source'][0]}: {unfit['message'][0]}\nPublished reports are unchanged.")
