"""Chance-corrected agreement, and who was right more often."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from empath_audit.metrics import formulas
from empath_audit.metrics.agreement import complete, mean_lead, paired
from empath_audit.metrics.draws import CountTable, neighbours, signed_interval
from empath_audit.metrics.figures import NO_COMPLETE_ROWS, FigureSet, choose
from empath_audit.metrics.rates import NO_PAIRED_ROWS
from empath_audit.metrics.slices import Cells
from empath_audit.stats.arrays import Floats, Mask, Numbers, ratio

_UNDECIDABLE = (
    "Disagreements without an outcome could tip this either way. More rows of this kind will not decide it; "
    "outcomes for a random sample of those cases would."
)


def kappa(cells: Cells, classes: int) -> FigureSet:
    constant = "Human and model always made the same one decision, so chance explains all agreement."
    return _kappa("kappa", cells, cells["human"], cells["model"], classes, paired(cells), (NO_PAIRED_ROWS, constant))


def error_consistency(cells: Cells) -> FigureSet:
    human, model = (cells[name] == cells["outcome"] for name in ("human", "model"))
    constant = "Human and model were both always right, or both always wrong."
    return _kappa("error_consistency", cells, human, model, 2, complete(cells), (NO_COMPLETE_ROWS, constant))


def _kappa(
    metric: str, cells: Cells, first: Numbers, second: Numbers, classes: int, used: Mask, reasons: tuple[str, str]
) -> FigureSet:
    def statistic(shares: Floats) -> Floats:
        return formulas.kappa(shares[0], shares[1], shares[2, 1])[None]

    first, second = first.astype(np.int64), second.astype(np.int64)
    prior = neighbours(classes, 2)
    prior = np.vstack([prior, prior[0] == prior[1]])
    table = CountTable([first, second, first == second], classes, used, prior, 2 / prior.shape[1])
    shares = ratio(table.counts(cells), cells.total_weight(used))
    value = statistic(shares)[0]
    chance = shares[1, first, cells.group] + shares[0, second, cells.group]
    precision = cells.precision((first == second) - (1 - value[cells.group]) * chance, used)
    ends = signed_interval(metric, cells, table, statistic, precision)
    why = choose((precision.n == 0, reasons[0]), otherwise=reasons[1])
    return FigureSet.of(metric, "pair", cells.groups, value, ends, precision, why)


def accuracy_differences(cells: Cells, *, selective: bool) -> Iterator[FigureSet]:
    """The difference with its verdict. Where outcomes are selective, the bounds that the verdict rests on follow."""
    cells = cells.mature()  # a young case's outcome is not missing, so it does not widen the bounds
    known = cells["outcome"] >= 0
    lead = known * ((cells["model"] == cells["outcome"]).astype(np.int64) - (cells["human"] == cells["outcome"]))
    difference = least = most = mean_lead("accuracy_difference", cells, lead, complete(cells), NO_COMPLETE_ROWS)
    if selective:
        open_ = ~known & (cells["human"] != cells["model"])
        least = mean_lead("accuracy_difference_min", cells, lead - open_, paired(cells), NO_PAIRED_ROWS)
        most = mean_lead("accuracy_difference_max", cells, lead + open_, paired(cells), NO_PAIRED_ROWS)
    defined = difference.n > 0
    verdict = choose(
        (defined & (least.low > 0), "model_better"),
        (defined & (most.high < 0), "human_better"),
        (defined, "inconclusive"),
    )
    straddles = (least.value <= 0) & (most.value >= 0) & (least.value < most.value)
    yield replace(difference, verdict=verdict, note=choose((straddles, _UNDECIDABLE)))
    if selective:
        yield from (least, most)
