"""The general algorithmic impact assessment."""

from dataclasses import replace

from empath_audit.reports.blocks import Block, Omission, Section, Table, Text
from empath_audit.reports.exports import alternatives
from empath_audit.reports.exports.aia import frameworks
from empath_audit.reports.exports.filing import Dossier, Filing
from empath_audit.reports.exports.parts import Parts, annexed
from empath_audit.reports.fairness.section import section as fairness
from empath_audit.reports.oversight import accuracy, empathy
from empath_audit.reports.patterns.section import section as patterns

_PATTERNS = "When errors and overrides happen"
_TRENDS = Omission("trends over time", "This document holds only the totals of its period.")


def build(dossier: Dossier) -> Filing:
    parts = Parts(dossier)
    declared = parts.declared
    unfair, by_group = parts.evidence_for(fairness)
    right, errors = parts.evidence_for(accuracy.section)
    scores = parts.figures("Quality of the scores", ("auc", "brier", "ece"))
    oversight = [*declared("oversight", "training"), *parts.unreviewed(), *parts.reversals(), *parts.reliance()]
    segments, searched = parts.evidence_for(patterns, asked=False)
    rows, inputs = _rows(parts)
    measures = [
        *parts.response(),
        *declared("mitigation", "notice", "recourse"),
        *alternatives.in_brief(parts.evidence),
    ]
    sections = [
        *parts.opening(),
        Section("system", "The system and its use", declared("organisation", "owner", "purpose", "process", "model")),
        Section("people", "Who is affected", [*declared("affected_people", "risks"), *parts.groups()]),
        *parts.ratings("Ratings on a scale"),
        Section("fairness", "Who is treated worse", unfair),
        *annexed("fairness", "Who is treated worse", by_group),
        *parts.further(),
        Section("performance", "Who was right", right),
        *annexed("performance", "Who was right", [*errors, *scores]),
        Section("oversight", "Human oversight", oversight),
        Section("empathy", "How people and the model align", parts.borrowed(empathy.section), annex=True),
        *[Section("patterns", _PATTERNS, segments)] * bool(segments),
        *(annexed("patterns", _PATTERNS, searched) if segments else [Section("patterns", _PATTERNS, searched, True)]),
        Section("monitoring", "Monitoring", [*declared("monitoring"), _TRENDS]),
        Section("measures", "Measures, notice and recourse", measures),
        *alternatives.annex(parts.evidence, "measures"),
        Section("data", "Data and its quality", [*declared("data"), *rows]),
        *annexed("data", "Data and its quality", inputs),
        Section("privacy", "Legal basis and privacy", [*declared("legal_basis"), *parts.safeguards()]),
    ]
    sections += parts.closing(sections)
    # The map points to the body's numbers. There, it is the limits that say what goes unmeasured.
    body = [replace(own, key="method") if own.key == "limits" else own for own in sections if not own.annex]
    mapped, data = frameworks.mapping(body)
    subtitle = "Declarations and log evidence, mapped to NIST AI RMF 1.0 and ISO/IEC 42005:2025"
    sections.append(replace(mapped, annex=True))
    return Filing(
        "Algorithmic impact assessment", subtitle, sections, {"frameworks": data, **alternatives.data(parts.evidence)}
    )


def _rows(parts: Parts) -> tuple[list[Block], list[Block]]:
    """As far as the first table, which says where the rows ended up; and the rest."""
    blocks = parts.rows()
    end = 1 + next(place for place, own in enumerate(blocks) if isinstance(own, Table))
    words = [own for own in blocks[end:] if isinstance(own, Text | Omission)]
    return [*blocks[:end], *words], [own for own in blocks[end:] if own not in words]
