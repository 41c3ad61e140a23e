"""Compares one period that is ahead with the warehouse's rows, and enters its publications in the warehouse."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal

import polars as pl

from empath_audit import progress, sql
from empath_audit.bundles.snapshot import pack
from empath_audit.clock import now
from empath_audit.errors import DataError
from empath_audit.governance import trail
from empath_audit.governance.retention import unfrozen
from empath_audit.ingest.connectors.registry import connector_of
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.inputs import Fingerprints, is_snapshot
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.metrics.results import FIGURES
from empath_audit.monitoring.last_run import read_last_run
from empath_audit.monitoring.published import RevisionFolder
from empath_audit.periods import DAY, PROVISIONAL, parse_period
from empath_audit.pipeline.assess import Counted, count_window, derive
from empath_audit.pipeline.filings import counts_to_keep, snapshot_of
from empath_audit.pipeline.integrity import numbers_in
from empath_audit.pipeline.integrity.ahead import SignedManifest, signed_manifest
from empath_audit.pipeline.outputs import figures_hash
from empath_audit.pipeline.restatement import in_terms_of, is_upgrade
from empath_audit.prose import counted, listed
from empath_audit.reports.finding import Finding, stored
from empath_audit.settings.model import Settings
from empath_audit.storage import parquet_bytes
from empath_audit.warehouse import withdrawals
from empath_audit.warehouse.publications import UNKNOWN_LOAD, Due, Revision, days_with_rows
from empath_audit.warehouse.store import Warehouse

Standing = Literal["same", "frozen", "erased", "moved", "short"]
_SENTENCES: dict[Standing, str] = {
    "same": "the rows give the published figures.",
    "frozen": "it is frozen by retention, and stands as published.",
    "erased": "the rows differ by erasures alone, so it stands as published.",
    "moved": "Rows or settings have changed, so the next run publishes it anew.",
    "short": "The loss is on record. It stands as published until its rows change, and later reports tell of the loss.",
}


@dataclass(frozen=True)
class PeriodComparison:
    folder: RevisionFolder
    manifest: SignedManifest
    due: Due
    standing: Standing
    found_rows: int = 0
    recounted: str = ""  # the hash of the figures that the rows give
    snapshot: bytes = b""  # only where those are the published ones
    missing: tuple[str, ...] = ()  # sources that can no longer be read as they were
    added: tuple[str, ...] = ()

    @property
    def published_rows(self) -> int:
        return int(self.manifest.facts["rows"]["accepted"])

    @property
    def is_short(self) -> bool:
        return self.standing == "short"

    @property
    def shortfall(self) -> str:
        rows = f"{counted(self.published_rows, 'row')} published, {self.found_rows:,} found."
        named = {"Not read as it was then": self.missing, "Read now, and not then": self.added}
        return " ".join([rows, *(f"{lead}: {listed(own, most=3)}." for lead, own in named.items() if own)])

    @property
    def sentence(self) -> str:
        text = _SENTENCES[self.standing]
        return f"{self.shortfall} {text}" if self.standing in ("moved", "short") else text


def compare_with(
    warehouse: Warehouse, folder: RevisionFolder, fingerprints: Fingerprints, repeats: dict[SourceKind, bool]
) -> PeriodComparison:
    settings, manifest = warehouse.settings, signed_manifest(folder.path)
    if manifest is None:
        raise DataError(
            f"{folder.path} has no manifest whose signature holds, so it cannot be taken up. Put it back from a copy, "
            "or move it out of the output folder, and run `empath reconcile` again."
        )
    progress.say(f"Comparing {folder.name}")
    recounts = []
    for due in _reaches(warehouse, folder):
        if not unfrozen(settings, [due]):
            return PeriodComparison(folder, manifest, due, "frozen")
        count = count_window(warehouse, due.window, fingerprints, repeats)
        content = replace(derive(count), period=folder.period, revision=folder.revision)
        found = PeriodComparison(folder, manifest, due, "same", count.accounting.rows.accepted, figures_hash(content))
        if is_upgrade(published := _as_revision(settings, folder, manifest), settings):
            figures = in_terms_of(published, content.results.figures)
            content = replace(content, results=replace(content.results, figures=figures))
        if figures_hash(content) == manifest.figures_hash:
            own_counts = counts_to_keep(warehouse, count, repeats) if due.closed else {}
            return replace(found, snapshot=pack(replace(snapshot_of(content, count.counts), own_counts=own_counts)))
        recounts.append((found, count))
    return _explained(warehouse, *recounts[0])  # the rows of later days must not make up for lost ones


def _reaches(warehouse: Warehouse, folder: RevisionFolder) -> list[Due]:
    """An open period was counted through the last run's day or, if that is not known, at most through its last row."""
    period = parse_period(folder.period)
    if folder.revision != PROVISIONAL:
        return [Due(period, period.last)]
    last_row = max((day for day in days_with_rows(warehouse) if day <= period.last), default=period.start)
    days: list[date] = [last_row]
    with suppress(DataError):
        if (run := read_last_run(folder.output)) and run.through:
            days = [run.through, max(run.through, last_row)]
    return list(dict.fromkeys(Due(period, max(period.start, min(day, period.last - DAY))) for day in days))


def _explained(warehouse: Warehouse, found: PeriodComparison, count: Counted) -> PeriodComparison:
    """Figures may differ without any loss: rows came late, were erased or were withdrawn, or the settings changed."""
    settings, facts, outcomes = warehouse.settings, found.manifest.facts, count.accounting.outcome_rows
    published = {own["source"] for own in facts["inputs"]}
    requests = [one for one in withdrawals.requests(warehouse) if one.stands and one.source in published]
    erased = _erased_rows(settings)
    fewer = found.found_rows + erased < found.published_rows or bool(
        outcomes and facts["outcome_rows"] and outcomes.accepted + erased < facts["outcome_rows"]["accepted"]
    )
    inputs = pl.DataFrame(facts["inputs"], dict.fromkeys(("source", "kind", "sha256", "status"), pl.String))
    sql.store(warehouse.con, "_published_inputs", inputs)
    barred = {one.source for one in requests if one.whole}
    unread = {source: there for source, there in sql.fetch(warehouse.con, "recovery/unread") if source not in barred}
    shrunk = _shrunk(settings, facts["inputs"], count)
    if missing := [source for source, is_there in unread.items() if fewer or not is_there or source in shrunk]:
        return replace(found, standing="short", missing=tuple(missing))
    added = [own.source for own in count.accounting.inputs if own.source not in published]
    found = replace(found, missing=tuple(unread), added=tuple(dict.fromkeys(added)))
    if facts["settings_hash"] != settings.hash or requests:
        return replace(found, standing="moved")
    if fewer:
        return replace(found, standing="short")
    alike = {own.sha256 for own in count.accounting.inputs} == set(inputs["sha256"])
    alike &= not count.accounting.queue_labels  # some of those may have come since, and must be published
    is_erased = alike and read_tombstones(settings).marks("case", "reviewer", "behaviour")
    return replace(found, standing="erased" if is_erased else "moved")


def _erased_rows(settings: Settings) -> int:
    """In all periods, since the log does not say in which. A restore records an erasure a second time."""
    whole_rows = ("case", "reviewer") if settings.cases_repeat else ("case",)
    erasures = sorted((own["rows"], own["mark"]) for own in trail.every(settings, "erasure") if own["of"] in whole_rows)
    return sum({mark: rows for rows, mark in erasures}.values())


def _shrunk(settings: Settings, published: Sequence[dict[str, Any]], count: Counted) -> set[str]:
    """Files that no longer bear on the period, or have fewer rows, and so have not merely grown. A table, or a
    snapshot, is the whole truth as it stands."""
    now = {own.source: own.rows_read or 0 for own in count.accounting.inputs}
    return {
        own["source"]
        for own in published
        if own["kind"] != "table"
        and connector_of(own["source"]).missing_rows == "kept"
        and not is_snapshot(settings, own["kind"], own["source"])
        and now.get(own["source"], 0) < own["rows_read"]
    }


def _as_revision(settings: Settings, folder: RevisionFolder, manifest: SignedManifest) -> Revision:
    try:
        figures = folder.figures()
    except DataError:
        figures = FIGURES.to_frame()
    facts, number = manifest.facts, 0 if folder.revision == PROVISIONAL else int(folder.revision[1:])
    effective = settings.effective if facts["settings_hash"] == settings.hash else {}
    return Revision(number, manifest.figures_hash, figures, UNKNOWN_LOAD, effective, facts["versions"]["empath-audit"])


def adopt(warehouse: Warehouse, comparison: PeriodComparison) -> None:
    """Call it in a transaction. The check has no basis, so the next run counts the period again, for its trends."""
    folder, published = comparison.folder, comparison.manifest.figures_hash
    for own, manifest in _unrecorded(warehouse, folder):
        revision, is_same = _as_revision(warehouse.settings, own, manifest), own == folder and comparison.snapshot
        warehouse.con.execute("delete from revisions where period = ? and revision = ?", [own.period, revision.number])
        row = {
            "period": own.period,
            "revision": revision.number,
            "figures_hash": revision.figures_hash,
            "figures": _figures_file(own, revision.figures),
            "snapshot": comparison.snapshot if is_same else b"",
            "through_load": warehouse.last_load() if is_same else UNKNOWN_LOAD,
            "settings": json.dumps(revision.settings),
            "version": revision.version,
            "published_at": now(),
        }
        warehouse.insert("revisions", row)
    figures = _as_revision(warehouse.settings, folder, comparison.manifest).figures
    check = {
        "period": folder.period,
        "through_load": warehouse.last_load(),
        "through_day": comparison.due.through,
        "basis": "",
        "figures_hash": published,
        "judgements": max(comparison.published_rows, 1),
        "breaches": figures.filter(verdict="breach").height,
        "findings": stored(_findings(folder)),
        "checked_at": now(),
    }
    warehouse.insert("checks", check)
    if kind := {"erased": "period", "short": "lost"}.get(comparison.standing):
        note = {"kind": kind, "name": folder.period, "published": published, "recounted": comparison.recounted}
        warehouse.insert("unmoved", note)


def _unrecorded(warehouse: Warehouse, latest: RevisionFolder) -> Iterator[tuple[RevisionFolder, SignedManifest]]:
    query = "select revision from revisions where period = ?"
    recorded = {number for (number,) in warehouse.con.execute(query, [latest.period]).fetchall()}
    for number in numbers_in(latest.path.parent):
        folder = replace(latest, revision=f"r{number}")
        if (number not in recorded or folder == latest) and (manifest := signed_manifest(folder.path)):
            yield folder, manifest


def _figures_file(folder: RevisionFolder, figures: pl.DataFrame) -> bytes:
    return (folder.path / "metrics.parquet").read_bytes() if figures.height else parquet_bytes(figures)


def _findings(folder: RevisionFolder) -> list[Finding]:
    with suppress(DataError):
        return [Finding(section="", **own.model_dump()) for own in folder.findings() or ()]
    return []
