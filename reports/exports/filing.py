"""The export seam: what an export declares, what it is made from, and what it makes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, product
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from empath_audit.metrics.design import Design
from empath_audit.reports.blocks import Declared, Section
from empath_audit.reports.content import ReportInput
from empath_audit.reports.finding import Finding
from empath_audit.reports.register.extract import Extract
from empath_audit.settings.declarations import Declarations, Questions
from empath_audit.sql import Connection

if TYPE_CHECKING:
    from empath_audit.reports.summary.page import FirstPage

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
    #: Whether case ids are stored only as keyed hashes.
    keyed_ids: bool = False
    #: None in a one-off audit, which has no register, and in a revision's own copy, which never changes.
    register: Extract | None = None


@dataclass(frozen=True)
class Filing:
    """One document, in no particular file format."""

    title: str
    subtitle: str  # the instrument that it answers to
    sections: Sequence[Section]
    data: Mapping[str, Any] = field(default_factory=dict)  # the format's own results, as plain data for the JSON
    files: Mapping[str, bytes] = field(default_factory=dict)  # further files, by name
    page: "FirstPage | None" = None  # the summary that it opens with, which the frame supplies
    one_page: bool = False  # the PDF and the HTML are that page alone
    brief: bool = False  # a title and then the sections, with no summary, contents or legend
    standing: str = ""  # what the document is and is not, where the usual sentence would be wrong
    notes: Sequence[str] = ()  # for the operator: the command prints them, and no file holds them

    @property
    def declared(self) -> list[Declared]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Declared)]

    @property
    def missing(self) -> list[Declared]:
        """Any of these makes the filing a draft."""
        return [block for block in self.declared if block.text is None]


def labels(sections: Sequence[Section]) -> dict[str, str]:
    """By key, the number of each section of the body, and the letter of each annex."""
    letters = ("".join(own) for length in (1, 2) for own in product(ascii_uppercase, repeat=length))
    numbers = map(str, count(1))
    return {section.key: next(letters if section.annex else numbers) for section in sections}


class OwnCounts(ABC):
    """Counts that an export prescribes. In its bundle, they and their figures take the place of the audit's."""

    schema: pl.Schema
    closed_form: tuple[str, ...] = ()  # the metrics whose intervals `empath verify` checks too
    public_note: str  # tells the user what `for_public` did
    shows_small_counts = False  # if so, even a period of very few cases has a public version

    @abstractmethod
    def count(self, con: Connection, design: Design, declarations: Declarations) -> pl.DataFrame:
        """From the table `judgements`. A revision keeps the result, so it holds nothing about one case."""

    @abstractmethod
    def figures(self, counts: pl.DataFrame) -> pl.DataFrame:
        """Rows of metrics.csv, from the counts alone: `empath verify` has nothing else."""

    @abstractmethod
    def for_public(self, counts: pl.DataFrame) -> pl.DataFrame:
        """The counts that the public may see. All of the audit's own figures are left out beside them."""

    def stored_as(self, name: str, declarations: Declarations) -> str:
        """Their key in a revision. If `count` reads any declarations, add a digest of those."""
        return name

    def reads_clear_ids(self, declarations: Declarations) -> str | None:
        """The declaration, if any, that looks inside a case id, and so cannot work on keyed ones."""
        return None

    def needs_case_ids(self, design: Design, declarations: Declarations) -> bool:
        """Whether `count` reads `logged_case`, which costs a second pass over the rows."""
        return False

    def adjusted(self, counts: pl.DataFrame, declarations: Declarations) -> pl.DataFrame:
        """Applies the declarations that need no rows, and so may change after the rows have gone."""
        return counts


@dataclass(frozen=True)
class Export:
    """What an export's folder declares, as `EXPORT` in its `__init__.py`.

    Beside it, `document.py` has `build(Dossier) -> Filing`. That is imported late, so `empath verify` loads no charts.
    """

    questions: type[Questions] | None = None
    counts: OwnCounts | None = None
