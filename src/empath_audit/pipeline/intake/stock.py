"""Lists a source, and compares it with what has been loaded."""

from collections.abc import Mapping

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.changes import LastLoads
from empath_audit.ingest.connectors.folders import FoundTable, Listing
from empath_audit.ingest.connectors.protocol import BatchedTable
from empath_audit.ingest.connectors.registry import connector_of, no_match
from empath_audit.ingest.connectors.tables import TableFormat
from empath_audit.ingest.fields import CHALLENGER, SourceKind, fields_of, optional_role
from empath_audit.ingest.inputs import (
    SourceFingerprint,
    list_source,
    remember_sides,
    source_of,
)
from empath_audit.ingest.keyed_ids import open_cuts, seal_cuts
from empath_audit.ingest.staging.staged import Staged
from empath_audit.ingest.withdrawn import Withheld
from empath_audit.text import fold_name
from empath_audit.warehouse import withdrawals
from empath_audit.warehouse.listings import note_listing
from empath_audit.warehouse.look_back import LookBack
from empath_audit.warehouse.promote import disown, promote, record_all
from empath_audit.warehouse.store import Warehouse


def take_stock(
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
    read, present = read_before(warehouse, kind, fingerprint, prefix), set(map(fold_name, table.columns))
    optional = optional_role(warehouse.settings, kind)
    for field in fields_of(warehouse.settings, kind):
        names = {fold_name(field.column.name), fold_name(field.column.name.partition(".")[0])}
        needed = field.stored != optional and field.role != CHALLENGER
        if needed and field.place in read and present.isdisjoint(names):
            raise DataError(
                f"{field.place}: {table.name} no longer has the column '{field.column.name}'. Map its new name, or "
                "take it out of the settings. Published reports are unchanged."
            )


def read_before(warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint, prefix: str = "") -> list[str]:
    """The settings whose column some loaded part has had."""
    params = {"kind": kind, "mapping": fingerprint.mapping, "prefix": prefix}
    absences = sql.select(warehouse.con, "pipeline/intake/absences", params).rows()
    return [f.place for f in fields_of(warehouse.settings, kind) if any(f.place not in a for (a,) in absences)]
