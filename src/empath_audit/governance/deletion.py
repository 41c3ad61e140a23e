"""Carries deletions through to the bytes.

A deletion is entered in `deletions` in its own transaction, and leaves that table only once the case-level files have
been swept, the log has it and the warehouse has been rewritten. So whatever a kill interrupts is found again.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

from empath_audit import progress, sql
from empath_audit.governance import trail
from empath_audit.governance.authors import count_entered
from empath_audit.governance.carried import take_over
from empath_audit.governance.cases import sweep_cases
from empath_audit.governance.keying import keying
from empath_audit.ingest.tombstones import Tombstone, read_tombstones, write_tombstones
from empath_audit.settings.columns import BEHAVIOUR_ROLES
from empath_audit.settings.model import Settings
from empath_audit.warehouse.disagreements.table import forget
from empath_audit.warehouse.quarantine import write_quarantine
from empath_audit.warehouse.store import Warehouse, open_for_writing
from empath_audit.warehouse.tone import STORED


@contextmanager
def open_warehouse(settings: Settings) -> Iterator[Warehouse]:
    """The workspace's one writer, once every deletion that was interrupted has been finished."""
    with open_for_writing(settings) as warehouse:
        finish_interrupted(warehouse)
        yield warehouse


def finish_interrupted(warehouse: Warehouse) -> None:
    with keying(warehouse):
        take_over(warehouse)
        finish_pending(warehouse)


def stored_behaviour(warehouse: Warehouse) -> list[str]:
    """The behavioural roles that are stored, and what has been derived from them."""
    return [name for name in (*BEHAVIOUR_ROLES, *STORED) if name in warehouse.con.table("decisions_versions").columns]


def find(warehouse: Warehouse, tombstone: Tombstone) -> dict[str, int]:
    """How many stored rows of each kind an erasure would reach."""
    kind, mark = tombstone
    sql.execute(warehouse.con, "governance/gone", {"mark": mark}, column="case_id" if kind == "case" else "reviewer")
    gone = warehouse.con.table("_gone").pl().drop("stored")
    return {column.name: int(column.sum()) for column in gone}


def erase(warehouse: Warehouse, *tombstones: Tombstone) -> None:
    """Once the tombstones are written, the erasure happens, whichever command finishes it."""
    write_tombstones(warehouse.settings, read_tombstones(warehouse.settings).entries | {*tombstones}, unfinished=True)
    finish_pending(warehouse)


def finish_pending(warehouse: Warehouse) -> None:
    """It also erases again from a warehouse restored from a backup, and restores lost tombstones."""
    settings, con = warehouse.settings, warehouse.con
    tombstones, done = read_tombstones(settings), set(con.sql("from barred").fetchall())
    pending = sorted(tombstone for tombstone in tombstones.entries - done if tombstone[0] != "before")
    if lost := done - tombstones.entries:
        write_tombstones(settings, tombstones.entries | lost, unfinished=tombstones.unfinished)
    authors = [tombstone for tombstone in pending if tombstone[0] == "author"]
    for tombstone in pending:
        if tombstone[0] == "reviewer":
            _apply(warehouse, tombstone, authors)
            authors = []
        elif tombstone[0] != "author":
            _apply(warehouse, tombstone)
    if authors:  # of a reviewer whom an earlier release erased under one spelling
        _apply(warehouse, authors[0], authors[1:])
    if con.sql("from deletions where not logged").fetchall():
        sweep(warehouse)
    if con.sql("from deletions where night is null").fetchall():
        purge(warehouse)
    if tombstones.unfinished:
        write_tombstones(settings, tombstones.entries | done)


def _apply(warehouse: Warehouse, tombstone: Tombstone, authors: Sequence[Tombstone] = ()) -> None:
    kind, mark = tombstone
    facts: dict[str, Any] = {"of": kind, "mark": mark, "rows": 0}
    facts |= count_entered(warehouse, [tombstone, *authors])
    if authors:
        facts["authors"] = [value for _, value in authors]
    with warehouse.transaction():
        if kind != "author":
            facts["rows"] = sum(find(warehouse, tombstone).values())
            sql.execute(
                warehouse.con,
                "governance/erase",
                kind=kind,
                whole_rows=kind == "case" or (kind == "reviewer" and warehouse.settings.cases_repeat),
                behaviour=stored_behaviour(warehouse),
                consent="consent" in warehouse.con.table("decisions_versions").columns,
            )
        for own, value in (tombstone, *authors):
            warehouse.insert("barred", {"kind": own, "value": value})
        enter(warehouse, "erasure", facts)


def enter(warehouse: Warehouse, event: str, facts: dict[str, Any], night: date | None = None) -> None:
    """Call it in the transaction that deletes."""
    facts = facts | {"through_load": warehouse.last_load()}
    warehouse.insert("deletions", {"event": event, "facts": json.dumps(facts), "logged": False, "night": night})


def sweep(warehouse: Warehouse) -> None:
    """Everything but the rewrite."""
    settings, con = warehouse.settings, warehouse.con
    forget(warehouse)
    sql.execute(con, "governance/forget_verdicts")
    sweep_cases(con, settings, read_tombstones(settings))
    write_quarantine(con, settings)
    if any(settings.paths.replaced.glob("*")):
        progress.logger.warning(
            f"{settings.paths.replaced} holds files that a restore set aside, and with them data that has been erased, "
            "withdrawn or has expired. Delete that folder."
        )
    for row, event, facts in con.sql("select rowid, event, facts from deletions where not logged").fetchall():
        if trail.latest(settings, event) != json.loads(facts):
            trail.record(settings, event, **json.loads(facts))
        con.execute("update deletions set logged = true where rowid = $row", {"row": row})


def purge(warehouse: Warehouse) -> None:
    progress.say("Rewriting the warehouse without the deleted values")
    warehouse.rewrite()
    warehouse.con.execute("delete from deletions")
