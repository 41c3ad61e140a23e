"""Figures from a score: how well it ranks cases, and how true its probabilities are."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from empath_audit.metrics.counts import Counts, Ranking
from empath_audit.metrics.design import Design, Score
from empath_audit.metrics.figures import FigureSet, choose
from empath_audit.metrics.slices import Cells, Groups, column
from empath_audit.stats.arrays import Floats, Ints, Mask, ratio
from empath_audit.stats.clustering import Precision
from empath_audit.stats.intervals import auc_interval, bounded_mean_interval, calibration_interval

BINS = 10


@dataclass(frozen=True)
class Calibration:
    """Sums over the rows with a probability and an outcome, by bin (axis 0) and group.

    Sampling weights are scaled to average 1 in each group, so that the sums are those of as many unweighted rows.
    """

    n: Floats
    events: Floats
    probability: Floats
    loss: Floats
    loss_squared: Floats
    rows: Floats  # whatever their weights

    @classmethod
    def of(cls, groups: Groups, table: pl.DataFrame) -> "Calibration":
        rows, group = groups.select(table)
        label = column(rows, "label")
        place = column(rows, "band") // 2 * len(groups) + group

        def total(name: str, used: Mask) -> Floats:
            return np.bincount(place, rows[name].to_numpy() * used, BINS * len(groups)).astype(float).reshape(BINS, -1)

        known, weight = label >= 0, "weight" if "weight" in rows.columns else "n"
        n, weights = total("n", known), total(weight, known)
        scale = ratio(n.sum(axis=0), weights.sum(axis=0), 0)
        sums = {name: scale * total(name, known) for name in ("probability", "loss", "loss_squared")}
        return cls(scale * weights, scale * total(weight, label == 1), rows=n, **sums)


class Effects:
    """The design effects of one score's figures, by group, measured on coarse bands of the score."""

    def __init__(self, groups: Groups, ranking: Ranking, score: Score) -> None:
        self.clustered = ranking.coarse is not None
        self.auc = self.brier = self.ece = self.bins = np.ones(len(groups))
        self.size: Floats | None = None  # Kish's, in a weighted sample
        if ranking.coarse is None:
            return
        self._cells = cells = Cells(groups, ranking.coarse)
        band, label, bands = cells["band"], cells["label"], len(ranking.band_scores)
        self._used = (band >= 0) & (label >= 0)
        negatives, positives = (cells.by_class(band, bands, self._used & (label == value)) for value in (0, 1))
        self.size = cells.kish(self._used) if cells.weighted else None
        # An area's own variance allows for weights, so its effect is that of clusters alone.
        ranked = cells.precision(_placements(positives, negatives)[label, band, cells.group], self._used)
        self.auc, self.auc_size = ratio(ranked.unclustered, ranked.effective(), 1), ranked.unclustered
        if score.probability and ranking.against == "outcome":
            stated = (np.array(ranking.band_scores) - score.low) / ((score.high - score.low) or 1)
            error = label - stated[band]
            direction = np.sign(positives - stated[:, None] * (positives + negatives))[band, cells.group]
            self.brier = self._effect(error**2)
            rows = cells.precision(error, self._used)
            self.bins = ratio(rows.unclustered, rows.effective(), 1)  # of clusters alone, as for the area
            # Near perfect calibration the directions are noise, and could cancel a real likeness within clusters.
            self.ece = np.maximum(self._effect(error), self._effect(direction * error))

    def _effect(self, influence: Floats) -> Floats:
        precision = self._cells.precision(influence, self._used)
        return ratio(precision.n, precision.effective(), 1)


def _placements(positives: Floats, negatives: Floats) -> Floats:
    """The influence on the area of a negative (0) and of a positive (1) row, by band and group."""
    positive_total, negative_total = positives.sum(axis=0), negatives.sum(axis=0)
    beats = ratio(negatives.cumsum(axis=0) - negatives / 2, negative_total)
    beaten = 1 - ratio(positives.cumsum(axis=0) - positives / 2, positive_total)
    area = ratio((positives * beats).sum(axis=0), positive_total)
    both = np.stack([ratio(beaten - area, negative_total), ratio(beats - area, positive_total)])
    scaled: Floats = both * (positive_total + negative_total)
    return scaled


def score_figures(design: Design, counts: Counts, groups: Groups) -> Iterator[FigureSet]:
    for ranking in counts.rankings:
        effects = Effects(groups, ranking, design.scores[ranking.subject])
        yield _auc(groups, ranking, effects)
        if ranking.against == "outcome" and ranking.subject in counts.calibration:
            sums = Calibration.of(groups, counts.calibration[ranking.subject])
            yield from _calibration_figures(groups, ranking.subject, sums, effects)


def _auc(groups: Groups, ranking: Ranking, effects: Effects) -> FigureSet:
    rows, group = groups.select(ranking.ranks)
    sums = {name: np.bincount(group, rows[name].to_numpy(), len(groups)).astype(float) for name in rows.columns}
    positives, negatives = sums["positives"], sums["negatives"]
    area, delong, n = _weighted_area(sums) if "area" in sums else _area(sums)
    ends = auc_interval(area, positives, negatives, delong, effects.auc)
    metric, subject, label = "auc", ranking.subject, "an outcome"
    if ranking.against != "outcome":
        metric, subject, label = "auc_against_human", "pair", "a human decision"
    why = choose(
        (n == 0, f"No row has this score and {label}."),
        otherwise=f"The rows with this score and {label} are all positive or all negative.",
    )
    worth = effects.auc_size / effects.auc if effects.clustered else None
    return FigureSet.of(metric, subject, groups, area, ends, Precision(n, size=effects.size), why, n_effective=worth)


def _area(sums: Mapping[str, Floats]) -> tuple[Floats, Floats, Ints]:
    """The area, DeLong's variance and the rows."""
    positives, negatives = sums["positives"], sums["negatives"]
    area = ratio(sums["wins"], 2 * positives * negatives)
    delong = ratio(ratio(sums["positive_squares"], 4 * negatives**2 * positives) - area**2, positives - 1, 0)
    delong += ratio(ratio(sums["negative_squares"], 4 * positives**2 * negatives) - (1 - area) ** 2, negatives - 1, 0)
    return area, delong, (positives + negatives).astype(np.int64)


def _weighted_area(sums: Mapping[str, Floats]) -> tuple[Floats, Floats, Ints]:
    area = np.where(sums["positives"] * sums["negatives"] > 0, sums["area"], np.nan)
    positive, negative = (
        sums[f"{side}_variance"] * ratio(sums[f"{side}s"], np.maximum(sums[f"{side}s"] - 1, 1e-6))
        for side in ("positive", "negative")
    )
    return area, positive + negative, sums["n"].astype(np.int64)


def _calibration_figures(groups: Groups, subject: str, sums: Calibration, effects: Effects) -> Iterator[FigureSet]:
    n = sums.rows.sum(axis=0)
    brier = ratio(sums.loss.sum(axis=0), n)
    brier_bounds = bounded_mean_interval(brier, ratio(sums.loss_squared.sum(axis=0), n), n / effects.brier)
    ece = ratio(np.abs(sums.events - sums.probability).sum(axis=0), n)
    ece_bounds = calibration_interval(sums.n, sums.events, sums.probability, effects.ece)
    rows, why = Precision(n.astype(np.int64), size=effects.size), "No row has this score and an outcome."
    for metric, value, bounds, effect in (
        ("brier", brier, brier_bounds, effects.brier),
        ("ece", ece, ece_bounds, effects.ece),
    ):
        worth = n / effect if effects.clustered else None
        yield FigureSet.of(metric, subject, groups, value, bounds, rows, why, n_effective=worth)
