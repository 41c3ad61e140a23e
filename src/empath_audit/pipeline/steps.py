"""The seam between the pipeline and whatever runs it. The flows make each step a Prefect task."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal, ParamSpec, TypeVar

from empath_audit import progress
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.staging.joint.together import stage_together
from empath_audit.ingest.staging.stage import Stager
from empath_audit.ingest.staging.staged import Staged
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.pipeline.publishing import Built, build_period
from empath_audit.settings.model import Settings
from empath_audit.warehouse.store import Warehouse

P = ParamSpec("P")
R = TypeVar("R")

Step = Literal["open", "fetch", "validate", "load", "plan", "count", "build", "publish", "expire", "alert", "propose"]

#: Up to this many new files each have steps of their own. More share them, since a step costs more than a small file.
FEW_FILES = 24


def name_of(labels: Sequence[str]) -> str:
    """Of a step that files share."""
    return labels[0] + (f" and {len(labels) - 1:,} more" if labels[1:] else "")


class Steps:
    """Runs each step here and now. `stage` and `build` need no warehouse, so they may run elsewhere and at once."""

    def run(self, step: Step, about: str, work: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """`about` names the source or period. A `fetch` must be safe to repeat."""
        return work(*args, **kwargs)

    def stage(self, warehouse: Warehouse, kind: SourceKind, batches: Sequence[Sequence[Part]]) -> Iterator[Staged]:
        for batch in batches:
            yield from self.validate(warehouse.settings, kind, warehouse.secret, warehouse.scratch, batch)

    def validate(
        self, settings: Settings, kind: SourceKind, secret: bytes, scratch: Path, parts: Sequence[Part]
    ) -> list[Staged]:
        """Read and gate fetched parts. Any worker that sees the same files can do it."""
        with ExitStack() as stack:

            @cache
            def stager() -> Stager:
                """Opened within the first part's step, which then fails if the suite or a side table is at fault."""
                return stack.enter_context(Stager(settings, kind, secret, scratch, read_tombstones(settings)))

            def one(part: Part) -> Staged:
                progress.say(f"Reading {part.label}")
                return stager().part(part)

            def many(about: str) -> dict[str, Staged]:
                progress.say(f"Reading {about}")
                return stage_together(stager(), parts)

            about = name_of([part.label for part in parts])
            together = self.run("validate", about, many, about) if len(parts) > FEW_FILES else {}
            return [
                replace(together.get(part.label) or self.run("validate", part.label, one, part), stamp=part.stamp)
                for part in parts
            ]

    def build(self, jobs: Iterable[Path]) -> Iterator[Built]:
        return (self.run("build", job.stem, build_period, job) for job in jobs)
