from empath_audit.reports.fairness import findings, section
from empath_audit.reports.seam import Report

REPORT = Report(
    [section.section],
    [findings.find],
    left_out=(section.TITLE, "the comparison of groups"),
    of_classes=True,
    exported=False,
    question="fairness",
)
