"""The tables behind the report's charts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from empath_audit.analyses.scores.figures import BINS, Calibration, Effects
from empath_audit.metrics.counts import Counts, Ranking, Tally
from empath_audit.metrics.design import Design, Score
from empath_audit.metrics.slices import Cells, Groups
from empath_audit.stats.arrays import Floats
from empath_audit.stats.intervals import rate_interval

_BANDS = 2 * BINS

#: Judgements with both decisions, by group of a single attribute (both null overall) and band of the model's score.
AGREEMENT_BY_BAND = pl.Schema(
    {
        "attribute": pl.String,
        "group": pl.String,
        "low": pl.Float64,
        "high": pl.Float64,
        "n": pl.Int64,
        "agreed": pl.Int64,
    }
)

#: Overall ROC curves from (0, 0) to (1, 1), thinned for drawing. `against` is "outcome" or "human".
ROC = pl.Schema({"subject": pl.String, "against": pl.String, "fpr": pl.Float64, "tpr": pl.Float64})

#: The occupied ones of ten equal probability bins, for subjects whose score is a probability. All on the 0-1 scale.
RELIABILITY = pl.Schema(
    {
        "subject": pl.String,
        "low": pl.Float64,
        "high": pl.Float64,
        "n": pl.Int64,
        "mean_score": pl.Float64,
        "observed": pl.Float64,
        "ci_low": pl.Float64,
        "ci_high": pl.Float64,
    }
)

#: Scores as logged, in bands; `low == high` where a band is one value, as for deciles. `positive` is the outcome.
SCORE_HISTOGRAM = pl.Schema(
    {"subject": pl.String, "low": pl.Float64, "high": pl.Float64, "positive": pl.Boolean, "n": pl.Int64}
)


@dataclass(frozen=True)
class ScoreTables:
    """Each is empty where the log does not allow it."""

    agreement_by_band: pl.DataFrame = field(default_factory=AGREEMENT_BY_BAND.to_frame)
    roc: pl.DataFrame = field(default_factory=ROC.to_frame)
    reliability: pl.DataFrame = field(default_factory=RELIABILITY.to_frame)
    score_histogram: pl.DataFrame = field(default_factory=SCORE_HISTOGRAM.to_frame)


def score_tables(design: Design, counts: Counts, slicings: Sequence[Groups]) -> ScoreTables:
    """With `labelled: by_model`, a chart that uses labels is that of their weighted sample, or is left out."""

    def source(*labels: str) -> Counts | None:
        name = "-".join(filter(design.reweights, labels))
        return counts.samples.get(name) if name else counts

    roc, reliability = [ROC.to_frame()], [RELIABILITY.to_frame()]
    for ranking in counts.rankings:
        people = ranking.subject != "model" or ranking.against == "human"
        if own := source(*["human"] * people, *["outcome"] * (ranking.against == "outcome")):
            same = [it for it in own.rankings if (it.subject, it.against) == (ranking.subject, ranking.against)]
            roc.append(_roc(same))
            reliability.append(_reliability(design, own, same, slicings[0]))
    return ScoreTables(
        _agreement_by_band(design, counts, slicings),
        pl.concat(roc),
        pl.concat(reliability),
        _score_histogram(design, counts),
    )


def _frame(rows: Sequence[tuple[Any, ...]], schema: pl.Schema) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=schema, orient="row")


def _edges(score: Score, histogram: pl.DataFrame, bands: int) -> dict[int, tuple[float, float]]:
    """The ends of each counted band once merged into `bands`; or its score, if no band holds more than one."""
    seen = histogram.group_by("band").agg(pl.min("lowest"), pl.max("highest")).rows()
    if all(lowest == highest for _, lowest, highest in seen):
        return {band: (lowest, highest) for band, lowest, highest in seen}
    ends = [score.low + (score.high - score.low) * step / bands for step in range(bands + 1)]
    return {band: (ends[band * bands // _BANDS], ends[band * bands // _BANDS + 1]) for band in range(_BANDS)}


def _agreement_by_band(design: Design, counts: Counts, slicings: Sequence[Groups]) -> pl.DataFrame:
    if counts.agreement is None or design.reweights("human"):
        return AGREEMENT_BY_BAND.to_frame()
    edges = _edges(design.scores["model"], counts.histograms["model"], BINS)
    rows = [
        (slicings[slicing].attribute, slicings[slicing].names[key], *edges[band], compared, agreed)
        for slicing, key, band, compared, agreed in counts.agreement.iter_rows()
        if compared
    ]
    table = _frame(rows, AGREEMENT_BY_BAND)
    return table.group_by("attribute", "group", "low", "high", maintain_order=True).sum()


def _score_histogram(design: Design, counts: Counts) -> pl.DataFrame:
    rows = []
    for subject, histogram in sorted(counts.histograms.items()):
        if subject != "model" and design.reweights("human"):
            continue
        edges = _edges(design.scores[subject], histogram, _BANDS)
        for band, label, n in histogram.select("band", "label", "n").iter_rows():
            rows.append((subject, *edges[band], None if label < 0 else bool(label), n))
    table = _frame(rows, SCORE_HISTOGRAM)
    if not design.reweights("outcome"):
        return table
    return table.with_columns(positive=pl.lit(None, pl.Boolean)).group_by(pl.exclude("n"), maintain_order=True).sum()


def _roc(rankings: Sequence[Ranking]) -> pl.DataFrame:
    rows = []
    for ranking in rankings:
        points = [(0, 0), *ranking.curve.rows()]
        positives, negatives = points[-1]
        if positives and negatives:
            rows += [(ranking.subject, ranking.against, false / negatives, true / positives) for true, false in points]
    return _frame(rows, ROC)


def _weighted_sizes(calibration: pl.DataFrame) -> Floats:
    """What each bin's rows are worth for its share of positive outcomes."""
    bins = Groups(0, None, (None,) * BINS, np.arange(BINS), np.ones(BINS, dtype=bool), {})
    cells = Cells(bins, Tally(("label",), calibration.filter(slicing=0).with_columns(key=pl.col("band") // 2)))
    return cells.precision(cells["label"] == 1, cells["label"] >= 0).effective()


def _reliability(design: Design, counts: Counts, rankings: Sequence[Ranking], overall: Groups) -> pl.DataFrame:
    rows = []
    for ranking in rankings:
        if ranking.against != "outcome" or ranking.subject not in counts.calibration:
            continue
        sums = Calibration.of(overall, counts.calibration[ranking.subject])
        bins = np.flatnonzero(sums.n[:, 0])
        n = sums.n[bins, 0]
        stated, observed = sums.probability[bins, 0] / n, sums.events[bins, 0] / n
        effects = Effects(overall, ranking, design.scores[ranking.subject])
        size = n / effects.ece[0]
        if "weight" in counts.calibration[ranking.subject].columns:
            size = _weighted_sizes(counts.calibration[ranking.subject])[bins] / effects.bins[0]
        low, high = rate_interval(observed, np.maximum(size, 1))
        columns = (bins / BINS, (bins + 1) / BINS, sums.rows[bins, 0].astype(int), stated, observed, low, high)
        rows += [(ranking.subject, *row) for row in zip(*(values.tolist() for values in columns), strict=True)]
    return _frame(rows, RELIABILITY)
