"""Says of a breach where the period's other figures place it, what to do next, and which finding has the evidence."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from empath_audit.monitoring.alerts import Event
from empath_audit.monitoring.breaches import LimitCheck
from empath_audit.periods import parse_period
from empath_audit.prose import listed
from empath_audit.reports.evidence import NAMES
from empath_audit.reports.finding import LIMIT_TOPIC, PRESSING
from empath_audit.warehouse.publications import last_checks, latest_publications
from empath_audit.warehouse.store import Warehouse

_GONE = (
    "The period no longer has this figure, as when its attribute or decision goes blank or its rows are withdrawn.",
    "Check that the log still fills those columns, and send the rows again.",
)


def with_causes(events: Iterable[Event], checks: Sequence[LimitCheck], warehouse: Warehouse) -> Iterator[Event]:
    published, folders = last_checks(warehouse), latest_publications(warehouse)
    for event in events:
        period = event.detail["period"]
        if event.state == "resolved" or period not in folders:
            yield event
            continue
        figure = json.loads(event.key.partition(" ")[2])
        cause, action = _GONE if event.detail.get("unmeasured") else cause_of(figure, period, checks)
        if event.detail.get("revealed"):
            cause += " A restatement brought it to light."
        anchor = _anchor(figure, json.loads(published[period]["findings"]))
        yield replace(event, cause=cause, action=action, evidence=f"{period}/{folders[period]}/report.html{anchor}")


def cause_of(figure: Sequence[str], period: str, checks: Sequence[LimitCheck]) -> tuple[str, str]:
    """The cause and the next step. A breach that is not shown is not thereby ruled out, and the words allow for it."""
    metric, subject, attribute, *narrower = figure
    verdicts = {tuple(json.loads(own.figure)): own.verdict for own in checks if own.period == period}
    deciders = {own[1]: said for own, said in verdicts.items() if own == (metric, own[1], attribute, *narrower)}
    if "breach" not in deciders.values():
        return "", ""  # the alert keeps those that it has
    if not attribute:
        return _against_earlier(figure, period, checks)
    model, human = deciders.get("model"), deciders.get("human")
    if model == human == "breach":
        cause = "Both the model and people are in breach on this figure, so review does not remove the gap."
        action = "Examine the model's inputs and threshold, then sample the cases where people followed it."
    elif model == "breach":
        cause = "The model is in breach on this figure" + _beside("people's decisions", human)
        action = "Examine the model's inputs and threshold, and any cases that it decides alone."
    elif human == "breach":
        cause = "People are in breach on this figure" + _beside("the model's choices", model)
        action = "Sample people's decisions on the group that is worse off, and ask for their reasons."
    else:
        breaching = listed([NAMES[own] for own, said in sorted(deciders.items()) if said == "breach"])
        cause = f"The breach shows for {breaching}, and not for people or the model taken alone."
        action = "Compare how the groups' cases reach each step, and how they fare there."
    alike = verdicts.get(("adjusted_ratio", subject, attribute)) if metric == "impact_ratio" and not narrower else None
    if alike == "breach":
        cause += f" For {NAMES[subject]} it remains among like cases, so the declared factors do not account for it."
    elif alike == "within":
        cause += f" For {NAMES[subject]}, like cases are within the limit."
        action = "Check that the declared factors are legitimate grounds, and no stand-ins for the attribute."
    return cause, action


def _against_earlier(figure: Sequence[str], period: str, checks: Sequence[LimitCheck]) -> tuple[str, str]:
    span = parse_period(period)
    earlier = [own for own in checks if own.span.kind == span.kind and own.span < span and own.verdict == "within"]
    if met := [own.span for own in earlier if json.loads(own.figure) == list(figure)]:
        action = "Find what has changed since: the model or its prompt, the cases, or the people who judge them."
        return f"It was last shown to be within the limit in {max(met).name}.", action
    action = "Read a sample of the cases behind the figure, and check that the limit suits them."
    return "No earlier period was shown to be within the limit.", action


def _beside(others: str, verdict: str | None) -> str:
    if verdict is None:
        return "."
    return f", while {others} are within the limit." if verdict == "within" else f". For {others} it is not clear."


def _anchor(figure: Sequence[str], findings: Sequence[dict[str, Any]]) -> str:
    """Of the finding on this attribute that is nearest to the figure. They come worst first."""
    metric, subject, attribute = figure[:3]
    about = [own for own in findings if own.get("attribute") == attribute and own.get("id")]
    if not attribute:
        about = [own for own in findings if own.get("topic", "").startswith(LIMIT_TOPIC)]
    if not (pressing := [own for own in about if own["severity"] in PRESSING]):
        return ""
    return "#finding-" + str(min(pressing, key=lambda own: (own["metric"] != metric, own["subject"] != subject))["id"])
