"""What logs cannot show, as the organisation declares it. Every answer is kept as typed, dates and yes/no too."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from empath_audit.settings import regimes
from empath_audit.settings.columns import SettingsModel
from empath_audit.settings.load import validate
from empath_audit.settings.yaml.file import read_yaml

#: Capitals mark unfinished text anywhere. The rest are also real words (“todo”, “TBC”), so they must fill a line.
_PLACEHOLDER = re.compile(
    r"\b(TODO|TBD|FIXME)\b"
    r"|(?i:^[•\s\[(<]*(to[ -]?do|tb[acd]|fixme|x{3,}|\?+|(to be|not yet) (confirmed|decided|determined|done))"
    r"(:.*|[\s.!\])>]*)$)",
    re.MULTILINE,
)
_HEADER = """\
# Declarations: what your logs cannot show. Exports print these words as yours, apart from the computed evidence.
#
# An answer that is blank or holds TODO is missing, and an export that needs it is stamped DRAFT.
# Where a question does not apply, say so and why. Write dates as 2026-03-14.
# A list is fine. For several lines, or text that holds a colon or #, put | after the key and indent the text:
#
#   purpose: |
#     First paragraph.
#
#     Second paragraph.
"""


def _as_text(value: Any) -> str:
    """A list becomes bullet lines, and `name: value` lines stay as they look."""
    if isinstance(value, list):
        return "\n".join(f"• {text}" for text in map(_as_text, value) if text)
    if isinstance(value, dict):
        texts = {name: _as_text(item) for name, item in value.items()}
        return "\n".join(name + (":\n" if "\n" in text else ": ") + text for name, text in texts.items() if text)
    return "" if value is None else str(value).strip()


def _is_missing(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text) or re.fullmatch(r"[\s\u200b.…_?•*–—-]*|<[^<>@/]*>", text))


def _answer(value: Any) -> str | None:
    text = _as_text(value)
    return None if _is_missing(text) else text


Answer = Annotated[str | None, BeforeValidator(_answer)]


def _ask(title: str, question: str) -> Any:
    return Field(default=None, title=title, description=question)


class SignOff(SettingsModel):
    name: Answer = _ask("Approved by", "Who approved this assessment?")
    role: Answer = _ask("Approver's role", "In what capacity?")
    date: Answer = _ask("Date of approval", "On what day?")


class EuDeclarations(SettingsModel):
    classification: Answer = _ask("Classification", "Which point of Annex III covers the system, and why?")
    period_of_use: Answer = _ask("Intended period of use", "From when, and until when, will it be used?")
    frequency: Answer = _ask("Intended frequency of use", "How often, and for about how many cases?")
    provider_information: Answer = _ask(
        "Provider's information", "What do the provider's instructions (Article 13) say about risks and limits?"
    )
    automation_bias: Answer = _ask(
        "Guarding against over-reliance", "What keeps reviewers from following the model out of habit?"
    )
    interpretation: Answer = _ask("Help in reading the output", "What helps reviewers to read the model's output?")
    stopping: Answer = _ask("Stopping the system", "Who can stop or suspend it, how, and who is then told?")
    log_retention: Answer = _ask("Keeping the logs", "For how long do you keep the system's own logs?")
    workers_informed: Answer = _ask(
        "Notice to workers", "If it is used at work, when and how were workers and their representatives told?"
    )
    special_category_data: Answer = _ask(
        "Special-category data",
        "If you use data such as ethnicity or health to detect bias (Article 4a): why is it strictly necessary, who "
        "has access, and when is it deleted?",
    )
    dpia: Answer = _ask("Data protection impact assessment", "Which one covers this system, if any?")
    authority: Answer = _ask("Market surveillance authority", "Which authority is notified of this assessment?")


class Declarations(SettingsModel):
    organisation: Answer = _ask("Organisation", "Which organisation uses the system? Give its legal name.")
    owner: Answer = _ask("Accountable owner", "Who answers for the system, and how can they be reached?")
    purpose: Answer = _ask("Purpose", "What is the system for, and what must it not be used for?")
    process: Answer = _ask("Process", "In which process is it used, where, and what follows from its output?")
    model: Answer = _ask("Model and provider", "What kind of model is it, who supplies it, and how was it tested?")
    data: Answer = _ask("Input data", "What data does it use, from where, and how do you check that it fits the cases?")
    affected_people: Answer = _ask("People affected", "Who is affected, including groups that the log does not record?")
    risks: Answer = _ask("Risks of harm", "What harm could come to them, and to which of their rights?")
    oversight: Answer = _ask("Human oversight", "Who reviews the model's output, when, and may they overrule it?")
    training: Answer = _ask("Reviewers' competence", "What training, authority and support do reviewers have?")
    monitoring: Answer = _ask("Monitoring", "Who watches the system in use, how often, and against which limits?")
    mitigation: Answer = _ask("Measures against harm", "What reduces the risks, and who does what if harm occurs?")
    notice: Answer = _ask("Notice given", "How are people told that a model takes part in decisions about them?")
    recourse: Answer = _ask("Recourse", "How can someone get an explanation, complain or have a decision reviewed?")
    legal_basis: Answer = _ask("Legal basis", "On what legal basis are the decisions made and the data processed?")
    next_review: Answer = _ask("Next review", "When, or on what change, will this assessment be reviewed?")
    sign_off: SignOff = Field(default=SignOff(), description="Fill this in last.")
    eu: EuDeclarations = Field(default=EuDeclarations(), description="Only for the format eu-fria.")
    canada: regimes.CanadaDeclarations = regimes.CanadaDeclarations()
    nyc: regimes.NycDeclarations = regimes.NycDeclarations()

    @model_validator(mode="before")
    @classmethod
    def _without_placeholders(cls, given: Any) -> Any:
        """One may also stand for a whole section, or for a regime's choice."""

        def answered(section: dict[str, Any]) -> dict[str, Any]:
            return {key: value for key, value in section.items() if not (isinstance(value, str) and _is_missing(value))}

        if not isinstance(given, dict):
            return given
        return {
            key: answered(value) if key in ("canada", "nyc") and isinstance(value, dict) else value
            for key, value in answered(given).items()
        }


def load_declarations(path: Path | None) -> Declarations:
    """Without a file, nothing is declared."""
    if path is None:
        return Declarations()
    data, lines = read_yaml(path, prose=True)
    return validate(Declarations, data, str(path), lines, context={"base": path.parent})


def write_template(path: Path) -> None:
    path.write_text("\n".join([_HEADER, *_questions(Declarations, ""), regimes.TEMPLATE]), encoding="utf-8")


def _questions(model: type[SettingsModel], indent: str) -> Iterator[str]:
    for key, field in model.model_fields.items():
        if field.description:
            yield textwrap.fill(field.description, 118, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")
            yield f"{indent}{key}:"
            if isinstance(field.default, SettingsModel):
                yield from _questions(type(field.default), "  ")
            if not indent:
                yield ""
