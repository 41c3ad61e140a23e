from empath_audit.reports.leniency import findings, section
from empath_audit.reports.seam import Report

REPORT = Report([section.section], question="errs", afterwards=findings.added_to)
