"""The rows on which people and the model can be compared, and how far one side leads on them."""

import numpy as np

from empath_audit.metrics.draws import CountTable, signed_interval
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.slices import Cells
from empath_audit.stats.arrays import Ints, Mask, ratio


def paired(cells: Cells) -> Mask:
    return (cells["human"] >= 0) & (cells["model"] >= 0)


def complete(cells: Cells) -> Mask:
    return paired(cells) & (cells["outcome"] >= 0)


def mean_lead(metric: str, cells: Cells, lead: Ints, used: Mask, reason: str) -> FigureSet:
    """The mean of a value that is 1 where one side wins a row, -1 where the other does, and otherwise 0."""
    table = CountTable([lead + 1], 3, used, np.arange(3)[None], 0.5)
    precision = cells.precision(lead, used)
    ahead, behind = cells.total_weight(used & (lead > 0)), cells.total_weight(used & (lead < 0))
    value = ratio(ahead - behind, cells.total_weight(used))
    ends = signed_interval(metric, cells, table, lambda shares: shares[:, 2] - shares[:, 0], precision)
    return FigureSet.of(metric, "pair", cells.groups, value, ends, precision, reason)
