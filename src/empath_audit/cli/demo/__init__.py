"""empath demo"""

from argparse import Namespace
from datetime import date
from pathlib import Path

from empath_audit import progress
from empath_audit.cli import terminal
from empath_audit.cli.demo import judge, lending, ratings
from empath_audit.cli.flows import run_night
from empath_audit.errors import SettingsError

_LAST_DAY = date(2026, 3, 31)
#: Each log's system, and what writes it.
_LOGS = {
    "lending": (b"synthetic-loan-approvals", lending.write_log),
    "ratings": (b"synthetic-symptom-ratings", ratings.write_log),
    "judge": (b"synthetic-answer-grades", judge.write_log),
}


def demo(arguments: Namespace) -> None:
    kind = "ratings" if arguments.ratings else "judge" if arguments.judge else "lending"
    out = arguments.out or Path(f"empath-demo-{kind}".removesuffix("-lending"))
    existing, (system, write_log) = out / "audit.yaml", _LOGS[kind]
    if existing.exists() and b"system: " + system not in existing.read_bytes():
        raise SettingsError(f"{existing} is not the demo's, and would be overwritten. Name another folder with --out.")
    progress.say(f"Making a synthetic {kind} log")
    config = write_log(out)
    run_night(config, _LAST_DAY)
    terminal.show(f"The log is synthetic: no person or decision in it is real. Its settings: {config}")
