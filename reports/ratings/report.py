from empath_audit.reports.ratings import findings, scale_findings, section
from empath_audit.reports.seam import Report

REPORT = Report([section.section], [findings.find], afterwards=scale_findings.added_to, exported=False)
