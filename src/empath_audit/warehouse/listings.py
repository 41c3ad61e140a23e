"""Keeps the warnings about what a source's folders hold, which belong to no load."""

from empath_audit import sql
from empath_audit.ingest.connectors.folders import Listing
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.inputs import kinds_of, side_warnings
from empath_audit.warehouse.store import Warehouse


def note_listing(warehouse: Warehouse, kind: SourceKind, listing: Listing) -> None:
    warnings = [*listing.warnings, *side_warnings(warehouse.settings, kind)]
    with warehouse.transaction():
        sql.execute(warehouse.con, "warehouse/ledger/clear_listing", {"kind": kind})
        warehouse.insert("listings", {"kind": kind, "warnings": warnings})


def listing_warnings(warehouse: Warehouse) -> list[str]:
    found = sql.fetch(warehouse.con, "warehouse/ledger/listing_warnings", {"kinds": kinds_of(warehouse.settings)})
    return [warning for (warnings,) in found for warning in warnings]
