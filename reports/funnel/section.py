"""A funnel stage by stage, and where each group falls out of it."""

from empath_audit.metrics.design import FINAL
from empath_audit.prose import capital, quoted
from empath_audit.reports.blocks import Block, Cell, Chart, Section, Table, Text, cell, count, grid, notes, words
from empath_audit.reports.blocks.omissions import no_rows, withheld
from empath_audit.reports.charts.heatmap import Tile, heatmap
from empath_audit.reports.evidence import NAMES, Evidence
from empath_audit.reports.figures import Figure, Row

TITLE = "Where cases fall out"
MOST_GROUPS = 12
_END_TO_END = "End to end"
_OPENING = (
    "Each stage is measured among the cases that it decided. The funnel from end to end, which is here called the "
    "final decision, is measured among all who entered its first stage. Small gaps at several stages multiply."
)


def section(evidence: Evidence) -> Section | None:
    if not evidence.design.stages:
        return None
    what = "the figures of the funnel"
    if evidence.figures.get("favourable_rate", FINAL).status == "withheld":
        return Section("funnel", TITLE, [withheld(what)])
    blocks: list[Block] = [Text(_OPENING), _by_stage(evidence)]
    if not evidence.figures.get("favourable_rate", FINAL).known:
        return Section("funnel", TITLE, [*blocks, no_rows("the funnel from end to end", "a first stage's decision")])
    charts = [_chart(evidence, name) for name in evidence.attributes] or [_chart(evidence, None)]
    return Section("funnel", TITLE, [*blocks, *charts])


def _by_stage(evidence: Evidence) -> Table:
    get, stages = evidence.figures.get, evidence.design.stages
    headings = {stage.subject: words(stage.name, f"by {NAMES[stage.by]}") for stage in stages}
    rows, shown = [], []
    for subject, heading in (headings | {FINAL: words(_END_TO_END)}).items():
        passed, left = get("favourable_rate", subject), "unfinished_share" if subject == FINAL else "drop_out_rate"
        undecided = cell(get(left, subject), n=False) if evidence.figures.has(left, subject) else Cell("")
        ratios = [get("impact_ratio", subject, name) for name in evidence.attributes]
        lowest = [cell(own, *_between(own), n=False) for own in ratios]
        rows.append([heading, count(passed.n), cell(passed, n=False), undecided, *lowest])
        shown += [passed, *ratios]
    columns = ["Stage", "Cases", "Passed", "Left undecided"]
    columns += [f"Lowest impact ratio by {name}" for name in evidence.attributes]
    remark = "“Left undecided” is a share of those who passed every earlier stage; in the last row, of all who entered."
    return Table("Stage by stage", columns, rows, [remark, *notes(shown)], dense=len(columns) > 5)


def _between(ratio: Figure) -> list[str]:
    return [f"{ratio.low_group} against {ratio.high_group}"] if ratio.low_group and ratio.high_group else []


def _chart(evidence: Evidence, attribute: str | None) -> Chart:
    figures, stages = evidence.figures, evidence.design.stages
    names = [stage.name for stage in stages]
    fates = [*(("refused_share", stage.subject) for stage in stages), ("unfinished_share", FINAL)]
    fates.append(("favourable_rate", FINAL))
    rows: list[Row] = [("Everyone", [figures.get(*fate) for fate in fates])]
    passing: list[Table] = []
    cut: list[str] = []
    if attribute:
        groups, cut = figures.shown(attribute, MOST_GROUPS)
        rows = figures.table(fates, attribute, groups)
        passing = [_passing(evidence, attribute, groups, cut)]
    ends = ["Undecided", "Got through"]
    columns = [*(f"Refused at {quoted(name)}" for name in names), *ends]
    alt = " ".join(
        f"{label}: {', '.join(f'{column} {own.text}' for column, own in zip(columns, row, strict=True))}."
        for label, row in rows
    )
    title = f"Where each group falls out, by {attribute}" if attribute else "What became of those who entered"
    across = ("Refused at each stage, left undecided, or got through", [*names, *ends])
    tiles = [(label, [_tile(own) for own in row]) for label, row in rows]
    return Chart(
        title,
        " ".join(["What became of the cases that entered the funnel. Each row adds up to 100%.", *cut]),
        "Darker cells hold more of the row's cases. A group that loses more at an early stage has fewer left to lose "
        "later. Numbers in brackets rest on few cases.",
        "Find the first column in which a group loses more than the others, and look at that stage's ratio.",
        [heatmap("Share of those who entered", alt, across, "", tiles)] if rows else [],
        [*passing, grid(title, [capital(attribute or "cases"), *columns], rows, *cut, n=False)],
    )


def _passing(evidence: Evidence, attribute: str, groups: list[str], cut: list[str]) -> Table:
    stages = evidence.design.stages
    subjects = [*(stage.subject for stage in stages), FINAL]
    rates, ratios = (
        evidence.figures.table([(metric, subject) for subject in subjects], attribute, groups)
        for metric in ("favourable_rate", "impact_ratio")
    )
    rows = [
        [words(group), *(cell(rate, f"impact ratio {ratio.text}") for rate, ratio in zip(own, against, strict=True))]
        for (group, own), (_, against) in zip(rates, ratios, strict=True)
    ]
    columns = [capital(attribute), *(stage.name for stage in stages), _END_TO_END]
    remarks = [*cut, *notes(rate for _, own in rates for rate in own)]
    return Table(f"Passed each stage, by {attribute}", columns, rows, remarks, dense=len(columns) > 5)


def _tile(figure: Figure) -> Tile:
    if figure.status == "ok":
        return Tile(figure.text, figure.point)
    return Tile(f"({figure.text})" if figure.known else "–")
