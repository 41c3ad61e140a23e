"""Gives each of some cases, in turn, the nearest case of a pool that has not been taken."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.spatial import cKDTree

#: The most by which any number of a pair may differ, in standard deviations.
CALIPER = 0.2

Rows = NDArray[np.int64]
_BOUND = float(np.nextafter(CALIPER, 1))  # the tree leaves its bound out
_FIRST_LOOK = 8


class Pool:
    """The distance between two rows of `points` is their largest difference in any column.

    Of cases at one distance, the one that comes first in `rows` is taken. Cases at one point are one entry of the
    tree, so that a log of whole numbers costs no more than any other.
    """

    def __init__(self, points: NDArray[np.float64], rows: Rows, taken: NDArray[np.bool_]) -> None:
        self._points, self._taken, self._rows = points, taken, rows[~taken[rows]]
        own = pl.DataFrame(points[self._rows], orient="row")
        places = own.with_row_index("place").group_by(own.columns, maintain_order=True).agg("place")["place"]
        self._places, sizes = places.explode().to_numpy(), places.list.len().to_numpy().astype(np.int64)
        self._end = np.cumsum(sizes)
        self._next = self._end - sizes  # for each point, where its first free case lies in `_places`
        if len(self._rows):
            self._tree = cKDTree(points[self._rows[self._places[self._next]]], balanced_tree=False)

    def match(self, seekers: Rows) -> Iterator[tuple[int, int, float]]:
        """Each seeker that finds a case, that case, and their distance. Both are marked as taken."""
        if not (len(self._rows) and len(seekers)):
            return
        for seeker, distances, found in zip(seekers.tolist(), *self._look(seekers, _FIRST_LOOK), strict=True):
            while True:
                near = np.isfinite(distances)
                free = np.flatnonzero(self._next[found[near]] < self._end[found[near]])
                # Unless the look reached beyond the nearest free point, another may be as near.
                if not near[-1] or (len(free) and distances[free[0]] < distances[-1]):
                    break
                distances, found = self._look(seeker, 4 * len(found))
            if len(free):
                tied = found[free[distances[free] == distances[free[0]]]]
                point = tied[self._places[self._next[tied]].argmin()]
                row = int(self._rows[self._places[self._next[point]]])
                self._next[point] += 1
                self._taken[[seeker, row]] = True
                yield seeker, row, float(distances[free[0]])

    def _look(self, seekers: Rows | int, most: int) -> tuple[NDArray[np.float64], Rows]:
        distances, found = self._tree.query(self._points[seekers], most, p=np.inf, distance_upper_bound=_BOUND)
        return distances, found
