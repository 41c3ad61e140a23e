"""One thing that a reader must know."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from empath_audit.reports.figures import Figure

Severity = Literal["serious", "warning", "undecided", "note", "clear"]

#: Worst first, each with the words that a reader sees.
SEVERITIES: dict[Severity, str] = {
    "serious": "Act now",
    "warning": "Look into",
    "undecided": "Too little evidence",
    "note": "For information",
    "clear": "Nothing found",
}


@dataclass(frozen=True)
class Finding:
    """Plain text throughout: whatever displays it does the escaping."""

    severity: Severity
    title: str  # a headline without numbers
    sentence: str  # with its number and interval; it can be read without the title
    action: str  # what to do next, in our own words only, with settings in backticks
    section: str  # the key of the report's section that holds the evidence
    metric: str = ""  # these name the row of metrics.csv that it rests on, if there is one
    subject: str = ""
    attribute: str = ""
    group: str = ""
    stratum: str = ""
    unit: str = ""
    construct: str = ""
    #: The least number of people that its interval shows to be affected; 0 where it counts nobody. It ranks findings.
    affected: int = 0

    @property
    def label(self) -> str:
        return SEVERITIES[self.severity]

    def on(self, figure: "Figure", group: str = "") -> "Finding":
        """The same, resting on this figure."""
        return replace(
            self,
            metric=figure.metric,
            subject=figure.subject,
            attribute=figure.attribute or "",
            group=group,
            stratum=figure.stratum or "",
            construct=figure.construct or "",
        )
