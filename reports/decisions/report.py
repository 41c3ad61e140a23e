from empath_audit.reports.decisions import findings
from empath_audit.reports.seam import Report

REPORT = Report(findings=[findings.find], of_classes=True, question="log")
