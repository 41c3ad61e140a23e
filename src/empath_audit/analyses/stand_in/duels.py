"""The alternative annotator test of Calderon, Reichart and Dror (2025), from each person's counts.

On each case, d is 1 if the person came closer to the other people than the model did, -1 if the model did, and else 0.
People lie along the last axis of every array.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtr

from empath_audit.stats.arrays import Floats, Ints, Mask

FEWEST_PEOPLE, FEWEST_CASES = 3, 30
_FALSE_DISCOVERIES = 0.05


def discoveries(p: Floats) -> Ints:
    """How many hypotheses Benjamini and Yekutieli's procedure rejects."""
    rank = np.arange(1, p.shape[-1] + 1)
    under = np.sort(p) <= _FALSE_DISCOVERIES * rank / (len(rank) * (1 / rank).sum())
    return np.asarray((under * rank).max(axis=-1))


@dataclass(frozen=True)
class Duels:
    n: Ints
    person_closer: Ints
    model_closer: Ints

    @property
    def people(self) -> int:
        return int(self.n.shape[-1])

    @property
    def advantage(self) -> Floats:
        """The share of each person's cases on which the model was at least as close."""
        return np.asarray(1 - self.person_closer / self.n)

    def p_values(self, margin: float) -> Floats:
        """Of the t-test that mean d is below the margin.

        Where d never varies there is no t. The p-value is then the greatest chance of such a run at the margin.
        """
        mean = (self.person_closer - self.model_closer) / self.n
        variance = ((self.person_closer + self.model_closer) / self.n - mean**2) / (self.n - 1)
        with np.errstate(all="ignore"):
            p = stdtr(self.n - 1, (mean - margin) / np.sqrt(variance))
        once = np.select([mean < 0, mean == 0], [(1 - margin) / 2, 1 - margin], 1.0)
        return np.asarray(np.where(variance > 0, p, once**self.n))

    def wins(self, margin: float) -> Ints:
        return discoveries(self.p_values(margin))

    def passes(self, margin: float) -> Mask:
        """The t-test passes too often where few cases differ, so Tango's score test must agree with it."""
        return np.asarray(2 * np.minimum(self.wins(margin), discoveries(ndtr(self._score(margin)))) >= self.people)

    def losses(self, margin: float) -> Ints:
        """How many people clearly lead the model by more than the margin."""
        return discoveries(ndtr(-self._score(margin)))

    def _score(self, margin: float) -> Floats:
        """Mean d's distance from the margin, in the standard errors that it would have at the margin."""
        n, ahead, behind = self.n, self.person_closer, self.model_closer
        slope = (2 * n - ahead + behind) * margin - ahead - behind
        likeliest = (np.sqrt(slope**2 + 8 * n * behind * margin * (1 - margin)) - slope) / (4 * n)
        spread = np.sqrt(n * (2 * likeliest + margin * (1 - margin)))
        return np.asarray((ahead - behind - n * margin) / np.where(spread > 0, spread, np.inf))
