"""The one folder for case-level files outside the warehouse, and what erasure and retention do to each."""

import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl

from empath_audit import sql
from empath_audit.governance.authors import deleting_from
from empath_audit.ingest.tombstones import Tombstones, mark
from empath_audit.settings.model import Settings

_SQLITE_JOURNALS = (".sqlite-wal", ".sqlite-shm", ".sqlite-journal")


def sweep_cases(con: sql.Connection, settings: Settings, tombstones: Tombstones) -> None:
    """Called after every erasure, withdrawal and expiry.

    A `.sqlite` file holds what people entered, so it loses only the rows concerned. Any other file is derived from the
    warehouse: it is deleted, and the next run writes it again.
    """
    delete_derived(settings)
    for path in sorted(settings.paths.cases.rglob("*.sqlite")):
        with deleting_from(path):
            sweep_inbox(con, path, tombstones, behind=settings.paths.carried.exists())


def delete_derived(settings: Settings) -> None:
    for path in sorted(settings.paths.cases.rglob("*")):
        if path.is_file() and path.suffix not in (".sqlite", *_SQLITE_JOURNALS):
            path.unlink()


def sweep_inbox(con: sql.Connection, path: Path, tombstones: Tombstones, *, behind: bool = False) -> None:
    """In any table, a `case_id` that is no longer stored takes its row with it, as does an `author` who has been erased
    as a reviewer. An erased `reviewer` is blanked.

    A warehouse that is `behind` has yet to load some cases, so then only those that were erased go.
    """
    erased = set(tombstones.marks("reviewer"))
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as inbox:
        inbox.create_function("is_erased", 1, lambda pseudonym: mark(tombstones.secret, str(pseudonym)) in erased)
        inbox.create_function("has_tombstone", 1, lambda author: tombstones.holds_author(str(author)))
        for (table,) in inbox.execute("select name from sqlite_master where type = 'table'").fetchall():
            columns = [name for (name,) in inbox.execute("select name from pragma_table_info(?)", [table])]
            if "case_id" in columns:
                held = inbox.execute(sql.render("governance/inbox_cases", table=table))
                con.register("_held", pl.DataFrame(held.fetchall(), {"case_id": pl.String}, orient="row"))
                gone = set(con.sql("from _held anti join decisions_versions using (case_id)").pl()["case_id"])
                gone = {case for case in gone if not behind or tombstones.holds("case", case)}
                inbox.create_function("is_gone", 1, gone.__contains__)
            inbox.executescript(sql.render("governance/sweep_inbox", table=table, columns=columns))
        inbox.executescript("vacuum; pragma wal_checkpoint(truncate)")
