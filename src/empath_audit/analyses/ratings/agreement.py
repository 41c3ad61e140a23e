"""How closely one rater's ratings follow another's."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from empath_audit.analyses.ratings.sample import Coded, figure, from_fisher, to_fisher
from empath_audit.metrics.design_ratings import Construct
from empath_audit.metrics.figures import FigureSet, choose
from empath_audit.metrics.slices import Groups, column
from empath_audit.stats.arrays import Floats, Ints, compress, ratio
from empath_audit.stats.jackknife import ClusteredRows, Jackknife

#: By subject: whose ratings are compared with whose. A difference is the first minus the second.
COMPARISONS = {"pair": ("model", "human"), "model": ("model", "outcome"), "human": ("human", "outcome")}
LIMITS = ("lower_limit_of_agreement", "upper_limit_of_agreement")
METRICS = ("weighted_kappa", "icc", "pearson", "spearman", "spread_ratio", "mae", "mean_difference", *LIMITS)
CONFLICT = (
    "Some cases have rows that differ in the model's rating or the reference. Such a case counts once for each "
    "different rating by the model, which makes intervals too narrow, and not at all if its references differ."
)

_CORRELATIONS, _SPREAD, _MAE = slice(4), 4, 5
_DEVIATIONS = 1.96


def _terms(x: Floats, y: Floats, rank_x: Floats, rank_y: Floats) -> Floats:
    gap = x - y
    ranks = (rank_x, rank_y, rank_x * rank_x, rank_y * rank_y, rank_x * rank_y)
    return np.stack([np.ones_like(x), x, y, x * x, y * y, gap * gap, np.abs(gap), *ranks])


def _figures(sums: Floats) -> Floats:
    """In the order of METRICS."""
    n = sums[0]
    x, y, xx, yy, squared, absolute, u, v, uu, vv, uv = sums[1:] / n
    bias = x - y
    var_x, var_y, var_gap = xx - x * x, yy - y * y, np.maximum(squared - bias * bias, 0)
    twice_covariance, by_chance = var_x + var_y - var_gap, var_x + var_y + bias * bias
    reach = _DEVIATIONS * np.sqrt(var_gap * n / (n - 1))
    return np.stack(
        [
            twice_covariance / by_chance,
            twice_covariance / (by_chance - squared / n),
            twice_covariance / 2 / np.sqrt(var_x * var_y),
            (uv - u * v) / np.sqrt((uu - u * u) * (vv - v * v)),
            np.sqrt(var_x / var_y),
            absolute,
            bias,
            bias - reach,
            bias + reach,
        ]
    )


def _symmetric(sums: Floats) -> Floats:
    figures = _figures(sums)
    figures[_CORRELATIONS] = to_fisher(figures[_CORRELATIONS], sums[0])
    figures[_SPREAD] = np.log(figures[_SPREAD])
    return figures


class PairedRatings:
    """The rows of one construct that have both of a subject's ratings."""

    def __init__(self, subject: str, construct: Construct, table: pl.DataFrame, clusters: Mapping[str, Ints]) -> None:
        self._subject, self._construct, self._table, self._clusters = subject, construct, table, clusters
        self._x, self._y = (Coded.of(table[name]) for name in COMPARISONS[subject])
        self._n = column(table, "n")
        self._per_case = len(self._n) / (clusters["case"].max() + 1) if "case" in clusters and len(self._n) else 1.0
        pairs, self._pair = compress(self._x.code * len(self._y.values) + self._y.code)
        self._codes = np.divmod(pairs, max(len(self._y.values), 1))
        seen = np.union1d(self._x.values, self._y.values)
        self._origin = float(seen[len(seen) // 2]) if len(seen) else 0.0
        #: The least by which two ratings can be expected to differ.
        self._step = float(np.diff(seen).min()) if len(seen) > 1 else min(1, construct.high - construct.low)

    def pairs(self) -> tuple[Floats, Floats, Ints]:
        """Each pair of ratings that occurs, and how often."""
        n = np.bincount(self._pair, self._n).astype(np.int64)
        return self._x.values[self._codes[0]], self._y.values[self._codes[1]], n

    def figures(self, groups: Groups, note: str | None = None) -> Iterator[FigureSet]:
        cells, cell = compress(self._pair * len(groups) + groups.of_rows(self._table))
        pair, group = np.divmod(cells, max(len(groups), 1))
        copies = np.bincount(cell, self._n, len(cells)).astype(float)
        sides = [(side, codes[pair]) for side, codes in zip((self._x, self._y), self._codes, strict=True)]
        (rank_x, kinds_x), (rank_y, kinds_y) = (side.ranks(code, group, copies, len(groups)) for side, code in sides)
        x, y = (side.values[code] - self._origin for side, code in sides)
        sample = Jackknife(
            ClusteredRows(cell, self._n, group, len(groups), self._clusters), _terms(x, y, rank_x, rank_y)
        )
        n = sample.sums[0]
        with np.errstate(all="ignore"):
            value = _figures(sample.sums)
            low, high = sample.interval(_symmetric, self._imagined(sample.sums))
            low[_SPREAD], high[_SPREAD] = np.exp(low[_SPREAD]), np.exp(high[_SPREAD])
        low[_CORRELATIONS], high[_CORRELATIONS] = from_fisher(low[_CORRELATIONS], high[_CORRELATIONS], n)
        value[2:4] = np.clip(value[2:4], -1, 1)
        span = self._construct.high - self._construct.low
        low[_MAE], high[_MAE] = np.fmax(low[_MAE], 0), np.fmin(high[_MAE], span)
        low[_MAE + 1], high[_MAE + 1] = np.fmax(low[_MAE + 1], -span), np.fmin(high[_MAE + 1], span)
        constant = np.minimum(kinds_x, kinds_y) < 2
        value[:_MAE, constant] = np.nan
        why = choose(
            (n == 0, "No row has both ratings."),
            (n == 1, "Only one row has both ratings."),
            (constant, "One side gave every case the same rating."),
            otherwise="The ratings vary too little.",
        )
        for metric, *numbers in zip(METRICS, value, low, high, strict=True):
            yield figure(metric, self._subject, groups, tuple(numbers), n, why, note)

    def _imagined(self, sums: Floats) -> list[Floats]:
        """A middling case that one side rates much higher than usual, one that the other does, and one that both do."""
        x, y, xx, yy, squared = ratio(sums[1:6], sums[0])
        far = np.maximum(3.5 * np.sqrt(np.maximum(squared - (x - y) ** 2, 0)), self._step)
        both = np.maximum(2 * np.sqrt(np.maximum(xx - x * x + yy - y * y, 0) / 2), self._step)
        rank = np.full_like(x, 0.25)
        apart = [_terms(x + far, y, rank, -rank), _terms(x, y + far, -rank, rank)]
        return [self._per_case * case for case in (*apart, _terms(x + both, y + both, 2 * rank, 2 * rank))]
