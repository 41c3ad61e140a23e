"""Counts in, figures out."""

from collections.abc import Iterator, Sequence

from empath_audit.analyses.oversight import empathy
from empath_audit.analyses.scores import tables as side_tables
from empath_audit.analyses.scores.figures import score_figures
from empath_audit.analyses.traces.influence import influence_figures
from empath_audit.metrics import agreement, formulas
from empath_audit.metrics.caveats import caveats
from empath_audit.metrics.counts import Counts
from empath_audit.metrics.design import Design
from empath_audit.metrics.divergence import divergence_figures
from empath_audit.metrics.figures import FigureSet, to_frame
from empath_audit.metrics.gaps import fairness_figures, with_verdict
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.results import Results
from empath_audit.metrics.selection import observe
from empath_audit.metrics.slices import Cells, Groups, all_groups


def analyse(design: Design, counts: Counts, further: Sequence[FigureSet] = ()) -> Results:
    """Every figure that the design allows, and `further` ones. The same counts always give the same bits."""
    slicings = all_groups(design, counts.decisions.cells)
    observation = observe(design, counts.decisions)
    selective = observation.selection is not None
    figures = [observation.screen(figure) for figure in figures_of(design, counts, slicings, selective=selective)]
    figures = [with_verdict(f, design.limits[f.metric]) if f.metric in design.limits else f for f in figures]
    return Results(
        figures=to_frame([*figures, *further], min_group=design.min_group, selective=selective),
        judgements=counts.judgements,
        cases=counts.cases,
        decision_table=side_tables.decision_table(design, counts),
        agreement_by_band=side_tables.agreement_by_band(design, counts, slicings),
        roc=side_tables.roc(counts),
        reliability=side_tables.reliability(design, counts, slicings[0]),
        score_histogram=side_tables.score_histogram(design, counts),
        selection=observation.selection,
        caveats=tuple(caveats(counts, observation.selection)),
        inconsistent_cases=counts.inconsistent_cases,
    )


def figures_of(design: Design, counts: Counts, slicings: Sequence[Groups], *, selective: bool) -> list[FigureSet]:
    paired = {"human", "model"} <= set(design.deciders)
    figures: list[FigureSet] = []
    accuracies = []
    for groups in slicings:
        cells = Cells(groups, counts.decisions)
        for subject in design.deciders:
            own = Cells(groups, counts.model_decisions) if subject == "model" else cells
            figures += _decider_figures(design, subject, own)
        figures += score_figures(design, counts, groups)
        if paired:
            figures += _pair_figures(design, cells, selective=selective)
        if paired and design.influence:
            figures += influence_figures(design, cells)
        if paired and design.has_outcome:
            accuracies.append(empathy.accuracies(cells))
    if accuracies:
        difference = next(figure for figure in figures if figure.metric == "accuracy_difference")
        figures += _empathy_figures(design, difference, accuracies)
    return figures


def _decider_figures(design: Design, subject: str, cells: Cells) -> Iterator[FigureSet]:
    outcome = cells["outcome"] if design.has_outcome else None
    wanted = formulas.decider_rates(cells[subject], outcome, design.positive, design.favourable)
    rates = {metric: Rate.of(cells, which) for metric, which in wanted.items()}
    yield from (rate.figure(metric, subject) for metric, rate in rates.items())
    if cells.groups.attribute is not None:
        yield from fairness_figures(design, subject, rates)


def _pair_figures(design: Design, cells: Cells, *, selective: bool) -> Iterator[FigureSet]:
    """The human against the model, for each group of one slicing."""
    outcome = cells["outcome"] if design.has_outcome else None
    for metric, which in formulas.pair_rates(cells["human"], cells["model"], outcome, design.favourable).items():
        yield Rate.of(cells, which).figure(metric, "pair")
    yield agreement.kappa(cells, len(design.classes))
    if design.has_outcome:
        yield agreement.error_consistency(cells)
        yield from agreement.accuracy_differences(cells, selective=selective)
        if design.ratings is None:  # theirs is taken over severity bands
            yield from divergence_figures(cells, len(design.classes))


def _empathy_figures(
    design: Design, difference: FigureSet, accuracies: Sequence[empathy.Accuracies]
) -> Iterator[FigureSet]:
    overall, *split = accuracies
    yield from (rate.figure("complete_accuracy", subject) for subject, rate in overall.items())
    yield empathy.overall_index(difference, split[: len(design.attributes)], design.min_group)
    for rates in split:
        gaps = empathy.accuracy_gaps(rates, design.min_group)
        yield from gaps
        yield empathy.index(difference, *gaps)
