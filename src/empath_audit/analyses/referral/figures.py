"""How many cases no person saw, and what review did to the others."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from empath_audit.analyses.seam import Breakdown
from empath_audit.metrics.agreement import mean_lead, paired
from empath_audit.metrics.counts import AUTOMATIC, WEIGHT_SUMS, Tally
from empath_audit.metrics.design import FINAL, Design
from empath_audit.metrics.figures import FigureSet
from empath_audit.metrics.gaps import gap
from empath_audit.metrics.rates import NO_PAIRED_ROWS, Rate
from empath_audit.metrics.slices import Cells

#: The values of a case's `route`.
SEEN, UNSEEN, REFUSED_UNSEEN = range(3)
_NO_CASES = "There are no cases."


def figures(by: Breakdown) -> Iterator[FigureSet]:
    design, cells = by.design, by.cells
    if not design.automatic:
        return
    yield from shares(design, _by_route(by))
    for subject in ("human", "model") if design.favourables else ():
        rate = Rate.of(cells, (np.isin(cells[subject], design.favourables), paired(cells)))
        yield rate.figure("referred_favourable_rate", subject, NO_PAIRED_ROWS)
    if design.has_outcome and not (design.cases_repeat or design.stages):
        human, model, outcome = cells["human"], cells["model"], cells["outcome"]
        gain = (human >= 0) * ((human == outcome).astype(np.int64) - (model == outcome))
        known = (model >= 0) & (outcome >= 0)
        yield mean_lead("review_effect", cells, gain * known, known, "No row has a model decision and an outcome.")


def shares(design: Design, cases: Cells) -> Iterator[FigureSet]:
    """From cases by `route`. No reviewer has a part in these, so they are not clustered."""
    route = cases["route"]
    yield Rate.of(cases, (route > SEEN, route >= 0)).figure("automatic_share", FINAL, _NO_CASES)
    if design.favourables:
        refused = Rate.of(cases, (route == REFUSED_UNSEEN, route >= 0))
        yield refused.figure("unreviewed_unfavourable_share", FINAL, _NO_CASES)
        if cases.groups.attribute:
            yield gap("unreviewed_unfavourable_gap", FINAL, refused, design.min_group)


def _by_route(by: Breakdown) -> Cells:
    """An automatic case has one row that says so, but a referred one may have many: those are the rest of the cases."""
    rows, cases, size = by.cells, by.decisions("model")[0], len(by.groups)
    unseen, refused = rows["human"] == AUTOMATIC, np.isin(rows["model"], by.design.unfavourables)
    table = {"key": np.repeat(by.groups.keys, 3), "route": np.tile([SEEN, UNSEEN, REFUSED_UNSEEN], size)}
    for name in ("n", *WEIGHT_SUMS) if rows.weighted else ("n",):
        whole = np.bincount(cases.group, getattr(cases, name), size)
        parts = [np.bincount(rows.group, getattr(rows, name) * (unseen & own), size) for own in (~refused, refused)]
        table[name] = np.column_stack([np.maximum(whole - parts[0] - parts[1], 0), *parts]).ravel()
    cells = pl.DataFrame(table).filter(pl.col("n") > 0).with_columns(slicing=by.groups.slicing)
    return Cells(by.groups, Tally(("route",), cells))
