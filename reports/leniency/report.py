from empath_audit.reports.leniency import findings, section
from empath_audit.reports.seam import Report, Shows

REPORT = Report(
    [section.section],
    question="errs",
    afterwards=findings.added_to,
    shows=Shows("where a judge errs", lambda evidence: evidence.design.labelled),
)
