"""`counts.csv`: the period's count tables, by name, from which every count-based figure follows."""

from collections.abc import Collection, Sequence

import polars as pl

from empath_audit.metrics.counts import AUTOMATIC, WEIGHT_SUMS, Counts, Tally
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
#: Stands in the column `human` where no person saw the case.
NO_PERSON = "(automatic)"

#: The name of a funnel's table among a result's own counts. Each stage, and the whole, is a `subject`.
STAGES = "stages"
STAGE_COUNTS = pl.Schema(
    {**dict.fromkeys(("subject", "attribute", "group", "decision", "outcome"), pl.String), "n": pl.Int64}
)


def file_of(name: str) -> str:
    """Where a bundle holds an analysis's own counts."""
    return f"counts-{name}.csv"


def count_table(design: Design, counts: Counts) -> pl.DataFrame:
    tallies = {"judgements": counts.decisions} | ({"cases": counts.model_decisions} if design.cases_repeat else {})
    slicings = all_groups(design, counts.decisions.cells)
    tables = []
    for unit, tally in tallies.items():
        mapped = [
            name for name in tally.columns if name in design.deciders or (name == "outcome" and design.has_outcome)
        ]
        table = _named(design, tally, slicings).with_columns(
            *(pl.lit(None, pl.String).alias(name) for name in VARIABLES if name not in mapped),
            unit=pl.lit(unit),
            split_by=pl.lit(" ".join(mapped) or None, pl.String),
        )
        tables.append(_as(COUNTS, table))
    return pl.concat(tables)


def stage_table(design: Design, counts: Counts) -> pl.DataFrame:
    slicings = all_groups(design, counts.decisions.cells)
    return pl.concat(
        _as(STAGE_COUNTS, _named(design, tally, slicings).with_columns(subject=pl.lit(subject)))
        for subject, tally in counts.funnel.items()
    )


def _as(schema: pl.Schema, table: pl.DataFrame) -> pl.DataFrame:
    return table.select(pl.col(name).cast(kind) for name, kind in with_weights(schema, table.columns).items())


def with_weights(schema: pl.Schema, columns: Collection[str]) -> pl.Schema:
    """The tables of a weighted sample end with each cell's sums of weights."""
    return pl.Schema({**schema, **{name: pl.Float64() for name in WEIGHT_SUMS if name in columns}})


def _named(design: Design, tally: Tally, slicings: Sequence[Groups]) -> pl.DataFrame:
    classes = dict(enumerate(design.classes)) | {AUTOMATIC: NO_PERSON}
    return pl.concat(
        rows.with_columns(
            pl.col(tally.columns).replace_strict(classes, default=None, return_dtype=pl.String),
            attribute=pl.lit(groups.attribute, pl.String),
            group=pl.Series(groups.names, dtype=pl.String).gather(places),
        )
        for groups in slicings
        for rows, places in [groups.select(tally.cells)]
    )
