from empath_audit.reports.scores import section
from empath_audit.reports.seam import Report

REPORT = Report([section.ranking, section.calibration], exported=False)
