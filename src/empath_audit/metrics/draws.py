"""Intervals for smooth functions of a small count table, from seeded Dirichlet draws of its cell shares."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from empath_audit.metrics.slices import Cells
from empath_audit.stats.arrays import Floats, Ints, Mask, Numbers, compress
from empath_audit.stats.clustering import Precision
from empath_audit.stats.intervals import ALPHA, Bounds

# One less than a multiple of 40, so that the 2.5% point is exactly one of the draws.
_DRAWS = 1999
#: For a table so large that draws are costly, or with so few rows that its interval is very wide anyway.
_FEWER_DRAWS = 399
_LARGE_TABLE = 256
_FEW_ROWS = 30

#: From shares by variable (axis 0), class (axis 1) and draw, to one row of values for each figure.
Statistic = Callable[[Floats], Floats]


@dataclass(frozen=True)
class CountTable:
    """Each cell's class on a few variables. Figures may depend only on each variable's class shares."""

    variables: Sequence[Numbers]
    classes: int
    used: Mask
    prior_cells: Ints  # by variable (axis 0): the cells that get prior mass, occupied or not
    prior: float  # the mass of each

    def counts(self, cells: Cells) -> Floats:
        """Weights by variable, class and group."""
        return np.stack([cells.by_class(variable, self.classes, self.used) for variable in self.variables])


def neighbours(classes: int, variables: int) -> Ints:
    """Cells where all variables agree, and where one is a class off. With two classes that is every cell.

    With many classes, prior mass on every cell would drown the data in disagreements.
    """
    shifts = np.vstack([np.zeros(variables, dtype=np.int64), np.eye(variables, dtype=np.int64)])
    cells = (np.arange(classes)[:, None, None] + shifts) % classes
    return np.unique(cells.reshape(-1, variables), axis=0).T


def draw_intervals(name: str, cells: Cells, table: CountTable, statistic: Statistic, effective: Floats) -> Bounds:
    """By figure and group. `effective` has the same shape: what each group's rows are worth for each figure."""
    low, high = np.full((2, *effective.shape), np.nan)
    n, total = cells.total(table.used), cells.total_weight(table.used)
    group, places, counts, prior = _merged(cells, table, np.flatnonzero(n))
    starts = np.searchsorted(group, np.arange(len(n) + 1))
    for index in np.flatnonzero(n):
        own = slice(starts[index], starts[index + 1])
        identity = json.dumps([name, cells.groups.attribute, cells.groups.names[index]])
        seed = int.from_bytes(hashlib.sha256(identity.encode()).digest()[:16])
        draws = _FEWER_DRAWS if n[index] < _FEW_ROWS or own.stop - own.start > _LARGE_TABLE else _DRAWS
        for size in set(effective[:, index].tolist()):
            weights = counts[own] * (size / total[index]) + prior[own]
            figures = effective[:, index] == size
            values = statistic(_shares(seed, places[own], weights, table, draws))[figures]
            low[figures, index], high[figures, index] = _ends(values)
    return low, high


def signed_interval(name: str, cells: Cells, table: CountTable, statistic: Statistic, rows: Precision) -> Bounds:
    """By group, for one figure that lies between −1 and 1."""
    low, high = draw_intervals(name, cells, table, statistic, rows.effective()[None])
    return np.maximum(low[0], -1), np.minimum(high[0], 1)


def _merged(cells: Cells, table: CountTable, groups: Ints) -> tuple[Numbers, ...]:
    """Each group's occupied and prior cells, sorted: their group, classes, count and prior mass."""
    shape = (len(cells.groups), *[table.classes] * len(table.variables))
    seen = [cells.group[table.used], *(variable[table.used].astype(np.int64) for variable in table.variables)]
    assumed = [np.repeat(groups, table.prior_cells.shape[1]), *np.tile(table.prior_cells, len(groups))]
    keys, place = compress(np.ravel_multi_index(tuple(np.hstack([seen, assumed])), shape))
    counts = np.bincount(place[: len(seen[0])], cells.weight[table.used], len(keys)).astype(float)
    prior = np.bincount(place[len(seen[0]) :], minlength=len(keys)) * table.prior
    group, *classes = np.unravel_index(keys, shape)
    return group, np.transpose(classes), counts, prior


def _shares(seed: int, places: Ints, weights: Floats, table: CountTable, draws: int) -> Floats:
    """Class shares for each draw. The last entry holds their means."""
    generator = np.random.Generator(np.random.PCG64(seed))
    sums = np.zeros((len(table.variables), table.classes, draws + 1))
    for classes, weight in zip(places.tolist(), weights.tolist(), strict=True):
        mass = generator.standard_gamma(weight, draws + 1)
        mass[-1] = weight
        for variable, place in enumerate(classes):
            sums[variable, place] += mass
    shares: Floats = np.maximum(sums / sums[0].sum(axis=0), 1e-300)
    return shares


def _ends(values: Floats) -> Bounds:
    """Percentiles, stretched against the bias that a curved figure picks up from noise.

    Noise raises a divergence once in the data and once more in the draws, so plain percentiles would never reach a
    true value of 0.
    """
    centre, draws = values[:, -1], np.sort(values[:, :-1], axis=1)
    tail = round(ALPHA / 2 * (draws.shape[1] + 1))
    bias = 2 * (draws.mean(axis=1) - centre)
    return draws[:, tail - 1] - np.maximum(bias, 0), draws[:, -tail] - np.minimum(bias, 0)
