"""`counts.csv`: the period's count tables, by name, from which every count-based figure follows."""

import polars as pl

from empath_audit.metrics.counts import Counts, Tally
from empath_audit.metrics.design import Design
from empath_audit.metrics.slices import Groups, all_groups

VARIABLES = ("human", "model", "human_initial", "outcome")

#: Cells that hold rows. A class is null where it is missing, or where the table is not split by that variable.
COUNTS = pl.Schema(
    {
        "unit": pl.String,  # "judgements", or "cases" for the model's own figures where cases repeat
        "attribute": pl.String,
        "group": pl.String,
        "split_by": pl.String,  # the variables that this group's cells are split by, with spaces between
        **dict.fromkeys(VARIABLES, pl.String),
        "n": pl.Int64,
    }
)


def count_table(design: Design, counts: Counts) -> pl.DataFrame:
    tallies = {"judgements": counts.decisions} | ({"cases": counts.model_decisions} if design.cases_repeat else {})
    slicings = all_groups(design, counts.decisions.cells)
    return pl.concat(_named(design, unit, tally, groups) for unit, tally in tallies.items() for groups in slicings)


def _named(design: Design, unit: str, tally: Tally, groups: Groups) -> pl.DataFrame:
    rows, places = groups.select(tally.cells)
    mapped = [name for name in tally.columns if name in design.deciders or (name == "outcome" and design.has_outcome)]
    classes = dict(enumerate(design.classes))
    return rows.with_columns(
        pl.col(mapped).replace_strict(classes, default=None, return_dtype=pl.String),
        *(pl.lit(None, pl.String).alias(name) for name in VARIABLES if name not in mapped),
        unit=pl.lit(unit),
        attribute=pl.lit(groups.attribute, pl.String),
        group=pl.Series(groups.names, dtype=pl.String).gather(places),
        split_by=pl.lit(" ".join(mapped) or None, pl.String),
    ).select(pl.col(name).cast(kind) for name, kind in COUNTS.items())
