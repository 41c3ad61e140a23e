"""One pass of the pipeline over a range of days: load what is new, publish what is due, and raise alerts.

The flows run the same pass with `Steps` that are Prefect tasks.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import date

import polars as pl

from empath_audit.analyses.limits.rules import require_sound_limits
from empath_audit.analyses.run import prepare
from empath_audit.analyses.traces.per_reviewer import release_per_reviewer
from empath_audit.analyses.trends.daily import volume_by_day
from empath_audit.governance import trail
from empath_audit.governance.consent import enforce_consent
from empath_audit.governance.deletion import open_warehouse
from empath_audit.governance.retention import expire, unfrozen
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.inputs import Fingerprints, fingerprints_of
from empath_audit.ingest.staging.staged import Staged
from empath_audit.monitoring.delivery import deliver, waiting
from empath_audit.monitoring.failure import Failure, read_failure, write_failure
from empath_audit.monitoring.history import read_daily
from empath_audit.monitoring.revealed import RevealedBreach
from empath_audit.monitoring.watch.events import read_feed_before_any_night
from empath_audit.pipeline import alerting, intake, publishing
from empath_audit.pipeline.disagreements import keep, partly_expired
from empath_audit.pipeline.erasing import note_what_remains, unless_erasure_alone
from empath_audit.pipeline.failures import if_possible, report_failure, send_failure
from empath_audit.pipeline.failures.diagnosis import FAULTS, Located, full_message, located
from empath_audit.pipeline.overview import write_overview
from empath_audit.pipeline.publishing import Built
from empath_audit.pipeline.steps import Steps
from empath_audit.pipeline.summary import Summary, summarise
from empath_audit.pipeline.withdrawing import put_on_record
from empath_audit.proposals.pairs.renewal import renew_pairs
from empath_audit.proposals.refresh import refresh
from empath_audit.proposals.review.verdicts import import_answers
from empath_audit.settings.model import Settings
from empath_audit.warehouse.disagreements.table import define
from empath_audit.warehouse.look_back import NightlyCheck
from empath_audit.warehouse.publications import Due, days_with_rows, find_due
from empath_audit.warehouse.quarantine import write_quarantine
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import find_all_repeated, select_window
from empath_audit.workspace import INDEX


def run_cycle(
    settings: Settings, first: date | None, last: date, steps: Steps | None = None, *, full_check: bool = False
) -> Summary:
    """A night if `first` is None, and otherwise a backfill, which raises no alert and leaves the cursor alone."""
    steps = Located(steps or Steps())
    try:
        intake.require_keys(settings)
        require_sound_limits(settings)
        with located("pass"), ExitStack() as stack:
            warehouse = steps.run("open", "the warehouse", _open, settings, stack)
            try:
                with located("pass"):
                    return _pass(warehouse, first, last, steps, full_check)
            except FAULTS as error:
                _fail(warehouse, first, last, error)
                raise
    except FAULTS as error:  # a workspace that did not open may be stale, so no page is written from it
        if first is None:
            report_failure(settings, last, error)
        raise


def _pass(warehouse: Warehouse, first: date | None, last: date, steps: Steps, full_check: bool) -> Summary:
    fingerprints = steps.run("open", "side tables and suites", _fingerprint, warehouse)
    staged, notices = _load(warehouse, fingerprints, steps, None if first else NightlyCheck(last, full_check))
    if warehouse.settings.labelled:
        notices += steps.run("load", "answers from the review queue", import_answers, warehouse)
    due, repeats = steps.run("plan", f"periods through {last}", _plan, warehouse, fingerprints, first, last)
    built = list(_publish(warehouse, due, fingerprints, repeats, steps))
    publishing.recover(warehouse)
    if first is None:
        steps.run("expire", f"rows as of {last}", expire, warehouse, last)
    release_per_reviewer(warehouse)
    daily = read_daily(warehouse)
    if first is None:
        events, undelivered = steps.run("alert", str(last), alerting.raise_alerts, warehouse, last, daily)
    else:
        read_feed_before_any_night(warehouse, last, daily)
        events, undelivered = [], waiting(warehouse)
    standing = read_failure(warehouse.settings)
    revealed = steps.run("publish", "the index", _write_pages, warehouse, first, last, daily, undelivered, standing)
    if first is None:
        steps.run("propose", str(last), refresh, warehouse, last)
    steps.run("propose", "matched pairs", renew_pairs, warehouse)
    empty_day = last not in volume_by_day(daily)
    summary = summarise(warehouse, last, staged, built, empty_day=empty_day, events=events, revealed=revealed)
    if first is None:
        ended, undelivered = steps.run("alert", f"{last} finished", alerting.finish_night, warehouse, last, undelivered)
        summary = replace(summary, resolved=(*(own.sentence for own in ended), *summary.resolved))
    warnings = tuple(dict.fromkeys([*notices, *summary.warnings]))
    return replace(summary, undelivered=tuple(undelivered), warnings=warnings)


def _fail(warehouse: Warehouse, first: date | None, last: date, error: BaseException) -> None:
    """While the warehouse is still open, the pages can say so too."""
    settings = warehouse.settings
    failure, undelivered = read_failure(settings), []
    if first is None:
        evidence = f"{INDEX}#alerts" if (publishing.output_of(settings) / INDEX).exists() else ""
        reported = send_failure(settings, last, error, evidence)
        failure, undelivered = reported.failure, reported.undelivered
    with if_possible():
        undelivered = undelivered or (waiting(warehouse) if first else deliver(warehouse))
        _write_pages(warehouse, first, last, read_daily(warehouse), undelivered, failure, full_message(error))
        if first is None and failure:
            write_failure(settings, failure)  # which leaves `report_failure` nothing to do


def _open(settings: Settings, stack: ExitStack) -> Warehouse:
    warehouse = stack.enter_context(open_warehouse(settings))
    publishing.recover(warehouse)
    trail.note_policy(settings)
    put_on_record(warehouse)
    return warehouse


def _fingerprint(warehouse: Warehouse) -> Fingerprints:
    fingerprints = fingerprints_of(warehouse.settings)
    note_what_remains(warehouse, fingerprints)
    return fingerprints


def _load(
    warehouse: Warehouse, fingerprints: Fingerprints, steps: Steps, night: NightlyCheck | None
) -> tuple[list[Staged], list[str]]:
    staged: list[Staged] = []
    notices: list[str] = []
    for kind, fingerprint in fingerprints.by_kind.items():
        loaded, said = intake.load(warehouse, kind, fingerprint, steps, night)
        staged, notices = staged + loaded, notices + said
    return staged, notices


def _plan(
    warehouse: Warehouse, fingerprints: Fingerprints, first: date | None, last: date
) -> tuple[list[Due], dict[SourceKind, bool]]:
    """Make the stored rows ready to count. Returns the periods to count, and the sources whose keys repeat."""
    write_quarantine(warehouse.con, warehouse.settings)
    intake.refuse_unfit_settings(warehouse, fingerprints.by_kind["decisions"])
    enforce_consent(warehouse)
    define(warehouse)
    prepare(warehouse)
    due = find_due(warehouse, first, last, publishing.find_lost(warehouse))
    frozen, due = partly_expired(warehouse, due), unfrozen(warehouse.settings, due)
    repeats = find_all_repeated(warehouse) if frozen or due else {}
    for item in frozen:
        keep(warehouse, item.window, select_window(warehouse, item.window, repeats, identify=True), None)
    return due, repeats


def _write_pages(
    warehouse: Warehouse,
    first: date | None,
    last: date,
    daily: pl.DataFrame,
    undelivered: list[str],
    standing: Failure | None,
    error: str | None = None,
) -> list[RevealedBreach]:
    """The index page and the snapshot. `standing` is the last night's failure, and `error` this run's."""
    # Only a night that finished has counted every day that has rows.
    days = volume_by_day(daily) if first is None and not error else days_with_rows(warehouse)
    run = {"kind": "backfill" if first else "night", "day": last, "failure": error}
    return write_overview(warehouse, daily, days, run, undelivered, standing)


def _publish(
    warehouse: Warehouse, due: list[Due], fingerprints: Fingerprints, repeats: dict[SourceKind, bool], steps: Steps
) -> Iterator[Built]:
    count = publishing.count_period
    jobs = (steps.run("count", own.period.name, count, warehouse, own, fingerprints, repeats) for own in due)
    for recounted in steps.build(jobs):
        built = unless_erasure_alone(warehouse, recounted)
        steps.run("publish", built.due.period.name, publishing.publish_period, warehouse, built)
        yield built
