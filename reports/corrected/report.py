from empath_audit.reports.corrected import findings, section
from empath_audit.reports.seam import Report

REPORT = Report([section.section], [findings.find], question="true_rate")
