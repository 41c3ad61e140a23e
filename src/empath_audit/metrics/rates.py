"""Shares of rows, by group. In a weighted sample they are shares of the weight."""

from collections.abc import Mapping
from dataclasses import dataclass

from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import NO_COMPLETE_ROWS, FigureSet
from empath_audit.metrics.formulas import RateCells
from empath_audit.metrics.slices import Cells, Groups
from empath_audit.stats.arrays import Ints, ratio
from empath_audit.stats.contrasts import Rates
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
class Rate(Rates):
    groups: Groups
    events: Ints  # rows, whatever their weights

    @classmethod
    def of(cls, cells: Cells, which: RateCells, *, any_row: bool = False) -> "Rate":
        """`any_row`: a row of any weight could have been among those of its denominator."""
        event, used = which
        events, precision = cells.total(event & used), cells.precision(event, used, any_row=any_row)
        top, bottom = map(cells.total_weight, (event & used, used)) if cells.weighted else (events, precision.n)
        return cls(ratio(top, bottom), precision, cells.groups, events)

    def figure(self, metric: str, subject: str, why_empty: str | None = None) -> FigureSet:
        ends = rate_interval(self.value, self.precision.effective())
        why = why_empty or _WHY_EMPTY.get(metric, NO_COMPLETE_ROWS)
        events = self.events if self.precision.size is None else None  # a weighted rate is not events / n
        return FigureSet.of(metric, subject, self.groups, self.value, ends, self.precision, why, events=events)


def rates_of(design: Design, cells: Cells, wanted: Mapping[str, RateCells]) -> dict[str, Rate]:
    """A few labels of one decision can all have the same outcome, which must not make the other's rates look sure."""
    among_outcomes = ("tpr", "fnr", "fpr", "tnr") if design.by_model else ()
    return {metric: Rate.of(cells, which, any_row=metric in among_outcomes) for metric, which in wanted.items()}
