"""Stages a source's parts, for a one-off audit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from empath_audit import progress
from empath_audit.ingest.accounting import Rows
from empath_audit.ingest.connectors.protocol import Part
from empath_audit.ingest.connectors.registry import fetch
from empath_audit.ingest.fields import SourceKind
from empath_audit.ingest.staging.joint.together import in_batches, stage_together
from empath_audit.ingest.staging.stage import Stager
from empath_audit.ingest.staging.staged import Staged
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.settings.model import Settings


def stage_once(
    settings: Settings, kind: SourceKind, secret: bytes, scratch: Path, parts: Sequence[Part], frame: Any
) -> list[Staged]:
    """`frame`, if any, replaces the decisions."""
    tombstones = read_tombstones(settings)  # erasures hold here too; retention concerns only what is stored
    tombstones = replace(tombstones, entries=frozenset(one for one in tombstones.entries if one[0] != "before"))
    with Stager(settings, kind, secret, scratch, tombstones) as stager:
        if kind == "decisions" and frame is not None:
            return [stager.frame(frame, "table")]
        staged: list[Staged] = []
        twins: dict[object, int] = {}  # without a key, only an identical file of the same partition is a duplicate
        for batch in in_batches(fetch(part, scratch) for part in parts):
            together = stage_together(stager, batch)
            for part in batch:
                progress.say(f"Reading {part.label} ({len(staged) + 1} of {len(parts)})")
                content = part.label if part.in_table else (part.sha256, part.partition)
                if rows := twins.get(content):
                    staged.append(Staged(kind, part.label, part.sha256, "duplicate", Rows(rows, duplicate=rows)))
                    continue
                staged.append(together.get(part.label) or stager.part(part))
                part.discard()
                if staged[-1].status == "loaded" and not stager.key:
                    twins[content] = staged[-1].rows.read
        return staged
