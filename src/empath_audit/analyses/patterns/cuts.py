"""The conditions that one variable offers: a test for each category, or round cuts through a number."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from empath_audit.analyses.patterns.rules import OPERATORS, Condition, Op, Variable
from empath_audit.stats.arrays import Floats, Mask, Numbers

_CUTS = 40
#: What a condition must gain, in chi-squared, over a plainer one: for each step to a less round cut, and for "is not".
_PER_STEP, _MOST_STEPS, _NEGATION = 0.75, 4, 2.0


@dataclass(frozen=True)
class Choices:
    variable: Variable
    bins: Numbers  # each row's; the last bin is for missing values
    conditions: list[Condition]
    holds: Mask  # by condition and bin
    costs: Floats


def choices_of(variable: Variable, values: Floats) -> Choices | None:
    """None if the variable does not vary."""
    missing = np.isnan(values)
    distinct = np.unique(values[~missing])
    if len(distinct) < 2:
        return None
    tests: list[tuple[Op, float, float]]
    if variable.categories or len(distinct) == 2:
        edges = distinct
        tests = [("==", value, 0.0) for value in distinct]
        tests += [("!=", value, _NEGATION) for value in distinct if len(distinct) > 2]
    else:
        steps = dict.fromkeys(distinct[:-1].tolist(), 0) if len(distinct) <= _CUTS else _round_cuts(values[~missing])
        edges = np.array([*sorted(steps), np.inf])
        roundest = max(steps.values())
        costs = {cut: _PER_STEP * min(roundest - step, _MOST_STEPS) for cut, step in steps.items()}
        sides: tuple[Op, ...] = (">", "<=")
        tests = [(op, cut, cost) for cut, cost in costs.items() for op in sides]
    # A bin holds the values above the edge before it, up to its own, so its edge can stand for it in every test.
    bins = np.where(missing, len(edges), np.searchsorted(edges, values)).astype(np.uint8)
    holds = np.array([np.append(OPERATORS[op](edges, value), False) for op, value, _ in tests])
    conditions = [
        Condition(variable.name, op, variable.categories[int(value)] if variable.categories else float(value) + 0.0)
        for op, value, _ in tests
    ]
    return Choices(variable, bins, conditions, holds, np.array([cost for _, _, cost in tests]))


def _round_cuts(values: Floats) -> dict[float, int]:
    """The roundest number between each pair of neighbouring quantiles, and how round it is."""
    edges = np.quantile(values, (np.arange(_CUTS) + 0.5) / _CUTS, method="lower").tolist()
    top = math.floor(math.log10(max(abs(edges[0]), abs(edges[-1]), 1e-200)))
    ladder = [factor * 10.0**power for power in range(top, top - 12, -1) for factor in (1, 0.5)]
    cuts = {}
    for low, high in pairwise(edges):
        rounded = [float(f"{math.ceil(low / step - 1e-9) * step:.12g}") for step in ladder]
        rung = next((rung for rung, cut in enumerate(rounded) if low <= cut < high or low == cut), None)
        cuts[low if rung is None else rounded[rung]] = -len(ladder) if rung is None else -rung
    return cuts
