"""People against the model, from banded counts: who leads, and the figures that need a whole table of decisions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from empath_audit.analyses.oversight import agreement, empathy
from empath_audit.bundles.public.bands import OF_LEAD, TOO_SMALL, RoundingBands
from empath_audit.bundles.public.comparisons import gap
from empath_audit.bundles.public.rates import BandedRate, told
from empath_audit.metrics import formulas
from empath_audit.metrics.counts import Tally
from empath_audit.metrics.divergence import DIVERGENCES, divergence_figures
from empath_audit.metrics.figures import FigureSet, choose
from empath_audit.metrics.slices import Cells, Groups
from empath_audit.stats.arrays import Floats, Mask, Numbers, ratio
from empath_audit.stats.clustering import Precision
from empath_audit.stats.intervals import ALPHA, rate_interval
from empath_audit.stats.pairs import Bounded, difference_bounds

#: By the `metric` of its rows in counts.csv: what a table is split by, and the figures that follow from it.
JOINT = {
    "kappa": (("human", "model"), ("kappa",)),
    "error_consistency": (("human", "model", "outcome"), ("error_consistency", *DIVERGENCES)),
}


def part_name(variables: Sequence[str], cell: Sequence[int]) -> str:
    """Such as `human=0 model=1`, with each class as its place among the manifest's `classes`."""
    return " ".join(f"{name}={index}" for name, index in zip(variables, cell, strict=True))


def lead(metric: str, rows: pl.DataFrame) -> FigureSet:
    """By group. Its interval is Newcombe's for two shares of the same rows, at the far ends of their bands."""
    first = rows.filter(part=OF_LEAD[0])
    ahead, behind, level = (RoundingBands.of(rows.filter(part=part)) for part in OF_LEAD)
    effect = first["design_effect"].to_numpy()

    def at(won: Floats, lost: Floats, rest: Floats) -> tuple[Floats, Floats, Floats]:
        n = won + lost + rest
        size = n / np.nan_to_num(effect, nan=1)
        shares = [Bounded(own / n, *rate_interval(own / n, size)) for own in (won, lost)]
        correlation = -np.sqrt(ratio(won * lost, (n - won) * (n - lost), 0))
        return (won - lost) / n, *difference_bounds(shares[0], shares[1], correlation)

    down = np.min([at(ahead.least, behind.most, rest) for rest in (level.least, level.most)], axis=0)
    up = np.max([at(ahead.most, behind.least, rest) for rest in (level.least, level.most)], axis=0)
    n, fewest = ahead.middle + behind.middle + level.middle, ahead.least + behind.least + level.least
    is_bound = ahead.redacted | behind.redacted | level.redacted
    value, notes = told((ahead.middle - behind.middle) / n, (down[0], up[0]), is_bound, 0)
    return FigureSet(
        metric,
        "pair",
        first["attribute"][0],
        tuple(first["group"]),
        np.where(fewest > 0, value, np.nan),
        np.maximum(down[1], -1),
        np.minimum(up[2], 1),
        n.astype(np.int64),
        TOO_SMALL,
        note=notes,
        n_effective=n / effect,
        size=fewest,
    )


def with_winner(difference: FigureSet, least: FigureSet, most: FigureSet) -> FigureSet:
    """`least` and `most` are the bounds on the difference where outcomes are selective, and otherwise itself."""
    verdict = choose((least.low > 0, "model_better"), (most.high < 0, "human_better"), otherwise="inconclusive")
    return replace(difference, verdict=verdict)


def empathy_figures(
    difference: FigureSet, accuracies: Mapping[str, Sequence[BandedRate]], singles: Sequence[str]
) -> Iterator[FigureSet]:
    """`accuracies` are people's and the model's, by attribute. An index is not made from bounds."""

    def index(attribute: str, alpha: float) -> FigureSet:
        gaps = [gap("complete_accuracy_gap", rate, alpha) for rate in accuracies[attribute]]
        figure = replace(empathy.index(difference, *gaps), why_undefined=gaps[0].why_undefined)
        return figure if all(own.note in (None, [None]) for own in (difference, *gaps)) else figure.undefined(TOO_SMALL)

    yield from (index(attribute, ALPHA) for attribute in accuracies)
    each = [index(attribute, ALPHA / len(singles)) for attribute in singles if attribute in accuracies]
    each = [own for own in each if own.why_undefined == TOO_SMALL]  # the others have no two groups to compare
    if each and not np.isnan([own.value for own in each]).any():
        low, high = np.min([[own.low, own.high] for own in each], axis=0)
        yield replace(min(each, key=lambda own: own.value[0]), attribute=None, low=low, high=high)


class _Cells(Cells):
    """One group's cells, whose design effect is given."""

    effect: float | None = None

    def precision(self, influence: Numbers, used: Mask, *, any_row: bool = False) -> Precision:
        n = self.total(used)
        return Precision(n, size=n / self.effect if self.effect else None)


def joint_figures(table: str, rows: pl.DataFrame, classes: int, *, divergences: bool) -> Iterator[FigureSet]:
    """For one group, if no cell is redacted. An interval is widened by as much as each cell can move the figure."""
    variables, bands = JOINT[table][0], RoundingBands.of(rows)
    if bands.redacted.any():
        return
    attribute, group, effect = rows.select("attribute", "group", "design_effect").row(0)
    shape = (classes,) * len(variables)
    counts = pl.DataFrame(dict(zip(variables, np.indices(shape).reshape(len(shape), -1), strict=True)))
    counts = counts.with_columns(slicing=0, key=0, n=bands.middle.astype(np.int64))
    cells = _Cells(Groups(0, attribute, (group,), np.arange(1), np.ones(1, dtype=bool), {}), Tally(variables, counts))
    cells.effect = effect
    figures = [agreement.kappa(cells, classes)] if table == "kappa" else [agreement.error_consistency(cells)]
    figures += divergence_figures(cells, classes) if table != "kappa" and divergences else ()
    moved = [bands.middle[:, None] + np.diag(end - bands.middle) for end in (bands.least, bands.most)]
    values = _values(np.stack(moved, axis=1).reshape(*shape, 2, -1))
    for figure in figures:
        change = values[figure.metric] - figure.value[0]
        floor = 0 if figure.metric in DIVERGENCES[1:] else -np.inf if figure.metric in DIVERGENCES else -1
        low = np.maximum(figure.low + np.minimum(change.min(axis=0), 0).sum(), floor)
        high = np.minimum(figure.high + np.maximum(change.max(axis=0), 0).sum(), 1 if floor == -1 else np.inf)
        verdict = ["inconclusive"] if figure.verdict and low[0] <= 0 <= high[0] else figure.verdict
        yield replace(figure, low=low, high=high, verdict=verdict, size=bands.least.sum(keepdims=True))


def _values(counts: Floats) -> Mapping[str, Floats]:
    """From counts by the class of each variable, with two further axes that are carried along."""
    shares = counts / counts.sum(axis=tuple(range(counts.ndim - 2)))
    if counts.ndim == 4:
        return {"kappa": formulas.kappa(shares.sum(axis=1), shares.sum(axis=0), np.einsum("ii...", shares))}
    human, model, both = (np.einsum(right, shares) for right in ("iji...->...", "jii...->...", "iii...->..."))
    sides = np.stack([human, 1 - human]), np.stack([model, 1 - model])
    margins = (shares.sum(axis=others) for others in ((1, 2), (0, 2), (0, 1)))
    return {"error_consistency": formulas.kappa(*sides, 1 - human - model + 2 * both), **formulas.divergences(*margins)}
