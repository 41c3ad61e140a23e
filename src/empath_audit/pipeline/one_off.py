"""An audit of all rows, with no server and no state."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from empath_audit import progress, sql
from empath_audit.analyses.limits.rules import require_sound_limits
from empath_audit.analyses.run import prepare
from empath_audit.analyses.traces.per_reviewer import per_reviewer
from empath_audit.bundles.bundle import MANIFEST, ONE_OFF, SIGNATURE
from empath_audit.bundles.signing import key_without_warehouse, sign_with
from empath_audit.bundles.snapshot import Snapshot
from empath_audit.errors import DataError, SettingsError
from empath_audit.expectations.sidecar import warm_up
from empath_audit.ingest.connectors.folders import Listing
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.connectors.registry import fetch, list_paths
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.inputs import fingerprints_of, list_source, source_of
from empath_audit.ingest.own_files import own_files
from empath_audit.ingest.staging.parts import stage_once
from empath_audit.ingest.staging.reasons import refuse_absent_everywhere
from empath_audit.ingest.staging.staged import Staged
from empath_audit.ingest.withdrawn import Withheld, read_withdrawn
from empath_audit.periods import Window, period_of
from empath_audit.pipeline.assess import count_window, derive
from empath_audit.pipeline.export_bundle import write_export
from empath_audit.pipeline.filings import count_own, declarations_of, snapshot_of
from empath_audit.pipeline.outputs import write_outputs
from empath_audit.proposals.pairs.files import Pairs
from empath_audit.proposals.review.verdicts import answers_unseen
from empath_audit.reports.content import ReportInput
from empath_audit.reports.exports.filing import Audience
from empath_audit.reports.finding import Finding
from empath_audit.reports.findings import find
from empath_audit.settings.declarations import Declarations
from empath_audit.settings.model import Settings
from empath_audit.storage import csv_bytes
from empath_audit.warehouse.disagreements.export import write_parquet
from empath_audit.warehouse.listings import note_listing
from empath_audit.warehouse.promote import mount, record_all
from empath_audit.warehouse.store import Warehouse, temporary_warehouse
from empath_audit.warehouse.window.judgements import find_repeated


class NothingLoadedError(DataError):
    """Every file with rows was blocked. `quarantine` says which rows were at fault."""

    def __init__(self, message: str, quarantine: pl.DataFrame) -> None:
        super().__init__(message)
        self.quarantine = quarantine


@dataclass(frozen=True)
class OneOff:
    content: ReportInput
    findings: Sequence[Finding]
    quarantine: pl.DataFrame
    reviewers: pl.DataFrame | None
    snapshot: Snapshot | None = None  # if an export was asked for
    pairs: Pairs | None = None  # likewise. They are never written beside the report

    def export(self, settings: Settings, name: str, audience: Audience, folder: Path) -> list[str]:
        """Signed with the workspace's key, but in no chain. Returns what to tell the user."""
        assert self.snapshot
        if not self.content.results.judgements:
            raise DataError("The log holds no decisions, so there is nothing to export.")
        key, first, last = key_without_warehouse(settings), self.content.first_day, self.content.last_day
        months = Window(period_of("month", first).start, period_of("month", last).end) if first and last else None

        def seal(bundle: Path) -> None:
            sign_with(key, bundle, {"previous": None, ONE_OFF: True})

        return write_export(settings, self.snapshot, months, name, audience, folder / name, seal)

    def write(self, folder: Path) -> Path:
        progress.say("Writing the report")
        files = {"quarantine.csv": csv_bytes(self.quarantine)}
        if self.reviewers is not None:
            files["reviewers.csv"] = csv_bytes(self.reviewers)
        return write_outputs(folder, self.content, self.findings, files)


def audit_once(
    settings: Settings,
    *,
    logs: Sequence[str] = (),
    frame: Any = None,
    cases: Path | None = None,
    exports: Sequence[str] = (),
    paired: bool = False,
) -> OneOff:
    """`logs` (relative to the working directory) or `frame` replace the configured decisions.

    `cases` is where to write the disagreement data set, if anywhere. `exports` are the formats to count for.
    """
    require_sound_limits(settings)
    declarations = declarations_of(settings) if exports else Declarations()
    fingerprints = fingerprints_of(settings)
    with temporary_warehouse(settings) as warehouse:
        parts = {kind: _parts(warehouse, kind, logs, frame) for kind in fingerprints.by_kind}
        notices = answers_unseen(settings)
        for kind in (kind for kind in parts if kind != "decisions" or not logs):
            parts[kind], said = _without_withdrawn(warehouse, kind, parts[kind])
            notices += said
        warm_up()
        repeats, read = {}, 0
        for kind, fingerprint in fingerprints.by_kind.items():
            staged = stage_once(settings, kind, warehouse.secret, warehouse.scratch, parts[kind], frame)
            mount(warehouse, kind, record_all(warehouse, staged, fingerprint))
            if kind == "decisions":
                _refuse_if_nothing_loaded(warehouse, staged)
                read = sum(item.rows.read for item in staged)
            refuse_absent_everywhere(settings, staged, has_queue=False)
            # Staging has looked for repeats within each file, which for a single clean one is the whole job.
            loaded = [item for item in staged if item.status == "loaded"]
            may_repeat = len(loaded) > 1 or any(item.keys_repeat for item in loaded)
            repeats[kind] = may_repeat and find_repeated(warehouse, kind)
        prepare(warehouse, staged=True)
        progress.say("Counting")
        counted = count_window(warehouse, None, fingerprints, repeats, keep_rows=cases is not None)
        accounting = replace(counted.accounting, warnings=(*counted.accounting.warnings, *notices))
        counted = replace(counted, accounting=accounting)
        if counted.accounting.rows.read != read:
            raise DataError(
                "The rows counted do not add up to the rows read. Check that no file changed during the run."
            )
        if cases:
            write_parquet(warehouse, None, cases)
        reviewers = per_reviewer(warehouse.con, settings, counted.design, counted.counts)
        quarantine = sql.select(warehouse.con, "warehouse/quarantine")
        own_counts: dict[str, pl.DataFrame] = {}
        for name in exports if counted.counts.judgements else ():
            own_counts |= count_own(warehouse, counted, repeats, name, declarations)
        pairs = _pairs(warehouse, repeats) if paired else None
    progress.say("Computing figures and intervals")
    content = derive(counted)
    snapshot = replace(snapshot_of(content, counted.counts), own_counts=own_counts) if exports else None
    return OneOff(content, find(content), quarantine, reviewers, snapshot, pairs)


def _pairs(warehouse: Warehouse, repeats: dict[SourceKind, bool]) -> Pairs:
    from empath_audit.proposals.pairs.table import find_pairs  # slow to import, and most audits do not need it

    progress.say("Matching pairs")
    return find_pairs(warehouse, None, repeats)


def check_export_folder(folder: Path) -> None:
    """Like the report beside it, an earlier one-off export is replaced. Nothing else is."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    with suppress(OSError, ValueError, LookupError, TypeError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest[ONE_OFF] and {path.name for path in folder.iterdir()} <= {
            *manifest["outputs"],
            MANIFEST,
            SIGNATURE,
        }:
            return
    raise SettingsError(f"{folder} holds files that no one-off export wrote. Move them, or name another --out.")


def _parts(warehouse: Warehouse, kind: SourceKind, logs: Sequence[str], frame: Any) -> Sequence[Part]:
    listing = _listing(warehouse, kind, logs, frame)
    note_listing(warehouse, kind, listing)
    return listing.parts


def _listing(warehouse: Warehouse, kind: SourceKind, logs: Sequence[str], frame: Any) -> Listing:
    settings, source = warehouse.settings, source_of(warehouse.settings, kind)
    if kind == "decisions":
        if frame is not None:
            return Listing()
        if logs or source.path:
            base, place = (Path.cwd(), "") if logs else (settings.base, "sources.decisions.path")
            return list_paths(logs or source.path, base, place=place, each=True, is_own=own_files(settings))
        if source.table is None:
            raise SettingsError("No log to audit. Name one, or set sources.decisions.path.")
    return list_source(settings, kind, warehouse.secret, warehouse.scratch, {}, lambda _: True)[0]


def _without_withdrawn(warehouse: Warehouse, kind: SourceKind, parts: Sequence[Part]) -> tuple[list[Part], list[str]]:
    """What the workspace has withdrawn is left out here too, with warnings that say so."""
    withheld = Withheld(read_withdrawn(warehouse.settings), kind)
    kept = [part for part in parts if not withheld.holds(part)]
    if withheld.knows_copies:
        kept = [part for part in (fetch(part, warehouse.scratch) for part in kept) if not withheld.holds(part)]
    return kept, list(dict.fromkeys([*(one.sentence for one in withheld.met), *withheld.notices]))


def _refuse_if_nothing_loaded(warehouse: Warehouse, staged: list[Staged]) -> None:
    blocked = [item for item in staged if item.status in ("blocked", "held") or item.settings_at_fault]
    if not blocked or any(item.status == "loaded" for item in staged):
        return
    message = f"{blocked[0].source}: {blocked[0].message}"
    if len(blocked) > 1:
        message += f"\nAll {len(blocked)} files with rows were refused."
    if blocked[0].settings_at_fault:
        raise SettingsError(message)
    raise NothingLoadedError(message, sql.select(warehouse.con, "warehouse/quarantine"))
