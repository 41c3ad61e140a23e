"""One number by which cases can be called alike: the log odds of an event, from the variables that predict it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import chdtri, expit

from empath_audit.stats.arrays import Floats, Mask, Numbers
from empath_audit.stats.logistic import Terms, fit_penalised

_CHANCE = 0.001  # of taking up a variable that predicts nothing
_KNOTS = (0.001, 0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95, 0.999)
_MOST_LEVELS, _MOST_TERMS = 40, 120
_RIDGE = 0.01  # keeps the fit finite where a rule decides every case
_DIGITS = 6


@dataclass(frozen=True)
class IndexTerm:
    """Rises from 0 at `low` to 1 at `high`. With equal ends it is 1 at that value; with none, where it is missing."""

    variable: str
    low: float | None = None
    high: float | None = None

    def of(self, values: Mapping[str, Floats]) -> Floats:
        own = values[self.variable]
        if self.low is None or self.high is None:
            return np.isnan(own).astype(float)
        if self.low == self.high:
            return np.equal(own, self.low).astype(float)
        return np.nan_to_num(np.clip((own - self.low) / (self.high - self.low), 0, 1))


@dataclass(frozen=True)
class RiskIndex:
    intercept: float
    weights: tuple[tuple[IndexTerm, float], ...]

    def of(self, values: Mapping[str, Floats]) -> Floats:
        return np.asarray(self.intercept + sum(weight * term.of(values) for term, weight in self.weights))


def fit_index(
    values: Mapping[str, Floats],
    categorical: Sequence[str],
    event: Mask,
    n: Floats | None = None,
    chance: float = _CHANCE,
) -> RiskIndex | None:
    """A logistic model, grown by score tests. None if nothing predicts the event. Each row stands for `n` cases.

    A variable that predicts nothing is left out, or holding the index fixed would hold that variable fixed too.
    """
    n = np.ones(len(event)) if n is None else n
    if event.all() or not event.any():
        return None
    offered = {
        block: np.array([term.of(values) for term in block], dtype=np.float32)
        for name, own in values.items()
        for block in _blocks(name, own, n, categorical=name in categorical)
    }
    terms: list[IndexTerm] = []
    design, weights = np.ones((1, len(event))), np.zeros(1)
    while True:
        weights = fit_penalised(Terms(design.T), event, n, _RIDGE * np.eye(len(weights)), weights)
        gains = _gains(design, weights, event, n, offered, chance)
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or gains[best] <= 0 or len(terms) >= _MOST_TERMS:
            break
        terms += best
        design, weights = np.vstack([design, offered.pop(best)]), np.append(weights, np.zeros(len(best)))
    # Rounded, so that the last bits of the arithmetic cannot move a case from one band of the index to the next.
    intercept, *slopes = weights.round(_DIGITS).tolist()
    return RiskIndex(intercept, tuple(zip(terms, slopes, strict=True))) if terms else None


def _blocks(name: str, values: Floats, n: Floats, *, categorical: bool) -> Iterator[tuple[IndexTerm, ...]]:
    """The sets of terms that enter together. A number offers a straight line, and a line with bends."""
    known = ~np.isnan(values)
    levels, place = np.unique(values[known], return_inverse=True)
    sizes = np.bincount(place, n[known])
    blank = (IndexTerm(name),) * bool(known.any() and not known.all())
    if len(levels) < 2:
        yield from [blank] * bool(blank)
    elif categorical or len(levels) == 2:
        commonest = levels[np.argsort(-sizes, kind="stable")[1:_MOST_LEVELS]]
        yield (*(IndexTerm(name, level, level) for level in commonest.tolist()), *blank)
    else:
        knots = np.unique(levels[np.searchsorted(np.cumsum(sizes) / sizes.sum(), _KNOTS)]).tolist()
        if len(knots) > 1:
            yield (IndexTerm(name, knots[0], knots[-1]), *blank)
        if len(knots) > 2:
            yield (*(IndexTerm(name, low, high) for low, high in pairwise(knots)), *blank)


def _gains(
    design: Floats,
    weights: Floats,
    event: Mask,
    n: Floats,
    offered: Mapping[tuple[IndexTerm, ...], Numbers],
    level: float,
) -> dict[tuple[IndexTerm, ...], float]:
    """By how much each block's score statistic exceeds what chance could give it."""
    chance = expit(weights @ design)
    spread, residual = n * chance * (1 - chance), n * (event - chance)
    inverse = np.linalg.inv((design * spread) @ design.T + _RIDGE * np.eye(len(weights)))
    gains = {}
    for block, stored in offered.items():
        columns = stored.astype(float)
        weighted, score = columns * spread, columns @ residual
        shared = weighted @ design.T
        information = weighted @ columns.T - shared @ inverse @ shared.T + _RIDGE * np.eye(len(block))
        statistic = score @ np.linalg.solve(information, score)
        gains[block] = round(float(statistic - chdtri(len(block), level)), 3)
    return gains
