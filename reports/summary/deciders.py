"""The answers on people and the model side by side: who is right, and whether oversight helps."""

from collections.abc import Sequence
from dataclasses import replace

from empath_audit.metrics.design import FINAL
from empath_audit.prose import listed
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding, Severity, rank
from empath_audit.reports.picture import picture
from empath_audit.reports.summary.answer import Answer, not_checked
from empath_audit.reports.summary.pictures import figure_of
from empath_audit.reports.summary.telling import Told, numbered, told_by

_REFUSED_UNSEEN = "of all cases were refused with no person involved"


def _lacking(evidence: Evidence) -> str:
    if {stage.by for stage in evidence.design.stages} == {"human", "model"}:
        return "People and the model decide different stages"
    sides = {"human": "people", "model": "the model"}
    absent = [name for subject, name in sides.items() if subject not in evidence.deciders]
    return f"The log has no decisions by {listed(absent, joiner='or')}"


def of_accuracy(evidence: Evidence, findings: Sequence[Finding]) -> Told:
    get = evidence.figures.get
    rated = [own for own in findings if own.section == "ratings"]
    lead = next((own for own in findings if own.metric == "accuracy_difference"), None)
    if rated and not (lead and rank(lead.severity) <= rank(rated[0].severity)):
        return told_by(evidence, "accuracy", rated[0]), rated[0]
    if lead:
        right, found = get("override_accuracy", "pair"), told_by(evidence, "accuracy", lead)
        if right.known and not right.observed_only:
            return numbered(evidence, found, right, "of disagreements: people were right"), lead
        return numbered(evidence, found, get("agreement", "pair"), _agreed(evidence)), lead
    if not evidence.paired:
        alone = next((own for own in findings if own.topic == "one_decider"), None)
        found = not_checked("accuracy", f"{_lacking(evidence)}, so the two were not compared.")
        return numbered(evidence, found, figure_of(evidence, alone) if alone else None), alone
    found = Answer("accuracy", "undecided", f"{_why_not_known(evidence)}.")
    return numbered(evidence, found, get("agreement", "pair"), _agreed(evidence)), None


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


def of_oversight(evidence: Evidence, findings: Sequence[Finding]) -> Told:
    """It is given every finding, since who was right says what overruling the model gained."""
    get, scope = evidence.figures.get, evidence.scope("human")
    refused = get("unreviewed_unfavourable_share", FINAL)
    if not evidence.paired:
        why = "Ratings do not show whether anyone overruled the model" if evidence.design.ratings else ""
        found = not_checked("oversight", f"{why or _lacking(evidence) + ', so oversight cannot be judged'}.")
        return numbered(evidence, found, refused, _REFUSED_UNSEEN), None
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
        return numbered(evidence, found, refused, _REFUSED_UNSEEN), None
    if (missed := get("agreement_when_model_wrong", "pair")).known and not missed.observed_only:
        return numbered(evidence, found, missed, "of the model's errors were shared by people"), None
    if (reversed_ := reversals[1][1]).known:
        caption = f"of the time, people differed when the model chose {evidence.favourable}"
        return numbered(evidence, found, reversed_, caption), None
    return numbered(evidence, found, get("kappa", "pair"), "agreement beyond chance (kappa)"), None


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
