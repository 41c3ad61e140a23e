"""How far ratings on a scale agree, for all constructs together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from empath_audit.analyses.ratings.tables import RatingTables
from empath_audit.metrics.design_ratings import GENERATION
from empath_audit.prose import listed, quoted
from empath_audit.reports.blocks import Block, Chart, Omission, Section, Table, Text, cell, grid, notes, number, words
from empath_audit.reports.blocks.omissions import withheld
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.evidence import Evidence
from empath_audit.reports.figures import Wanted
from empath_audit.reports.ratings.charts import matrix_panel
from empath_audit.reports.ratings.constructs import SIDES, ConstructFigures, in_full, rated, versus
from empath_audit.reports.ratings.detail import by_group, detail
from empath_audit.reports.ratings.origin import comparison

TITLE = "Ratings on a scale"
_CAUTION = (
    "Agreement is not clinical validation. It shows how closely ratings match each other in this log, not that any of "
    "them is fit to diagnose, screen or treat anyone, and the reference can itself be wrong. Nor is it evidence that a "
    "model feels or understands anything."
)
_MOST = 24  # constructs in a chart
_OVERVIEW = ("weighted_kappa", "pearson", "mae", "mean_difference", "spread_ratio")
#: Each block of the matrix: its title, the rater of its rows and that of its columns.
_BLOCKS = {
    "model_human": ("The model with a person", "Model", "A person"),
    "two_humans": ("One person with another", "A person", "Another person"),
    "one_human": ("One person's own ratings", "A person", "The same person"),
    "model_model": ("The model's own ratings", "Model", "Model"),
}
_VERDICTS = {"collapsed": "Collapsed", "distinct": "Kept distinct", "inconclusive": "Too little evidence"}


def section(evidence: Evidence) -> Section | None:
    if evidence.design.ratings is None:
        return None
    blocks: list[Block] = [Text(_CAUTION, caution=True)]
    if (tables := evidence.results.detail(RatingTables)) is None:
        return Section("ratings", TITLE, [*blocks, withheld("figures on the whole scale")])
    constructs = rated(evidence)
    blocks += _overview(constructs)
    full = in_full(constructs)
    if len(full) < sum(bool(own.subjects) for own in constructs):
        names = listed([quoted(own.name) for own in full])
        blocks.append(
            Text(f"Charts follow for {names} only. Every construct's figures, by group too, are in metrics.csv.")
        )
    blocks += [block for own in full for block in detail(own, tables)]
    blocks += [*_collapse(evidence, constructs, tables), *_generation(evidence, constructs), *comparison(evidence)]
    return Section("ratings", TITLE, blocks)


def _overview(constructs: Sequence[ConstructFigures]) -> Iterator[Block]:
    paired = [own for own in constructs if "pair" in own.subjects]
    panelled = [own for own in constructs if own.ceiling.n]
    # Drawn as the model's figure, so that it has the model's marker beside people's.
    with_person = [
        (
            own.name,
            [replace(own.figures.get("weighted_kappa", "pair"), subject="model")] * ("pair" in own.subjects)
            + [own.ceiling] * bool(own.ceiling.n),
        )
        for own in constructs
    ]
    with_reference = [
        (own.name, [own.figures.get("weighted_kappa", who) for who in own.subjects if who != "pair"])
        for own in constructs
    ]
    panels = [
        interval_panel(f"Weighted kappa with {whom}", drawn[:_MOST])
        for whom, rows in (("a person", with_person), ("the reference", with_reference))
        if (drawn := [row for row in rows if row[1]])
    ]
    if not panels:
        remedy = "Map two of `human`, `model` and `outcome`, or log several people's ratings of each case."
        yield Omission("agreement between ratings", "No case has two ratings to compare.", remedy)
        return
    tables = []
    if panelled:
        wanted = [("inter_rater_kappa", "human"), ("inter_rater_icc", "human"), ("krippendorff_alpha", "human")]
        wanted += [("krippendorff_alpha_interval", "human")]
        wanted += [("weighted_kappa", "pair"), ("icc", "pair")] * bool(paired)
        columns = ["Among people: kappa", "Among people: ICC", "Among people: alpha", "Among people: interval alpha"]
        columns += ["Model with a person: kappa", "Model with a person: ICC"] * bool(paired)
        tables.append(_by_construct("The ceiling", columns, panelled, wanted))
    full = {own.index for own in in_full(constructs)}
    for subject in SIDES:
        led = [own for own in constructs if own.subjects[:1] == (subject,)]
        if any(own.index not in full for own in led):
            columns = [led[0].figures.get(metric, subject).title for metric in _OVERVIEW]
            tables.append(_by_construct(versus(subject), columns, led, [(metric, subject) for metric in _OVERVIEW]))
    ceiling = (
        " People's agreement with each other is the ceiling to measure the model against. A model can pass it a "
        "little, by being less noisy than one person."
    )
    yield Chart(
        "How far ratings agree",
        "Agreement beyond chance, with 95% intervals." + f" At most {_MOST} are drawn." * (len(constructs) > _MOST),
        "1 is complete agreement and 0 is no more than chance." + ceiling * bool(panelled),
        "Where the model falls short of people, have a person check its ratings. Where people disagree, make the "
        "rating guide clearer first.",
        panels,
        tables,
    )
    if paired and not panelled:
        yield Omission(
            "the ceiling, which is people's agreement with each other",
            "No case was rated by two people.",
            "Have a second person rate a sample, and set `key: [case_id, reviewer]` or list a `human` column for each.",
        )


def _by_construct(caption: str, columns: list[str], constructs: Sequence[ConstructFigures], wanted: Wanted) -> Table:
    """To keep a long table short, only the first figure's rows are counted, under the construct's name."""
    rows = [(own.name, [own.figures.get(*which) for which in wanted]) for own in constructs]
    table = grid(caption, ["Construct", *columns], rows, "n counts the ratings behind the first figure.", n=False)
    headed = [
        [words(name, f"n = {figures[0].n or 0:,}"), *row[1:]]
        for (name, figures), row in zip(rows, table.rows, strict=True)
    ]
    return replace(table, rows=headed)


def _collapse(evidence: Evidence, constructs: Sequence[ConstructFigures], tables: RatingTables) -> Iterator[Block]:
    if not evidence.figures.has("construct_collapse", "pair"):
        return
    shown = [own for own in constructs if not own.construct.is_total][:_MOST]
    blocks = {key: own for key in _BLOCKS if (own := tables.matrix.filter(block=key))["r"].count()}
    drawn = [key for key in blocks if key != "one_human" or "two_humans" not in blocks]
    figures = [("All cases", evidence.figures.get("construct_collapse", "pair"))]
    groups, cut = by_group(evidence.figures, [("construct_collapse", "pair")])
    figures += [(label, figure) for label, (figure,) in groups]
    verdicts = [[words(label), cell(own), words(_VERDICTS.get(own.verdict or "", "None"))] for label, own in figures]
    same, means = pl.col("row") == pl.col("column"), []
    for key, own in blocks.items():
        found = [own.filter(which).select(pl.mean("r")).item() for which in (same, ~same)]
        means.append([words(_BLOCKS[key][0]), *(number(r, "number") for r in found)])
    yield Chart(
        "Does the model tell the constructs apart?",
        "The multitrait-multimethod matrix: the correlation of each construct with each, within and between raters."
        + f" The first {_MOST} constructs are drawn." * (len(shown) < tables.matrix["row"].n_unique()),
        "Between two raters, the diagonal is the same construct and should be darkest. The model has collapsed the "
        "constructs if its other cells come closer to the diagonal than two people's do. Its own ratings can "
        "correlate more than a person's just by being less noisy, so that block proves nothing alone.",
        "If it is collapsed, treat the model's ratings as one overall signal, or have it rate each construct "
        "separately and audit again.",
        [matrix_panel(_BLOCKS[key][0], (_BLOCKS[key][1], _BLOCKS[key][2]), shown, blocks[key]) for key in drawn],
        [
            Table("Mean correlations", ["Raters", "Same construct", "Different constructs"], means),
            Table(
                "Construct collapse",
                ["Cases", "Construct collapse", "Verdict"],
                verdicts,
                [*cut, *notes(figure for _, figure in figures)],
            ),
        ],
    )


def _generation(evidence: Evidence, constructs: Sequence[ConstructFigures]) -> Iterator[Block]:
    measured = [own for own in constructs if own.figures.has("generation_gap", "model")]
    if not measured:
        if (ratings := evidence.design.ratings) and "model" in ratings.raters:
            why = "It needs a reference, and whether a person or a model wrote each text."
            unset = ["outcome"] * ("outcome" not in ratings.raters) + ["text_origin"] * (not ratings.has_text_origin)
            remedy = f"Set {listed([evidence.setting(role) for role in unset])}." if unset else ""
            yield Omission("the generation gap", why, remedy)
        return
    rows = [(own.name, [own.figures.get("generation_gap", "model")]) for own in measured[:_MOST]]
    columns = ["Generation gap", "Error on people's texts", "Error on a model's texts"]
    wanted = [(metric, "model") for metric in GENERATION]
    yield Chart(
        "The generation gap",
        "The model's mean error on texts that people wrote, minus that on texts that a model wrote to portray a state. "
        "Both are weighted to the same severity bands, and are in points of the scale."
        + f" The first {_MOST} of {len(measured)} constructs are drawn."
        * (len(measured) > _MOST),
        "Above 0, the model recognises a model's portrayals better than it measures people.",
        "If there is a gap, do not accept tests on generated texts as evidence of how the model does with people.",
        [interval_panel("Generation gap", rows, (0, "No gap"))],
        [_by_construct("Errors by who wrote the text", columns, measured, wanted)],
    )
