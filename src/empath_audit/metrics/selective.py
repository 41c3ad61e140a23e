"""Whether having an outcome depends on what was decided."""

from collections.abc import Iterable

import numpy as np

from empath_audit.metrics.arrays import Ints, Mask
from empath_audit.metrics.intervals import rate_interval

_ALPHA = 0.01
_CLEARLY_LOWER = 0.95


def depends_on_decision(deciders: Iterable[Ints], known: Mask, n: Ints) -> bool:
    """One decision's cases clearly have fewer outcomes than another's.

    The arrays are by cell, of `n` cases each. A decider's holds a code for each class, and -1 for no decision.
    """
    for decided in deciders:
        sizes, seen = (np.bincount(decided + 1, own)[1:] for own in (n, n * known))
        if (made := sizes > 0).any():
            low, high = rate_interval(seen[made] / sizes[made], sizes[made], _ALPHA)
            if high.min() < _CLEARLY_LOWER * low.max():
                return True
    return False
