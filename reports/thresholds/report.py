from empath_audit.reports.seam import Report
from empath_audit.reports.thresholds import section

REPORT = Report([section.section], exported=False)
