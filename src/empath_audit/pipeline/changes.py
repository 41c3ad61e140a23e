"""Which files, objects and batches of a table differ from what the warehouse last read."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.tables import LABEL_PREFIX, Batch, Survey, TableReader
from empath_audit.ingest.fields import SourceKind, fields_of, optional_role
from empath_audit.ingest.inputs import File, Found, SourceFingerprint, fetch, files_of, no_match, source_of
from empath_audit.ingest.staging.staged import Staged
from empath_audit.text import fold_name
from empath_audit.warehouse.promote import promote, record
from empath_audit.warehouse.store import Warehouse


@dataclass(frozen=True)
class Pending:
    """A file that is new, has changed, or must be read again under new settings."""

    file: File
    sha256: str
    stamp: str


class _Known:
    """The latest load of each file and batch."""

    def __init__(self, warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint) -> None:
        loads = sql.select(warehouse.con, "warehouse/last_loads", {"kind": kind})
        self.loads: dict[str, dict[str, Any]] = {load["source"]: load for load in loads.iter_rows(named=True)}
        self._fingerprint, self._max_bad_share = fingerprint.whole, warehouse.settings.max_bad_share

    def has(self, label: str, column: str, value: str) -> bool:
        """Whether it was read as it would be today, with this `stamp` or `sha256`."""
        load = self.loads.get(label)
        return load is not None and load["reading"] == self._fingerprint and load[column] == value

    def lacks(self, batch: Batch) -> bool:
        """Whether it has changed, or is blocked by bad rows that are now few among those that followed."""
        if not self.has(batch.label, "stamp", batch.stamp):
            return True
        bad = self.loads[batch.label]["blocking_rows"]
        return bool(bad and bad / self.judged_among(batch) <= self._max_bad_share)

    def judged_among(self, batch: Batch) -> int:
        """A batch must not be blocked only because a night was quiet, or because its good rows have moved on."""
        return max(batch.span, int(self.loads.get(batch.label, {}).get("most_rows", 0)))

    def gone(self, present: Collection[str], *statuses: str) -> list[str]:
        return [label for label, load in self.loads.items() if label not in present and load["status"] in statuses]


def fetch_changes(warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint) -> Iterable[Pending]:
    """Record what has gone, and bring what is to be read within reach. Objects are downloaded as they are asked for."""
    known = _Known(warehouse, kind, fingerprint)
    if source_of(warehouse.settings, kind).url:
        survey = _survey(warehouse, kind, known.lacks)
        _refuse_lost_column(warehouse, kind, fingerprint, survey)
        _store_cuts(warehouse, kind, survey)
        _record_gone(warehouse, kind, fingerprint, known, {batch.label for batch in survey.batches})
        return [_pending(batch, survey, known.judged_among(batch)) for batch in filter(known.lacks, survey.batches)]
    files = _files(warehouse, kind, known)
    _record_gone(warehouse, kind, fingerprint, known, {file.label for file in files})
    return _changed(warehouse, files, known)


def list_changes(warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint) -> list[str]:
    """The labels of what `fetch_changes` would bring. It stores and downloads nothing."""
    known = _Known(warehouse, kind, fingerprint)
    if source_of(warehouse.settings, kind).url:
        batches = _survey(warehouse, kind, lambda _: False).batches
        return [f"{batch.label}, {batch.rows:,} rows" for batch in filter(known.lacks, batches)]
    touched = [file for file in _files(warehouse, kind, known) if not known.has(file.label, "stamp", file.stamp())]
    return [f.label for f in touched if not (isinstance(f, File) and known.has(f.label, "sha256", f.sha256()))]


def whole_table(warehouse: Warehouse, kind: SourceKind) -> list[Pending]:
    survey = _survey(warehouse, kind, lambda _: True)
    return [_pending(batch, survey, batch.span) for batch in survey.batches]


def _files(warehouse: Warehouse, kind: SourceKind, known: _Known) -> list[Found]:
    settings = warehouse.settings
    files = files_of(settings, kind)
    if kind == "decisions" and not files and not known.loads:
        raise SettingsError(no_match(source_of(settings, kind).path or ["sources.decisions.path"], settings.base))
    return files


def _changed(warehouse: Warehouse, files: Iterable[Found], known: _Known) -> Iterator[Pending]:
    for found in files:
        stamp = found.stamp()
        if known.has(found.label, "stamp", stamp):
            continue
        file = fetch(found, warehouse.scratch)
        sha256 = file.sha256()
        if known.has(file.label, "sha256", sha256):
            warehouse.insert("stamps", {"load_id": known.loads[file.label]["load_id"], "stamp": stamp})
            file.discard()
        else:
            yield Pending(file, sha256, stamp)


def _record_gone(
    warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint, known: _Known, present: Collection[str]
) -> None:
    """A blocked file that has been taken away no longer holds anything up, and a batch that has no rows is empty."""
    for label in known.gone(present, "blocked", "loaded"):
        if label.startswith(LABEL_PREFIX):
            promote(warehouse, Staged(kind, label, "", "empty"), fingerprint)
        elif known.loads[label]["status"] == "blocked":
            record(warehouse, Staged(kind, label, "", "removed"), fingerprint)


def _survey(warehouse: Warehouse, kind: SourceKind, wanted: Callable[[Batch], bool]) -> Survey:
    source = source_of(warehouse.settings, kind)
    mapped = [field.column.name for field in fields_of(warehouse.settings, kind)]
    columns = None if source.query or source.expectations else mapped
    cuts = warehouse.con.sql(
        "select series, list(cut order by batch) from cuts where kind = $kind group by series", params={"kind": kind}
    ).fetchall()
    return TableReader(source, f"sources.{kind}", columns, warehouse.secret).read(dict(cuts), wanted, warehouse.scratch)


def _refuse_lost_column(warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint, survey: Survey) -> None:
    """A renamed column changes every batch, and would be read as blank in the whole history."""
    if source_of(warehouse.settings, kind).query:  # the mapped columns are then the query's, not the table's
        return
    absences = warehouse.con.sql(
        "select distinct absent from loads "
        "where kind = $kind and status = 'loaded' and mapping = $mapping and starts_with(source, $table)",
        params={"kind": kind, "mapping": fingerprint.mapping, "table": f"{survey.name}#"},
    ).fetchall()
    present = set(map(fold_name, survey.columns))
    optional = optional_role(warehouse.settings, kind)
    for field in fields_of(warehouse.settings, kind):
        was_read = field.stored != optional and any(field.place not in absent for (absent,) in absences)
        if was_read and fold_name(field.column.name) not in present:
            raise DataError(
                f"{field.place}: {survey.name} no longer has the column '{field.column.name}'. Map its new name, or "
                "take it out of the settings. Published reports are unchanged."
            )


def _store_cuts(warehouse: Warehouse, kind: SourceKind, survey: Survey) -> None:
    warehouse.con.execute(
        "insert into cuts select $kind, $series, $name, batch, cut "
        "from unnest($cuts::varchar[]) with ordinality as new(cut, batch) "
        "where batch > (select count(*) from cuts where kind = $kind and series = $series)",
        {"kind": kind, "series": survey.series, "name": survey.name, "cuts": list(survey.cuts)},
    )


def _pending(batch: Batch, survey: Survey, judged_among: int) -> Pending:
    file = File(batch.label, batch.path, is_copy=True, cursor=survey.cursor, judged_among=judged_among)
    return Pending(file, batch.stamp, batch.stamp)
