"""Both estimators and the bounds, side by side, with what each assumes."""

from collections.abc import Iterator, Sequence

from empath_audit.analyses.proxies.definitions import CEILING, FLOOR, R_SQUARED, SPAN
from empath_audit.analyses.proxies.summary import ProxySummaries, ProxySummary
from empath_audit.metrics.design import OTHER
from empath_audit.prose import counted, listed, percent, quoted
from empath_audit.reports.blocks import (
    Block,
    Cell,
    Omission,
    Points,
    Section,
    Table,
    Text,
    cell,
    notes,
    unbroken,
    words,
)
from empath_audit.reports.blocks.omissions import lacking, withheld
from empath_audit.reports.evidence import LABELS, Evidence
from empath_audit.reports.figures import Figure

TITLE = "Groups known by probability"

_RATES = ("proxy_weighted_rate", "proxy_linear_rate")
_RATIOS = ("proxy_weighted_ratio", "proxy_linear_ratio", SPAN)
_COLUMNS = ("Group", "Rate, weighted", "Rate, linear", "Bounds", "Ratio, weighted", "Ratio, linear", "Span of both")
_ASSUMPTIONS = (
    (
        "Weighted.",
        "Right if people with the same name and area fare alike, whatever their group. If the group itself matters, "
        "it understates the gap.",
    ),
    (
        "Linear.",
        "Right if people of one group fare alike, whatever their name and area. If those matter too, it can overstate "
        "the gap. Worked out by area, it needs only that the name does not matter.",
    ),
    (
        "Span of both.",
        "From the lowest to the highest end of the two intervals, widened for the number of groups. It gives a verdict "
        "only where they agree. Both can miss the truth if the area favours a group and the decision disfavours it, "
        "or the reverse.",
    ),
    ("Bounds.", "The rate lies between these, allowing for chance, even if both assumptions fail."),
)


def section(evidence: Evidence) -> Section | None:
    if not (names := [own.name for own in evidence.design.probable]):
        return None
    what = f"the comparison of groups by {listed(names, most=len(names))}"
    if omission := lacking(evidence, what, "decision") or (evidence.content.protected and withheld(what)):
        return Section("proxies", TITLE, [omission])
    opening = (
        f"The log gives no one's {listed(names, most=len(names), joiner='or')}, only a probability for each group. "
        "So each rate is estimated in two ways, and the log cannot show which is right. Every figure here, the bounds "
        "too, holds only if the probabilities are calibrated for these cases: of the people given 30% for a group, "
        "30% belong to it. This audit cannot check that."
    )
    blocks: list[Block] = [Text(opening), Points("What each estimate assumes", _ASSUMPTIONS)]
    if evidence.design.adjusts:
        raw = "These gaps are raw. They are not adjusted by the strata or factors, which needs each case's group."
        blocks.append(Text(raw, caution=True))
    for summary in evidence.detail(ProxySummaries).attributes:
        blocks += _attribute(evidence, summary)
    return Section("proxies", TITLE, blocks)


def _attribute(evidence: Evidence, summary: ProxySummary) -> Iterator[Block]:
    said = [f"Each ratio is a group's rate of {evidence.favourable} over that of {quoted(summary.reference)}."]
    if OTHER in summary.groups:
        said.append(f"{quoted(OTHER)} is what a row's probabilities leave of 1.")
    if summary.areas:
        rest = f", and {percent(summary.pooled_share)} of the rows are taken as one more" * (summary.pooled_share > 0)
        said.append(f"The linear estimate is by area: {counted(summary.areas, 'area')}{rest}.")
    else:
        said.append("The linear estimate is not by area.")
    yield Text(" ".join(said), title=f"By {summary.attribute}")
    for subject in evidence.subjects:
        whole = evidence.figures.get(SPAN, subject, summary.attribute)
        caption = f"{LABELS[subject]}{referred_only(evidence, subject)}: chose {evidence.favourable}"
        if whole.n:
            yield _table(evidence, summary, subject, f"{caption}, by {summary.attribute}")
        else:
            yield Omission(f"{summary.attribute} for {quoted(LABELS[subject])}", whole.reason or "")


def referred_only(evidence: Evidence, subject: str) -> str:
    return " (referred cases only)" if subject == "human" and evidence.design.automatic else ""


def common_pair(lowest: Sequence[Figure]) -> list[str]:
    """The two groups of these lowest ratios, unless the estimators pick different ones."""
    pairs = {f"{quoted(own.low_group or '')} over {quoted(own.high_group or '')}" for own in lowest}
    return list(pairs) if len(pairs) == 1 else []


def _table(evidence: Evidence, summary: ProxySummary, subject: str, caption: str) -> Table:
    rows = []
    shown: list[Figure] = []
    for group in summary.groups:
        own = {
            metric: evidence.figures.get(metric, subject, summary.attribute, group)
            for metric in (*_RATES, *_RATIOS, FLOOR, CEILING, R_SQUARED)
        }
        heading = words(group, f"about {counted(own[R_SQUARED].n or 0, 'row')}", f"R² {own[R_SQUARED].text}")
        rates = [cell(own[metric], n=False) for metric in _RATES]
        ratios = (
            [Cell("reference")] * len(_RATIOS)
            if group == summary.reference
            else _ratios(*map(own.__getitem__, _RATIOS))
        )
        rows.append([heading, *rates, _bounds(own[FLOOR], own[CEILING]), *ratios])
        shown += own.values()
    remarks = ["R² is how sharply the probabilities pick a group out, from 0 (not at all) to 1 (with certainty)."]
    whole = evidence.figures.get(SPAN, subject, summary.attribute)
    if whole.known and summary.reference != whole.high_group:
        lowest = [evidence.figures.get(metric, subject, summary.attribute) for metric in _RATIOS]
        rows.append([words("Lowest ratio of any two", *common_pair(lowest)), *[Cell("")] * 3, *_ratios(*lowest)])
    return Table(caption, _COLUMNS, rows, [*remarks, *notes(shown)], dense=True)


def _ratios(weighted: Figure, linear: Figure, span: Figure) -> list[Cell]:
    """The span is shown without its midpoint, which is neither estimator's answer."""
    judged = cell(span, n=False)
    spanned = Cell(span.interval, tuple(map(unbroken, judged.details)), judged.state) if span.interval else judged
    return [cell(weighted, n=False), cell(linear, n=False), spanned]


def _bounds(floor: Figure, ceiling: Figure) -> Cell:
    return Cell(f"{percent(floor.low)} to {percent(ceiling.high)}") if floor.known else cell(floor)
