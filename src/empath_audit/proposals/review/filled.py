"""Takes the verdicts from a sheet that has come back. The command and the dashboard share its checks and receipt."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from empath_audit.ingest.keyed_ids import prefix_of
from empath_audit.ingest.tombstones import mark
from empath_audit.keys import pseudonym_key
from empath_audit.proposals.review.cells import Problem, SheetRow, read_sheet
from empath_audit.proposals.review.inbox import CANNOT_TELL, Receipt, SheetCopy, open_inbox
from empath_audit.proposals.review.mangling import could_become
from empath_audit.proposals.review.sheet import check_of
from empath_audit.prose import counted, listed, quoted
from empath_audit.settings.labels import class_meanings
from empath_audit.settings.model import Settings
from empath_audit.text import tidy

_MOST_PROBLEMS = 50
_REFUSALS: dict[Receipt, str] = {
    "unknown": "its item was not sent out from this workspace, or its case has since been erased or has expired. "
    "Restore the item if it was edited, and otherwise delete the row",
    "superseded": "you have given another verdict on this case, which may be later than this sheet, so it stands. "
    "Delete the row. To change your verdict, use the case's page in the dashboard, or a new sheet",
}
_PARTED = (
    "its item does not belong with the rest of the row, as when one column was sorted alone. Undo that, or give the "
    "verdict in the sheet as it was sent"
)
_BLURRED = (
    "a spreadsheet has changed its case id, which can no longer be told from another row's. Give the verdict in the "
    "sheet as it was sent, and save that as .xlsx"
)


@dataclass(frozen=True)
class Imported:
    label: str
    receipts: Counter[Receipt]
    blank: int
    problems: list[Problem]

    @property
    def summary(self) -> str:
        added, replaced, repeated = self.receipts["added"], self.receipts["replaced"], self.receipts["repeated"]
        return (
            f"Added {counted(added + replaced, 'verdict')} for the next run; "
            f"{repeated:,} already recorded, {self.blank:,} left blank."
        ) + f" This changes your verdict on {counted(replaced, 'case')}." * bool(replaced)

    @property
    def refusals(self) -> list[str]:
        """A line for each, and what to do."""
        if not self.problems:
            return []
        lines = [f"{self.label}, row {row}: {problem}." for row, problem in self.problems[:_MOST_PROBLEMS]]
        more = [f"And {len(self.problems) - len(lines):,} more."] * (len(self.problems) > len(lines))
        return [*lines, *more, "Put these right and import it again: nothing is added twice."]


def import_sheet(settings: Settings, path: Path, author: str, *, uploaded_as: str | None = None) -> Imported:
    """Every sound row is added, whatever is wrong with others. The file is left as it is."""
    label = uploaded_as or str(path)
    rows, problems = read_sheet(path, label)
    saved, classes = None if uploaded_as else path.stat().st_mtime, settings.class_names
    meanings: dict[str, str | None] = dict.fromkeys((CANNOT_TELL, "can't tell", "can’t tell"))
    meanings |= {spelling: classes[index] for spelling, index in class_meanings(classes).items()}
    choices = listed([*map(quoted, [*classes, CANNOT_TELL])], most=len(classes) + 1, joiner="or")
    by_item: dict[str, list[SheetRow]] = defaultdict(list)
    receipts: Counter[Receipt] = Counter()
    with open_inbox(settings) as inbox:
        cases = {row.item: offer["case_id"] for row in rows if (offer := inbox.offered(row.item))}
        matching = _Matching(cases, pseudonym_key(settings) if settings.keyed_ids else None)
        for row in (row for row in rows if row.verdict):
            if not row.item:
                problem = "it has a verdict and no item. Restore the item from the sheet as it was sent"
            elif row.verdict not in meanings:
                problem = f"the verdict is not understood. Write {choices}, or leave it blank"
            elif not (problem := matching.fault(row)):
                by_item[row.item].append(row)
                continue
            problems.append((row.number, problem))
        for own in by_item.values():
            if len({meanings[row.verdict] for row in own}) > 1:
                problems.append(_conflict(own))
                continue
            for row in own:
                receipt = inbox.add(row.item, meanings[row.verdict], author, SheetCopy(_sheet_of(row), saved))
                receipts[receipt] += 1
                if receipt in _REFUSALS:
                    problems.append((row.number, _REFUSALS[receipt]))
    return Imported(label, receipts, sum(not row.verdict for row in rows), sorted(problems))


def _conflict(rows: Sequence[SheetRow]) -> Problem:
    numbers = listed([str(row.number) for row in rows])
    return rows[0].number, f"rows {numbers} give one item different verdicts. Keep one"


def _sheet_of(row: SheetRow) -> str:
    return row.check.partition("-")[2].partition("-")[0]


class _Matching:
    """Whether a row's item still lies beside its case. `cases` holds the case of each known item of the sheet."""

    def __init__(self, cases: Mapping[str, str], secret: bytes | None) -> None:
        self._cases, self._secret = {item: tidy(case) for item, case in cases.items()}, secret
        self._known = set(map(self._identity, self._cases.values()))

    def fault(self, row: SheetRow) -> str:
        """Empty if there is none, or nothing to check the item against."""
        if (own := self._cases.get(row.item)) is None:
            return ""
        if row.check and row.check != check_of(_sheet_of(row), row.item):
            return _PARTED
        if row.case is None or self._identity(row.case) == self._identity(own):
            return ""
        if row.check:
            # Once ids have been keyed, nothing says what a spreadsheet might have made of a clear one.
            keyed_since = self._is_keyed(own) and not self._is_keyed(row.case)
            excused = (keyed_since or not row.case) and self._identity(row.case) not in self._known
            return "" if excused or could_become(own, row.case) else _PARTED
        if not could_become(own, row.case):
            return _PARTED
        return _BLURRED * any(other != own and could_become(other, row.case) for other in self._cases.values())

    def _identity(self, case: str) -> str:
        """The same for a clear id and its keyed one."""
        return mark(self._secret, case) if self._secret else case

    def _is_keyed(self, case: str) -> bool:
        return self._secret is not None and case.startswith(prefix_of(self._secret))
