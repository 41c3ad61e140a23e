"""Turns a period's snapshot into the files of one export format."""

from contextlib import suppress
from dataclasses import replace
from datetime import date

import polars as pl

from empath_audit.analyses.reweighting import stored_as
from empath_audit.bundles.counts import STAGES, count_table, file_of, stage_table
from empath_audit.bundles.snapshot import Snapshot, storable
from empath_audit.errors import SettingsError
from empath_audit.governance.keying import stores_keyed_ids
from empath_audit.governance.safeguards import safeguards
from empath_audit.ingest.fields import SourceKind
from empath_audit.metrics.counts import Counts
from empath_audit.periods import DAY, Window
from empath_audit.pipeline.assess import Counted
from empath_audit.reports.content import ReportInput
from empath_audit.reports.exports.catalogue import EXPORTS, build, load_declarations
from empath_audit.reports.exports.filing import Audience, Dossier, Filing
from empath_audit.reports.exports.readers import for_readers, taken_out
from empath_audit.reports.findings import find
from empath_audit.reports.register.extract import extract_of
from empath_audit.reports.register.item import Register
from empath_audit.settings.declarations import Declarations
from empath_audit.settings.model import Settings
from empath_audit.storage import csv_bytes
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import select_window


def declarations_of(settings: Settings) -> Declarations:
    return load_declarations(settings.resolve(settings.declarations) if settings.declarations else None)


def count_own(
    warehouse: Warehouse, counted: Counted, repeats: dict[SourceKind, bool], name: str, declarations: Declarations
) -> dict[str, pl.DataFrame]:
    """One export's part of a snapshot's `own_counts`. Call it while the judgements of `counted` are selected."""
    own, design = EXPORTS[name].counts, counted.design
    if own is None:
        return {}
    if warehouse.settings.keyed_ids and (place := own.reads_clear_ids(declarations)):
        raise SettingsError(
            f"Declarations, {place}: it reads the case id, which `columns.case_id.keyed` keeps from being stored. "
            "Remove it, or make this export with `empath audit --export`, from a copy of the settings without `keyed`."
        )
    if own.needs_case_ids(design, declarations):
        first, last = counted.first_day, counted.last_day
        window = Window(first, last + DAY) if first and last else None
        design = select_window(warehouse, window, repeats, identify=True).design
    return {own.stored_as(name, declarations): own.count(warehouse.con, design, declarations)}


def counts_to_keep(warehouse: Warehouse, counted: Counted, repeats: dict[SourceKind, bool]) -> dict[str, pl.DataFrame]:
    """A revision's `own_counts`: those of each export that asks nothing, or whose questions have an answer."""
    kept: dict[str, pl.DataFrame] = {}
    for name, export in EXPORTS.items():
        if export.counts and counted.counts.judgements:
            with suppress(SettingsError):  # a mistake stops that export, not the night
                declarations = declarations_of(warehouse.settings)
                if not export.questions or declarations.section(export.questions).model_fields_set:
                    kept |= count_own(warehouse, counted, repeats, name, declarations)
    return kept


def snapshot_of(content: ReportInput, counts: Counts) -> Snapshot:
    own = {stored_as(name): count_table(content.design, sample) for name, sample in counts.samples.items()}
    if counts.funnel:
        own[STAGES] = stage_table(content.design, counts)
    if own:
        own = {**content.results.own_counts, **own}
        content = replace(content, results=replace(content.results, own_counts=own))
    return Snapshot(storable(content), count_table(content.design, counts))


def count_files(snapshot: Snapshot) -> dict[str, bytes]:
    """What `verify` works the figures out from."""
    further = {file_of(name): table for name, table in snapshot.content.results.own_counts.items()}
    return {name: csv_bytes(table) for name, table in {"counts.csv": snapshot.counts, **further}.items()}


def make_filing(
    settings: Settings,
    name: str,
    snapshot: Snapshot,
    audience: Audience,
    *,
    made_on: date,
    register: Register | None = None,
) -> tuple[Filing, dict[str, bytes]]:
    """`snapshot` is already protected for the audience."""
    from empath_audit.reports.exports.render import render  # Typst is loaded only if a document is wanted

    fonts = [settings.resolve(folder) for folder in settings.exports.fonts]
    if absent := [folder for folder in fonts if not folder.exists()]:
        raise SettingsError(f"exports.fonts: {absent[0]} does not exist. Correct the path, or remove it.")
    content, declarations = for_readers(snapshot.content), declarations_of(settings)
    counts, tables = None, {}
    if own := EXPORTS[name].counts:
        counts = own.adjusted(snapshot.own_counts[own.stored_as(name, declarations)], declarations)
        counts = own.for_public(counts) if audience == "public" else counts
        tables = {"metrics.csv": csv_bytes(own.figures(counts)), "counts.csv": csv_bytes(counts)}
    findings = find(content) if content.results.figures.height else []
    privacy = safeguards(settings, one_off=content.period is None)
    extract = extract_of(register, findings, public=audience == "public") if register else None
    dossier = Dossier(content, findings, declarations, audience, privacy, counts, stores_keyed_ids(settings), extract)
    filing = build(name, dossier)
    notes = [*filing.notes, *taken_out(snapshot.content)]
    files = render(name, filing, dossier, made_on=made_on, fonts=fonts, tell=notes.append)
    return replace(filing, notes=list(dict.fromkeys(notes))), files | tables
