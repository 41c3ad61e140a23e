"""Rolls a table with one column per attribute up to the whole log, each attribute and each pair."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from empath_audit import sql
from empath_audit.metrics.counts import Slicing, Tally, slicings, strides
from empath_audit.metrics.design import Design

#: Fractions are summed as whole multiples of 1 / UNIT.
UNIT = float(2**50)

_ROWS_PER_QUERY = 4_000_000


def group_columns(design: Design) -> list[str]:
    return [f"g{index}" for index in range(len(design.attributes))]


def key_expression(design: Design, slicing: Slicing) -> str:
    """The SQL for a row's group key."""
    terms = [f"{column}::integer * {stride}" for column, stride in strides(design, slicing).items()]
    return " + ".join(terms) or "0::integer"


def key_expressions(design: Design) -> dict[int, str]:
    return {index: key_expression(design, slicing) for index, slicing in enumerate(slicings(design))}


def _batches(keys: Mapping[int, str], rows: int) -> Iterator[dict[int, str]]:
    """As many slicings at a time as keep a query over `rows` rows small."""
    items = list(keys.items())
    size = max(1, _ROWS_PER_QUERY // max(rows, 1))
    for start in range(0, len(items), size):
        yield dict(items[start : start + size])


def roll_up(
    con: sql.Connection,
    keys: Mapping[int, str],
    source: str,
    *,
    by: Sequence[str],
    counts: Sequence[str] = ("n",),
    fixed_point: Sequence[str] = (),
) -> pl.DataFrame:
    params = {"unit": UNIT} if fixed_point else None
    return pl.concat(
        sql.select(
            con,
            "warehouse/counts/slices",
            params,
            source=source,
            keys=part,
            by=by,
            counts=counts,
            fixed_point=fixed_point,
        )
        for part in _batches(keys, sql.count(con, source))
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
    cells = roll_up(con, key_expressions(design), "count_cells", by=list(values))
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
