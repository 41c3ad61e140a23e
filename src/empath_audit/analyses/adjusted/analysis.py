"""Each group against a reference group: raw, within each stratum, and on cases that are alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from empath_audit.analyses.adjusted.comparison import Comparison
from empath_audit.analyses.adjusted.counting import compared_subjects, count_strata
from empath_audit.analyses.adjusted.definitions import METRICS
from empath_audit.analyses.adjusted.doubts import reference_doubts, strata_doubts
from empath_audit.analyses.adjusted.each_stratum import stratum_figures
from empath_audit.analyses.adjusted.factor_use import FactorsUsed
from empath_audit.analyses.adjusted.factors import FactorSums, compare_factors, count_factors
from empath_audit.analyses.adjusted.figures import adjusted_figures, none_compared
from empath_audit.analyses.adjusted.recount import STRATUM_COUNTS, by_name, from_names
from empath_audit.analyses.adjusted.stratified import Stratified
from empath_audit.analyses.adjusted.within import pooled_figures
from empath_audit.analyses.seam import Analysis, Breakdown, Counting, Derived, Recount, SharedCounts
from empath_audit.metrics.counts import Counts
from empath_audit.metrics.design import Design
from empath_audit.metrics.doubt import Doubt
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.reference import Reference, against_reference, reference_of
from empath_audit.metrics.slices import all_groups


@dataclass(frozen=True)
class LikeCases:
    """The analysis's own counts."""

    references: Mapping[str, Reference]  # by attribute
    strata: Sequence[Stratified]
    doubts: Sequence[Doubt]
    factors: FactorSums | None = None


def _references(design: Design, counts: Counts) -> dict[str, Reference]:
    singles = all_groups(design, counts.decisions.cells)[1 : len(design.attributes) + 1]
    return {own.name: reference_of(design, counts, by) for own, by in zip(design.attributes, singles, strict=True)}


def _figures(by: Breakdown) -> Iterator[FigureSet]:
    design = by.design
    if any(attribute.name == by.groups.attribute for attribute in design.attributes):
        reference = reference_of(design, by.shared.counts, by.groups)
        for subject in compared_subjects(design):
            yield from against_reference(subject, by.rates[subject]["favourable_rate"], reference, design.min_group)


def _count(window: Counting) -> LikeCases:
    design, references = window.design, _references(window.design, window.counts)
    strata = count_strata(window) if design.strata else []
    doubts = [*reference_doubts(design, references)]
    doubts += strata_doubts(design, window.settings.strata, strata[0]) if strata else ()
    named = {attribute: own.name for attribute, own in references.items() if own.name is not None}
    return LikeCases(references, strata, doubts, count_factors(window, named) if design.factors else None)


def _derive(shared: SharedCounts, counted: LikeCases) -> Derived:
    design, references = shared.design, counted.references
    raw = _raw_rates(shared) if design.adjusts else {}
    figures: list[FigureSet] = []
    doubts = list(counted.doubts)
    for own in counted.strata:
        attribute = own.groups.attribute
        figures += stratum_figures(design, own, references[attribute] if attribute else None)
        figures += pooled_figures(design, own, references[attribute], raw[own.subject, attribute]) if attribute else ()
    if factors := counted.factors:
        figures += _adjusted(design, raw, references, compare_factors(design, factors))
        doubts += factors.doubts
    counts = by_name(counted.strata, references) if counted.strata else None
    return Derived(figures, factors and factors.detail, doubts=doubts, counts=counts)


def _raw_rates(shared: SharedCounts) -> dict[tuple[str, str], Rate]:
    """The favourable rate by group, for each subject and attribute."""
    return {
        (subject, attribute.name): rates[subject]["favourable_rate"]
        for attribute, cells in zip(shared.design.attributes, shared.cells[1:], strict=False)
        for rates in [Breakdown(shared, cells).rates]
        for subject in compared_subjects(shared.design)
    }


def _adjusted(
    design: Design,
    raw: Mapping[tuple[str, str], Rate],
    references: Mapping[str, Reference],
    found: Iterable[Comparison],
) -> Iterator[FigureSet]:
    """A subject or an attribute may lack a comparison where its reference cannot be used."""
    comparisons = {(own.subject, own.attribute): own for own in found}
    for (subject, attribute), rate in raw.items():
        if own := comparisons.get((subject, attribute)):
            yield from adjusted_figures(own, rate, references[attribute], design.min_group)
        else:
            yield from none_compared(subject, rate, references[attribute].place(rate, design.min_group)[1])


def _recount(design: Design, table: pl.DataFrame) -> Iterator[FigureSet]:
    for counted, reference in from_names(table):
        yield from stratum_figures(design, counted, reference if counted.groups.attribute else None)
        yield from pooled_figures(design, counted, reference, counted.pooled()) if counted.groups.attribute else ()


ANALYSIS = Analysis[LikeCases](
    "adjusted",
    METRICS,
    needs=("groups", "decision", "favourable"),
    figures=_figures,
    count=_count,
    derive=_derive,
    stored={"FactorsUsed": FactorsUsed},
    recount=Recount(STRATUM_COUNTS, _recount),
    weighted=True,
    by_model="reweighted",
)
