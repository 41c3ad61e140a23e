"""Reads a Polars, pandas or Arrow table as a view, without copying what Arrow can share."""

import json
import sys
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.formats import nested, view
from empath_audit.ingest.formats.table import ReadOptions, SourceTable


def read_frame(
    con: sql.Connection,
    frame: Any,
    *,
    name: str,
    label: str,
    expected: Collection[str],
    only: bool,
    decimal: str | None = None,
    records: str | None = None,
) -> SourceTable:
    """Create or replace the temporary view `name`, as `read_file` does for a file."""
    request = view.Request(con, name, label, expected, only, ReadOptions(decimal=decimal, records=records))
    view.release(con, name)
    header, columns, rows = _parts(frame, label)
    kept = sorted(at for positions in request.columns(header).values() for at in positions)
    arrays = {f"c{at}": _readable(_to_arrow(columns[at])) for at in kept}
    source = view.register(request, pa.table({**arrays, "_row": np.arange(1, rows + 1)}))
    return nested.flatten(request, view.create_typed_view(request, source, header, rows=rows))


def _parts(frame: Any, label: str) -> tuple[list[str], Sequence[Any], int]:
    """A frame's column names, its columns and its number of rows."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        return frame.columns, frame.get_columns(), frame.height
    pandas = sys.modules.get("pandas")  # slow to import, and loaded already if the frame is its
    if pandas and isinstance(frame, pandas.DataFrame):
        index = [level for level in frame.index.names if level is not None and level not in frame.columns]
        columns = [*(frame.index.get_level_values(level) for level in index), *(column for _, column in frame.items())]
        names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in (*index, *frame)]
        return names, columns, len(frame)
    if hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "dtype"):
        table = pa.table(frame)
        return table.column_names, table.columns, table.num_rows
    raise DataError(
        f"{label}: expected a path, or a Polars, pandas or Arrow table, but got a value of type {type(frame).__name__}."
    )


def _to_arrow(column: Any) -> Any:
    if isinstance(column, pa.ChunkedArray):
        return column
    if isinstance(column, pl.Series):
        if column.dtype == pl.Object:
            return pa.array(map(_text, column), pa.large_string())
        return (column.cast(pl.String) if column.dtype in (pl.Int128, pl.UInt128) else column).to_arrow()
    import pandas as pd

    values = column.dtype.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    # Arrow would coerce mixed objects to one type, and has no plain form of periods, intervals or sparse arrays.
    mixed = values.dtype.kind in "Oc" and pd.api.types.infer_dtype(values) != "string"
    if mixed or isinstance(values.dtype, pd.PeriodDtype | pd.IntervalDtype | pd.SparseDtype):
        cells = zip(column, column.isna(), strict=True)
        return pa.array((None if absent else _text(value) for value, absent in cells), pa.large_string())
    return pa.array(column, from_pandas=True)


def _readable(array: Any) -> Any:
    """The array in a type that DuckDB takes for what it is."""
    if pa.types.is_null(array.type):
        return array.cast(pa.string())
    if pa.types.is_float16(array.type):
        return array.cast(pa.float32())
    return array.cast(pa.string()) if pa.types.is_decimal256(array.type) else array


def _plain(value: Any) -> Any:
    """pandas holds the lists of a Parquet file as arrays."""
    return value.tolist() if isinstance(value, np.ndarray | np.number | np.bool_) else str(value)


def _text(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    if isinstance(value, dict | list | np.ndarray):
        return json.dumps(value, default=_plain, ensure_ascii=False, separators=(",", ":"))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
