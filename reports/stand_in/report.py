from empath_audit.reports.seam import Report, Shows
from empath_audit.reports.stand_in import findings, section

REPORT = Report(
    [section.section],
    [findings.find],
    question="stand_in",
    shows=Shows("the alternative annotator test", lambda evidence: evidence.paired and evidence.design.cases_repeat),
)
