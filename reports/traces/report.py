from empath_audit.reports.seam import Report, Shows
from empath_audit.reports.traces import findings, influence, influence_findings, section

REPORT = Report(
    [influence.section, section.section],
    [influence_findings.find, findings.find],
    exported=False,
    question="oversight",
    shows=Shows("reviewers' habits and the influence of advice", lambda evidence: evidence.design.has("human")),
)
