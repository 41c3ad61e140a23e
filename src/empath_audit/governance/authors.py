"""Who gave the verdicts, and how many an erasure takes, in the inbox and in the warehouse.

Earlier releases stored a verdict under the pseudonym of its author's name exactly as it was typed.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.pseudonyms import author_pseudonym, pseudonym
from empath_audit.ingest.tombstones import Tombstone, mark
from empath_audit.text import fold_person, spellings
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


@contextmanager
def deleting_from(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError:
        raise DataError(
            f"{path} is damaged or in use, so nothing can be deleted from it. Close any program that has it open, "
            "restore it from a backup, or delete it. Then run the command again."
        ) from None


def author_tombstones(warehouse: Warehouse, name: str) -> list[Tombstone]:
    """For the name in any capitals, and for each spelling that an earlier release may have stored."""
    secret, path = warehouse.secret, warehouse.settings.paths.inbox
    with deleting_from(path):
        typed = {own for own in read_given(path)["author"].unique() if fold_person(own) == fold_person(name)}
    stored = {author_pseudonym(secret, name), *(pseudonym(secret, own) for own in typed | spellings(name))}
    return sorted(("author", mark(secret, own)) for own in stored)


def count_verdicts(warehouse: Warehouse, tombstones: Sequence[Tombstone]) -> int:
    """Those that these tombstones would take, each once, whether or not a run has imported it."""
    secret, path = warehouse.secret, warehouse.settings.paths.inbox
    with deleting_from(path):
        given = read_given(path)
    names = given["author"].unique()
    warehouse.con.register(
        "_inbox",
        given.with_columns(
            as_typed=pl.col("author").replace({name: pseudonym(secret, name) for name in names}),
            author=pl.col("author").replace({name: author_pseudonym(secret, name) for name in names}),
        ),
    )
    kinds = {"cases": ("case",), "reviewers": ("reviewer",), "authors": ("reviewer", "author")}
    marks = {name: [value for kind, value in tombstones if kind in own] for name, own in kinds.items()}
    marks["reviewers"] *= warehouse.settings.cases_repeat  # only then does a case go with its reviewer
    [(count,)] = sql.fetch(warehouse.con, "governance/verdicts_going", marks)
    warehouse.con.unregister("_inbox")
    return int(count)
