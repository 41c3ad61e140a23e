"""What every export format is made from, and what it makes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl

from empath_audit.reports.blocks import Declared, Section
from empath_audit.reports.content import ReportInput
from empath_audit.reports.finding import Finding
from empath_audit.settings.declarations import Declarations

Audience = Literal["internal", "regulator", "public"]


@dataclass(frozen=True)
class Dossier:
    """Disclosure control has been applied to all of it, so a format may show whatever it finds here."""

    content: ReportInput
    findings: Sequence[Finding]
    declarations: Declarations
    audience: Audience
    #: What the settings say about privacy (basis, scope, retention), each as a heading and a sentence.
    safeguards: Sequence[tuple[str, str]] = ()
    #: The counts of a format that prescribes its own.
    own_counts: pl.DataFrame | None = None


@dataclass(frozen=True)
class Filing:
    """One document, in no particular file format."""

    title: str
    subtitle: str  # the instrument that it answers to
    sections: Sequence[Section]
    data: Mapping[str, Any] = field(default_factory=dict)  # the format's own results, as plain data for the JSON
    files: Mapping[str, bytes] = field(default_factory=dict)  # further files, by name

    @property
    def missing(self) -> list[Declared]:
        """Any of these makes the filing a draft."""
        blocks = [block for section in self.sections for block in section.blocks]
        return [block for block in blocks if isinstance(block, Declared) and block.text is None]
