"""The severity bands of a scale."""

import numpy as np

from empath_audit.metrics.design_ratings import Construct
from empath_audit.stats.arrays import Floats, Ints

_FEW_POINTS, _EQUAL_BANDS = 10, 5


def band_starts(construct: Construct) -> tuple[float, ...]:
    """Where each band but the lowest starts. Without declared bands: each point of a short scale, else fifths."""
    if construct.bands:
        return construct.bands
    low, span = construct.low, construct.high - construct.low
    if low == int(low) and span == int(span) and 2 <= span <= _FEW_POINTS:
        return tuple(low + point for point in range(1, int(span) + 1))
    return tuple(round(low + span * part / _EQUAL_BANDS, 12) for part in range(1, _EQUAL_BANDS))


def band_of(construct: Construct, ratings: Floats) -> Ints:
    return np.searchsorted(band_starts(construct), ratings, side="right")
