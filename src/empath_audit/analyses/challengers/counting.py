"""Counts each challenger's cases beside the model's, into the table that is published for `verify`."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.analyses.seam import Counting
from empath_audit.metrics.counts import WEIGHT_SUMS, Tally
from empath_audit.metrics.design import CHALLENGER_PREFIX, UNKNOWN
from empath_audit.metrics.reference import reference_of
from empath_audit.metrics.selection import depends_on_decision, observe
from empath_audit.metrics.slices import Cells, Groups, all_groups, column
from empath_audit.warehouse.counts.slicing import group_columns, tally

#: Besides -1 for none: a challenger's value that cannot be used, and the outcome of a case too young to have one.
FAULTY = YOUNG = -2
#: Indexes into the classes. `at_same_rate` is the challenger's decision when it is cut at the model's rate.
VARIABLES = ("model", "challenger", "at_same_rate", "outcome")
CHALLENGER_COUNTS = pl.Schema(
    {
        **dict.fromkeys(("subject", "attribute", "group"), pl.String),
        "is_reference": pl.Boolean,
        "selective": pl.Boolean,  # whether having an outcome depends on a decision
        **dict.fromkeys((*VARIABLES, "n"), pl.Int64),
    }
)


def count_challengers(window: Counting) -> pl.DataFrame | None:
    design, counts = window.design, window.counts
    if not (design.challengers and counts.judgements):
        return None
    slicings = all_groups(design, counts.decisions.cells)
    singles = slicings[1 : len(design.attributes) + 1]
    references = {groups.attribute: reference_of(design, counts, groups).name for groups in singles}
    selection = observe(design, counts.decisions, counts.funnel).selection
    tables = []
    for index, name in enumerate(design.challengers):
        counted = _tally(window, index)
        selective = selection not in (None, "incomplete") or (not design.labelled and _follows_a_decision(counted))
        for groups in slicings:
            rows, places = groups.select(counted.cells)
            group = pl.Series(groups.names, dtype=pl.String).gather(places)
            rows = rows.with_columns(
                subject=pl.lit(CHALLENGER_PREFIX + name),
                attribute=pl.lit(groups.attribute, pl.String),
                group=group,
                is_reference=(pl.lit(group) == pl.lit(references.get(groups.attribute), pl.String)).fill_null(False),
                selective=selective,
            )
            tables.append(rows.select(*CHALLENGER_COUNTS, *(WEIGHT_SUMS if design.weighted else ())))
    return pl.concat(tables).cast(dict(CHALLENGER_COUNTS))  # type: ignore[arg-type]


def _tally(window: Counting, index: int) -> Tally:
    """Each case counts once, and no reviewer has a part in either decision, so nothing is clustered."""
    con, design, macros = window.con, window.design, sql.macros("challengers/macros")
    repeat, cut = design.cases_repeat, None
    sql.execute(
        con, "challengers/cases", column=f"challenger_{index}", groups=group_columns(design), cases_repeat=repeat
    )
    try:
        if design.attributes and design.favourables and design.positive is not None and len(design.classes) == 2:
            cuts = sql.select(con, "challengers/same_rate", {"positive": design.positive}, weighted=design.weighted)
            cut = next(iter(cuts["score"]), None)
        values = "model", macros.decision(FAULTY), macros.at_cut(cut, design.positive), macros.outcome(YOUNG)
        return tally(con, design, "challenged_cases", dict(zip(VARIABLES, values, strict=True)))
    finally:
        sql.execute(con, "challengers/clean_up", cases_repeat=repeat)


def _follows_a_decision(counted: Tally) -> bool:
    """Whether having an outcome does. The audit looks for that only in people's decisions."""
    cells = counted.cells.filter(pl.col("outcome") != YOUNG, pl.min_horizontal("model", "challenger") >= 0, slicing=0)
    deciders = [column(cells, name) for name in ("model", "challenger")]
    return depends_on_decision(deciders, column(cells, "outcome") >= 0, column(cells, "n"))


def cells_of(table: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, Cells]]:
    """The rows of each challenger and attribute, and the same as cells."""
    for (_, attribute), rows in table.group_by("subject", "attribute", maintain_order=True):
        names = tuple(rows["group"].unique(maintain_order=True))
        known = np.array([UNKNOWN not in (name or "").split(" & ") for name in names])
        groups = Groups(0, attribute, names, np.arange(len(names)), known, {})
        yield rows, Cells(groups, Tally(VARIABLES, rows.with_columns(slicing=0, key=pl.col("group").rle_id())))
