"""The tables behind the report's charts."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from empath_audit.analyses.scores.figures import BINS, Calibration, Effects
from empath_audit.metrics import results
from empath_audit.metrics.counts import Counts
from empath_audit.metrics.design import Design, Score
from empath_audit.metrics.slices import Groups
from empath_audit.stats.intervals import rate_interval

_BANDS = 2 * BINS


def _frame(rows: Sequence[tuple[Any, ...]], schema: pl.Schema) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=schema, orient="row")


def decision_table(design: Design, counts: Counts) -> pl.DataFrame:
    if not {"human", "model"} <= set(design.deciders):
        return results.DECISION_TABLE.to_frame()
    totals = counts.decisions.cells.filter(slicing=0).group_by("human", "model").agg(pl.sum("n"))
    n = {(human, model): total for human, model, total in totals.iter_rows()}
    pairs = product(enumerate(design.classes), repeat=2)
    return _frame([(human, model, n.get((h, m), 0)) for (h, human), (m, model) in pairs], results.DECISION_TABLE)


def _edges(score: Score, histogram: pl.DataFrame, bands: int) -> dict[int, tuple[float, float]]:
    """The ends of each counted band once merged into `bands`; or its score, if no band holds more than one."""
    seen = histogram.group_by("band").agg(pl.min("lowest"), pl.max("highest")).rows()
    if all(lowest == highest for _, lowest, highest in seen):
        return {band: (lowest, highest) for band, lowest, highest in seen}
    ends = [score.low + (score.high - score.low) * step / bands for step in range(bands + 1)]
    return {band: (ends[band * bands // _BANDS], ends[band * bands // _BANDS + 1]) for band in range(_BANDS)}


def agreement_by_band(design: Design, counts: Counts, slicings: Sequence[Groups]) -> pl.DataFrame:
    if counts.agreement is None:
        return results.AGREEMENT_BY_BAND.to_frame()
    edges = _edges(design.scores["model"], counts.histograms["model"], BINS)
    rows = [
        (slicings[slicing].attribute, slicings[slicing].names[key], *edges[band], compared, agreed)
        for slicing, key, band, compared, agreed in counts.agreement.iter_rows()
        if compared
    ]
    table = _frame(rows, results.AGREEMENT_BY_BAND)
    return table.group_by("attribute", "group", "low", "high", maintain_order=True).sum()


def score_histogram(design: Design, counts: Counts) -> pl.DataFrame:
    rows = []
    for subject, histogram in sorted(counts.histograms.items()):
        edges = _edges(design.scores[subject], histogram, _BANDS)
        for band, label, n in histogram.select("band", "label", "n").iter_rows():
            rows.append((subject, *edges[band], None if label < 0 else bool(label), n))
    return _frame(rows, results.SCORE_HISTOGRAM)


def roc(counts: Counts) -> pl.DataFrame:
    rows = []
    for ranking in counts.rankings:
        points = [(0, 0), *ranking.curve.rows()]
        positives, negatives = points[-1]
        if positives and negatives:
            rows += [(ranking.subject, ranking.against, false / negatives, true / positives) for true, false in points]
    return _frame(rows, results.ROC)


def reliability(design: Design, counts: Counts, overall: Groups) -> pl.DataFrame:
    rows = []
    for ranking in counts.rankings:
        if ranking.against != "outcome" or ranking.subject not in counts.calibration:
            continue
        sums = Calibration.of(overall, counts.calibration[ranking.subject])
        bins = np.flatnonzero(sums.n[:, 0])
        n = sums.n[bins, 0]
        stated, observed = sums.probability[bins, 0] / n, sums.events[bins, 0] / n
        effect = Effects(overall, ranking, design.scores[ranking.subject]).ece[0]
        low, high = rate_interval(observed, np.maximum(n / effect, 1))
        columns = (bins / BINS, (bins + 1) / BINS, n.astype(int), stated, observed, low, high)
        rows += [(ranking.subject, *row) for row in zip(*(values.tolist() for values in columns), strict=True)]
    return _frame(rows, results.RELIABILITY)
