"""The judge's figure, the corrected one, and what the labels were worth."""

from collections.abc import Sequence

from empath_audit.prose import capital
from empath_audit.reports.blocks import Block, Cell, Omission, Section, Table, Text, cell, notes, number, words
from empath_audit.reports.blocks.omissions import withheld
from empath_audit.reports.corrected.findings import SECTION
from empath_audit.reports.corrected.measures import Measure, measures
from empath_audit.reports.evidence import Evidence

_TITLE, _WHAT = "The true rate, from a few labels", "the corrected rate or mean"
_MOST_GROUPS = 12
_HOW = {
    "random": "The settings say that the labelled cases were drawn at random. The judge's errors on them correct its "
    "figure for all cases, and it counts only as far as it predicts the labels.",
    "by_model": "The settings say that the labelled cases were drawn at random within each of the judge's decisions. "
    "Each decision's labels are weighted by its share of all cases.",
}
_HOLDS = "This takes the labels to be right. It fails if they were picked by hand, or were used to tune the judge."

#: A heading, and the attribute and group, if any.
Line = tuple[str, Measure, str | None, str | None]


def section(evidence: Evidence) -> Section | None:
    if not (labelled := evidence.design.labelled):
        return None
    if not (every := measures(evidence)):
        lacks = "No class is named as the one to count.", "Set `positive`."
        why = ("No construct has both a model's rating and labels.",) if evidence.design.ratings else lacks
        return Section(SECTION, _TITLE, [Omission(_WHAT, *why)])
    if evidence.content.protected:
        return Section(SECTION, _TITLE, [withheld(_WHAT)])
    blocks: list[Block] = [Text(f"{_HOW[labelled]} {_HOLDS}"), overall(evidence), _worth(every)]
    for attribute in evidence.attributes:
        groups, cut = every[0].figures.shown(attribute, _MOST_GROUPS)
        lines: list[Line] = [
            (f"{capital(own.name)}: {group}" if every[1:] else group, own, attribute, group)
            for own in every
            for group in groups
        ]
        blocks.append(_table(evidence, f"By {attribute}, each group from its own labels", lines, cut))
    return Section(SECTION, _TITLE, blocks)


def overall(evidence: Evidence, most: int | None = None) -> Table:
    every = measures(evidence)
    lines: list[Line] = [(capital(own.name), own, None, None) for own in every[:most]]
    more = [f"The appendix has {len(every) - len(lines):,} more."] * (len(every) > len(lines))
    return _table(evidence, "The judge's figure, corrected", lines, more)


def _table(evidence: Evidence, caption: str, lines: Sequence[Line], remarks: Sequence[str]) -> Table:
    columns = {"corrected": "Corrected", "judge_bias": "The judge's bias"}
    columns |= {} if evidence.design.by_model else {"labels_only": "Labels alone"}
    figures = [[own.get(metric, *place) for metric in columns] for _, own, *place in lines]
    rows = [
        [words(heading), _reported(own, *place), cell(first), *(cell(other, n=False) for other in others)]
        for (heading, own, *place), (first, *others) in zip(lines, figures, strict=True)
    ]
    said = ["n counts the labels.", *remarks, *notes(row[0] for row in figures)]
    return Table(caption, ["Of", "The judge reports", *columns.values()], rows, said)


def _reported(own: Measure, attribute: str | None, group: str | None) -> Cell:
    corrected = own.get("corrected", attribute, group)
    return number(own.reported(attribute, group), corrected.unit) if corrected.known else Cell("")


def _worth(every: Sequence[Measure]) -> Table:
    leading = [own for own in every if own.leads]
    metrics = ["labels_saved", "labels_needed"]
    metrics += ["judge_bias_change"] * any(own.figures.has("judge_bias_change", "pair") for own in leading)
    figures = [[own.get(metric) for metric in metrics] for own in leading]
    rows = [
        [words(capital(own.name)), *(cell(figure, n=False) for figure in row)]
        for own, row in zip(leading, figures, strict=True)
    ]
    said = [f"{figure.title}: {figure.reading}" for figure in figures[0]]
    said += notes(figure for row in figures for figure in row)
    return Table("Precision and drift", ["Of", *(figure.title for figure in figures[0])], rows, said)
