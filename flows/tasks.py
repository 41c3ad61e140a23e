"""The pipeline's steps as Prefect tasks, each run named after its source or period.

No task is cached: Prefect would hash its arguments, and could answer with a file's stale contents.
"""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, TaskRun

from empath_audit import progress
from empath_audit.flows.faults import as_raised, safely_worded, standing_in
from empath_audit.flows.logs import log_step
from empath_audit.ingest.connectors import retries
from empath_audit.ingest.staging.staged import Staged
from empath_audit.monitoring.blocks import cause_of_staged
from empath_audit.pipeline.steps import Step, Steps
from empath_audit.settings.model import Settings

P = ParamSpec("P")
R = TypeVar("R")


Work = Callable[[], Any]


def _perform(about: str, work: Work) -> Work:
    """Work and result travel inside functions, since Prefect would search every list and field for its futures."""
    result = work()
    return lambda: result


def _fetch(about: str, work: Work) -> Work:
    with retries.left_to_caller():
        return _perform(about, work)


def _may_pass(task: Task[..., Any], task_run: TaskRun, state: State[Any]) -> bool:
    fault = getattr(state.data, "original", None)
    if passing := isinstance(fault, retries.UnreachableError):
        progress.say(str(fault))
    return passing


def _task(step: Step, description: str, function: Callable[..., Any] = _perform, **options: Any) -> Task[..., Any]:
    options |= {"name": step, "description": description, "task_run_name": f"{step} {{about}}"}
    return Task(function, cache_policy=NO_CACHE, persist_result=False, **options)


_RETRIED = {"retries": len(retries.WAITS), "retry_delay_seconds": list(retries.WAITS), "retry_condition_fn": _may_pass}

TASKS = {
    own.name: own
    for own in (
        _task("open", "Takes the workspace's lock, and checks the warehouse and the files that the settings name."),
        _task("fetch", "Lists a source, or fetches a file of it. Transient faults are retried.", _fetch, **_RETRIED),
        _task("validate", "Reads a file or batch, and puts it through the Great Expectations gate."),
        _task("load", "Records a file or batch in the warehouse, in one transaction."),
        _task("plan", "Finds the periods that are due or stale."),
        _task("count", "Counts a period's rows."),
        _task("build", "Computes a period's figures, and writes its report out of sight."),
        _task("publish", "Signs a revision and moves it into place, or renews the index page."),
        _task("expire", "Deletes the rows that are past their retention."),
        _task("alert", "Raises, resolves and sends alerts."),
        _task("propose", "Renews the proposals and the review queue, or the matched pairs."),
    )
}


class _BlockedPartError(Exception):
    """Turns a file's `validate` task red, while the run goes on with the other files."""

    def __init__(self, staged: Staged | None) -> None:
        self.staged = staged


class TaskSteps(Steps):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def run(self, step: Step, about: str, work: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        def worded() -> R:
            with safely_worded(self._settings, step, about):
                result = work(*args, **kwargs)
                if step == "validate" and isinstance(result, Staged) and result.status == "blocked":
                    cause = f"{about} is blocked. {cause_of_staged(self._settings, result)}"
                    raise standing_in(_BlockedPartError(result), cause)
            if step in ("load", "build"):
                log_step(result)
            return result

        try:
            with as_raised():
                return cast(R, TASKS[step](about, worded)())
        except _BlockedPartError as blocked:
            return cast(R, blocked.staged)
        except retries.UnreachableError as error:
            raise error.given_up() from None

    def still_blocked(self, source: str, cause: str) -> None:
        """An unchanged file is not read again, and a run that it fails would otherwise have no red task."""

        def fail() -> None:
            raise standing_in(_BlockedPartError(None), f"{source} is blocked. {cause}")

        self.run("validate", source, fail)
