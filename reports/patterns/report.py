from empath_audit.reports.patterns import findings, section
from empath_audit.reports.seam import Report, Shows

REPORT = Report(
    [section.section],
    afterwards=findings.added_to,
    of_classes=True,
    exported=False,
    shows=Shows(
        "the search for patterns",
        lambda evidence: evidence.paired or (evidence.design.by_model and evidence.design.has_outcome),
    ),
)
