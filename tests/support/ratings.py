"""Figures straight from a table of ratings, and seeded raters to fill one."""

import duckdb
import numpy as np
import polars as pl

from empath_audit.analyses.ratings.counting import count
from empath_audit.analyses.ratings.figures import analyse_ratings
from empath_audit.analyses.run import construct_table
from empath_audit.metrics.design import Attribute, Design
from empath_audit.metrics.design_ratings import Construct, Ratings

PHQ9 = Construct(None, 0, 27, (5, 10, 15, 20), 10)
_TYPES = {
    "reviewer": pl.Int32,
    "human": pl.Float64,
    "model": pl.Float64,
    "outcome": pl.Float64,
    "generated": pl.Boolean,
}


def analysed(columns, constructs=(PHQ9,)):
    """The figures and the side tables."""
    return tabulated(*counted(columns, constructs))


def tabulated(design, counts):
    derived = analyse_ratings(design, counts)
    return pl.concat(construct_table(design, *own) for own in derived.by_construct), derived.detail


def counted(columns, constructs):
    """The design and the counts of rows in the shape of `ratings`. Groups are numbered in `g0`, `g1`..."""
    rows = pl.DataFrame(columns).fill_nan(None)
    mapped = set(rows.columns)
    defaults = {"case_id": pl.int_range(pl.len()), "construct": pl.lit(0)} | dict.fromkeys(_TYPES, pl.lit(None))
    rows = rows.with_columns(**{name: value for name, value in defaults.items() if name not in mapped})
    rows = rows.cast(_TYPES | {"case_id": pl.String})
    raters = tuple(name for name in ("human", "model", "outcome") if name in mapped)
    ratings = Ratings(tuple(constructs), raters, "generated" in mapped)
    groups = [name for name in ("g0", "g1") if name in mapped]
    attributes = tuple(Attribute(name, tuple(map(str, range(rows[name].max() + 1)))) for name in groups)
    design = Design(
        (), None, None, (), False, attributes=attributes, has_reviewer="reviewer" in mapped, ratings=ratings
    )
    with duckdb.connect() as con:
        con.register("given", rows)
        con.execute("create table ratings as from given")
        return design, count(con, design)


def one(figures, metric, subject, **where):
    """An overall figure's row, unless `where` names a group."""
    own = figures.filter(metric=metric, subject=subject, **where)
    [row] = (own if "group" in where else own.filter(pl.col("attribute").is_null())).rows(named=True)
    return row


def two_constructs(rng, studies, *, pull=0.0, reliability=0.7, cases=300, humans=2):
    """Constructs correlated 0.6 and people of reliability 0.7. The model's ratings move `pull` to the case's mean.

    Each study is a group of its own.
    """
    total = studies * cases
    truth = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], total)
    model = truth + rng.normal(0, np.sqrt(1 / reliability - 1), truth.shape)
    model += pull * (model.mean(axis=1, keepdims=True) - model)
    human = truth + rng.normal(0, np.sqrt(1 / 0.7 - 1), (humans, *truth.shape))
    reviewer, case, construct = np.indices(human.shape).reshape(3, -1)
    ratings = {"human": human.ravel(), "model": model[case, construct]}
    return {"case_id": case, "reviewer": reviewer, "construct": construct, "g0": case // cases, **ratings}


TWO = (Construct("anxiety", -10, 10, ()), Construct("depression", -10, 10, ()))
