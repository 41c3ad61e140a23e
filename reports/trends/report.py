from empath_audit.reports.seam import Report
from empath_audit.reports.trends import section

REPORT = Report([section.section], of_classes=True, exported=False)
