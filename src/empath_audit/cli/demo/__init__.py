"""empath demo"""

from argparse import Namespace
from collections.abc import Callable
from datetime import date
from pathlib import Path

import polars as pl

from empath_audit import progress
from empath_audit.cli import terminal
from empath_audit.cli.demo import hiring, judge, lending, ratings
from empath_audit.cli.flows import run_night
from empath_audit.errors import SettingsError

_LAST_DAY = date(2026, 3, 31)
_SYNTHETIC = "The log is synthetic: no person or decision in it is real."
#: Each log's system, what makes its rows, and what writes them with their settings.
_LOGS: dict[str, tuple[bytes, Callable[[], pl.DataFrame], Callable[[Path], Path]]] = {
    "lending": (b"synthetic-loan-approvals", lending.simulate, lending.write_log),
    "ratings": (b"synthetic-symptom-ratings", ratings.ratings_log, ratings.write_log),
    "judge": (b"synthetic-answer-grades", judge.graded_log, judge.write_log),
    "hiring": (b"synthetic-hiring-screen", hiring.hiring_log, hiring.write_log),
}


def demo(arguments: Namespace) -> None:
    kind = next((name for name in _LOGS if getattr(arguments, name, False)), "lending")
    system, make_log, write_log = _LOGS[kind]
    if arguments.log_only:
        _write_alone(make_log(), arguments.log_only)
        return
    out = arguments.out or Path(f"empath-demo-{kind}".removesuffix("-lending"))
    existing = out / "audit.yaml"
    if existing.exists() and b"system: " + system not in existing.read_bytes():
        raise SettingsError(f"{existing} is not the demo's, and would be overwritten. Name another folder with --out.")
    progress.say(f"Making a synthetic {kind} log")
    config = write_log(out)
    run_night(config, _LAST_DAY)
    terminal.show(f"{_SYNTHETIC} Its settings: {config}")


def _write_alone(log: pl.DataFrame, path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise SettingsError(f"--log-only writes CSV, and {path} is not named so. Give a name that ends in .csv.")
    if path.exists():
        raise SettingsError(f"{path} exists, and would be overwritten. Give --log-only another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    log.write_csv(path)
    terminal.show(f"Wrote {log.height:,} rows to {path}. {_SYNTHETIC}")
    terminal.show("Put `synthetic: true` in its settings, so that every report says so.")
