"""The general algorithmic impact assessment."""

from empath_audit.reports.blocks import Omission, Section
from empath_audit.reports.exports.aia import frameworks
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.parts import Parts
from empath_audit.reports.fairness.section import section as fairness
from empath_audit.reports.oversight import accuracy, empathy
from empath_audit.reports.patterns.section import section as patterns

_TRENDS = Omission("trends over time", "An export holds only the totals of its period. Compare it with earlier ones.")


def build(dossier: Dossier) -> Filing:
    parts = Parts(dossier)
    declared, borrowed = parts.declared, parts.borrowed
    scores = parts.figures("Quality of the scores", ("auc", "brier", "ece"))
    body = [
        *parts.opening(),
        Section("system", "The system and its use", declared("organisation", "owner", "purpose", "process", "model")),
        Section("people", "Who is affected", [*declared("affected_people", "risks"), *parts.groups()]),
        *parts.ratings("Ratings on a scale"),
        Section("fairness", "Who is treated worse", borrowed(fairness)),
        Section("performance", "Who was right", [*borrowed(accuracy.section), *scores]),
        Section("empathy", "How people and the model align", borrowed(empathy.section)),
        Section(
            "oversight", "Human oversight", [*declared("oversight", "training"), *parts.reversals(), *parts.reliance()]
        ),
        Section("patterns", "When errors and overrides happen", borrowed(patterns)),
        *parts.further(),
        Section("monitoring", "Monitoring", [*declared("monitoring"), _TRENDS]),
        Section("measures", "Measures, notice and recourse", declared("mitigation", "notice", "recourse")),
        Section("data", "Data and its quality", [*declared("data"), *parts.rows()]),
        Section("privacy", "Legal basis and privacy", [*declared("legal_basis"), *parts.safeguards()]),
    ]
    sections = [*body, *parts.closing(body)]
    mapped, data = frameworks.mapping(sections)
    subtitle = "Declarations and log evidence, mapped to NIST AI RMF 1.0 and ISO/IEC 42005:2025"
    return Filing("Algorithmic impact assessment", subtitle, [*sections, mapped], {"frameworks": data})
