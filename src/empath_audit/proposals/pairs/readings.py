"""What people found on reading a pair's files. It lies in the inbox, and reaches no figure or proposal."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import polars as pl

from empath_audit import sql
from empath_audit.clock import timestamp
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.proposals.pairs.files import SIDES
from empath_audit.proposals.review.inbox import Inbox, open_inbox
from empath_audit.settings.model import Settings

LONGEST_NOTE = 1_000  # characters
FOUND = {True: "Explained by the files", False: "Not explained"}

Pair = Mapping[str, Any]  # a row of the pairs
PairKey = tuple[str, str, str]


class PairReading(NamedTuple):
    explained: bool
    note: str
    author: str
    given_at: str


def key_of(pair: Pair) -> PairKey:
    return pair["attribute"], pair["refused_case_id"], pair["approved_case_id"]


def reveal(settings: Settings, cases: Iterable[str], author: str = "") -> None:
    """Call it before these cases' decisions are shown in a pair. Without an author, they are shown to anyone."""
    with open_inbox(settings) as inbox:
        inbox.reveal([{"case_id": case} for case in cases], author)


def read_readings(settings: Settings) -> dict[PairKey, list[PairReading]]:
    """Each pair's, oldest first, without a case whose erasure has begun."""
    if not settings.paths.inbox.exists():
        return {}
    with open_inbox(settings) as inbox:
        found, tombstones = _readings(inbox), read_tombstones(settings)
    return {key: own for key, own in found.items() if not any(tombstones.holds("case", case) for case in key[1:])}


def add_reading(settings: Settings, pair: Pair, author: str, *, explained: bool, note: str) -> None:
    """One that repeats the pair's latest is not added, so a double click does no harm."""
    note = "\n".join(note.replace("\0", "").strip().splitlines())
    if len(note) > LONGEST_NOTE:
        raise SettingsError(f"Nothing was saved. Go back, and shorten the note to {LONGEST_NOTE:,} characters.")
    cases = {side: pair[f"{side}_case_id"] for side in SIDES}
    with open_inbox(settings) as inbox:
        # An erasure writes its tombstone before it sweeps the inbox. So it is known here, or sweeps up after us.
        if any(read_tombstones(settings).holds("case", case) for case in cases.values()):
            raise DataError("Nothing was saved: a case of this pair has been erased.")
        if [own[:3] for own in _readings(inbox).get(key_of(pair), [])[-1:]] != [(explained, note, author)]:
            reading = PairReading(explained, note, author, timestamp())._asdict() | {"attribute": pair["attribute"]}
            inbox.connection.execute(sql.render("proposals/pairs/add_reading"), reading | cases)


def with_readings(settings: Settings, rows: pl.DataFrame) -> pl.DataFrame:
    """With the latest reading of each pair."""
    readings = read_readings(settings)
    latest = [readings.get(key_of(pair), [None])[-1] for pair in rows.iter_rows(named=True)]
    added = [(FOUND[own.explained], own.note, own.author) if own else (None, None, None) for own in latest]
    return rows.hstack(pl.DataFrame(added, dict.fromkeys(("found", "note", "read_by"), pl.String), orient="row"))


def _readings(inbox: Inbox) -> dict[PairKey, list[PairReading]]:
    for part in ("table", "trigger"):
        inbox.connection.execute(sql.render("proposals/pairs/readings", part=part))
    found: dict[PairKey, list[PairReading]] = {}
    for attribute, refused, approved, explained, *rest in inbox.connection.execute(sql.render("proposals/pairs/read")):
        found.setdefault((attribute, refused, approved), []).append(PairReading(bool(explained), *rest))
    return found
