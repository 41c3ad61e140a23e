"""What the report of a weighted sample, or of labels drawn by the model's decision, leaves out, and why."""

from typing import Any

from empath_audit.analyses.seam import Analysis
from empath_audit.prose import listed
from empath_audit.reports.blocks import Omission, Section
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding
from empath_audit.reports.registry import reports
from empath_audit.reports.seam import Report, Shows

_WHY = "Sampling weights cannot be applied there, and unweighted figures would describe only the sample."
_REMEDY = "Audit the whole log, or a table of it with `columns.count`."
_TITLE = "Left out of a weighted sample"
_BY_MODEL = (
    "The labels were drawn within each of the model's decisions. They cannot be weighted there, and would mislead "
    "as they are.",
    "For that, label a sample drawn from all cases alike, and set `labelled: random`.",
)


def unweighted(evidence: Evidence, what: str) -> Omission:
    return Omission(what, *(_BY_MODEL if evidence.design.by_model else (_WHY, _REMEDY)))


def is_left_out(evidence: Evidence, analysis: Analysis[Any]) -> bool:
    return not analysis.suits(evidence.design)


def shown_by(analysis: Analysis[Any], report: Report) -> Shows:
    return report.shows or Shows(f"the analysis of {analysis.name}")


def section(evidence: Evidence) -> Section | None:
    design = evidence.design
    if not ((design.weighted or design.by_model) and evidence.results.judgements):
        return None
    trends = "trends and alerts on shifts" + " in figures that use the labels" * design.by_model
    dated = evidence.content.first_day and (design.weighted or design.sampled)
    subjects = [*(own.what for own in _left_out(evidence)), *[trends] * bool(dated)]
    title = "Left out because of how the labels were drawn" if design.by_model else _TITLE
    return Section("weights", title, [unweighted(evidence, listed(subjects, most=len(subjects)))]) if subjects else None


def find(evidence: Evidence) -> list[Finding]:
    """Silence about something that the settings ask for could be read as a pass."""
    asked = [own.what for own in _left_out(evidence) if own.asked]
    if not (asked and evidence.results.judgements):
        return []
    by_model = evidence.design.by_model
    why, remedy = _BY_MODEL if by_model else (_WHY, _REMEDY)
    return [
        Finding(
            "undecided",
            "Part of the audit cannot use " + ("labels drawn by decision" if by_model else "sampling weights"),
            f"This audit leaves out {listed(asked)}. {why}",
            remedy,
            "weights",
            step="Do not read this as a pass.",
        )
    ]


def _left_out(evidence: Evidence) -> list[Shows]:
    found = [
        shown_by(analysis, report)
        for analysis, report in reports()
        if is_left_out(evidence, analysis) and all(map(evidence.design.has, analysis.needs))
    ]
    return [own for own in found if own.applies(evidence)]
