"""The pipeline's steps as Prefect tasks.

No task is cached: Prefect would hash its arguments, and could answer with a file's stale contents. Each words its
own faults, because Prefect stores the text of whatever is raised.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from prefect import Task, task
from prefect.cache_policies import NO_CACHE

from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.inputs import Fingerprints
from empath_audit.ingest.staging.parts import stage_fetched
from empath_audit.ingest.staging.staged import Staged
from empath_audit.keys import pseudonym_key
from empath_audit.pipeline import publishing
from empath_audit.pipeline.cycle import Steps
from empath_audit.pipeline.faults import explained
from empath_audit.pipeline.publishing import Built
from empath_audit.settings.model import Settings
from empath_audit.warehouse.publications import Due
from empath_audit.warehouse.store import Warehouse

P = ParamSpec("P")
R = TypeVar("R")


def _step(function: Callable[P, R]) -> Task[P, R]:
    @wraps(function)
    def worded(*args: P.args, **kwargs: P.kwargs) -> R:
        with explained():  # as a decorator it would hold a generator, which cannot be sent to a Dask worker
            return function(*args, **kwargs)

    return task(cache_policy=NO_CACHE, persist_result=False)(worded)


@_step
def read_and_gate(settings: Settings, kind: SourceKind, scratch: Path, pending: Sequence[Part]) -> list[Staged]:
    """It reads the key from the workspace, so that no secret is a parameter or crosses the network."""
    return stage_fetched(settings, kind, pseudonym_key(settings), scratch, pending)


count = _step(publishing.count_period).with_options(name="count", task_run_name="count-{due.period.name}")
build = _step(publishing.build_period).with_options(name="build", task_run_name="build-{job_path.stem}")
publish = _step(publishing.publish_period).with_options(name="publish", task_run_name="publish-{built.due.period.name}")


class TaskSteps(Steps):
    def stage(self, warehouse: Warehouse, kind: SourceKind, batches: Sequence[Sequence[Part]]) -> Iterator[Staged]:
        for batch in batches:
            yield from read_and_gate(warehouse.settings, kind, warehouse.scratch, batch)

    def count(
        self, warehouse: Warehouse, due: Due, fingerprints: Fingerprints, repeats: dict[SourceKind, bool]
    ) -> Path:
        return count(warehouse, due, fingerprints, repeats)

    def build(self, jobs: Iterable[Path]) -> Iterator[Built]:
        return map(build, jobs)

    def publish(self, warehouse: Warehouse, built: Built) -> None:
        publish(warehouse, built)
