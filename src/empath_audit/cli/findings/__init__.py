"""empath findings"""

import json
from argparse import Namespace

from empath_audit.cli import terminal
from empath_audit.cli.findings import showing
from empath_audit.errors import DataError, SettingsError
from empath_audit.monitoring.register.entries import record
from empath_audit.monitoring.register.listing import item_named, read_register
from empath_audit.reports.register.item import EntryKind
from empath_audit.settings.load import load_settings


def findings(arguments: Namespace) -> None:
    kind = _kind(arguments)
    settings = load_settings(arguments.config)
    register, said = read_register(settings), []
    if kind:
        added = record(settings, item_named(register, arguments.id), kind, vars(arguments))
        register = read_register(settings)
        said = ["Recorded." if added else "The latest entry says this already, so nothing was added.", ""]
    if arguments.id is None:
        data, lines = showing.register_data(register), showing.register_lines(register, settings.system)
    else:
        item = item_named(register, arguments.id)
        data, lines = showing.item_data(item, register.as_of), showing.item_lines(item, register.as_of)
    terminal.show(json.dumps(data, indent=2, default=str) if arguments.json else "\n".join([*said, *lines]))
    if register.fault:
        raise DataError(
            f"{settings.paths.trail} is not intact: {register.fault}. Entries may have been changed or lost. Put back "
            "what it held from a backup."
        )


def _kind(arguments: Namespace) -> EntryKind | None:
    plans = any(getattr(arguments, name) is not None for name in ("owner", "action", "due"))
    asked: dict[EntryKind, bool] = {"action": plans, "accepted": arguments.accept, "done": arguments.done}
    kinds = [kind for kind, given in asked.items() if given]
    if arguments.reason is not None and not arguments.accept:
        raise SettingsError("--reason goes with --accept.")
    if kinds[1:] or (arguments.by is not None and not kinds):
        raise SettingsError("Record one of these: --owner with --action and --due; --accept with --reason; or --done.")
    if kinds and arguments.id is None:
        raise SettingsError("Name the finding by its id, which `empath findings` lists.")
    if kinds and arguments.by is None:
        raise SettingsError("Each entry says who recorded it. Give your name with --by.")
    return kinds[0] if kinds else None
