"""Puts a table of several files through the parser and the gate.

Each file makes its own inferences, and shares a statement only with those that infer the same.
"""

import uuid
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from empath_audit import sql
from empath_audit.errors import EmpathError
from empath_audit.expectations import gate
from empath_audit.ingest.accounting import Rows
from empath_audit.ingest.fields import stored_types
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.staging import checks, fit, multipliers, query
from empath_audit.ingest.staging.account import account, rows_set_aside
from empath_audit.ingest.staging.joint.alike import SmallFile
from empath_audit.ingest.staging.joint.answers import AnswersByFile
from empath_audit.ingest.staging.parse import UNQUOTED, Parser
from empath_audit.ingest.staging.reader import SourceReader, unless_changed, with_results
from empath_audit.ingest.staging.staged import Staged

#: Fewer files than this are quicker alone.
FEWEST = 4
_MEASURES = ("time", "number", "rating")  # the kinds of field in which one cell can decide how another is read
_POSITIONS = 1 << 32  # of each file: see positions.sql
_SQL = sql.macros("ingest/staging/joint/positions")


def gate_files(reader: SourceReader, table: SourceTable, members: dict[int, SmallFile]) -> Iterator[Staged]:
    """Those of the files in `_joint`, by their number there, that load with no warning and repeat no key."""
    result = replace(query.as_is(table), relation="_alike", position="_position")
    try:
        absent = fit.absent_fields(reader.settings, reader.kind, reader.fields, result, doubtful=False)
    except EmpathError:  # as it would for any of them
        return
    answers = AnswersByFile(reader.con, result.relation, "_joint", list(members))
    readings: dict[Hashable, dict[int, SmallFile]] = defaultdict(dict)
    for member, file in members.items():
        with suppress(EmpathError):
            parser = replace(reader.parser(result, ""), con=answers.connection(member))
            for field in reader.fields:
                if field.kind in _MEASURES:
                    parser.add(field)
            if not any(fit.id_doubts(parser.con, reader.fields, result, "")):
                readings[parser.expressions][member] = file
    for alike in (alike for alike in readings.values() if len(alike) >= FEWEST):
        path = reader.scratch / f"{uuid.uuid4().hex}.rows.parquet"
        sql.execute(reader.con, "ingest/staging/joint/alike", members=list(alike))
        parser = _parse(reader, result, answers.connection(min(alike)), path)
        for staged in _gate(reader, table, parser, alike, path):
            yield replace(staged, absent=tuple(field.place for field in absent), header=tuple(result.header))


def _parse(reader: SourceReader, result: query.Result, any_one: sql.Connection, path: Path) -> Parser:
    """A label means the same in any file, so labels are gathered from all."""
    parser = reader.parser(result, "")
    for field in reader.fields:
        parser.con = any_one if field.kind in _MEASURES else reader.con
        parser.add(field)
    parser.con = reader.con
    parser.write(path)
    return parser


def _gate(
    reader: SourceReader, table: SourceTable, parser: Parser, members: dict[int, SmallFile], path: Path
) -> Iterator[Staged]:
    con, fields, result = reader.con, reader.fields, parser.result
    sql.execute(con, "ingest/staging/start", rows=sql.parquet(path))
    results = checks.apply_gate(
        con, reader.row_gate, fields, parser.meanings, reader.settings.layout, _SQL.member("_rows._position")
    )
    kept = dict(sql.fetch(con, "ingest/staging/joint/without_repeats", key=reader.key))
    aside = rows_set_aside(reader)
    asides = aside.with_columns(_position="_row", member=pl.col("_position") // _POSITIONS).partition_by(
        "member", as_dict=True, include_key=False
    )
    # Alone, a file may have few enough unknown labels for its reasons to quote them.
    unquoted = any(UNQUOTED in meanings.values() for meanings in parser.meanings.values())
    answers, unseen = AnswersByFile(con, "_rows", sql.parquet(path), list(members)), reader.unseen(result)
    dated, clean = "decided_at" in stored_types(fields), gate.judge_share(0.0, reader.settings.max_bad_share)
    for member in kept:
        file, alone, bad = members[member], answers.connection(member), asides.get((member,))
        if (unquoted and bad is not None) or any(multipliers.unmapped_count(alone, fields, result.header, "")):
            continue
        found = reader.checklist()
        found.pass_reading(file.rows)
        reader.note_rules(found, results[member], unseen)
        first_day, last_day = sql.fetch(alone, "ingest/staging/span")[0] if dated else (None, None)
        staged = Staged(reader.kind, file.part.label, file.part.sha256, "loaded", Rows(file.rows, accepted=file.rows))
        staged = replace(staged, first_day=first_day, last_day=last_day, rows_path=path, member=member)
        if bad is None and kept[member] == file.rows:
            found.count("no_conflicts", file.rows, 0)
            found.share = clean
        else:
            staged = replace(
                staged, tombstoned=file.rows - kept[member], set_aside_path=path.with_suffix(f".{member}.parquet")
            )
            own = replace(table, lines=file.lines), replace(result, rows=file.rows)
            staged = account(reader, alone, staged, aside.clear() if bad is None else bad, *own, file.part.span, found)
        if staged.status == "loaded":
            yield unless_changed(file.part, with_results(staged, found))
