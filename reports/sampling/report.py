from empath_audit.reports.sampling import findings
from empath_audit.reports.seam import Report

REPORT = Report(findings=[findings.find], afterwards=findings.with_hint, question="log")
