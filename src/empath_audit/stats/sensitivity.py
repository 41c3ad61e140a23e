"""How strong an unmeasured cause would have to be to explain a ratio away (VanderWeele and Ding)."""

import numpy as np

from empath_audit.stats.arrays import Floats, ratio
from empath_audit.stats.intervals import Bounds


def e_value(ratios: Floats) -> Floats:
    """Infinite for a ratio of 0."""
    away: Floats = np.maximum(ratios, ratio(1, ratios, np.inf))
    strength: Floats = away + np.sqrt(away * (away - 1))
    return strength


def e_value_bounds(low: Floats, high: Floats) -> Bounds:
    """From a ratio's interval: the E-value of its end nearer 1, or 1 if it holds 1, and that of its farther end."""
    return e_value(np.clip(1, low, high)), np.maximum(e_value(low), e_value(high))
