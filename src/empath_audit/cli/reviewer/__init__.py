"""empath reviewer"""

from argparse import Namespace

import polars as pl

from empath_audit.cli import terminal
from empath_audit.periods import parse_period
from empath_audit.prose import amount, counted, percent, quoted
from empath_audit.settings.load import load_settings

_RATES = {"favourable_rate": "Favourable decisions", "override_rate": "Overrides", "error_rate": "Errors"}
_NOTHING = (
    "No figures are held for this id. Check its spelling and capitals. A reviewer needs enough decisions in a period, "
    "and an erasure or expiry deletes the figures until that period is counted again."
)
_CAUTION = "These figures are personal data. A gap is a reason to read files, and proves nothing about the person."


def reviewer(arguments: Namespace) -> None:
    from empath_audit.governance.reviewer_figures import look_up

    settings = load_settings(arguments.config)
    period = None if arguments.period is None else parse_period(arguments.period).name
    found = look_up(settings, arguments.id, by=arguments.by, reason=arguments.reason, period=period)
    for name, (rates, overrides) in found.items():
        terminal.show(name)
        for line in (*map(_rate, rates.iter_rows(named=True)), *_overrides(overrides)):
            terminal.show(f"  {line}")
    terminal.show(_CAUTION if found else _NOTHING)
    terminal.show("This look-up has been entered in the tamper-evident log.")


def _rate(row: dict[str, str]) -> str:
    value, low, high, everyone = (percent(float(row[own])) for own in ("value", "ci_low", "ci_high", "all_reviewers"))
    observed = ", observed outcomes only" * (row["observed_only"] == "true")
    return (
        f"{_RATES[row['metric']]}: {value} on the average mix of cases (95% interval {low} to {high}; "
        f"{counted(int(row['n']), 'decision')}{observed}), against {everyone} for all reviewers."
    )


def _overrides(table: pl.DataFrame) -> list[str]:
    lines = []
    for row in table.iter_rows(named=True):
        line = f"{row['side'].capitalize()}-side overrides for {row['attribute']} {quoted(row['group'])}: "
        line += f"{int(row['events']):,} of {int(row['n']):,}"
        if row["p_value"] is None:
            lines.append(f"{line}; too few to compare.")
            continue
        gap, low, high, shrunk = (
            amount(float(row[own]), "points") for own in ("gap", "ci_low", "ci_high", "shrunk_gap")
        )
        lines.append(
            f"{line}, against {percent(float(row['expected_rate']))} for like cases of other groups: {gap} points "
            f"({low} to {high}; shrunk {shrunk})." + " It stands out from other reviewers." * (row["flagged"] == "true")
        )
    return lines
