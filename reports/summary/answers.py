"""Answers the questions from the findings. An answer is never milder than the worst finding on its question."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from empath_audit.metrics.design import FINAL
from empath_audit.prose import counted, listed, quoted, share, uncapital
from empath_audit.reports import ratios
from empath_audit.reports.content import ReportInput
from empath_audit.reports.doubts import caution_on
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import LIMIT_TOPIC, PRESSING, Finding, Severity, rank
from empath_audit.reports.maturity.findings import for_claims
from empath_audit.reports.picture import Bar, Picture, picture
from empath_audit.reports.public import UNTOLD
from empath_audit.reports.questions import JUDGE_QUESTIONS, Question
from empath_audit.reports.record.coverage import needs_outcomes, thin
from empath_audit.reports.summary.answer import Answer, not_checked
from empath_audit.reports.summary.asked import asked, place_of
from empath_audit.reports.summary.change import change_of
from empath_audit.reports.summary.judge import WITHOUT_FINDINGS
from empath_audit.reports.summary.pictures import figure_of, of_figure, picture_of

_CAPTIONS = {
    "impact_ratio": "raw ratio; 1 is parity",
    "adjusted_ratio": "ratio on like cases; 1 is parity",
    "mean_difference": "points of offset",
}
_UNTESTED = ("stand_in_not_tested", "leniency_untested")
_REFUSED_UNSEEN = "of all cases were refused with no person involved"

#: An answer, and the finding that it tells, if any.
Told = tuple[Answer, Finding | None]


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
    if worst.of_limit:  # the terminal shows no `also`, and the status must not seem to be that of the rest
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


def _numbered(evidence: Evidence, found: Answer, figure: Figure | None, caption: str = "") -> Answer:
    if figure is None or not figure.known:
        return found
    on = f" on {figure.construct}" if figure.construct else ""
    caption = caption or _CAPTIONS.get(figure.metric, uncapital(figure.title)) + on
    caption += ", small sample" * (figure.status == "small_sample") + ", observed outcomes" * figure.observed_only
    drawn = found.picture or of_figure(evidence, figure)
    return replace(found, number=figure.text, caption=caption, figure=figure, picture=drawn)


def _telling(evidence: Evidence, key: Question, finding: Finding) -> Answer:
    found = Answer(key, finding.severity, f"{finding.answer or finding.title}.")
    return _numbered(evidence, replace(found, picture=picture_of(evidence, finding)), figure_of(evidence, finding))


def _fairness(evidence: Evidence, findings: Sequence[Finding]) -> Told:
    if not (evidence.attributes or evidence.design.probable):
        return not_checked("fairness", "No protected attribute is set, so no groups were compared."), None
    if not findings:
        if evidence.design.ratings:
            return Answer("fairness", "undecided", "No group was clearly rated worse; a gap is not ruled out."), None
        return not_checked("fairness", "The settings allow no rate to be compared."), None
    lead = next((own for own in findings if own.section != "alternatives"), findings[0])  # a remedy is no answer
    found = _telling(evidence, "fairness", lead)
    found = replace(found, checked=lead.topic != "fairness_not_checked", also=_also(findings))
    if found.checked and not (lead.answer or evidence.design.adjusts or evidence.design.ratings):
        found = replace(found, sentence=f"{lead.title}; like cases were not compared.")
    if lead.section == "override-review" and lead.picture:  # a ratio over the whole log is not what it found
        number = lead.picture.text(lead.picture.bars[0])
        return replace(found, number=number, caption="override rate for this group"), lead
    if lead.ratios:
        return replace(found, picture=lead.ratios), lead
    if found.number or not evidence.subjects:
        return found, lead
    subject = evidence.subjects[0]
    lowest = [(name, ratios.lowest_of_large(evidence, subject, name)) for name in evidence.attributes]
    if evidence.content.protected and any(own.bound or not own.known for _, own in lowest):
        return found, lead  # the lowest of the others may not be the lowest
    lowest = sorted((own for own in lowest if own[1].known), key=lambda own: own[1].point)[:3]
    found = replace(found, picture=picture("Lowest raw ratio", lowest))
    return _numbered(evidence, found, lowest[0][1] if lowest else None, "lowest raw ratio"), lead


def _also(findings: Sequence[Finding]) -> str:
    """The groups that the first finding's answer neither names nor counts."""

    def groups(finding: Finding) -> list[str]:
        return [f"{finding.attribute} {quoted(group)}" for group in (finding.group, *finding.others) if group]

    named = dict.fromkeys(group for own in findings if own.severity in PRESSING for group in groups(own))
    others = [group for group in named if group not in groups(findings[0])]
    return f"Also see {listed(others, most=2)}." if others else ""


def _lacking(evidence: Evidence) -> str:
    if {stage.by for stage in evidence.design.stages} == {"human", "model"}:
        return "People and the model decide different stages"
    sides = {"human": "people", "model": "the model"}
    absent = [name for subject, name in sides.items() if subject not in evidence.deciders]
    return f"The log has no decisions by {listed(absent, joiner='or')}"


def _accuracy(evidence: Evidence, findings: Sequence[Finding]) -> Told:
    get = evidence.figures.get
    rated = [own for own in findings if own.section == "ratings"]
    lead = next((own for own in findings if own.metric == "accuracy_difference"), None)
    if rated and not (lead and rank(lead.severity) <= rank(rated[0].severity)):
        return _telling(evidence, "accuracy", rated[0]), rated[0]
    if lead:
        right, found = get("override_accuracy", "pair"), _telling(evidence, "accuracy", lead)
        if right.known and not right.observed_only:
            return _numbered(evidence, found, right, "of disagreements: people were right"), lead
        return _numbered(evidence, found, get("agreement", "pair"), _agreed(evidence)), lead
    if not evidence.paired:
        alone = next((own for own in findings if own.topic == "one_decider"), None)
        found = not_checked("accuracy", f"{_lacking(evidence)}, so the two were not compared.")
        return _numbered(evidence, found, figure_of(evidence, alone) if alone else None), alone
    found = Answer("accuracy", "undecided", f"{_why_not_known(evidence)}.")
    return _numbered(evidence, found, get("agreement", "pair"), _agreed(evidence)), None


def _agreed(evidence: Evidence) -> str:
    return f"agreement{evidence.scope('human')}"


def _why_not_known(evidence: Evidence) -> str:
    statuses = [evidence.figures.get(metric, "pair").status for metric in ("agreement", "accuracy_difference")]
    if "withheld" in statuses:
        return "The figures that would tell are withheld from this version"
    if evidence.design.unripe:
        return "It is too early to say: most outcomes are still to come"
    if statuses[0] == "undefined":
        return "The log cannot say: no case has a decision by both"
    return "The log cannot say: no case has both decisions and an outcome"


def _oversight(evidence: Evidence, findings: Sequence[Finding]) -> Told:
    """It is given every finding, since who was right says what overruling the model gained."""
    get, scope = evidence.figures.get, evidence.scope("human")
    refused = get("unreviewed_unfavourable_share", FINAL)
    if not evidence.paired:
        why = "Ratings do not show whether anyone overruled the model" if evidence.design.ratings else ""
        found = not_checked("oversight", f"{why or _lacking(evidence) + ', so oversight cannot be judged'}.")
        return _numbered(evidence, found, refused, _REFUSED_UNSEEN), None
    lead = next((own for own in findings if own.metric == "accuracy_difference"), None)
    status, sentence = _effect(evidence, lead)
    reversals = [
        ("Unfavourable", get("override_to_favourable", "pair")),
        ("Favourable", get("override_to_unfavourable", "pair")),
    ]
    drawn = picture(f"Model decisions that people differed from{scope}", reversals, marked=None)
    errors = [("Fixed an error", get("contextual_gap", "pair")), ("Made one", get("cognitive_correction", "pair"))]
    if errors[0][1].known and not errors[0][1].observed_only:
        drawn = picture(f"Cases where people differed{scope and ', of those referred'}", errors, marked=None)
    found = Answer("oversight", status, f"{sentence}.", picture=drawn)
    if refused.point > 0 and refused.low != 0:
        unseen = [("Model alone", get("automatic_share", FINAL)), ("It refused", refused)]
        found = replace(found, picture=picture("Share of all cases", unseen, marked=1))
        return _numbered(evidence, found, refused, _REFUSED_UNSEEN), None
    if (missed := get("agreement_when_model_wrong", "pair")).known and not missed.observed_only:
        return _numbered(evidence, found, missed, "of the model's errors were shared by people"), None
    if (reversed_ := reversals[1][1]).known:
        caption = f"of the time, people differed when the model chose {evidence.favourable}"
        return _numbered(evidence, found, reversed_, caption), None
    return _numbered(evidence, found, get("kappa", "pair"), "agreement beyond chance (kappa)"), None


def _effect(evidence: Evidence, accuracy: Finding | None) -> tuple[Severity, str]:
    """It holds whether or not people saw the model's decision, which few logs record."""
    if accuracy is None:
        return "undecided", _why_not_known(evidence)
    verdict = evidence.figures.get("accuracy_difference", "pair").verdict
    where = f"Where people differed from the model{evidence.scope('human')}, they"
    if verdict == "human_better":
        return "note", f"{where} fixed more errors than they made"
    if verdict == "model_better":
        return accuracy.severity, f"{where} made more errors than they fixed"
    if accuracy.severity == "undecided":
        return "undecided", "The log does not show whether people fix more errors than they make"
    return "note", f"{where} made about as many errors as they fixed"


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
        found = replace(_telling(evidence, key, lead), checked=lead.topic not in _UNTESTED)
        found = found if found.checked else replace(found, status="undecided")
        marked = [bar for bar in lead.picture.bars if bar.marked] if lead.picture else []
        if lead.section == "leniency" and lead.picture and marked:  # its slope means little to a reader
            caption = f"{uncapital(lead.picture.caption)}: {marked[0].label}"
            found = replace(found, number=lead.picture.text(marked[0]), caption=caption, figure=None)
        return found, lead
    return _numbered(evidence, *WITHOUT_FINDINGS[key](evidence)), None


_ANSWERS: dict[Question, Callable[[Evidence, Sequence[Finding]], Told]] = {
    "fairness": _fairness,
    "accuracy": _accuracy,
    "oversight": _oversight,
    "log": _log,
    **{key: partial(_of_judge, key) for key in JUDGE_QUESTIONS},
}
