"""One thing that a reader must know."""

import json
from collections.abc import Sequence
from dataclasses import InitVar, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Literal

from empath_audit.metrics.design_ratings import TEXTS
from empath_audit.reports.questions import Question
from empath_audit.storage import json_bytes

if TYPE_CHECKING:
    from empath_audit.reports.figures import Figure
    from empath_audit.reports.picture import Picture

Severity = Literal["serious", "warning", "undecided", "note", "clear"]

#: Worst first, each with the words that a reader sees.
SEVERITIES: dict[Severity, str] = {
    "serious": "Act now",
    "warning": "Look into",
    "undecided": "Too little evidence",
    "note": "For information",
    "clear": "Nothing found",
}
PRESSING = ("serious", "warning")
#: With a metric, the topic of a finding on a limit that the settings state.
LIMIT_TOPIC = "limit:"
#: With a topic or a metric, these say what a finding is about.
ABOUT = ("subject", "attribute", "group", "stratum", "unit", "construct")
_PUBLISHED = ("id", "severity", "title", "sentence", "action", "metric", *ABOUT, "affected", "question")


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
    #: Names the matter where no metric does, where two findings rest on one figure, or where the figure that tells it
    #: may change. It takes the metric's place in the id, so it holds no number from the log and is never reworded.
    topic: str = ""
    #: A fault in the log or the settings that puts the other findings in doubt.
    undermines: bool = False
    #: Given when a report's findings are gathered. It is the same for the same matter in every period.
    id: str = ""
    #: Unless its finder says otherwise, that of its analysis's report.
    question: Question | Literal[""] = ""
    answer: str = ""  # to that question, where the title would make a poor one
    caution: str = ""  # the warnings about what it rests on, in brief. The sentence ends with them too
    #: The rest are for the page that is being made, and are not stored.
    #: What the reader of an export is told in place of `action`, which may speak to whoever runs the audit.
    step: str = field(default="", compare=False)
    texts: str = field(default="", compare=False)  # "human" where its figure is that of people's texts alone
    others: tuple[str, ...] = field(default=(), compare=False)  # further groups of which it says the same
    figure: "Figure | None" = field(default=None, compare=False, repr=False)
    picture: "Picture | None" = field(default=None, compare=False, repr=False)  # by default, of the figure
    ratios: "Picture | None" = field(default=None, compare=False, repr=False)  # of a gap: raw, and like for like

    #: The action is for the organisation, and so is the `step` too.
    shared: InitVar[bool] = False

    def __post_init__(self, shared: bool) -> None:
        if shared:
            object.__setattr__(self, "step", self.action)

    @property
    def label(self) -> str:
        return SEVERITIES[self.severity]

    @property
    def of_limit(self) -> bool:
        return self.topic.startswith(LIMIT_TOPIC)

    def on(self, figure: "Figure", group: str = "") -> "Finding":
        """The same, resting on this figure."""
        return replace(
            self,
            metric=figure.metric,
            subject=figure.subject,
            attribute=figure.attribute or "",
            group=group or figure.group or "",
            stratum=figure.stratum or "",
            construct=figure.construct or "",
            figure=figure,
        )


def rank(severity: Severity) -> int:
    """0 is the worst."""
    return list(SEVERITIES).index(severity)


def stored(findings: Sequence[Finding]) -> str:
    """As the warehouse keeps them."""
    names = [own.name for own in fields(Finding) if own.compare]
    return json.dumps([{name: getattr(finding, name) for name in names} for finding in findings])


def findings_json(findings: Sequence[Finding]) -> bytes:
    named = [replace(own, subject=own.texts + TEXTS + own.subject) if own.texts else own for own in findings]
    return json_bytes([{name: getattr(finding, name) for name in _PUBLISHED} for finding in named])
