"""One pattern's rate inside its segment and outside it, beside the other party's."""

from dataclasses import replace

from empath_audit.analyses.patterns.rules import Pattern, SegmentRates
from empath_audit.analyses.patterns.wording import segment
from empath_audit.reports.blocks import Panel
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.figures import Figure

KINDS = {
    "overcautious": "Overcautious",
    "overlenient": "Overlenient",
    "model_blind_spot": "Model blind spot",
    "shared_error": "Shared error",
    "override": "Override",
}


class _Share(Figure):
    """A rate that is no row of `metrics.csv`."""

    @property
    def unit(self) -> str:
        return "share"


def heading(number: int, pattern: Pattern) -> str:
    return f"{number}. {KINDS[pattern.kind]} when {segment(pattern.conditions)}"


def pattern_panel(number: int, pattern: Pattern) -> Panel:
    parties: dict[str, SegmentRates] = {pattern.subject: pattern.figures}
    if pattern.other_party:
        parties["model" if pattern.subject == "human" else "human"] = pattern.other_party
    inside, outside = [], []
    for subject, own in sorted(parties.items()):
        blank = _Share(pattern.kind, subject, status="ok", observed_only=pattern.observed_only)
        inside.append(replace(blank, value=own.rate, ci_low=own.ci_low, ci_high=own.ci_high))
        outside.append(replace(blank, value=own.elsewhere))
    title = heading(number, pattern)
    return interval_panel(title, [("In the segment", inside), ("Elsewhere", outside)])
