"""`--require-limits` and `--fail-on-breach`, for the commands that audit."""

from argparse import Namespace

from empath_audit.cli import terminal
from empath_audit.errors import SettingsError
from empath_audit.settings.model import Settings

BREACHED = 3
NOT_ALL_MET = "not every limit is shown to be met"


def require_limits(arguments: Namespace, settings: Settings) -> None:
    if arguments.require_limits and not settings.limits:
        raise SettingsError(
            "--require-limits has nothing to check. Add `limits` to the settings, as in {kappa: {at_least: 0.7}}."
        )


def exit_status(arguments: Namespace, *, breached: bool, shortfall: str) -> int:
    """`shortfall` says why the limits do not count as met, and is empty if they do."""
    if arguments.require_limits and shortfall:
        terminal.complain(f"--require-limits: {shortfall}.")
        return BREACHED
    return BREACHED if arguments.fail_on_breach and breached else 0
