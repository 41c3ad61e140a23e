from empath_audit.reports.referral import findings, section, undeclared
from empath_audit.reports.seam import Report

REPORT = Report(
    [section.section], [findings.find, undeclared.find], afterwards=undeclared.without_comfort, question="oversight"
)
