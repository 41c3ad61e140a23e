"""A PostgreSQL table as batches, each a range of its cursor column, which the pipeline treats as files.

No cursor value is ever safe: a transaction can commit after any delay, and an update need not move the cursor. So the
server checksums every batch, and only those that are new or have changed are sent.
"""

import hmac
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from empath_audit import progress
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.postgres import Session, session
from empath_audit.ingest.connectors.retries import with_retries
from empath_audit.settings.model import digest
from empath_audit.settings.sources import Source
from empath_audit.sql import quote_name
from empath_audit.text import fold_name

BATCH_ROWS = 100_000
LABEL_PREFIX = "postgresql:"

_TIMES = ("date", "timestamp without time zone", "timestamp with time zone")
_NUMBERS = ("smallint", "integer", "bigint", "numeric")
_FRACTIONS = {
    "numeric": "trim_scale({})",
    "money": "trim_scale({}::numeric)",
    "interval": "trim_scale(extract(epoch from {})::numeric)",
    "real": "{}",
    "double precision": "{}",
}


@dataclass(frozen=True)
class Batch:
    label: str
    number: int  # 0 holds the rows with no cursor value
    rows: int
    span: int  # its rows and those after it, up to a full batch
    stamp: str  # a keyed hash of its rows
    path: Path  # where its copy is, if it was asked for


@dataclass(frozen=True)
class Survey:
    name: str  # labels are this, '#' and the batch's number
    columns: tuple[str, ...]
    cursor: str
    series: str  # a fingerprint of the table and cursor that the cuts belong to
    cuts: tuple[str, ...]  # the last cursor value of each batch
    batches: tuple[Batch, ...]  # those with rows


@dataclass(frozen=True)
class TableReader:
    source: Source
    place: str
    columns: Collection[str] | None  # those that are needed, or None for all
    secret: bytes

    def read(self, cuts: Mapping[str, Sequence[str]], wanted: Callable[[Batch], bool], folder: Path) -> Survey:
        """Continue from the stored `cuts` of each series, and copy the `wanted` batches into `folder`."""

        def attempt() -> Survey:
            assert self.source.url
            with session(self.source.url, self.place) as database:
                return self._read(database, cuts, wanted, folder)

        return with_retries(self.place, attempt)

    def _read(
        self, database: Session, stored: Mapping[str, Sequence[str]], wanted: Callable[[Batch], bool], folder: Path
    ) -> Survey:
        table, types = self._describe(database)
        cursor = self._cursor(table, types)
        needed = set(map(fold_name, types if self.columns is None else [*self.columns, cursor]))
        kept = [name for name in types if fold_name(name) in needed]
        series = digest([table, cursor, types[cursor]])
        shape = {"table": table, "cursor": cursor, "type": types[cursor], "kept": kept}
        cuts = list(stored.get(series, ()))
        later = database.rows("cuts", **shape, cuts=cuts, size=BATCH_ROWS, timed=types[cursor] in _TIMES)
        cuts += [cut for (cut,) in later]
        progress.say(f"Looking for changes in {table}")
        batches = []
        checksums = database.rows("checksums", **shape, cuts=cuts)
        remaining = sum(rows for _, rows, _ in checksums)
        for number, rows, checksum in checksums:
            content = digest([series, [(name, types[name]) for name in kept], rows, checksum])
            stamp = hmac.digest(self.secret, content.encode(), "sha256").hex()
            label, span = f"{LABEL_PREFIX}{table}#{number}", min(remaining, BATCH_ROWS)
            batches.append(Batch(label, number, rows, span, stamp, folder / f"{stamp}.parquet"))
            remaining -= rows
        # Other columns come blank, so that a message can still suggest one for a misspelt name.
        cells = {name: self._text(name, type_) if name in kept else "null::text" for name, type_ in types.items()}
        for batch in filter(wanted, batches):
            progress.say(f"Fetching {batch.label}")
            _write(database.stream("batch", **shape, cuts=cuts, cells=cells, number=batch.number), batch)
        return Survey(LABEL_PREFIX + table, tuple(types), cursor, series, tuple(cuts), tuple(batches))

    def _describe(self, database: Session) -> tuple[str, dict[str, str]]:
        """The table's full name, quoted for SQL, and its columns' types."""
        columns = database.rows("columns", table=self.source.table)
        if not columns:
            raise SettingsError(
                f"{self.place}.table: the database has no table or view {self.source.table}. Name its schema too, and "
                "put double quotes round a name with capitals or spaces, as in 'audit.\"Loan Log\"'."
            )
        return columns[0][0], {name: type_ for _, name, type_ in columns}

    def _cursor(self, table: str, types: Mapping[str, str]) -> str:
        given = (self.source.cursor or "").strip('"')
        fitting = [name for name, type_ in types.items() if type_ in (*_TIMES, *_NUMBERS)]
        named = [name for name in fitting if fold_name(name) == fold_name(given)]
        if not named:
            raise SettingsError(
                f"{self.place}.cursor: {table} has no column '{given}' that is a date, a timestamp, an integer or a "
                f"numeric. {'Choose from: ' + ', '.join(fitting) if fitting else 'Add one, or a view that has one'}."
            )
        return given if given in named else named[0]

    def _text(self, name: str, type_: str) -> str:
        """The server spells every value, so no type is rounded or unknown on the way."""
        cell = f"t.{quote_name(name)}"
        if type_ not in _FRACTIONS:
            return f"{cell}::text"
        return f"replace({_FRACTIONS[type_].format(cell)}::text, '.', '{self.source.decimal or '.'}')"


def _write(reader: Any, batch: Batch) -> None:
    import pyarrow.parquet as pq

    rows = 0
    with batch.path.open("wb") as file, pq.ParquetWriter(file, reader.schema) as writer:
        for part in reader:
            writer.write_batch(part)
            rows += part.num_rows
    if rows != batch.rows:
        raise DataError(
            f"{batch.label}: the server counted {batch.rows:,} rows and sent {rows:,}. If it is a view, make sure that "
            "it gives the same rows each time."
        )
