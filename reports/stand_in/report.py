from empath_audit.reports.seam import Report
from empath_audit.reports.stand_in import findings, section

REPORT = Report([section.section], [findings.find], question="stand_in")
