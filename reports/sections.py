"""The sections that follow the findings, in order."""

from collections.abc import Callable
from dataclasses import replace

from empath_audit.reports.blocks import Chart, Section, Table, Text
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.fairness import section as section_fairness
from empath_audit.reports.oversight import accuracy as section_accuracy
from empath_audit.reports.oversight import agreement as section_agreement
from empath_audit.reports.oversight import empathy as section_empathy
from empath_audit.reports.patterns import section as section_patterns
from empath_audit.reports.ratings import section as section_ratings
from empath_audit.reports.record import changes as section_changes
from empath_audit.reports.record import method as section_method
from empath_audit.reports.record import rows as section_rows
from empath_audit.reports.scores import section as section_scores
from empath_audit.reports.thresholds import section as section_thresholds
from empath_audit.reports.tone import section as section_tone
from empath_audit.reports.traces import influence as section_influence
from empath_audit.reports.traces import section as section_traces
from empath_audit.reports.trends import section as section_trends

Builder = Callable[[Evidence], Section | None]

ANALYSES: tuple[Builder, ...] = (
    section_ratings.section,
    section_accuracy.section,
    section_empathy.section,
    section_agreement.section,
    section_fairness.section,
    section_patterns.section,
    section_influence.section,
    section_traces.section,
    section_scores.ranking,
    section_scores.calibration,
    section_thresholds.section,
    section_tone.section,
    section_trends.section,
)
_CLASSED: tuple[Builder, ...] = (
    section_accuracy.section,
    section_empathy.section,
    section_agreement.section,
    section_fairness.section,
    section_patterns.section,
    section_trends.section,
)
RECORD: tuple[Builder, ...] = (section_rows.section, section_method.method, section_method.limits)


def build(evidence: Evidence) -> list[Section]:
    """A log with no rows gets no analyses. A builder returns None if its section has no place in this report."""
    builders = (*ANALYSES, *RECORD) if evidence.analysis.judgements else RECORD
    builders = tuple(builder for builder in builders if builder not in _out_of_place(evidence))
    return [section for builder in (section_changes.section, *builders) if (section := build_one(evidence, builder))]


def build_one(evidence: Evidence, builder: Builder) -> Section | None:
    section = builder(evidence)
    if not (section and builder in _CLASSED and evidence.design.ratings and evidence.deciders):
        return section
    if not any(isinstance(block, Chart | Table | Text) for block in section.blocks):
        return section
    below, above = evidence.design.classes
    said = f"In this section each rating counts as a decision between two classes: {below}, and {above}."
    return replace(section, blocks=[Text(said), *section.blocks])


def _out_of_place(evidence: Evidence) -> set[Builder]:
    """Ratings have no score, and have two classes only at a cut-off."""
    design, roles = evidence.design, dict(evidence.content.columns)
    if design.ratings is None:
        return set()
    needs: dict[Builder, bool] = {
        section_influence.section: "advice_shown" in roles,
        section_traces.section: not roles.keys().isdisjoint(("response_seconds", "confidence")),
        section_tone.section: design.tone is not None,
        section_scores.ranking: False,
        section_scores.calibration: False,
    }
    needs |= dict.fromkeys(_CLASSED, True)
    return {builder for builder, met in needs.items() if not (met and design.deciders)}
