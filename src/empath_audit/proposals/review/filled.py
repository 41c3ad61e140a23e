"""Takes the verdicts from a sheet that has come back. The command and the dashboard share its checks and receipt."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from empath_audit.ingest.keyed_ids import prefix_of
from empath_audit.ingest.tombstones import mark
from empath_audit.keys import pseudonym_key
from empath_audit.proposals.review.cells import Problem, SheetRow, read_sheet
from empath_audit.proposals.review.inbox import CANNOT_TELL, Receipt, SheetCopy, is_sampled, open_inbox
from empath_audit.proposals.review.mangling import could_become
from empath_audit.proposals.review.ratings import rating_columns, read_ratings
from empath_audit.proposals.review.sheet import check_of
from empath_audit.prose import counted, listed, quoted
from empath_audit.settings.labels import class_meanings
from empath_audit.settings.model import Settings
from empath_audit.text import tidy
from empath_audit.warehouse.answers.form import counting, scales_asked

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
    fates: Counter[str] = field(default_factory=Counter)  # of the answers added on a sample to label

    @property
    def summary(self) -> str:
        added, replaced, repeated = self.receipts["added"], self.receipts["replaced"], self.receipts["repeated"]
        return (
            (
                f"Added {counted(added + replaced, 'verdict')} for the next run; "
                f"{repeated:,} already recorded, {self.blank:,} left blank."
            )
            + f" This changes your verdict on {counted(replaced, 'case')}." * bool(replaced)
            + "".join(f" {fate}: {n:,}." for fate, n in self.fates.items())
        )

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
    rows, problems = read_sheet(path, label, rating_columns(settings))
    saved = None if uploaded_as else path.stat().st_mtime
    filled = [row for row in rows if row.verdict or any(row.ratings)]
    meant: dict[SheetRow, str | None] = {}
    fates: Counter[str] = Counter()
    by_item: dict[str, list[SheetRow]] = defaultdict(list)
    receipts: Counter[Receipt] = Counter()
    with open_inbox(settings) as inbox:
        cases = {row.item: offer["case_id"] for row in rows if (offer := inbox.offered(row.item))}
        matching = _Matching(cases, pseudonym_key(settings) if settings.keyed_ids else None)
        for row in filled:
            try:
                meant[row], problem = _meaning(settings, row), ""
            except ValueError as error:
                problem = str(error)
            if not row.item:
                problem = "it has a verdict and no item. Restore the item from the sheet as it was sent"
            elif not (problem := problem or matching.fault(row)):
                by_item[row.item].append(row)
                continue
            problems.append((row.number, problem))
        for own in by_item.values():
            if len({meant[row] for row in own}) > 1:
                problems.append(_conflict(own))
                continue
            for row in own:
                receipt = inbox.add(row.item, meant[row], author, SheetCopy(_sheet_of(row), saved))
                receipts[receipt] += 1
                if receipt in _REFUSALS:
                    problems.append((row.number, _REFUSALS[receipt]))
                elif receipt != "repeated" and (offer := inbox.offered(row.item)) and is_sampled(offer):
                    counts, blind = offer["why"] in counting(settings), inbox.is_blind(offer["case_id"], author)
                    fates[_fate(meant[row], counts=counts, blind=blind)] += 1
                elif receipt != "repeated" and settings.labelled:
                    fates["Not labels, since their cases were not drawn for labelling"] += 1
    return Imported(label, receipts, len(rows) - len(filled), sorted(problems), fates)


def _meaning(settings: Settings, row: SheetRow) -> str | None:
    """None if the reviewer cannot tell. It raises ValueError with what to tell them."""
    classes = settings.class_names
    if row.verdict in (CANNOT_TELL, "can't tell", "can’t tell") and not any(row.ratings):
        return None
    if row.verdict and row.ratings:
        raise ValueError(f"give every rating and leave the verdict blank, or write only {quoted(CANNOT_TELL)} there")
    if scales := scales_asked(settings):
        return read_ratings(scales, row.ratings or [row.verdict])
    if (index := class_meanings(classes).get(row.verdict)) is None:
        choices = listed([*map(quoted, [*classes, CANNOT_TELL])], most=len(classes) + 1, joiner="or")
        raise ValueError(f"the verdict is not understood. Write {choices}, or leave it blank")
    return classes[index]


def _fate(verdict: str | None, *, counts: bool, blind: bool) -> str:
    if not counts:
        return "Not labels, since `labelled` has changed after they were drawn"
    if not blind:
        return "Not labels, since the model's verdict had been shown"
    return "Answers that count as labels" if verdict else f"Not labels, since they say {quoted(CANNOT_TELL)}"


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
