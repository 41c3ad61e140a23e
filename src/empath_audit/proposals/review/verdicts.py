"""Brings reviewers' verdicts from the inbox into the warehouse, where they stay apart from outcomes."""

import sqlite3
from contextlib import closing

import polars as pl

from empath_audit import sql
from empath_audit.governance.cases import sweep_inbox
from empath_audit.ingest.pseudonyms import pseudonym
from empath_audit.ingest.tombstones import mark, read_tombstones
from empath_audit.warehouse.store import Warehouse

_GIVEN = {"id": pl.Int64, "blind": pl.Int64} | dict.fromkeys(
    ("case_id", "why", "verdict", "author", "given_at"), pl.String
)


def import_verdicts(warehouse: Warehouse) -> list[str]:
    """Each is imported once. Returns a warning if the inbox cannot be read, which stops nothing else."""
    path, secret = warehouse.settings.paths.inbox, warehouse.secret
    if not path.exists():
        return []
    try:
        with closing(sqlite3.connect(path, timeout=60)) as inbox:
            made = inbox.execute("select 1 from sqlite_master where name = 'verdicts'").fetchall()
            rows = inbox.execute(f"select {', '.join(_GIVEN)} from verdicts").fetchall() if made else []
    except sqlite3.DatabaseError:
        return [f"{path.name} cannot be read, so no new verdict is counted. Restore it from a backup, or delete it."]
    given = pl.DataFrame(rows, _GIVEN, orient="row")
    authors = {author: pseudonym(secret, author) for author in given["author"].unique()}
    warehouse.con.register("_inbox", given.with_columns(pl.col("author").replace(authors)))
    sql.execute(warehouse.con, "proposals/import_verdicts")
    warehouse.con.unregister("_inbox")
    tombstones = read_tombstones(warehouse.settings)
    erased = set(tombstones.marks("case", "reviewer"))
    if erased and any(mark(secret, name) in erased for name in (*given["case_id"], *authors.values())):
        sweep_inbox(warehouse.con, path, tombstones)  # given from a page or a sheet that was open before the erasure
    return []


def standing_verdicts(warehouse: Warehouse) -> pl.DataFrame:
    """`case_id`, `verdict` and `why`. A verdict that names none of today's classes is left out."""
    settings = warehouse.settings
    verdicts = sql.select(warehouse.con, "proposals/standing_verdicts")
    indices = {name: settings.class_index(name) for name in verdicts["verdict"].unique()}
    names = {name: settings.class_names[index] for name, index in indices.items() if index is not None}
    return verdicts.filter(pl.col("verdict").is_in(list(names))).with_columns(pl.col("verdict").replace(names))
