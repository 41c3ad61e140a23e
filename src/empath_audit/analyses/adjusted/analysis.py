"""Each group against a reference group: raw, within each stratum, and on cases that are alike."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from empath_audit.analyses.adjusted.comparison import Comparison
from empath_audit.analyses.adjusted.definitions import METRICS
from empath_audit.analyses.adjusted.figures import adjusted_figures, none_compared
from empath_audit.analyses.seam import Analysis, Breakdown, Counting, Derived, SharedCounts
from empath_audit.metrics.counts import Counts
from empath_audit.metrics.design import Design
from empath_audit.metrics.doubt import Doubt
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.reference import Reference, against_reference, reference_of
from empath_audit.metrics.slices import all_groups


@dataclass(frozen=True)
class LikeCases:
    """The analysis's own counts."""

    references: Mapping[str, Reference]  # by attribute


def _subjects(design: Design) -> list[str]:
    return [subject for subject in design.subjects if subject != "human_initial"]


def _references(design: Design, counts: Counts) -> dict[str, Reference]:
    singles = all_groups(design, counts.decisions.cells)[1 : len(design.attributes) + 1]
    return {own.name: reference_of(design, counts, by) for own, by in zip(design.attributes, singles, strict=True)}


def _figures(by: Breakdown) -> Iterator[FigureSet]:
    design = by.design
    if any(attribute.name == by.groups.attribute for attribute in design.attributes):
        reference = reference_of(design, by.shared.counts, by.groups)
        for subject in _subjects(design):
            yield from against_reference(subject, by.rates[subject]["favourable_rate"], reference, design.min_group)


def _count(window: Counting) -> LikeCases:
    references = _references(window.design, window.counts)
    return LikeCases(references)


def _derive(shared: SharedCounts, counted: LikeCases) -> Derived:
    design = shared.design
    comparisons: list[Comparison] = []
    doubts: list[Doubt] = []
    figures = list(_adjusted(shared, counted.references, comparisons)) if design.adjusts else []
    return Derived(figures, doubts=doubts)


def _adjusted(
    shared: SharedCounts, references: Mapping[str, Reference], comparisons: list[Comparison]
) -> Iterator[FigureSet]:
    """A method may leave out a subject or an attribute whose reference it cannot use."""
    design, found = shared.design, {(own.subject, own.attribute): own for own in comparisons}
    for attribute, cells in zip(design.attributes, shared.cells[1:], strict=False):
        rates, reference = Breakdown(shared, cells).rates, references[attribute.name]
        for subject in _subjects(design):
            raw = rates[subject]["favourable_rate"]
            if own := found.get((subject, attribute.name)):
                yield from adjusted_figures(own, raw, reference, design.min_group)
            else:
                yield from none_compared(subject, raw, reference.place(raw, design.min_group)[1])


ANALYSIS = Analysis[LikeCases](
    "adjusted",
    METRICS,
    needs=("groups", "decision", "favourable"),
    figures=_figures,
    count=_count,
    derive=_derive,
    weighted=True,
)
