"""Array types and the two array operations that every analysis needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Numbers = NDArray[Any]


def ratio(top: Numbers | float, bottom: Numbers | float, otherwise: float = np.nan) -> Floats:
    """`top / bottom`, and `otherwise` where the bottom is 0."""
    result = np.full(np.broadcast(top, bottom).shape, otherwise, dtype=float)
    np.divide(top, bottom, out=result, where=np.not_equal(bottom, 0))
    return result


def compress(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys (none negative) in order, and each key's place among them."""
    if not keys.size or keys.max() > 4 * keys.size:
        return np.unique(keys, return_inverse=True)
    present = np.bincount(keys) > 0  # much faster than sorting, where keys are dense
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
