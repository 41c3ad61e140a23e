"""Rolls a table with one column per attribute up to the whole log, each attribute and each pair."""

from collections.abc import Mapping, Sequence

import polars as pl

from empath_audit import sql
from empath_audit.metrics.counts import Tally, slicings, strides
from empath_audit.metrics.design import Design

#: Fractions are summed as whole multiples of 1 / UNIT.
UNIT = float(2**50)

_ROWS_PER_QUERY = 4_000_000


def group_columns(design: Design) -> list[str]:
    return [f"g{index}" for index in range(len(design.attributes))]


def roll_up(
    con: sql.Connection,
    design: Design,
    source: str,
    *,
    by: Sequence[str],
    counts: Sequence[str] = ("n",),
    fixed_point: Sequence[str] = (),
    pairs: bool = True,
) -> pl.DataFrame:
    wanted = list(enumerate(strides(design, slicing) for slicing in slicings(design) if pairs or len(slicing) < 2))
    at_once = max(1, _ROWS_PER_QUERY // max(sql.count(con, source), 1))
    params = {"unit": UNIT} if fixed_point else None
    shape = {"source": source, "by": by, "counts": counts, "fixed_point": fixed_point}
    return pl.concat(
        sql.select(con, "warehouse/counts/slices", params, slicings=wanted[start : start + at_once], **shape)
        for start in range(0, len(wanted), at_once)
    )


def tally(
    con: sql.Connection,
    design: Design,
    source: str,
    values: Mapping[str, str],
    clusters: Sequence[str] = (),
    params: Mapping[str, float] | None = None,
) -> Tally:
    """Count the rows of `source` by `values` (a name and its SQL each), and by each kind of cluster."""
    groups = group_columns(design)
    sql.execute(con, "warehouse/counts/cells", params, source=source, groups=groups, values=values)
    cells = roll_up(con, design, "count_cells", by=list(values))
    # Profiles stay unsorted: their counts are only ever added as integers or placed in a sorted sparse matrix.
    profiles = {
        cluster: sql.select(
            con, "warehouse/counts/profiles", params, source=source, cluster=cluster, groups=groups, values=values
        )
        for cluster in clusters
    }
    return Tally(tuple(values), cells, profiles)


def regroup(counted: Tally, **columns: pl.Expr) -> Tally:
    """The same rows and clusters, counted by fewer or coarser columns."""

    def add_up(table: pl.DataFrame) -> pl.DataFrame:
        coarser = table.select(pl.exclude(counted.columns), **columns)
        return coarser.group_by(pl.exclude("n")).agg(pl.sum("n"))

    profiles = {cluster: add_up(table) for cluster, table in counted.profiles.items()}
    return Tally(tuple(columns), add_up(counted.cells).sort("slicing", "key", *columns), profiles)
