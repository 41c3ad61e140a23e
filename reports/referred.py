"""Says which cases a claim about people covers, where they saw only some."""

from collections.abc import Iterable
from dataclasses import replace

from empath_audit.reports.blocks import Block, Text
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding

_ONLY = "This is on referred cases only, and may not hold for the cases that no person saw."


def on_referred(evidence: Evidence, findings: Iterable[Finding | None]) -> list[Finding]:
    """Each finding on people, or on people and the model, with that limit in its title and its sentence."""
    scope = evidence.scope("human")
    return [
        replace(own, title=f"{own.title},{scope}", sentence=f"{own.sentence} {_ONLY}")
        if scope and own.subject in ("human", "pair")
        else own
        for own in findings
        if own
    ]


def referred_only(evidence: Evidence) -> list[Block]:
    """For the head of a section whose figures all involve people."""
    return [Text(_ONLY, caution=True)] * evidence.design.automatic
