"""Each feature's test, and the errors at its ends."""

from collections.abc import Sequence

from empath_audit.analyses.leniency.examine import FALSE_ALARM, REST
from empath_audit.analyses.leniency.record import Leniency
from empath_audit.prose import percent
from empath_audit.reports.blocks import Block, Chart, Omission, Section, Table, Text, cell, grid, notes, number, words
from empath_audit.reports.blocks.omissions import withheld
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.leniency.wording import LEFT_OUT, ToldTrend, is_error, judge, same_cases, told, untested

MOST_PANELS, MOST_ROWS = 4, 30
_WHAT = "leniency by length, position and other features"


def section(evidence: Evidence) -> Section | None:
    found = evidence.results.detail(Leniency)
    blocks: list[Block]
    if found is None:
        blocks = [withheld(_WHAT)] * bool(evidence.design.labelled and evidence.content.protected)
    elif found.left_out:
        blocks = [Omission(_WHAT, *LEFT_OUT[found.left_out])]
    elif trends := told(evidence, found):
        blocks = [_tests(evidence, trends, untested(found)), *_chart(evidence, trends)]
    else:
        blocks = [Text(" ".join(untested(found)))] * bool(evidence.design.labelled)
    title = f"Where {judge(evidence)} {'errs' if is_error(evidence) else 'differs from people'}"
    return Section("leniency", title, blocks) if blocks else None


def _tests(evidence: Evidence, trends: Sequence[ToldTrend], remarks: Sequence[str]) -> Table:
    shown = trends[:MOST_ROWS]
    rows = [
        [
            words(own.name),
            words(_compared(own)),
            cell(own.whole),
            words(_result(own)),
            number(own.trend.detectable, own.whole.unit),
        ]
        for own in shown
    ]
    what = "rating" if evidence.design.ratings else "rate of passing"
    said = [
        f"Above 0, {judge(evidence)} is more lenient in the first of the two. The results allow for the number of "
        f"tests: the chance of any false trend is about {percent(FALSE_ALARM)}. Each interval is for one feature.",
        "The last column is the difference that these labels would show four times in five.",
        *["Only the cases that have a reference are used."] * (not evidence.design.labelled),
        *[f"The {MOST_ROWS} surest of {len(trends):,} are shown. All are in metrics.csv."] * (len(trends) > MOST_ROWS),
    ]
    return Table(
        f"The difference in {judge(evidence)}'s {what}, among {same_cases(evidence)}",
        ["Feature", "Compared", "Difference", "Result", "Could be shown"],
        rows,
        [*said, *remarks, *notes(own.whole for own in shown)],
    )


def _compared(own: ToldTrend) -> str:
    low, *_, high = own.trend.parts.values()
    return f"{high}, against {'the rest' if low == REST else low}"


def _result(own: ToldTrend) -> str:
    if not own.trend.found:
        return "Too small to matter" if own.trend.clear else "No clear trend"
    return "A trend, which the reference shares" if own.trend.may_be_merit else "A trend"


def _chart(evidence: Evidence, trends: Sequence[ToldTrend]) -> list[Block]:
    shown = [own for own in trends if own.trend.found and own.trend.told_by][:MOST_PANELS]
    if not shown:
        return []
    panels, tables = [], []
    for own in shown:
        metric = own.trend.told_by
        rows = [(label, [figure]) for label, figure in own.by_part(metric)]
        panels.append(interval_panel(f"{own.heading(metric)}, by {own.name}", rows))
        metrics = [metric] if evidence.design.ratings else ["false_pass_rate", "false_fail_rate"]
        both = [
            (parts[0][0], [figure for _, figure in parts]) for parts in zip(*map(own.by_part, metrics), strict=True)
        ]
        tables.append(grid(f"By {own.name}", [own.trend.feature, *map(own.heading, metrics)], both))
    return [
        Chart(
            "Where there is a trend",
            f"How {judge(evidence)} departs from the reference in each part of a feature's range.",
            "Cases with the same label can differ in merit, so a trend shows no cause.",
            "Read some of the cases at each end where the two differ.",
            panels,
            tables,
        )
    ]
