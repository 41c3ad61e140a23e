"""Empathic Divergence, its three terms and its verdict."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from empath_audit.metrics import formulas
from empath_audit.metrics.agreement import complete
from empath_audit.metrics.draws import CountTable, draw_intervals, neighbours
from empath_audit.metrics.figures import NO_COMPLETE_ROWS, FigureSet, choose
from empath_audit.metrics.slices import Cells
from empath_audit.stats.arrays import Floats, Mask, ratio

#: For ratings they are taken over severity bands, which counts.csv does not hold.
DIVERGENCES = ("empathic_divergence", "kl_human_model", "kl_model_truth", "kl_human_truth")
_VARIABLES = ("human", "model", "outcome")
_LEAN, _EXCESS = 4, 5
_SMOOTHED = (
    "A class occurs in only some of human decisions, model decisions and outcomes, so ½ was added to every count."
)


def _statistics(shares: Floats) -> Floats:
    """The four figures, then whether human and model lean the same way, then how much further the model leans."""
    human, model, truth = shares
    terms = formulas.divergences(human, model, truth)
    lean = ((model - truth) * (human - truth)).sum(axis=0)
    return np.stack([*(terms[name] for name in DIVERGENCES), lean, terms["kl_model_truth"] - terms["kl_human_truth"]])


def _influences(cells: Cells, shares: Floats) -> list[Floats]:
    """How one more row in each cell would move each of the statistics."""

    def at(values: Floats, variable: int) -> Floats:
        return values[cells[_VARIABLES[variable]], cells.group]

    def term(first: int, second: int) -> Floats:
        odds = ratio(shares[first], shares[second], 1)
        return at(np.log(odds), first) - at(odds, second)

    human, model, truth = shares
    human_model, model_truth, human_truth = term(0, 1), term(1, 2), term(0, 2)
    lean = at(model - truth, 0) + at(human - truth, 1) + at(2 * truth - human - model, 2)
    excess = model_truth - human_truth
    return [human_model + excess, human_model, model_truth, human_truth, lean, excess]


def divergence_figures(cells: Cells, classes: int) -> Iterator[FigureSet]:
    used, prior = complete(cells), neighbours(classes, 3)
    table = CountTable([cells[name] for name in _VARIABLES], classes, used, prior, 4 / prior.shape[1])
    counts = table.counts(cells)
    if cells.weighted:  # smoothing adds half a row, which must not depend on the scale of the weights
        counts = counts * ratio(cells.kish(used), cells.total_weight(used), 0)
    shares, smoothed = formulas.class_shares(counts)
    values = _statistics(shares)
    precisions = [cells.precision(influence, used) for influence in _influences(cells, shares)]
    effective = np.stack([precision.effective() for precision in precisions])
    low, high = draw_intervals("empathic_divergence", cells, table, _statistics, effective)
    low[1:_LEAN] = np.maximum(low[1:_LEAN], 0)
    low, high = np.minimum(low, values), np.maximum(high, values)
    note, verdicts = choose((smoothed, _SMOOTHED)), _verdicts(low > 0, high < 0, precisions[0].n > 0)
    for index, metric in enumerate(DIVERGENCES):
        ends, rows = (low[index], high[index]), precisions[index]
        figure = FigureSet.of(metric, "pair", cells.groups, values[index], ends, rows, NO_COMPLETE_ROWS, note=note)
        yield figure if index else replace(figure, verdict=verdicts)


def _verdicts(above: Mask, below: Mask, defined: Mask) -> list[str | None]:
    return choose(
        (below[0], "corrective"),
        (above[0] & above[_LEAN] & above[_EXCESS], "amplifying"),
        (above[0] & below[_LEAN], "opposing"),
        (above[0], "model_skew"),
        (defined, "inconclusive"),
    )
