"""Answers the questions from the findings. An answer is never milder than the worst finding on its question."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from empath_audit.prose import counted, share, uncapital
from empath_audit.reports.content import ReportInput
from empath_audit.reports.doubts import caution_on
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import LIMIT_TOPIC, PRESSING, Finding, rank
from empath_audit.reports.maturity.findings import for_claims
from empath_audit.reports.picture import Bar, Picture
from empath_audit.reports.public import UNTOLD
from empath_audit.reports.questions import JUDGE_QUESTIONS, Question
from empath_audit.reports.record.coverage import needs_outcomes, thin
from empath_audit.reports.summary.answer import Answer, not_checked
from empath_audit.reports.summary.asked import asked, place_of
from empath_audit.reports.summary.change import change_of
from empath_audit.reports.summary.deciders import of_accuracy, of_oversight
from empath_audit.reports.summary.fairness import of_fairness
from empath_audit.reports.summary.judge import WITHOUT_FINDINGS
from empath_audit.reports.summary.telling import Told, numbered, told_by

_UNTESTED = ("stand_in_not_tested", "leniency_untested")


def answer(content: ReportInput, findings: Sequence[Finding], questions: Sequence[Question] = ()) -> list[Answer]:
    """`findings` are in the report's order. The questions are by default those of the first page."""
    evidence, questions = Evidence(for_claims(content)), questions or asked(content.design)
    answers = []
    for key in questions:
        own = [finding for finding in findings if place_of(finding, questions) == key]
        if not content.results.judgements and key != "log":
            answers.append(not_checked(key, "There are no decisions to audit."))
            continue
        # A limit says what is wanted, and answers no question by itself. It leads where it is graver.
        telling = [one for one in (findings if key == "oversight" else own) if not one.of_limit]
        found = _with_the_worst(*_ANSWERS[key](evidence, telling), own)
        if own and own[0].topic.startswith(UNTOLD):  # any number beside it would be taken for that finding's
            found = replace(found, number="", caption="", figure=None, picture=None)
        found = found if key == "log" else _in_doubt(evidence, found, findings)
        answers.append(replace(found, change=change_of(content, found)))
    return answers


def _with_the_worst(found: Answer, told: Finding | None, findings: Sequence[Finding]) -> Answer:
    worst = next(iter(findings), None)
    if worst is None or worst is told or worst.severity not in PRESSING or rank(worst.severity) >= rank(found.status):
        return found
    if worst.of_limit:  # the status must not seem to be that of the rest
        return replace(found, status=worst.severity, sentence=f"{worst.title}. {found.sentence}", checked=True)
    return replace(found, status=worst.severity, also=f"Also: {uncapital(worst.title)}.", checked=True)


def _in_doubt(evidence: Evidence, found: Answer, findings: Sequence[Finding]) -> Answer:
    """A fault that could reverse the findings leaves no answer a pass."""
    if found.figure:
        caution = caution_on(found.figure, evidence.content.accounting.doubts)
        found = replace(found, caution=caution or _few_outcomes(evidence, found.figure))
    if not (found.checked and any(finding.undermines for finding in findings)):
        return found
    status = found.status if found.status in PRESSING else "undecided"
    return replace(found, status=status, caution="a fault in the log could change this")


def _few_outcomes(evidence: Evidence, figure: Figure) -> str:
    coverage = thin(evidence)
    return f"only {coverage.text} have an outcome" if coverage and needs_outcomes(figure) else ""


def _log(evidence: Evidence, findings: Sequence[Finding]) -> Told:
    accounting = evidence.content.accounting
    lead = next((own for own in findings if rank(own.severity) <= rank("undecided")), None)
    briefs = [doubt.brief for doubt in accounting.doubts if doubt.brief]
    if lead:
        lean = "Not as it stands" if lead.severity == "serious" else "With care"
        found = Answer("log", lead.severity, f"{lean}: {uncapital(lead.answer or lead.title)}.")
    elif briefs:
        found = Answer("log", "warning", f"With care: {briefs[0]}.")
    elif remarks := len(accounting.warnings) + len(findings):
        found = Answer(
            "log", "note", f"The checks found no grave fault, and {counted(remarks, 'thing')} to bear in mind."
        )
    else:
        found = Answer("log", "clear", "The checks found no fault, though they cannot show that no case is missing.")
    accepted, lost = accounting.rows.accepted, accounting.rows.quarantined
    if accepted is None or lost is None or not accepted + lost:
        return found, lead
    bars = [Bar("Usable", accepted / (accepted + lost), marked=True)]
    if (coverage := evidence.figures.get("outcome_coverage", evidence.design.leading_subject)).known:
        bars.append(Bar("With an outcome", coverage.point, bound=coverage.bound))
    drawn = Picture("Rows", "share", tuple(bars))
    return replace(found, number=share(accepted, accepted + lost), caption="of rows were usable", picture=drawn), lead


def _of_judge(key: Question, evidence: Evidence, findings: Sequence[Finding]) -> Told:
    """A limit says whether a figure is acceptable, which is beside the question. So it only adds to the answer."""
    findings = [own for own in findings if not own.topic.startswith(LIMIT_TOPIC)]
    asked_of = [own for own in findings if own.question == key]
    leads = [own for own in asked_of if own.topic not in _UNTESTED]
    leads += [own for own in findings if own.severity in PRESSING and own.section == "ratings"]
    if lead := next(iter(leads + asked_of), None):
        found = replace(told_by(evidence, key, lead), checked=lead.topic not in _UNTESTED)
        found = found if found.checked else replace(found, status="undecided")
        marked = [bar for bar in lead.picture.bars if bar.marked] if lead.picture else []
        if lead.section == "leniency" and lead.picture and marked:  # its slope means little to a reader
            caption = f"{uncapital(lead.picture.caption)}: {marked[0].label}"
            found = replace(found, number=lead.picture.text(marked[0]), caption=caption, figure=None)
        return found, lead
    return numbered(evidence, *WITHOUT_FINDINGS[key](evidence)), None


_ANSWERS: dict[Question, Callable[[Evidence, Sequence[Finding]], Told]] = {
    "fairness": of_fairness,
    "accuracy": of_accuracy,
    "oversight": of_oversight,
    "log": _log,
    **{key: partial(_of_judge, key) for key in JUDGE_QUESTIONS},
}
