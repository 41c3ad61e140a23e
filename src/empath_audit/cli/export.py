"""empath export and empath public-key"""

from argparse import Namespace

from empath_audit.bundles.bundle import pem
from empath_audit.bundles.signing import signing_key
from empath_audit.cli import terminal
from empath_audit.periods import parse_period
from empath_audit.pipeline.export import export_period, open_existing
from empath_audit.settings.load import load_settings


def export(arguments: Namespace) -> None:
    settings, period = load_settings(arguments.config), parse_period(arguments.period)
    for line in export_period(settings, period, arguments.format, arguments.audience, arguments.out):
        terminal.show(line)
    if not settings.declarations:
        terminal.show(
            f"{arguments.config} names no declarations. `empath init --declarations` writes the questions. Answer "
            f"them, add `declarations: declarations.yaml` to {arguments.config}, and export to a new folder."
        )


def public_key(arguments: Namespace) -> None:
    with open_existing(load_settings(arguments.config)) as warehouse:
        terminal.show(pem(signing_key(warehouse).public_key()).decode().rstrip())
