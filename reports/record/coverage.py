"""Whether accuracy and error rates rest on a small part of the log."""

from collections.abc import Sequence
from dataclasses import replace

from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.metrics.design import STAGE_PREFIX
from empath_audit.metrics.selection import rests_on_outcomes
from empath_audit.reports.blocks import Block, Section, Text
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.figures import Figure

FEW = 0.5  # of the decisions have an outcome


def _coverages(evidence: Evidence) -> list[Figure]:
    subjects = [subject for subject in evidence.subjects if not subject.startswith(STAGE_PREFIX)]
    return evidence.figures.present(["outcome_coverage"], *subjects)


def thin(evidence: Evidence) -> Figure | None:
    """The first subject's outcome coverage that is low. Outcomes that are not ripe yet have a warning of their own.

    Those of a labelled sample are few by design.
    """
    if evidence.design.unripe or evidence.design.labelled:
        return None
    return next((own for own in _coverages(evidence) if 0 < own.point < FEW), None)


def said(evidence: Evidence, coverage: Figure) -> str:
    counted = coverage.events is not None and not evidence.design.weighted
    counts = f" ({coverage.events:,} of {coverage.n:,})" if counted else ""
    who = NAMES[coverage.subject]
    whose = f" of {who}" * any(own.point >= FEW for own in _coverages(evidence))
    return (
        f"Only {coverage.text} of the decisions of {who} have an outcome that counts{counts}. "
        f"Accuracy and error rates{whose} rest on such cases alone, and may not hold for the rest."
    )


def needs_outcomes(figure: Figure) -> bool:
    return figure.metric in DEFINITIONS and rests_on_outcomes(figure.metric, DEFINITIONS[figure.metric])


def cautioned(evidence: Evidence, blocks: Sequence[Block]) -> list[Block]:
    """With the warning at their head, if they show a figure that rests on few outcomes."""
    coverage = thin(evidence)
    cells = Section("", "", blocks).cells if coverage else []
    if coverage and any(needs_outcomes(own) for cell in cells if (own := cell.figure) and own.known):
        return [Text(said(evidence, coverage), caution=True), *blocks]
    return list(blocks)


def beside(evidence: Evidence, section: Section) -> Section:
    return replace(section, blocks=cautioned(evidence, section.blocks))
