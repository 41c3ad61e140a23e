"""Each group against the others on like cases, within each of many places and over all of them.

A logistic model gives every block of a place its own level, and every place its own slopes. Tests are score tests with
a saddlepoint tail, since an allowance for many places reaches far into the tail of small counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import expit

from empath_audit.stats.arrays import Floats, Ints, Mask, Numbers
from empath_audit.stats.newton import descend

#: A standard deviation of about 4 in log odds. It keeps a fit finite where a block has no event.
_RIDGE = 0.06
_SETTLED, _TINY = 1e-4, 1e-9
#: How far, in log odds, a place may truly lie from the others. The mixture is fitted, so one outlier is not erased.
_SPREADS = np.array([0, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2])


@dataclass(frozen=True)
class Alike:
    """Cells of cases that are alike. Codes count from 0, and a block lies in one place."""

    place: Ints
    block: Ints
    band: Ints  # of the risk; it has one level for all places
    numbers: Sequence[Floats]
    group: Ints
    n: Floats
    events: Floats


@dataclass(frozen=True)
class Excess:
    """How much more often a group has the event than the other groups' like cases. One entry for each place."""

    n: Floats
    rate: Floats
    expected: Floats  # had its cases been treated as the others' were
    others: Floats  # the number of cases that `expected` is worth
    information: Floats
    z: Floats  # against no difference
    z_beyond: Floats  # against the difference that all places share
    shrunk: Floats  # `rate - expected`, pulled toward what is usual among the places


def excesses(cells: Alike) -> list[tuple[Excess, Excess]]:
    """For each group: in each place, and over all places together."""
    groups, everywhere = int(cells.group.max()) + 1, np.zeros_like(cells.place)
    numbers = [own for values in cells.numbers if (own := _standardised(values, cells.n)) is not None]
    local = [_dummies(cells.block), *(_dummies(cells.place, _centred(own, cells)) for own in numbers)]
    common = [*(_dummies(everywhere, own) for own in numbers), _dummies(cells.band), _dummies(cells.group)]
    share = (cells.events.sum() + 0.5) / (cells.n.sum() + 1)
    pooled = _SparseFit(cells, [*local, *common], np.full(len(cells.n), np.log(share / (1 - share))))
    shifts = pooled.coefficients[-groups:]
    sizes = np.bincount(cells.group, cells.n)
    shared = shifts[cells.group] - shifts @ sizes / sizes.sum()
    blind, alike = _SparseFit(cells, local, pooled.odds - shared), _SparseFit(cells, local, pooled.odds)
    pair = cells.place * groups + cells.group
    size = (int(cells.place.max()) + 1) * groups
    free = _SparseFit(cells, [*local, _dummies(pair, size=size)], blind.odds)
    leads = _leads(free.coefficients[-size:].reshape(-1, groups), np.bincount(pair, cells.n, size).reshape(-1, groups))
    lead = _leads(shifts[None], sizes[None])

    found = []
    for group in range(groups):
        member = cells.group == group
        z, information = blind.score(member, cells.place)
        beyond, known = alike.score(member, cells.place)
        own, centre = leads[:, group], lead[0, group]
        # With no event in a group the fitted lead runs away, so it counts only as far as the test bears it out.
        reach = np.abs(beyond) / np.sqrt(np.maximum(known, _TINY))
        pulled = own - _shrunk(np.clip(own, centre - reach, centre + reach), known)
        # A place takes part in what all of them share.
        beyond /= np.sqrt(np.maximum(1 - known / max(known.sum(), _TINY), 0.05))
        each = _excess(cells, member, cells.place, blind, free.odds, own, pulled, information, z, beyond)
        z, information = blind.score(member, everywhere)
        whole = _excess(cells, member, everywhere, blind, pooled.odds, lead[:, group], np.zeros(1), information, z, z)
        found.append((each, whole))
    return found


class _SparseFit:
    def __init__(self, cells: Alike, terms: Sequence[sparse.csr_array], offset: Floats) -> None:
        self._cells, self._design = cells, sparse.hstack(terms, format="csr")
        design, n, events = self._design, cells.n, cells.events
        ridge = _RIDGE * sparse.eye_array(design.shape[1])

        def judge(at: Floats) -> tuple[float, Floats]:
            odds = offset + design @ at
            return float((n * np.logaddexp(0, odds) - events * odds).sum() + _RIDGE / 2 * (at**2).sum()), odds

        def direction(at: Floats, odds: Floats) -> tuple[Floats, Floats]:
            """It leaves the fit at this point behind, for the tests."""
            self.odds: Floats = odds
            self.chance: Floats = expit(odds)
            self.spread = n * self.chance * (1 - self.chance)
            curvature = (design.T @ design.multiply(self.spread[:, None]) + ridge).tocsc()
            self._solve = splu(curvature, "NATURAL", diag_pivot_thresh=0).solve  # local terms first, so nothing fills
            gradient = design.T @ (n * self.chance - events) + _RIDGE * at
            return gradient, self._solve(gradient)

        self.coefficients, _ = descend(np.zeros(design.shape[1]), judge, direction, _SETTLED)

    def score(self, member: Mask, place: Ints) -> tuple[Floats, Floats]:
        """For each place, the normal deviate of the members' excess of events, and the information behind it."""
        cells, p = self._cells, self.chance
        x = member - self._design @ self._solve(self._design.T @ (self.spread * member))
        excess = np.bincount(place, x * (cells.events - cells.n * p))
        information = np.bincount(place, self.spread * x * x).astype(float)
        tilt, best = np.zeros(len(excess)), np.zeros(len(excess))
        for _ in range(8):  # any tilt gives a bound, so stopping early errs on the safe side
            tilted = expit(self.odds + tilt[place] * x)
            slope = excess - np.bincount(place, cells.n * x * (tilted - p))
            tilt += np.clip(slope / (np.bincount(place, cells.n * x * x * tilted * (1 - tilted)) + _TINY), -1.5, 1.5)
            moved = tilt[place] * x
            cumulant = np.bincount(place, cells.n * (np.log1p(p * np.expm1(moved.clip(-30, 30))) - moved * p))
            best = np.maximum(best, tilt * excess - cumulant)
        # Each block's level uses up one case.
        cases = np.bincount(place, cells.n)
        blocks = np.bincount(place[np.unique(cells.block, return_index=True)[1]], minlength=len(cases))
        spare = np.maximum(1 - (blocks + len(cells.numbers)) / np.maximum(cases, 1), 0)
        return np.sign(excess) * np.sqrt(2 * best * spare), information


def _excess(
    cells: Alike,
    member: Mask,
    place: Ints,
    blind: _SparseFit,
    odds: Floats,
    lead: Floats,
    pulled: Floats,
    information: Floats,
    z: Floats,
    beyond: Floats,
) -> Excess:
    n = np.bincount(place, cells.n * member).astype(float)

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(place, values * member) / np.maximum(n, _TINY))

    rate, expected = mean(cells.events), mean(cells.n * expit(odds - lead[place]))
    # Were the groups' cases alike, this would be just the number of the others' cases.
    inverse = mean(blind.spread) / np.maximum(information, _TINY) - 1 / np.maximum(n, _TINY)
    rest = np.bincount(place, cells.n * ~member)
    others = np.minimum(1 / np.maximum(inverse, _TINY), rest)
    kept = mean(cells.n * (expit(odds - pulled[place]) - expit(odds - lead[place])))
    return Excess(n, rate, expected, others, information, z, beyond, kept)


def _leads(shifts: Floats, sizes: Numbers) -> Floats:
    """Each group's log odds less the mean of the other groups', in each row."""
    total, rest = (shifts * sizes).sum(1, keepdims=True), sizes.sum(1, keepdims=True) - sizes
    return np.asarray(np.where(rest > _TINY, shifts - (total - shifts * sizes) / np.maximum(rest, _TINY), 0))


def _shrunk(leads: Floats, information: Floats) -> Floats:
    """Posterior means, under a mixture of normal distributions about one centre, all fitted to the places.

    The centre is sought from their median. An outlier falls to a wide part of the mixture, and so hardly moves it.
    """
    variance = _SPREADS**2 + 1 / np.maximum(information, _TINY)[:, None]
    centre, weights = np.median(leads), np.ones(len(_SPREADS))
    for _ in range(100):
        fit = -((leads - centre)[:, None] ** 2) / variance / 2 - np.log(variance) / 2
        belongs = np.exp(fit - fit.max(1, keepdims=True)) * weights
        belongs /= belongs.sum(1, keepdims=True)
        centre, weights = np.average(leads, weights=(belongs / variance).sum(1)), belongs.mean(0) + _TINY
    return np.asarray(centre + (leads - centre) * (belongs * _SPREADS**2 / variance).sum(1))


def _dummies(codes: Ints, values: Floats | None = None, size: int | None = None) -> sparse.csr_array:
    rows = len(codes)
    filled = np.ones(rows) if values is None else values
    return sparse.csr_array((filled, codes, np.arange(rows + 1)), (rows, size or int(codes.max()) + 1))


def _standardised(values: Floats, n: Floats) -> Floats | None:
    centred = values - np.average(values, weights=n)
    scale = float(np.sqrt(np.average(centred**2, weights=n)))
    return centred / scale if scale > 1e-6 else None


def _centred(values: Floats, cells: Alike) -> Floats:
    means = np.bincount(cells.place, cells.n * values) / np.maximum(np.bincount(cells.place, cells.n), _TINY)
    return np.asarray(values - means[cells.place])
