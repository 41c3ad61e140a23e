"""The Python interface."""

import warnings
from collections.abc import Mapping
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from empath_audit import progress
from empath_audit.analyses.patterns.rules import Pattern, Search
from empath_audit.errors import SettingsError
from empath_audit.pipeline.faults import explained
from empath_audit.pipeline.one_off import OneOff, audit_once
from empath_audit.reports.finding import Finding
from empath_audit.settings.load import load_settings, validate
from empath_audit.settings.model import Settings


class AuditResult:
    """What `audit` returns."""

    def __init__(self, done: OneOff) -> None:
        self._done = done

    @property
    def metrics(self) -> pl.DataFrame:
        """Every figure, with the columns of `metrics.csv`."""
        return self._done.content.results.figures

    @property
    def findings(self) -> list[Finding]:
        """By severity, then by the people affected. Each has the fields of `findings.json`."""
        return list(self._done.findings)

    @property
    def patterns(self) -> list[Pattern]:
        """Confirmed patterns, best first, with the fields of `patterns.json`."""
        search = self._done.content.results.detail(Search)
        return list(search.patterns) if search else []

    @property
    def rows(self) -> dict[str, int]:
        """The row accounting, as in `manifest.json`."""
        return asdict(self._done.content.accounting.rows)

    @property
    def warnings(self) -> list[str]:
        """Doubts about the data that can bear on the figures, as the report lists them."""
        return list(self._done.content.accounting.warnings)

    @property
    def quarantine(self) -> pl.DataFrame:
        """Each bad row's `source`, `row`, `line` and `reason`."""
        return self._done.quarantine

    def write(self, folder: str | PathLike[str]) -> Path:
        """Write what `empath audit --out` does, and return the report's path."""
        with explained():
            return self._done.write(Path(folder))


def audit(data: Any, settings: str | PathLike[str] | Mapping[str, Any]) -> AuditResult:
    """Audit all rows of a log, keeping no state.

    `data` is a path or glob, a list of them, a Polars, pandas or Arrow table, or None for the configured path.
    `settings` is the path of an `audit.yaml`, or a mapping of the same shape.

    Raises SettingsError or DataError. If some files are blocked and others load, it warns and the findings say so.
    """
    with explained():
        if isinstance(settings, Mapping):
            checked = validate(Settings, dict(settings), "settings")
        elif isinstance(settings, str | PathLike):
            checked = load_settings(Path(settings))
        else:
            raise SettingsError("`settings` must be the path of an audit.yaml, or a mapping of the same shape.")
        data = [data] if isinstance(data, str | PathLike) else data
        if isinstance(data, list | tuple):
            done = audit_once(checked, logs=[str(path) for path in data])
        else:
            done = audit_once(checked, frame=data)
    for source in done.content.accounting.inputs:
        if source.status == "blocked":
            warnings.warn(f"{source.source} is left out of the figures: {source.message}", stacklevel=2)
    for doubt in done.content.accounting.warnings:
        progress.logger.warning(doubt)
    return AuditResult(done)
