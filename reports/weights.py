"""What the report of a weighted sample, or of labels drawn by the model's decision, leaves out, and why."""

from collections.abc import Callable
from typing import Any

from empath_audit.analyses.seam import Analysis
from empath_audit.prose import listed
from empath_audit.reports.blocks import Omission, Section
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding
from empath_audit.reports.registry import reports

_WHY = "Sampling weights cannot be applied there, and unweighted figures would describe only the sample."
_REMEDY = "Audit the whole log, or a table of it with `columns.count`."
_TITLE = "Left out of a weighted sample"
_BY_MODEL = (
    "The labels were drawn within each of the model's decisions. They cannot be weighted there, and would mislead "
    "as they are.",
    "For that, label a sample drawn from all cases alike, and set `labelled: random`.",
)

Applies = Callable[[Evidence], object]
#: By analysis, what it shows, and whether this log would have had that. Only the first kind are asked for by a setting.
_ASKED: dict[str, tuple[str, Applies]] = {
    "ratings": ("the figures on the whole scale of ratings", lambda evidence: evidence.design.ratings),
    "proxies": ("groups known by probability", lambda evidence: evidence.design.probable),
    "referral": ("automatic and referred cases", lambda evidence: evidence.design.automatic),
    "funnel": ("the funnel", lambda evidence: evidence.design.stages),
    "overrides": ("the review of overrides", lambda evidence: evidence.roles & {"unit", "override_reason"}),
    "maturity": ("outcomes by a case's age", lambda evidence: evidence.design.matures_after),
}
_OTHERS: dict[str, tuple[str, Applies]] = {
    "patterns": (
        "the search for patterns",
        lambda evidence: evidence.paired or (evidence.design.by_model and evidence.design.has_outcome),
    ),
    "traces": ("reviewers' habits and the influence of advice", lambda evidence: evidence.design.has("human")),
    "thresholds": ("other cuts of the score", lambda evidence: evidence.design.has("score")),
    "alternatives": (
        "the search for a less discriminatory alternative",
        lambda evidence: evidence.design.has("model") and evidence.design.has_outcome and evidence.design.factors,
    ),
    "stand_in": ("the alternative annotator test", lambda evidence: evidence.paired and evidence.design.cases_repeat),
    "leniency": ("where a judge errs", lambda evidence: evidence.design.labelled),
    "tone": ("tone", lambda evidence: evidence.design.tone is not None),
}


def unweighted(evidence: Evidence, what: str) -> Omission:
    return Omission(what, *(_BY_MODEL if evidence.design.by_model else (_WHY, _REMEDY)))


def is_left_out(evidence: Evidence, analysis: Analysis[Any]) -> bool:
    return not analysis.suits(evidence.design)


def subject_of(analysis: Analysis[Any]) -> str:
    return _described(analysis)[0]


def section(evidence: Evidence) -> Section | None:
    design = evidence.design
    if not ((design.weighted or design.by_model) and evidence.results.judgements):
        return None
    trends = "trends and alerts on shifts" + " in figures that use the labels" * design.by_model
    dated = evidence.content.first_day and (design.weighted or design.sampled)
    subjects = [*map(subject_of, _left_out(evidence)), *[trends] * bool(dated)]
    title = "Left out because of how the labels were drawn" if design.by_model else _TITLE
    return Section("weights", title, [unweighted(evidence, listed(subjects, most=len(subjects)))]) if subjects else None


def find(evidence: Evidence) -> list[Finding]:
    """Silence about something that the settings ask for could be read as a pass."""
    asked = [subject_of(analysis) for analysis in _left_out(evidence) if analysis.name in _ASKED]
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


def _described(analysis: Analysis[Any]) -> tuple[str, Applies]:
    return (_ASKED | _OTHERS).get(analysis.name, (f"the analysis of {analysis.name}", lambda _: True))


def _left_out(evidence: Evidence) -> list[Analysis[Any]]:
    return [
        own
        for own, _ in reports()
        if is_left_out(evidence, own) and all(map(evidence.design.has, own.needs)) and _described(own)[1](evidence)
    ]
