from empath_audit.reports.funnel import findings, section
from empath_audit.reports.seam import Report, Shows

REPORT = Report(
    [section.section],
    [findings.find],
    question="fairness",
    shows=Shows("the funnel", lambda evidence: evidence.design.stages, asked=True),
)
