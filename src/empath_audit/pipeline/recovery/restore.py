"""Puts a backup in the workspace's place, keeping what the workspace has learnt since about people and sources."""

import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from empath_audit import progress
from empath_audit.clock import now, timestamp
from empath_audit.errors import DataError, SettingsError
from empath_audit.governance import deletion
from empath_audit.governance.carried import read_carried
from empath_audit.keys import key_check
from empath_audit.pipeline.integrity.ahead import find_ahead
from empath_audit.pipeline.publishing import output_of
from empath_audit.pipeline.recovery import archive
from empath_audit.pipeline.recovery.since import Succession
from empath_audit.pipeline.withdrawing import put_on_record
from empath_audit.proposals.pairs.files import delete_pairs
from empath_audit.prose import listed
from empath_audit.settings.model import Settings
from empath_audit.warehouse.store import Warehouse, hold_workspace, open_held, system_of
from empath_audit.warehouse.swap import commit_swap, finish_swap


def restore(settings: Settings, path: Path) -> list[str]:
    """Returns what to tell the user. Nothing changes until the whole backup has been unpacked and opened."""
    if not path.is_file():
        raise SettingsError(f"{path} is no file. Name one that `empath backup` wrote.")
    contents, paths = archive.read_contents(path), settings.paths
    if contents.system != settings.system:
        raise SettingsError(
            f"{path} is a backup of system '{contents.system}', not of '{settings.system}'. Nothing has changed. Give "
            "that system's settings with -c."
        )
    with hold_workspace(settings):
        if (owner := system_of(settings)) not in (None, settings.system):
            raise SettingsError(
                f"{paths.root} is the workspace of system '{owner}'. Give this one its own `workspace`."
            )
        name = _free_name(paths.replaced)
        staged = settings.model_copy(update={"workspace": str(paths.scratch / "restore" / name)})
        progress.say(f"Checking {path}")
        archive.extract(path, contents, staged.paths.root)
        delete_pairs(staged)  # their cases may have been withdrawn or have expired since
        said = _prepare(settings, staged, path, contents)
        commit_swap(paths, staged.paths.root.parent)
        finish_swap(paths)
        with open_held(settings) as warehouse:
            deletion.finish_interrupted(warehouse)
            put_on_record(warehouse)
            said += _what_next(warehouse, paths.replaced / name)
    return [f"Restored {settings.system} as it was at {contents.made_at}.", *said]


def _free_name(folder: Path) -> str:
    moment = f"{now():%Y%m%dT%H%M%SZ}"
    return next(name for n in count() if not (folder / (name := f"{moment}-{n}" if n else moment)).exists())


def _prepare(settings: Settings, staged: Settings, path: Path, contents: archive.Contents) -> list[str]:
    if not staged.paths.warehouse.exists():
        raise DataError(f"{path} holds no warehouse. Use another backup. Nothing has changed.")
    facts = {"backup_made_at": contents.made_at, "warehouse_sha256": contents.files[staged.paths.warehouse.name]}
    staged.paths.scratch.mkdir()
    try:
        with open_held(staged) as warehouse:
            succession = Succession(settings, warehouse)
            said = succession.hand_over(facts | {"at": timestamp()})
            is_whole = key_check(warehouse.secret) == contents.key_check
            warehouse.con.execute("checkpoint")
    except DataError as error:
        cause = str(error).replace(f"{staged.paths.root}{os.sep}", "its ").partition(". ")[0]
        raise DataError(f"{path} cannot be restored: {cause}. Nothing has changed.") from None
    if not is_whole:
        raise DataError(f"{path} is damaged: its key is not the one that it names. Nothing has changed.")
    succession.leave_out_what_stays()
    return said


def _what_next(warehouse: Warehouse, aside: Path) -> Iterator[str]:
    if aside.exists():
        yield (
            f"The files that made way are in {aside}. Erasure and retention do not reach them, so they may hold people "
            "who have been erased. Delete that folder once a run has worked."
        )
    try:
        ahead = [folder.name for folder in find_ahead(warehouse)]
    except SettingsError as error:
        yield str(error)
        return
    if ahead:
        output = output_of(warehouse.settings)
        yield f"{output} is ahead of the backup, with {listed(ahead, most=3)}. Run `empath reconcile` next."
    elif read_carried(warehouse.settings).standing:
        yield "Vanished rows were withdrawn after the backup. Run `empath reconcile` next, to withdraw them again."
    else:
        yield "Nothing has been published since the backup. `empath run` goes on from here."
