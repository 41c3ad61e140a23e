"""The small tables that the report draws ratings from. None grows with the log."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from empath_audit.metrics.design_ratings import Construct
from empath_audit.stats.arrays import Floats, Ints

#: In each, `construct` is an index into the constructs, and `subject` names a comparison as in metrics.csv.
_KEY = {"construct": pl.Int64, "subject": pl.String}
#: Rows by the band of the first rating and of the second.
BANDS = pl.Schema({**_KEY, "first": pl.Int64, "second": pl.Int64, "n": pl.Int64})
#: Rows by the mean of the two ratings and their difference, both rounded to a grid.
DIFFERENCES = pl.Schema({**_KEY, "mean": pl.Float64, "difference": pl.Float64, "n": pl.Int64})
#: `block` is `model_human`, `two_humans`, `model_model` or `one_human`. `r` is null where it is undefined.
MATRIX = pl.Schema({"block": pl.String, "row": pl.Int64, "column": pl.Int64, "r": pl.Float64, "n": pl.Int64})

_STEPS = 30


@dataclass(frozen=True)
class RatingTables:
    bands: pl.DataFrame
    differences: pl.DataFrame
    matrix: pl.DataFrame
    #: The constructs on which some case's rows differ in the model's rating or the reference.
    conflicting: tuple[str | None, ...] = ()


def band_table(construct: Construct, x: Floats, y: Floats, n: Ints) -> pl.DataFrame:
    return _counted(
        {"first": np.digitize(x, construct.band_starts), "second": np.digitize(y, construct.band_starts)}, n
    )


def difference_table(construct: Construct, x: Floats, y: Floats, n: Ints) -> pl.DataFrame:
    """Whole ratings on a short scale stay exact."""
    span = construct.high - construct.low
    whole = span <= _STEPS and not (x % 1).any() and not (y % 1).any()
    across, up = (0.5, 1.0) if whole else (span / _STEPS, float(np.abs(x - y).max(initial=0) or 1) * 2 / _STEPS)
    start = 0 if whole else construct.low
    mean = np.round(((x + y) / 2 - start) / across) * across + start
    return _counted({"mean": mean + 0.0, "difference": np.round((x - y) / up) * up + 0.0}, n)


def _counted(columns: dict[str, Floats] | dict[str, Ints], n: Ints) -> pl.DataFrame:
    return pl.DataFrame({**columns, "n": n}).group_by(*columns).agg(pl.sum("n")).sort(*columns)
