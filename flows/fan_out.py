"""Spreads reading, gating and report building over a Dask cluster. This process stays the one writer."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from prefect_dask.task_runners import DaskTaskRunner

from empath_audit.errors import DataError
from empath_audit.flows import tasks
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.staging.staged import Staged
from empath_audit.pipeline.publishing import Built
from empath_audit.warehouse.store import Warehouse

_ENOUGH_BATCHES = 8  # with fewer, each file is a task of its own, so that no worker idles
_WAIT_SECONDS = 60


class ClusterSteps(tasks.TaskSteps):
    """Results are taken in the order of submission, so the warehouse ends as a local run would leave it."""

    def __init__(self, address: str, stack: ExitStack) -> None:
        self._address, self._stack = address, stack

    @cached_property
    def _runner(self) -> Any:
        """Connected at first use, so that a cluster which is down fails the night like any other fault."""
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
            batches = [[item] for batch in batches for item in batch]
        shared = {"settings": warehouse.settings, "kind": kind, "scratch": warehouse.scratch}
        for future in [self._runner.submit(tasks.read_and_gate, shared | {"pending": batch}) for batch in batches]:
            yield from future.result()

    def build(self, jobs: Iterable[Path]) -> Iterator[Built]:
        for future in [self._runner.submit(tasks.build, {"job_path": job}) for job in jobs]:
            yield future.result()


@contextmanager
def on_cluster(address: str) -> Iterator[ClusterSteps]:
    with ExitStack() as stack:
        yield ClusterSteps(address, stack)
