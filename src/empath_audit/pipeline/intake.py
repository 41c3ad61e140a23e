"""Finds what is new in the sources, stages it, and adds it to the warehouse."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from empath_audit import progress
from empath_audit.errors import SettingsError
from empath_audit.expectations.engine import warm_up
from empath_audit.ingest.fields import SourceKind, fields_of
from empath_audit.ingest.inputs import SourceFingerprint, remember_sides, side_files, source_of
from empath_audit.ingest.staging.reasons import refuse_absent_everywhere
from empath_audit.ingest.staging.stage import Stager
from empath_audit.ingest.staging.staged import Staged
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.pipeline import changes
from empath_audit.pipeline.changes import Pending as Pending
from empath_audit.settings.model import Settings
from empath_audit.warehouse.promote import promote, withdraw_moved
from empath_audit.warehouse.store import Warehouse

#: Files that are staged together. They share one read of the side tables, and a crash repeats at most this many.
FILES_PER_BATCH = 16

#: Objects that lie in the scratch folder at once.
FILES_PER_FETCH = 16 * FILES_PER_BATCH

Stage = Callable[[Warehouse, SourceKind, Sequence[Sequence[Pending]]], Iterator[Staged]]


def require_keys(settings: Settings) -> None:
    if missing := [f"columns.{role}" for role in ("case_id", "decided_at") if getattr(settings.columns, role) is None]:
        raise SettingsError(
            f"Scheduled runs and exports need {' and '.join(missing)}, to tell new rows from old and to place them in "
            "periods. Map them. If the log has no such column, a query can supply it: see docs/operations.md. A "
            "one-off `empath audit` needs neither."
        )


def load(warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint, stage: Stage) -> list[Staged]:
    """Bring one source up to date. A backfill reads exactly what a night would."""
    settings = warehouse.settings
    remember_sides(settings, kind, fingerprint)
    pending = iter(changes.fetch_changes(warehouse, kind, fingerprint))

    def staged() -> Iterator[Staged]:
        while some := list(islice(pending, FILES_PER_FETCH)):
            warm_up()
            side_files(settings, kind, warehouse.scratch)
            yield from stage(
                warehouse, kind, [some[at : at + FILES_PER_BATCH] for at in range(0, len(some), FILES_PER_BATCH)]
            )
            for item in some:
                item.file.discard()

    loaded = list(admit(warehouse, kind, fingerprint, staged()))
    if source_of(settings, kind).url:
        withdraw_moved(warehouse, kind)
    return loaded


def preview(warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint) -> list[str]:
    """One line for each thing that a backfill would read. It changes nothing."""
    return [f"{label} ({kind})" for label in changes.list_changes(warehouse, kind, fingerprint)]


def stage(
    settings: Settings, kind: SourceKind, secret: bytes, scratch: Path, pending: Sequence[Pending]
) -> list[Staged]:
    """Needs no warehouse, so any worker that sees the same files can do it."""
    staged = []
    with Stager(settings, kind, secret, scratch, read_tombstones(settings)) as stager:
        for item in pending:
            progress.say(f"Reading {item.file.label}")
            staged.append(replace(stager.file(item.file, item.sha256), stamp=item.stamp))
    return staged


def admit(
    warehouse: Warehouse, kind: SourceKind, fingerprint: SourceFingerprint, staged: Iterable[Staged]
) -> Iterator[Staged]:
    """Promote each file as it comes. One that lacks a mapped column waits, in case the mapping is a mistake."""
    waiting = []
    for item in staged:
        if item.status == "loaded" and item.absent:
            waiting.append(item)
        else:
            yield _promoted(warehouse, item, fingerprint)
    if waiting:
        absences = warehouse.con.sql(
            "select distinct absent from loads where kind = $kind and status = 'loaded' and mapping = $mapping",
            params={"kind": kind, "mapping": fingerprint.mapping},
        ).fetchall()
        places = [field.place for field in fields_of(warehouse.settings, kind)]
        refuse_absent_everywhere(
            warehouse.settings, waiting, [p for p in places if any(p not in a for (a,) in absences)]
        )
    for item in waiting:
        yield _promoted(warehouse, item, fingerprint)


def _promoted(warehouse: Warehouse, staged: Staged, fingerprint: SourceFingerprint) -> Staged:
    promote(warehouse, staged, fingerprint)
    for path in (staged.rows_path, staged.set_aside_path, staged.keys_path):
        if path:
            path.unlink()
    return staged


def refuse_unfit_settings(warehouse: Warehouse, fingerprint: SourceFingerprint) -> None:
    """Settings that fit no file must not restate anything."""
    loads = warehouse.con.sql(
        "from standing_loads where kind = 'decisions' and reading = $reading order by load_id",
        params={"reading": fingerprint.whole},
    ).pl()
    unfit = loads.filter("settings_at_fault")
    if unfit.height and loads.filter(status="loaded").is_empty():
        raise SettingsError(f"{unfit['source'][0]}: {unfit['message'][0]}\nPublished reports are unchanged.")
