"""Each decider's rates, compared across the groups of each attribute and pair."""

from collections.abc import Iterator

from empath_audit.analyses.fairness.definitions import METRICS
from empath_audit.analyses.seam import Analysis, Breakdown
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.impact import fairness_figures


def _figures(by: Breakdown) -> Iterator[FigureSet]:
    for subject, rates in by.rates.items() if by.groups.attribute else ():
        yield from fairness_figures(by.design, subject, rates)


ANALYSIS = Analysis[None](
    "fairness", METRICS, needs=("groups", "decision"), figures=_figures, weighted=True, by_model="reweighted"
)
