from empath_audit.reports.alternatives import findings, section
from empath_audit.reports.seam import Report, Shows

REPORT = Report(
    [section.section],
    afterwards=findings.with_alternative,
    question="fairness",
    exported=False,
    shows=Shows(
        "the search for a less discriminatory alternative",
        lambda evidence: evidence.design.has("model") and evidence.design.has_outcome and evidence.design.factors,
    ),
)
