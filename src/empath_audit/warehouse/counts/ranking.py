"""Counts for ROC curves and their areas, without sorting a large log.

Scores go into fine bins. Only pairs of rows that share a bin of several scores can be misjudged, which bounds each
group's error; the groups whose bound is too wide are recounted exactly. SQL assigns the bins and NumPy adds them up,
since a dense array does that several times faster than a hash table.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import polars as pl

from empath_audit import sql
from empath_audit.metrics.counts import Ranking, Slicing, Tally, sizes, slicings, strides
from empath_audit.metrics.design import Design
from empath_audit.stats.arrays import Floats, Mask, Numbers
from empath_audit.warehouse.counts.slicing import group_columns, regroup, tally
from empath_audit.warehouse.counts.steps import RocSteps

AUC_TOLERANCE = 1e-4
#: Up to this many rows, every group is counted exactly.
EXACT_ROWS = 100_000

_BINNED_GROUPS = 256  # the most that one array of bins holds
_ROWS_PER_SORT = 1_000_000
_SAMPLE = 40_000
_TAILS = np.array([1 / 1024, 1 / 256, 1 / 64, 1 / 32])
_KNOTS = np.concatenate([_TAILS, np.arange(1, 16) / 16, 1 - _TAILS])
_STEPS = 512
_COARSE_EDGES = np.array([0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97])


@dataclass(frozen=True)
class Scan:
    """One score, with every label that is counted on the same rows."""

    con: sql.Connection
    design: Design
    subject: str
    source: str
    labels: tuple[str, ...]
    clusters: Sequence[str] = ()

    def rankings(self, group_sizes: pl.DataFrame, banded: Tally | None = None) -> list[Ranking]:
        """`group_sizes` (slicing, key, n) says roughly how many rows each group has. `banded` saves a count."""
        if self.design.weighted:
            return [self._weighted(label, banded) for label in self.labels]
        ranks: list[list[pl.DataFrame]] = [[] for _ in self.labels]
        curves = []
        for slicing, steps, parts in self._counted(group_sizes):
            for own, part in zip(ranks, parts, strict=True):
                own.append(part.with_columns(slicing=slicing))
            if slicing == 0:
                curves = [steps.curve(label) for label in range(len(self.labels))]
        return [
            Ranking(self.subject, label, pl.concat(own).sort("slicing", "key"), curve, *self._coarse(label, banded))
            for label, own, curve in zip(self.labels, ranks, curves, strict=True)
        ]

    def _weighted(self, label: str, banded: Tally | None) -> Ranking:
        """Weights do not fit an array of counts, so SQL sorts the scores of each slicing."""

        def select(query: str, slicing: Slicing) -> pl.DataFrame:
            shape = {"strides": strides(self.design, slicing), "label": label, **self._shape}
            return sql.select(self.con, f"warehouse/counts/{query}", {"positive": self.design.positive}, **shape)

        parts = [select("weighted_ranks", own).with_columns(slicing=at) for at, own in enumerate(slicings(self.design))]
        ranks, curve = pl.concat(parts).sort("slicing", "key"), select("weighted_curve", ())
        return Ranking(self.subject, label, ranks, curve, *self._coarse(label, banded))

    def _counted(self, group_sizes: pl.DataFrame) -> Iterator[tuple[int, RocSteps, list[pl.DataFrame]]]:
        """Every group's sums exactly once, by label, with the steps that they came from."""
        everything, labels = slicings(self.design), range(len(self.labels))
        exact = self._range[0] <= EXACT_ROWS
        settled = {}
        for slicing, steps in () if exact else self._binned(everything):
            parts = [steps.ranks(label) for label in labels]
            # A pair that shares a bin was scored ½ and may deserve 0 or 1.
            close = [part["unsure"] / 2 <= AUC_TOLERANCE * part["positives"] * part["negatives"] for part in parts]
            keep = np.all(close, axis=0)
            settled[slicing] = parts[0]["key"].filter(keep).to_list()
            yield everything.index(slicing), steps, [part.filter(keep) for part in parts]
        for index, slicing in enumerate(everything):
            left = group_sizes.filter(~pl.col("key").is_in(settled.get(slicing, [])), slicing=index)
            batches = left.group_by(batch=pl.col("n").cum_sum() // _ROWS_PER_SORT).agg("key")["key"].to_list()
            for keys in [None] if exact else batches:
                steps = self._exact(slicing, keys)
                yield index, steps, [steps.ranks(label) for label in labels]

    def _exact(self, slicing: Slicing, keys: list[int] | None) -> RocSteps:
        params = {"positive": self.design.positive, **({"keys": keys} if keys else {})}
        shape = {"strides": strides(self.design, slicing), "chosen": bool(keys), **self._shape}
        rows = sql.select(self.con, "warehouse/counts/score_rows", params, **shape)
        return RocSteps.of_rows(rows, len(self.labels))

    def _binned(self, wanted: Sequence[Slicing]) -> Iterator[tuple[Slicing, RocSteps]]:
        """One pass over the rows serves all slicings whose attributes fit in one array together."""
        left = [slicing for slicing in wanted if prod(sizes(self.design, slicing)) <= _BINNED_GROUPS]
        while left:
            attributes: Slicing = ()
            for slicing in reversed(left):
                wider = tuple(sorted({*attributes, *slicing}))
                attributes = wider if prod(sizes(self.design, wider)) <= _BINNED_GROUPS else attributes
            counts, mixed = self._fill_bins(attributes)
            for slicing in [slicing for slicing in left if set(slicing) <= set(attributes)]:
                left.remove(slicing)
                others = tuple(axis for axis, index in enumerate(attributes) if index not in slicing)
                own = counts.sum(axis=others, dtype=counts.dtype).reshape(-1, *counts.shape[-2:])
                yield slicing, RocSteps.of_bins(own, mixed, len(self.labels))

    def _fill_bins(self, attributes: Slicing) -> tuple[Numbers, Mask]:
        """Rows by each attribute, bin and code of their labels; and which bins hold more than one score."""
        knots = sorted({*self._range[1:], *_quantiles(self._sample, _KNOTS)})
        bins = (len(knots) - 1) * (_STEPS + 1) + 1
        params: dict[str, Any] = {"positive": self.design.positive, "steps": _STEPS, "bins": bins}
        params |= {f"k{index}": knot for index, knot in enumerate(knots) if len(knots) > 1}
        shape = {"strides": strides(self.design, attributes), "chosen": False, **self._shape}
        query = sql.render("warehouse/counts/score_bins", knots=len(knots), **shape)
        counts = np.zeros((*sizes(self.design, attributes), bins, 3 ** len(self.labels)), dtype=np.uint32)
        lowest, highest = np.full(bins, np.inf), np.full(bins, -np.inf)
        for batch in self.con.sql(query, params=params).to_arrow_reader(_ROWS_PER_SORT // 8):
            columns: list[Numbers] = [np.from_dlpack(batch[name]) for name in ("score", "bin", "cell")]
            score, place, cell = columns
            np.add.at(counts.reshape(-1), cell, np.uint32(1))
            np.minimum.at(lowest, place, score)
            np.maximum.at(highest, place, score)
        return counts, lowest < highest

    def banded(self, values: Mapping[str, str]) -> Tally:
        """Rows and clusters counted by `values` and by about ten bands of the score."""
        band = sql.macros("warehouse/counts/macros").band_up_to(self._shape["score"], len(self._edges))
        params = {f"e{index}": edge for index, edge in enumerate(self._edges)}
        return tally(self.con, self.design, self.source, {**values, "band": band}, self.clusters, params)

    def _coarse(self, label: str, banded: Tally | None) -> tuple[Tally | None, tuple[float, ...]]:
        """Bands are fine enough to measure how alike a cluster's rows are, and keep its profile short."""
        clustered = self.clusters and (self.subject, label) != ("model", "outcome")
        if not (clustered or self.design.weighted):
            return None, ()
        positive = pl.when(pl.col(label) < 0).then(-1).otherwise(pl.col(label) == self.design.positive)
        counted = regroup(banded or self.banded({label: label}), band=pl.col("band"), label=positive.cast(pl.Int8))
        counted = counted if clustered else replace(counted, profiles={})
        sample, edges = self._sample, self._edges
        band = np.searchsorted(edges, sample["score"].to_numpy())
        medians = (_quantiles(sample.filter(band == index), np.array([0.5])) for index in range(len(edges) + 1))
        return counted, tuple((median or edges[-1:])[0] for median in medians)

    @cached_property
    def _edges(self) -> list[float]:
        return sorted(set(_quantiles(self._sample, _COARSE_EDGES))) or [0.0]

    @property
    def _shape(self) -> dict[str, Any]:
        return {"source": self.source, "score": f"{self.subject}_score", "labels": self.labels}

    @cached_property
    def _range(self) -> tuple[Any, ...]:
        """The number of scores, the lowest and the highest."""
        return sql.select(self.con, "warehouse/counts/score_range", **self._shape).row(0)

    @cached_property
    def _sample(self) -> pl.DataFrame:
        def pick(one_in: int) -> pl.DataFrame:
            params, columns = {"highest_hash": (2**64 - 1) // one_in}, [*group_columns(self.design), *self.labels]
            return sql.select(self.con, "warehouse/counts/score_sample", params, columns=columns, **self._shape)

        one_in = self._range[0] // _SAMPLE + 1
        sample = pick(one_in)
        # If so few distinct scores were picked, the log has few, and all of them can be read.
        return pick(1) if one_in > 1 and sample.height < 4 * len(_KNOTS) else sample


def _quantiles(sample: pl.DataFrame, shares: Floats) -> list[float]:
    if sample.is_empty():
        return []
    running = sample["n"].cum_sum().to_numpy()
    return [float(score) for score in sample["score"].to_numpy()[np.searchsorted(running, shares * running[-1])]]
