"""What reviewers are offered and shown, and the verdicts that they give. None of it needs the warehouse."""

import io
import secrets
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

import polars as pl

from empath_audit import sql
from empath_audit.clock import timestamp
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.proposals.review.columns import QUEUE
from empath_audit.settings.model import Settings
from empath_audit.text import MAX_NAME, fold_name, fold_person, is_name, spellings, tidy
from empath_audit.warehouse.answers.form import DRAWN, counting

CANNOT_TELL = "cannot tell"
WHY = {"informative": "An informative disagreement", "random": "Drawn at random"}
WHY |= dict.fromkeys(DRAWN.values(), "Drawn to be labelled")

_HARMLESS_ROLES = ("text", "unit")  # every other mapped column, such as an override's reason, may give a decision away

Case = Mapping[str, Any]  # a row of the queue
Receipt = Literal["added", "replaced", "repeated", "superseded", "unknown"]


class SheetCopy(NamedTuple):
    """What is known of the age of a sheet that has come back."""

    sheet: str  # empty if it does not say, as those of earlier releases do not
    saved: float | None  # the file's time, which an upload lacks


def is_sampled(case: Case | sqlite3.Row) -> bool:
    """Whether it was drawn to be labelled."""
    return case["why"] in DRAWN.values()


def read_queue(settings: Settings) -> list[Case]:
    """Empty before the first run, and from an erasure until the next run."""
    return _read_cases(settings, settings.paths.queue)


def read_reviewed(settings: Settings) -> list[Case]:
    """The cases that had a verdict at the last run. Empty from an erasure until the next."""
    return _read_cases(settings, settings.paths.reviewed)


def needs_writing(settings: Settings) -> bool:
    """Whether either file of cases is damaged, or is there without the other."""
    try:
        read_queue(settings), read_reviewed(settings)
    except DataError:
        return True
    return settings.paths.queue.exists() != settings.paths.reviewed.exists()


def _read_cases(settings: Settings, path: Path) -> list[Case]:
    tombstones = read_tombstones(settings)
    try:
        cases = pl.read_parquet(io.BytesIO(path.read_bytes())).select(*QUEUE).cast(pl.Schema(QUEUE)).to_dicts()
    except FileNotFoundError:
        return []
    except (OSError, ValueError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        cases = None
    if cases is None or not all(case["item"] and case["case_id"] and case["why"] in WHY for case in cases):
        raise DataError(f"{path} is damaged. The next run will write it again. No verdict is lost.")
    cases = [case for case in cases if not is_sampled(case) or case["why"] in counting(settings)]
    return [case for case in cases if not tombstones.holds("case", case["case_id"])]


def blinded(settings: Settings, queue: Iterable[Case]) -> list[Case]:
    """Only what gives no decision away, in an order that does not tell why a case was queued.

    A sample to label keeps its order, which is the one that it was drawn in.
    """
    # One column may fill two roles: the model's score can be a feature too.
    telling = {
        fold_name(column.name) for role, column in settings.columns.mapped().items() if role not in _HARMLESS_ROLES
    }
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
        for case in sorted(queue, key=lambda case: "" if is_sampled(case) else case["item"])
    ]


def author_named(settings: Settings, name: str) -> str:
    author = tidy(name)
    if not is_name(author):
        raise SettingsError(f"Give your name as plain text, in 1 to {MAX_NAME} characters.")
    if any(map(read_tombstones(settings).holds_author, spellings(author))):
        raise SettingsError("A reviewer of this name has been erased, so nothing more is stored under it.")
    return author


def latest_by_author(verdicts: Iterable[sqlite3.Row]) -> dict[str, str]:
    """What stands of one case's verdicts, by `fold_person` of the author's name."""
    return {fold_person(row["author"]): row["verdict"] or CANNOT_TELL for row in verdicts}


class Inbox:
    def __init__(self, con: sqlite3.Connection, settings: Settings) -> None:
        # An erasure writes its tombstone before it sweeps the inbox. So it is known here, or sweeps up after us.
        self._con, self._tombstones = con, read_tombstones(settings)
        self._counting = counting(settings)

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
        return not {"", fold_person(author)} & {fold_person(name) for (name,) in seen_by}

    def ever_shown(self, cases: Iterable[Case]) -> set[str]:
        """The ids of those whose decisions anyone has been shown."""
        return {case["case_id"] for case in cases} & {own for (own,) in self._con.execute("select case_id from shown")}

    def offered(self, item: str) -> sqlite3.Row | None:
        return next(iter(self._unerased(self._con.execute("select * from offered where item = ?", [item]))), None)

    def verdicts(self) -> dict[str, list[sqlite3.Row]]:
        """By case, oldest first. Not by item, since a case gets a new one when its id is keyed."""
        by_case = defaultdict(list)
        for row in self._unerased(self._con.execute("select * from verdicts order by id")):
            by_case[row["case_id"]].append(row)
        return dict(by_case)

    def new_sheet(self) -> str:
        """A name for a sheet that is going out, by which its age is known when it comes back."""
        sheet = secrets.token_hex(4)
        self._con.execute("insert into sheets select ?, coalesce(max(id), 0) from verdicts", [sheet])
        return sheet

    def add(self, item: str, verdict: str | None, author: str, copy: SheetCopy | None = None) -> Receipt:
        """A verdict from a sheet replaces its author's last one only if it is known to be the later."""
        if (offer := self.offered(item)) is None:
            return "unknown"
        case_id = offer["case_id"]
        on_case = self._con.execute("select * from verdicts where case_id = ? order by id", [case_id])
        given = [row for row in on_case if fold_person(row["author"]) == fold_person(author)]
        given = [row for row in given if self._are_alike(row, offer)]
        if given and given[-1]["verdict"] == verdict:
            return "repeated"
        if given and copy and not self._is_later(copy, verdict, given):
            return "superseded"
        added = self._con.execute(
            "insert into verdicts (item, case_id, why, verdict, blind, author, given_at) values (?, ?, ?, ?, ?, ?, ?)",
            [item, case_id, offer["why"], verdict, self.is_blind(case_id, author), author, timestamp()],
        )
        if copy:
            source = [added.lastrowid, case_id, author, copy.sheet, copy.saved or time.time()]
            self._con.execute("insert into from_sheets values (?, ?, ?, ?, ?)", source)
        return "replaced" if given else "added"

    def _are_alike(self, verdict: sqlite3.Row, offer: sqlite3.Row) -> bool:
        """A verdict that is no label neither repeats nor outdates one that is."""
        if offer["why"] in self._counting:
            return verdict["why"] in self._counting
        return verdict["why"] == offer["why"] or not (is_sampled(verdict) or is_sampled(offer))

    def _is_later(self, copy: SheetCopy, verdict: str | None, given: list[sqlite3.Row]) -> bool:
        """The sheet went out after the last verdict, or is a correction of the file that gave it."""
        last = given[-1]["id"]
        if self._con.execute("select 1 from sheets where sheet = ? and through >= ?", [copy.sheet, last]).fetchall():
            return True
        query = "select 1 from from_sheets where id = ? and sheet = ? and saved <= ?"
        corrects = self._con.execute(query, [last, copy.sheet, copy.saved]).fetchall()
        return bool(corrects) and all(row["verdict"] != verdict for row in given)

    def _unerased(self, cases: Iterable[Any]) -> list[Any]:
        return [case for case in cases if not self._tombstones.holds("case", case["case_id"])]


@contextmanager
def open_inbox(settings: Settings) -> Iterator[Inbox]:
    """One transaction, which is committed unless it fails."""
    path = settings.paths.inbox
    if not path.parent.parent.exists():
        raise DataError(f"{settings.system} has no workspace yet, so nothing has been queued. Start with `empath run`.")
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.touch(mode=0o600)
    except OSError as error:
        raise DataError(f"{path} cannot be opened: {error.strerror}. Check its permissions and the disk.") from None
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
