"""What reviewers are offered and shown, and the verdicts that they give. None of it needs the warehouse."""

import io
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, Literal

import polars as pl

from empath_audit import sql
from empath_audit.clock import timestamp
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.settings.model import Settings
from empath_audit.text import MAX_NAME, fold, fold_name, is_name, tidy

CANNOT_TELL = "cannot tell"
WHY = {"informative": "An informative disagreement", "random": "Drawn at random"}

Case = Mapping[str, Any]  # a row of the queue
Receipt = Literal["added", "repeated", "superseded", "unknown"]


def read_queue(settings: Settings) -> list[Case]:
    """Empty before the first run, and from an erasure until the next run."""
    path, tombstones = settings.paths.queue, read_tombstones(settings)
    try:
        queue = pl.read_parquet(io.BytesIO(path.read_bytes()))
    except FileNotFoundError:
        return []
    except pl.exceptions.PolarsError:
        raise DataError(f"{path} is damaged. The next run will write it again.") from None
    return [case for case in queue.to_dicts() if not tombstones.holds("case", case["case_id"])]


def blinded(settings: Settings, queue: Iterable[Case]) -> list[Case]:
    """Only what gives no decision away, in an order that does not tell why a case was queued."""
    # One column may fill two roles: the model's score can be a feature too.
    telling = {fold_name(column.name) for role, column in settings.columns.mapped().items() if role != "text"}
    telling |= {fold_name(column.name) for own in settings.challengers.values() for column in own.columns.values()}
    columns = {
        "features": {feature.name: feature.name for feature in settings.features},
        "groups": {name: column.name for name, column in settings.observed_groups.items()},
        "text": {"text": settings.columns.text.name} if settings.columns.text else {},
    }
    safe = {kind: {name for name in own if fold_name(own[name]) not in telling} for kind, own in columns.items()}
    return [
        {name: case[name] for name in ("item", "case_id", "day")}
        | {kind: [fact for fact in case[kind] or () if fact["name"] in safe[kind]] for kind in ("features", "groups")}
        | {"text": case["text"] if safe["text"] else None}
        for case in sorted(queue, key=lambda case: case["item"])
    ]


def author_named(settings: Settings, name: str) -> str:
    author = tidy(name)
    if not is_name(author):
        raise SettingsError(f"Give your name as plain text, in 1 to {MAX_NAME} characters.")
    if read_tombstones(settings).holds("reviewer", author):
        raise SettingsError("A reviewer of this name has been erased, so nothing more is stored under it.")
    return author


class Inbox:
    def __init__(self, con: sqlite3.Connection, settings: Settings) -> None:
        # An erasure writes its tombstone before it sweeps the inbox. So it is known here, or sweeps up after us.
        self._con, self._tombstones = con, read_tombstones(settings)

    @property
    def connection(self) -> sqlite3.Connection:
        """For a table that another package keeps here."""
        return self._con

    def offer(self, cases: Iterable[Case]) -> None:
        self._con.executemany("replace into offered values (:item, :case_id, :why)", self._unerased(cases))

    def reveal(self, cases: Iterable[Case], author: str = "") -> None:
        """Call it before their decisions are shown. Without an author, they are shown to anyone."""
        rows = [(case["case_id"], author) for case in self._unerased(cases)]
        self._con.executemany("insert or ignore into shown values (?, ?)", rows)

    def is_blind(self, case_id: str, author: str) -> bool:
        """By case, because one judgement of a case shows the model's decision for the others."""
        seen_by = self._con.execute("select author from shown where case_id = ?", [case_id])
        return not {"", fold(author)} & {fold(name) for (name,) in seen_by}

    def verdicts(self, item: str) -> list[sqlite3.Row]:
        return self._con.execute("select * from verdicts where item = ? order by id", [item]).fetchall()

    def given_by(self, author: str, item: str) -> list[str | None]:
        return [row["verdict"] for row in self.verdicts(item) if fold(row["author"]) == fold(author)]

    def add(self, item: str, verdict: str | None, author: str, *, may_revert: bool) -> Receipt:
        """`may_revert` lets an author return to a verdict that they had replaced, which an old sheet must not do."""
        offers = self._unerased(self._con.execute("select * from offered where item = ?", [item]))
        if not offers:
            return "unknown"
        given = self.given_by(author, item)
        if given[-1:] == [verdict]:
            return "repeated"
        if verdict in given and not may_revert:
            return "superseded"
        _, case_id, why = offers[0]
        blind, at = self.is_blind(case_id, author), timestamp()
        self._con.execute(
            "insert into verdicts (item, case_id, why, verdict, blind, author, given_at) values (?, ?, ?, ?, ?, ?, ?)",
            [item, case_id, why, verdict, blind, author, at],
        )
        return "added"

    def _unerased(self, cases: Iterable[Any]) -> list[Any]:
        return [case for case in cases if not self._tombstones.holds("case", case["case_id"])]


@contextmanager
def open_inbox(settings: Settings) -> Iterator[Inbox]:
    """One transaction, which is committed unless it fails."""
    path = settings.paths.inbox
    if not path.parent.parent.exists():
        raise DataError(f"{settings.system} has no workspace yet, so nothing has been queued. Start with `empath run`.")
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as con:
            con.row_factory = sqlite3.Row
            con.executescript(sql.render("proposals/inbox"))
            yield Inbox(con, settings)
            con.commit()
    except sqlite3.DatabaseError as error:
        raise DataError(
            f"{path} cannot be used: {error}. Nothing was added. Close any program that has it open and try again, "
            "or restore it from a backup."
        ) from None
