"""The few things that a reader must know, worst first."""

from empath_audit.reports import (
    findings_data,
    findings_groups,
    findings_influence,
    findings_oversight,
    findings_patterns,
    findings_ratings,
    findings_scales,
    findings_settings,
    findings_traces,
    section_tone,
)
from empath_audit.reports.content import ReportInput
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import SEVERITIES, Finding


def find(content: ReportInput) -> list[Finding]:
    """Never empty. At equal severity data problems come first, because they cast doubt on the rest."""
    evidence = Evidence(content)
    findings = findings_data.find(evidence)
    if content.analysis.judgements:
        findings += findings_ratings.find(evidence)
        decided = findings_settings.find(evidence) + findings_groups.find(evidence) + findings_oversight.find(evidence)
        findings += findings_scales.at_cutoff(evidence, decided)
        findings += findings_influence.find(evidence) + findings_traces.find(evidence)
        findings += findings_scales.find(evidence)
        findings += section_tone.find(evidence)
        findings = findings_patterns.added_to(findings, evidence)
    return sorted(findings, key=lambda finding: list(SEVERITIES).index(finding.severity))
