"""The answer to one of the four questions, and the file that holds all four."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import SEVERITIES, Severity
from empath_audit.reports.picture import Picture
from empath_audit.reports.questions import QUESTIONS, Question
from empath_audit.storage import json_bytes

FILE = "answers.json"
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
        return QUESTIONS[self.key]

    @property
    def label(self) -> str:
        return SEVERITIES[self.status] if self.checked else NOT_CHECKED

    def published(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in _PUBLISHED}


def answers_json(answers: Sequence[Answer]) -> bytes:
    return json_bytes({"answers": [answer.published() for answer in answers]})


def read_answers(folder: Path) -> list[dict[str, str]]:
    """Of a published revision. One from an earlier release has none."""
    path = folder / FILE
    return json.loads(path.read_bytes())["answers"] if path.exists() else []
