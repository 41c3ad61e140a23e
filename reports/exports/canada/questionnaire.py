"""Reads the questionnaire of Canada's Algorithmic Impact Assessment, as its official tool ships it."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from empath_audit.errors import SettingsError
from empath_audit.reports.exports.canada.visibility import Answer, holds
from empath_audit.settings.json_file import read_json

WHERE = "src/survey-enfr.json in github.com/canada-ca/aia-eia-js"
MAX_BYTES = 5_000_000

_CHOSEN = ("radiogroup", "dropdown", "checkbox")
_SCALES = {"-RS": "raw", "-MS": "mitigation", "-NS": None}


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    heading: str  # of its page
    choices: Mapping[str, str]  # each value's wording; empty for free text
    several: bool  # whether more than one may be chosen
    scale: str | None  # "raw" or "mitigation", if it scores
    conditions: tuple[str, ...]  # its own, its panels' and its page's
    required: bool = False

    @property
    def depends_on(self) -> set[str]:
        """The questions whose answers show or hide it."""
        return set(re.findall(r"\{([^{}]+)\}", " ".join(self.conditions)))

    def shown(self, answers: Mapping[str, Answer]) -> bool:
        return all(holds(condition, answers) for condition in self.conditions)

    def points(self, answer: Answer) -> int:
        """A choice is worth the number after its last hyphen."""
        values = [answer] if isinstance(answer, str) else answer
        return sum(int(worth[1]) for value in values if self.scale and (worth := re.search(r"-(\d+)$", value)))

    @property
    def most(self) -> int:
        return (sum if self.several else max)([0, *map(self.points, self.choices)])


@dataclass(frozen=True)
class Questionnaire:
    version: str
    questions: Mapping[str, Question]

    def most(self, scale: str) -> int:
        """Over all questions, hidden or not."""
        return sum(question.most for question in self.questions.values() if question.scale == scale)


def read_questionnaire(path: Path) -> Questionnaire:
    remedy = f"Give the official questionnaire, {WHERE}, as a raw file."
    survey = read_json(path, remedy, most_bytes=MAX_BYTES)
    try:
        pages = survey["pages"]
        questions = {question.name: question for page in pages for question in _questions(page, _heading(page), ())}
        # The file states its version only in the heading of its welcome page.
        version = re.findall(r"Assessment (v\d+(?:\.\d+)+\w*)", json.dumps(pages[0]))[0]
    except (LookupError, TypeError, AttributeError):
        raise SettingsError(f"{path}: this is not the questionnaire. {remedy}") from None
    for question in questions.values():
        try:
            for condition in question.conditions:
                holds(condition, {})
        except (ValueError, TypeError):
            raise SettingsError(
                f"{path}: question {question.name} is shown under a kind of condition that this release cannot read. "
                "Use questionnaire v1.0.1 or v0.10.0, or score the answers in the official tool."
            ) from None
    return Questionnaire(version, questions)


def _questions(parent: Mapping[str, Any], heading: str, above: tuple[str, ...]) -> Iterator[Question]:
    above += _condition(parent)
    for element in parent.get("elements", ()):
        kind = element["type"]
        if kind == "panel":
            yield from _questions(element, heading, above)
        elif kind != "html":
            suffix = next((name[-3:] for name in (element["name"], parent["name"]) if name[-3:] in _SCALES), "-NS")
            yield Question(
                element["name"],
                _english(element.get("title")) or element["name"],
                heading,
                {choice["value"]: _english(choice["text"]) for choice in element.get("choices", ())},
                kind == "checkbox",
                _SCALES[suffix] if kind in _CHOSEN else None,
                above + _condition(element),
                bool(element.get("isRequired")),
            )


def _condition(element: Mapping[str, Any]) -> tuple[str, ...]:
    return (element["visibleIf"],) if element.get("visibleIf") else ()


def _heading(page: Mapping[str, Any]) -> str:
    """Several pages share a title, and differ in that of their panel."""
    titles = (_english(part.get("title")) for part in (page, *page["elements"]) if "elements" in part)
    return ": ".join(filter(None, titles))


def _english(text: Any) -> str:
    return " ".join((text.get("default", "") if isinstance(text, dict) else text or "").split())
