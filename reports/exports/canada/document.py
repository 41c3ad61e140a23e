"""Canada's Algorithmic Impact Assessment: the declared answers, their scores and duties, and evidence from the log."""

from dataclasses import asdict, replace
from itertools import groupby

from empath_audit.errors import SettingsError
from empath_audit.prose import counted, listed
from empath_audit.reports.blocks import Block, Declared, Points, Section, Table, Text, count, words
from empath_audit.reports.exports.canada import CanadaDeclarations
from empath_audit.reports.exports.canada.evidence import beside
from empath_audit.reports.exports.canada.questionnaire import WHERE, Question, read_questionnaire
from empath_audit.reports.exports.canada.scoring import Form, read_form
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.parts import SIGN_OFF, Parts

SAVE_FILE = "canada-aia-save.json"
LEVELS = ("I", "II", "III", "IV")

#: Each duty, by the lowest level at which a wording applies.
_DUTIES = {
    "Notice": {
        1: "Tell people, in plain language, that the system takes part in the decision.",
        3: "Tell people, in plain language, that the system takes part, and link to the published explanation.",
    },
    "Explanation": {
        1: "Publish how the system works in general.",
        2: "Publish how the system works in general, and explain to each person a denial or a regulatory action.",
    },
    "Peer review": {
        1: "Not required.",
        2: "Have at least one qualified expert review the system, and publish the review.",
        4: "Have at least two qualified experts review the system, and publish the review.",
    },
    "Gender-based Analysis Plus": {1: "Not required.", 2: "Carry one out."},
    "Training": {1: "Train staff for their roles.", 3: "Train staff for their roles, in more depth and repeatedly."},
    "Human decision": {1: "The system may decide without a person.", 3: "A person must make the final decision."},
    "Approval to operate": {1: "Assistant deputy minister.", 3: "Deputy head.", 4: "Treasury Board."},
}
_AT_EVERY_LEVEL = (
    ("Publish (6.1.1).", "Publish this assessment before the system goes into production."),
    ("Update (6.1.3).", "Review it on a schedule, and whenever the system or its scope changes."),
    ("Monitor (6.3.2).", "Check the outcomes regularly."),
    ("Record (6.3.4).", "Keep feedback, overrides, failures and what was done about them."),
    ("Recourse (6.4).", "Give people a way to challenge a decision."),
    ("Report (6.5).", "Publish how effective and how fair the system is."),
)


def build(dossier: Dossier) -> Filing:
    form, parts = _form(dossier.declarations.section(CanadaDeclarations)), Parts(dossier)
    level, version = form.scores.level, form.questionnaire.version
    duties = {name: by_level[max(start for start in by_level if start <= level)] for name, by_level in _DUTIES.items()}
    sections = [_result(form, parts.volume()), _duties(form, duties)]
    for number, (heading, questions) in enumerate(groupby(form.visible, lambda question: question.heading), 1):
        blocks = [block for each in questions for block in (_answer(form, each), *beside(each, parts.evidence))]
        sections.append(Section(f"answers-{number}", heading, blocks))
    content = dossier.content
    cautions = [Text(text, caution=True) for text in (*content.results.caveats, *content.accounting.warnings)]
    sections.append(Section("rows", "The log behind the evidence", [*cautions, *parts.rows()]))
    sections.append(Section("approval", "Approval", parts.declared("organisation", *SIGN_OFF)))
    return Filing(
        "Algorithmic Impact Assessment",
        f"Directive on Automated Decision-Making (Canada), questionnaire {version}",
        sections,
        {"version": version, **asdict(form.scores), "unanswered": form.unanswered, "duties": duties},
        {SAVE_FILE: form.save_file()},
    )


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


def _level(form: Form) -> str:
    return LEVELS[form.scores.level - 1] + " (provisional)" * bool(form.unanswered)


def _result(form: Form, volume: str) -> Section:
    scores, questionnaire, tops = form.scores, form.questionnaire, form.level_tops
    blocks: list[Block] = [
        Text(
            f"The answers give impact level {_level(form)}. Every answer is the organisation's own declaration, and "
            "the scores follow from the answers alone. Evidence from the log stands beside the questions that it "
            f"bears on, and changes no score. {volume}"
        )
    ]
    if unanswered := form.unanswered:
        text = (
            f"Unanswered: {len(unanswered)} of the {len(form.visible)} questions that apply. They score nothing, and "
            "an empty form comes out at level I, so do not rely on this level until all are answered."
        )
        blocks.append(Text(text, caution=True))
    if stale := form.stale:
        text = (
            f"Left out of the scores and the save file: {counted(len(stale), 'answer')} to questions that other "
            f"answers hide ({listed(stale)}). The official tool clears these when the form is completed."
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
    return Section("result", "Scores and impact level", blocks)


def _duties(form: Form, duties: dict[str, str]) -> Section:
    opening = (
        "A summary of the Directive's edition of 24 June 2025, whose own text governs. This document does not show "
        "that these duties are met."
    )
    table = Table(
        f"At level {_level(form)}", ["Duty", "What it takes"], [[words(name), words(duties[name])] for name in duties]
    )
    return Section("duties", "Duties at this level", [Text(opening), table, Points("At every level", _AT_EVERY_LEVEL)])


def _answer(form: Form, question: Question) -> Declared:
    answer = form.answers.get(question.name)
    if answer is not None and question.choices:
        chosen = [question.choices[value] for value in ([answer] if isinstance(answer, str) else answer)]
        worth = f" [{question.scale}: {question.points(answer)} of {question.most}]" if question.most else ""
        answer = ("; ".join(chosen) or "None of the choices applies") + worth
    return Declared(f"canada.answers: {question.name}", question.title, None if answer is None else str(answer))
