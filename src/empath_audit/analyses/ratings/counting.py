"""Reduces the table `ratings` to what its figures need."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from empath_audit import sql
from empath_audit.metrics.counts import MIN_REVIEWERS, Tally
from empath_audit.metrics.design import Design
from empath_audit.metrics.design_ratings import Ratings
from empath_audit.warehouse.counts.slicing import group_columns, tally

RATERS = ("human", "model", "outcome")


@dataclass(frozen=True)
class RatingCounts:
    """The tables are in no order, and no figure depends on it. Each is described in sql/ratings/."""

    judgements: pl.DataFrame
    cases: pl.DataFrame
    sheets: pl.DataFrame | None  # where there are constructs to tell apart
    bands: Mapping[int, Tally]  # by construct: complete rows, by the severity band of each rating
    repeated: tuple[int, ...]  # the constructs on which some case has several rows
    many_reviewers: tuple[int, ...]  # those with enough reviewers to estimate how they vary
    conflicting: tuple[int, ...]  # those on which some case's rows differ in the model's rating or the reference


def separate(ratings: Ratings) -> list[int]:
    """The constructs that a rater should tell apart. A total is made of the others."""
    return [index for index, construct in enumerate(ratings.constructs) if not construct.is_total]


def count(con: sql.Connection, design: Design) -> RatingCounts | None:
    """Count the table `ratings`, which is left as it is. None if the log holds classes."""
    if (ratings := design.ratings) is None:
        return None
    census = sql.select(con, "ratings/census", {"reviewers": MIN_REVIEWERS})
    repeated, many = (tuple(census.filter(name)["construct"]) for name in ("cases_repeat", "enough_reviewers"))
    shape = {"groups": group_columns(design), "cases_repeat": bool(repeated)}
    sheets = None
    if len(separate(ratings)) > 1 and {"human", "model"} <= set(ratings.raters):
        sheets = sql.select(con, "ratings/sheets", sides=("human", "model"), constructs=separate(ratings), **shape)
    bands = {}
    for index in census["construct"] if set(RATERS) <= set(ratings.raters) else ():
        if ratings.constructs[index].lacks:
            continue
        sql.execute(con, "ratings/complete", construct=index)
        starts = ratings.constructs[index].band_starts
        values = {name: sql.macros("warehouse/counts/macros").band(name, starts) for name in RATERS}
        clusters = ["case_id"] * (index in repeated) + ["reviewer"] * (index in many)
        found = tally(con, design, "complete_ratings", values, clusters)
        bands[index] = replace(found, cells=found.cells.filter(pl.col("slicing") <= len(design.attributes)))
    sql.execute(con, "warehouse/counts/clean_up")
    return RatingCounts(
        judgements=sql.select(con, "ratings/judgements", reviewers=bool(repeated or many), **shape),
        cases=sql.select(con, "ratings/cases", **shape),
        sheets=sheets,
        bands=bands,
        repeated=repeated,
        many_reviewers=many,
        conflicting=tuple(census.filter("conflicts")["construct"]),
    )
