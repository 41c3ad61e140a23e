"""Spreads reading, gating and report building over a Dask cluster. This process stays the one writer."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE

from empath_audit.errors import DataError, SettingsError
from empath_audit.flows import tasks
from empath_audit.flows.faults import as_raised, safely_worded
from empath_audit.flows.logs import log_step
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.staging.staged import Staged
from empath_audit.keys import pseudonym_key
from empath_audit.pipeline.publishing import Built, build_period
from empath_audit.settings.model import Settings
from empath_audit.warehouse.store import Warehouse

_ENOUGH_BATCHES = 8  # fewer are split, so that no worker idles
_MANY_FILES = 128  # with fewer, each is then a task of its own
_WAIT_SECONDS = 60


@task(name="read", task_run_name="read {parts[0].label}", cache_policy=NO_CACHE, persist_result=False)
def read_and_gate(settings: Settings, kind: SourceKind, scratch: Path, parts: Sequence[Part]) -> list[Staged]:
    """Holds a batch's `validate` tasks. It reads the key from the workspace, so that no secret crosses the network."""
    with safely_worded(settings, "validate", f"sources.{kind}"):
        return tasks.TaskSteps(settings).validate(settings, kind, pseudonym_key(settings), scratch, parts)


@task(name="build", task_run_name="build {job.stem}", cache_policy=NO_CACHE, persist_result=False)
def build(settings: Settings, job: Path) -> Built:
    with safely_worded(settings, "build", job.stem):
        built = build_period(job)
    log_step(built)
    return built


class ClusterSteps(tasks.TaskSteps):
    """Results are taken in the order of submission, so the warehouse ends as a local run would leave it."""

    def __init__(self, settings: Settings, address: str, stack: ExitStack) -> None:
        super().__init__(settings)
        self._address, self._stack = address, stack

    @cached_property
    def _runner(self) -> Any:
        """Connected at first use, so that a cluster which is down fails the night like any other fault."""
        return self.run("open", "the Dask cluster", self._connect)

    def _connect(self) -> Any:
        try:
            from prefect_dask.task_runners import DaskTaskRunner
        except ImportError:
            raise SettingsError("dask: this needs the `dask` extra. Install empath-audit[dask].") from None
        try:
            runner = self._stack.enter_context(DaskTaskRunner(address=self._address))
            runner.client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except (OSError, ValueError):
            raise DataError(
                f"dask: no scheduler with a worker answers at {self._address}. Start one, or remove `dask` to run here."
            ) from None
        return runner

    def stage(self, warehouse: Warehouse, kind: SourceKind, batches: Sequence[Sequence[Part]]) -> Iterator[Staged]:
        if len(batches) < _ENOUGH_BATCHES:
            parts = [part for batch in batches for part in batch]
            size = len(parts) // _ENOUGH_BATCHES if len(parts) >= _MANY_FILES else 1
            batches = [parts[at : at + size] for at in range(0, len(parts), size)]
        shared = {"settings": warehouse.settings, "kind": kind, "scratch": warehouse.scratch}
        for future in [self._runner.submit(read_and_gate, shared | {"parts": batch}) for batch in batches]:
            yield from _result(future)

    def build(self, jobs: Iterable[Path]) -> Iterator[Built]:
        for future in [self._runner.submit(build, {"settings": self._settings, "job": job}) for job in jobs]:
            yield _result(future)


def _result(future: Any) -> Any:
    with as_raised():
        return future.result()


@contextmanager
def on_cluster(settings: Settings, address: str) -> Iterator[ClusterSteps]:
    with ExitStack() as stack:
        yield ClusterSteps(settings, address, stack)
