from empath_audit.reports.patterns import findings, section
from empath_audit.reports.seam import Report

REPORT = Report([section.section], afterwards=findings.added_to, of_classes=True, exported=False)
