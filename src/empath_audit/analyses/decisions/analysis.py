"""Each decider's rates, by group."""

from collections.abc import Iterator

from empath_audit.analyses.decisions.definitions import METRICS
from empath_audit.analyses.seam import Analysis, Breakdown
from empath_audit.metrics.figures import FigureSet


def _figures(by: Breakdown) -> Iterator[FigureSet]:
    for subject, rates in by.rates.items():
        yield from (rate.figure(metric, subject) for metric, rate in rates.items())


ANALYSIS = Analysis[None](
    "decisions", METRICS, needs=("decision",), figures=_figures, weighted=True, by_model="reweighted"
)
