"""Rolls a table with one column per attribute up to the whole log, each attribute and each pair."""

from collections.abc import Mapping, Sequence

import polars as pl

from empath_audit import sql
from empath_audit.metrics.counts import WEIGHT_SUMS, Tally, slicings, strides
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
    sums: Sequence[str] = (),
    pairs: bool = True,
) -> pl.DataFrame:
    """`fixed_point` columns hold multiples of 1 / UNIT. `sums` hold doubles, such as the macro `exact_sum` gives."""
    wanted = list(enumerate(strides(design, slicing) for slicing in slicings(design) if pairs or len(slicing) < 2))
    at_once = max(1, _ROWS_PER_QUERY // max(sql.count(con, source), 1))
    params = {"unit": UNIT} if fixed_point else None
    shape = {"source": source, "by": by, "counts": counts, "fixed_point": fixed_point, "sums": sums}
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
    """Count the rows of `source` by `values` (a name and its SQL each), and by each kind of cluster.

    Where the design is weighted, `source` needs the column `weight`, and each cell also has the sum of its rows'
    weights and of their squares. `Cells` and `Rate` then give weighted figures with no more ado. A query of your own
    gets the same two columns from the macro `weight_sums`, and any other weighted sum from `exact_sum`.
    """
    shape = {"source": source, "groups": group_columns(design), "values": values}
    sql.execute(con, "warehouse/counts/cells", params, weighted=design.weighted, **shape)
    cells = roll_up(con, design, "count_cells", by=list(values), sums=WEIGHT_SUMS if design.weighted else ())
    # Profiles stay unsorted: their counts are only ever added as integers or placed in a sorted sparse matrix.
    query = "warehouse/counts/weighted_profiles" if design.weighted else "warehouse/counts/profiles"
    profiles = {cluster: sql.select(con, query, params, cluster=cluster, **shape) for cluster in clusters}
    return Tally(tuple(values), cells, profiles)


def regroup(counted: Tally, **columns: pl.Expr) -> Tally:
    """The same rows and clusters, counted by fewer or coarser columns."""

    def add_up(table: pl.DataFrame) -> pl.DataFrame:
        coarser = table.select(pl.exclude(counted.columns), **columns)
        sums = [name for name in WEIGHT_SUMS if name in table.columns]
        # Doubles are added one by one from the smallest, which threads cannot change.
        in_order = (pl.col(name).sort().cum_sum().last() for name in sums)
        return coarser.group_by(pl.exclude("n", *sums), maintain_order=bool(sums)).agg(pl.sum("n"), *in_order)

    profiles = {cluster: add_up(table) for cluster, table in counted.profiles.items()}
    return Tally(tuple(columns), add_up(counted.cells).sort("slicing", "key", *columns), profiles)
