"""Findings on a labelled sample that cannot stand for all cases, and hints at the setting."""

from dataclasses import replace

from empath_audit.analyses.sampling.analysis import LabelledCases
from empath_audit.prose import counted, listed, quoted
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding

#: The findings that say that few cases have the reference.
_FEW = ("few_outcomes", "no_human_decision")
_REDRAW = "Label a sample that is drawn by chance alone."


def find(evidence: Evidence) -> list[Finding]:
    design, own = evidence.design, evidence.detail(LabelledCases)
    if not (design.labelled and own.cases):
        return []
    if not own.labelled:
        sentence = f"None of the {counted(own.cases, 'case')} has a label, so the model was held against nothing."
        action = "Do not read this as a pass. Label a sample of these cases."
        return [Finding("undecided", "No case is labelled", sentence, action, "rows", topic="no_label", shared=True)]
    if design.by_model and own.lacking:
        decisions = listed(list(map(quoted, own.lacking)), joiner="or")
        sentence = f"No case where the model chose {decisions} has a label, so no figure can use the labels."
        action = "Do not read this as a pass. Label a sample of the cases of each decision."
        title = "One of the model's decisions has no label"
        return [Finding("warning", title, sentence, action, "rows", topic="no_label", undermines=True, shared=True)]
    if own.unlike and not design.by_model:
        return [
            Finding(
                "serious",
                "The labelled cases do not look like a random sample",
                f"By the model's decision, the labelled cases are {own.fractions}. Chance would hardly give that, so "
                "figures that use the labels can be far from those of all cases.",
                "If they were drawn within each decision, set `labelled: by_model`. If not, draw a new sample.",
                "rows",
                topic="not_random",
                undermines=True,
                step=f"Do not rely on figures that use the labels. {_REDRAW}",
            )
        ]
    if own.by_score:
        sentence = (
            "Within one of the model's decisions, the labelled cases have plainly other scores than the rest, so "
            "figures that use the labels can be far from those of all cases."
        )
        title = "The labelled cases seem to have been picked by score"
        return [Finding("serious", title, sentence, _REDRAW, "rows", topic="not_random", undermines=True, shared=True)]
    return []


def with_hint(findings: list[Finding], evidence: Evidence) -> list[Finding]:
    """Without the setting, names the kind of sample that the labelled cases look like."""
    own = evidence.detail(LabelledCases)
    if evidence.design.labelled or not own.cases or (own.by_day and not own.unlike):
        return findings
    hint = (
        "If they were drawn within each of the model's decisions, set `labelled: by_model`."
        if own.unlike
        else "They are like the rest in the model's decisions: if they were drawn at random, set `labelled: random`."
    )
    return [replace(it, action=f"{it.action} {hint}") if it.topic in _FEW else it for it in findings]
