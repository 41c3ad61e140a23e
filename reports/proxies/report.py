from empath_audit.reports.proxies import findings, section
from empath_audit.reports.seam import Report, Shows

REPORT = Report(
    [section.section],
    [findings.find],
    question="fairness",
    shows=Shows("groups known by probability", lambda evidence: evidence.design.probable, asked=True),
)
