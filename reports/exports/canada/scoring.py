"""Scores a set of answers to Canada's Algorithmic Impact Assessment, and saves them for the official tool."""

import difflib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from empath_audit.errors import SettingsError
from empath_audit.reports.exports.canada.questionnaire import MAX_BYTES, WHERE, Question, Questionnaire
from empath_audit.reports.exports.canada.visibility import Answer
from empath_audit.settings.json_file import read_json

MOST_PROBLEMS = 10
#: Releases of one questionnaire. A choice's value holds its points, so one whose points changed would be refused.
_INTERCHANGEABLE = {"v1.0.0", "v1.0.1"}


@dataclass(frozen=True)
class Scores:
    raw: int
    mitigation: int
    current: int
    level: int


@dataclass(frozen=True)
class Form:
    questionnaire: Questionnaire
    given: Mapping[str, Answer] = field(default_factory=dict)
    translations: Mapping[str, str] = field(default_factory=dict)  # free text in the other official language
    saved_as: str = ""  # the answers' version, if it is not the questionnaire's

    @cached_property
    def answers(self) -> dict[str, Answer]:
        """Those to visible questions. Dropping a hidden answer can hide further questions."""
        kept = dict(self.given)
        while hidden := [name for name in kept if not self.questionnaire.questions[name].shown(kept)]:
            kept = {name: answer for name, answer in kept.items() if name not in hidden}
        return kept

    @property
    def stale(self) -> list[str]:
        return [name for name in self.given if name not in self.answers]

    @cached_property
    def visible(self) -> list[Question]:
        return [question for question in self.questionnaire.questions.values() if question.shown(self.answers)]

    @property
    def unanswered(self) -> list[str]:
        return [question.name for question in self.visible if question.name not in self.answers]

    @property
    def scored_with(self) -> str:
        version = self.questionnaire.version
        if not self.saved_as:
            return f"Questionnaire {version} scored the answers."
        return (
            f"The answers were saved as {self.saved_as}, and questionnaire {version} scored them. It has every "
            "question that they answer, and each choice with the same points."
        )

    @property
    def deduction_from(self) -> int:
        """80% of half the mitigation points, rounded up: the design and implementation pages each hold a set."""
        return -(-2 * self.questionnaire.most("mitigation") // 5)

    @property
    def level_tops(self) -> list[int]:
        """The highest current score of each level: quarters of the highest raw score."""
        return [self.questionnaire.most("raw") * quarter // 4 for quarter in (1, 2, 3, 4)]

    @property
    def scores(self) -> Scores:
        raw, mitigation = (
            sum(each.points(self.answers.get(each.name, [])) for each in self.visible if each.scale == scale)
            for scale in ("raw", "mitigation")
        )
        return self.scored(raw, mitigation)

    def scored(self, raw: int, mitigation: int) -> Scores:
        """Enough mitigation takes 15% off the raw score, with halves rounded up."""
        current = (85 * raw + 50) // 100 if mitigation >= self.deduction_from else raw
        return Scores(raw, mitigation, current, 1 + sum(current > top for top in self.level_tops[:3]))

    def save_file(self) -> bytes:
        saved = {
            "version": self.questionnaire.version,
            "currentPage": 0,
            "data": {name: answer for name, answer in self.answers.items() if answer},
            "translationsOnResult": {name: text for name, text in self.translations.items() if name in self.answers},
        }
        return json.dumps(saved, indent=1).encode()


def read_form(path: Path, questionnaire: Questionnaire) -> Form:
    remedy = "Give the file that the official tool saves."
    saved = read_json(path, remedy, most_bytes=MAX_BYTES)
    if not isinstance(saved, dict) or not isinstance(saved.get("data"), dict):
        raise SettingsError(f"{path}: it holds no answers under `data`. {remedy}")
    version = "v" + str(saved.get("version") or questionnaire.version).removeprefix("v")
    saved_as = version * (version != questionnaire.version)
    if saved_as and {version, questionnaire.version} != _INTERCHANGEABLE:
        raise SettingsError(
            f"{path}: these answers are to version {version[:20]}, but the questionnaire is {questionnaire.version}, "
            f"and points differ between versions. Use {WHERE} at the answers' version, or answer the questions again."
        )
    given = {name: answer for name, answer in saved["data"].items() if not _blank(answer)}
    problems = [f"{path}: {text}" for name in given for text in _problems(questionnaire, name, given[name])]
    if problems:
        more = [f"And {len(problems) - MOST_PROBLEMS} more."] * (len(problems) > MOST_PROBLEMS)
        more += [f"The file was saved as {saved_as}. Use {WHERE} at that version."] * bool(saved_as)
        raise SettingsError("\n".join(problems[:MOST_PROBLEMS] + more))
    translations = saved.get("translationsOnResult")
    return Form(questionnaire, given, translations if isinstance(translations, dict) else {}, saved_as)


def _blank(answer: Any) -> bool:
    return answer is None or (isinstance(answer, str) and not answer.strip())


def _problems(questionnaire: Questionnaire, name: str, answer: Any) -> Iterator[str]:
    question = questionnaire.questions.get(name)
    if question is None:
        close = difflib.get_close_matches(name[:60], questionnaire.questions, n=1)
        remedy = f"Remove it, or correct its name (the nearest is {close[0]})" if close else "Remove it"
        yield f"questionnaire {questionnaire.version} has no question '{name[:60]}'. {remedy}."
    elif not question.choices:
        if not isinstance(answer, str):
            yield f"{name}: the answer must be text. Put it in double quotes."
    elif isinstance(answer, list) != question.several:
        yield f"{name}: give {'a list of choices in [brackets]' if question.several else 'one choice, not a list'}."
    else:
        values = answer if question.several else [answer]
        if not all(isinstance(value, str) and value in question.choices for value in values):
            offered = ", ".join(f"{value} ({text[:30]})" for value, text in list(question.choices.items())[:8])
            offered += ", ..." * (len(question.choices) > 8)
            yield f"{name}: this is not one of the question's choices. Choose from {offered}."
        elif len(set(values)) < len(values):
            yield f"{name}: a choice is given twice. Keep one."
