"""What the files of one source are staged with: a connection, the mapped fields, the rules and the side tables."""

import uuid
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from empath_audit import sql
from empath_audit.errors import DataError, NotALogError, SettingsError
from empath_audit.expectations import gate
from empath_audit.expectations.custom import Suite
from empath_audit.expectations.results import RuleResult
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.connectors.registry import connector_of
from empath_audit.ingest.fields import SourceKind, fields_of, key_of, optional_role
from empath_audit.ingest.formats.files import read_file
from empath_audit.ingest.formats.header import among
from empath_audit.ingest.formats.table import ReadOptions, SourceTable
from empath_audit.ingest.formats.view import discard_copies
from empath_audit.ingest.inputs import side_files, source_of
from empath_audit.ingest.keyed_ids import define_keyed_ids
from empath_audit.ingest.partitions import Partition
from empath_audit.ingest.paths import is_named, stamp_of
from empath_audit.ingest.staging import checks, query, strays
from empath_audit.ingest.staging.checklist import Checklist, reading_checks
from empath_audit.ingest.staging.parse import Parser
from empath_audit.ingest.staging.partitions import not_derived_in, with_partition
from empath_audit.ingest.staging.staged import Staged
from empath_audit.ingest.staging.stubs import stub_doubts
from empath_audit.ingest.tombstones import Tombstones, define_mark
from empath_audit.ingest.values.measures import measures_of
from empath_audit.ingest.values.value_labels import readings_of
from empath_audit.settings.model import Settings
from empath_audit.text import fold_name

_CHANGED = "it changed while it was read. Run again once it is written."


class SourceReader:
    """Has a connection of its own, so the user's query sees the log and the side tables and nothing else."""

    def __init__(
        self, settings: Settings, kind: SourceKind, secret: bytes, scratch: Path, tombstones: Tombstones
    ) -> None:
        self.settings, self.kind, self._secret, self._tombstones = settings, kind, secret, tombstones
        self.source = source_of(settings, kind)
        self.fields, self.key = fields_of(settings, kind), key_of(settings, kind)
        self.query = self.source.query and query.check_query(self.source.query, f"sources.{kind}.query")
        suite = self.source.expectations
        self.suite = Suite.read(settings.resolve(suite), suite) if suite else None
        self.row_gate = checks.row_gate(kind, self.fields, settings)
        self.wanted = {field.column.name for field in self.fields}
        if self.suite:
            self.wanted |= self.suite.columns()
        self.expected = self.wanted | query.words_in(self.query or "") | set(filter(None, [self.source.cursor]))
        defined = among(query.paths_defined(self.query or ""))
        self.expected = {name for name in self.expected if not defined(name)}
        self.scratch = scratch / uuid.uuid4().hex
        self.scratch.mkdir(parents=True)
        self.con = sql.connect(None, scratch=self.scratch, memory=settings.memory)
        sql.execute(self.con, "ingest/macros", zone=settings.timezone)
        define_mark(self.con, tombstones.secret)
        if settings.keyed_ids:
            define_keyed_ids(self.con, secret)
        self.side_doubts: list[str] = []
        self._read_side_tables(scratch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.con.close()
        discard_copies(self.scratch)

    @property
    def options(self) -> ReadOptions:
        own = self.source
        return ReadOptions(own.encoding, own.delimiter, own.sheet, own.decimal, own.header, own.records)

    def parser(self, result: query.Result, label: str) -> Parser:
        classes, decimal = self.settings.class_names, self.source.decimal
        return Parser(self.con, result, label, classes, decimal, self._secret, self._tombstones, "reviewer" in self.key)

    def checklist(self) -> Checklist:
        return Checklist(
            reading_checks(queried=bool(self.query), keyed=bool(self.key)),
            self.row_gate.planned(),
            self.suite.planned() if self.suite else {},
            gate.planned_share(self.settings.max_bad_share),
        )

    def unseen(self, result: query.Result) -> set[str]:
        return checks.unseen(self.fields, [field for field in self.fields if result.find(field.column.name) is None])

    def note_rules(self, found: Checklist, results: Mapping[str, RuleResult], unseen: Collection[str]) -> None:
        """A rule on a column that the file lacks stays as not run, unless the column is meant for the other source."""
        found.built_in |= {role: own for role, own in results.items() if role not in unseen or not own.success}
        if (optional := optional_role(self.settings, self.kind)) and optional in unseen:
            found.built_in.pop(optional, None)

    def read(self, label: str, path: Path, name: str, options: ReadOptions, partition: Partition) -> SourceTable:
        sees_text = self.query or self.suite or self.source.cursor or self.source.records
        measures = {} if sees_text else measures_of(self.fields, self.source.decimal)
        for key, _ in partition:  # such a column is compared with its folder's name
            measures.pop(fold_name(key), None)
        table = read_file(
            self.con,
            path,
            name=name,
            label=label,
            expected=self.expected,
            only=not self.query,
            options=replace(options, labelled=readings_of(self.fields, self.settings.class_names), measures=measures),
            scratch=self.scratch,
        )
        table = replace(table, warnings=(*table.warnings, *stub_doubts(self.con, table, label, path, self.expected)))
        return with_partition(self.con, table, not_derived_in(self.query, partition), label, self.expected)

    def _read_side_tables(self, scratch: Path) -> None:
        options = ReadOptions(decimal=self.source.decimal)
        for name, files in side_files(self.settings, self.kind, scratch).items():
            tables = []
            for at, (label, path, partition) in enumerate(files):
                named = any(is_named(label, pattern) for pattern in self.source.tables[name])
                doubtful = len(files) > 1 and strays.may_be_stray(label, named=named)
                try:
                    table = self.read(label, Path(path), f"_side_{name}_{at}", options, partition)
                    if doubtful and not strays.fits_side_table(table, self.expected):
                        raise NotALogError
                except NotALogError:
                    if not doubtful:
                        raise
                    self.side_doubts.append(strays.warning(label, "it lacks the columns that the query joins."))
                    continue
                tables.append(table)
                if table.malformed:  # dropping it would shift a positional join, or blank someone's group
                    line, reason = table.malformed[0]
                    raise DataError(f"Side table {label}, line {line}: {reason}. Correct that line.")
            if not tables:
                raise SettingsError(f"sources.{self.kind}.tables.{name}: no file has the columns that the query joins.")
            self.side_doubts += [warning for table in tables for warning in table.warnings]
            query.expose(self.con, name, tables)


def with_results(staged: Staged, found: Checklist) -> Staged:
    return replace(staged, checks=tuple(found.reading.values()), rules=found.rules)


def has_changed(part: Part) -> bool:
    """Its hash was taken before, and some formats are scanned several times, so the whole stretch counts."""
    path = part.path
    assert path
    return not (connector_of(part.label).scheme or (path.exists() and stamp_of(path) == part.stamp))


def unless_changed(part: Part, staged: Staged) -> Staged:
    if has_changed(part):
        return Staged(staged.kind, part.label, "", "held", message=_CHANGED)
    assert part.path
    status, local = part.path.stat(), not connector_of(part.label).scheme
    return replace(staged, size=status.st_size, modified_ns=status.st_mtime_ns if local else None)
