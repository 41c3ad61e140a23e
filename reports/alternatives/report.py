from empath_audit.reports.alternatives import findings, section
from empath_audit.reports.seam import Report

REPORT = Report([section.section], afterwards=findings.with_alternative, question="fairness", exported=False)
