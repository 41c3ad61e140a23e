from empath_audit.reports.seam import Report, Shows
from empath_audit.reports.thresholds import section

REPORT = Report(
    [section.section],
    exported=False,
    shows=Shows("other cuts of the score", lambda evidence: evidence.design.has("score")),
)
