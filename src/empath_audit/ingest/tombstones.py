"""Who and what must never be loaded again. People are named by marks: keyed hashes that are not their pseudonyms.

Tombstones are a file, so that any worker can read them. The warehouse lists those that it has applied.
"""

import hashlib
import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.keyed_ids import mark_key, prefix_of
from empath_audit.ingest.pseudonyms import author_pseudonym, pseudonym
from empath_audit.keys import pseudonym_key
from empath_audit.settings.model import Settings
from empath_audit.storage import write_atomically

#: A case; a reviewer; a reviewer's behavioural fields.
Erasure = Literal["case", "reviewer", "behaviour"]
#: An `Erasure` and its mark; "author" and the mark of a pseudonym that an erased reviewer's verdicts may be stored
#: under, which bars nobody in the log; or "before" and the day after the last that retention has deleted.
Tombstone = tuple[str, str]


def mark(secret: bytes, stored: str) -> str:
    """Of a case id, clear or keyed, or a pseudonym. The SQL macro `mark` gives the same."""
    if stored.startswith(prefix := prefix_of(secret)):
        return stored.removeprefix(prefix)[:32]
    return hashlib.sha256((mark_key(secret) + unicodedata.normalize("NFC", stored)).encode()).hexdigest()[:32]


def define_mark(con: sql.Connection, secret: bytes) -> None:
    sql.execute(con, "ingest/mark", key=mark_key(secret), prefix=prefix_of(secret))


def tombstone_for(secret: bytes, kind: Erasure, identity: str) -> Tombstone:
    return kind, mark(secret, identity.strip() if kind == "case" else pseudonym(secret, identity))


@dataclass(frozen=True)
class Tombstones:
    entries: frozenset[Tombstone] = frozenset()
    unfinished: bool = False  # an erasure has begun, and the next command must finish it
    secret: bytes = b""  # the workspace's, also in a one-off audit, whose own is thrown away

    def marks(self, *kinds: str) -> list[str]:
        return sorted(value for kind, value in self.entries if kind in kinds)

    @property
    def before(self) -> date | None:
        """Rows of earlier days have expired, so a period that starts earlier is frozen."""
        return max(map(date.fromisoformat, self.marks("before")), default=None)

    def holds(self, kind: Erasure, identity: str) -> bool:
        return bool(self.entries) and tombstone_for(self.secret, kind, identity) in self.entries

    def holds_author(self, name: str) -> bool:
        """Whether verdicts under this name have been erased. Earlier releases barred only its exact spelling."""
        return self.holds("reviewer", name) or (
            ("author", mark(self.secret, author_pseudonym(self.secret, name))) in self.entries
        )


def read_tombstones(settings: Settings) -> Tombstones:
    entries, unfinished = read_entries(settings)
    return Tombstones(entries, unfinished, pseudonym_key(settings)) if entries or unfinished else Tombstones()


def read_entries(settings: Settings) -> tuple[frozenset[Tombstone], bool]:
    """And whether an erasure is unfinished. It needs no key."""
    path = settings.paths.tombstones
    if not path.exists():
        return frozenset(), False
    try:
        stored = json.loads(path.read_bytes())
        entries, unfinished = frozenset((kind, value) for kind, value in stored["bars"]), stored["unfinished"]
        if stored["system"] != settings.system:  # a one-off audit that merely runs beside another's workspace
            return frozenset(), False
    except (ValueError, KeyError, TypeError):
        raise DataError(f"{path} is damaged. Delete it, and the next run will write it again.") from None
    return entries, unfinished


def write_tombstones(settings: Settings, entries: Iterable[Tombstone], *, unfinished: bool = False) -> None:
    """Call it under the workspace's lock."""
    new = Tombstones(frozenset(entries))
    kept = sorted((kind, value) for kind, value in new.entries if kind != "before" or value == str(new.before))
    stored = {"system": settings.system, "unfinished": unfinished, "bars": kept}
    write_atomically(settings.paths.tombstones, json.dumps(stored).encode(), mode=0o600)
