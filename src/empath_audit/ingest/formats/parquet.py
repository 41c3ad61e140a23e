"""Parquet, read in place."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.formats import view
from empath_audit.ingest.formats.limits import check_columns
from empath_audit.ingest.formats.table import SourceTable

_MICROSECONDS = {"s": 1_000_000, "ms": 1_000, "us": 1, "ns": 0.001}


def read(request: view.Request, path: Path) -> SourceTable:
    try:
        with path.open("rb") as handle, pq.ParquetFile(handle) as file:
            schema, rows = file.schema_arrow, file.metadata.num_rows
    except pa.ArrowException:
        raise DataError(f"{request.label} is not a whole Parquet file. Copy or export it again.") from None
    return read_alike(request, [path], schema, rows)


def read_alike(
    request: view.Request, paths: Sequence[Path], schema: pa.Schema, rows: int, before: Sequence[int] = ()
) -> SourceTable:
    """For several files, `before` counts the rows ahead of each, so that `_row` runs on."""
    header = schema.names
    if not header:
        return view.empty(request)
    check_columns(len(header), request.label)
    shadowed = "file_row_number" in map(str.lower, header)
    durations = {at: _MICROSECONDS[kind.unit] for at, kind in enumerate(schema.types) if pa.types.is_duration(kind)}
    shape = {"width": len(header), "shadowed": shadowed, "durations": durations, "before": list(before)}
    source = sql.render("ingest/formats/parquet", paths=list(map(sql.literal_path, paths)), **shape)
    return view.create_typed_view(request, source, header, rows=rows)
