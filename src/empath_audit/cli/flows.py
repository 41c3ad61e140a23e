"""The commands that run a flow."""

from argparse import Namespace
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path

from cronsim import CronSim, CronSimError

from empath_audit.analyses.limits.rules import require_sound_limits
from empath_audit.cli import terminal
from empath_audit.cli.limits import NOT_ALL_MET, exit_status, require_limits
from empath_audit.cli.prefect_setup import lasting_server, server_for_a_run
from empath_audit.clock import today_in
from empath_audit.errors import SettingsError
from empath_audit.governance.safeguards import retention_warnings
from empath_audit.periods import DAY
from empath_audit.pipeline.failures import report_failure
from empath_audit.pipeline.faults import explained
from empath_audit.pipeline.intake import require_keys
from empath_audit.pipeline.plan import plan_backfill
from empath_audit.pipeline.summary import BlockedError, Summary
from empath_audit.prose import counted, listed
from empath_audit.reports.summary.answer import read_answers
from empath_audit.settings.load import load_settings
from empath_audit.settings.model import Settings

_MOST_LISTED = 12


def run(arguments: Namespace) -> int:
    require_limits(arguments, load_settings(arguments.config))
    return _status(arguments, run_night(arguments.config, arguments.date, full_check=arguments.full_check))


def backfill(arguments: Namespace) -> int:
    if arguments.first > arguments.last:
        raise SettingsError(f"--from {arguments.first} is after --to {arguments.last}. Swap them.")
    require_limits(arguments, load_settings(arguments.config))
    if arguments.dry_run:
        for line in plan_backfill(load_settings(arguments.config), arguments.first, arguments.last):
            terminal.show(line)
        return 0
    with server_for_a_run(_prepare(arguments.config)):
        from empath_audit.flows.backfill import backfill

        summary = _shown(lambda: backfill(arguments.first, arguments.last, str(arguments.config.absolute())))
    return _status(arguments, summary)


def _status(arguments: Namespace, summary: Summary) -> int:
    where = f"in {listed(summary.unmet)}" if summary.unmet else "while no period is published"
    shortfall = f"{NOT_ALL_MET} {where}" if summary.unmet or summary.latest is None else ""
    return exit_status(arguments, breached=bool(summary.breached), shortfall=shortfall)


def serve(arguments: Namespace) -> None:
    settings = _prepare(arguments.config)
    try:
        CronSim(settings.schedule, datetime(2000, 1, 1))
    except CronSimError as error:
        raise SettingsError(f"schedule: this is not a cron line ({error}). '0 4 * * *' is 04:00 every day.") from None
    with lasting_server(settings) as note:
        from empath_audit.flows.nightly import serve_nightly

        terminal.show(f"{settings.system} runs on the schedule '{settings.schedule}' in {settings.timezone}. {note}")
        terminal.show("Nothing runs before the next scheduled time; `empath run` makes a run now. Stop with Ctrl+C.")
        serve_nightly(arguments.config.absolute(), settings)


def run_night(config: Path, day: date | None, *, full_check: bool = False) -> Summary:
    settings = _prepare(config)
    try:
        with explained(), server_for_a_run(settings):
            from empath_audit.flows.nightly import nightly

            return _shown(lambda: nightly(str(config.absolute()), day, full_check))
    except SettingsError:  # a wrong day is a slip of whoever typed it
        raise
    except Exception as error:  # the pass reports its own failures, but it may never have started
        report_failure(settings, day or today_in(settings.timezone) - DAY, error)
        raise


def _prepare(config: Path) -> Settings:
    """Wrong settings are refused before the wait for Prefect."""
    settings = load_settings(config)
    require_keys(settings)
    require_sound_limits(settings)
    for warning in retention_warnings(settings):
        terminal.complain(warning)
    return settings


def _shown(flow: Callable[[], Summary]) -> Summary:
    from empath_audit.flows.faults import as_raised

    try:
        with as_raised():
            summary = flow()
    except BlockedError as error:
        _show(error.summary)
        raise
    _show(summary)
    return summary


def _show(summary: Summary) -> None:
    rows = [load.rows for load in summary.loads]
    quarantined = sum(own.quarantined for own in rows)
    news = f"{sum(own.read for own in rows):,} rows read from {counted(len(rows), 'new or changed input')}"
    news += f", {quarantined:,} quarantined" if quarantined else ""
    terminal.show(f"{summary.system}, through {summary.day}: {news if rows else 'nothing new to read'}.")
    if summary.empty_day:
        terminal.show(f"No data for {summary.day}.")
    names = [f"{publication.period}/{publication.revision}" for publication in summary.published]
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    terminal.show(f"Published {', '.join(names[:_MOST_LISTED])}{more}." if names else "Nothing to publish.")
    for line in summary.alert_lines:
        terminal.show(line)
    if summary.proposed:
        terminal.show(f"Proposed and awaiting a decision: {listed(summary.proposed)}. See `empath proposals`.")
    terminal.warn(summary.warnings)
    for problem in summary.undelivered:
        terminal.complain(problem)
    if latest := summary.foremost:
        terminal.show(f"\nFindings for {latest.period} ({latest.revision}):")
        terminal.show_summary(read_answers(latest.report.parent), latest.findings)
        if latest.limits:
            terminal.show("\n".join(["", *latest.limits.lines]))
        terminal.show(f"\nReport: {latest.report}")
    if quarantined:
        terminal.show(f"Bad rows: {summary.quarantine}")
