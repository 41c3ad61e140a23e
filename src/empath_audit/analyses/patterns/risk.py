"""Compares cases at like risk.

Even the best rule wrongly refuses good cases that look bad, and wrongly accepts bad ones that look good. So errors
gather wherever the risk points, and a segment shows something only if it has more than other cases at that risk.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logit

from empath_audit.analyses.patterns.sample import Sample
from empath_audit.stats.arrays import Floats, Ints, Mask
from empath_audit.stats.risk_index import fit_index

_MOST_FITTED = 20_000
#: So few that a rule which only cuts through the risk finds too few rows on both its sides to be tested.
ROWS_PER_BAND = 20


@dataclass(frozen=True, eq=False)
class Risk:
    odds: Floats  # each row's log odds of the side that the error would wrongly take
    apart: Ints  # rows that differ in this small code are never compared

    @cached_property
    def _levels(self) -> Ints:
        return np.unique(self.odds, return_inverse=True)[1]

    def bands(self, rows: Mask) -> Ints:
        """For every row. Each band holds about as many of `rows`, and equal risks share one."""
        sizes = np.bincount(self._levels[rows], minlength=self._levels.max() + 1)
        band = (np.cumsum(sizes) - sizes) // ROWS_PER_BAND
        return np.asarray(band[self._levels] * (self.apart.max() + 1) + self.apart)

    def tilt(self, rows: Mask, segment: Mask) -> float:
        """How much more the segment's cases invite the error than the others, in log odds."""
        inside, outside = self.odds[rows & segment], self.odds[rows & ~segment]
        return float(inside.mean() - outside.mean()) if len(inside) and len(outside) else 0.0


def log_odds(sample: Sample, known: Mask, event: Mask) -> Floats | None:
    """From the score, features, factors and strata, fitted on the half that confirms nothing.

    None if they say nothing of the event. Groups and traces are no part of a case's risk.
    """
    values = {"score": sample.score if np.isnan(sample.chance).all() else logit(np.clip(sample.chance, 1e-6, 1 - 1e-6))}
    categorical = []
    for variable, own in sample.of_the_case:
        values[variable.sql] = own
        categorical += [variable.sql] * bool(variable.categories)
    at = np.flatnonzero(known & sample.finding & sample.first_of_case)[:_MOST_FITTED]  # in the order of their hashes
    index = fit_index({name: own[at] for name, own in values.items()}, categorical, event[at])
    return index.of(values) if index else None
