"""Turns a period's snapshot into the files of one export format."""

from datetime import date
from importlib import import_module

import polars as pl

from empath_audit.bundles.counts import count_table
from empath_audit.bundles.snapshot import Snapshot, storable
from empath_audit.errors import SettingsError
from empath_audit.governance.safeguards import safeguards
from empath_audit.ingest.fields import SourceKind
from empath_audit.metrics.counts import Counts
from empath_audit.periods import DAY, Window
from empath_audit.pipeline.assess import Counted
from empath_audit.reports.content import ReportInput
from empath_audit.reports.exports.filing import Audience, Dossier, Filing
from empath_audit.reports.exports.nyc import counts as nyc
from empath_audit.reports.findings import find
from empath_audit.settings.declarations import Declarations, load_declarations
from empath_audit.settings.model import Settings, digest
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import select_window

NYC = "nyc-ll144"
_NYC_CHOICES = ("sex", "race", "person")
_MODULES = {"aia": "aia", "eu-fria": "eu_fria", "canada-aia": "canada", NYC: "nyc"}


def declarations_of(settings: Settings) -> Declarations:
    return load_declarations(settings.resolve(settings.declarations) if settings.declarations else None)


def nyc_choices(declarations: Declarations) -> str:
    """A digest of the declarations that decide how people are counted."""
    return digest(declarations.nyc.model_dump(mode="json", include=set(_NYC_CHOICES)))


def count_people(
    warehouse: Warehouse, counted: Counted, repeats: dict[SourceKind, bool], declarations: Declarations
) -> dict[str, pl.DataFrame]:
    """A snapshot's `own_counts` for nyc-ll144. Call it while the judgements of `counted` are selected."""
    design = counted.design
    if declarations.nyc.person and not design.cases_repeat:  # only this needs their case ids
        assert counted.first_day and counted.last_day
        window = Window(counted.first_day, counted.last_day + DAY)
        design = select_window(warehouse, window, repeats, identify=True).design
    return {nyc_choices(declarations): nyc.count(warehouse.con, design, declarations)}


def snapshot_of(content: ReportInput, counts: Counts) -> Snapshot:
    return Snapshot(storable(content), count_table(content.design, counts))


def make_filing(
    settings: Settings,
    name: str,
    content: ReportInput,
    audience: Audience,
    *,
    made_on: date,
    own_counts: pl.DataFrame | None = None,
) -> tuple[Filing, dict[str, bytes]]:
    from empath_audit.reports.exports.render import render  # Typst is loaded only if a document is wanted

    fonts = [settings.resolve(folder) for folder in settings.exports.fonts]
    if absent := [folder for folder in fonts if not folder.exists()]:
        raise SettingsError(f"exports.fonts: {absent[0]} does not exist. Correct the path, or remove it.")
    findings = find(content) if content.results.figures.height else []
    dossier = Dossier(content, findings, declarations_of(settings), audience, safeguards(settings), own_counts)
    filing: Filing = import_module(f"empath_audit.reports.exports.{_MODULES[name]}.document").build(dossier)
    return filing, render(name, filing, dossier, made_on=made_on, fonts=fonts)
