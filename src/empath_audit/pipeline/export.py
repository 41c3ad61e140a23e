"""One period as a signed bundle for one audience."""

import json
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from empath_audit import progress
from empath_audit.bundles.bundle import MANIFEST, ROUNDING, SIGNATURE
from empath_audit.bundles.counts import count_table
from empath_audit.bundles.signing import extend_chain, sign
from empath_audit.bundles.snapshot import Snapshot, unpack
from empath_audit.errors import DataError, SettingsError
from empath_audit.governance import trail
from empath_audit.governance.deletion import open_warehouse
from empath_audit.governance.retention import unfrozen
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.inputs import fingerprints_of
from empath_audit.monitoring.register.listing import register_of
from empath_audit.periods import PROVISIONAL, Period
from empath_audit.pipeline import publishing
from empath_audit.pipeline.assess import Counted, count_window, derive
from empath_audit.pipeline.export_bundle import write_export
from empath_audit.pipeline.filings import count_own, declarations_of, snapshot_of
from empath_audit.pipeline.integrity.losses import with_losses
from empath_audit.reports.exports.catalogue import EXPORTS
from empath_audit.reports.exports.filing import Audience
from empath_audit.reports.exports.readers import for_readers
from empath_audit.reports.findings import find
from empath_audit.reports.register.item import Register
from empath_audit.settings.declarations import Declarations
from empath_audit.settings.model import Settings
from empath_audit.warehouse import publications
from empath_audit.warehouse.health import was_deleted
from empath_audit.warehouse.publications import Due
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import find_all_repeated

_RUN_FIRST = "Run `empath run` or `empath backfill`, then export again."


def open_existing(settings: Settings) -> AbstractContextManager[Warehouse]:
    workspace = settings.paths.root
    if not (settings.paths.warehouse.exists() or was_deleted(settings.paths)):
        raise DataError(f"Nothing has been loaded into {workspace}. Run `empath run` or `empath backfill` first.")
    return open_warehouse(settings)


def export_period(settings: Settings, period: Period, name: str, audience: Audience, out: Path) -> list[str]:
    """Returns what to tell the user. `out` appears whole or not at all."""
    _check_target(settings, out, out.resolve())
    declarations = declarations_of(settings)
    with open_existing(settings) as warehouse:
        publishing.recover(warehouse)
        snapshot = _snapshot(warehouse, period, name, declarations)

        def seal(folder: Path) -> None:
            manifest = sign(warehouse, folder)
            facts = {"period": period.name, "revision": snapshot.content.revision, "format": name, "audience": audience}
            if audience == "public":
                facts[ROUNDING] = json.loads((folder / MANIFEST).read_bytes()).get(ROUNDING)
            number = extend_chain(warehouse, f"{period.name}/{name}", manifest)
            trail.record(settings, "export", **facts, manifest_sha256=manifest, number=number)

        return write_export(
            settings, snapshot, period, name, audience, out, seal, _register(settings, snapshot, period, name)
        )


def _register(settings: Settings, snapshot: Snapshot, period: Period, name: str) -> Register | None:
    """A format with counts of its own has prescribed contents, and no place for it."""
    if EXPORTS[name].counts:
        return None
    return register_of(settings, period, snapshot.content.revision or "", find(for_readers(snapshot.content)))


def _check_target(settings: Settings, out: Path, target: Path) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise SettingsError(f"--out {out} already holds something, and a bundle must stand alone. Name a new folder.")
    if target == Path.cwd():
        raise SettingsError("--out is the working folder, which a bundle cannot replace. Name a new folder.")
    output = publishing.output_of(settings).resolve()
    in_bundle = any((parent / SIGNATURE).exists() for parent in target.parents)
    if in_bundle or target == output or target.is_relative_to(settings.paths.root.resolve()):
        raise SettingsError(f"--out {out} is the output folder, or lies in a bundle or the workspace. Name another.")


def _snapshot(warehouse: Warehouse, period: Period, name: str, declarations: Declarations) -> Snapshot:
    """That of the period's revision if it has one, so that an erasure since then shows in no difference."""
    snapshot, own = _of_revision(warehouse, period), EXPORTS[name].counts
    if snapshot and (not own or own.stored_as(name, declarations) in snapshot.own_counts):
        return snapshot
    counted, repeats = _count(warehouse, period)
    if snapshot is None:
        revision = None if _has_closed(warehouse, period) else PROVISIONAL
        snapshot = snapshot_of(replace(derive(counted), period=period.name, revision=revision), counted.counts)
    elif not snapshot.counts.equals(count_table(counted.design, counted.counts)):
        raise DataError(
            f"Rows of {period.name} have been erased since {snapshot.content.revision}, which was published without "
            f"these choices for {name}. Counting it again would expose them. Export a longer period."
        )
    return replace(snapshot, own_counts=count_own(warehouse, counted, repeats, name, declarations))


def _of_revision(warehouse: Warehouse, period: Period) -> Snapshot | None:
    stored = publications.last_snapshot(warehouse, period.name)
    if stored is None:
        return None
    if not _is_frozen(warehouse.settings, period):
        if period.kind not in warehouse.settings.periods:  # nothing keeps its revision up to date any more
            return None
        if any(due.period == period for due in publications.find_due(warehouse, period.start, period.last, ())):
            raise DataError(f"{period.name} is stale: rows or settings have changed since its revision. {_RUN_FIRST}")
    if not stored:
        raise DataError(
            f"The workspace was restored or rebuilt without all the rows of the latest revision of {period.name}, "
            "so no export can show its figures. The revision's own folder still verifies."
        )
    snapshot = unpack(stored)
    if not snapshot.content.results.judgements:
        raise _empty(period)
    return snapshot


def _is_frozen(settings: Settings, period: Period) -> bool:
    return not unfrozen(settings, [Due(period, period.last)])


def _has_closed(warehouse: Warehouse, period: Period) -> bool:
    """Whether a run has reached its last day. The calendar alone would not say that its logs have been read."""
    reached = [check["through_day"] for check in publications.last_checks(warehouse).values()]
    return any(day and day >= period.last for day in (publications.last_night(warehouse), *reached))


def _count(warehouse: Warehouse, period: Period) -> tuple[Counted, dict[SourceKind, bool]]:
    settings, checks = warehouse.settings, publications.last_checks(warehouse).values()
    if _is_frozen(settings, period):
        raise DataError(
            f"Retention has deleted rows of {period.name}, so it cannot be counted again. Export the periods that were "
            f"published before then; a format with counts of its own needs the choices that were declared at the time."
        )
    if checks and not any(check["basis"].startswith(publications.basis(settings)) for check in checks):
        raise DataError(f"The settings or the release have changed since the last run. {_RUN_FIRST}")
    progress.say(f"Counting {period.name}")
    fingerprints = fingerprints_of(settings)
    repeats = find_all_repeated(warehouse)
    counted = with_losses(count_window(warehouse, period, fingerprints, repeats), period)
    if not counted.counts.judgements:
        raise _empty(period)
    return counted, repeats


def _empty(period: Period) -> DataError:
    return DataError(f"There are no decisions in {period.name}. `empath status` shows what has been loaded.")
