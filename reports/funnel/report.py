from empath_audit.reports.funnel import findings, section
from empath_audit.reports.seam import Report

REPORT = Report([section.section], [findings.find], question="fairness")
