"""The challenger minus the model, on the cases that both decided."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from empath_audit.analyses.challengers.counting import YOUNG
from empath_audit.metrics.design import Design
from empath_audit.metrics.figures import FigureSet, choose
from empath_audit.metrics.rates import Rate
from empath_audit.metrics.slices import Cells
from empath_audit.stats.arrays import Ints, Mask, ratio
from empath_audit.stats.clustering import Precision
from empath_audit.stats.paired import PairedCounts, impact_ratio_changes, lowest_ratio_change, share_change

NOT_PAIRED = "No case has a decision by both the model and the challenger."
SELECTIVE = (
    "Having an outcome depends on a decision, so the cases that have one cannot show which model is right more often."
)
_NO_OUTCOME = "No case has both decisions and an outcome."
_TIED = "Too many cases share a score, so no cut gives the model's rate."
#: How far from the model's rate the closest cut may be.
_SAME_RATE = 0.01

#: The cells with an event under the challenger, and under the model.
Events = tuple[Mask, Mask]


def paired(cells: Cells, events: Events, used: Mask) -> tuple[PairedCounts, Precision]:
    """A weighted sample counts for the least that it is worth for any of the four kinds of case."""
    new, old = events
    kinds = [Rate.of(cells, (kind, used)) for kind in (new & old, new & ~old, old & ~new, ~new & ~old)]
    rows = kinds[0].precision
    if not cells.weighted:
        return PairedCounts(kinds[0].events, kinds[1].events, kinds[2].events, rows.n), rows
    size = np.min([kind.precision.unclustered for kind in kinds], axis=0)
    both, only_new, only_old = (np.nan_to_num(kind.value) * size for kind in kinds[:3])
    return PairedCounts(both, only_new, only_old, size), replace(rows, size=size)


def change_in_share(metric: str, subject: str, cells: Cells, events: Events, used: Mask, why: str) -> FigureSet:
    counts, rows = paired(cells, events, used)
    change = share_change(counts.only_new, counts.only_old, counts.n)
    return FigureSet.of(metric, subject, cells.groups, change.value, (change.low, change.high), rows, why)


def accuracy_changes(design: Design, subject: str, cells: Cells, *, selective: bool) -> Iterator[FigureSet]:
    """Where outcomes are selective, only the limits that hold whatever the others are."""
    model, challenger, outcome = cells["model"], cells["challenger"], cells["outcome"]
    both, known = (model >= 0) & (challenger >= 0), outcome >= 0
    new, old = challenger == outcome, model == outcome
    change = change_in_share("accuracy_change", subject, cells, (new, old), both & known, _NO_OUTCOME)
    yield change.undefined(SELECTIVE) if selective else change
    if selective and not design.unripe:
        open_, mature = ~known & (model != challenger), both & (outcome != YOUNG)
        yield change_in_share("accuracy_change_min", subject, cells, (new, old | open_), mature, NOT_PAIRED)
        yield change_in_share("accuracy_change_max", subject, cells, (new | open_, old), mature, NOT_PAIRED)


def favoured(design: Design, cells: Cells, variable: str = "challenger") -> tuple[PairedCounts, Precision, Ints]:
    """Favourable decisions by this variable and by the model, and the groups that may be the highest."""
    new, old = (np.isin(cells[name], design.favourables) for name in (variable, "model"))
    counts, rows = paired(cells, (new, old), (cells["model"] >= 0) & (cells[variable] >= 0))
    return counts, rows, np.flatnonzero(cells.groups.known & (counts.n >= max(design.min_group, 1)))


def ratio_changes(design: Design, subject: str, cells: Cells) -> Iterator[FigureSet]:
    yield from _ratio_changes("impact_ratio_change", design, subject, cells, "challenger")
    if (used := (cells["at_same_rate"] >= 0) & (cells["model"] >= 0)).any():
        more = np.sign(cells["at_same_rate"] - cells["model"])
        apart = abs(float(ratio((cells.weight * more)[used].sum(), cells.weight[used].sum())))
        for figure in _ratio_changes("impact_ratio_change_at_same_rate", design, subject, cells, "at_same_rate"):
            yield figure.undefined(_TIED) if apart > _SAME_RATE else figure


def _ratio_changes(metric: str, design: Design, subject: str, cells: Cells, variable: str) -> Iterator[FigureSet]:
    counts, rows, groups = favoured(design, cells, variable)
    few = f"Fewer than two known groups have at least {max(design.min_group, 1)} cases that both decided."
    why = few if len(groups) < 2 else "One of the two favours nobody in the groups that are large enough to compare."
    size = None if rows.size is None else rows.size[groups].sum(keepdims=True)
    whole = lowest_ratio_change(counts, groups)
    yield FigureSet.single(metric, subject, cells.groups.attribute, whole, rows.n[groups].sum(), why, n_effective=size)
    change = impact_ratio_changes(counts, groups)
    reasons = choose((rows.n == 0, NOT_PAIRED), otherwise=why)
    yield FigureSet.of(metric, subject, cells.groups, change.value, (change.low, change.high), rows, reasons)
