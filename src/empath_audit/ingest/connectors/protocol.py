"""What a connector declares. The rest of the pipeline sees only the files that it brings."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from empath_audit.ingest.partitions import Partition
from empath_audit.settings.sources import Source


class TransientError(Exception):
    """A fault that is worth a retry. Its text is the cause, in our own words."""


@dataclass(frozen=True)
class Part:
    """A file, an object or a batch of a table: what is loaded, or blocked, as a whole."""

    label: str  # its lasting identity, which starts with `scheme:`. Its extension gives a download's format
    stamp: str  # changes whenever its content may have
    handle: Any = field(default=None, repr=False)  # whatever its connector needs to fetch it
    path: Path | None = None  # where it lies, if it needs no download
    named: bool = True  # false where a folder or a glob brought it
    is_copy: bool = False  # `path` is in the scratch folder
    sha256: str = ""  # filled in when it is fetched
    partition: Partition = ()  # the columns that its folders stand for
    in_table: bool = False  # a table's log lists it, so it is Parquet once fetched, and never a second copy of a file
    cursor: str | None = None  # of a batch: the column that orders it,
    rows: int = 0  # its rows,
    span: int = 0  # and the rows that its share of bad ones is taken over

    def discard(self) -> None:
        if self.path and self.is_copy:
            self.path.unlink()


class Connector:
    """Reads a source's `path`. Each call is made again after a transient error."""

    scheme = ""  # it takes the paths that start with `scheme://`
    #: Rows that leave a part are kept in the audit; or kept unless they have moved to another part; or deleted.
    missing_rows: Literal["kept", "moved", "deleted"] = "kept"

    def list_parts(self, path: str, base: Path) -> Iterable[Part]:
        """Every part that is there now. Only those with a new stamp are fetched."""
        raise NotImplementedError

    def fetch(self, part: Part) -> Iterable[bytes]:
        """The content of a part that has no `path`."""
        raise NotImplementedError

    def save(self, part: Part, target: Path | None) -> str:
        """Fetch it, into `target` if there is one. Returns the SHA-256 of the content."""
        content = hashlib.sha256()
        with (target or Path(os.devnull)).open("wb") as copy:
            for chunk in self.fetch(part):
                copy.write(chunk)
                content.update(chunk)
        return content.hexdigest()

    def explain(self, error: Exception, place: str) -> Exception | None:
        """A driver's error as a TransientError or a DataError, never in its own words, which can quote a secret."""
        return None


@dataclass(frozen=True)
class Settled:
    """The first batches of a table, which tonight need not be compared with it."""

    series: str
    batches: int
    rows: int


@dataclass(frozen=True)
class TableRequest:
    source: Source
    place: str  # what messages call the source
    columns: Collection[str] | None  # those that are needed, or None for all
    cuts: Mapping[str, Sequence[str]]  # those stored so far, by series
    wanted: Callable[[Part], bool]
    secret: bytes = field(repr=False)
    scratch: Path
    base: Path  # where a relative path starts
    memory: str | None = None
    settled: Settled | None = None  # a connector is free to compare them all the same


@dataclass(frozen=True)
class BatchedTable:
    name: str  # labels are this, '#' and the batch's number
    columns: Sequence[str]
    series: str  # a fingerprint of the table and cursor that the cuts belong to
    cuts: Sequence[str]  # the last cursor value of each batch
    batches: Sequence[Part]  # those with rows
    warnings: Sequence[str] = ()  # what holds for the table as it is now, whether or not a batch has changed
    can_skip: bool = False  # the server can be asked for the rows past a cut
    skipped: int = 0  # batches 1 to this were not looked at, so `batches` says nothing of them

    @property
    def skipped_labels(self) -> list[str]:
        return [f"{self.name}#{number}" for number in range(1, self.skipped + 1)]


class DatabaseConnector(Connector):
    """Reads a source's `url`, `table` and `cursor`. The first in the list that accepts the URL is used."""

    missing_rows = "moved"

    def accepts(self, url: str) -> bool:
        return url.startswith(f"{self.scheme}://")

    def list_batches(self, url: str, request: TableRequest) -> BatchedTable:
        """It also copies the wanted batches to the scratch folder, so that one snapshot serves for both."""
        raise NotImplementedError
