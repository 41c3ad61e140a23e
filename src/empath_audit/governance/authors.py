"""Who gave the verdicts and read the pairs, and how many of each an erasure takes.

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

#: The inbox's tables of what people enter, each with the column that numbers its entries.
_NUMBERED_BY = {"verdicts": "id", "pair_readings": "reading"}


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
    secret, entered = warehouse.secret, _read_entered(warehouse.settings.paths.inbox)
    typed = {own for own in entered["author"].unique() if fold_person(own) == fold_person(name)}
    stored = {author_pseudonym(secret, name), *(pseudonym(secret, own) for own in typed | spellings(name))}
    return sorted(("author", mark(secret, own)) for own in stored)


def count_entered(warehouse: Warehouse, tombstones: Sequence[Tombstone]) -> dict[str, int]:
    """The `verdicts` and `pair_readings` that these would take, each once, whether or not a run has imported it."""
    secret, entered = warehouse.secret, _read_entered(warehouse.settings.paths.inbox)
    names = entered["author"].unique()
    warehouse.con.register(
        "_entered",
        entered.with_columns(
            as_typed=pl.col("author").replace({name: pseudonym(secret, name) for name in names}),
            author=pl.col("author").replace({name: author_pseudonym(secret, name) for name in names}),
        ),
    )
    kinds = {"cases": ("case",), "reviewers": ("reviewer",), "authors": ("reviewer", "author")}
    marks = {name: [value for kind, value in tombstones if kind in own] for name, own in kinds.items()}
    marks["reviewers"] *= warehouse.settings.cases_repeat  # only then does a case go with its reviewer
    going = sql.fetch(warehouse.con, "governance/entries_going", marks)
    warehouse.con.unregister("_entered")
    return dict.fromkeys(_NUMBERED_BY, 0) | dict(going)


def _read_entered(path: Path) -> pl.DataFrame:
    rows: list[tuple[str | int, ...]] = []
    named = ["case_id", "author", "given_at"]
    if path.exists():
        with deleting_from(path), closing(sqlite3.connect(path, timeout=60)) as inbox:
            for table, number in _NUMBERED_BY.items():
                columns = {name for (name,) in inbox.execute("select name from pragma_table_info(?)", [table])}
                if columns >= {number, *named}:
                    rows += inbox.execute(f"select ?, {number}, {', '.join(named)} from {table}", [table])
    return pl.DataFrame(rows, {"kind": pl.String, "id": pl.Int64} | dict.fromkeys(named, pl.String), orient="row")
