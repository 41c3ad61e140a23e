"""Counts of ratings in, figures out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import polars as pl

from empath_audit.analyses.ratings.agreement import COMPARISONS, CONFLICT, PairedRatings
from empath_audit.analyses.ratings.ceiling import RaterPanel
from empath_audit.analyses.ratings.collapse import Sheets
from empath_audit.analyses.ratings.counting import RatingCounts
from empath_audit.analyses.ratings.generation import generation_figures
from empath_audit.analyses.ratings.sample import numbered
from empath_audit.analyses.ratings.tables import BANDS, DIFFERENCES, MATRIX, RatingTables, band_table, difference_table
from empath_audit.analyses.seam import Derived
from empath_audit.metrics.counts import slicings, strides
from empath_audit.metrics.design import Design
from empath_audit.metrics.divergence import divergence_figures
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.slices import Cells, Groups, all_groups

_ROWS_FOR_TWO_THREADS = 2_000_000
_OVER_BANDS = "Over severity bands."
_THESE_RATERS = "The interval holds for other cases rated by these same people."
_AMONG_PEOPLE = "Among the human raters, since there is no reference."
_WITHOUT_REFERENCE = {"inter_rater_kappa": "weighted_kappa", "inter_rater_icc": "icc"}


def analyse_ratings(design: Design, counts: RatingCounts) -> Derived:
    ratings, every = design.ratings, _groups(design, counts)
    assert ratings
    singles = every[: 1 + len(design.attributes)]
    by_construct, bands, differences = [], [BANDS.to_frame()], [DIFFERENCES.to_frame()]
    for index, construct in enumerate(ratings.constructs):
        judgements, cases = (table.filter(construct=index) for table in (counts.judgements, counts.cases))
        repeats, many = index in counts.repeated, index in counts.many_reviewers
        note = _THESE_RATERS if design.has_reviewer and not many else None
        figures: list[FigureSet] = []
        raters = ratings.raters_of(construct)
        for subject, sides in COMPARISONS.items():
            if not set(sides) <= raters:
                continue
            table = cases if subject == "model" else judgements.drop_nulls(sides)
            kinds = [] if subject == "model" else ["case"] * repeats + ["reviewer"] * many
            comparison = PairedRatings(subject, construct, table, {kind: numbered(table[kind]) for kind in kinds})
            remark = note if subject != "model" else CONFLICT if index in counts.conflicting else None
            figures += _side_by_side(partial(comparison.figures, note=remark), every, table.height)
            for tables, counted in ((bands, band_table), (differences, difference_table)):
                own = counted(construct, *comparison.pairs())
                tables.append(
                    own.select(pl.lit(index, pl.Int64).alias("construct"), pl.lit(subject).alias("subject"), "*")
                )
        if repeats and judgements.height:
            panel = RaterPanel(judgements, many_reviewers=many)
            figures += _ceiling(raters, _side_by_side(partial(panel.figures, note=note), singles, judgements.height))
        if ratings.has_text_origin and {"model", "outcome"} <= raters:
            figures += [f for groups in singles for f in generation_figures(construct, cases, groups)]
        for groups in singles if index in counts.bands else ():
            figures += _divergences(Cells(groups, counts.bands[index]), len(construct.band_starts) + 1)
        by_construct.append((construct.name, figures))
    matrix = MATRIX.to_frame()
    if counts.sheets is not None and counts.sheets.height:
        sheets = Sheets(ratings, counts.sheets, design.min_group)
        collapse = _side_by_side(lambda groups: [sheets.figure(groups)], singles, counts.sheets.height)
        by_construct.append((None, collapse))
        matrix = pl.DataFrame(list(sheets.matrix()), MATRIX, orient="row").fill_nan(None)
    conflicting = tuple(ratings.constructs[index].name for index in counts.conflicting)
    detail = RatingTables(pl.concat(bands), pl.concat(differences), matrix, conflicting)
    return Derived(detail=detail, by_construct=by_construct)


def _side_by_side(
    figures: Callable[[Groups], Iterable[FigureSet]], every: Sequence[Groups], rows: int
) -> list[FigureSet]:
    """In order. NumPy lets threads run at once, but each holds arrays of all the rows."""
    with ThreadPoolExecutor(2 if rows <= _ROWS_FOR_TWO_THREADS else 1) as pool:
        return [figure for own in pool.map(lambda groups: list(figures(groups)), every) for figure in own]


def _groups(design: Design, counts: RatingCounts) -> list[Groups]:
    keys = [
        table.select(
            slicing=pl.lit(index),
            key=sum(
                (pl.col(name).cast(pl.Int64) * by for name, by in strides(design, own).items()), pl.lit(0, pl.Int64)
            ),
        ).unique()
        for index, own in enumerate(slicings(design))
        for table in (counts.judgements, counts.cases)
    ]
    return [groups for groups in all_groups(design, pl.concat(keys)) if len(groups)]


def _ceiling(raters: set[str], among_people: Iterable[FigureSet]) -> Iterator[FigureSet]:
    for figure in among_people:
        yield figure
        if "outcome" not in raters and figure.metric in _WITHOUT_REFERENCE:
            yield replace(figure, metric=_WITHOUT_REFERENCE[figure.metric], note=_AMONG_PEOPLE)


def _divergences(cells: Cells, bands: int) -> Iterator[FigureSet]:
    for figure in divergence_figures(cells, bands):
        yield replace(figure, note=[f"{_OVER_BANDS} {note or ''}".strip() for note in figure.note or ()])
