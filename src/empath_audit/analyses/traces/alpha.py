"""Krippendorff's alpha for classes: how far people who judge the same case agree, beyond chance."""

import numpy as np

from empath_audit.metrics.figures import FigureSet
from empath_audit.stats.arrays import Floats, Ints
from empath_audit.stats.intervals import ALPHA

_DRAWS, _FEWER_DRAWS, _MANY_PROFILES = 999, 399, 2000
_PRIOR_CASES = 2.0
_AT_ONCE = 1_000_000  # random numbers held in memory


def alpha_figure(ratings: Ints, cases: Ints) -> FigureSet:
    """`ratings[i, c]` people chose class `c` in each of `cases[i]` cases.

    A case with one rating says nothing, and is left out. `n` counts the ratings of the others.
    """
    paired = ratings.sum(axis=1) > 1
    profiles, place = np.unique(ratings[paired], axis=0, return_inverse=True)
    copies = np.bincount(place.ravel(), cases[paired], len(profiles)).astype(float)
    n = int(copies @ profiles.sum(axis=1))
    profiles = profiles[:, profiles.any(axis=0)].astype(float)
    value = low = high = np.nan
    if profiles.shape[1] > 1:
        value = float(_alpha(profiles, copies[None])[0])
        low, high = _interval(profiles, copies)
    why = "Everyone always chose the same one class." if n else "No case was judged by two people."
    note = "The interval holds for other cases judged by these reviewers."
    return FigureSet.single("krippendorff_alpha", "human", None, (value, low, high), n, why, note=note)


def _alpha(profiles: Floats, copies: Floats) -> Floats:
    """One value for each row of `copies`. Unlike a matrix product, einsum adds in a fixed order."""
    totals = np.einsum("dp,pc->dc", copies, profiles)
    size, n = profiles.sum(axis=1), totals.sum(axis=1)
    within, overall = size**2 - (profiles**2).sum(axis=1), n**2 - (totals**2).sum(axis=1)
    return np.asarray(1 - (n - 1) * (copies * within / (size - 1)).sum(axis=1) / overall)


def _interval(profiles: Floats, copies: Floats) -> tuple[float, float]:
    """Dirichlet draws over kinds of case. The prior adds a unanimous case and a split one, spread over the classes."""
    classes = profiles.shape[1]
    size = max(round(float(np.average(profiles.sum(axis=1), weights=copies))), 2)
    own = np.eye(classes)
    split = own[:-1] * (size // 2) + own[1:] * (size - size // 2)
    kinds = np.vstack([profiles, own * size, split])
    prior = [np.full(count, _PRIOR_CASES / 2 / count) for count in (classes, classes - 1)]
    weights = np.concatenate([copies, *prior])
    generator = np.random.Generator(np.random.PCG64([classes, len(profiles), int(copies.sum())]))
    count = _FEWER_DRAWS if len(kinds) > _MANY_PROFILES else _DRAWS
    step = max(_AT_ONCE // len(kinds), 1)
    shapes = [(min(step, count - done), len(kinds)) for done in range(0, count, step)]
    draws = np.sort(np.concatenate([_alpha(kinds, generator.standard_gamma(weights, own)) for own in shapes]))
    tail = round(ALPHA / 2 * (count + 1))
    return max(float(draws[tail - 1]), -1), min(float(draws[-tail]), 1)
