"""The arithmetic that a refit's test and its policy share."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from empath_audit.stats.arrays import Floats


def number_points(term: Mapping[str, Any], values: Floats) -> Floats:
    """A value, held between `low` and `high`, adds its distance from `centre` times `weight`."""
    points = (values.clip(term["low"], term["high"]) - term["centre"]) * term["weight"]
    filled: Floats = np.where(np.isnan(values), term["if_missing"], points)
    return filled
