"""Sums that do not depend on the order of rows: terms are rounded just enough that adding them is exact."""

import numpy as np

from empath_audit.stats.arrays import Floats, Ints, Numbers

_BITS = 51

Halves = tuple[Floats, Floats]


def _rounded(values: Floats, bits: int, axis: int | None) -> Floats:
    _, size = np.frexp(
        np.maximum(values.max(axis, keepdims=True, initial=0), -values.min(axis, keepdims=True, initial=0))
    )
    shift = np.ldexp(1.5, size - bits + 52)  # adding it pushes the lower bits out
    rounded: Floats = values + shift
    rounded -= shift
    return rounded


def addable(values: Floats, terms: int) -> Floats:
    """Rounded along the last axis so that any `terms` of them add up exactly: to 9 digits, for a million terms."""
    return _rounded(values, _BITS - int(terms).bit_length(), -1)


def add_up(values: Numbers, place: Ints, size: int) -> Floats:
    """The sum at each of `size` places."""
    return np.bincount(place, addable(values.astype(float, copy=False), len(place)), size).astype(float)


def halves(values: Floats, terms: int) -> Halves:
    """Two parts of a matrix, each short enough that `terms` products of them add up exactly."""
    bits = (_BITS - terms.bit_length()) // 2
    high = _rounded(values, bits, None)
    return high, _rounded(values - high, bits, None)


def product(left: Halves, right: Halves) -> Floats:
    """`left @ right`, the same however the library orders its terms."""
    return left[0] @ right[0] + (left[0] @ right[1] + left[1] @ right[0])
