"""Count tables of ratings as arrays, and what the figures made from them share."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from empath_audit.metrics.figures import FigureSet, Text
from empath_audit.metrics.slices import Groups
from empath_audit.stats.arrays import Floats, Ints, compress, ratio


@dataclass(frozen=True)
class Coded:
    """Ratings as indexes into their distinct values."""

    values: Floats
    code: Ints

    @classmethod
    def of(cls, ratings: pl.Series) -> "Coded":
        values = ratings.unique().sort().to_numpy()
        return cls(values, numbered(ratings) if len(values) > 1000 else np.searchsorted(values, ratings.to_numpy()))

    def ranks(self, code: Ints, group: Ints, n: Floats, groups: int) -> tuple[Floats, Ints]:
        """Mid-ranks within each group, from −½ to ½, and how many distinct ratings each group has."""
        size = max(len(self.values), 1)
        keys, place = compress(group * size + code)
        tied, totals = np.bincount(place, n, len(keys)), np.bincount(group, n, groups)
        own = keys // size
        below = np.cumsum(tied) - tied / 2 - (np.cumsum(totals) - totals)[own]
        return (below / totals[own] - 0.5)[place], np.bincount(own, minlength=groups)


def numbered(labels: pl.Series) -> Ints:
    """From 0, in order. Each missing label gets a number of its own."""
    codes: Ints = labels.rank("dense").cast(pl.Int64).fill_null(0).to_numpy() - 1
    codes[codes < 0] = codes.max(initial=-1) + 1 + np.arange(labels.null_count())
    return codes


def to_fisher(correlation: Floats, n: Floats) -> Floats:
    """Fisher's z, drawn in a little so that a perfect correlation stays finite."""
    return np.arctanh(np.clip(correlation, -1, 1) * _drawn_in(n))


def from_fisher(low: Floats, high: Floats, n: Floats) -> tuple[Floats, Floats]:
    """Where there is no interval, it is the whole range."""
    low, high = (np.clip(ratio(np.tanh(end), _drawn_in(n)), -1, 1) for end in (low, high))
    return np.nan_to_num(low, nan=-1), np.nan_to_num(high, nan=1)


def _drawn_in(n: Floats) -> Floats:
    return ratio(n, n + 0.5)


def figure(
    metric: str, subject: str, groups: Groups, numbers: tuple[Floats, ...], n: Floats, why: Text, note: Text = None
) -> FigureSet:
    """`numbers` is the value and the two ends of its interval. What is not finite is left blank."""
    value, low, high = (np.where(np.isfinite(own), own, np.nan) for own in numbers)
    whole = ~np.isnan(low + high)
    ends = np.where(whole, low, np.nan), np.where(whole, high, np.nan)
    return FigureSet(metric, subject, groups.attribute, groups.names, value, *ends, n.astype(np.int64), why, note)
