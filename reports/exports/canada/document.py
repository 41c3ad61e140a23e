"""Canada's Algorithmic Impact Assessment: the declared answers, their scores and duties, and evidence from the log."""

from dataclasses import asdict, replace
from itertools import groupby

from empath_audit.errors import SettingsError
from empath_audit.prose import counted, quoted
from empath_audit.reports.blocks import Block, Declared, Points, Section, Table, Text, count, words
from empath_audit.reports.exports import alternatives
from empath_audit.reports.exports.canada import CanadaDeclarations, duties
from empath_audit.reports.exports.canada.completeness import needed, remarks
from empath_audit.reports.exports.canada.evidence import beside
from empath_audit.reports.exports.canada.questionnaire import WHERE, Question, read_questionnaire
from empath_audit.reports.exports.canada.scoring import Form, read_form
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.involvement import unseen, unseen_in_full
from empath_audit.reports.exports.parts import Parts, annexed
from empath_audit.reports.fairness.section import section as fairness

SAVE_FILE = "canada-aia-save.json"
LEVELS = ("I", "II", "III", "IV")

_EDITION = (
    "A summary of the Directive's edition of 24 June 2025, whose own text governs. This document does not show that "
    "these duties are met."
)
_OLDER_EDITION = (
    "This questionnaire dates from an earlier edition, which asked less at levels I and II. The official tool listed "
    "that edition's duties with its result."
)


def build(dossier: Dossier) -> Filing:
    form, parts = _form(dossier.declarations.section(CanadaDeclarations)), Parts(dossier)
    version, lacking = form.questionnaire.version, needed(form)
    level = LEVELS[form.scores.level - 1] + " (provisional)" * bool(lacking)
    owed = duties.at_level(form.scores.level)
    by_group, more_by_group = parts.evidence_for(fairness)
    found = [*unseen_in_full(parts), *by_group, *parts.response()]
    body = [
        Section("result", "Scores and impact level", [*parts.declared("organisation"), *_result(form, level, lacking)]),
        Section("duties", "Duties at this level", _duties(form, level, owed, parts)),
        *parts.opening(),
        Section("outcomes", "Outcomes in use (6.3.2)", found),
        *parts.ratings("Ratings on a scale"),
        *parts.further(),
    ]
    for number, (heading, questions) in enumerate(groupby(form.visible, lambda question: question.heading), 1):
        blocks = [block for each in questions for block in (_answer(form, each, lacking), *beside(each, parts))]
        body.append(Section(f"answers-{number}", heading, blocks))
    body += annexed("outcomes", "Outcomes in use, by group", more_by_group)
    body.append(Section("rows", "The log behind the evidence", parts.rows(), annex=True))
    data = {"version": version, **asdict(form.scores), "unanswered": form.unanswered, "duties": owed}
    return Filing(
        "Algorithmic Impact Assessment",
        f"Directive on Automated Decision-Making (Canada), questionnaire {version}: impact level {level}",
        [*body, *map(_without_blank_review, parts.closing(body))],
        data | {"needed": lacking, "answers_version": form.saved_as or version} | alternatives.data(parts.evidence),
        {SAVE_FILE: form.save_file()},
        notes=remarks(form),
    )


def _without_blank_review(section: Section) -> Section:
    """The official form does not ask for the next review, so leaving it out makes no draft."""
    blank = [own for own in section.blocks if isinstance(own, Declared) and own.key == "next_review" and not own.text]
    return replace(section, blocks=[block for block in section.blocks if block not in blank])


def _form(declared: CanadaDeclarations) -> Form:
    if declared.questionnaire is None:
        raise SettingsError(
            f"canada-aia needs the official questionnaire. Download {WHERE}, and give its path in the declarations "
            "file, as `questionnaire:` under `canada:`."
        )
    questionnaire = read_questionnaire(declared.questionnaire)
    form = read_form(declared.answers, questionnaire) if declared.answers else Form(questionnaire)
    for name in declared.none_apply:
        if name not in questionnaire.questions or not questionnaire.questions[name].several or form.given.get(name):
            raise SettingsError(
                f"Declarations, canada.none_apply: '{name}' is not a checkbox question left empty. Remove it."
            )
    return replace(form, given={**form.given, **{name: [] for name in declared.none_apply}})


def _result(form: Form, level: str, lacking: list[str]) -> list[Block]:
    scores, questionnaire, tops = form.scores, form.questionnaire, form.level_tops
    blocks: list[Block] = [
        Text(
            f"The answers give impact level {level}. {form.scored_with} Every answer is the organisation's own "
            "declaration. Evidence from the log stands beside the questions that it bears on, and changes no score."
        )
    ]
    blank = f"Left blank: {len(form.unanswered)} of the {len(form.visible)} questions that apply."
    if lacking:
        text = f"{blank} A blank scores nothing, and an empty form comes out at level I, so do not rely on this level."
        blocks.append(Text(text, caution=True))
    elif form.unanswered:
        blocks.append(Text(f"{blank} The form allows that, and no answer to them could change the level."))
    if stale := form.stale:
        text = (
            f"Left out of the scores and the save file: {counted(len(stale), 'answer')} to questions that other "
            "answers hide. The official tool clears these when the form is completed."
        )
        blocks.append(Text(text))
    deduction = "15% comes off" if scores.mitigation >= form.deduction_from else "nothing comes off"
    needs = f"The deduction needs mitigation of {form.deduction_from}, so {deduction} the raw score."
    safeguards = questionnaire.most("mitigation") // 2
    rows = (
        ("Raw impact", scores.raw, tops[-1], "The points of the answers about risk."),
        ("Mitigation", scores.mitigation, safeguards, "The points of the answers about safeguards."),
        ("Current", scores.current, tops[-1], needs),
    )
    starts = [0, *(top + 1 for top in tops)]
    bands = "; ".join(f"{name}, {start} to {top}" for name, start, top in zip(LEVELS, starts, tops, strict=False))
    blocks += [
        Table(
            "Scores",
            ["Score", "Points", "Out of", "Meaning"],
            [[words(name), count(points), count(most), words(meaning)] for name, points, most, meaning in rows],
            [f"Levels by current score: {bands}.", "Square brackets after an answer give its points."],
        ),
        Text(
            f"{SAVE_FILE} holds these answers in the form that the official tool loads. That tool scores any file "
            f"against its current questionnaire, so its scores match only while that is {questionnaire.version}."
        ),
    ]
    return blocks


def _duties(form: Form, level: str, owed: dict[str, str], parts: Parts) -> list[Block]:
    blocks: list[Block] = [
        Text(f"{_EDITION} {_OLDER_EDITION}" if form.questionnaire.version.startswith("v0.") else _EDITION),
        Table(f"At level {level}", ["Duty", "What it takes"], [[words(name), words(owed[name])] for name in owed]),
    ]
    if form.scores.level >= duties.HUMAN_DECISION_FROM and (alone := unseen(parts)).caution:
        blocks.append(Text(f"At this level a person must make the final decision. {alone.text}", caution=True))
    return [*blocks, Points("Among the duties at every level", duties.AT_EVERY_LEVEL)]


def _answer(form: Form, question: Question, lacking: list[str]) -> Block:
    if question.name not in form.answers and question.name not in lacking:
        return Text(f"Left blank, as the form allows: {quoted(question.title)}")
    answer = form.answers.get(question.name)
    if answer is not None and question.choices:
        chosen = [question.choices[value] for value in ([answer] if isinstance(answer, str) else answer)]
        worth = f" [{question.scale}: {question.points(answer)} of {question.most}]" if question.most else ""
        answer = ("; ".join(chosen) or "None of the choices applies") + worth
    return Declared(f"canada.answers: {question.name}", question.title, None if answer is None else str(answer))
