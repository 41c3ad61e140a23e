"""It needs no role of its own, since a log of ratings may have no classes. Counting decides whether it applies."""

from empath_audit.analyses.leniency.counting import ByFeature, count_by_feature
from empath_audit.analyses.leniency.definitions import METRICS
from empath_audit.analyses.leniency.examine import examine
from empath_audit.analyses.leniency.record import UNREAD, FeatureTrend, Leniency
from empath_audit.analyses.seam import Analysis, Derived, SharedCounts
from empath_audit.metrics.figures import FigureSet


def _derive(shared: SharedCounts, found: ByFeature) -> Derived:
    examined = examine(found.counted, shared.design.min_group, sampled=bool(shared.design.labelled))
    untested: dict[str, tuple[str, ...]] = {UNREAD: found.unread} if found.unread else {}
    for reason, own in examined.untested:
        name = f"{own.feature} for {own.construct.name}" if own.construct and own.construct.name else own.feature
        untested[reason] = (*untested.get(reason, ()), name)
    figures: dict[str | None, list[FigureSet]] = {}
    for trend, own_figures in examined.trends:
        figures.setdefault(trend.construct, []).extend(own_figures)
    detail = Leniency(tuple(trend for trend, _ in examined.trends), untested, found.left_out)
    return Derived(figures.pop(None, []), detail, list(figures.items()))


ANALYSIS = Analysis[ByFeature](
    "leniency",
    METRICS,
    count=count_by_feature,
    derive=_derive,
    stored={"leniency.Leniency": Leniency, "leniency.FeatureTrend": FeatureTrend},
    by_model="own",
)
