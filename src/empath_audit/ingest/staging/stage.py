"""Reads, queries, parses and gates one file at a time. It needs no warehouse, so any process can do it."""

import re
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from empath_audit import sql
from empath_audit.errors import EmpathError, SettingsError
from empath_audit.ingest.accounting import Rows
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.fields import Field, stored_types
from empath_audit.ingest.formats.frames import read_frame
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.staging import checks, fit, multipliers, query, strays, ties
from empath_audit.ingest.staging.account import account, rows_set_aside
from empath_audit.ingest.staging.checklist import Checklist
from empath_audit.ingest.staging.parse import Parser
from empath_audit.ingest.staging.reader import SourceReader, unless_changed, with_results
from empath_audit.ingest.staging.repeated import note_repeated
from empath_audit.ingest.staging.staged import Staged


class Stager(SourceReader):
    def part(self, part: Part) -> Staged:
        """It must have been fetched."""
        path = part.path
        assert path
        staged = self._stage(part, lambda: self.read(part.label, path, "_log", self.options, part.partition))
        return unless_changed(part, staged)

    def frame(self, frame: Any, label: str) -> Staged:
        def read() -> SourceTable:
            only, decimal = not self.query, self.source.decimal
            return read_frame(
                self.con,
                frame,
                name="_log",
                label=label,
                expected=self.expected,
                only=only,
                decimal=decimal,
                records=self.source.records,
            )

        return self._stage(Part(label, "", frame), read)  # it has no bytes that anyone could hash again

    def _stage(self, part: Part, read: Callable[[], SourceTable]) -> Staged:
        found = self.checklist()
        staged = self._judge(part, read, found)
        return staged if staged.status == "empty" else with_results(staged, found)

    def _judge(self, part: Part, read: Callable[[], SourceTable], found: Checklist) -> Staged:
        label = part.label
        staged = Staged(self.kind, label, part.sha256, "empty")
        table, doubtful = None, strays.may_be_stray(label, named=part.named)
        try:
            with found.checking("readable"):
                table = read()
            count = table.rows + len(table.malformed)
            found.count("whole_rows", count, len(table.malformed))
            staged = replace(staged, rows=Rows(read=count, quarantined=count))
            gated = self._gate(staged, table, part, found) if count else replace(staged, warnings=table.warnings)
            return strays.if_one_object(gated, table, doubtful=doubtful)
        except EmpathError as error:
            message = re.sub(rf"^{re.escape(label)}(?:[:,] |( ))", lambda m: "it " if m[1] else "", str(error))
            blocked = replace(
                staged, status="blocked", message=message, settings_at_fault=isinstance(error, SettingsError)
            )
            return strays.explained(blocked, error, table, doubtful=doubtful)

    def _gate(self, staged: Staged, table: SourceTable, part: Part, found: Checklist) -> Staged:
        con, label, stem = self.con, staged.source, self.scratch / uuid.uuid4().hex
        with found.checking("query"):
            result = query.run_query(con, self.query, table, label, self.wanted) if self.query else query.as_is(table)
        with found.checking("columns"):
            doubtful = strays.may_be_stray(label, named=part.named)
            absent = fit.absent_fields(self.settings, self.kind, self.fields, result, doubtful=doubtful)
        rows_path = stem.with_suffix(".rows.parquet")
        with found.checking("parsable"):
            warnings = [*table.warnings, *self.side_doubts, *fit.id_doubts(con, self.fields, result, label)]
            if not self.key:
                warnings += fit.repeat_doubts(self.fields, self.source.records, table, result, label)
            parser = self._parse(result, label, self.fields, rows_path)
        sql.execute(con, "ingest/staging/start", rows=sql.parquet(rows_path))
        # These come before the gate, which may still be waiting for its import.
        keys_repeat = bool(self.key) and note_repeated(con, "_repeated", "_rows", self.key)
        dated = "decided_at" in stored_types(self.fields)
        first_day, last_day = sql.fetch(con, "ingest/staging/span")[0] if dated else (None, None)
        kept = sql.count(con, "_rows")
        if kept:
            warnings += multipliers.unmapped_count(con, self.fields, result.header, label)
            results = checks.apply_gate(con, self.row_gate, self.fields, parser.meanings, self.settings.layout)
            self.note_rules(found, results[0], self.unseen(result))
            if self.suite:
                from empath_audit.ingest.staging.suite_cells import SuiteCells  # pandas is slow to import

                cells = SuiteCells(con, result, table, part, self.source)
                warnings += checks.apply_suite(con, self.suite, cells, label, found.own)
        if keys_repeat:
            checks.set_aside_repeats(con, self.fields, parser.meanings, self.key)
        if keys_repeat and part.cursor:
            ties.rank_by_cursor(con, table, part.cursor, rows_path, self.fields, parser.meanings, self.key)
        if not result.traced:
            warnings.append(
                "The query's result has no `_row` column, so only its net change in rows is known. Select `log._row` "
                "too, to count the rows that it adds and drops apart."
            )
        with found.checking("parsable"):
            keys_path = self._keys_before_query(table, label, stem.with_suffix(".keys.parquet"))
        staged = replace(
            staged,
            warnings=tuple(warnings),
            absent=tuple(field.place for field in absent),
            header=tuple(result.header),
            keys_repeat=keys_repeat,
            tombstoned=result.rows - kept,
            first_day=first_day,
            last_day=last_day,
            rows_path=rows_path,
            set_aside_path=stem.with_suffix(".aside.parquet"),
            keys_path=keys_path,
        )
        return account(self, con, staged, rows_set_aside(self), table, result, part.span, found)

    def _parse(self, result: query.Result, label: str, fields: list[Field], path: Path) -> Parser:
        parser = self.parser(result, label)
        for field in fields:
            parser.add(field)
        parser.write(path)
        return parser

    def _keys_before_query(self, table: SourceTable, label: str, path: Path) -> Path | None:
        """They tell a row that the query now filters out from one that has left the file."""
        log = replace(query.as_is(table), ambiguous=())
        fields = [field for field in self.fields if field.stored in self.key]
        if not (self.query and fields and all(log.find(field.column.name) for field in fields)):
            return None
        self._parse(log, label, fields, path)
        return path
