"""Which questions a report's first page asks, in which order, and under which of them each finding stands."""

from collections.abc import Collection

from empath_audit.metrics.design import Design
from empath_audit.reports.finding import LIMIT_TOPIC, Finding
from empath_audit.reports.questions import JUDGE_QUESTIONS, QUESTIONS, Question


def _raters(design: Design) -> set[str]:
    if design.ratings:
        return set(design.ratings.raters)
    return {*design.deciders, *["outcome"] * design.has_outcome}


def _has_groups(design: Design) -> bool:
    return bool(design.attributes or design.probable)


def is_of_a_judge(design: Design) -> bool:
    """It is declared, or the log holds only a model's answers and people's, and no sign that they decide for anyone."""
    decides = design.automatic or design.stages or design.favourables or _has_groups(design)
    return bool(design.labelled) or (_raters(design) == {"human", "model"} and not decides)


def asked(design: Design) -> list[Question]:
    """Fairness comes first, unless there are no groups to compare."""
    middle: list[Question] = list(JUDGE_QUESTIONS) if is_of_a_judge(design) else []
    if not middle or {"human", "outcome"} <= _raters(design):
        middle += ["accuracy"] if design.labellers else ["accuracy", "oversight"]
    return ["fairness", *middle, "log"] if _has_groups(design) else [*middle, "log", "fairness"]


def place_of(finding: Finding, questions: Collection[Question] = QUESTIONS) -> str:
    if finding.question in questions:
        return finding.question
    if "stand_in" not in questions:
        return "accuracy"
    return "errs" if finding.question == "oversight" and not finding.topic.startswith(LIMIT_TOPIC) else "stand_in"
