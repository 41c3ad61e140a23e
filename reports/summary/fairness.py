"""The answer to whether any group is treated worse."""

from collections.abc import Sequence
from dataclasses import replace

from empath_audit.prose import listed, quoted
from empath_audit.reports import ratios
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import PRESSING, Finding
from empath_audit.reports.picture import picture
from empath_audit.reports.summary.answer import Answer, not_checked
from empath_audit.reports.summary.telling import Told, numbered, told_by


def of_fairness(evidence: Evidence, findings: Sequence[Finding]) -> Told:
    if not (evidence.attributes or evidence.design.probable):
        return not_checked("fairness", "No protected attribute is set, so no groups were compared."), None
    if not findings:
        if evidence.design.ratings:
            return Answer("fairness", "undecided", "No group was clearly rated worse; a gap is not ruled out."), None
        return not_checked("fairness", "The settings allow no rate to be compared."), None
    lead = next((own for own in findings if own.section != "alternatives"), findings[0])  # a remedy is no answer
    found = told_by(evidence, "fairness", lead)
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
    return numbered(evidence, found, lowest[0][1] if lowest else None, "lowest raw ratio"), lead


def _also(findings: Sequence[Finding]) -> str:
    """The groups that the first finding's answer neither names nor counts."""

    def groups(finding: Finding) -> list[str]:
        return [f"{finding.attribute} {quoted(group)}" for group in (finding.group, *finding.others) if group]

    named = dict.fromkeys(group for own in findings if own.severity in PRESSING for group in groups(own))
    others = [group for group in named if group not in groups(findings[0])]
    return f"Also see {listed(others, most=2)}." if others else ""
