"""Writes what stands after a run: the output folder's index, overview and history, and the workspace's snapshot."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from empath_audit import sql
from empath_audit.clock import timestamp
from empath_audit.monitoring.alerts import Alert, severity
from empath_audit.monitoring.breaches import against_limits
from empath_audit.monitoring.failure import Failure
from empath_audit.monitoring.figure_history import renew_history
from empath_audit.monitoring.front_page import Listed, render_index
from empath_audit.monitoring.history import read_alerts
from empath_audit.monitoring.last_run import LastRun
from empath_audit.monitoring.notices import notice_of
from empath_audit.monitoring.revealed import RevealedBreach, revealed_breaches
from empath_audit.monitoring.sensitivity import sensitivity
from empath_audit.monitoring.status import empty_status, entries, write_status
from empath_audit.periods import DAY, PROVISIONAL, parse_period
from empath_audit.pipeline.publishing import output_of
from empath_audit.reports.validation.page import render_validation
from empath_audit.storage import json_bytes, parquet_bytes, write_atomically
from empath_audit.warehouse.history import vanished
from empath_audit.warehouse.look_back import unchecked
from empath_audit.warehouse.publications import (
    blocked_sources,
    last_checks,
    last_night,
    latest_publications,
    published_folders,
)
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.validations import read_validations
from empath_audit.workspace import INDEX, OVERVIEW, VALIDATION

RECENT_LOADS = 20


def write_overview(
    warehouse: Warehouse,
    daily: pl.DataFrame,
    days: Iterable[date],
    run: dict[str, Any],
    undelivered: Sequence[str],
    failure: Failure | None,
) -> list[RevealedBreach]:
    """`days` are those with decisions. `run` has this run's `kind`, `day` and `failure`. Returns what it lists as
    revealed, which is costly to find."""
    settings, output, checks = warehouse.settings, output_of(warehouse.settings), last_checks(warehouse)
    periods = list(_listed(warehouse, checks, renew_history(output, settings.system)))
    cursor, latest = last_night(warehouse), dict(sorted(latest_publications(warehouse).items()))
    finishes = run["kind"] == "night" and run["failure"] is None
    alerts = standing_alerts(warehouse, failure)
    opened = [notice_of(own).published() for own in alerts if own.is_open and not (finishes and own.kind == "failure")]
    detectable = sensitivity(daily, settings, max(run["day"], cursor or run["day"]))
    names = {listed.period for listed in periods}
    revealed = [breach for breach in revealed_breaches(warehouse) if breach.period in names]
    blocked = [{"source": source, "reason": reason} for source, reason in blocked_sources(warehouse)]
    status = empty_status(settings) | {
        "last_run": run | {"ended_at": timestamp()},
        "cursor": cursor,
        "loads": warehouse.last_load(),
        "recent_loads": sql.select(warehouse.con, "pipeline/recent_loads", {"most": RECENT_LOADS}).to_dicts(),
        "blocked": blocked,
        "vanished": list(vanished(warehouse, None)),
        "unchecked": unchecked(warehouse),
        "gaps": list(_gaps(days, cursor)),
        "periods": [asdict(period) for period in periods],
        "alerts": entries(alerts),
        "revealed": [asdict(breach) for breach in revealed],
        "undelivered": list(undelivered),
        "detectable": [asdict(own) for own in detectable],
    }
    findings = {period: json.loads(check["findings"]) for period, check in sorted(checks.items())}
    _write_if_changed(settings.paths.findings, json.dumps(findings).encode())
    _write_if_changed(settings.paths.daily, parquet_bytes(daily))
    write_status(settings, status)
    validations = read_validations(warehouse)
    _write_if_changed(settings.paths.validations, validations.json_lines())
    if validations.listed or periods or any((output / name).exists() for name in (INDEX, VALIDATION)):
        _write_if_changed(output / VALIDATION, render_validation(settings, validations).encode())
    if periods or (output / INDEX).exists():
        last_run = LastRun(
            system=settings.system,
            kind=run["kind"],
            day=run["day"],
            failed=run["failure"] is not None,
            through=max(filter(None, [cursor, *(check["through_day"] for check in checks.values())]), default=None),
            blocked=len(blocked),
            alerts=opened,
            revealed=revealed,
            latest=latest,
        )
        _write_if_changed(output / OVERVIEW, json_bytes(last_run.model_dump(mode="json")))
        page = render_index(settings, periods, opened, revealed, daily, [own.sentence for own in detectable])
        _write_if_changed(output / INDEX, page.encode())
    return revealed


def standing_alerts(warehouse: Warehouse, failure: Failure | None) -> list[Alert]:
    """All alerts, worst first, with the failure that the warehouse does not know of yet."""
    alerts, latest = read_alerts(warehouse), latest_publications(warehouse)
    if failure:
        alerts = [*(own for own in alerts if own.kind != "failure" or not own.is_open), failure.alert]

    def linked(alert: Alert) -> Alert:
        """A provisional report goes when its period closes."""
        period, found, page = alert.evidence.partition(f"/{PROVISIONAL}/")
        return replace(alert, evidence=f"{period}/{latest[period]}/{page}") if found and period in latest else alert

    return sorted(map(linked, alerts), key=lambda own: severity(own.kind))


def _listed(warehouse: Warehouse, checks: Mapping[str, dict[str, Any]], history: pl.DataFrame) -> Iterator[Listed]:
    """Newest first, and only folders that are there to link to."""
    folders = published_folders(warehouse)
    by_period = against_limits(history).partition_by("period", as_dict=True)
    for period in sorted(map(parse_period, folders), reverse=True):
        name, check = period.name, checks[period.name]
        present = tuple(own for own in folders[name] if (output_of(warehouse.settings) / name / own).is_dir())
        if folders[name][-1] in present:
            limited = against_limits(by_period.get((name,), history.clear()), check["breaches"])
            breaches = limited.filter(verdict="breach").height if limited.height else check["breaches"]
            yield Listed(name, period.kind, present, check["judgements"], breaches, limited.height)


def _gaps(days: Iterable[date], cursor: date | None) -> Iterator[dict[str, Any]]:
    """Runs of days without a decision, from the first that has one to the cursor."""
    ends = sorted({*days, *([cursor + DAY] if cursor else [])})
    for before, after in pairwise(ends):
        if after - before > DAY and (cursor is None or before < cursor):
            yield {"first": before + DAY, "last": after - DAY, "days": (after - before).days - 1}


def _write_if_changed(path: Path, content: bytes) -> None:
    if not (path.exists() and path.read_bytes() == content):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
