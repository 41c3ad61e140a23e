"""What an analysis declares about its part of the report, as `REPORT` in `reports/<name>/report.py`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from empath_audit.reports.blocks import Section
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.finding import Finding
from empath_audit.reports.questions import Question

#: It returns None if its section has no place in this report.
Builder = Callable[[Evidence], Section | None]


@dataclass(frozen=True)
class Shows:
    """What a reader misses where an analysis cannot allow for sampling, and so is left out."""

    what: str
    applies: Callable[[Evidence], object] = lambda _: True  # whether this log would have had it
    asked: bool = False  # a setting asks for it, so that its absence is a finding


@dataclass(frozen=True)
class Report:
    sections: Sequence[Builder] = ()
    #: They are asked even where the analysis was not run. A figure that is absent is undefined, and supports no claim.
    findings: Sequence[Callable[[Evidence], Iterable[Finding | None]]] = ()
    #: The one of the first page's four that its findings bear on.
    question: Question = "accuracy"
    #: A title and a subject, for the section that stands in for the others and says why they are left out, where the
    #: log lacks what the analysis needs. Without it, the sections say so themselves.
    left_out: tuple[str, str] | None = None
    #: Given all the other findings, it may add to them or reword them.
    afterwards: Callable[[list[Finding], Evidence], list[Finding]] | None = None
    #: It speaks of decisions between classes, so for ratings it says which, and has no place without a cut-off.
    of_classes: bool = False
    #: The general assessments add its sections as they are. False where they choose for themselves.
    exported: bool = True
    #: Needed only if the analysis can be left out of a sample. Without it, the report gives the analysis's name.
    shows: Shows | None = None
