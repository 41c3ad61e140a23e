"""A limit and its standing in words. The report, alerts and the terminal share them."""

from empath_audit.analyses.limits.book import LimitBook
from empath_audit.analyses.limits.standing import LimitStanding, State
from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.metrics.design import Limit
from empath_audit.prose import counted, quoted
from empath_audit.reports.evidence import NAMES
from empath_audit.reports.figures import Figure, InPoints, bound_text, read_figures

STATES: dict[State, str] = {"breached": "Breached", "unchecked": "Not checked", "undecided": "Undecided", "met": "Met"}
NO_FIGURE = "The log and its settings give no such figure."


def bounds(limit: Limit, *, in_points: bool) -> str:
    """`at least 0.7`, `at most 5.0%` or `−2.0 points to 2.0 points`."""
    unit = "points" if in_points else DEFINITIONS[limit.metric].unit
    low, high = (end is not None and bound_text(end, unit) for end in (limit.at_least, limit.at_most))
    return f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"


def named(metric: str, subject: str | None) -> str:
    """`Accuracy of the model`. A figure of both sides together needs no owner."""
    return DEFINITIONS[metric].title + (f" of {NAMES[subject]}" if subject and subject != "pair" else "")


def worst(standing: LimitStanding) -> Figure | None:
    figure = next(iter(read_figures(standing.rows.head(1), LimitBook.of({}, [standing.limit]))), None)
    return InPoints.of(figure) if figure and standing.in_points else figure


def place(figure: Figure) -> str:
    group = f" for {figure.attribute} {quoted(figure.group)}" if figure.group else f" by {figure.attribute}"
    return (
        group * bool(figure.attribute)
        + f" in the stratum {quoted(figure.stratum or '')}" * bool(figure.stratum)
        + f" on {quoted(figure.construct or '')}" * bool(figure.construct)
    )


def sentence(standing: LimitStanding, when: str = "", absent: str = NO_FIGURE) -> str:
    """`absent` says why, if the metric has no row at all."""
    figure, limit = worst(standing), bounds(standing.limit, in_points=standing.in_points)
    what = named(figure.metric if figure else standing.limit.metric, standing.subject)
    what += place(figure) if figure else ""
    if figure is None or standing.state == "unchecked":
        why = standing.unfit or (_why(figure) if figure else absent)
        return f"{what} could not be held against its limit of {limit}{when}. {why}"
    said = f"{what} is {figure.stated}{when}, against a limit of {limit}."
    if standing.state == "met":
        return said + f" It is the nearest of {standing.covered:,} figures." * (standing.covered > 1)
    others = standing.rows.height - 1
    alike = "in breach" if standing.state == "breached" else "undecided"
    return said + f" Also {alike}: {counted(others, 'other figure')} under this limit." * bool(others)


def _why(figure: Figure) -> str:
    if figure.status == "withheld":
        return "The figure is withheld from this version."
    if figure.status == "small_sample":
        return f"It rests on {counted(figure.n or 0, 'row')}, too few for a verdict."
    return (not figure.known and figure.reason) or "No group is large enough to be compared."
