from empath_audit.reports.overrides import findings, others, section
from empath_audit.reports.seam import Report, Shows

REPORT = Report(
    [section.section],
    [findings.find],
    afterwards=others.in_the_light_of_units,
    question="oversight",
    shows=Shows("the review of overrides", lambda evidence: evidence.roles & {"unit", "override_reason"}, asked=True),
)
