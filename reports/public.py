"""Keeps a public version's findings in step with those of the full one, of which it knows only how grave they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from empath_audit.reports.content import Pressing
from empath_audit.reports.finding import PRESSING, SEVERITIES, Finding, rank
from empath_audit.reports.questions import Question

UNTOLD = "withheld_finding_"  # how the topic starts of a finding that stands in for those which cannot be shown
_NO_PASS = "Do not read this as a pass. The version for a regulator holds every figure."
_ABOUT: dict[Question, str] = {
    "fairness": "how groups are treated",
    "accuracy": "who decides better",
    "oversight": "human oversight",
    "log": "the log itself",
    "true_rate": "the true rate",
    "stand_in": "whether the judge can stand in",
    "errs": "where the judge errs",
    "drift": "the judge's drift",
}


def pressing(findings: Sequence[Finding]) -> tuple[Pressing, ...]:
    return tuple(
        (own.question, own.severity == "serious", own.undermines, _matter(own), (own.group, *own.others))
        for own in findings
        if own.severity in PRESSING
    )


def in_step(findings: Sequence[Finding], in_full: Sequence[Pressing]) -> list[Finding]:
    """No “Act now” that the full version lacks, and no silence or pass where it has something that calls for action."""
    told = [_no_graver(own, in_full) for own in findings]
    untold = list(_untold([own for own in in_full if not any(_tells(finding, own) for finding in told)]))
    doubted = {own.question for own in untold}
    return [
        replace(own, severity="note", action=_NO_PASS, step=_NO_PASS)
        if own.severity == "clear" and own.question in doubted
        else own
        for own in (*told, *untold)
    ]


def _matter(finding: Finding) -> str:
    """A gap between groups may be told by another figure where some are withheld, but one in a single unit may not."""
    of_a_gap = finding.question == "fairness" and finding.attribute and not finding.unit
    return finding.attribute if of_a_gap else finding.topic or finding.metric


def _same(finding: Finding, full: Pressing) -> bool:
    question, _, _, matter, groups = full
    named = question != "fairness" or not {finding.group, *finding.others}.isdisjoint(groups)
    return (finding.question, _matter(finding)) == (question, matter) and named


def _tells(finding: Finding, full: Pressing) -> bool:
    return _same(finding, full) and rank(finding.severity) <= rank("serious" if full[1] else "warning")


def _no_graver(finding: Finding, in_full: Sequence[Pressing]) -> Finding:
    if finding.severity != "serious" or any(own[1] and _same(finding, own) for own in in_full):
        return finding
    said = f"The version for a regulator has more to go on, and does not rate this “{SEVERITIES['serious']}”."
    return replace(finding, severity="warning", sentence=f"{finding.sentence} {said}")


def _untold(in_full: Sequence[Pressing]) -> Iterator[Finding]:
    """One for each question, which names no group and does not say how many there are."""
    for question, about in _ABOUT.items():
        if own := [one for one in in_full if one[0] == question]:
            serious = any(one[1] for one in own)
            title = f"The full audit has a {'serious ' * serious}finding on {about} that this version cannot show"
            yield Finding(
                "serious" if serious else "warning",
                title,
                f"The full audit found something on {about} that rests on figures which are withheld here, or which "
                "rounding leaves too uncertain.",
                _NO_PASS,
                "limits",
                topic=f"{UNTOLD}{question}",
                undermines=any(one[2] for one in own),
                question=question,
                answer=title,
                step=_NO_PASS,
            )
