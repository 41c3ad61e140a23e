"""What table formats share: a folder whose own log says which of its files, and which of their rows, are current."""

import hashlib
import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa

from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.protocol import Connector, Part
from empath_audit.ingest.connectors.stores import Reach, Store
from empath_audit.ingest.paths import sha256_of


@dataclass(frozen=True)
class TableFolder:
    """Every byte of a table comes through its store, so a format's library opens no connection of its own."""

    store: Store
    reach: Reach
    root: str  # its address
    named: str | None = None  # the file of its log that the path names, if it does

    @property
    def label(self) -> str:
        return self.reach.label(self.root)

    def locate(self, url: str) -> str:
        if not (address := self.reach.locate(url)):
            raise DataError(f"{self.label}: the table has files on other storage, which are not read. Copy the table.")
        return address

    def copy(self, address: str, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        with self.reach.filesystem().open_input_file(address) as source, target.open("wb") as copy:
            copy.writelines(iter(lambda: source.read(16 << 20), b""))


@dataclass(frozen=True)
class TableFile:
    address: str
    version: object  # all that decides its rows: its size, its deletes and the table's schema
    #: Its current rows under the table's current schema, in order, given an empty folder to work in.
    read: Callable[[Path], Iterable[pa.RecordBatch]]


@dataclass(frozen=True)
class TableSnapshot:
    columns: Sequence[str]
    files: Sequence[TableFile]


class TableFormat(Connector):
    """A part is one data file, labelled `scheme:` and its path. Its current rows are fetched as Parquet."""

    missing_rows = "deleted"
    title: str
    library: str  # installed by the extra that is named as the scheme
    log: str  # a folder is such a table if it has a folder of this name,
    signature = ""  # and, if this is given, a file in that whose name this expression matches

    def snapshot(self, table: TableFolder) -> TableSnapshot:
        raise NotImplementedError

    def is_at(self, reach: Reach, folder: str) -> bool:
        names = reach.names_in(f"{folder}/{self.log}")
        return names is not None and bool(
            not self.signature or any(re.fullmatch(self.signature, name) for name in names)
        )

    def require(self, table: TableFolder) -> None:
        if not find_spec(self.library):
            raise SettingsError(
                f"{table.label} is {self.title} table, which needs the `{self.scheme}` extra. Install "
                f"empath-audit[{self.scheme}]. Its files are not read one by one, since they can hold deleted rows."
            )

    def part(self, table: TableFolder, file: TableFile) -> Part:
        stamp = hashlib.sha256(repr(file.version).encode()).hexdigest()
        return Part(f"{self.scheme}:{table.reach.label(file.address)}", stamp, (table, file), in_table=True)

    def save(self, part: Part, target: Path | None) -> str:
        table, file = part.handle
        with tempfile.TemporaryDirectory(dir=target and target.parent) as folder:
            target = target or Path(folder, "rows.parquet")
            try:
                _write(file.read(Path(folder)), target)
            except Exception as error:
                raise self.fault(table, error, part.label) from None
            return sha256_of(part.label, target)

    def fault(self, table: TableFolder, error: Exception, place: str) -> Exception:
        """A library's own text can quote a row, so only the kind of its error is passed on."""
        if isinstance(error, DataError | SettingsError):
            return error
        if isinstance(error, FileNotFoundError):
            return DataError(f"{place}: a file of the table's current snapshot is missing. Restore it, or run again.")
        return table.store.explain(error, place) or DataError(
            f"{place} cannot be read as {self.title} table ({type(error).__name__}). Check that its files are whole "
            f"and may be read, and that {self.library} reads it. Otherwise export it to Parquet."
        )


def _write(batches: Iterable[pa.RecordBatch], target: Path) -> None:
    """A file with no rows left is written as no bytes."""
    import pyarrow.parquet as pq

    batches = iter(batches)
    with target.open("wb") as file:
        if (first := next(batches, None)) is not None:
            with pq.ParquetWriter(file, first.schema, store_schema=False) as writer:
                writer.write_batch(first)
                for batch in batches:
                    writer.write_batch(batch.cast(first.schema))


class Hudi(TableFormat):
    """Known only so that its files, which hold earlier versions of rows, are not read."""

    scheme, log = "hudi", ".hoodie"

    def require(self, table: TableFolder) -> None:
        raise SettingsError(f"{table.label} is a Hudi table, which is not read. Export its snapshot to Parquet.")
