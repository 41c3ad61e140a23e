"""The cheapest cut for each group such that the groups' rates lie close together. The search is exact."""

from collections.abc import Callable

import numpy as np

from empath_audit.stats.arrays import Floats, Ints

SLACK = 1e-12  # what floating point may add to a gap that is exactly the allowed one
_BATCH = 128


def best_cuts(rates: Floats, costs: Floats, ceiling: Callable[[Floats], Floats]) -> Ints | None:
    """Each group's cut, or None if no choice is allowed.

    `rates` is by rate (one or two), group and cut, and never rises or never falls along the cuts. `costs` is by group
    and cut. `ceiling` gives the highest rate that is allowed beside a lowest one.

    In any allowed choice, each rate's lowest value is some group's at some cut. Fixing those lowest values leaves each
    group a run of cuts to choose from on its own, so it is enough to try every pair of lowest values.
    """
    groups, cuts = costs.shape
    runs = [_runs(rate, ceiling) for rate in rates]
    (starts, ends), (other_starts, other_ends) = runs[0], runs[1] if len(runs) > 1 else _whole(groups, cuts)
    cheapest = np.full((groups, cuts, cuts), np.inf)  # by group, first cut and last cut
    for start in range(cuts):
        cheapest[:, start, start:] = np.minimum.accumulate(costs[:, start:], axis=1)
    best, least = None, np.inf
    for batch in range(0, starts.shape[1], _BATCH):
        first, second = np.indices((min(_BATCH, starts.shape[1] - batch), other_starts.shape[1])).reshape(2, -1)
        first, total = first + batch, np.zeros(len(first))
        for group in range(groups):
            low = np.maximum(starts[group, first], other_starts[group, second])
            total += cheapest[group, low, np.minimum(ends[group, first], other_ends[group, second])]
            alive = total < least
            first, second, total = first[alive], second[alive], total[alive]
        if len(total):
            at = total.argmin()
            best, least = (first[at], second[at]), total[at]
    if best is None:
        return None
    lows = np.maximum(starts[:, best[0]], other_starts[:, best[1]])
    highs = np.minimum(ends[:, best[0]], other_ends[:, best[1]])
    return np.array([low + own[low : high + 1].argmin() for own, low, high in zip(costs, lows, highs, strict=True)])


def _runs(rate: Floats, ceiling: Callable[[Floats], Floats]) -> tuple[Ints, Ints]:
    """By group and lowest value, the first and last cut that keep the rate in bounds, where every group has one."""
    lowest = np.unique(rate)[:, None]
    inside = (rate[:, None] >= lowest) & (rate[:, None] <= ceiling(lowest) + SLACK)
    inside = inside[:, inside.any(axis=2).all(axis=0)]
    return inside.argmax(axis=2), rate.shape[1] - 1 - inside[:, :, ::-1].argmax(axis=2)


def _whole(groups: int, cuts: int) -> tuple[Ints, Ints]:
    return np.zeros((groups, 1), dtype=np.int64), np.full((groups, 1), cuts - 1)
