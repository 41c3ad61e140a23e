"""Shares of rows, by group."""

from dataclasses import dataclass

from empath_audit.metrics.figures import NO_COMPLETE_ROWS, FigureSet
from empath_audit.metrics.formulas import RateCells
from empath_audit.metrics.slices import Cells, Groups
from empath_audit.stats.arrays import Floats, Ints, ratio
from empath_audit.stats.clustering import Precision
from empath_audit.stats.intervals import rate_interval

NO_PAIRED_ROWS = "No row has both a human and a model decision."

_WHY_EMPTY = {
    **dict.fromkeys(("selection_rate", "favourable_rate", "outcome_coverage"), "No row has this decision."),
    **dict.fromkeys(("tpr", "fnr"), "No row has this decision and a positive outcome."),
    **dict.fromkeys(("fpr", "tnr"), "No row has this decision and a negative outcome."),
    "accuracy": "No row has this decision and an outcome.",
    "ppv": "No positive decision has an outcome.",
    "npv": "No negative decision has an outcome.",
    "agreement": NO_PAIRED_ROWS,
    "override_to_favourable": "No unfavourable decision of the model has a human decision beside it.",
    "override_to_unfavourable": "No favourable decision of the model has a human decision beside it.",
    "override_accuracy": "No disagreement has an outcome.",
}


@dataclass(frozen=True)
class Rate:
    groups: Groups
    events: Ints
    value: Floats
    precision: Precision

    @classmethod
    def of(cls, cells: Cells, which: RateCells) -> "Rate":
        event, used = which
        events, precision = cells.total(event & used), cells.precision(event, used)
        return cls(cells.groups, events, ratio(events, precision.n), precision)

    def figure(self, metric: str, subject: str) -> FigureSet:
        return FigureSet(
            metric,
            subject,
            self.groups.attribute,
            self.groups.names,
            self.value,
            *rate_interval(self.value, self.precision.effective()),
            self.precision.n,
            _WHY_EMPTY.get(metric, NO_COMPLETE_ROWS),
            events=self.events,
            n_effective=self.precision.published(),
        )
