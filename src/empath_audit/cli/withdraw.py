"""empath withdraw"""

from argparse import Namespace

from empath_audit.cli import terminal
from empath_audit.errors import SettingsError
from empath_audit.governance.deletion import open_warehouse
from empath_audit.pipeline.intake import require_keys
from empath_audit.pipeline.withdrawing import restore_source, withdraw_source
from empath_audit.settings.load import load_settings
from empath_audit.text import MAX_REASON, is_reason, tidy
from empath_audit.warehouse.health import was_deleted


def withdraw(arguments: Namespace) -> None:
    settings, path = load_settings(arguments.config), arguments.source
    reason = tidy(arguments.reason or "")
    require_keys(settings)
    if not path.strip():
        raise SettingsError("--source is blank. Name a file as `empath status` does.")
    if (reason or not arguments.undo) and not is_reason(reason):
        raise SettingsError(f"--reason goes on the record. Give some text, of at most {MAX_REASON} characters.")
    if not (settings.paths.warehouse.exists() or was_deleted(settings.paths)):
        raise SettingsError(f"Nothing has been loaded into {settings.paths.root} yet, so there is nothing to withdraw.")
    with open_warehouse(settings) as warehouse:
        if arguments.undo:
            said = restore_source(warehouse, path, reason)
        else:
            said = withdraw_source(warehouse, path, reason, vanished_only=arguments.vanished)
    for sentence in said:
        terminal.show(sentence)
