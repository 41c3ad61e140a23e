"""What the present workspace has recorded since a backup, and a restore must not take back.

Any part of it may be missing or damaged, so each thing is sought wherever it is kept.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from empath_audit import sql
from empath_audit.bundles.signing import fingerprint_of
from empath_audit.errors import DataError
from empath_audit.governance import deletion, trail
from empath_audit.governance.carried import Carried, read_carried, same_request, write_carried
from empath_audit.ingest.tombstones import Tombstone, read_entries, write_tombstones
from empath_audit.ingest.withdrawn import Withdrawal, read_withdrawn
from empath_audit.keys import has_sealed, key_check, noted_check
from empath_audit.pipeline.integrity.ahead import last_signer
from empath_audit.prose import counted, listed
from empath_audit.settings.model import Settings
from empath_audit.warehouse import withdrawals
from empath_audit.warehouse.store import Warehouse


@dataclass
class _Present:
    check: str | None = None
    tombstones: set[Tombstone] = field(default_factory=set)
    standing: list[Withdrawal] | None = None  # None if nothing says
    refused: pl.DataFrame | None = None  # the keys without consent; None if the warehouse cannot say


class Succession:
    """Brings a backup that is unpacked, and open as `warehouse`, up to date with the workspace of `settings`."""

    def __init__(self, settings: Settings, warehouse: Warehouse) -> None:
        self._settings, self._warehouse, self._staged = settings, warehouse, warehouse.settings
        self._present = _read_present(settings, warehouse)
        check, secret = self._present.check, warehouse.secret
        self._same_key = check == key_check(secret) if check else has_sealed(settings.paths, secret) is not False
        self._staying: list[Path] = []

    def hand_over(self, facts: dict[str, Any]) -> list[str]:
        """Returns what to tell the user."""
        settings, staged, present = self._settings, self._staged, self._present
        backed_up = trail.lines_of(staged)
        refusals = len(trail.every(settings, "withdrawal")) - len(trail.every(staged, "withdrawal"))
        is_later = self._same_key and trail.lines_of(settings)[: len(backed_up)] == backed_up
        said = [*self._erasures(), *self._consent(refusals)]

        own = {same_request(one): one for one in withdrawals.requests(self._warehouse) if one.stands}
        standing = {same_request(one): one for one in present.standing or ()}
        new = [one for key, one in standing.items() if key not in own]
        undone = (
            [one for key, one in own.items() if key not in standing]
            if is_later and present.standing is not None
            else []
        )
        if new:
            said.append(f"Withdrawn since the backup, and still withdrawn: {listed([one.source for one in new])}.")
        if undone:
            said.append(f"Withdrawals that were undone since stay undone: {listed([one.source for one in undone])}.")

        if fault := self._choose_log():
            facts = facts | {"earlier_log": fault}
            said.append(f"The tamper-evident log could not be kept as it was: {fault}. The log records that.")
        if not (settings.paths.trail.exists() or present.standing is not None):
            said.append(
                "The workspace had no record of what happened since the backup. Repeat any `empath erase` or "
                "`empath withdraw` since then, before the next run."
            )
        write_carried(staged, Carried(facts, (*read_carried(staged).standing, *new), tuple(undone)))
        said += self._choose_inbox()
        signer = last_signer(settings)
        if (key := fingerprint_of(settings)) and (key == signer or not fingerprint_of(staged)):
            self._staying.append(staged.paths.signing_key)
        return said

    def leave_out_what_stays(self) -> None:
        """Call it once the backup's warehouse is closed."""
        paths, present = self._staged.paths, self._settings.paths
        shutil.rmtree(paths.scratch)
        policies = [own for own in paths.policies.glob("*") if (present.policies / own.name).exists()]
        alike = [own for own in policies if own.read_bytes() == (present.policies / own.name).read_bytes()]
        for path in (*self._staying, *alike):
            path.unlink(missing_ok=True)

    def _erasures(self) -> Iterator[str]:
        own = read_entries(self._staged)[0]
        since = self._present.tombstones - own
        people = {tombstone for tombstone in since if tombstone[0] != "before"}
        erasures = counted(sum(kind != "author" for kind, _ in people) or 1, "erasure")
        if people and self._same_key:
            yield f"Made since the backup, and carried out again: {erasures}."
        elif people:
            yield (
                f"The workspace had another key than the backup, so its {erasures} cannot be "
                "carried over. Repeat each with `empath erase` before the next run."
            )
        write_tombstones(self._staged, own | (since if self._same_key else since - people), unfinished=bool(people))

    def _consent(self, refusals: int) -> Iterator[str]:
        warehouse, refused = self._warehouse, self._present.refused
        if not (behaviour := deletion.stored_behaviour(warehouse)):
            return
        keyed = self._settings.paths.keyed.exists()
        if refused is not None and (self._same_key or not (keyed or "reviewer" in refused.columns)):
            sql.store(warehouse.con, "_refused_since", refused)
            with warehouse.transaction():
                [(rows,)] = sql.fetch(warehouse.con, "recovery/refuse", behaviour=behaviour, key=refused.columns)
                if rows:
                    deletion.enter(warehouse, "withdrawal", {"rows": rows})
            if rows:
                yield f"Behaviour that has lost its consent since the backup is deleted again: {counted(rows, 'row')}."
        elif refusals > 0:
            yield (
                "Consent was withdrawn after the backup, and the old warehouse cannot say for which rows. Reading the "
                "sources again withdraws it. If those rows have left the sources, use `empath erase --behaviour-only`."
            )

    def _choose_log(self) -> str | None:
        """The present log goes on if it can. Returns what was wrong with it otherwise."""
        present, staged = self._settings.paths, self._staged.paths
        if not (present.trail.exists() or present.trail_head.exists()):
            return None
        if not self._same_key:
            return "it was sealed with another key"
        lines, backed_up, secret = trail.lines_of(self._settings), trail.lines_of(self._staged), self._warehouse.secret
        fault = trail.fault_in(secret, present.trail, present.trail_head)
        if len(lines) < len(backed_up) and backed_up[: len(lines)] == lines:
            return fault
        if fault is None:
            self._staying += [staged.trail, staged.trail_head]
        elif trail.fault_in(secret, present.trail, staged.trail_head) is None:
            self._staying.append(staged.trail)
        return fault

    def _choose_inbox(self) -> Iterator[str]:
        """The present inbox stays, and the dashboard goes on using it, unless it has lost verdicts."""
        path, staged = self._settings.paths.inbox, self._staged.paths.inbox
        if not (path.exists() and staged.exists()):
            return
        with suppress(sqlite3.DatabaseError):
            # Erasure and retention take the verdicts of a case with it, but never turn back the count of those given.
            present = _entries_made(path)
            if all(present.get(table, 0) >= made for table, made in _entries_made(staged).items()):
                self._staying.append(staged)
                return
        yield f"{path.name} was damaged or had lost verdicts, so the backup's has taken its place."


def _entries_made(path: Path) -> dict[str, int]:
    """By table: verdicts, and readings of pairs."""
    with closing(sqlite3.connect(path, timeout=60)) as inbox:
        if inbox.execute("pragma quick_check").fetchall() != [("ok",)]:
            raise sqlite3.DatabaseError
        counts = inbox.execute("select 1 from sqlite_master where name = 'sqlite_sequence'").fetchall()
        return dict(inbox.execute("select name, seq from sqlite_sequence").fetchall()) if counts else {}


def _read_present(settings: Settings, restored: Warehouse) -> _Present:
    paths = settings.paths
    erasures = trail.every(settings, "erasure")
    present = _Present(noted_check(paths), {(own["of"], own["mark"]) for own in erasures})
    present.tombstones |= {("author", mark) for own in erasures for mark in own.get("authors", ())}
    with suppress(DataError):
        present.tombstones |= read_entries(settings)[0]
    with suppress(DataError):
        present.standing = read_withdrawn(settings) if paths.withdrawn.exists() else None
    if paths.warehouse.exists():
        with (
            suppress(duckdb.Error),
            sql.connect(paths.warehouse, scratch=paths.scratch, memory=settings.memory, read_only=True) as con,
        ):
            _ask_warehouse(Warehouse(con, settings, restored.secret, paths.scratch), present)
    with suppress(DataError):
        carried = read_carried(settings)  # of an earlier restore
        if carried.standing or carried.undone:
            undone = set(map(same_request, carried.undone))
            known = [*(present.standing or ()), *carried.standing]
            present.standing = [one for one in known if same_request(one) not in undone]
    return present


def _ask_warehouse(warehouse: Warehouse, present: _Present) -> None:
    con = warehouse.con
    present.tombstones |= set(con.sql("from barred").fetchall())
    present.standing = [one for one in withdrawals.requests(warehouse) if one.stands]
    if "consent" in con.table("decisions_versions").columns:
        key, behaviour = withdrawals.key_shape(warehouse, "decisions")["key"], deletion.stored_behaviour(warehouse)
        present.refused = sql.select(con, "recovery/refused", key=key, behaviour=behaviour)
    present.check = con.sql("select key_check from format").fetchall()[0][0] or present.check
