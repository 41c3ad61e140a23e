"""Sorts the files that a path reaches: logs, the files of tables, markers, and those that are named as not read."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path, PurePosixPath

from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.connectors.retries import with_retries
from empath_audit.ingest.connectors.stores import Reach, Store
from empath_audit.ingest.connectors.tables import TableFolder, TableFormat, TableSnapshot
from empath_audit.ingest.formats.registry import FORMATS, format_of, stem_of, suffix_of, titles
from empath_audit.ingest.partitions import partition_of
from empath_audit.ingest.paths import natural_key
from empath_audit.prose import counted, listed

#: What jobs, Office and file managers leave beside the data.
_MARKER = re.compile(
    r"_(SUCCESS|(common_)?metadata|(started|committed)_\w+)|~\$.*|.*(\.crc|_\$folder\$)|Thumbs\.db|desktop\.ini"
)
_JOB_FOLDERS = {"_temporary", "_spark_metadata", "_checkpoint", "_checkpoints", "__pycache__", "__MACOSX"}
#: Extensions of a table's data, deletes and indexes.
_OF_TABLES = {"", ".parquet", ".pq", ".orc", ".avro", ".bin", ".puffin", ".crc"}


@dataclass(frozen=True)
class FoundTable:
    format: TableFormat
    folder: TableFolder
    columns: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.folder.label

    @property
    def prefix(self) -> str:
        """Of its parts' labels."""
        return f"{self.format.scheme}:{self.name}/".replace(":./", ":")

    def owns(self, address: str) -> bool:
        """Whether a file is the table's, current or not, and so is never read by itself."""
        inside = address.removeprefix(f"{self.folder.root}/")
        return inside != address and (
            bool(re.match(rf"(_[^/=]*|{self.format.log})/", inside)) or PurePosixPath(inside).suffix in _OF_TABLES
        )


@dataclass
class Listing:
    parts: list[Part] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tables: list[FoundTable] = field(default_factory=list)
    reaches: list[Reach] = field(default_factory=list)
    #: Labels of what is there and is not read: files, and folders that are skipped.
    unread: set[str] = field(default_factory=set)
    skipped: set[str] = field(default_factory=set)

    def disowns(self, label: str) -> bool:
        """Whether a file that is not listed never was a log. Unlike a deleted log's, its rows must leave the audit.

        A skipped folder that is not a job's own, such as `_archive`, may well hold logs.
        """
        return (
            any(
                (reach.covers(address) and _is_of_job(reach.skipped_folder(address) or ""))
                or any(one.owns(address) for one in self.tables)
                for reach in self.reaches
                if (address := reach.address(label))
            )
            or label in self.unread
        )

    def refuse_if_table_lost(self, label: str) -> None:
        """Call it for a table's part that has left. A disk that is not mounted must not pass for a deletion."""
        for reach in self.reaches:
            address = reach.address(label.partition(":")[2])
            if address and reach.covers(address) and not any(one.owns(address) for one in self.tables):
                raise DataError(
                    f"The table that held {label} is no longer there, or has lost its log. Put it back, or change the "
                    "source's path so that it leaves the table out. Published reports are unchanged."
                )

    def name_unread(self) -> None:
        read = {part.label for part in self.parts}
        self.unread -= read
        if unread := sorted(self.unread, key=natural_key):
            self.warnings.append(
                f"Not read, though in a source's folder: {listed(unread, most=10)}. A log must be {titles()}, and lie "
                "outside any table. Move what is no log, or narrow `path` with a glob."
            )
        if skipped := [one for one in sorted(self.skipped) if not any(label.startswith(f"{one}/") for label in read)]:
            self.warnings.append(
                f"Not read, since a folder whose name begins with _ is skipped: {listed(skipped, most=10)}. To read "
                "one, add it to `path`."
            )

    def leave_out_copies(self) -> None:
        """`log.json` or `log.sav` beside `log.csv` is the same table again, or its codebook. Call it last."""
        usual = {stem_of(part.label) for part in self.parts if not format_of(Path(part.label)).incidental}
        copies = [
            part.label
            for part in self.parts
            if not part.named and format_of(Path(part.label)).incidental and stem_of(part.label) in usual
        ]
        if copies:
            self.unread.update(copies)
            self.parts = [part for part in self.parts if part.label not in self.unread]
            self.warnings.append(
                f"Not read, since a file of the same name in another format is: {listed(copies, most=10)}. If one "
                "holds further rows, rename it. If not, move it, or narrow `path` with a glob."
            )


def sort_out(
    listing: Listing, store: Store, reach: Reach, formats: Sequence[TableFormat], is_own: Callable[[Path], bool]
) -> None:
    """Add what a path reaches to the listing. `is_own` tells the project's settings and outputs."""

    @cache
    def table_at(folder: str) -> FoundTable | None:
        if not folder:
            return None
        format_ = next(
            (one for one in formats if with_retries(store, reach.label(folder), partial(one.is_at, reach, folder))),
            None,
        )
        return FoundTable(format_, TableFolder(store, reach, folder)) if format_ else table_at(_parent(folder))

    by_name = reach.names == "file"
    tables = {table.folder.root: table} if not reach.files and (table := table_at(reach.root)) else {}
    for address, part in reach.files.items():
        name, table = address.rpartition("/")[2], table_at(_parent(address))
        if name.startswith("~$") or (not by_name and (_MARKER.fullmatch(name) or (part.path and is_own(part.path)))):
            continue
        if skipped := reach.skipped_folder(f"{table.folder.root}/" if table and table.owns(address) else address):
            if not _is_of_job(skipped):
                listing.skipped.add(reach.label(skipped))
        elif table and table.owns(address):
            if by_name and address == f"{table.folder.root}/{table.format.log}/{name}":
                table = replace(table, folder=replace(table.folder, named=name))
            tables[table.folder.root] = table
        elif reach.names == "folders" and (table or suffix_of(Path(name)) not in FORMATS):
            listing.unread.add(part.label)
        elif part.path and (linked := table_at(_parent(real := part.path.resolve().as_posix()))) and linked.owns(real):
            raise SettingsError(f"{part.label} is a link into the table {linked.name}. Give the table as the path.")
        else:
            listing.parts.append(replace(part, partition=partition_of(part.label)))
    for table in tables.values():
        listing.parts += _current_parts(listing, table)
    if closed := [reach.label(one) for one in reach.closed_folders() if not reach.skipped_folder(f"{one}/")]:
        listing.warnings.append(
            f"Not read, since this user may not list them: {listed(closed, most=10)}. Grant access."
        )
    listing.reaches.append(reach)


def _is_of_job(folder: str) -> bool:
    return PurePosixPath(folder).name in _JOB_FOLDERS


def _parent(address: str) -> str:
    return address.rpartition("/")[0]


def _current_parts(listing: Listing, table: FoundTable) -> Iterator[Part]:
    """Those of the snapshot's files that the path matches."""
    format_, folder = table.format, table.folder

    def take() -> TableSnapshot:
        try:
            return format_.snapshot(folder)
        except Exception as error:
            raise format_.fault(folder, error, table.name) from None

    format_.require(folder)
    snapshot = with_retries(format_, table.name, take)
    partition = partition_of(f"{table.name}/")
    listing.tables.append(replace(table, columns=[*snapshot.columns, *dict(partition)]))
    whole = folder.named or folder.reach.covers(f"{folder.root}/any/file")
    files = [file for file in snapshot.files if whole or folder.reach.covers(file.address)]
    if left := len(snapshot.files) - len(files):
        listing.warnings.append(
            f"{table.name} is {format_.title} table, and a path reaches only part of it: it leaves out {left:,} of "
            f"{counted(len(snapshot.files), 'current file')}. Give the table as `path`, and choose rows with `query`."
        )
    return (replace(format_.part(folder, file), partition=partition) for file in files)
