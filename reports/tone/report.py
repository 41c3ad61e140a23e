from empath_audit.reports.seam import Report, Shows
from empath_audit.reports.tone import section

REPORT = Report(
    [section.section],
    [section.find],
    exported=False,
    question="oversight",
    shows=Shows("tone", lambda evidence: evidence.design.tone is not None),
)
