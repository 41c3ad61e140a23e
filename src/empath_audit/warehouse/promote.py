"""Adds a staged file to the warehouse, in one transaction."""

from dataclasses import asdict
from typing import Any

from empath_audit import sql
from empath_audit.clock import now
from empath_audit.ingest.connectors.tables import LABEL_PREFIX
from empath_audit.ingest.fields import SourceKind, fields_of, key_of, outcomes_in, stored_types
from empath_audit.ingest.inputs import SourceFingerprint
from empath_audit.ingest.paths import natural_key
from empath_audit.ingest.staging.staged import Staged
from empath_audit.warehouse.store import Warehouse


def promote(warehouse: Warehouse, staged: Staged, fingerprint: SourceFingerprint) -> int:
    """Record the load and, unless it is blocked, store its rows. Returns the load's id."""
    types = stored_types(fields_of(warehouse.settings, staged.kind))
    warehouse.add_columns(f"{staged.kind}_versions", types)
    with warehouse.transaction():
        previous = _previous(warehouse, staged)
        load_id = record(warehouse, staged, fingerprint)
        if staged.status == "loaded":
            stored = [*types, "untraced"] if staged.kind == "decisions" else list(types)
            _store(warehouse, staged, fingerprint, load_id, stored, previous)
        if staged.source.startswith(LABEL_PREFIX):
            _follow_rows(warehouse, staged, load_id)
    return load_id


def withdraw_moved(warehouse: Warehouse, kind: SourceKind) -> None:
    """An update can move a row to any other batch of its table. The version that it left behind is then withdrawn."""
    _track_filtered(warehouse, kind)
    if warehouse.con.sql("from retirements where fate = 'vanished' limit 1").fetchall():
        params = {"kind": kind, "prefix": LABEL_PREFIX, "load": warehouse.last_load()}
        key, outcomes = key_of(warehouse.settings, kind), outcomes_in(fields_of(warehouse.settings, kind))
        sql.execute(warehouse.con, "warehouse/moved", params, kind=kind, key=key, outcomes=outcomes)


def _track_filtered(warehouse: Warehouse, kind: SourceKind) -> None:
    columns = "case_id varchar, reviewer varchar, construct varchar"
    warehouse.con.execute(f"create temp table if not exists _filtered_{kind} ({columns})")


def _follow_rows(warehouse: Warehouse, staged: Staged, load_id: int) -> None:
    if staged.status == "empty":
        sql.execute(warehouse.con, "warehouse/emptied", {"load": load_id, "source": staged.source}, kind=staged.kind)
    elif staged.status == "loaded" and staged.rows.filtered > staged.barred and staged.keys_path:
        # Filtered keys are never stored, so they must have their effect in this transaction.
        _track_filtered(warehouse, staged.kind)
        keys = ", ".join(key_of(warehouse.settings, staged.kind))
        warehouse.con.execute(
            f"insert into _filtered_{staged.kind} ({keys}) "
            f"select {keys} from {sql.parquet(staged.keys_path)} except select {keys} from _incoming"
        )
        withdraw_moved(warehouse, staged.kind)


def record(warehouse: Warehouse, staged: Staged, fingerprint: SourceFingerprint) -> int:
    """Add the load to the ledger, with the rows that it set aside."""
    load_id = warehouse.last_load() + 1
    entry = {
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
        **{f"rows_{fate}": n for fate, n in asdict(staged.rows).items()},
        "rows_barred": staged.barred,
        "first_day": staged.first_day,
        "last_day": staged.last_day,
        "loaded_at": now(),
    }
    warehouse.insert("loads", entry)
    if staged.set_aside_path and (staged.rows.quarantined or staged.rows.duplicate):
        aside = warehouse.con.sql(f"from {sql.parquet(staged.set_aside_path)}")
        groups = {name: str(type_) for name, type_ in zip(aside.columns, aside.types, strict=True) if "." in name}
        warehouse.add_columns("set_aside", groups)
        rows, expiries = sql.parquet(staged.set_aside_path), _may_hold_expired(warehouse, staged)
        sql.execute(warehouse.con, "warehouse/add_set_aside", {"load": load_id}, rows=rows, expiries=expiries)
    return load_id


def _may_hold_expired(warehouse: Warehouse, staged: Staged) -> bool:
    """Staging drops expired decisions by their date, but outcomes have none."""
    return staged.kind == "outcomes" and bool(warehouse.con.sql("from expired_cases limit 1").fetchall())


def mount(warehouse: Warehouse, kind: SourceKind, loads: dict[int, Staged]) -> None:
    """Let a one-off audit read the staged files where they lie, in place of stored versions."""
    types = stored_types(fields_of(warehouse.settings, kind))
    paths = {
        load_id: staged.rows_path for load_id, staged in loads.items() if staged.status == "loaded" and staged.rows_path
    }
    if not paths:
        warehouse.add_columns(f"{kind}_versions", types)
        return
    sql.execute(
        warehouse.con,
        "warehouse/staged_versions",
        kind=kind,
        load_ids=list(paths),
        files=sql.parquet(*paths.values()),
        unmapped=[name for name in ("outcome",) if name not in types],
        any_set_aside=any(loads[load_id].rows.quarantined or loads[load_id].rows.duplicate for load_id in paths),
    )


def _previous(warehouse: Warehouse, staged: Staged) -> dict[str, Any] | None:
    earlier = warehouse.con.sql(
        "from loads where kind = $kind and source = $source and status = 'loaded' order by load_id desc limit 1",
        params={"kind": staged.kind, "source": staged.source},
    ).pl()
    return earlier.row(0, named=True) if earlier.height else None


def _store(
    warehouse: Warehouse,
    staged: Staged,
    fingerprint: SourceFingerprint,
    load_id: int,
    stored: list[str],
    previous: dict[str, Any] | None,
) -> None:
    assert staged.rows_path and staged.set_aside_path
    con, aside = warehouse.con, sql.parquet(staged.set_aside_path)
    rows, expiries = sql.parquet(staged.rows_path), _may_hold_expired(warehouse, staged)
    sql.execute(con, "warehouse/incoming", stored=stored, rows=rows, set_aside=aside, expiries=expiries)
    insert = f"insert into {staged.kind}_versions by name select $load as load_id, * from _incoming"
    if previous:
        params = {
            "kind": staged.kind,
            "source": staged.source,
            "lineage": fingerprint.lineage,
            "mapping": fingerprint.mapping,
        }
        sql.execute(
            con,
            "warehouse/earlier",
            params | {"unseen": _fate_of_unseen(staged, fingerprint, previous)},
            kind=staged.kind,
            key=key_of(warehouse.settings, staged.kind),
            stored=stored,
            outcomes=outcomes_in(fields_of(warehouse.settings, staged.kind)),
            set_aside=aside,
            keys_before_query=staged.keys_path and sql.parquet(staged.keys_path),
        )
        con.execute(
            "insert into retirements select load_id, position, fate, $load from _earlier where fate is not null",
            {"load": load_id},
        )
        insert += " anti join _earlier on _earlier.twin = _incoming.position"
    con.execute(insert, {"load": load_id})


def _fate_of_unseen(staged: Staged, fingerprint: SourceFingerprint, previous: dict[str, Any]) -> str:
    """A stored key that the new read does not show has left the file, unless the way of reading explains it."""
    unchanged_file = staged.sha256 == previous["sha256"]
    new_keys = fingerprint.identity != previous["identity"]
    untraceable = (
        fingerprint.lineage != previous["lineage"] and staged.rows.filtered > staged.barred and not staged.keys_path
    )
    return "withdrawn" if unchanged_file or new_keys or untraceable else "vanished"
