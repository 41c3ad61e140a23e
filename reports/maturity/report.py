from empath_audit.reports.maturity import findings, section
from empath_audit.reports.seam import Report, Shows

REPORT = Report(
    [section.section],
    [findings.find],
    afterwards=findings.reworded,
    question="log",
    shows=Shows("outcomes by a case's age", lambda evidence: evidence.design.matures_after, asked=True),
)
