"""Where each group leaves a funnel. The rates of each stage and of the whole come with every other subject's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from empath_audit import sql
from empath_audit.analyses.funnel.definitions import METRICS
from empath_audit.analyses.funnel.flow import Flow, count_flow, out_of_order, unfinished
from empath_audit.analyses.seam import Analysis, Counting, Derived, SharedCounts
from empath_audit.metrics.counts import Tally
from empath_audit.metrics.design import FINAL, Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.gaps import gap
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.slices import Cells, Groups
from empath_audit.warehouse.counts.slicing import tally

_NONE_ENTERED = "No case entered the first stage."


@dataclass(frozen=True)
class FunnelCounts:
    cases: Tally  # by `passed` and `fate`, as in sql/funnel/macros.sql
    flow: Flow


def _count(window: Counting) -> FunnelCounts | None:
    design, macros = window.design, sql.macros("funnel/macros")
    if not design.stages:
        return None
    shape = design.stage_columns(), design.favourables
    values = {"passed": macros.passed(*shape), "fate": macros.fate(*shape)}
    clusters = list(window.counts.funnel[FINAL].profiles)
    return FunnelCounts(tally(window.con, design, "judgements", values, clusters), count_flow(window.con, design))


def _derive(shared: SharedCounts, own: FunnelCounts) -> Derived:
    figures = [figure for groups in shared.slicings for figure in _figures(shared.design, groups, own.cases)]
    return Derived(figures, own.flow, doubts=[*out_of_order(own.flow, shared.design), *unfinished(own.flow, figures)])


def _figures(design: Design, groups: Groups, cases: Tally) -> Iterator[FigureSet]:
    """Only people's refusals are clustered by reviewer: the other cases may never have had one."""
    cells, clustered = Cells(groups, replace(cases, profiles={})), Cells(groups, cases)
    passed, fate = cells["passed"], cells["fate"]
    entered, undecided = fate >= 0, fate > len(design.stages)
    yield Rate.of(cells, (undecided, entered)).figure("unfinished_share", FINAL, _NONE_ENTERED)
    for place, stage in enumerate(design.stages):
        refused = Rate.of(clustered if stage.by == "human" else cells, (fate == place, entered))
        yield refused.figure("refused_share", stage.subject, _NONE_ENTERED)
        if place:
            dropped = Rate.of(cells, (undecided & (passed == place), passed >= place))
            yield dropped.figure("drop_out_rate", stage.subject, "No case passed the stages before it.")
            if groups.attribute:
                yield gap("drop_out_gap", stage.subject, dropped, design.min_group)


ANALYSIS = Analysis[FunnelCounts](
    "funnel", METRICS, count=_count, derive=_derive, stored={"funnel.Flow": Flow}, weighted=True
)
