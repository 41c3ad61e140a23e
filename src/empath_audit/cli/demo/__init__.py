"""empath demo"""

from argparse import Namespace
from datetime import date
from pathlib import Path

from empath_audit import progress
from empath_audit.cli import terminal
from empath_audit.cli.demo import lending, ratings
from empath_audit.cli.flows import run_night
from empath_audit.errors import SettingsError

_LAST_DAY = date(2026, 3, 31)


def demo(arguments: Namespace) -> None:
    out = arguments.out or Path("empath-demo-ratings" if arguments.ratings else "empath-demo")
    existing = out / "audit.yaml"
    system = b"synthetic-symptom-ratings" if arguments.ratings else b"synthetic-loan-approvals"
    if existing.exists() and b"system: " + system not in existing.read_bytes():
        raise SettingsError(f"{existing} is not the demo's, and would be overwritten. Name another folder with --out.")
    progress.say(f"Making a synthetic {'ratings' if arguments.ratings else 'lending'} log")
    config = (ratings if arguments.ratings else lending).write_log(out)
    run_night(config, _LAST_DAY)
    terminal.show(f"The log is synthetic: no person or decision in it is real. Its settings: {config}")
