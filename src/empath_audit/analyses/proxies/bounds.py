"""The lowest and highest favourable rate that a group can have, if nothing is assumed but calibrated probabilities.

Where n rows with k favourable decisions hold m members of a group, between max(0, k + m − n) and min(k, m) of the
members were favoured. Rows are taken in bands of like probability: in a cell of one row, Σb would say nothing of m.
"""

from dataclasses import dataclass

import numpy as np

from empath_audit.stats.arrays import Floats, ratio
from empath_audit.stats.intervals import normal_quantile

BANDS = 20  # a probability is rounded to a multiple of 1 / BANDS
_KINK = 1 / np.sqrt(2 * np.pi)  # the most that noise adds to the mean of max(0, x), in standard errors


@dataclass(frozen=True)
class ProbabilityBands:
    """Sums by group, band of its probability b, and decision (0, or 1 for a favourable one)."""

    weight: Floats  # Σw
    mass: Floats  # Σwb
    weight_squared: Floats  # Σw²
    weight_mass: Floats  # Σw²b
    mass_squared: Floats  # Σw²b²


def least_share(bands: ProbabilityBands, decision: int, effect: Floats) -> tuple[Floats, Floats, Floats]:
    """By group, the least share that can have had this decision, with its interval. `effect` is for clustered rows."""
    mass = bands.mass.sum(axis=(1, 2))
    surplus = bands.mass.sum(axis=2) - bands.weight[:, :, 1 - decision]  # members that the other decision cannot hold
    least = ratio(np.maximum(surplus, 0).sum(axis=1), mass)
    # A row adds b to its band's surplus and to the group, and takes 1 from the surplus if it had the other decision.
    kept, squares = (1 - least)[:, None], bands.mass_squared.sum(axis=2)
    counting = kept**2 * squares + (bands.weight_squared - 2 * kept[:, :, None] * bands.weight_mass)[:, :, 1 - decision]
    error = np.sqrt(np.maximum(counting, 0) * effect[:, None])
    variance = np.where(surplus > -2 * error, error**2, least[:, None] ** 2 * squares * effect[:, None]).sum(axis=1)
    margin = ratio(normal_quantile() * np.sqrt(variance), mass)
    inflation = ratio(_KINK * (error * (np.abs(surplus) < 2 * error)).sum(axis=1), mass)
    return least, np.maximum(least - margin - inflation, 0), np.minimum(least + margin, 1)
