"""What the nightly and backfill flows share."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from pathlib import Path

from empath_audit.clock import today_in
from empath_audit.errors import EmpathError, SettingsError
from empath_audit.flows import artifacts, events, logs
from empath_audit.flows.fan_out import on_cluster
from empath_audit.flows.faults import safely_worded, standing_in
from empath_audit.flows.tasks import TaskSteps
from empath_audit.periods import DAY
from empath_audit.pipeline.cycle import run_cycle
from empath_audit.pipeline.summary import BlockedError, Summary
from empath_audit.settings.load import load_settings
from empath_audit.settings.model import Settings


def run_pass(settings: Settings, first: date | None, last: date, *, full_check: bool = False) -> Summary:
    """A blocked source fails the flow run, after everything else has been loaded and published."""
    last = _not_in_future(settings, first, last)
    with safely_worded(settings), _steps(settings) as steps:
        summary = run_cycle(settings, first, last, steps, full_check=full_check)
    logs.log_run(summary)
    events.emit_for(summary)
    artifacts.show(settings, summary)
    if summary.blocked:
        read = {load.source for load in summary.loads}
        for source, cause in summary.blocked_causes:
            if source not in read:
                steps.still_blocked(source, cause)
        causes = (f"{source} is blocked. {cause}" for source, cause in summary.blocked_causes)
        raise standing_in(BlockedError(summary), "\n".join(causes))
    return summary


def run_name(config: str, days: Callable[[Settings], str]) -> str:
    """Settings that cannot be read fail the run itself, with their message."""
    try:
        settings = load_settings(Path(config))
    except EmpathError:
        return config
    return f"{settings.system} {days(settings)}"


def _not_in_future(settings: Settings, first: date | None, last: date) -> date:
    """A day that has not come would close open periods, hold the cursor there and expire rows early."""
    today = today_in(settings.timezone)
    if last <= today or settings.synthetic:
        return last
    if first and first < today:
        return today - DAY
    raise SettingsError(f"{last} has not come yet: today is {today} in {settings.timezone}. Name an earlier day.")


def _steps(settings: Settings) -> AbstractContextManager[TaskSteps]:
    return nullcontext(TaskSteps(settings)) if settings.dask is None else on_cluster(settings, settings.dask)
