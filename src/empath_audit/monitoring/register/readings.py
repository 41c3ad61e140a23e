"""What each published revision found."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import polars as pl

from empath_audit.errors import DataError
from empath_audit.monitoring.published import RevisionFolder, latest_revisions
from empath_audit.monitoring.status import read_findings
from empath_audit.periods import PROVISIONAL, Period, parse_period
from empath_audit.reports.finding import Finding
from empath_audit.settings.model import Settings

_FIELDS = {own.name for own in fields(Finding)}


@dataclass(frozen=True)
class Reading:
    period: Period
    revision: str
    findings: Mapping[str, Finding] | None  # by id, in the report's order; None if they are not known
    folder: RevisionFolder | None = None
    lack: str = ""  # why they are not known
    superseded: bool = False

    @property
    def is_open(self) -> bool:
        return self.revision == PROVISIONAL

    @cached_property
    def figures(self) -> pl.DataFrame:
        assert self.folder
        return self.folder.figures()

    @cached_property
    def size(self) -> int:
        """The rows behind its largest figure."""
        return int(self.figures.select(pl.col("n").max()).item() or 0)


def by_id(findings: Sequence[Finding]) -> dict[str, Finding]:
    return {own.id: own for own in findings}


def read_readings(settings: Settings) -> list[Reading]:
    """Oldest period first, and within a period the oldest revision."""
    try:
        of_last_run = read_findings(settings)
    except ValueError:  # it only stands in for old revisions, and the next run will write it again
        of_last_run = {}
    latest = latest_revisions(settings.resolve(settings.output))
    return [reading for folder in latest for reading in _of_period(folder, of_last_run.get(folder.period, []))]


def _of_period(latest: RevisionFolder, of_last_run: Sequence[Mapping[str, Any]]) -> Iterator[Reading]:
    """An upgrade restates nothing, so the findings of an earlier release's revision are those of the last run."""
    for folder in latest.earlier():
        if (reading := _read(folder, (), superseded=True)).findings:
            yield reading
    yield _read(latest, [own for own in of_last_run if own.get("id")], superseded=False)


def _read(folder: RevisionFolder, otherwise: Sequence[Mapping[str, Any]], superseded: bool) -> Reading:
    period = parse_period(folder.period)
    try:
        given = folder.findings_in_full()
    except DataError as error:
        return Reading(period, folder.revision, None, folder, str(error), superseded)
    if given is None and not otherwise:
        lack = f"{folder.name} is from a release that kept no list of findings."
        return Reading(period, folder.revision, None, folder, lack, superseded)
    rows: Sequence[Mapping[str, Any]] = (
        otherwise if given is None else [own.model_dump(by_alias=True) | {"section": ""} for own in given]
    )
    findings = [Finding(**{name: own[name] for name in own.keys() & _FIELDS}) for own in rows]
    return Reading(period, folder.revision, by_id(findings), folder, superseded=superseded)
