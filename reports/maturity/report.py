from empath_audit.reports.maturity import findings, section
from empath_audit.reports.seam import Report

REPORT = Report([section.section], [findings.find], afterwards=findings.reworded, question="log")
