"""Publishes one period in three steps: count it, build its files out of sight, and move them into place.

Only the first and last need the warehouse, and only the last the signing key. A folder is signed and entered in the
warehouse before it is moved into place, so after a crash `recover` either finishes the move or throws the files away.
"""

import json
import pickle
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from empath_audit import progress
from empath_audit.analyses.overrides.per_reviewer import overrides_per_reviewer
from empath_audit.analyses.traces.per_reviewer import hold_per_reviewer
from empath_audit.bundles.bundle import SIGNATURE
from empath_audit.bundles.signing import extend_chain, sign
from empath_audit.bundles.snapshot import pack, unpack
from empath_audit.clock import now
from empath_audit.governance.recounts import has_erasures
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.inputs import Fingerprints
from empath_audit.monitoring.breaches import LimitCheck, check_limits
from empath_audit.monitoring.history import replace_days, replace_limit_checks
from empath_audit.periods import PROVISIONAL, Period, period_before
from empath_audit.pipeline.assess import Counted, count_window, derive
from empath_audit.pipeline.disagreements import keeps
from empath_audit.pipeline.filings import count_files, counts_to_keep, make_filing, snapshot_of
from empath_audit.pipeline.integrity import lost_files
from empath_audit.pipeline.integrity.ahead import close_restore, hash_on_disk, refuse_if_behind
from empath_audit.pipeline.integrity.losses import with_losses
from empath_audit.pipeline.integrity.mending import mend_revisions
from empath_audit.pipeline.outputs import breaches, figures_hash, write_outputs
from empath_audit.pipeline.restatement import compare, in_terms_of, is_upgrade, is_upgrade_alone, reasons_since
from empath_audit.prose import listed
from empath_audit.reports.content import ReportInput
from empath_audit.reports.finding import Finding, stored
from empath_audit.reports.findings import find
from empath_audit.reports.questions import QUESTIONS
from empath_audit.reports.summary.answers import answer
from empath_audit.reports.summary.change import with_earlier
from empath_audit.settings.model import Settings
from empath_audit.version import __version__
from empath_audit.warehouse.publications import (
    Due,
    Revision,
    basis_to_store,
    last_checks,
    last_revision,
    last_snapshot,
    latest_publications,
)
from empath_audit.warehouse.store import Warehouse


@dataclass(frozen=True)
class _Job:
    due: Due
    counted: Counted
    revision: str
    replaces: bool  # something has been published for this period, so even no rows are news
    published_hash: str | None  # of the figures that it would replace
    previous: Revision | None
    reasons: tuple[str, ...]
    own_counts: dict[str, pl.DataFrame]
    before: ReportInput | Counted | None  # the period before: as published, or as counted if it is being built too


@dataclass(frozen=True)
class Built:
    due: Due
    revision: str | None  # None if the figures are as published, so that nothing was written
    figures_hash: str
    judgements: int
    breaches: int
    findings: tuple[Finding, ...]
    limits: tuple[LimitCheck, ...]
    warnings: tuple[str, ...] = ()
    earlier_hash: str = ""  # after an upgrade: of the figures that the release of its last revision would give


def output_of(settings: Settings) -> Path:
    return settings.resolve(settings.output)


def _unfinished(settings: Settings) -> Path:
    """Beside the published folders, because a rename is only atomic within one file system."""
    return output_of(settings) / ".unfinished"


def recover(warehouse: Warehouse) -> None:
    """Finish what a crash interrupted, and mend lost files. If the output folder is ahead, stop before touching it."""
    refuse_if_behind(warehouse)
    close_restore(warehouse)
    unfinished = _unfinished(warehouse.settings)
    for folder in sorted(unfinished.glob("*/*")):
        if _is_entered(warehouse, folder):
            _move_into_place(warehouse.settings, folder.parent.name, folder.name)
    shutil.rmtree(unfinished, ignore_errors=True)
    mend_revisions(warehouse)


def _is_entered(warehouse: Warehouse, folder: Path) -> bool:
    period = folder.parent.name
    if revision := last_revision(warehouse, period):
        return folder.name == f"r{revision.number}"
    check = last_checks(warehouse).get(period)
    is_signed = folder.name == PROVISIONAL and (folder / SIGNATURE).exists()
    return bool(is_signed and check and check["figures_hash"] == hash_on_disk(folder))


def find_lost(warehouse: Warehouse) -> set[str]:
    """Periods whose latest publication is not in the output folder, or not whole."""
    output = output_of(warehouse.settings)
    latest = {period: output / period / name for period, name in latest_publications(warehouse).items()}
    return {period for period, folder in latest.items() if not folder.is_dir() or lost_files(folder)}


def count_period(warehouse: Warehouse, due: Due, fingerprints: Fingerprints, repeats: dict[SourceKind, bool]) -> Path:
    """Returns the job for `build_period`, as a file in the workspace's private scratch folder."""
    name = due.period.name
    progress.say(f"Counting {name}")
    counted = count_window(warehouse, due.window, fingerprints, repeats, keep_rows=keeps(warehouse, due))
    counted = with_losses(counted, due.window)
    replace_days(warehouse, due.window, counted.daily)  # after a crash the period is still due, and is counted again
    overrides = overrides_per_reviewer(warehouse.con, warehouse.settings, counted.design)
    hold_per_reviewer(warehouse, counted.design, counted.counts, name, overrides)
    folder = output_of(warehouse.settings) / name
    latest, previous = latest_publications(warehouse).get(name), last_revision(warehouse, name)
    revision, reasons = PROVISIONAL, reasons_since(warehouse, due, previous) if previous else ()
    published_hash = None if due.closed or lost_files(folder / PROVISIONAL) else hash_on_disk(folder / PROVISIONAL)
    if due.closed:
        revision = f"r{previous.number + 1 if previous else 1}"
    if due.closed and previous:
        last = f"r{previous.number}"
        if not (folder / last).is_dir():
            reasons = (*reasons, f"Revision {last} is no longer in the output folder.")
        elif lost := lost_files(folder / last):
            reasons = (*reasons, f"Revision {last} has lost {listed(lost, most=3)}.")
        else:
            published_hash = previous.figures_hash
    own_counts = counts_to_keep(warehouse, counted, repeats) if due.closed else {}
    before = _before(warehouse, due.period)
    job = _Job(due, counted, revision, latest is not None, published_hash, previous, reasons, own_counts, before)
    path = _job_path(warehouse, name)
    path.write_bytes(pickle.dumps(job))
    return path


def _job_path(warehouse: Warehouse, period: str) -> Path:
    """It exists from a period's count until its publication."""
    return warehouse.scratch / f"{period}.job"


def _before(warehouse: Warehouse, period: Period) -> ReportInput | Counted | None:
    """A recount that an erasure has touched may never be published, and must not show in a comparison."""
    name = period_before(period).name
    revision, waiting = last_revision(warehouse, name), _job_path(warehouse, name)
    if waiting.exists() and not (revision and has_erasures(warehouse.con, revision.figures_hash)):
        job: _Job = pickle.loads(waiting.read_bytes())
        return job.counted
    snapshot = last_snapshot(warehouse, name)
    return unpack(snapshot).content if snapshot else None


def build_period(job_path: Path) -> Built:
    job: _Job = pickle.loads(job_path.read_bytes())
    name = job.due.period.name
    progress.say(f"Building {name}")
    content = replace(derive(job.counted), period=name, revision=job.revision)
    figures, findings = content.results.figures, tuple(find(content))
    limits = tuple(check_limits(content, name, job.due.closed))
    judgements, warnings = content.results.judgements, content.accounting.warnings
    built = Built(job.due, None, figures_hash(content), judgements, breaches(content), findings, limits, warnings)
    settings = job.counted.settings
    if job.previous and is_upgrade(job.previous, settings):
        figures = in_terms_of(job.previous, figures)
        built = replace(
            built, earlier_hash=figures_hash(replace(content, results=replace(content.results, figures=figures)))
        )
        if built.earlier_hash == job.published_hash:
            return replace(built, figures_hash=built.earlier_hash)
        if job.published_hash and is_upgrade_alone(job.previous, job.reasons) and figures.equals(job.previous.figures):
            return replace(built, figures_hash=job.published_hash)
    if built.figures_hash == job.published_hash or not (built.judgements or job.replaces):
        return built
    if job.previous:
        content = replace(content, restatement=compare(job.previous, figures, job.reasons))
    if before := derive(job.before) if isinstance(job.before, Counted) else job.before:
        before = replace(before, period=period_before(job.due.period).name)
        content = with_earlier(content, answer(content, findings, list(QUESTIONS)) + answer(content, findings), before)
    snapshot = replace(snapshot_of(content, job.counted.counts), own_counts=job.own_counts)
    files = count_files(snapshot)
    if job.due.closed:
        job_path.with_suffix(".snapshot").write_bytes(pack(snapshot))
        for export in settings.exports.publish if built.judgements else ():
            # Dated by its period, so that no clock shows in a revision's bytes.
            files |= make_filing(settings, export, snapshot, "regulator", made_on=job.due.period.end)[1]
    write_outputs(_unfinished(settings) / name / job.revision, content, findings, files)
    return replace(built, revision=job.revision)


def publish_period(warehouse: Warehouse, built: Built) -> None:
    settings, name = warehouse.settings, built.due.period.name
    _job_path(warehouse, name).unlink(missing_ok=True)
    manifest_hash = sign(warehouse, _unfinished(settings) / name / built.revision) if built.revision else ""
    with warehouse.transaction():
        entry = {"period": name, "figures_hash": built.figures_hash, "through_load": warehouse.last_load()}
        check = {
            "through_day": built.due.through,
            "basis": basis_to_store(warehouse, built.due),
            "judgements": built.judgements,
            "breaches": built.breaches,
            "findings": stored(built.findings),
            "checked_at": now(),
        }
        warehouse.insert("checks", entry | check)
        replace_limit_checks(warehouse, name, built.limits)
        if built.revision and built.due.closed:  # a provisional folder will be replaced, so nothing links to it
            revision = {
                "revision": int(built.revision[1:]),
                "figures": (_unfinished(settings) / name / built.revision / "metrics.parquet").read_bytes(),
                "snapshot": (warehouse.scratch / f"{name}.snapshot").read_bytes(),
                "settings": json.dumps(settings.effective),
                "version": __version__,
                "published_at": now(),
            }
            warehouse.insert("revisions", entry | revision)
            extend_chain(warehouse, f"{name}/{built.revision}", manifest_hash)
    if built.revision:
        _move_into_place(settings, name, built.revision)


def _move_into_place(settings: Settings, period: str, revision: str) -> None:
    """Any publication takes the place of the provisional one, which is renamed away so that it is never half there."""
    source, folder = _unfinished(settings) / period, output_of(settings) / period
    folder.mkdir(exist_ok=True)
    if (folder / PROVISIONAL).exists():
        (folder / PROVISIONAL).rename(source / "old")
    (source / revision).rename(folder / revision)
    shutil.rmtree(source)
