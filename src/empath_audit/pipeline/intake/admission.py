"""Adds staged files to the warehouse in order, in one transaction where they were staged together."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from empath_audit import sql
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.inputs import (
    SourceFingerprint,
)
from empath_audit.ingest.staging.reasons import refuse_absent_everywhere
from empath_audit.ingest.staging.staged import Staged
from empath_audit.pipeline.intake.stock import read_before
from empath_audit.pipeline.steps import Steps, name_of
from empath_audit.warehouse.promote import promote, promote_together
from empath_audit.warehouse.store import Warehouse


def admit(
    warehouse: Warehouse,
    kind: SourceKind,
    fingerprint: SourceFingerprint,
    rounds: Iterable[Iterable[Staged]],
    steps: Steps,
) -> Iterator[Staged]:
    """Promote each file as it comes. One that lacks a mapped column waits, in case the mapping is a mistake."""
    waiting: list[Staged] = []
    shared: set[Path] = set()
    stored = {source for (source,) in sql.fetch(warehouse.con, "pipeline/intake/ever_loaded", {"kind": kind})}

    def complete(staged: Iterable[Staged]) -> Iterator[Staged]:
        for item in staged:
            if item.status == "loaded" and item.absent:
                waiting.append(item)
            else:
                yield item

    def in_order(staged: Iterable[Staged]) -> Iterator[Staged]:
        for together, items in groupby(staged, lambda item: item.member is not None and item.source not in stored):
            for some in [list(items)] if together else ([item] for item in items):
                about = name_of([item.source for item in some])
                yield from steps.run("load", about, _promoted, warehouse, some, fingerprint)
                shared.update(item.rows_path for item in some if item.rows_path and item.member is not None)

    for staged in rounds:
        yield from in_order(complete(staged))
    if waiting:
        read = read_before(warehouse, kind, fingerprint)
        steps.run("validate", f"sources.{kind}", refuse_absent_everywhere, warehouse.settings, waiting, read)
    yield from in_order(waiting)
    for path in shared:
        path.unlink()


def _promoted(warehouse: Warehouse, staged: list[Staged], fingerprint: SourceFingerprint) -> list[Staged]:
    first, *others = staged
    if others:
        promote_together(warehouse, staged, fingerprint)
    else:
        promote(warehouse, first, fingerprint)
    for item in staged:
        own_rows = item.rows_path if item.member is None else None
        for path in filter(None, (own_rows, item.set_aside_path, item.keys_path)):
            path.unlink()
    return staged
