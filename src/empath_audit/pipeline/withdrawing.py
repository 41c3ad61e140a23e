"""Withdraws a source's rows on request, or restores them, and puts it on the record. The next run restates."""

import os
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from pathlib import Path

from wcmatch import glob

from empath_audit.errors import SettingsError
from empath_audit.governance import trail
from empath_audit.ingest.connectors.registry import connector_of
from empath_audit.ingest.inputs import kinds_of
from empath_audit.ingest.tombstones import read_tombstones
from empath_audit.ingest.withdrawn import Withdrawal, write_withdrawn
from empath_audit.periods import period_of
from empath_audit.proposals.pairs.files import delete_pairs
from empath_audit.prose import counted, listed
from empath_audit.settings.model import Settings
from empath_audit.warehouse import withdrawals
from empath_audit.warehouse.quarantine import write_quarantine
from empath_audit.warehouse.store import Warehouse

_EVENTS = {False: "source_withdrawn", True: "source_restored"}


def withdraw_source(warehouse: Warehouse, path: str, reason: str, *, vanished_only: bool) -> list[str]:
    """Returns what it did, in sentences."""
    settings = warehouse.settings
    barred = {(one.kind, one.source) for one in withdrawals.requests(warehouse) if one.stands and one.whole}
    chosen = {kind: _matching(settings, path, withdrawals.known_parts(warehouse, kind)) for kind in kinds_of(settings)}
    if not (labels := [label for own in chosen.values() for label in own]):
        raise SettingsError(f"Nothing has been loaded from {path}. Name it as `empath status` or a report does.")
    if not vanished_only and (tables := [label for label in labels if connector_of(label).missing_rows != "kept"]):
        raise SettingsError(
            f"{tables[0]} is part of a table, whose rows can move to another part and would then count again. Filter "
            "them out with `query`, or delete them in the table and use `mode: snapshot` or --vanished."
        )
    said, missed = [], []
    for kind, own in chosen.items():
        wanted = [label for label in own if (kind, label) not in barred]
        moved = withdrawals.new_paths(warehouse, kind, wanted)
        missed += [new for new in moved.values() if new not in own]
        if sources := [label for label in wanted if label not in moved]:
            holders = withdrawals.withdraw(warehouse, kind, sources, reason, vanished_only=vanished_only)
            if others := [source for source in holders if source]:
                said.append(f"Some have another version in {listed(others, most=3)}, which counts.")
    if missed:
        said.append(f"What has moved to {listed(missed, most=3)} still counts. To withdraw it, give that path.")
    if not (made := _made(warehouse)):
        if missed:
            raise SettingsError(f"{path} has moved, so nothing was withdrawn. {said[-1]}")
        return [f"No row has vanished from {path}." if vanished_only else f"{path} is withdrawn already."]
    return [f"Withdrew {_rows_of(made)}.", *said, *_prospect(settings, made)]


def restore_source(warehouse: Warehouse, path: str, reason: str) -> list[str]:
    standing = [one for one in withdrawals.requests(warehouse) if one.stands]
    labels = _matching(warehouse.settings, path, {one.source for one in standing})
    if not labels:
        raise SettingsError(f"Nothing stands withdrawn from {path}. `empath status` lists what does.")
    withdrawals.restore(warehouse, [one for one in standing if one.source in labels], reason)
    made = _made(warehouse)
    return [f"Restored {_rows_of(made)}.", *_prospect(warehouse.settings, made)]


def put_on_record(warehouse: Warehouse) -> None:
    """Bring the trail and the list for other readers up to date. Each run does it too, in case a command was killed."""
    settings, made = warehouse.settings, withdrawals.requests(warehouse)
    write_withdrawn(settings, [one for one in made if one.stands])
    recorded = {is_undo: trail.every(settings, event) if made else [] for is_undo, event in _EVENTS.items()}
    for one in made:
        facts = {"load": one.load_id, "source": one.source, "rows": one.versions, "reason": one.reason}
        if facts not in recorded[one.is_undo]:
            trail.record(settings, _EVENTS[one.is_undo], **facts)


def _made(warehouse: Warehouse) -> list[Withdrawal]:
    if made := [one for one in withdrawals.requests(warehouse) if one.load_id >= warehouse.run]:
        delete_pairs(warehouse.settings)
    put_on_record(warehouse)
    write_quarantine(warehouse.con, warehouse.settings)
    return made


def _matching(settings: Settings, path: str, labels: Collection[str]) -> list[str]:
    """`path` is a label, a folder, a table or a glob; a file's may also be relative to the working directory."""
    if path == "*":
        return list(labels)
    whole = os.path.normpath(Path(path).absolute())
    spellings = (path.rstrip("/"), Path(os.path.relpath(whole, settings.base)).as_posix(), Path(whole).as_posix())
    for name in spellings:
        if name in labels:
            return [name]
        matched = set(glob.globfilter(list(labels), name, flags=glob.GLOBSTAR | glob.FORCEUNIX))
        if found := [own for own in labels if own.startswith((f"{name}/", f"{name}#")) or own in matched]:
            return found
    return []


def _rows_of(made: Sequence[Withdrawal]) -> str:
    sources = list(dict.fromkeys(one.source for one in made))
    return f"{counted(sum(one.versions for one in made), 'row')} of {listed(sources, most=3)}"


def _prospect(settings: Settings, made: Sequence[Withdrawal]) -> Iterator[str]:
    yield "The next `empath run` restates each period whose figures this changes, and gives the reason."
    before = read_tombstones(settings).before
    days = [date.fromisoformat(one.first_day) if one.first_day else None for one in made]
    if before and any(not day or period_of(kind, day).start < before for day in days for kind in settings.periods):
        yield f"Periods that start before {before} are frozen by retention, and keep their published figures."
