"""How a finding, or a figure, becomes an answer with its number and picture."""

from dataclasses import replace

from empath_audit.prose import uncapital
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import Finding
from empath_audit.reports.questions import Question
from empath_audit.reports.summary.answer import Answer
from empath_audit.reports.summary.pictures import figure_of, of_figure, picture_of

_CAPTIONS = {
    "impact_ratio": "raw ratio; 1 is parity",
    "adjusted_ratio": "ratio on like cases; 1 is parity",
    "mean_difference": "points of offset",
}

#: An answer, and the finding that it tells, if any.
Told = tuple[Answer, Finding | None]


def numbered(evidence: Evidence, found: Answer, figure: Figure | None, caption: str = "") -> Answer:
    if figure is None or not figure.known:
        return found
    on = f" on {figure.construct}" if figure.construct else ""
    caption = caption or _CAPTIONS.get(figure.metric, uncapital(figure.title)) + on
    caption += ", small sample" * (figure.status == "small_sample") + ", observed outcomes" * figure.observed_only
    drawn = found.picture or of_figure(evidence, figure)
    return replace(found, number=figure.text, caption=caption, figure=figure, picture=drawn)


def told_by(evidence: Evidence, key: Question, finding: Finding) -> Answer:
    found = Answer(key, finding.severity, f"{finding.answer or finding.title}.")
    return numbered(evidence, replace(found, picture=picture_of(evidence, finding)), figure_of(evidence, finding))
