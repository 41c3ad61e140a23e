"""A challenger's own figures, and who it would swap."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from empath_audit.analyses.challengers.changes import NOT_PAIRED, accuracy_changes, change_in_share, ratio_changes
from empath_audit.analyses.challengers.counting import cells_of
from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.formulas import decider_rates
from empath_audit.metrics.impact import fairness_figures
from empath_audit.metrics.rates import Rate, rates_of
from empath_audit.metrics.reference import Reference, against_reference
from empath_audit.metrics.slices import Cells

#: Every group is set against each that may be the highest, which is too much for a pair of large attributes.
MOST_COMBINATIONS = 64


def challenger_figures(design: Design, table: pl.DataFrame) -> Iterator[FigureSet]:
    """From CHALLENGER_COUNTS alone."""
    singles = [attribute.name for attribute in design.attributes]
    for rows, cells in cells_of(table):
        subject, attribute = rows["subject"][0], cells.groups.attribute
        named = next(iter(rows.filter("is_reference")["group"]), None)
        reference = Reference(named, "No group can be the reference.") if attribute in singles else None
        yield from _own(design, subject, cells, reference)
        yield from _swaps(design, subject, cells)
        if design.has_outcome:
            yield from accuracy_changes(design, subject, cells, selective=rows["selective"][0])
        if attribute and design.favourables and (attribute in singles or len(cells.groups) <= MOST_COMBINATIONS):
            yield from ratio_changes(design, subject, cells)


def _own(design: Design, subject: str, cells: Cells, reference: Reference | None) -> Iterator[FigureSet]:
    """On all the cases that it decided, as if it were the model."""
    outcome = cells["outcome"] if design.has_outcome else None
    wanted = decider_rates(cells["challenger"], outcome, design.positive, design.favourables)
    rates = rates_of(design, cells, wanted)
    yield from (rate.figure(metric, subject) for metric, rate in rates.items())
    if cells.groups.attribute:
        yield from fairness_figures(design, subject, rates)
    if reference and design.favourables:
        yield from against_reference(subject, rates["favourable_rate"], reference, design.min_group)


def _swaps(design: Design, subject: str, cells: Cells) -> Iterator[FigureSet]:
    model, challenger, outcome = cells["model"], cells["challenger"], cells["outcome"]
    both = (model >= 0) & (challenger >= 0)
    yield Rate.of(cells, (both, model >= 0)).figure("scored_share", subject, "The model decided no case.")
    yield Rate.of(cells, (model != challenger, both)).figure("swapped_share", subject, NOT_PAIRED)
    if not design.favourables:
        return
    old, new = np.isin(model, design.favourables), np.isin(challenger, design.favourables)
    yield change_in_share("favourable_rate_change", subject, cells, (new, old), both, NOT_PAIRED)
    for way, swapped in (("in", new & ~old), ("out", old & ~new)):
        yield Rate.of(cells, (swapped, both)).figure(f"swapped_{way}_share", subject, NOT_PAIRED)
        if design.has_outcome and cells.groups.attribute is None:
            right = Rate.of(cells, (challenger == outcome, both & swapped & (outcome >= 0)))
            yield right.figure(f"swapped_{way}_accuracy", subject, f"No case that is swapped {way} has an outcome.")
