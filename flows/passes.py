"""What the nightly and backfill flows share."""

from contextlib import AbstractContextManager, nullcontext
from datetime import date

from empath_audit.clock import today_in
from empath_audit.errors import SettingsError
from empath_audit.flows import artifacts
from empath_audit.flows.tasks import TaskSteps
from empath_audit.periods import DAY
from empath_audit.pipeline.cycle import run_cycle
from empath_audit.pipeline.faults import explained
from empath_audit.pipeline.summary import BlockedError, Summary
from empath_audit.settings.model import Settings


def run_pass(settings: Settings, first: date | None, last: date) -> Summary:
    """A blocked source fails the flow run, after everything else has been loaded and published."""
    last = _not_in_future(settings, first, last)
    with explained(), _steps(settings) as steps:
        summary = run_cycle(settings, first, last, steps)
    artifacts.show(summary)
    if summary.blocked:
        raise BlockedError(summary)
    return summary


def _not_in_future(settings: Settings, first: date | None, last: date) -> date:
    """A day that has not come would close open periods, hold the cursor there and expire rows early."""
    today = today_in(settings.timezone)
    if last <= today or settings.synthetic:
        return last
    if first and first < today:
        return today - DAY
    raise SettingsError(f"{last} has not come yet: today is {today} in {settings.timezone}. Name an earlier day.")


def _steps(settings: Settings) -> AbstractContextManager[TaskSteps]:
    if settings.dask is None:
        return nullcontext(TaskSteps())
    try:
        from empath_audit.flows.fan_out import on_cluster
    except ImportError:
        raise SettingsError("dask: this needs the `dask` extra. Install empath-audit[dask].") from None
    return on_cluster(settings.dask)
