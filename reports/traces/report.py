from empath_audit.reports.seam import Report
from empath_audit.reports.traces import findings, influence, influence_findings, section

REPORT = Report(
    [influence.section, section.section], [influence_findings.find, findings.find], exported=False, question="oversight"
)
