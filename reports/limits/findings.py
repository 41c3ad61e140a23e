"""A finding for each limit and subject that is not shown to be met."""

from collections.abc import Iterator
from dataclasses import replace

from empath_audit.analyses.limits.book import is_disparity, screens_groups
from empath_audit.analyses.limits.standing import LimitStanding
from empath_audit.analyses.registry import ANALYSES, DEFINITIONS
from empath_audit.metrics.design import Role
from empath_audit.metrics.selection import rests_on_outcomes
from empath_audit.prose import listed, quoted
from empath_audit.reports.evidence import LABELS, Evidence
from empath_audit.reports.finding import LIMIT_TOPIC, Finding
from empath_audit.reports.limits import wording
from empath_audit.reports.limits.claims import claimed
from empath_audit.reports.picture import picture
from empath_audit.reports.questions import Question
from empath_audit.reports.registry import reports

KEY = "stated-limits"
_NEEDS: dict[Role, str] = {
    "human": "people's decisions",
    "model": "the model's decisions",
    "outcome": "outcomes",
    "groups": "a protected attribute",
    "favourable": "a favourable class",
}


def find(evidence: Evidence) -> Iterator[Finding]:
    for standing in claimed(evidence.content, evidence.design.stated_limits):
        metric = standing.limit.metric
        told = is_disparity(metric, standing.subject) and standing.state != "unchecked"  # by the findings on fairness
        if standing.state != "met" and not told:
            finding = replace(_told(evidence, standing), topic=LIMIT_TOPIC + metric, question=_question(standing))
            figure = wording.worst(standing)
            if figure is None or standing.state == "unchecked":  # it is no evidence, so nothing is drawn from it
                yield replace(finding, subject=standing.subject)
            else:
                label = figure.group or figure.construct or figure.attribute or LABELS.get(figure.subject, "Overall")
                yield replace(finding.on(figure), picture=picture(figure.title, [(label, figure)]))


def why_absent(evidence: Evidence, standing: LimitStanding) -> str:
    metric = standing.limit.metric
    if evidence.design.unripe and rests_on_outcomes(metric, DEFINITIONS[metric]):
        return "Too many outcomes are still to come."
    others = evidence.results.figures.filter(metric=metric)["subject"].unique(maintain_order=True)
    if standing.limit.subject and len(others):
        return f"The log gives it only for the subject {listed(list(map(quoted, others)))}."
    analysis = next(own for own in ANALYSES if metric in own.metrics)
    if not analysis.suits(evidence.design):
        return "It cannot be weighted for the way in which the sample was drawn."
    needed = {*analysis.needs, *(DEFINITIONS[metric].discloses or ())}
    if lacking := [name for role, name in _NEEDS.items() if role in needed and not evidence.design.has(role)]:
        return f"It needs {listed(lacking)}."
    return "This version does not hold the figure." if evidence.content.protected else wording.NO_FIGURE


def _told(evidence: Evidence, standing: LimitStanding) -> Finding:
    figure, limit = wording.worst(standing), standing.limit
    what = wording.named(limit.metric, standing.subject)
    sentence = wording.sentence(standing, absent=why_absent(evidence, standing))
    if standing.state == "breached" and figure:
        side = "below" if figure.point < limit.ends[0] else "above"
        action = "Find the cause before relying on these decisions, or record why the risk is accepted."
        return Finding("serious", f"{what} is clearly {side} its limit", sentence, action, KEY, shared=True)
    if standing.state == "undecided":
        action = "Do not count the limit as met. More cases, or more labels, would narrow the interval."
        return Finding("undecided", f"{what} may be either side of its limit", sentence, action, KEY, shared=True)
    if evidence.content.protected and (figure is None or figure.status == "withheld"):
        action = "Do not read this as a pass. The version for a regulator holds every figure."
        return Finding(
            "undecided", f"{what} has a limit that this version cannot check", sentence, action, KEY, shared=True
        )
    remedy = "Supply the rows or columns that the figure needs, or change `limits`."
    if evidence.design.labelled and limit.metric in ("kappa", "agreement") and not evidence.design.has("human"):
        remedy = "Map the labels as `human` in place of `outcome`, or set the limit on `accuracy`."
    return Finding(
        "warning",
        f"{what} could not be checked against its limit",
        sentence,
        f"Do not count the limit as met. {remedy}",
        KEY,
        step="Do not count the limit as met. Gather the data that the figure needs.",
    )


def _question(standing: LimitStanding) -> Question:
    metric = standing.limit.metric
    if screens_groups(metric) and not is_disparity(metric, standing.subject):
        return "accuracy"  # as for all that is said of a challenger: nobody was treated so
    if screens_groups(metric) or DEFINITIONS[metric].compares_groups:
        return "fairness"
    analysis, report = next(own for own in reports() if metric in own[0].metrics)
    return "accuracy" if analysis.name == "decisions" and metric != "outcome_coverage" else report.question
