"""The rates and ratios of each stratum, as an audit of that stratum alone would give them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from empath_audit.analyses.adjusted.stratified import FAVOURABLE, POSITIVE, Stratified, rate_of
from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.gaps import eligible
from empath_audit.metrics.impact import impact_ratios, lowest_impact_ratio
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.reference import Reference, against_reference
from empath_audit.stats.intervals import ALPHA

_FEW_REVIEWERS = "The stratum has few reviewers, so the interval holds for these reviewers only."


def stratum_figures(design: Design, counted: Stratified, reference: Reference | None) -> Iterator[FigureSet]:
    """`reference` is None for the figures of everyone."""
    subject, strata = counted.subject, list(counted.each_stratum())
    rates = [rate_of(cells, FAVOURABLE) for _, cells, _ in strata]
    impacts = screened_impact(subject, rates, design.min_group) if reference else [[]] * len(rates)
    for (name, cells, few_reviewers), rate, impact in zip(strata, rates, impacts, strict=True):
        figures = [rate.figure("favourable_rate", subject), *impact]
        if design.positive is not None:
            figures.append(rate_of(cells, POSITIVE).figure("selection_rate", subject))
        if reference:
            figures += against_reference(subject, rate, reference, design.min_group)
        for figure in figures:
            yield replace(_noted(figure) if few_reviewers else figure, stratum=name)


def screened_impact(subject: str, strata: Sequence[Rate], min_group: int) -> list[list[FigureSet]]:
    """Each stratum's impact ratios. Their verdicts hold together, over the strata that have groups to compare."""
    alpha = ALPHA / max(sum(len(eligible(rate, min_group)) > 1 for rate in strata), 1)
    return [
        [
            replace(figure(subject, rate, min_group), screened=(wide.low, wide.high))
            for figure in (lowest_impact_ratio, impact_ratios)
            for wide in [figure(subject, rate, min_group, alpha)]
        ]
        for rate in strata
    ]


def _noted(figure: FigureSet) -> FigureSet:
    notes = [figure.note] * len(figure.groups) if figure.note is None or isinstance(figure.note, str) else figure.note
    return replace(figure, note=[note or _FEW_REVIEWERS for note in notes])
