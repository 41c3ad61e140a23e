"""The ratio and the difference of two estimates, from the interval of each."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from empath_audit.stats.arrays import Floats, Ints, ratio
from empath_audit.stats.intervals import Bounds


@dataclass(frozen=True)
class Bounded:
    value: Floats
    low: Floats
    high: Floats

    def of(self, groups: Ints) -> "Bounded":
        return Bounded(self.value[groups], self.low[groups], self.high[groups])


def lowest_ratio(top: Bounded, bottom: Bounded, correlation: Floats | float = 0.0) -> Floats:
    """The r at which Newcombe's lower end for top − r × bottom is 0 (the MOVER interval of Donner and Zou)."""
    down, up = top.value - top.low, bottom.high - bottom.value
    cross = top.value * bottom.value - correlation * down * up
    constant, square = top.low * (top.value + down), bottom.value**2 - up**2
    root = np.sqrt(np.maximum(cross**2 - constant * square, 0))
    return np.maximum(ratio(constant, cross + root, 0), 0)


def ratio_bounds(top: Bounded, bottom: Bounded, correlation: Floats | float = 0.0) -> Bounds:
    return lowest_ratio(top, bottom, correlation), ratio(1, lowest_ratio(bottom, top, correlation), np.inf)


def difference_bounds(first: Bounded, second: Bounded, correlation: Floats | float = 0.0) -> Bounds:
    """Newcombe's, for the first minus the second."""

    def error(one: Floats, other: Floats) -> Floats:
        return np.sqrt(np.maximum(one**2 + other**2 - 2 * correlation * one * other, 0))

    difference = first.value - second.value
    down = error(first.value - first.low, second.high - second.value)
    return difference - down, difference + error(first.high - first.value, second.value - second.low)


def widest(intervals: Iterable[Bounds]) -> Bounds:
    lows, highs = zip(*intervals, strict=True)
    return reduce(np.minimum, lows), reduce(np.maximum, highs)
