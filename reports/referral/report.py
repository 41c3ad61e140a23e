from empath_audit.reports.referral import findings, section, undeclared
from empath_audit.reports.seam import Report, Shows

REPORT = Report(
    [section.section],
    [findings.find, undeclared.find],
    afterwards=undeclared.without_comfort,
    question="oversight",
    shows=Shows("automatic and referred cases", lambda evidence: evidence.design.automatic, asked=True),
)
