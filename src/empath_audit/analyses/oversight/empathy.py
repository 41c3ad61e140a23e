"""The Empathy Index, and the four figures that it is made of."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from empath_audit.metrics import formulas
from empath_audit.metrics.agreement import complete
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.gaps import gap
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.slices import Cells
from empath_audit.stats.intervals import ALPHA

#: The accuracy of the humans and of the model, on complete rows.
Accuracies = dict[str, Rate]


def accuracies(cells: Cells) -> Accuracies:
    return {name: Rate.of(cells, (cells[name] == cells["outcome"], complete(cells))) for name in ("human", "model")}


def accuracy_gaps(rates: Accuracies, min_group: int, alpha: float = ALPHA) -> list[FigureSet]:
    return [gap("complete_accuracy_gap", subject, rate, min_group, alpha) for subject, rate in rates.items()]


def index(difference: FigureSet, human: FigureSet, model: FigureSet) -> FigureSet:
    """Its interval runs between the best and the worst that the intervals of its inputs allow."""
    accuracy = _distances(difference.low[0], difference.high[0])
    bias = _distances(model.low[0] - human.high[0], model.high[0] - human.low[0])
    return replace(
        difference,
        metric="empathy_index",
        attribute=human.attribute,
        groups=[None],
        value=np.array([formulas.empathy_index(difference.value[0], model.value[0] - human.value[0])]),
        low=np.array([formulas.empathy_index(accuracy[1], bias[1])]),
        high=np.array([formulas.empathy_index(accuracy[0], bias[0])]),
        why_undefined=human.why_undefined if difference.n[0] else difference.why_undefined,
        note=None,
        verdict=None,
    )


def overall_index(difference: FigureSet, attributes: Sequence[Accuracies], min_group: int) -> FigureSet:
    """The lowest index of the single attributes, with an interval that allows for picking the lowest."""
    alpha = ALPHA / max(len(attributes), 1)
    each = [index(difference, *accuracy_gaps(rates, min_group, alpha)) for rates in attributes]
    each = [figure for figure in each if not np.isnan(figure.value[0])]
    if not each:
        blank = replace(difference, metric="empathy_index")
        return blank.undefined("No attribute has two known groups with enough complete rows.")
    return replace(
        min(each, key=lambda figure: figure.value[0]),
        attribute=None,
        low=np.min([figure.low for figure in each], axis=0),
        high=np.min([figure.high for figure in each], axis=0),
    )


def _distances(low: float, high: float) -> tuple[float, float]:
    """The least and the greatest distance from 0 within an interval."""
    return max(low, -high, 0), max(-low, high)
