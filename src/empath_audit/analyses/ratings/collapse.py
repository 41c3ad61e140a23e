"""Whether the model blurs constructs that people tell apart, and the multitrait-multimethod matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from empath_audit.analyses.ratings.counting import separate
from empath_audit.analyses.ratings.sample import figure, numbered
from empath_audit.metrics.design_ratings import Ratings
from empath_audit.metrics.figures import FigureSet, choose
from empath_audit.metrics.slices import Groups
from empath_audit.stats.arrays import Floats, Ints, compress, ratio
from empath_audit.stats.exact import Halves, add_up, addable, halves, product
from empath_audit.stats.jackknife import Spread

NEEDS_RELIABILITY = "It needs cases that two people rated, or each construct's `reliability`."
_WEAK = "Ratings of the same construct are not clearly correlated, so there is nothing to measure blurring against."
_DECLARED = "It takes the declared reliability as exact."
_MATTERS = 0.1
_BUSY = 30  # a rater with this many ratings of a construct is measured by their own mean and spread
_FEWEST = 5  # cases behind a correlation

#: By row and construct: how many ratings there are, their sum, and the sum of their squares.
Side = Sequence[Floats]
_PRODUCTS = ((0, 0), (1, 0), (0, 1), (2, 0), (0, 2), (1, 1))


def _side(ratings: Floats) -> Side:
    known = np.nan_to_num(ratings)
    return [(~np.isnan(ratings)).astype(float), known, known * known]


def _by_case(values: Floats, case: Ints) -> Floats:
    return np.stack([add_up(own, case, int(case.max(initial=-1)) + 1) for own in values.T], axis=1)


class _Correlations:
    """Of each construct on the left with each on the right, over the rows that have both."""

    def __init__(self, left: Side, right: Side) -> None:
        self._left, self._right = left, right
        rows = len(left[0])
        lefts, rights = [halves(own.T, rows) for own in left], [halves(own, rows) for own in right]
        self.n, *sums = (product(lefts[first], rights[second]) for first, second in _PRODUCTS)
        self._x, self._y, xx, yy, xy = ratio(np.stack(sums), self.n)
        self._var_x, self._var_y = xx - self._x**2, yy - self._y**2
        varies = (self._var_x > 1e-7 * xx + 1e-12) & (self._var_y > 1e-7 * yy + 1e-12) & (self.n >= _FEWEST)
        self._scale = np.sqrt(np.where(varies, self._var_x * self._var_y, np.nan))
        self.r: Floats = (xy - self._x * self._y) / self._scale

    @cached_property
    def _left_halves(self) -> list[Halves]:
        return [halves(own, len(self.r)) for own in self._left]

    def mean(self, which: Floats) -> tuple[float, Floats]:
        """The mean of the correlations marked 1, and how far each row moves it."""
        weight = ratio(which / which.sum(), self.n)
        x, y = self._x, self._y
        xy, xx, yy = 1 / self._scale, -ratio(self.r / 2, self._var_x), -ratio(self.r / 2, self._var_y)
        slopes = (xy * x * y + xx * x * x + yy * y * y, -xy * y - 2 * xx * x, -xy * x - 2 * yy * y, xx, yy, xy)
        moves = np.zeros(len(self._left[0]))
        for (first, second), slope in zip(_PRODUCTS, slopes, strict=True):
            weighted = halves(np.where(which > 0, weight * slope, 0), len(self.r))
            moves += sum((product(self._left_halves[first], weighted) * self._right[second]).T)
        return float(self.r[which > 0].mean()), moves


@dataclass(frozen=True)
class _Result:
    cases: int
    value: float = np.nan
    margin: float = np.nan
    reason: str | None = None


class Sheets:
    """One row for each case and human rater, with every construct."""

    def __init__(self, ratings: Ratings, table: pl.DataFrame, min_group: int) -> None:
        self._table, self._min_group, self.constructs = table, min_group, separate(ratings)
        self._case, reviewer = numbered(table["case"]), numbered(table["reviewer"])
        own = [ratings.constructs[index] for index in self.constructs]
        self._reliability = np.array([construct.reliability or np.nan for construct in own])
        lows, spans = np.array([(construct.low, construct.high - construct.low) for construct in own]).T
        human, model = (table.select(f"{side}_{c}" for c in self.constructs).to_numpy() for side in ("human", "model"))
        self._model = _standardised((model - lows) / spans, np.zeros_like(reviewer))
        self._human = _standardised((human - lows) / spans, reviewer)

    def matrix(self) -> Iterator[tuple[str, int, int, float, int]]:
        """Each block's correlations: its name, two constructs, r and the pairs of ratings behind it."""
        human, model = _side(self._human), _side(self._model)
        count, total, _ = (_by_case(own, self._case) for own in model)
        once = _side(ratio(total, count))
        blocks = {
            "model_human": (model, human),
            "two_humans": (human, _others(human, self._case)),
            "model_model": (once, once),
            "one_human": (human, human),
        }
        for name, sides in blocks.items():
            found = _Correlations(*sides)
            for (row, col), r in np.ndenumerate(np.clip(found.r, -1, 1).round(6)):
                yield name, self.constructs[row], self.constructs[col], float(r), int(found.n[row, col])

    def figure(self, groups: Groups) -> FigureSet:
        group = groups.of_rows(self._table)
        order = np.argsort(group.astype(np.int16), kind="stable")
        results = [self._collapse(rows) for rows in np.split(order, np.cumsum(np.bincount(group, None, len(groups))))]
        value, margin, n = (np.array([getattr(r, name) for r in results[:-1]]) for name in ("value", "margin", "cases"))
        low, high, reasons = value - margin, value + margin, [result.reason for result in results[:-1]]
        verdict = choose((low > 0, "collapsed"), (high < _MATTERS, "distinct"), (~np.isnan(value), "inconclusive"))
        found = figure("construct_collapse", "pair", groups, (value, low, high), n, reasons, reasons)
        return replace(found, verdict=verdict)

    def _collapse(self, rows: Ints) -> _Result:
        rows = rows[~np.isnan(self._human[rows]).all(axis=1)]
        ids, case = compress(self._case[rows])
        cases = len(np.unique(case[~np.isnan(self._model[rows]).all(axis=1)]))
        if cases < _FEWEST:
            return _Result(cases, reason=f"Fewer than {_FEWEST} cases were rated by both a person and the model.")
        human, model = _side(self._human[rows]), _side(self._model[rows])
        shared = np.bincount(case) > 1
        declared = shared.sum() < (_FEWEST if np.isnan(self._reliability).any() else max(self._min_group, _FEWEST))
        if declared and np.isnan(self._reliability).any():
            return _Result(cases, reason=NEEDS_RELIABILITY)
        across, among = _Correlations(model, human), _Correlations(human, human if declared else _others(human, case))
        # Both ratios are taken over the same constructs, or their difference would mean nothing.
        known = ~np.isnan(across.r + among.r)
        same = np.diag(known)
        different = known & np.outer(same, same) & ~np.eye(len(same), dtype=bool)
        same = different.any(axis=0) | different.any(axis=1)
        if not different.any():
            return _Result(cases, reason="No two constructs have ratings that vary, from both people and the model.")

        def spread(moves: Floats) -> float:
            by_case = add_up(moves, case, len(ids))[None] * len(ids) / (len(ids) - 3)
            return float(Spread.of(by_case, np.ones(len(ids)), np.zeros(len(ids), dtype=np.int64), 1).margin[0, 0])

        value, moves = 0.0, np.zeros(len(rows))
        for sign, block in ((1, across), (-1, among)):
            top, top_moves = block.mean(different.astype(float))
            if block is among and declared:
                bottom, bottom_moves = float(self._reliability[same].mean()), np.zeros(len(rows))
            else:
                bottom, bottom_moves = block.mean(np.diag(same).astype(float))
            if not bottom > spread(bottom_moves):
                return _Result(cases, reason=_WEAK)
            value += sign * top / bottom
            moves += sign * (top_moves - top / bottom * bottom_moves) / bottom
        left_out = f"Constructs left out because their ratings are too few or do not vary: {(~same).sum()}."
        notes = [_DECLARED] * bool(declared) + [left_out] * (not same.all())
        return _Result(cases, value, spread(moves), " ".join(notes) or None)


def _others(human: Side, case: Ints) -> Side:
    """What everyone else gave each row's case."""
    exact = [addable(own.T, len(case)).T for own in human]
    return [_by_case(own, case)[case] - own for own in exact]


def _standardised(ratings: Floats, rater: Ints) -> Floats:
    """Pooled raters then give the mean of their own correlations, and leniency does not link the constructs."""

    def mean(values: Floats) -> Floats:
        count, total, _ = _side(values)
        count, total = _by_case(count, rater), _by_case(total, rater)
        everyone = np.zeros(len(total), dtype=np.int64)
        overall = ratio(_by_case(total, everyone), _by_case(count, everyone))
        return np.where(count >= _BUSY, ratio(total, count), overall)[rater]

    deviations = ratings - mean(ratings)
    spread = np.sqrt(mean(deviations**2))
    return deviations * ratio(1, np.where(spread > 1e-5, spread, 0), 0)
