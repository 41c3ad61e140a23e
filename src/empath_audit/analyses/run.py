"""Runs every analysis, in two steps: only counting needs the warehouse. The same counts always give the same bits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import polars as pl

from empath_audit.analyses.limits.book import LimitBook
from empath_audit.analyses.limits.verdicts import with_verdicts
from empath_audit.analyses.registry import ANALYSES, DEFINITIONS
from empath_audit.analyses.reweighting import reweighted, sample_design, samples_of, stored_as, why_unusable
from empath_audit.analyses.seam import Breakdown, Counting, Derived, SharedCounts
from empath_audit.metrics.caveats import caveats
from empath_audit.metrics.counts import Counts
from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet, to_frame
from empath_audit.metrics.results import DECISION_TABLE, Results
from empath_audit.metrics.selection import observe
from empath_audit.metrics.slices import all_groups
from empath_audit.warehouse.counts.tables import count
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.labels import label_shares, only_labelled
from empath_audit.warehouse.window.ratings import Screen


def prepare(warehouse: Warehouse, *, staged: bool = False) -> None:
    """Call it after loading, and after consent has been enforced."""
    for analysis in ANALYSES:
        if analysis.prepare:
            analysis.prepare(warehouse, staged)


def count_each(window: Counting, without: Sequence[str] = ()) -> dict[str, Any]:
    """The own counts of each analysis that has any, by its name."""
    chosen = [own for own in ANALYSES if own.name not in without]
    counted = {own.name: own.count(window) for own in chosen if own.count and own.runs_on(window.design)}
    return {name: own for name, own in counted.items() if own is not None}


def count_samples(window: Counting) -> tuple[Counts, dict[str, Any]]:
    """The shared counts with those of the labelled samples, and each sample's own counts, for `analyse`."""
    con, counts = window.con, window.counts
    if not (wanted := samples_of(window.design)):
        return counts, {}
    design = sample_design(window.design, counts, all_groups(window.design, counts.decisions.cells))
    samples, unusable, own = {}, {}, {}
    for name, labels in wanted.items():
        if why := why_unusable(design, labels, label_shares(con, labels)):
            unusable[name] = why
            continue
        with only_labelled(con, labels):
            samples[name] = count(con, design)
            own[stored_as(name)] = count_each(replace(window, design=design, counts=samples[name]))
    return replace(counts, samples=samples, unusable=unusable), own


def analyse(
    design: Design, counts: Counts, own: Mapping[str, Any] | None = None, screens: Sequence[Screen] = ()
) -> Results:
    """Every figure that the design allows. `own` comes from `count_each`."""
    selection = observe(design, counts.decisions, counts.funnel).selection
    shared = SharedCounts(design, counts, all_groups(design, counts.decisions.cells), selective=selection is not None)
    by_name = dict(_derived(shared, own or {}))
    derived = by_name.values()
    samples = {
        name: analyse(sample_design(design, counts, shared.slicings), sample, (own or {}).get(stored_as(name)))
        for name, sample in counts.samples.items()
    }
    whole = tabulate(shared, [*shared_figures(shared), *(figure for part in derived for figure in part.figures)])
    screened = [replace(s, counts=counts) if samples_of(design) and s.design == design else s for s in screens]
    tables = [
        reweighted(design, whole, {name: sample.figures for name, sample in samples.items()}, counts.unusable),
        *(analyse(s.design, s.counts).figures.with_columns(construct=pl.lit(s.construct)) for s in screened),
        *(construct_table(design, *construct) for part in derived for construct in part.by_construct),
    ]
    return Results(
        figures=with_verdicts(pl.concat(tables), LimitBook.of_design(design)),
        judgements=counts.judgements,
        cases=counts.cases,
        decision_table=_decision_table(design, counts),
        selection=selection,
        caveats=(*(said for part in derived for said in part.caveats), *caveats(design, counts, selection)),
        inconsistent_cases=counts.inconsistent_cases,
        few_reviewers=counts.reviewers > 0 and "reviewer" not in counts.decisions.profiles,
        details=tuple(part.detail for part in derived if part.detail is not None),
        own_counts={name: part.counts for name, part in by_name.items() if part.counts is not None}
        | {stored_as(name, of): table for name, sample in samples.items() for of, table in sample.own_counts.items()},
        doubts=tuple(doubt for part in derived for doubt in part.doubts),
    )


def _derived(shared: SharedCounts, counted: Mapping[str, Any]) -> Iterator[tuple[str, Derived]]:
    for analysis in ANALYSES:
        own = counted.get(analysis.name)
        if analysis.runs_on(shared.design) and (own is not None or analysis.count is None):
            yield analysis.name, analysis.derive(shared, own) if analysis.derive else Derived(detail=own)


def shared_figures(shared: SharedCounts) -> Iterator[FigureSet]:
    """One breakdown at a time, since the rates of clustered rows are large."""
    steps = [analysis.figures for analysis in ANALYSES if analysis.figures and analysis.runs_on(shared.design)]
    for cells in shared.cells:
        breakdown = Breakdown(shared, cells)
        yield from (figure for step in steps for figure in step(breakdown))


def tabulate(shared: SharedCounts, figures: Iterable[FigureSet]) -> pl.DataFrame:
    """With the verdicts on ratios and gaps, and undefined where they would only reflect which outcomes can be seen."""
    design = shared.design
    observation = observe(design, shared.counts.decisions, shared.counts.funnel)

    book = LimitBook.of_design(design)
    judged = (book.screened(observation.screen(figure, DEFINITIONS[figure.metric])) for figure in figures)
    return to_frame(judged, DEFINITIONS, min_group=design.min_group, selective=shared.selective)


def construct_table(design: Design, construct: str | None, figures: Iterable[FigureSet]) -> pl.DataFrame:
    table = to_frame(figures, DEFINITIONS, min_group=design.min_group, selective=False)
    return table.with_columns(construct=pl.lit(construct, pl.String))


def _decision_table(design: Design, counts: Counts) -> pl.DataFrame:
    if not {"human", "model"} <= set(design.deciders) or design.weighted or design.reweights("human"):
        return DECISION_TABLE.to_frame()
    totals = counts.decisions.cells.filter(slicing=0).group_by("human", "model").agg(pl.sum("n"))
    n = {(human, model): total for human, model, total in totals.iter_rows()}
    pairs = product(enumerate(design.classes), repeat=2)
    rows = [(human, model, n.get((h, m), 0)) for (h, human), (m, model) in pairs]
    return pl.DataFrame(rows, DECISION_TABLE, orient="row")
