"""empath backup, empath restore and empath reconcile"""

from argparse import Namespace

from empath_audit.cli import terminal
from empath_audit.errors import SettingsError
from empath_audit.pipeline.recovery import backup as backing_up
from empath_audit.pipeline.recovery import reconcile as reconciling
from empath_audit.pipeline.recovery import restore as restoring
from empath_audit.settings.load import load_settings
from empath_audit.text import MAX_REASON, is_reason, tidy


def backup(arguments: Namespace) -> None:
    terminal.show("\n".join(backing_up.back_up(load_settings(arguments.config), arguments.out)))


def restore(arguments: Namespace) -> None:
    terminal.show("\n".join(restoring.restore(load_settings(arguments.config), arguments.file)))


def reconcile(arguments: Namespace) -> None:
    settings, reason = load_settings(arguments.config), tidy(arguments.reason or "")
    if arguments.accept_loss != bool(reason) or (reason and not is_reason(reason)):
        raise SettingsError(
            f"--accept-loss and --reason go together. The reason goes on the record: at most {MAX_REASON} characters."
        )
    terminal.show("\n".join(reconciling.reconcile(settings, reason or None)))
