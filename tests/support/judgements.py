"""Builds a `judgements` table, from text that can be counted by hand or at random, and audits it."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.run import analyse
from empath_audit.metrics.design import Attribute, Design, Score
from empath_audit.warehouse.counts.tables import count

COLUMNS = {
    "day": "date",
    "case_id": "varchar",
    "reviewer": "integer",
    **dict.fromkeys(("human", "model", "human_initial", "outcome"), "tinyint"),
    **dict.fromkeys(("model_score", "human_score", "human_initial_score"), "double"),
    "model_version": "varchar",
}
PROBABILITY = Score(0.0, 1.0, probability=True)


def make_design(*groups, classes=2, **changes):
    """Human, model and outcome, where class 1 is positive and favourable. Attributes are named a, b, c...

    Each of `groups` is an attribute's group names, or how many to name a0, a1...
    """
    attributes = tuple(
        Attribute(name, tuple(f"{name}{index}" for index in range(own)) if isinstance(own, int) else tuple(own))
        for name, own in zip("abcdefghij", groups, strict=False)
    )
    usual = {"positive": 1, "favourable": 1, "deciders": ("human", "model"), "has_outcome": True}
    return Design(tuple(f"c{index}" for index in range(classes)), attributes=attributes, **{**usual, **changes})


def table(text):
    """Rows from a table of numbers. A blank is missing, and a column `times` repeats its row."""
    header, *lines = ([cell.strip() for cell in line.split("|")] for line in text.strip().splitlines())
    values = [[float(cell) if cell else None for cell in line] for line in lines]
    rows = pl.DataFrame(values, schema=dict.fromkeys(header, pl.Float64), orient="row")
    if "times" in header:
        return rows[np.repeat(np.arange(rows.height), rows["times"].cast(int))].drop("times")
    return rows


def random_log(seed, rows, groups=(2, 3), classes=2):
    """Decisions and scores that are related to the outcome and to the groups."""
    random = np.random.default_rng(seed)
    columns = {f"g{index}": random.integers(size, size=rows) for index, size in enumerate(groups)}
    outcome = random.integers(classes, size=rows)
    tilt = 0.2 * columns["g0"] / groups[0] if groups else 0
    for name, skill in (("human", 0.5), ("model", 0.6), ("human_initial", 0.3)):
        columns[name] = np.where(random.random(rows) < skill + tilt, outcome, random.integers(classes, size=rows))
        columns[f"{name}_score"] = 1 / (1 + np.exp(0.5 - 2 * skill * (outcome == 1) - random.normal(size=rows)))
    return pl.DataFrame({**columns, "outcome": outcome})


def load(con, design, rows):
    """Create `judgements` as the warehouse does: a view that adds the absent columns as nulls."""
    types = {**COLUMNS, **{f"g{index}": "smallint" for index in range(len(design.attributes))}}
    con.register("given", rows.to_arrow())
    con.execute("create or replace temp table given_rows as from given")
    con.unregister("given")
    columns = ", ".join(f"{name if name in rows.columns else 'null'}::{kind} as {name}" for name, kind in types.items())
    con.execute(f"create or replace temp view judgements as select {columns} from given_rows")


def count_rows(design, rows, threads=1):
    with tempfile.TemporaryDirectory() as scratch, sql.connect(None, scratch=Path(scratch)) as con:
        con.execute(f"set threads = {threads}")
        load(con, design, table(rows) if isinstance(rows, str) else rows)
        return count(con, design)


def analyse_rows(design, rows, threads=1):
    return analyse(design, count_rows(design, rows, threads))


def figure(analysis, metric, subject="pair", attribute=None, group=None):
    """The one row of figures with this identity, as a dictionary."""
    identity = {"metric": metric, "subject": subject, "attribute": attribute, "group": group}
    matches = (pl.col(name).eq_missing(value) for name, value in identity.items())
    return analysis.figures.row(by_predicate=pl.all_horizontal(matches), named=True)
