"""Every limit in the settings, and how it stands."""

from dataclasses import replace

from empath_audit.analyses.limits.standing import LimitStanding
from empath_audit.analyses.limits.verdicts import VERDICTS
from empath_audit.reports.blocks import Cell, Section, Table, cell, notes, words
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Figure
from empath_audit.reports.finding import LIMIT_TOPIC
from empath_audit.reports.limits import wording
from empath_audit.reports.limits.claims import claimed
from empath_audit.reports.limits.findings import KEY, why_absent
from empath_audit.reports.maturity.findings import for_claims

_RULE = (
    "A limit is met if the whole 95% interval meets it, and breached if the whole interval misses it. "
    "Where it covers several figures, the worst is shown."
)


def section(evidence: Evidence) -> Section | None:
    """Bare numbers that could be checked need none: the tables on fairness show them."""
    design = evidence.design
    if not design.stated_limits:
        return None
    evidence = Evidence(for_claims(evidence.content)) if design.unripe else evidence
    found = claimed(evidence.content, design.stated_limits)
    if not design.further_limits and all(own.state != "unchecked" for own in found):
        return None
    rows = [_row(evidence, own) for own in found]
    remarks = [_RULE, *notes(entry.figure for row in rows for entry in row if entry.figure)]
    table = Table("Each limit, and how it stands", ["Figure", "Limit", "Value", "Result"], rows, remarks)
    return Section(KEY, "Figures against their limits", [table])


def _row(evidence: Evidence, standing: LimitStanding) -> list[Cell]:
    figure, metric = wording.worst(standing), standing.limit.metric
    name = wording.named(figure.metric if figure else metric, standing.subject)
    why = standing.unfit if figure else why_absent(evidence, standing)
    topic = LIMIT_TOPIC + metric if standing.state == "unchecked" else ""
    return [
        words(name + (wording.place(figure) if figure else "")),
        words(wording.bounds(standing.limit, in_points=standing.in_points)),
        _cell(evidence, figure) if figure else Cell("not reported", state="undefined"),
        Cell(wording.STATES[standing.state], (why,) * bool(why), "text", topic=topic),
    ]


def _cell(evidence: Evidence, figure: Figure) -> Cell:
    """Where metrics.csv gives the figure a verdict of another kind, this is no row of it."""
    verdicts = evidence.results.figures.filter(metric=figure.metric)["verdict"].drop_nulls()
    return cell(figure) if verdicts.is_in(VERDICTS).all() else replace(cell(figure), figure=None)
