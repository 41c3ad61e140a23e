"""What stands of the answers on each case, and which of them a publication has seen."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from empath_audit import sql
from empath_audit.settings.model import Settings
from empath_audit.warehouse.answers.form import counting, ratings_in, scales_asked
from empath_audit.warehouse.store import Warehouse

#: A rating by construct, or a class's index under "". Empty where the answers settle nothing.
Label = dict[str, float]


class Seen(NamedTuple):
    """How far the answers went. Either may fall back alone: the id with a new inbox, the time with the clock."""

    id: int = 0
    given_at: str = ""

    def as_text(self) -> str:
        return f"|{self.id}|{self.given_at}" if self.id else ""


def seen_in(basis: str) -> Seen:
    _, *parts = basis.split("|")
    return Seen(int(parts[0]), parts[1]) if parts else Seen()


def answered_days(warehouse: Warehouse) -> dict[date, Seen]:
    """The latest answers on each day's cases."""
    if not (whys := counting(warehouse.settings)):
        return {}
    return {day: Seen(*own) for day, *own in sql.fetch(warehouse.con, "warehouse/answers/days", {"whys": list(whys)})}


def latest(seen: Iterable[Seen]) -> Seen:
    ids, times = zip(Seen(), *seen, strict=True)
    return Seen(max(ids), max(times))


def standing_labels(warehouse: Warehouse, through: Seen | None = None) -> dict[str, Label]:
    """Of every case that has an answer, usable or not."""
    settings, by_case = warehouse.settings, defaultdict(list)
    given = {"whys": list(counting(settings)), "id": through and through.id, "given_at": through and through.given_at}
    for case_id, verdict in sql.fetch(warehouse.con, "warehouse/answers/latest", given):
        by_case[case_id].append(verdict)
    return {case_id: settle(settings, [own for own in verdicts if own]) for case_id, verdicts in by_case.items()}


def settle(settings: Settings, verdicts: Sequence[str]) -> Label:
    """From one verdict of each author: the class that most gave, or none on a tie; for ratings, their mean."""
    if scales := scales_asked(settings):
        rated = [ratings_in(verdict, scales) for verdict in verdicts]
        values = {name: [own[name] for own in rated if name in own] for name in scales}
        return {name: math.fsum(own) / len(own) for name, own in values.items() if own}
    votes = Counter(index for verdict in verdicts if (index := settings.class_index(verdict)) is not None)
    leading = [index for index, n in votes.items() if n == max(votes.values())]
    return {"": leading[0]} if len(leading) == 1 else {}
