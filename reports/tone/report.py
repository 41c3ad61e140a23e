from empath_audit.reports.seam import Report
from empath_audit.reports.tone import section

REPORT = Report([section.section], [section.find], exported=False, question="oversight")
