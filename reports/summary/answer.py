"""The answer to one question, and the file that holds them all."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import SEVERITIES, Severity
from empath_audit.reports.picture import Picture
from empath_audit.reports.questions import ALL_QUESTIONS, QUESTIONS, Question
from empath_audit.storage import json_bytes

FILE, FIRST_PAGE = "answers.json", "first_page"
NOT_CHECKED = "Not checked"
_PUBLISHED = ("key", "question", "status", "label", "sentence", "also", "caution", "number", "caption", "change")


@dataclass(frozen=True)
class Answer:
    """Plain text throughout."""

    key: Question
    status: Severity
    sentence: str
    number: str = ""
    caption: str = ""  # what the number is
    change: str = ""  # in the number, since the period before
    also: str = ""  # the finding that makes its status worse than its sentence, or further groups
    caution: str = ""  # a warning about the columns that it rests on
    checked: bool = True  # False where the log lacks what the question needs
    figure: Figure | None = None  # behind the number, where that is a figure
    picture: Picture | None = None

    @property
    def question(self) -> str:
        return ALL_QUESTIONS[self.key]

    @property
    def label(self) -> str:
        return SEVERITIES[self.status] if self.checked else NOT_CHECKED

    def published(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in _PUBLISHED}


def not_checked(key: Question, why: str) -> Answer:
    return Answer(key, "undecided", why, checked=False)


def answers_json(four: Sequence[Answer], first_page: Sequence[Answer]) -> bytes:
    """Every audit gives the same four in the same order. The first page's are added where they are not those."""
    lists = {"answers": four} | ({} if [own.key for own in first_page] == list(QUESTIONS) else {FIRST_PAGE: first_page})
    return json_bytes({name: [answer.published() for answer in own] for name, own in lists.items()})


def on_first_page(data: bytes) -> list[dict[str, str]]:
    given: dict[str, list[dict[str, str]]] = json.loads(data)
    return given[FIRST_PAGE] if FIRST_PAGE in given else given["answers"]


def read_answers(folder: Path) -> list[dict[str, str]]:
    """Of a published revision. One from an earlier release has none."""
    path = folder / FILE
    return on_first_page(path.read_bytes()) if path.exists() else []
