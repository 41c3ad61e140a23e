from empath_audit.reports.oversight import accuracy, agreement, empathy, findings
from empath_audit.reports.seam import Report

REPORT = Report(
    [accuracy.section, empathy.section, agreement.section], [findings.find], of_classes=True, exported=False
)
