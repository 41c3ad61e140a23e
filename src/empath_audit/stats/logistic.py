"""Logistic regression on numbers and categories, which also gives an answer where the classes are separated."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from empath_audit.stats.arrays import Floats, Ints, Mask
from empath_audit.stats.newton import descend

#: A ridge too light to see in any fit that exists. It settles collinear terms, and a category with one class only.
_TRACE = 1e-6
#: The ridge on the slopes of standardised numbers, where they separate the classes.
_RIDGE = 1.0
#: A fit is taken for separated when Σ p(1 − p) falls under this for each coefficient.
_UNDECIDED = 5
_SETTLED = 1e-9


@dataclass(frozen=True)
class Terms:
    """Coefficients come in this order: the columns of `numbers`, then each level of each category."""

    numbers: Floats  # the first column is all ones, and the others have a variance of about 1
    codes: Sequence[Ints] = ()  # each row's level of each category
    levels: Sequence[int] = ()

    def take(self, rows: Ints | Mask) -> "Terms":
        numbers = np.asfortranarray(self.numbers[rows])  # a fit reads it by column
        return Terms(numbers, [codes[rows] for codes in self.codes], self.levels)

    @cached_property
    def blocks(self) -> list[slice]:
        ends = np.cumsum([0, self.numbers.shape[1], *self.levels]).tolist()
        return list(map(slice, ends, ends[1:]))

    @cached_property
    def rank(self) -> int:
        """How many coefficients these rows can tell apart."""
        return int(np.linalg.matrix_rank(self.gram(np.ones(len(self.numbers))), hermitian=True, rtol=1e-11))

    def times(self, coefficients: Floats) -> Floats:
        slopes, *shifts = (coefficients[block] for block in self.blocks)
        total: Floats = self.numbers @ slopes
        for codes, shift in zip(self.codes, shifts, strict=True):
            total += shift[codes]
        return total

    def total(self, values: Floats) -> Floats:
        by_level = (np.bincount(codes, values, size) for codes, size in zip(self.codes, self.levels, strict=True))
        return np.concatenate([values @ self.numbers, *by_level])

    def gram(self, weight: Floats) -> Floats:
        """X′WX. Categories are counted, not multiplied out, so that many levels cost no more than a few."""
        first, *others = self.blocks
        weighted, gram = self.numbers.T * weight, np.zeros((self.blocks[-1].stop,) * 2)
        gram[first, first] = weighted @ self.numbers
        categories = list(zip(others, self.codes, self.levels, strict=True))
        for index, (block, codes, size) in enumerate(categories):
            gram[first, block] = [np.bincount(codes, column, size) for column in weighted]
            for other, own, count in categories[index:]:
                gram[block, other] = np.bincount(codes * count + own, weight, size * count).reshape(size, count)
        return np.triu(gram) + np.triu(gram, 1).T


@dataclass(frozen=True)
class Logistic:
    coefficients: Floats
    separated: bool  # so the slopes were held back by a ridge


def fit_logistic(terms: Terms, event: Mask, weight: Floats) -> Logistic | None:
    """The maximum-likelihood fit, or None if it does not converge. Rows of both classes are needed.

    Where a rule on the terms decides nearly every row, the likelihood has no maximum, or one that rests on a handful
    of rows. A light ridge then turns the step into a steep slope, with rows on it from which to judge its error.
    """
    penalty, start = np.full(terms.blocks[-1].stop, _TRACE), np.zeros(terms.blocks[-1].stop)
    start[0] = np.log(weight[event].sum() / weight[~event].sum())
    found, settled = _newton(terms, event, weight, np.diag(penalty), start, _UNDECIDED * terms.rank)
    if settled:
        return Logistic(found, separated=False)
    penalty[1 : terms.numbers.shape[1]] = _RIDGE
    found, settled = _newton(terms, event, weight, np.diag(penalty), found, 0)
    return Logistic(found, separated=True) if settled else None


def fit_penalised(terms: Terms, event: Mask, weight: Floats, penalty: Floats, start: Floats) -> Floats:
    """The coefficients β that minimise the summed log-loss plus β′ `penalty` β / 2, sought from `start`."""
    return _newton(terms, event, weight, penalty, start, 0)[0]


def _newton(
    terms: Terms, event: Mask, weight: Floats, penalty: Floats, at: Floats, undecided: float
) -> tuple[Floats, bool]:
    """Where it got to, and whether that is the best fit. It gives up once Σ p(1 − p) is under `undecided`."""
    sign = np.where(event, -1.0, 1.0)

    def judge(coefficients: Floats) -> tuple[float, Floats]:
        against = sign * terms.times(coefficients)
        loss = weight @ (np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against))))
        return float(loss + coefficients @ penalty @ coefficients / 2), expit(against)

    def direction(coefficients: Floats, miss: Floats) -> tuple[Floats, Floats] | None:
        information = weight * miss * (1 - miss)
        if information.sum() < undecided:
            return None
        gradient = terms.total(weight * sign * miss) + penalty @ coefficients
        return gradient, np.asarray(np.linalg.solve(terms.gram(information) + penalty, gradient))

    at, last = descend(at, judge, direction, _SETTLED)
    return (at, False) if last is None else (at - last, True)


def separation(score: Floats, event: Mask, weight: Floats) -> float:
    """The AUC: the chance that an event scores above a row that is none. Ties count half."""
    distinct, place = np.unique(score, return_inverse=True)
    events, others = (np.bincount(place[own], weight[own], len(distinct)) for own in (event, ~event))
    return float(events @ (np.cumsum(others) - others / 2) / (events.sum() * others.sum()))
