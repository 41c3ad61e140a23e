"""From rows counted in order of score to the sums behind an ROC curve and its area."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from empath_audit.stats.arrays import Ints, Mask, Numbers, compress

_CURVE_POINTS = 200


@dataclass(frozen=True)
class RocSteps:
    """A step is the rows of one group that have one score, or share one bin. Steps are sorted by group, then score."""

    key: Ints
    mixed: Mask  # the step's rows may differ in score
    negatives: Sequence[Ints]  # for each label
    positives: Sequence[Ints]

    @classmethod
    def of_rows(cls, rows: pl.DataFrame, labels: int) -> "RocSteps":
        """Exact: every distinct score is a step."""
        scores, rank = np.unique(rows["score"].to_numpy(), return_inverse=True)
        steps, step = compress(rows["key"].to_numpy().astype(np.int64) * len(scores) + rank)
        codes = rows["labels"].to_numpy()
        digits = [codes // 3**place % 3 for place in reversed(range(labels))]
        counts = ([np.bincount(step[own == digit], minlength=len(steps)) for own in digits] for digit in (1, 2))
        return cls(steps // max(len(scores), 1), np.zeros(len(steps), dtype=bool), *counts)

    @classmethod
    def of_bins(cls, counts: Numbers, mixed: Mask, labels: int) -> "RocSteps":
        """From rows counted by group key, bin and code of their labels."""
        key, place = np.nonzero(np.einsum("kbc->kb", counts))
        occupied = counts.reshape(-1, 3**labels).take(key * counts.shape[1] + place, axis=0)
        digits = [np.arange(3**labels) // 3**power % 3 for power in reversed(range(labels))]

        def rows(codes: Mask) -> Ints:
            return np.asarray(sum(occupied[:, code] for code in np.flatnonzero(codes)), dtype=np.int64)

        return cls(key, mixed[place], *([rows(own == digit) for own in digits] for digit in (1, 2)))

    def ranks(self, label: int) -> pl.DataFrame:
        """By group, over all pairs of a positive and a negative row.

        `wins` scores 2 where the positive ranks higher and 1 where they share a step. `unsure` counts the pairs that
        share a mixed step. The sums of squares give DeLong's variance.
        """
        positives, negatives = self.positives[label], self.negatives[label]
        starts = np.flatnonzero(np.diff(self.key, prepend=-1))
        lengths = np.diff(starts, append=len(self.key))

        def twice_below(counts: Ints) -> Ints:
            before = np.cumsum(counts) - counts
            below: Ints = before - np.repeat(before[starts], lengths)
            return 2 * below + counts

        beaten = twice_below(negatives)
        sums = {
            "positives": np.add.reduceat(positives, starts),
            "negatives": np.add.reduceat(negatives, starts),
            "wins": np.add.reduceat(positives * beaten, starts),
            "unsure": np.add.reduceat(positives * negatives * self.mixed, starts),
            "positive_squares": np.add.reduceat(positives * beaten.astype(float) ** 2, starts),
            "negative_squares": np.add.reduceat(negatives * twice_below(positives).astype(float) ** 2, starts),
        }
        return pl.DataFrame({"key": self.key[starts], **sums})

    def curve(self, label: int) -> pl.DataFrame:
        """For a single group: running totals from the highest score down, at cuts spread evenly along the curve."""
        counts = np.stack([self.positives[label][::-1], self.negatives[label][::-1]], axis=1)
        totals = counts[counts.any(axis=1)].cumsum(axis=0)
        if len(totals) > _CURVE_POINTS:
            length = (totals / np.maximum(totals[-1], 1)).sum(axis=1)
            after = np.searchsorted(length, np.linspace(0, length[-1], _CURVE_POINTS))
            # The start of a long step is kept too, so that a much-repeated score draws as the straight line it is.
            totals = totals[np.union1d(after, np.flatnonzero(np.diff(length) > length[-1] / _CURVE_POINTS))]
        return pl.DataFrame({"positives": totals[:, 0], "negatives": totals[:, 1]})
