"""Brings reviewers' verdicts from the inbox into the warehouse. Only answers on the sample to label reach a figure."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import polars as pl

from empath_audit import sql
from empath_audit.governance.cases import sweep_inbox
from empath_audit.ingest.pseudonyms import author_pseudonym, pseudonym
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.settings.model import Settings
from empath_audit.text import spellings
from empath_audit.warehouse.answers.form import counting
from empath_audit.warehouse.store import Warehouse

_GIVEN = {"id": pl.Int64, "blind": pl.Int64} | dict.fromkeys(
    ("case_id", "why", "verdict", "author", "given_at"), pl.String
)


def read_given(path: Path) -> pl.DataFrame:
    """Every verdict of the inbox, with its author's name as typed. It raises `sqlite3.DatabaseError`."""
    rows = []
    if path.exists():
        with closing(sqlite3.connect(path, timeout=60)) as inbox:
            if inbox.execute("select 1 from sqlite_master where name = 'verdicts'").fetchall():
                rows = inbox.execute(f"select {', '.join(_GIVEN)} from verdicts").fetchall()
    return pl.DataFrame(rows, _GIVEN, orient="row")


def import_verdicts(warehouse: Warehouse) -> list[str]:
    """Each is imported once. Returns a warning if the inbox cannot be read, which stops nothing else."""
    path, secret, con = warehouse.settings.paths.inbox, warehouse.secret, warehouse.con
    try:
        given = read_given(path)
    except sqlite3.DatabaseError:
        return [f"{path.name} cannot be read, so no new verdict is counted. Restore it from a backup, or delete it."]
    if given.is_empty():
        return []
    tombstones, names = read_tombstones(warehouse.settings), set(given["author"])
    authors = {name: author_pseudonym(secret, name) for name in names if not tombstones.holds_author(name)}
    earlier = {pseudonym(secret, own): author for name, author in authors.items() for own in {name, *spellings(name)}}
    con.register("_respelt", pl.DataFrame([*earlier.items()], {"earlier": str, "author": str}, orient="row"))
    kept = given.filter(pl.col("author").is_in([*authors]))
    con.register("_inbox", kept.with_columns(pl.col("author").replace(authors)))
    sql.execute(con, "proposals/import_verdicts")
    con.unregister("_inbox")
    con.unregister("_respelt")
    if len(kept) < len(given) or any(tombstones.holds("case", case) for case in given["case_id"].unique()):
        sweep_inbox(con, path, tombstones)  # given from a page or a sheet that was open before the erasure
    return []


def import_answers(warehouse: Warehouse) -> list[str]:
    """Where verdicts can be labels, they are needed before any period is counted."""
    return import_verdicts(warehouse) if counting(warehouse.settings) else []


def answers_waiting(warehouse: Warehouse) -> int:
    given = _answers_given(warehouse.settings)
    stored = warehouse.con.sql("select id, given_at from verdicts").pl()
    return len(given.join(stored, on=["id", "given_at"], how="anti"))


def answers_unseen(settings: Settings) -> list[str]:
    """The warning of a one-off audit, which reads the log alone."""
    if cases := _answers_given(settings)["case_id"].n_unique():
        return [f"Answers from the review queue that a one-off audit does not count: {cases:,}. Use `empath run`."]
    return []


def _answers_given(settings: Settings) -> pl.DataFrame:
    if whys := counting(settings):
        with suppress(sqlite3.DatabaseError):  # a run says so
            return read_given(settings.paths.inbox).filter(pl.col("why").is_in(whys))
    return pl.DataFrame(schema=_GIVEN)


def standing_verdicts(warehouse: Warehouse) -> pl.DataFrame:
    """`case_id`, `verdict` and `why`. A verdict that names none of today's classes is left out."""
    settings = warehouse.settings
    verdicts = sql.select(warehouse.con, "proposals/standing_verdicts")
    indices = {name: settings.class_index(name) for name in verdicts["verdict"].unique()}
    names = {name: settings.class_names[index] for name, index in indices.items() if index is not None}
    return verdicts.filter(pl.col("verdict").is_in(list(names))).with_columns(pl.col("verdict").replace(names))
