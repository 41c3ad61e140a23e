"""Adds a staged file, or several that were staged together, to the warehouse in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from empath_audit import sql
from empath_audit.clock import now
from empath_audit.ingest.connectors.protocol import Connector
from empath_audit.ingest.connectors.registry import connector_of
from empath_audit.ingest.fields import SourceKind, fields_of, key_of, outcomes_in, stored_types
from empath_audit.ingest.inputs import SourceFingerprint, is_snapshot, source_of
from empath_audit.ingest.paths import natural_key
from empath_audit.ingest.staging.staged import Staged
from empath_audit.settings.sections.multipliers import MULTIPLIERS
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.validations import store_results


def promote(warehouse: Warehouse, staged: Staged, fingerprint: SourceFingerprint) -> None:
    """Record the load with its validation result and, unless it is blocked, store its rows."""
    _add_columns(warehouse, staged.kind)
    with warehouse.transaction():
        load_id = record(warehouse, staged, fingerprint)
        store_results(warehouse, {load_id: staged})
        if staged.status == "loaded":
            _store(warehouse, staged, fingerprint, load_id)
        _follow_rows(warehouse, staged, load_id)


def promote_together(warehouse: Warehouse, staged: Sequence[Staged], fingerprint: SourceFingerprint) -> None:
    """As `promote`, for files that were staged together and have never had rows stored, so that none is retired."""
    kind = staged[0].kind
    _add_columns(warehouse, kind)
    with warehouse.transaction():
        loads = record_all(warehouse, staged, fingerprint)
        store_results(warehouse, loads)
        shape = {"stored": _stored(warehouse, kind), "expiries": _may_hold_expired(warehouse, staged[0])}
        sql.execute(
            warehouse.con, "warehouse/promote/add_shared", kind=kind, **shape, **_shared(warehouse, kind, loads)
        )


def _add_columns(warehouse: Warehouse, kind: SourceKind) -> None:
    warehouse.add_columns(f"{kind}_versions", stored_types(fields_of(warehouse.settings, kind)))


def _stored(warehouse: Warehouse, kind: SourceKind) -> list[str]:
    return [*stored_types(fields_of(warehouse.settings, kind)), *["untraced"] * (kind == "decisions")]


def _shared(warehouse: Warehouse, kind: SourceKind, loads: Mapping[int, Staged]) -> dict[str, str]:
    """The arguments of shared_rows.sql."""
    paths = list(dict.fromkeys(item.rows_path for item in loads.values() if item.rows_path))
    places = {path: at for at, path in enumerate(paths)}
    members = [(load, places[item.rows_path], item.member) for load, item in loads.items() if item.rows_path]
    schema = pl.Schema({"load_id": pl.Int32, "file": pl.UInt64, "member": pl.Int64})
    sql.store(warehouse.con, f"_members_{kind}", pl.DataFrame(members, schema, orient="row"))
    return {"files": sql.parquet(*paths), "members": f"_members_{kind}"}


def disown(warehouse: Warehouse, kind: SourceKind, label: str, fingerprint: SourceFingerprint) -> None:
    """Withdraw every row of a file that should never have been read."""
    with warehouse.transaction():
        load_id = record(warehouse, Staged(kind, label, "", "empty"), fingerprint)
        sql.execute(warehouse.con, "warehouse/promote/disowned", {"load": load_id, "source": label}, kind=kind)


def withdraw_moved(warehouse: Warehouse, kind: SourceKind, connector: Connector, keys: Path | None = None) -> None:
    """An update can move a row to any other batch of its table. The version that it left behind is then withdrawn.

    `keys` holds those of the incoming batch, before the query filtered it.
    """
    key, outcomes = key_of(warehouse.settings, kind), outcomes_in(fields_of(warehouse.settings, kind))
    sql.execute(warehouse.con, "warehouse/promote/filtered", kind=kind, key=key, keys=keys and sql.parquet(keys))
    if sql.select(warehouse.con, "warehouse/promote/any_vanished").height:
        params = {"kind": kind, "prefix": f"{connector.scheme}:", "load": warehouse.last_load()}
        sql.execute(warehouse.con, "warehouse/promote/moved", params, kind=kind, key=key, outcomes=outcomes)


def _follow_rows(warehouse: Warehouse, staged: Staged, load_id: int) -> None:
    connector, filtered = connector_of(staged.source), staged.rows.filtered > staged.tombstoned
    if staged.status == "empty":
        params = {"load": load_id, "source": staged.source}
        sql.execute(warehouse.con, "warehouse/promote/emptied", params, kind=staged.kind)
    elif staged.status == "loaded" and connector.missing_rows == "moved" and filtered and staged.keys_path:
        # Filtered keys are never stored, so they must have their effect in this transaction.
        withdraw_moved(warehouse, staged.kind, connector, staged.keys_path)


def record(warehouse: Warehouse, staged: Staged, fingerprint: SourceFingerprint) -> int:
    """Add the load to the ledger, with the rows that it set aside."""
    [load_id] = record_all(warehouse, [staged], fingerprint)
    return load_id


def record_all(warehouse: Warehouse, staged: Sequence[Staged], fingerprint: SourceFingerprint) -> dict[int, Staged]:
    """As `record`, for files of one source. Returns them by load id."""
    loads = dict(enumerate(staged, warehouse.last_load() + 1))
    warehouse.insert_all("loads", [_entry(warehouse, item, fingerprint, load_id) for load_id, item in loads.items()])
    _record_set_aside(warehouse, loads)
    return loads


def _entry(warehouse: Warehouse, staged: Staged, fingerprint: SourceFingerprint, load_id: int) -> dict[str, Any]:
    return {
        "load_id": load_id,
        "kind": staged.kind,
        "source": staged.source,
        "source_rank": natural_key(staged.source),
        "sha256": staged.sha256,
        "stamp": staged.stamp,
        "identity": fingerprint.identity,
        "lineage": fingerprint.lineage,
        "mapping": fingerprint.mapping,
        "reading": fingerprint.whole,
        "status": staged.status,
        "message": staged.message,
        "settings_at_fault": staged.settings_at_fault,
        "warnings": list(staged.warnings),
        "absent": list(staged.absent),
        **{f"rows_{name}": n for name, n in asdict(staged.rows).items()},
        "rows_barred": staged.tombstoned,
        "first_day": staged.first_day,
        "last_day": staged.last_day,
        "loaded_at": now(),
        "run": warehouse.run,
        "bytes": staged.size,
        "modified_ns": staged.modified_ns,
    }


def _record_set_aside(warehouse: Warehouse, loads: Mapping[int, Staged]) -> None:
    paths = {load: item.set_aside_path for load, item in loads.items() if item.set_aside_path and _sets_aside(item)}
    if paths:
        rows, expiries = sql.parquet(*paths.values()), _may_hold_expired(warehouse, loads[min(paths)])
        aside = warehouse.con.read_parquet(sql.literal_path(paths[min(paths)]), hive_partitioning=False)
        types = dict(zip(aside.columns, map(str, aside.types), strict=True))
        warehouse.add_columns("set_aside", {name: types[name] for name in types if "." in name or name in MULTIPLIERS})
        sql.execute(
            warehouse.con, "warehouse/promote/add_set_aside", load_ids=list(paths), rows=rows, expiries=expiries
        )


def _sets_aside(staged: Staged) -> bool:
    return bool(staged.rows.quarantined or staged.rows.duplicate)


def _may_hold_expired(warehouse: Warehouse, staged: Staged) -> bool:
    """Staging drops expired decisions by their date, but outcomes have none."""
    return staged.kind == "outcomes" and sql.count(warehouse.con, "expired_cases") > 0


def mount(warehouse: Warehouse, kind: SourceKind, loads: dict[int, Staged]) -> None:
    """Let a one-off audit read the staged files where they lie, in place of stored versions."""
    types = stored_types(fields_of(warehouse.settings, kind))
    loaded = {load: item for load, item in loads.items() if item.status == "loaded"}
    paths = {load: item.rows_path for load, item in loaded.items() if item.rows_path and item.member is None}
    together = {load: item for load, item in loaded.items() if item.member is not None}
    if not (paths or together):
        warehouse.add_columns(f"{kind}_versions", types)
        return
    sql.execute(
        warehouse.con,
        "warehouse/promote/staged_versions",
        kind=kind,
        load_ids=list(paths),
        files=sql.parquet(*paths.values()),
        shared=together and _shared(warehouse, kind, together),
        unmapped=[name for name in ("outcome",) if name not in types],
        any_set_aside=any(map(_sets_aside, loaded.values())),
    )


def _store(warehouse: Warehouse, staged: Staged, fingerprint: SourceFingerprint, load_id: int) -> None:
    assert staged.rows_path
    con, stored, expiries = warehouse.con, _stored(warehouse, staged.kind), _may_hold_expired(warehouse, staged)
    rows = sql.parquet(staged.rows_path)
    aside = sql.parquet(staged.set_aside_path) if staged.set_aside_path else f"(from {rows} limit 0)"
    if staged.member is not None:
        rows = sql.macros("ingest/staging/joint/positions").rows_of(rows, staged.member)
    sql.execute(con, "warehouse/promote/incoming", stored=stored, rows=rows, set_aside=aside, expiries=expiries)
    part = {"kind": staged.kind, "source": staged.source}
    if previous := sql.select(con, "warehouse/promote/previous", part | {"load": load_id}).to_dicts():
        rules = {
            "unseen": _retirement_of_unseen(staged, fingerprint, previous[0]),
            "lasts": not is_snapshot(warehouse.settings, staged.kind, staged.source),
            "content": None if source_of(warehouse.settings, staged.kind).tables else staged.sha256,
        }
        sql.execute(
            con,
            "warehouse/promote/earlier",
            part | rules | {"lineage": fingerprint.lineage, "mapping": fingerprint.mapping},
            kind=staged.kind,
            key=key_of(warehouse.settings, staged.kind),
            stored=stored,
            outcomes=outcomes_in(fields_of(warehouse.settings, staged.kind)),
            set_aside=aside,
            keys_before_query=staged.keys_path and sql.parquet(staged.keys_path),
        )
        sql.execute(con, "warehouse/promote/retire", {"load": load_id})
    sql.execute(con, "warehouse/promote/add_versions", {"load": load_id}, kind=staged.kind, has_earlier=bool(previous))


def _retirement_of_unseen(staged: Staged, fingerprint: SourceFingerprint, previous: dict[str, Any]) -> str:
    """A stored key that the new read does not show has left the file, unless the settings explain it, or it was
    the stub of a line that is now whole. A version that has vanished still counts; a withdrawn one does not."""
    unchanged_file = staged.sha256 == previous["sha256"]
    new_keys = fingerprint.identity != previous["identity"]
    untraceable = (
        fingerprint.lineage != previous["lineage"] and staged.rows.filtered > staged.tombstoned and not staged.keys_path
    )
    return "withdrawn" if unchanged_file or new_keys or untraceable or staged.completes else "vanished"
