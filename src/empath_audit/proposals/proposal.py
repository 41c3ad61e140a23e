"""What a run suggests. It changes nothing until a named person approves it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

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

    @property
    def id(self) -> str:
        """It changes with what would be applied, so that nobody approves something other than what they read."""
        return digest([self.kind, self.body])[:12]


def write_proposal(settings: Settings, proposal: Proposal) -> None:
    path = _path(settings, proposal.kind)
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, json_bytes(asdict(proposal)))


def read_proposals(settings: Settings) -> list[Proposal]:
    paths = [_path(settings, kind) for kind in get_args(Kind)]
    return [Proposal(**json.loads(path.read_bytes())) for path in paths if path.exists()]


def _path(settings: Settings, kind: str) -> Path:
    return settings.paths.proposals / f"{kind}.json"
