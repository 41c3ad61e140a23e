"""One construct in full: its figures, bands, differences, groups and screening."""

from collections.abc import Iterator

from empath_audit.analyses.ratings.agreement import METRICS
from empath_audit.analyses.ratings.tables import RatingTables
from empath_audit.metrics.divergence import DIVERGENCES
from empath_audit.prose import plain
from empath_audit.reports.blocks import Block, Chart, Table, grid, listing
from empath_audit.reports.charts.intervals import interval_panel
from empath_audit.reports.evidence import LABELS
from empath_audit.reports.figures import Figures, Row, Wanted
from empath_audit.reports.ratings.charts import band_heatmap, bland_altman
from empath_audit.reports.ratings.constructs import ConstructFigures, versus

_LARGEST = 8  # groups of one attribute
_BY_GROUP = ("weighted_kappa", "mae", "mean_difference", "spread_ratio")
_DIVERGENCE = {
    "corrective": "The model's ratings are spread over the bands more like the reference than people's are.",
    "amplifying": "The model's mix of bands is off to the same side as people's, and further. That shows no cause.",
    "opposing": "The model leans the other way from people. It may be closer to the reference: compare the terms.",
    "model_skew": "The model has a lean that cannot be attributed to people.",
    "inconclusive": "No clear lean. A perfect model, or one that copies people, also gives this.",
}
_TERMS = (
    "How differently people and the model use the bands.",
    "How far the model's use of the bands is from the reference's.",
    "How far people's use of the bands is from the reference's.",
)


def by_group(figures: Figures, wanted: Wanted) -> tuple[list[Row], list[str]]:
    """A group is as large as the rows behind its first figure."""
    return figures.of_large_groups(wanted, _LARGEST, lambda attribute: figures.rows(*wanted[0], attribute))


def detail(own: ConstructFigures, tables: RatingTables) -> Iterator[Block]:
    figures, scale = own.figures, f"{plain(own.construct.low)} to {plain(own.construct.high)}"
    rows = [(figures.get(name, "pair").title, [figures.get(name, who) for who in own.subjects]) for name in METRICS]
    rests_on = "; ".join(f"{versus(who).lower()}, {figures.get('mae', who).n:,}" for who in own.subjects)
    counted = f"Ratings compared: {rests_on}. The model against the reference counts each case once."
    agreement = grid(own.titled("Agreement"), ["Figure", *map(versus, own.subjects)], rows, counted, n=False)
    yield Chart(
        own.titled("Size of the differences"),
        f"A Bland-Altman plot: the difference between two ratings of a case against their mean, on a scale of {scale}. "
        "A larger dot holds more ratings.",
        "The solid line is the steady offset. Most single differences lie between the dashed lines. A cloud that tilts "
        "means that the offset depends on severity.",
        "Ask whether a difference as large as the dashed lines would change what is done for a person.",
        [bland_altman(own, who, tables.differences.filter(construct=own.index, subject=who)) for who in own.of_model],
        [agreement, *_groups(own)],
    )
    divergence = [figures.get(metric, "pair") for metric in DIVERGENCES]
    meanings = (_DIVERGENCE.get(divergence[0].verdict or "", ""), *_TERMS)
    listed = list(zip(divergence, meanings, strict=True))
    if (difference := figures.get("accuracy_difference", "pair")).known:
        listed.append((difference, "At the cut-off. Above 0 favours the model. The divergence sees totals only."))
    terms = listing(own.titled("Divergence over the bands"), listed)
    yield Chart(
        own.titled("Band by band"),
        "How many ratings fell in each band of the scale.",
        "The diagonal from top left to bottom right is agreement. Below it, the case was put in a lower band than the "
        "row's; above it, in a higher one.",
        "Read the cases in the far corners first: they are two or more bands off.",
        [band_heatmap(own, who, tables.bands.filter(construct=own.index, subject=who)) for who in own.of_model],
        [terms] * divergence[0].known,
    )
    yield from _screening(own)


def _groups(own: ConstructFigures) -> Iterator[Table]:
    subject = own.subjects[0]
    rows, cut = by_group(own.figures, [(metric, subject) for metric in _BY_GROUP])
    if rows:
        columns = ["Group", *(figure.title for figure in rows[0][1])]
        yield grid(own.titled(f"{versus(subject)}, by group"), columns, rows, *cut)


def _screening(own: ConstructFigures) -> Iterator[Block]:
    subjects = [subject for subject in ("model", "human") if own.figures.has("tpr", subject)]
    if own.construct.cutoff is None or not subjects:
        return
    rates = {"tpr": "Sensitivity", "tnr": "Specificity"}
    wanted = [(metric, subject) for metric in rates for subject in subjects]
    groups, cut = by_group(own.figures, wanted)
    rows = [("Everyone", [own.figures.get(*which) for which in wanted]), *groups]
    panels = [
        interval_panel(
            title,
            [(name, [f for f in row if f.metric == metric]) for name, row in rows],
        )
        for metric, title in rates.items()
    ]
    columns = ["Group", *(f"{LABELS[subject]}: {rates[metric].lower()}" for metric, subject in wanted)]
    yield Chart(
        own.titled(f"Screening at the cut-off of {plain(own.construct.cutoff)}"),
        "Sensitivity is the share caught of those whose reference is at or above the cut-off. Specificity is the share "
        "cleared of those below it." + "".join(f" {note}" for note in cut),
        "Further right is better. Groups whose intervals overlap may not differ.",
        "If sensitivity is low, for everyone or for one group, do not let a low rating alone end someone's assessment.",
        panels,
        [grid(own.titled("Sensitivity and specificity"), columns, rows, *cut)],
    )
