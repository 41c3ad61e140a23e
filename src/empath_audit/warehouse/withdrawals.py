"""Takes stored rows out of the audit without reading their part: they have moved, were deleted, or someone asks."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.fields import SourceKind, key_of
from empath_audit.ingest.inputs import SourceFingerprint, is_snapshot, source_of
from empath_audit.ingest.staging.staged import Staged
from empath_audit.ingest.withdrawn import Withdrawal
from empath_audit.warehouse.promote import record
from empath_audit.warehouse.store import Warehouse

_UNREAD = SourceFingerprint("", "", "", "", {})


def key_shape(warehouse: Warehouse, kind: SourceKind) -> dict[str, Any]:
    """A column that has only now been added to the key is not stored until something is loaded."""
    stored = warehouse.con.table(f"{kind}_versions").columns
    return {"kind": kind, "key": [name for name in key_of(warehouse.settings, kind) if name in stored]}


def known_parts(warehouse: Warehouse, kind: SourceKind) -> dict[str, dict[str, Any]]:
    parts = sql.select(warehouse.con, "warehouse/history/parts", {"kind": kind})
    return {part["source"]: part for part in parts.iter_rows(named=True)}


def requests(warehouse: Warehouse) -> list[Withdrawal]:
    if not sql.count(warehouse.con, "withdrawals"):
        return []
    return [Withdrawal(**row) for row in sql.records(warehouse.con, "warehouse/history/requests")]


def follow_moved_files(warehouse: Warehouse, kind: SourceKind) -> None:
    """A file that has moved counts under its new path alone, as it does in a one-off audit."""
    sql.execute(warehouse.con, "warehouse/history/copies", {"kind": kind})
    if sql.count(warehouse.con, "_copies"):
        leaving = _choose(warehouse, kind, "moved")
        _withdraw(warehouse, kind, "moved", leaving, whole=leaving)


def new_paths(warehouse: Warehouse, kind: SourceKind, sources: Collection[str]) -> dict[str, str]:
    """Where those of `sources` now lie that have moved, and have left no row under their old path."""
    parts = known_parts(warehouse, kind)
    loaded = {part["sha256"]: source for source, part in parts.items() if part["status"] == "loaded"}
    holding = _choose(warehouse, kind, "request", {"sources": list(sources)}, vanished_only=False)
    emptied = (source for source in sources if parts[source]["status"] == "withdrawn" and source not in holding)
    return {source: loaded[parts[source]["sha256"]] for source in emptied if parts[source]["sha256"] in loaded}


def withdraw_deleted(warehouse: Warehouse, kind: SourceKind) -> dict[str | None, int]:
    """Make the stored rows those of a snapshot. Returns as `withdraw` does.

    Rows may have moved into a part that could not be read, so while there is one, only replaced versions go. A
    table's file never changes, so it casts no doubt on rows that left after it was read. Other files beside a table
    are no snapshot.
    """
    parts = known_parts(warehouse, kind)
    statuses = {part["status"] for part in parts.values()}
    snapshots = [source for source in parts if is_snapshot(warehouse.settings, kind, source)]
    unread = [part["run"] for part in parts.values() if part["status"] in ("blocked", "held")]
    in_doubt = (
        warehouse.run if unread and source_of(warehouse.settings, kind).mode == "snapshot" else max(unread, default=-1)
    )
    leaving = _choose(warehouse, kind, "deleted", {"sources": snapshots, "in_doubt": in_doubt})
    if leaving and "loaded" not in statuses:
        raise DataError(
            f"sources.{kind} is read as a snapshot and now has no rows, so all that is stored from it would be "
            "withdrawn. Nothing was, and published reports are unchanged. Check the source. If it is meant to be "
            "empty, run: empath withdraw --vanished --source '*' --reason TEXT"
        )
    gone = [source for source in snapshots if parts[source]["status"] == "removed" and parts[source]["run"] > in_doubt]
    return _withdraw(warehouse, kind, "deleted", leaving, whole=gone)


def withdraw(
    warehouse: Warehouse, kind: SourceKind, sources: Collection[str], reason: str, *, vanished_only: bool
) -> dict[str | None, int]:
    """Returns how many of the keys each other part still holds and, under None, how many have left the audit."""
    leaving = _choose(warehouse, kind, "request", {"sources": list(sources)}, vanished_only=vanished_only)
    return _withdraw(warehouse, kind, "request", leaving, whole=() if vanished_only else sources, reason=reason)


def repeat(warehouse: Warehouse, one: Withdrawal) -> None:
    """Make again a withdrawal that another warehouse made. A part that was never read here is barred all the same."""
    known = one.source in known_parts(warehouse, one.kind)
    sources = {"sources": [one.source]}
    leaving = _choose(warehouse, one.kind, "request", sources, vanished_only=not one.whole) if known else {}
    first, last = (date.fromisoformat(day) if day else None for day in (one.first_day, one.last_day))
    versions, *days = leaving.get(one.source, (0, None, None))
    entry = Staged(one.kind, one.source, one.sha256, "withdrawn" if one.whole else "trimmed", stamp=one.stamp)
    entry, before = replace(entry, first_day=days[0] or first, last_day=days[1] or last), warehouse.last_load()
    with warehouse.transaction():
        _enter(warehouse, entry, "request", one.reason, versions)
        warehouse.con.execute("update loads set loaded_at = ? where load_id > ?", [one.made_on, before])
        if leaving:
            sql.execute(warehouse.con, "warehouse/history/retire_leaving", {"before": before})


def restore(warehouse: Warehouse, withdrawals: Collection[Withdrawal], reason: str) -> None:
    with warehouse.transaction():
        for one in withdrawals:
            first, last = (date.fromisoformat(day) if day else None for day in (one.first_day, one.last_day))
            entry = Staged(one.kind, one.source, "", "restored", first_day=first, last_day=last)
            _enter(warehouse, entry, "request", reason, one.versions, undoes=one.load_id)


def _choose(
    warehouse: Warehouse, kind: SourceKind, cause: str, params: Mapping[str, Any] | None = None, **shape: bool
) -> dict[str, list[Any]]:
    """Fill `_leaving`. Returns each part's count of versions there, and their first and last day."""
    sql.execute(warehouse.con, "warehouse/history/leaving", params, cause=cause, **key_shape(warehouse, kind), **shape)
    return {source: rest for source, *rest in sql.fetch(warehouse.con, "warehouse/history/leaving_parts", kind=kind)}


def _withdraw(
    warehouse: Warehouse,
    kind: SourceKind,
    cause: str,
    leaving: Mapping[str, list[Any]],
    *,
    whole: Collection[str],
    reason: str | None = None,
) -> dict[str | None, int]:
    """The versions in `_leaving`. The parts in `whole` then no longer stand in the ledger."""
    if not (leaving or whole):
        return {}
    before, parts, whole = warehouse.last_load(), known_parts(warehouse, kind), set(whole)
    with warehouse.transaction():
        for source in sorted({*leaving, *whole}):
            versions, first, last = leaving.get(source, (0, None, None))
            entry = Staged(
                kind, source, "", "withdrawn" if source in whole else "trimmed", first_day=first, last_day=last
            )
            if cause == "request":  # so that a later change to the file can be told
                entry = replace(entry, sha256=parts[source]["sha256"], stamp=parts[source]["stamp"])
            _enter(warehouse, entry, cause, reason, versions)
        sql.execute(warehouse.con, "warehouse/history/retire_leaving", {"before": before})
    return dict(sql.fetch(warehouse.con, "warehouse/history/left_behind", **key_shape(warehouse, kind)))


def _enter(
    warehouse: Warehouse, entry: Staged, cause: str, reason: str | None, versions: int, undoes: int | None = None
) -> None:
    load_id = record(warehouse, entry, _UNREAD)
    row = {"load_id": load_id, "cause": cause, "reason": reason, "versions": versions, "undoes": undoes}
    warehouse.insert("withdrawals", row)
