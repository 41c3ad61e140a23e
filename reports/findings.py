"""The few things that a reader must know, worst first."""

from empath_audit.reports.content import ReportInput
from empath_audit.reports.decisions import findings as findings_settings
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.fairness import findings as findings_groups
from empath_audit.reports.finding import SEVERITIES, Finding
from empath_audit.reports.oversight import findings as findings_oversight
from empath_audit.reports.patterns import findings as findings_patterns
from empath_audit.reports.ratings import findings as findings_ratings
from empath_audit.reports.ratings import scale_findings as findings_scales
from empath_audit.reports.record import findings as findings_data
from empath_audit.reports.tone import section as section_tone
from empath_audit.reports.traces import findings as findings_traces
from empath_audit.reports.traces import influence_findings as findings_influence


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
