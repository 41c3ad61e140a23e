"""A database's table as batches, each a range of its cursor column, which the pipeline treats as files.

No cursor value is ever safe: a transaction can commit after any delay, and an update need not move the cursor. So every
batch is checksummed, and only those that are new or have changed are loaded. A request may name some as settled.
"""

import hmac
import uuid
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Protocol

from empath_audit import progress
from empath_audit.errors import DataError
from empath_audit.ingest.connectors.protocol import BatchedTable, Part, Settled, TableRequest
from empath_audit.settings.model import digest
from empath_audit.text import fold_name

BATCH_ROWS = 100_000


class DatabaseSnapshot(Protocol):
    """A table as it was at one moment. Batch n runs from just after cut n - 1 through cut n; 0 has no cursor value."""

    name: str
    columns: Sequence[str]
    cursor: str
    order: str  # how the cursor's values compare, such as their type
    layout: Sequence[Any]  # what a batch's content depends on besides its values
    warnings: list[str]
    can_skip: bool
    start: str | None  # from `window_start`, if it may lack the rows through that cut

    def cuts_after(self, cuts: Sequence[str], size: int) -> list[str]:
        """The last cursor value of each new batch."""

    def checksums(self, cuts: Sequence[str]) -> list[tuple[int, int, str]]:
        """The number, rows and checksum of each batch that has rows, in order."""

    def rows(self, cuts: Sequence[str], number: int) -> Any:
        """An Arrow reader of one batch, as text and in cursor order.

        Columns that are not needed come blank, so that a message can still suggest one for a misspelt name.
        """


def needed_columns(request: TableRequest, columns: Collection[str], cursor: str) -> list[str]:
    needed = set(map(fold_name, columns if request.columns is None else [*request.columns, cursor]))
    return [name for name in columns if fold_name(name) in needed]


def find_cursor(request: TableRequest, columns: Collection[str]) -> str | None:
    given = (request.source.cursor or "").strip('"`')
    named = [name for name in columns if fold_name(name) == fold_name(given)]
    return given if given in named else next(iter(named), None)


def window_start(request: TableRequest, table: str, cursor: str, order: str) -> str | None:
    """The last cut of the settled batches, if they were cut from this table in this order."""
    settled = request.settled
    if settled and settled.series == _series(table, cursor, order):
        return request.cuts[settled.series][settled.batches - 1]
    return None


def _series(table: str, cursor: str, order: str) -> str:
    return digest([table, cursor, order])


def cut_into_batches(scheme: str, table: DatabaseSnapshot, request: TableRequest) -> BatchedTable:
    series = _series(table.name, table.cursor, table.order)
    settled = request.settled if request.settled and table.start is not None else Settled(series, 0, 0)
    cuts = list(request.cuts.get(series, ()))
    cuts += table.cuts_after(cuts, BATCH_ROWS)
    progress.say(f"Looking for changes in {table.name}")
    checksums = [own for own in table.checksums(cuts) if not 0 < own[0] <= settled.batches]
    batches, remaining = [], sum(rows for _, rows, _ in checksums)
    for number, rows, checksum in checksums:
        stamp = hmac.digest(request.secret, digest([series, table.layout, rows, checksum]).encode(), "sha256").hex()
        label, path = f"{scheme}:{table.name}#{number}", request.scratch / f"{uuid.uuid4().hex}.parquet"
        span = min(remaining + (0 if number else settled.rows), BATCH_ROWS)  # its rows and those after it
        batch = Part(label, stamp, path=path, is_copy=True, sha256=stamp, cursor=table.cursor, rows=rows, span=span)
        batches.append(batch)
        remaining -= rows
        if request.wanted(batch):
            progress.say(f"Fetching {label}")
            _write(table.rows(cuts, number), batch, path)
    name = f"{scheme}:{table.name}"
    return BatchedTable(name, table.columns, series, cuts, batches, table.warnings, table.can_skip, settled.batches)


def _write(reader: Any, batch: Part, path: Path) -> None:
    import pyarrow.parquet as pq

    rows = 0
    with path.open("wb") as file, pq.ParquetWriter(file, reader.schema) as writer:
        for part in reader:
            writer.write_batch(part)
            rows += part.num_rows
    if rows != batch.rows:
        raise DataError(
            f"{batch.label}: the server counted {batch.rows:,} rows and sent {rows:,}. If it is a view, make sure that "
            "it gives the same rows each time."
        )
