"""Some figures on influence follow from the decisions alone. The rest need counts of their own."""

from collections.abc import Iterator

from empath_audit.analyses.seam import Analysis, Breakdown, Derived
from empath_audit.analyses.traces.case_mix import CaseMix
from empath_audit.analyses.traces.counting import TraceCounts, count_traces
from empath_audit.analyses.traces.definitions import METRICS
from empath_audit.analyses.traces.figures import trace_figures
from empath_audit.analyses.traces.influence import influence_figures
from empath_audit.metrics.figures import FigureSet


def _figures(by: Breakdown) -> Iterator[FigureSet]:
    if by.design.influence and by.design.has("human") and by.design.has("model"):
        yield from influence_figures(by.design, by.cells)


ANALYSIS = Analysis[TraceCounts](
    "traces",
    METRICS,
    figures=_figures,
    count=count_traces,
    derive=lambda shared, counted: Derived(trace_figures(shared.design, shared.counts, counted), counted.case_mix),
    stored={"traces.case_mix.CaseMix": CaseMix},
)
