"""The challengers side by side, and who each would swap."""

from collections.abc import Iterator
from dataclasses import replace

from empath_audit.analyses.challengers.analysis import Challenged
from empath_audit.analyses.challengers.changes import SELECTIVE
from empath_audit.metrics.design import CHALLENGER_PREFIX
from empath_audit.prose import amount, capital, counted
from empath_audit.reports.blocks import Block, Cell, Chart, Section, Table, Text, cell, notes, words
from empath_audit.reports.blocks.omissions import withheld
from empath_audit.reports.challengers.findings import KEY, RATIO, SAME_RATE
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.evidence import LABELS, NAMES, Evidence
from empath_audit.reports.figures import Figure, Row

TITLE = "Challengers"
MOST_GROUPS = 8
_OPENING = (
    "A challenger is another model that scored the same cases and decided none. Each change is the challenger minus "
    "the model, on the cases that both decided. It does not show what people would do with other advice. Ratios are "
    "raw, and no limit is applied to a challenger."
)
_SELECTIVE = (
    "A change in accuracy cannot be measured here. The cases with an outcome were chosen by a decision, so they do "
    "not stand for the others. Only a trial on those others could measure it."
)
_SWAPS = ("swapped_in_share", "swapped_out_share")


def section(evidence: Evidence) -> Section | None:
    if not (subjects := evidence.design.challenger_subjects):
        return None
    blocks: list[Block] = [Text(_OPENING), _side_by_side(evidence)]
    if known := [said for subject in subjects for said in _unknown(evidence, subject)]:
        blocks.append(Text(" ".join([_SELECTIVE, *known]), caution=True))
    if evidence.content.protected:
        blocks.append(withheld("each change in accuracy or in an impact ratio"))
    compared = [subject for subject in subjects if evidence.figures.get("swapped_share", subject).known]
    if compared and evidence.attributes and evidence.favourable:
        blocks += _by_group(evidence, compared)
    return Section(KEY, TITLE, blocks)


def _side_by_side(evidence: Evidence) -> Table:
    """A column for each challenger, and a row for each figure that any has."""
    figures, subjects = evidence.figures, evidence.design.challenger_subjects
    wanted: list[tuple[str, str | None]] = [(metric, None) for metric in ("scored_share", "swapped_share", *_SWAPS)]
    if not evidence.content.protected:
        changes = ("favourable_rate_change", "accuracy_change", "accuracy_change_min", "accuracy_change_max")
        wanted += [(metric, None) for metric in changes]
        wanted += [(metric, name) for name in evidence.attributes for metric in (RATIO, SAME_RATE)]
    rows: list[list[Cell]] = []
    shown: list[Figure] = []
    for metric, name in wanted:
        if found := {own: figures.get(metric, own, name) for own in subjects if figures.has(metric, own, name)}:
            heading = words(next(iter(found.values())).title, *[f"the lowest by {name}"] * bool(name))
            rows.append([heading, *(_cell(evidence, found[own]) if own in found else Cell("") for own in subjects)])
            shown += found.values()
    columns = ["Figure", *(subject.removeprefix(CHALLENGER_PREFIX) for subject in subjects)]
    remarks = [said for subject in subjects for said in _left_out(evidence, subject)]
    remarks += ["Groups known only by probability are not compared here."] * bool(evidence.design.probable)
    return Table("Each challenger against the model", columns, rows, [*remarks, *notes(shown)], dense=len(columns) > 5)


def _cell(evidence: Evidence, figure: Figure) -> Cell:
    ends = evidence.detail(Challenged).lowest.get((figure.subject, figure.attribute or ""))
    if ends and figure.metric == RATIO and figure.group is None:
        return cell(figure, "from {} to {}".format(*(amount(own, "number") for own in ends)), n=False)
    if figure.events is None or figure.bound:
        return cell(figure, n=False)
    return cell(figure, f"{'about ' * evidence.content.protected}{counted(figure.events, 'case')}", n=False)


def _left_out(evidence: Evidence, subject: str) -> Iterator[str]:
    scored, detail = evidence.figures.get("scored_share", subject), evidence.detail(Challenged)
    who = capital(NAMES[subject])
    if not evidence.content.protected and scored.point < 1:
        missed = (scored.n or 0) - (evidence.figures.get("swapped_share", subject).n or 0)
        yield f"{who} has no decision for {counted(missed, 'case')} that the model decided. No change counts those."
    if faulty := detail.faulty.get(subject):
        yield f"{who} is unreadable, out of range, no class or at odds with itself in {counted(faulty, 'case')}."
    if unopposed := detail.unopposed.get(subject):
        yield f"{who} decided {counted(unopposed, 'case')} that the model did not. Only its own rates count those."


def _unknown(evidence: Evidence, subject: str) -> Iterator[str]:
    """What selective outcomes show of each kind of swap."""
    get = evidence.figures.get
    if get("accuracy_change", subject).reason != SELECTIVE or evidence.design.unripe:
        return
    for way in ("in", "out"):
        if (right := get(f"swapped_{way}_accuracy", subject)).known:
            yield (
                f"Of the cases that {NAMES[subject]} swaps {way}, {right.n:,} had an outcome, and it is right in "
                f"{right.text} of those."
            )
        elif get(f"swapped_{way}_share", subject).point > 0:
            yield f"No case that {NAMES[subject]} swaps {way} has an outcome."


def _by_group(evidence: Evidence, subjects: list[str]) -> list[Block]:
    figures, drawn = evidence.figures, not evidence.content.protected
    panels, tables = [], []
    for subject in subjects:
        wanted = [(metric, subject) for metric in ("scored_share", *_SWAPS, *[RATIO] * drawn)]
        rows, cut = figures.of_large_groups(wanted, MOST_GROUPS, figures.sizes)
        cells = [[words(label), *(_cell(evidence, own) for own in row)] for label, row in rows]
        columns = ["Group", "Scored", "Swapped in", "Swapped out", *["Change in impact ratio"] * drawn]
        remarks = [*cut, *notes(own for _, row in rows for own in row)]
        tables.append(Table(f"Who {NAMES[subject]} would swap", columns, cells, remarks))
        # They are drawn as every comparison of two deciders is. A small group's interval would set the scale.
        changes: list[Row] = [
            (label, [replace(row[-1], subject="pair")]) for label, row in rows if row[-1].status == "ok"
        ]
        if drawn and changes:
            panels.append(interval_panel(LABELS[subject], changes, (0, "No change")))
    if not panels:
        return list(tables)
    chart = Chart(
        "Who would gain and who would lose",
        "The change in each group's impact ratio if a challenger took the model's place, with its 95% interval. "
        "Small groups are only in the tables.",
        "Right of the dashed line, the group would be closer to the highest group. An interval that crosses the line "
        f"shows no clear change. “Swapped in” would gain {evidence.favourable}, and “swapped out” would lose it.",
        "Look at who is swapped out, even where a ratio rises.",
        panels,
        tables,
    )
    return [chart]
