"""The difference in agreement between two sets of rows, plain or within kinds of case."""

from collections.abc import Sequence

import numpy as np

from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.slices import Cells
from empath_audit.stats.arrays import Floats, Mask, ratio
from empath_audit.stats.intervals import rate_interval


def agreement_difference(metric: str, cells: Cells, side: str, within: Sequence[str], why: str, note: str) -> FigureSet:
    """Agreement where the column `side` is 1, minus where it is 0.

    Rows are compared only with others that are the same in the columns `within`, and those comparisons are averaged
    with Mantel and Haenszel's weights. The interval is Newcombe's, on what each side's rows are worth.
    """
    groups, agreed = len(cells.groups), cells["agreed"] == 1
    keys, stratum = np.unique([cells.group, *(cells[name] for name in within)], axis=1, return_inverse=True)
    stratum, group = stratum.ravel(), keys[0]

    def by_stratum(marked: Mask) -> Floats:
        return np.bincount(stratum, cells.n * marked, len(group)).astype(float)

    sides = [(cells[side] == value) & (cells["agreed"] >= 0) for value in (1, 0)]
    sizes = [by_stratum(own) for own in sides]
    weight = ratio(sizes[0] * sizes[1], sizes[0] + sizes[1], 0)
    weight = ratio(weight, np.bincount(group, weight, groups)[group], 0)
    influence, rates, worth = np.zeros(len(stratum)), [], []
    for sign, own, size in zip((1, -1), sides, sizes, strict=True):
        rate, each = ratio(by_stratum(own & agreed), size, 0), ratio(weight, size, 0)
        influence += sign * own * each[stratum] * (agreed - rate[stratum])
        rates.append(np.bincount(group, weight * rate, groups).clip(0, 1))
        worth.append(ratio(1, np.bincount(group, weight * each, groups)))
    used = (sides[0] | sides[1]) & (weight[stratum] > 0)
    precision = cells.precision(influence * cells.total(used)[cells.group], used)
    kept = ratio(precision.effective(), precision.n)
    (low1, high1), (low0, high0) = (rate_interval(rate, n * kept) for rate, n in zip(rates, worth, strict=True))
    value = np.where(precision.n > 0, rates[0] - rates[1], np.nan)
    down, up = np.hypot(rates[0] - low1, high0 - rates[1]), np.hypot(high1 - rates[0], rates[1] - low0)
    return FigureSet.of(metric, "pair", cells.groups, value, (value - down, value + up), precision, why, note=note)
