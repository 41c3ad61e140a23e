"""Rates by group, people beside the model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from empath_audit.analyses.registry import DEFINITIONS
from empath_audit.metrics.design import STAGE_PREFIX
from empath_audit.prose import listed, plain, quoted, uncapital
from empath_audit.reports.adjusted import like
from empath_audit.reports.blocks import Block, Chart, Panel, Section, Table, Text, grid, notes, words
from empath_audit.reports.blocks.omissions import lacking
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.disparities import GAPS, contrast, width
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.fairness.ends import across
from empath_audit.reports.ratios import shortfalls

TITLE = "Who is treated worse"
LARGEST = 12  # groups shown for an attribute, besides those in breach and those that a gap or a finding names
LARGEST_OF_PAIR = 8
MOST_PAIRS = 3  # listed group by group, besides those in breach

_RATIOS = {"impact_ratio": "Raw impact ratio", "reference_ratio": "Raw ratio", "reference_difference": "Raw difference"}
_CAPTIONS = {"accuracy": "Errors and accuracy", "ppv": "Positive predictive value"}


def section(evidence: Evidence) -> Section:
    blocks: list[Block] = [Text(_opening(evidence))]
    for name in evidence.attributes:
        for subjects in _populations(evidence):
            blocks += _attribute(evidence, name, subjects)
    blocks += _pairs(evidence)
    omissions = (
        lacking(evidence, "impact ratios and reversals by direction", "favourable"),
        lacking(evidence, "error rates by group", "outcome", "positive"),
    )
    return Section("fairness", TITLE, [*blocks, *filter(None, omissions)])


def lowest_ratios(evidence: Evidence) -> list[Table]:
    """Every attribute in one table, or nothing if no ratio was computed."""
    subjects = _subjects(evidence)
    rows = [[evidence.figures.get("impact_ratio", own, name) for own in subjects] for name in evidence.attributes]
    if not (rows and subjects and "impact_ratio" in evidence.figures.metrics):
        return []
    cells = [
        [words(name), *(across(evidence.design, evidence.figures, own) for own in row)]
        for name, row in zip(evidence.attributes, rows, strict=True)
    ]
    strata = listed([column.name for column in evidence.design.strata])
    pooled = [f"These pool every {strata}, which can hide a gap within one of them."] * bool(strata)
    remarks = [*pooled, *notes(figure for row in rows for figure in row)]
    return [
        Table("The lowest raw impact ratio of each attribute", ["By", *map(evidence.label, subjects)], cells, remarks)
    ]


def _populations(evidence: Evidence) -> list[list[str]]:
    """A funnel's stages have a section of their own."""
    return [own for own in evidence.populations if not own[0].startswith(STAGE_PREFIX)]


def _subjects(evidence: Evidence) -> list[str]:
    return [subject for own in _populations(evidence) for subject in own]


def _opening(evidence: Evidence) -> str:
    text = (
        "Every figure in this section is raw: it makes no allowance for differences between the groups' cases. "
        f"Rates that rest on fewer than {evidence.design.min_group} rows, and the group “(unknown)”, are shown but "
        "take no part in gaps, and are never the group that others are measured against."
        + " People's figures are on referred cases only, so they cannot be set against the model's."
        * (evidence.design.automatic and "human" in evidence.subjects)
    )
    limit = evidence.figures.limits.level("impact_ratio", *evidence.subjects)
    if limit is None or evidence.design.favourable is None:
        return text
    return (
        f"An impact ratio is a group's rate of {evidence.favourable} over the highest group's. {plain(limit)} is a "
        f"screening level: a ratio below it calls for a closer look, and one above it does not show compliance. {text}"
    )


def _attribute(evidence: Evidence, name: str, subjects: list[str]) -> list[Block]:
    groups, cut = _shown(evidence, name)
    chosen, errors = _metrics(evidence)
    if not groups or not chosen + errors:
        return []
    drawn = [*chosen, *errors][:4]
    tables = [_by_group(evidence, name, groups, metrics, subjects, cut) for metrics in (chosen, errors) if metrics]
    # With factors or strata, the next section shows these beside the adjusted figures.
    if not evidence.design.adjusts and like.reference(evidence, subjects[0], name):
        tables.insert(1, _against_reference(evidence, name, groups, subjects, cut))
    if any(evidence.figures.get("ppv_gap", subject, name).low > 0 for subject in subjects):
        tables.append(_by_group(evidence, name, groups, ["ppv"], subjects, cut))
    if evidence.paired and "human" in subjects:
        tables.append(_reversals(evidence, name, groups, cut))
    chart = Chart(
        f"By {name}{evidence.scope(subjects[0])}",
        f"How each group fared with {' and with '.join(map(evidence.who, subjects))}. {cut}",
        "A marker is the rate and its line is the 95% interval. Groups clearly differ when their lines are far apart; "
        "a long line means few cases."
        + " A bound is written out, and not drawn." * bool(evidence.content.rounding)
        + (" Each error rate counts only the cases where that error was possible." * ("fpr" in errors)),
        "Where a group stands apart, read a sample of its cases."
        + " See first whether it does so for people, the model or both." * (subjects == ["human", "model"]),
        [_panel(evidence, name, groups, metric, subjects) for metric in drawn],
        tables,
    )
    gaps = _gaps(evidence, name, subjects)
    return [chart, gaps] if gaps.rows else [chart]


def _metrics(evidence: Evidence) -> tuple[list[str], list[str]]:
    """The rates of what was chosen, and those that need the outcome, that this log allows."""
    chosen = ["favourable_rate", "impact_ratio"] if evidence.design.favourable is not None else ["selection_rate"]
    errors, present = ("fpr", "fnr", "accuracy"), evidence.figures.metrics
    return [name for name in chosen if name in present], [name for name in errors if name in present]


def _shown(evidence: Evidence, name: str) -> tuple[list[str], str]:
    """The groups to show, in the table's order, and a sentence if any are left out."""
    most = LARGEST_OF_PAIR if name in evidence.pairs else LARGEST
    named = _standing_out(evidence, name) if evidence.figures.sizes(name).height > most else ()
    groups, cut = evidence.figures.shown(name, most, also=named)
    return groups, "".join(cut)


def _standing_out(evidence: Evidence, name: str) -> Iterator[str | None]:
    for subject in _subjects(evidence):
        ratio = evidence.figures.get("impact_ratio", subject, name)
        yield from (like.reference(evidence, subject, name), ratio.low_group, ratio.high_group)
        yield from (gap.group for gap in shortfalls(evidence, subject, name) if gap.material)
        for gap in (evidence.figures.get(metric, subject, name) for metric in GAPS):
            if gap.low > 0:
                yield from (gap.low_group, gap.high_group, *(rate.group for rate in contrast(evidence, gap) or ()))


def _heading(evidence: Evidence, metric: str) -> str:
    return _RATIOS.get(metric) or evidence.heading(metric)


def _panel(evidence: Evidence, name: str, groups: Sequence[str], metric: str, subjects: list[str]) -> Panel:
    limit = evidence.figures.limits.level(metric, *subjects)
    title = _heading(evidence, metric) + f" ({uncapital(DEFINITIONS[metric].title)})" * (metric in ("fpr", "fnr"))
    rows = evidence.figures.table([(metric, subject) for subject in subjects], name, groups)
    return interval_panel(title, rows, None if limit is None else (limit, "Screening level"))


def _by_group(
    evidence: Evidence, name: str, groups: Sequence[str], metrics: Sequence[str], subjects: list[str], cut: str
) -> Table:
    columns = [(metric, subject) for metric in metrics for subject in subjects]
    headings = [f"{_heading(evidence, metric)}: {evidence.label(subject).lower()}" for metric, subject in columns]
    caption = f"{_CAPTIONS.get(metrics[-1], 'Decisions')} by {name}"
    return grid(caption, ["Group", *headings], evidence.figures.table(columns, name, groups), cut)


def _against_reference(evidence: Evidence, name: str, groups: Sequence[str], subjects: list[str], cut: str) -> Table:
    reference = like.reference(evidence, subjects[0], name)
    others = [group for group in groups if group != reference]
    table = _by_group(evidence, name, others, ["reference_ratio", "reference_difference"], subjects, cut)
    return replace(table, caption=f"Against the reference group {quoted(reference or '')}, by {name}")


def _reversals(evidence: Evidence, name: str, groups: Sequence[str], cut: str) -> Table:
    did = "differed, and chose" if evidence.design.labellers else "reversed to"
    headings = {
        "agreement": "Agreed",
        "override_to_favourable": f"People {did} {evidence.favourable}",
        "override_to_unfavourable": f"People {did} {evidence.unfavourable}",
        "override_accuracy": "People right when they disagreed",
    }
    metrics = [metric for metric in headings if metric in evidence.figures.metrics]
    rows = evidence.figures.table([(metric, "pair") for metric in metrics], name, groups)
    caption = f"People against the model{evidence.scope('human')}, by {name}"
    return grid(caption, ["Group", *(headings[metric] for metric in metrics)], rows, cut)


def _gaps(evidence: Evidence, name: str, subjects: list[str]) -> Table:
    rows = [
        [evidence.figures.get(metric, subject, name) for subject in subjects]
        for metric in ("impact_ratio", *GAPS)
        if evidence.figures.has(metric, subjects[0], name)
    ]
    return Table(
        f"Widest raw differences by {name}",
        ["Figure", *map(evidence.label, subjects)],
        [[words(row[0].title), *(across(evidence.design, evidence.figures, own) for own in row)] for row in rows],
        notes(figure for row in rows for figure in row),
    )


def _pairs(evidence: Evidence) -> list[Block]:
    get, (chosen, errors) = evidence.figures.get, _metrics(evidence)
    lead = "impact_ratio" if "impact_ratio" in chosen else "selection_rate_gap" if chosen else "accuracy_gap"
    harm = "tpr_gap" if evidence.harmful_error == "fnr" else "fpr_gap"
    breached = {
        pair: [gap for gap in GAPS if any(get(gap, own, pair).verdict == "breach" for own in _subjects(evidence))]
        for pair in evidence.pairs
    }
    wanted = dict.fromkeys([lead, harm, *(gap for gaps in breached.values() for gap in gaps)])
    metrics = [metric for metric in wanted if metric in evidence.figures.metrics]
    if not evidence.pairs or not metrics:
        return []
    columns = [(metric, subject) for metric in metrics for subject in _subjects(evidence)]
    rows = [(pair, [get(metric, subject, pair) for metric, subject in columns]) for pair in evidence.pairs]
    headings = [f"{DEFINITIONS[metric].title}: {evidence.label(subject).lower()}" for metric, subject in columns]

    def spread(pair: str) -> float:
        leads = [get(lead, subject, pair) for subject in _subjects(evidence)]
        return max((width(figure) for figure in leads if figure.interval), default=-1.0)

    widest = sorted(evidence.pairs, key=spread, reverse=True)[:MOST_PAIRS]
    detailed = [pair for pair in evidence.pairs if pair in widest or evidence.figures.in_breach(pair)]
    cut = f"{len(detailed)} of {len(rows)} pairs follow: the widest, and any in breach. All are in metrics.csv."
    blocks: list[Block] = [
        Text(
            "A group defined by two attributes can be treated worse even when neither attribute shows it alone. A pair "
            "also inherits the differences of each attribute, so the findings name one only if it adds something.",
            title="By pairs of attributes",
        ),
        grid(
            "Widest raw differences by pairs of attributes",
            ["Pair", *headings],
            rows,
            cut * (len(detailed) < len(rows)),
            n=False,
        ),
    ]
    for pair in detailed:
        groups, left_out = _shown(evidence, pair)
        tables = [chosen or errors]
        tables += [errors] * bool(chosen and errors and set(breached[pair]) - {"selection_rate_gap", "ppv_gap"})
        tables += [["ppv"]] * ("ppv_gap" in breached[pair])
        blocks += [_by_group(evidence, pair, groups, own, _subjects(evidence), left_out) for own in tables if groups]
    return blocks
