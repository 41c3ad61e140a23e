"""empath portfolio"""

from argparse import Namespace
from datetime import UTC

from empath_audit import clock
from empath_audit.cli import terminal
from empath_audit.monitoring.portfolio import SystemRow, read_systems
from empath_audit.monitoring.portfolio_page import write_portfolio
from empath_audit.periods import PROVISIONAL


def portfolio(arguments: Namespace) -> None:
    now = clock.now().replace(tzinfo=UTC)
    rows = read_systems(arguments.configs, now)
    page = write_portfolio(rows, arguments.out, now)
    for row in rows:
        terminal.show(_line(row))
        for reason in (*row.faults, *row.delays):
            terminal.show(f"  {reason}")
    terminal.show(f"Portfolio: {page}")


def _line(row: SystemRow) -> str:
    if row.shown is None:
        return f"{row.name}: {row.health}."
    period = row.shown.period + " so far" * (row.shown.revision == PROVISIONAL)
    answers = ", ".join(f"{answer.key}: {answer.label.lower()}" for answer in row.answers or ())
    return f"{row.name}: {row.health}. {period}, {answers or 'no answers recorded'}."
