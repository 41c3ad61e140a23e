"""Where a reviewer stands: the queue, the cases that were reviewed earlier, and everyone's verdicts."""

import sqlite3
from collections.abc import Callable, Iterable

from empath_audit.errors import DataError
from empath_audit.proposals.review.columns import QUEUE
from empath_audit.proposals.review.inbox import (
    CANNOT_TELL,
    Case,
    is_sampled,
    latest_by_author,
    open_inbox,
    read_queue,
    read_reviewed,
)
from empath_audit.proposals.review.ratings import shown
from empath_audit.settings.model import Settings
from empath_audit.text import fold_person
from empath_audit.warehouse.answers.form import counting


class Progress:
    """The inbox says which cases have a verdict. One that no run has described since is there without its details."""

    def __init__(self, settings: Settings, author: str, *, blind: bool) -> None:
        self.faults: list[str] = []  # a damaged file of cases hides no verdict
        self.verdicts: dict[str, list[sqlite3.Row]] = {}
        queue, described = self._read(read_queue, settings), self._read(read_reviewed, settings)
        #: The files hold a sample to label or an ordinary queue, and only verdicts of that kind are listed.
        self.labelling = any(map(is_sampled, (*queue, *described))) if queue or described else bool(counting(settings))
        if author and settings.paths.inbox.exists():
            with open_inbox(settings) as inbox:
                given = inbox.verdicts()
            whys = counting(settings) if self.labelling else ("informative", "random")
            given = {case_id: [row for row in rows if row["why"] in whys] for case_id, rows in given.items()}
            self.verdicts = {case_id: rows for case_id, rows in given.items() if rows}
        self.standing = {case_id: latest_by_author(rows) for case_id, rows in self.verdicts.items()}
        person = fold_person(author)
        self.own = {case_id: shown(settings, own[person]) for case_id, own in self.standing.items() if person in own}
        bare: dict[str, Case] = {
            case_id: dict.fromkeys(QUEUE) | {name: rows[0][name] for name in ("item", "case_id", "why")}
            for case_id, rows in self.verdicts.items()
        }
        self._cases = bare | {case["case_id"]: case for case in (*described, *queue)}
        queued = {case["case_id"] for case in queue}
        #: Blind, they are in an order that does not tell why each was queued.
        self.queue = _by_item(queue) if blind and not self.labelling else queue
        self.earlier = _by_item(case for case_id, case in self._cases.items() if case_id not in queued)
        if self.labelling:  # the last run put those without a label first
            places = {case["case_id"]: place for place, case in enumerate(described)}
            self.earlier.sort(key=lambda case: places.get(case["case_id"], len(places)))

    def find(self, item: str) -> Case | None:
        """Also by the item that a case had before its id was keyed."""
        given = (case_id for case_id, rows in self.verdicts.items() if any(row["item"] == item for row in rows))
        listed = (case_id for case_id, case in self._cases.items() if case["item"] == item)
        return self._cases.get(next(listed, None) or next(given, ""))

    def waiting(self, cases: Iterable[Case]) -> list[Case]:
        return [case for case in cases if case["case_id"] not in self.own]

    def following(self, case: Case) -> str | None:
        """The next item of the same list that this reviewer has not judged."""
        cases = self.queue if case in self.queue else self.earlier
        at = cases.index(case)
        return next((str(own["item"]) for own in self.waiting(cases[at + 1 :] + cases[:at])), None)

    def others(self, case_id: str) -> str:
        """How many others have judged it, and whether they agree with this reviewer, once that gives nothing away."""
        latest, own = self.standing.get(case_id, {}), self.own.get(case_id)
        count = len(latest) - (own is not None)
        disputed = own is not None and not self.labelling and len(set(latest.values()) - {CANNOT_TELL}) > 1
        return f"{count:,}{', disputed' * disputed}" if count else ""

    def _read(self, read: Callable[[Settings], list[Case]], settings: Settings) -> list[Case]:
        try:
            return read(settings)
        except DataError as error:
            self.faults.append(str(error))
            return []


def _by_item(cases: Iterable[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: case["item"])
