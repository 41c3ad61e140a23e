"""The register as an export may show it: a line for each of its own findings that calls for action."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from empath_audit.prose import counted, listed
from empath_audit.reports.blocks import Block, Table, Text, words
from empath_audit.reports.finding import PRESSING, SEVERITIES, Finding, Severity
from empath_audit.reports.public import UNTOLD
from empath_audit.reports.register.item import RESPONSES, Register, RegisterItem, Response

ELSEWHERE = (
    "This copy was published with its revision and never changes, so it does not show the register of findings. The "
    "organisation can export the period again, with the owners, actions and accepted risks of that day."
)
_CAPTION = "Register of findings"
_STATEMENTS = (
    "Owners, actions, dates and reasons are the organisation's own statements. The audit checks neither them nor who "
    "recorded them. Each finding shows its latest entry, and its state as of this document's period. "
    "Measures and owners that are declared elsewhere in this document are not counted here."
)
_PUBLIC = (
    "Entries are the organisation's own statements, which the audit does not check. This public version leaves out "
    "names, the entries' words and earlier periods. It counts an entry only for a finding as it is stated here, so the "
    "version for a regulator may show more."
)
_BROKEN = "The log that holds the register is not intact, so entries may have been changed or lost."
_UNCOVERED = "None shown in this version"
_COUNTED: dict[Response, str] = {
    "none": "that nobody has taken",
    "lapsed": "beyond what was accepted",
    "overdue": "overdue",
    "ineffective": "found again after an action",
    "planned": "with an action planned",
    "done": "reported done",
    "accepted": "accepted as a risk",
}


@dataclass(frozen=True)
class ExtractLine:
    """What a public version may not show is None."""

    id: str
    title: str
    severity: Severity
    response: Response
    due: date | None = None
    recorded_on: date | None = None
    state: str | None = None
    since: str | None = None
    owner: str | None = None
    action: str | None = None
    reason: str | None = None
    recorded_by: str | None = None


@dataclass(frozen=True)
class Extract:
    as_of: date
    lines: Sequence[ExtractLine]
    public: bool
    intact: bool
    items: Mapping[str, RegisterItem]  # by id; empty in a public version

    @property
    def answered(self) -> bool:
        return any(line.response != "none" for line in self.lines)

    def blocks(self, risks: Mapping[str, str] = {}) -> list[Block]:
        """`risks` has the number that the document gives to a finding's risk, by the finding's id."""
        if not self.lines:
            return []
        caption = f"{_CAPTION} as of {self.as_of}, as stated by the organisation"
        rows = []
        for line in self.lines:
            risk = [f"Risk {risks[line.id]}"] if line.id in risks else []
            heading = words(line.title, *risk, f"{SEVERITIES[line.severity]}, id {line.id}")
            if self.public:
                said = _UNCOVERED if line.response == "none" else RESPONSES[line.response]
                rows.append(
                    [heading, words(said, *[f"Due: {line.due}"] * bool(line.due)), words(f"{line.recorded_on or ''}")]
                )
                continue
            item = self.items[line.id]
            entry = item.entries[-1] if item.entries else None
            response = words(RESPONSES[line.response], *(entry.lines if entry else ()))
            state = words(item.state_in_words, *filter(None, [item.remark]))
            rows.append([heading, state, response, words(entry.signed if entry else "")])
        columns = ["Finding", *["State"] * (not self.public), "Response", "Recorded"]
        table = Table(caption, columns, rows, [_PUBLIC if self.public else _STATEMENTS])
        return [*[Text(_BROKEN, caution=True)] * (not self.intact), table]

    def in_a_line(self) -> str:
        if not self.lines:
            return ""
        numbers = Counter(line.response for line in self.lines)
        names: dict[Response, str] = {**_COUNTED, "none": "with no response shown here"} if self.public else _COUNTED
        parts = listed([f"{numbers[own]:,} {name}" for own, name in names.items() if numbers[own]], most=len(names))
        whole = counted(len(self.lines), "finding") + " shown in public" * self.public
        said = f"Of {whole} to act on or look into, the organisation's own register on {self.as_of} has {parts}."
        return said if self.intact else f"{said} {_BROKEN}"

    def data(self) -> dict[str, Any]:
        return {"as_of": self.as_of, "intact": self.intact, "findings": [asdict(line) for line in self.lines]}


def extract_of(register: Register, findings: Sequence[Finding], *, public: bool) -> Extract:
    """`register` is of the full version's findings, and `findings` are those of the version that is being made."""
    items = {item.id: item for item in register.items}
    shown = [own for own in findings if own.severity in PRESSING and not own.topic.startswith(UNTOLD)]
    lines = [_line(own, items.get(own.id), register.as_of, public) for own in shown]
    return Extract(register.as_of, lines, public, register.fault is None, {} if public else items)


def _line(finding: Finding, item: RegisterItem | None, today: date, public: bool) -> ExtractLine:
    response = item.response(today) if item else "none"
    facts: dict[str, Any] = {}
    if public and response == "lapsed":  # or it would tell which finding the full version rates higher
        response = "none"
    if item and response != "none":
        entry = item.entries[-1]
        facts = {"due": entry.due, "recorded_on": entry.at.date()}
        if not public:
            facts |= {name: getattr(entry, name) or None for name in ("owner", "action", "reason")}
            facts["recorded_by"] = entry.by
    if item and not public:
        facts |= {"state": item.state, "since": item.since}
    return ExtractLine(finding.id, finding.title, finding.severity, response, **facts)
