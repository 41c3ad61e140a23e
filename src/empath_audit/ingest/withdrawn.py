"""The parts that `empath withdraw` has taken out of the audit.

The warehouse has the record. Those that stand are also in a file, for readers that do not take its lock.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from empath_audit.errors import DataError
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.partitions import partition_of
from empath_audit.ingest.paths import sha256_of
from empath_audit.periods import Window
from empath_audit.prose import quoted
from empath_audit.settings.model import Settings
from empath_audit.storage import write_atomically


@dataclass(frozen=True)
class Withdrawal:
    """One that was asked for, or the undoing of one. Days are ISO text."""

    load_id: int
    kind: SourceKind
    source: str
    reason: str
    versions: int
    made_on: str
    first_day: str | None
    last_day: str | None
    sha256: str
    stamp: str | None
    whole: bool  # or only the rows that had vanished from the part
    is_undo: bool
    stands: bool
    bars_copies: bool  # the same bytes under another path are left out too, so that archiving brings nothing back

    @property
    def sentence(self) -> str:
        what = f"{self.source} was withdrawn" if self.whole else f"Rows that had left {self.source} were withdrawn"
        what = f"The withdrawal from {self.source} was undone" if self.is_undo else what
        return f"{what} on {self.made_on}" + (f", with the reason {quoted(self.reason)}." if self.reason else ".")

    def touches(self, window: Window | None) -> bool:
        if not (window and self.first_day and self.last_day):
            return True
        return self.first_day < str(window.end) and self.last_day >= str(window.start)


class Withheld:
    """Keeps withdrawn parts from being read. `notices` says which of them a user may expect to count."""

    def __init__(self, withdrawals: Iterable[Withdrawal], kind: SourceKind) -> None:
        whole = [one for one in withdrawals if one.kind == kind and one.stands and one.whole]
        self._by_label = {one.source: one for one in whole}
        self._by_content = {(one.sha256, partition_of(one.source)): one for one in whole if one.bars_copies}
        self.met: list[Withdrawal] = []
        self.notices: list[str] = []

    def holds(self, part: Part) -> bool:
        """A copy is known only by its `sha256`, so ask again once the part is fetched."""
        if one := self._by_label.get(part.label):
            if part.stamp != one.stamp and not (part.path and sha256_of(part.label, part.path) == one.sha256):
                self.notices.append(
                    f"{part.label} has changed since it was withdrawn, and is still left out. If it is right now, give "
                    "it another name. `empath withdraw --undo` has it read too, but also restores the withdrawn rows."
                )
        elif one := self._by_content.get((part.sha256, part.partition)):
            self.notices.append(f"{part.label} is left out: it is a copy of {one.source}, which was withdrawn.")
        if one:
            self.met.append(one)
        return one is not None

    @property
    def knows_copies(self) -> bool:
        return bool(self._by_content)


def read_withdrawn(settings: Settings) -> list[Withdrawal]:
    path = settings.paths.withdrawn
    if not path.exists():
        return []
    try:
        stored = json.loads(path.read_bytes())
        return [Withdrawal(**one) for one in stored["withdrawals"]] if stored["system"] == settings.system else []
    except (ValueError, KeyError, TypeError):
        raise DataError(f"{path} is damaged. The next `empath run` will write it again.") from None


def write_withdrawn(settings: Settings, standing: Sequence[Withdrawal]) -> None:
    """Call it under the workspace's lock."""
    if standing or settings.paths.withdrawn.exists():
        stored = {"system": settings.system, "withdrawals": list(map(asdict, standing))}
        write_atomically(settings.paths.withdrawn, json.dumps(stored).encode(), mode=0o600)
