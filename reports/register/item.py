"""A finding in the register: where it stands, and what people have recorded on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel

from empath_audit.periods import parse_period
from empath_audit.reports.evidence import NAMES
from empath_audit.reports.finding import PRESSING, SEVERITIES, Severity, rank

State = Literal["new", "continuing", "returned", "unconfirmed", "gone"]
Response = Literal["none", "planned", "overdue", "done", "ineffective", "accepted", "lapsed"]
EntryKind = Literal["action", "done", "accepted"]

RESPONSES: dict[Response, str] = {
    "none": "Nobody has taken it",
    "planned": "Action planned",
    "overdue": "Action overdue",
    "done": "Action reported done",
    "ineffective": "Action reported done, but found again since",
    "accepted": "Risk accepted",
    "lapsed": "Acceptance does not cover it",
}


class RegisterEntry(BaseModel, frozen=True):
    """As the tamper-evident log keeps it, so a new field needs a default."""

    finding: str
    kind: EntryKind
    by: str
    at: datetime
    severity: Severity  # of the finding, when this was recorded
    owner: str = ""
    action: str = ""
    due: date | None = None
    reason: str = ""
    decider: str = ""  # whose gap it then was

    @property
    def signed(self) -> str:
        return f"{self.by}, {self.at:%Y-%m-%d %H:%M} UTC"

    @property
    def lines(self) -> list[str]:
        if self.kind == "accepted":
            whose = [f"The gap was then that of {NAMES.get(self.decider, self.decider)}"] * bool(self.decider)
            return [f"Accepted when rated “{SEVERITIES[self.severity]}”: {self.reason}", *whose]
        lead = "Done" if self.kind == "done" else "Action"
        return [f"{lead}: {self.action}", f"Owner: {self.owner}", f"Due: {self.due}"]

    def is_overdue(self, today: date) -> bool:
        return self.kind == "action" and self.due is not None and self.due < today


@dataclass(frozen=True)
class Sighting:
    """What one revision of one period says of a finding."""

    period: str
    revision: str
    outcome: str  # "found", or why it was not: see docs/how-to/monitoring.md
    sentence: str


@dataclass(frozen=True)
class RegisterItem:
    id: str
    severity: Severity  # these five are as it was last found
    title: str
    sentence: str
    period: str
    revision: str
    state: State
    since: str  # a period
    why: str = ""  # the outcome that makes it unconfirmed or gone
    remark: str = ""  # what a reader must know beside the state
    history: Sequence[Sighting] = ()
    entries: Sequence[RegisterEntry] = ()  # oldest first; the last one holds
    decider: str = ""  # whose gap it is; a gap keeps its id when it passes between people and the model

    @property
    def label(self) -> str:
        return SEVERITIES[self.severity]

    @property
    def stands(self) -> bool:
        return self.state not in ("unconfirmed", "gone")

    @property
    def presses(self) -> bool:
        return self.stands and self.severity in PRESSING

    @property
    def state_in_words(self) -> str:
        return {
            "new": f"New in {self.since}",
            "continuing": f"Continuing since {self.since}",
            "returned": f"Back since {self.since}",
            "unconfirmed": "Not shown to be gone",
            "gone": f"Gone since {self.since}",
        }[self.state]

    def response(self, today: date) -> Response:
        if not self.entries:
            return "none"
        entry = self.entries[-1]
        if entry.kind == "accepted":
            passed = bool(entry.decider and self.decider) and entry.decider != self.decider
            beyond = passed or rank(self.severity) < rank(entry.severity)
            return "lapsed" if self.severity in PRESSING and beyond else "accepted"
        if entry.kind == "done":
            return "ineffective" if self.presses and parse_period(self.period).start > entry.at.date() else "done"
        return "overdue" if entry.is_overdue(today) else "planned"


@dataclass(frozen=True)
class Register:
    as_of: date
    items: Sequence[RegisterItem]  # those that call for action first
    fault: str | None = None  # of the tamper-evident log

    def parts(self) -> list[tuple[str, list[RegisterItem]]]:
        """Under the headings that lists give them. Only the first is there when it is empty."""
        found: dict[str, list[RegisterItem]] = {heading: [] for heading in _HEADINGS}
        for item in self.items:
            found[_HEADINGS[place_of(item)]].append(item)
        return [(heading, own) for heading, own in found.items() if own or heading == _HEADINGS[0]]


_HEADINGS = ("Findings that call for action", "No longer reported, but not shown to be gone", "Gone", "Other findings")


def place_of(item: RegisterItem) -> int:
    return 0 if item.presses else 3 if item.stands else 2 if item.state == "gone" else 1
