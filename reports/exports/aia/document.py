"""The general algorithmic impact assessment."""

from empath_audit.reports.blocks import Omission, Section
from empath_audit.reports.exports.aia import frameworks
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.parts import Parts
from empath_audit.reports.fairness import section as section_fairness
from empath_audit.reports.oversight import accuracy as section_accuracy
from empath_audit.reports.oversight import empathy as section_empathy
from empath_audit.reports.patterns import section as section_patterns
from empath_audit.reports.ratings import section as section_ratings

_TRENDS = Omission("trends over time", "An export holds only the totals of its period. Compare it with earlier ones.")


def build(dossier: Dossier) -> Filing:
    parts = Parts(dossier)
    declared, borrowed = parts.declared, parts.borrowed
    scores = parts.figures("Quality of the scores", ("auc", "brier", "ece"))
    ratings = borrowed(section_ratings.section) if dossier.content.design.ratings else []
    body = [
        *parts.opening(),
        Section("system", "The system and its use", declared("organisation", "owner", "purpose", "process", "model")),
        Section("people", "Who is affected", [*declared("affected_people", "risks"), *parts.groups()]),
        *[Section("ratings", section_ratings.TITLE, ratings)] * bool(ratings),
        Section("fairness", "Who is treated worse", borrowed(section_fairness.section)),
        Section("performance", "Who was right", [*borrowed(section_accuracy.section), *scores]),
        Section("empathy", "How people and the model align", borrowed(section_empathy.section)),
        Section(
            "oversight", "Human oversight", [*declared("oversight", "training"), *parts.reversals(), *parts.reliance()]
        ),
        Section("patterns", "When errors and overrides happen", borrowed(section_patterns.section)),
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
