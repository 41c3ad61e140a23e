"""What the override review means for the other analyses' findings."""

from dataclasses import replace

from empath_audit.analyses.overrides.review import OverrideReview, Remainder
from empath_audit.analyses.patterns.rules import Search
from empath_audit.metrics.design import FINAL
from empath_audit.prose import counted, listed, percent, quoted
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import PRESSING, Finding
from empath_audit.reports.overrides.findings import EVERYWHERE, IN_A_UNIT
from empath_audit.reports.overrides.wording import IN_UNIT
from empath_audit.reports.patterns.wording import features, topic
from empath_audit.text import fold_name

_RAW = ("impact_ratio", "reference_ratio", "selection_rate_gap")


def in_the_light_of_units(findings: list[Finding], evidence: Evidence) -> list[Finding]:
    review = evidence.results.detail(OverrideReview)
    if review is None:
        return findings
    retold = _retold_patterns(findings, evidence)
    findings = [own for own in findings if not (own.section == "patterns" and own.topic in retold)]
    for left in review.remainders:
        flagged = review.table.filter(IN_UNIT, "flagged", attribute=left.attribute, group=left.group)
        findings = _beside(findings, left, flagged["unit"].unique(maintain_order=True).to_list())
    ours = [own for own in findings if own.topic in (IN_A_UNIT, EVERYWHERE)]
    return [_without_comfort(own, ours) for own in findings]


def _retold_patterns(findings: list[Finding], evidence: Evidence) -> set[str]:
    """The topics of patterns of overrides that test no more than a finding here does. They stay in their section."""
    unit = fold_name(dict(evidence.content.columns).get("unit", ""))
    retold = set()
    for pattern in (own for own in evidence.detail(Search).patterns if own.kind == "override"):
        names = [name for name in features(pattern) if fold_name(name) != unit]
        places = {own.value for own in pattern.conditions if fold_name(own.feature) == unit and own.op == "=="}
        for finding in findings:
            same_place = places == {finding.unit} if finding.unit else len(names) == len(features(pattern))
            if finding.topic in (IN_A_UNIT, EVERYWHERE) and names == [finding.attribute] and same_place:
                retold.add(topic(pattern))
    return retold


def _beside(findings: list[Finding], left: Remainder, units: list[str]) -> list[Finding]:
    """Says of each pooled gap that goes without these units that it does. They then come before it."""
    names = f"unit {quoted(units[0])}" if len(units) == 1 else f"the {counted(len(units), 'unit')} that stand out"

    def about(finding: Finding) -> bool:
        return (finding.attribute, finding.group) == (left.attribute, left.group) and finding.severity in PRESSING

    def said(finding: Finding) -> str:
        if not about(finding) or finding.unit or finding.stratum or finding.subject == "model":
            return ""
        if finding.topic == EVERYWHERE or (finding.section, finding.question) == ("patterns", "oversight"):
            return f"Without {names}, no clear gap in overrides of this group is left." * left.overrides_go
        raw = f"{percent(left.rate)} against {percent(left.others_rate)} for the other groups"
        if finding.metric in _RAW and finding.subject == "human" and left.raw_goes:
            return f"Without {names}, no clear gap in people's decisions is left: {raw}."
        if left.overrides_go and (finding.metric not in _RAW or finding.subject == FINAL) and left.raw_goes:
            return f"Without {names}, neither people's overrides nor their raw rates clearly differ: {raw}."
        return ""

    pooled = [own for own in findings if about(own) and not own.unit]
    grave = any(own.severity == "serious" and said(own) for own in pooled)
    further = not all(map(said, pooled))
    told = []
    for own in findings:
        if own.topic == IN_A_UNIT and about(own):
            answer = own.answer + ", and there is a gap over all units too" * further
            told.append(replace(own, severity="serious" if grave else own.severity, answer=answer))
        else:
            told.append(replace(own, sentence=f"{own.sentence} {said(own)}") if said(own) else own)
    return told


def _without_comfort(finding: Finding, ours: list[Finding]) -> Finding:
    """Rates that are alike overall are no pass where overrides are not."""
    if not (ours and finding.severity == "clear" and finding.question == "fairness"):
        return finding
    whom = listed(list(dict.fromkeys(f"{own.attribute} {quoted(own.group)}" for own in ours)))
    action = "Do not read this as a pass: see the findings on overrides."
    sentence = f"{finding.sentence} These are rates over the whole log. Overrides do go against {whom}."
    return replace(finding, severity="note", sentence=sentence, action=action, step=action)
