"""Chooses the files that can share a table, and fills it."""

import tempfile
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import duckdb
import polars as pl

from empath_audit import sql
from empath_audit.errors import EmpathError
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.formats import view
from empath_audit.ingest.formats.header import among
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.paths import ends_line
from empath_audit.ingest.staging.joint import gating
from empath_audit.ingest.staging.joint.alike import MOST_BYTES, SmallFile, examine, read_together, rows_before
from empath_audit.ingest.staging.partitions import with_partition
from empath_audit.ingest.staging.reader import SourceReader, has_changed
from empath_audit.ingest.staging.staged import Staged
from empath_audit.ingest.staging.stubs import stub_doubts
from empath_audit.text import fold_name

_MOST_FILES, _MOST_ROWS = 256, 1_000_000  # of one table


def in_batches(parts: Iterable[Part], fewest: int = 1) -> Iterator[list[Part]]:
    """Fetched parts in order: many small ones at a time, or `fewest` large ones."""
    batch: list[Part] = []
    size = 0
    for part in parts:
        batch.append(part)
        with suppress(OSError):  # which reading it will report
            size += part.path.stat().st_size if part.path else 0
        if len(batch) == _MOST_FILES or (len(batch) >= fewest and size > 16 * MOST_BYTES):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def stage_together(reader: SourceReader, parts: Sequence[Part]) -> dict[str, Staged]:
    """By label, those of the parts that need not be staged alone.

    A user's query or suite may speak of a file as a whole, so it always sees one.
    """
    by_file = reader.query or reader.suite or reader.source.records
    if by_file or len(parts) < gating.FEWEST or among(reader.expected)("_position"):
        return {}
    groups: dict[Hashable, list[SmallFile]] = defaultdict(list)
    with tempfile.TemporaryDirectory(dir=reader.scratch) as folder:
        request = view.Request(reader.con, "_log", "", reader.expected, True, reader.options, Path(folder))
        for part in parts:
            if not part.cursor and (file := examine(request, part)) and (likeness := _likeness(reader, file)):
                groups[likeness].append(file)
        return {item.source: item for files in groups.values() for item in _in_halves(reader, request, files)}


def _likeness(reader: SourceReader, file: SmallFile) -> Hashable:
    """None where a file's own values decide which columns it has: with nested paths, or a folder's name twice."""
    is_column, keys = among(file.header), [key for key, _ in file.part.partition]
    nested = any("." in name and not is_column(name) for name in reader.expected)
    if nested or len(set(map(fold_name, keys))) < len(keys):
        return None
    # Such a column is compared with its folder.
    compared = [value for key, value in file.part.partition if is_column(key) and among(reader.expected)(key)]
    return file.format, file.header, file.layout, tuple(keys), tuple(compared)


def _in_halves(reader: SourceReader, request: view.Request, files: Sequence[SmallFile]) -> list[Staged]:
    """One file can spoil the scan of all, so each half then has another try."""
    if len(files) < gating.FEWEST:
        return []
    if sum(file.rows for file in files) <= _MOST_ROWS:
        with suppress(EmpathError, duckdb.Error, OSError):
            if (read := read_together(request, files)) and (table := _joint_table(request, read, files)):
                whole = {at: file for at, file in enumerate(files) if not _may_be_cut(request, read, at, file)}
                staged = list(gating.gate_files(reader, table, whole))
                # A file that changed may have shifted the rows of the others.
                if not any(has_changed(file.part) for file in files):
                    return staged
    half = len(files) // 2
    return _in_halves(reader, request, files[:half]) + _in_halves(reader, request, files[half:])


def _joint_table(request: view.Request, read: SourceTable, files: Sequence[SmallFile]) -> SourceTable | None:
    """Fills `_joint`, where `_position` tells the file and the row."""
    table = with_partition(request.con, read, files[0].part.partition, "", request.expected)
    if table.warnings or table.ambiguous:
        return None
    added = [name for name in table.columns if name not in read.columns]
    folders = {f"folder{at}": [dict(file.part.partition)[key] for file in files] for at, key in enumerate(added)}
    places = pl.DataFrame({"member": range(len(files)), "before": rows_before(files)})
    sql.store(request.con, "_files", places.hstack([pl.Series(*own, dtype=pl.String) for own in folders.items()]))
    sql.execute(request.con, "ingest/staging/joint/table", log=read.name, columns=read.columns, added=added)
    view.release(request.con, read.name)
    return table


def _may_be_cut(request: view.Request, read: SourceTable, member: int, file: SmallFile) -> bool:
    path = file.part.path
    assert path
    if not file.dialect or ends_line(path, path.stat().st_size):
        return False
    sql.execute(request.con, "ingest/staging/joint/alike", members=[member])
    own = replace(read, name="_alike", rows=file.rows, lines=file.lines)
    return any(stub_doubts(request.con, own, "", path, request.expected))
