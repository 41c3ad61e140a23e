"""People against the model, for each group."""

from collections.abc import Iterator

from empath_audit.analyses.oversight import agreement, empathy
from empath_audit.analyses.oversight.definitions import METRICS
from empath_audit.analyses.seam import Analysis, Breakdown, SharedCounts
from empath_audit.metrics.divergence import divergence_figures
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.formulas import pair_rates
from empath_audit.metrics.rates import Rate


def _figures(by: Breakdown) -> Iterator[FigureSet]:
    design, cells = by.design, by.cells
    outcome = cells["outcome"] if design.has_outcome else None
    for metric, which in pair_rates(cells["human"], cells["model"], outcome, design.favourables).items():
        yield Rate.of(cells, which).figure(metric, "pair")
    yield agreement.kappa(cells, len(design.classes))
    if not design.has_outcome:
        return
    yield agreement.error_consistency(cells)
    yield from agreement.accuracy_differences(cells, selective=by.shared.selective)
    if design.ratings is None:  # theirs is taken over severity bands
        yield from divergence_figures(cells, len(design.classes))
    if by.groups.attribute is None:  # the index of every attribute rests on the overall difference in accuracy
        yield from _empathy_figures(by.shared)


def _empathy_figures(shared: SharedCounts) -> Iterator[FigureSet]:
    design = shared.design
    difference = next(agreement.accuracy_differences(shared.cells[0], selective=shared.selective))
    overall, *split = map(empathy.accuracies, shared.cells)
    yield from (rate.figure("complete_accuracy", subject) for subject, rate in overall.items())
    yield empathy.overall_index(difference, split[: len(design.attributes)], design.min_group)
    for rates in split:
        gaps = empathy.accuracy_gaps(rates, design.min_group)
        yield from gaps
        yield empathy.index(difference, *gaps)


ANALYSIS = Analysis[None](
    "oversight", METRICS, needs=("human", "model"), figures=_figures, weighted=True, by_model="reweighted"
)
