"""Sums the labels and the model's values, into the table that is published for `verify`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.seam import Counting
from empath_audit.metrics.design import Design, can_be_judged, reference_role
from empath_audit.stats.ppi import LabelSums
from empath_audit.warehouse.counts.slicing import group_columns

#: The stratum of the cases that the model did not rate. They are in no figure.
UNRATED = -1
SUMS = tuple(own.name for own in fields(LabelSums))
#: The sums are of values shrunk from `low`-`high` to 0-1. `half` is 1 or 2 on the rows of a half of the days.
LABEL_SUMS = pl.Schema(
    {
        **dict.fromkeys(("construct", "kind", "attribute", "group"), pl.String),
        **dict.fromkeys(("half", "stratum"), pl.Int64),
        **dict.fromkeys(("low", "high", "precision", *SUMS), pl.Float64),
    }
)


@dataclass(frozen=True)
class Labelling:
    """What the report needs besides figures. A construct's name is empty where there is only one."""

    precision: float = 0.0
    second_half: str = ""  # its first day
    rated: Mapping[str, int] = field(default_factory=dict)  # cases, by construct
    unrated: Mapping[str, int] = field(default_factory=dict)


def counted_class(design: Design) -> int | None:
    """The class whose rate is corrected. Of two, either tells the same, so none need be named."""
    if design.positive is not None or len(design.classes) > 2:
        return design.positive
    return next(iter(design.favourables), 1)


def count_labels(window: Counting) -> tuple[pl.DataFrame, Labelling] | None:
    design = window.design
    cells = _cells(window) if design.labelled and window.counts.judgements else None
    if cells is None or cells.is_empty():
        return None
    middle = _middle_day(cells)
    # Sorted, the same cases give the same sums to the last bit.
    cells = cells.with_columns(half=(pl.col("day") >= pl.lit(middle, pl.String).str.to_date()) + 1).drop("day")
    keys = [name for name in cells.columns if name != "n"]
    cells = cells.group_by(keys).agg(pl.sum("n")).sort(keys)
    parts = [
        part.with_columns(construct=pl.lit(name, pl.String), kind=pl.lit(kind), low=low, high=high)
        for index, name, kind, low, high in _measures(design)
        for part in _sliced(design, _shrunk(cells.filter(construct=index), kind, low, high))
    ]
    if not parts:
        return None
    precision = window.settings.precision
    table = pl.concat([part.cast(dict.fromkeys(("low", "high"), pl.Float64)) for part in parts])
    table = table.with_columns(precision=precision).select(LABEL_SUMS.names()).cast(LABEL_SUMS)
    overall = table.filter(pl.col("attribute").is_null(), pl.col("half").is_null(), kind=table["kind"][0])
    by_construct = overall.group_by(pl.col("construct").fill_null(""), maintain_order=True)
    rated, unrated = (
        dict(by_construct.agg(pl.col("cases").filter(which).sum().cast(pl.Int64)).rows())
        for which in (pl.col("stratum") != UNRATED, pl.col("stratum") == UNRATED)
    )
    return table, Labelling(precision, middle or "", rated, unrated)


def _cells(window: Counting) -> pl.DataFrame | None:
    con, design, groups = window.con, window.design, group_columns(window.design)
    if ratings := design.ratings:
        constructs = [(own.cutoff, reference_role(ratings.raters_of(own)) == "outcome") for own in ratings.constructs]
        return sql.select(con, "corrected/ratings", groups=groups, constructs=constructs, by_model=design.by_model)
    if (counted := counted_class(design)) is None:
        return None
    shape = {"groups": groups, "reference": design.reference, "cases_repeat": design.cases_repeat}
    return sql.select(con, "corrected/decisions", {"counted": counted}, **shape)


def _measures(design: Design) -> Iterator[tuple[int, str | None, str, float, float]]:
    """Each construct's index and name, with what is estimated of it and the range of that."""
    if (ratings := design.ratings) is None:
        yield 0, None, "rate", 0, 1
        return
    for index, construct in enumerate(ratings.constructs):
        if can_be_judged(ratings.raters_of(construct)):
            yield index, construct.name, "mean", construct.low, construct.high
            if construct.cutoff is not None:
                yield index, construct.name, "rate", 0, 1


def _middle_day(cells: pl.DataFrame) -> str | None:
    """The day that splits the cases most evenly. None with fewer than two days."""
    days = cells.drop_nulls("day").group_by("day").agg(pl.sum("n")).sort("day")
    before = np.cumsum(days["n"].to_numpy())
    return str(days["day"][int(np.abs(2 * before[:-1] - before[-1]).argmin()) + 1]) if days.height > 1 else None


def _shrunk(cells: pl.DataFrame, kind: str, low: float, high: float) -> pl.DataFrame:
    f, y = ((pl.col(f"{kind}_{own}") - low) / (high - low) for own in "fy")
    return cells.with_columns(f=f, y=y, stratum=pl.when(f.is_not_null()).then("stratum").otherwise(UNRATED))


def _sliced(design: Design, cells: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Overall, by each attribute, and by half."""
    nothing = {"attribute": pl.lit(None, pl.String), "group": pl.lit(None, pl.String), "half": pl.lit(None, pl.Int64)}
    slices: list[tuple[pl.DataFrame, dict[str, pl.Expr]]] = [(_summed(cells.with_columns(key=0)), {})]
    for column, own in zip(group_columns(design), design.attributes, strict=True):
        group = pl.col("key").replace_strict(dict(enumerate(own.groups)), return_dtype=pl.String)
        slices.append((_summed(cells.with_columns(key=column)), {"attribute": pl.lit(own.name), "group": group}))
    slices.append((_summed(cells.drop_nulls("half").with_columns(key="half")), {"half": pl.col("key")}))
    return (sums.with_columns(**nothing | named) for sums, named in slices if sums.height)


def _summed(cells: pl.DataFrame) -> pl.DataFrame:
    """By `key` and stratum. NumPy adds in the order given, which threads would not."""
    places, place = np.unique(cells.select("key", "stratum").cast(pl.Int64).to_numpy(), axis=0, return_inverse=True)
    f, y = (cells[name].fill_null(0).to_numpy() for name in "fy")
    n = cells["n"].to_numpy()
    labels = n * cells["y"].is_not_null().to_numpy()
    terms = n, n * f, n * f * f, *(labels * own for own in (1, y, y * y, f, f * f, y * f))
    sums = {name: np.bincount(place.ravel(), own, len(places)) for name, own in zip(SUMS, terms, strict=True)}
    return pl.DataFrame({"key": places[:, 0], "stratum": places[:, 1], **sums})
