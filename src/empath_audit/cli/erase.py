"""empath erase"""

import sys
from argparse import Namespace

from empath_audit.cli import terminal
from empath_audit.errors import DataError, SettingsError
from empath_audit.governance import deletion
from empath_audit.governance.authors import author_tombstones, count_entered
from empath_audit.governance.deletion import open_warehouse
from empath_audit.ingest.inputs import fingerprints_of
from empath_audit.ingest.tombstones import Erasure, Tombstone, tombstone_for
from empath_audit.pipeline.erasing import note_what_remains
from empath_audit.prose import counted
from empath_audit.settings.load import load_settings
from empath_audit.settings.model import Settings
from empath_audit.warehouse.store import Warehouse

_BY_COLUMN = (
    " Each reviewer has a column here and no id, so this leaves their decisions in place. Take the column out of "
    "`columns.human` to stop counting them."
)


def erase(arguments: Namespace) -> None:
    settings = load_settings(arguments.config)
    kind, identity = _whom(arguments)
    with open_warehouse(settings) as warehouse:
        tombstones = _tombstones(warehouse, kind, identity)
        found, entered = deletion.find(warehouse, tombstones[0]), count_entered(warehouse, tombstones)
    terminal.show(_plan(settings, kind, found, entered))
    if not (arguments.yes or _agreed()):  # asked without the lock, so that an open prompt holds up no night
        raise DataError("Nothing was erased.")
    with open_warehouse(settings) as warehouse:
        tombstones = _tombstones(warehouse, kind, identity)
        if (now := count_entered(warehouse, tombstones)) != entered:
            terminal.show(f"The review queue has changed meanwhile. From it, this deletes {_worded(now) or 'nothing'}.")
        deletion.erase(warehouse, *tombstones)
        erased = any(found.values()) or any(now.values())
        terminal.show("Erased, and barred from future loads." if erased else "Barred from future loads.")
        terminal.show("Published reports are unchanged. Your source logs and backups are yours to clear.")
        if erased:
            note_what_remains(warehouse, fingerprints_of(settings))


def _tombstones(warehouse: Warehouse, kind: Erasure, identity: str) -> list[Tombstone]:
    """The one for the log comes first."""
    authors = author_tombstones(warehouse, identity) if kind == "reviewer" else []
    return [tombstone_for(warehouse.secret, kind, identity), *authors]


def _whom(arguments: Namespace) -> tuple[Erasure, str]:
    identity = arguments.reviewer if arguments.case is None else arguments.case
    if not identity.strip() or identity.encode(errors="replace").decode() != identity:
        raise SettingsError("The id is blank or is not valid text. Give it as the log spells it.")
    if arguments.case is None:
        return "behaviour" if arguments.behaviour_only else "reviewer", identity
    if arguments.behaviour_only:
        raise SettingsError("--behaviour-only withdraws a reviewer's behaviour. Use it with --reviewer.")
    return "case", identity


def _plan(settings: Settings, kind: Erasure, found: dict[str, int], entered: dict[str, int]) -> str:
    if not any(entered.values()):
        return _plan_for_log(settings, kind, found)
    given = _worded(entered) + (", given on this case" if kind == "case" else ", given under this name in any capitals")
    if kind == "reviewer" and settings.cases_repeat and found["decisions"]:
        given += " or on a case that nobody else decided"
    if any(found.values()):
        return f"{_plan_for_log(settings, kind, found)} It will also delete {given}."
    return (
        f"This will delete {given}. No stored decision has this id, which must match the log's spelling and capitals."
    ) + _BY_COLUMN * (kind != "case" and bool(settings.reviewer_columns))


def _worded(entered: dict[str, int]) -> str:
    nouns = {"verdicts": "verdict", "pair_readings": "matched-pair reading"}
    return " and ".join(counted(count, nouns[kind]) for kind, count in entered.items() if count)


def _plan_for_log(settings: Settings, kind: Erasure, found: dict[str, int]) -> str:
    if not any(found.values()):
        return (
            f"No {'case' if kind == 'case' else 'reviewer'} with this id was found in {settings.system}. Check its "
            "spelling and capitals. It will still be barred from future loads."
        ) + _BY_COLUMN * (kind != "case" and bool(settings.reviewer_columns))
    rows, aside = (
        counted(found["decisions"], "stored decision"),
        counted(found["set_aside"], "quarantined or duplicate row"),
    )
    behaviour = "response times, confidence and free text"
    if kind == "case":
        return f"This will delete the case: {rows}, {counted(found['outcomes'], 'later outcome')} and {aside}."
    if kind == "behaviour":
        return f"This will delete the {behaviour} of {rows}. The decisions and the reviewer's pseudonym stay."
    if settings.cases_repeat:
        return f"This will delete the reviewer's {rows} and {aside}. Other reviewers' judgements of those cases stay."
    return f"This will delete the reviewer's pseudonym, {behaviour} from {rows} and {aside}. The decisions stay."


def _agreed() -> bool:
    print("This cannot be undone. Go ahead? [y/N] ", end="", flush=True)
    if not (answer := sys.stdin.readline()):
        raise SettingsError("Nothing was erased, since no answer came. Add --yes to erase without the question.")
    return answer.strip().lower() in ("y", "yes")
