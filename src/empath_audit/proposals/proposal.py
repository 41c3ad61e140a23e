"""What a run suggests. It changes nothing until a named person approves it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import TypeAdapter

from empath_audit.settings.model import Settings, digest
from empath_audit.storage import json_bytes, write_atomically

Kind = Literal["thresholds", "correction", "trust", "alternative"]


@dataclass(frozen=True)
class Proposal:
    """Plain data, with no case in it."""

    kind: Kind
    title: str
    sentence: str  # what is proposed and what it would gain, or why nothing is
    #: What a policy would apply. None if no change is recommended, and then there is nothing to approve.
    body: Mapping[str, Any] | None = None
    warnings: list[str] = field(default_factory=list)
    #: The evidence: each has a `caption`, `columns`, and `rows` of text.
    tables: list[Mapping[str, Any]] = field(default_factory=list)
    #: Each has a `title`, an `svg` of our own drawing, and its `alt` text.
    charts: list[Mapping[str, str]] = field(default_factory=list)
    #: The figures behind the tables, for programs.
    figures: Mapping[str, Any] = field(default_factory=dict)
    #: What would be applied tests a protected attribute. It can be approved, and is never advised.
    protected: bool = False

    @property
    def id(self) -> str:
        """It changes with what would be applied, so that nobody approves something other than what they read."""
        return digest([self.kind, self.body])[:12]


class DamagedProposal(Proposal):
    """Stands in for a file that cannot be read, so that the other proposals still can."""


def write_proposal(settings: Settings, proposal: Proposal) -> None:
    path = _path(settings, proposal.kind)
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, json_bytes(asdict(proposal)))


def read_proposals(settings: Settings) -> list[Proposal]:
    return [_read(path, kind) for kind in get_args(Kind) if (path := _path(settings, kind)).exists()]


def _read(path: Path, kind: Kind) -> Proposal:
    try:
        proposal = TypeAdapter(Proposal).validate_python(json.loads(path.read_bytes()))
        if proposal.kind == kind and _is_whole(proposal):
            # An earlier release's file does not say so itself.
            return replace(proposal, protected=proposal.protected or "per_group" in (proposal.body or {}))
    except (ValueError, KeyError, TypeError):
        pass
    sentence = f"Its file, {path.parent.name}/{path.name}, is damaged. The next `empath run` writes it again."
    return DamagedProposal(kind, f"The {kind} proposal", sentence)


def _is_whole(proposal: Proposal) -> bool:
    return all({"title", "svg", "alt"} <= set(chart) for chart in proposal.charts) and all(
        table["caption"] and all(list(map(type, row)) == [str] * len(table["columns"]) for row in table["rows"])
        for table in proposal.tables
    )


def _path(settings: Settings, kind: str) -> Path:
    return settings.paths.proposals / f"{kind}.json"
