"""How far people who rate the same case agree with each other: the ceiling that a model is measured against.

Each figure is 1 − (mean squared difference within a case) / (the same between ratings that chance would pair).
Written with pairs, the ICC is Shrout and Fleiss's ICC(2,1) when everyone rates every case, and still holds when not.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from empath_audit.analyses.ratings.sample import Coded, figure, from_fisher, numbered, to_fisher
from empath_audit.metrics.figures import FigureSet, choose
from empath_audit.metrics.slices import Groups
from empath_audit.stats.arrays import Floats, Ints, compress, ratio
from empath_audit.stats.exact import add_up
from empath_audit.stats.jackknife import ClusteredRows, Jackknife

METRICS = ("inter_rater_kappa", "inter_rater_icc", "krippendorff_alpha", "krippendorff_alpha_interval")
_PAIRS = {3: "case", 4: "case", 5: "reviewer", 6: "reviewer", 9: "case", 10: "case", 11: "case"}


def _figures(sums: Floats) -> Floats:
    n, x, xx, case_pairs, case_gaps, rater_pairs, rater_gaps, rank, rank_squares, rank_gaps, paired, apart = sums
    pairs, gaps = n * (n - 1) / 2 - rater_pairs, n * xx - x * x - rater_gaps  # of ratings by different people
    within = case_gaps / case_pairs
    return np.stack(
        [
            1 - within * pairs / gaps,
            1 - within * (pairs - case_pairs) / (gaps - case_gaps),
            1 - (n - 1) * rank_gaps * (n / paired) / (n * rank_squares - rank * rank),
            1 - (n - 1) * apart * (n / paired) / (n * xx - x * x),
        ]
    )


def _partners(x: Floats, cluster: Ints) -> tuple[Floats, Floats]:
    """Each row's half of its pairs within its cluster, and of their squared differences."""
    size = np.bincount(cluster)
    total, squares = (add_up(own, cluster, len(size))[cluster] for own in (x, x * x))
    return (size[cluster] - 1) / 2, np.maximum(size[cluster] * x * x - 2 * x * total + squares, 0) / 2


class RaterPanel:
    """The human ratings of one construct, one in each row."""

    def __init__(self, table: pl.DataFrame, *, many_reviewers: bool) -> None:
        self._table, self._many = table, many_reviewers
        self._ratings = Coded.of(table["human"])
        self._case, self._reviewer = numbered(table["case"]), numbered(table["reviewer"])

    def figures(self, groups: Groups, note: str | None = None) -> Iterator[FigureSet]:
        group = groups.of_rows(self._table)
        _, case = compress(self._case * len(groups) + group)
        shared = np.bincount(case)[case] > 1
        group, case, code = group[shared], case[shared], self._ratings.code[shared]
        _, reviewer = compress(self._reviewer[shared] * len(groups) + group)
        values, ones = self._ratings.values, np.ones(len(group))
        x = values[code] - values[len(values) // 2]
        rank, kinds = self._ratings.ranks(code, group, ones, len(groups))
        partners, rank_gaps = _partners(rank, case)
        _, gaps = _partners(x, case)
        terms = [ones, x, x * x, partners, gaps, *_partners(x, reviewer), rank, rank * rank]
        # Alpha's gaps are averaged over their own count: leaving out a reviewer takes the partner's half of both.
        terms += [rank_gaps / (2 * partners), ones, gaps / (2 * partners)]
        clusters = {"case": self._case[shared]} | ({"reviewer": self._reviewer[shared]} if self._many else {})
        rows = ClusteredRows(np.arange(len(x)), ones.astype(np.int64), group, len(groups), clusters)
        sample = Jackknife(rows, np.stack(terms), _PAIRS)
        n = sample.sums[0]
        with np.errstate(all="ignore"):
            value = np.where(kinds > 1, _figures(sample.sums), np.nan)
        ends = sample.interval(lambda sums: to_fisher(_figures(sums), sums[0]), self._imagined(sample.sums))
        why = choose(
            (n == 0, "No case was rated by two people."),
            (kinds < 2, "Everyone gave every case the same rating."),
            otherwise="Too few cases were rated by two people.",
        )
        value[:, np.bincount(group, 1 / (2 * partners + 1), len(groups)) < 1.5] = np.nan  # a single case
        for metric, *numbers in zip(METRICS, value, *from_fisher(*ends, n), strict=True):
            yield figure(metric, "human", groups, tuple(numbers), n, why, note)

    def _imagined(self, sums: Floats) -> list[Floats]:
        """A middling case on which two people are far apart, and one that both rate high."""
        values, (mean, square) = self._ratings.values, ratio(sums[1:3], sums[0])
        step = np.diff(values).min() if len(values) > 1 else 1
        far = np.maximum(3 * np.sqrt(ratio(sums[4], sums[3])), step)
        high = mean + np.maximum(2 * np.sqrt(np.maximum(square - mean**2, 0)), step)
        cases = ((mean, mean + far, -0.25, 0.25), (high, high, 0.5, 0.5))
        return [
            np.stack(
                np.broadcast_arrays(
                    2, x + y, x * x + y * y, 1, (x - y) ** 2, 0, 0, u + v, u * u + v * v, (u - v) ** 2, 2, (x - y) ** 2
                )
            )
            for x, y, u, v in cases
        ]
