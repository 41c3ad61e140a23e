"""empath proposals and empath approve"""

import textwrap
from argparse import Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from empath_audit.cli import terminal
from empath_audit.proposals.approval import current, decide, decisions, standing, told
from empath_audit.proposals.proposal import DamagedProposal, read_proposals
from empath_audit.settings.load import load_settings
from empath_audit.text import tidy


def proposals(arguments: Namespace) -> None:
    settings = load_settings(arguments.config)
    found = read_proposals(settings)
    if not found:
        terminal.show("There are no proposals yet. `empath run` makes them.")
    for proposal in found:
        state = "cannot be read" if isinstance(proposal, DamagedProposal) else "no change recommended"
        if proposal.body is not None:
            decision = standing(settings, proposal)
            state = f"id {proposal.id}, {told(decision) if decision else 'awaiting a decision'}"
            state += "; not advised" * proposal.protected
        terminal.show(f"{proposal.kind}: {proposal.title} ({state})")
        for text in (proposal.sentence, *(f"Warning: {warning}" for warning in proposal.warnings)):
            terminal.show(textwrap.fill(text, 110, initial_indent="  ", subsequent_indent="  "))
        for table in proposal.tables:
            terminal.show("\n".join(("", *_lines(table))))
        terminal.show()
    for own in decisions(settings):
        terminal.show(f"{own['kind']} {own['proposal_id']}: {told(own)}" + f", as {own['policy']}" * own["approved"])


def approve(arguments: Namespace) -> None:
    settings = load_settings(arguments.config)
    proposal = current(settings, arguments.kind)
    path = decide(
        settings,
        proposal.kind,
        arguments.id or proposal.id,
        approve=not arguments.reject,
        by=arguments.by,
        reason=arguments.reason,
        reconsider=arguments.reconsider,
    )
    terminal.show(f"{'Approved' if path else 'Rejected'}: {proposal.sentence}")
    if path:
        for warning in proposal.warnings:
            terminal.show(f"Warning: {warning}")
        terminal.show(f"Wrote {path}. Nothing changes until your own system applies it.")


def _lines(table: Mapping[str, Any]) -> Iterator[str]:
    rows = [[tidy(str(cell)) for cell in row] for row in (table["columns"], *table["rows"])]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield f"  {table['caption']}"
    for row in rows:
        yield "    " + "  ".join(map(str.ljust, row, widths)).rstrip()
