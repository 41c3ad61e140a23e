"""empath cases"""

from argparse import Namespace
from pathlib import Path

from empath_audit.cli import terminal
from empath_audit.governance import trail
from empath_audit.periods import parse_period
from empath_audit.prose import counted
from empath_audit.settings.load import load_settings
from empath_audit.settings.model import Settings
from empath_audit.warehouse.disagreements.export import check_target, within_reach, write_parquet


def cases(arguments: Namespace) -> None:
    from empath_audit.pipeline.export import open_existing  # slow to import, and `empath audit` does not need it

    settings = load_settings(arguments.config)
    period = None if arguments.period is None else parse_period(arguments.period)
    check_target(settings, arguments.out)
    with open_existing(settings) as warehouse:
        rows = write_parquet(warehouse, period, arguments.out)
        trail.record(settings, "export", format="cases", period=period.name if period else "all", rows=rows)
    terminal.show(f"Wrote {counted(rows, 'judgement')} to {arguments.out}.")
    warn_of_copy(settings, arguments.out)


def warn_of_copy(settings: Settings, path: Path) -> None:
    if not within_reach(settings, path):
        terminal.show(f"{path} holds personal data, beyond the reach of `empath erase` and of retention.")
