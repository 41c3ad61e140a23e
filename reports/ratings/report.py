from empath_audit.reports.ratings import findings, scale_findings, section
from empath_audit.reports.seam import Report, Shows

REPORT = Report(
    [section.section],
    [findings.find],
    afterwards=scale_findings.added_to,
    exported=False,
    shows=Shows("the figures on the whole scale of ratings", lambda evidence: evidence.design.ratings, asked=True),
)
