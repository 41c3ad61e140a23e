"""Puts alike files through the parser and the gate as one table, and keeps the result of each file that is clean.

Each file makes its own inferences, and shares a statement only with those that infer the same.
"""

import tempfile
import uuid
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import duckdb
import polars as pl

from empath_audit import sql
from empath_audit.errors import EmpathError
from empath_audit.expectations import gate
from empath_audit.ingest.accounting import Rows
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.fields import stored_types
from empath_audit.ingest.formats import view
from empath_audit.ingest.formats.header import among
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.staging import checks, fit, multipliers, query
from empath_audit.ingest.staging.joint.alike import MOST_BYTES, SmallFile, examine, read_together, rows_before
from empath_audit.ingest.staging.joint.answers import AnswersByFile
from empath_audit.ingest.staging.partitions import with_partition
from empath_audit.ingest.staging.reader import SourceReader, has_changed, unless_changed, with_results
from empath_audit.ingest.staging.staged import Staged
from empath_audit.text import fold_name

#: Fewer files than this are quicker alone.
FEWEST = 4
_MOST_FILES, _MOST_ROWS = 256, 1_000_000  # of one table
_MEASURES = ("time", "number", "rating")  # the kinds of field in which one cell can decide how another is read
_SQL = sql.macros("ingest/staging/joint/positions")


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
    if (
        len(parts) < FEWEST
        or reader.query
        or reader.suite
        or reader.source.records
        or among(reader.expected)("_position")
    ):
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
    if not all(is_column(name) for name in reader.expected if "." in name) or len(set(map(fold_name, keys))) < len(
        keys
    ):
        return None
    # Such a column is compared with its folder.
    compared = [value for key, value in file.part.partition if is_column(key) and among(reader.expected)(key)]
    return file.format, file.header, file.layout, tuple(keys), tuple(compared)


def _in_halves(reader: SourceReader, request: view.Request, files: Sequence[SmallFile]) -> list[Staged]:
    """One file can spoil the scan of all, so each half then has another try."""
    if len(files) < FEWEST:
        return []
    if sum(file.rows for file in files) <= _MOST_ROWS:
        with suppress(EmpathError, duckdb.Error, OSError):
            if table := _joint_table(request, files):
                staged = list(_stage(reader, table, files))
                # A file that changed may have shifted the rows of the others.
                if not any(has_changed(file.part) for file in files):
                    return staged
    half = len(files) // 2
    return _in_halves(reader, request, files[:half]) + _in_halves(reader, request, files[half:])


def _joint_table(request: view.Request, files: Sequence[SmallFile]) -> SourceTable | None:
    """Fills `_joint`, where `_position` tells the file and the row."""
    if not (read := read_together(request, files)):
        return None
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


def _stage(reader: SourceReader, table: SourceTable, files: Sequence[SmallFile]) -> Iterator[Staged]:
    result = replace(query.as_is(table), relation="_alike", position="_position")
    try:
        absent = fit.absent_fields(reader.settings, reader.kind, reader.fields, result, doubtful=False)
    except EmpathError:  # as it would for each half
        return
    answers = AnswersByFile(reader.con, result.relation, "_joint", range(len(files)))
    readings: dict[Hashable, dict[int, SmallFile]] = defaultdict(dict)
    for member, file in enumerate(files):
        with suppress(EmpathError):
            parser = replace(reader.parser(result, ""), con=answers.connection(member))
            for field in reader.fields:
                if field.kind in _MEASURES:
                    parser.add(field)
            if not any(fit.id_doubts(parser.con, reader.fields, result, "")):
                readings[parser.expressions][member] = file
    for members in readings.values():
        if len(members) >= FEWEST:
            for staged in _gate(reader, result, members, answers.connection(min(members))):
                yield replace(staged, absent=tuple(field.place for field in absent), header=tuple(result.header))


def _gate(
    reader: SourceReader, result: query.Result, members: dict[int, SmallFile], any_one: sql.Connection
) -> Iterator[Staged]:
    con, rules, path = reader.con, reader.row_gate, reader.scratch / f"{uuid.uuid4().hex}.rows.parquet"
    sql.execute(con, "ingest/staging/joint/alike", members=list(members))
    parser = reader.parser(result, "")
    for field in reader.fields:
        parser.con = any_one if field.kind in _MEASURES else con
        parser.add(field)
    parser.con = con
    parser.write(path)
    sql.execute(con, "ingest/staging/start", rows=sql.parquet(path))
    by_file = {"_member": _SQL.member("_position")}
    kinds = checks.screen(con, rules, reader.fields, parser.meanings, reader.settings.layout, by_file)[0]
    unclean = set(kinds.filter(pl.col("kind").is_in(list(rules.judge(kinds)[0])))["_member"])
    if reader.key:
        unclean |= {member for (member,) in sql.fetch(con, "ingest/staging/joint/repeating", key=reader.key)}
    answers, unseen = AnswersByFile(con, "_rows", sql.parquet(path), list(members)), reader.unseen(result)
    dated, share = "decided_at" in stored_types(reader.fields), gate.judge_share(0.0, reader.settings.max_bad_share)
    for (member,), own in kinds.partition_by("_member", as_dict=True).items():
        part, rows, alone = members[member].part, members[member].rows, answers.connection(member)
        if member in unclean or own["n"].sum() != rows:  # some are bad, repeated, erased or expired
            continue
        if any(multipliers.unmapped_count(alone, reader.fields, result.header, "")):
            continue
        found = replace(reader.checklist(), share=share)
        found.pass_reading(rows)
        reader.note_rules(found, rules.judge(own)[1], unseen)
        first_day, last_day = sql.fetch(alone, "ingest/staging/span")[0] if dated else (None, None)
        staged = Staged(reader.kind, part.label, part.sha256, "loaded", Rows(read=rows, accepted=rows))
        staged = replace(staged, first_day=first_day, last_day=last_day, rows_path=path, member=member)
        yield unless_changed(part, with_results(staged, found))
