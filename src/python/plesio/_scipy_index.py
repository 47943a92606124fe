"""A `PointIndex` with SciPy's conventions, which scikit-learn shares.

Everything is in float64 and distances are not squared. Any radius is allowed, and any scale: a
cloud that `PointIndex` refuses is multiplied by a power of two, which changes no comparison.
"""

from __future__ import annotations

import itertools
import math
import sys
from typing import Any

import numpy as np

from ._clusters import pair_histogram
from ._core import Error
from ._neighbor_list import NeighborList
from ._places import Array
from ._point_index import Matches, PointIndex
from ._search import squared

MOST_TREE_DIMENSIONS = 16

# Scaling stops at an extent of 2 to the ± this, so that queries of ordinary size stay in range.
_SAFE_EXPONENT = 440
_FARTHEST = 2.0**510
_ORDINARY = 2.0**_SAFE_EXPONENT
_FEWEST_LISTED = 2000


def module_of(array: Array) -> Any:
    """NumPy or CuPy."""
    return np if isinstance(array, np.ndarray) else sys.modules["cupy"]


def rows_of(offsets: Array) -> Array:
    """The query of each match."""
    if isinstance(offsets, np.ndarray):
        return np.arange(len(offsets) - 1).repeat(offsets[1:] - offsets[:-1])
    xp = module_of(offsets)  # CuPy's repeat takes no array of counts.
    return xp.searchsorted(offsets, xp.arange(int(offsets[-1])), side="right") - 1


def slices(values: Any, offsets: Array) -> list[Any]:
    """The part of `values` that belongs to each query."""
    return [values[begin:end] for begin, end in itertools.pairwise(offsets.tolist())]


def split_rows(values: Any, offsets: Array) -> Array:
    """`slices` as a NumPy array of objects, even if all are equally long."""
    return np.fromiter(slices(values, offsets), object, len(offsets) - 1)


def _scale_for(points: Array) -> float:
    half_extent = float((points.max(axis=0) / 2 - points.min(axis=0) / 2).max())
    exponent = math.frexp(half_extent)[1]
    return 2.0 ** (max(-_SAFE_EXPONENT, min(exponent, _SAFE_EXPONENT)) - exponent)


class ScaledIndex:
    """Over finite float64 `points` [N, D]. `box` has `math.inf` for an open axis."""

    def __init__(self, points: Array, box: tuple[float, ...] | None = None) -> None:
        self.points, self.box, self._scale = points, box, 1.0
        try:
            self._index = PointIndex(points, box=box)
        except Error:
            self._scale = _scale_for(points)
            if self._scale == 1:
                raise
            self._index = PointIndex(self._scaled(points), box=self._scaled_box())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.points, self.box)

    def nearest(
        self, queries: Array, k: int, p: float, below: float = math.inf, exclude_self: bool = False
    ) -> tuple[Array, Array]:
        """Distances less than `below`, and indices, padded with infinity and -1."""
        given = self._queries(queries)
        if below == math.inf:
            try:
                found = self._index.knn(given, k, norm=p, exclude_self=exclude_self)
            except Error:  # With a radius, queries whose distances overflow just find nothing.
                below = math.sqrt(sys.float_info.max) if p == 2 else sys.float_info.max
        if below != math.inf:
            radius = self._radius(below, p)
            found = self._index.ball_query(
                given,
                radius if radius >= 0 else 0.0,
                k,
                keep="nearest",
                strict=True,
                norm=p,
                exclude_self=exclude_self,
            )
        return self.distances(found.squared_distances, p), found.indices

    def within(
        self, queries: Array, radius: float | Array, p: float, exclude_self: bool = False
    ) -> Matches:
        """Only `distances` makes the result's `squared_distances` the caller's."""
        given, radius = self._balls(queries, radius, p)
        return self._index.radius_search(given, radius, norm=p, exclude_self=exclude_self)

    def own_pairs(self, radius: float, p: float) -> tuple[Array, Array]:
        """Each i < j, in order. Among many points, a half list is twice as fast as the tree."""
        count, dimensions = self.points.shape
        is_plain = p == 2 and dimensions in (2, 3) and self.box is None and self._scale == 1
        if is_plain and count >= _FEWEST_LISTED and 1 / _ORDINARY < radius < _ORDINARY:
            return NeighborList(radius, half=True, sort_rows=True).pairs(self.points)[:2]
        offsets, j, _, _ = self.within(self.points, radius, p)
        i = rows_of(offsets)
        (kept,) = (i < j).nonzero()
        return i[kept], j[kept]

    def count(self, queries: Array, radius: float | Array, p: float) -> Array:
        return self._index.count(*self._balls(queries, radius, p), norm=p)

    def count_pairs(self, queries: Array, radii: Array, p: float) -> Array:
        """The pairs within each of `radii`. Those and the result are NumPy arrays."""
        if p != 2 or len(radii) < 3 or self.points.shape[1] > MOST_TREE_DIMENSIONS:
            totals = [int(self.count(queries, radius, p).sum()) for radius in radii.tolist()]
            return np.array(totals, np.intp)
        # A bin leaves out its upper edge, so that edge is the next number after r².
        with np.errstate(over="ignore"):
            limits = np.nextafter(np.square(self._scaled(radii)), math.inf)
        edges = sorted(set(limits[limits < math.inf].tolist()))
        given, totals = self._queries(queries), []
        if edges:
            points, box = self._scaled(self.points), self._scaled_box()
            bins = pair_histogram(points, given, squared(np.array([0.0, *edges])), box=box)
            totals = bins.cumsum().tolist()
        if given is None:
            totals = [2 * total + len(queries) for total in totals]
        by_edge = {math.inf: len(queries) * len(self.points)}
        by_edge.update(zip(edges, totals, strict=True))
        return np.array([by_edge.get(limit, 0) for limit in limits.tolist()], np.intp)

    def distances(self, found: Array, p: float) -> Array:
        """Converts the `squared_distances` of a search, in place."""
        if p == 2:
            module_of(found).sqrt(found, out=found)
        if self._scale != 1:
            found /= self._scale
        return found

    def _scaled(self, values: Any) -> Any:
        return values if self._scale == 1 else values * self._scale

    def _scaled_box(self) -> tuple[float, ...] | None:
        return self.box and tuple(map(self._scaled, self.box))

    def _queries(self, queries: Array) -> Array | None:
        if queries is self.points:
            return None  # They are sorted already.
        if self._scale > 1 and len(queries) and abs(queries).max() > _FARTHEST / self._scale:
            raise ValueError(
                "the queries are too far from points this close together for float64 to hold both "
                "squared distances; round the points' tiny coordinates to 0"
            )
        return self._scaled(queries)

    def _radius(self, radius: Any, p: float) -> Any:
        return self._scaled(abs(radius) if p == 2 else radius)  # SciPy compares squares.

    def _balls(self, queries: Array, radius: Any, p: float) -> tuple[Array | None, Any]:
        """A negative or NaN radius holds nothing, which the index knows only of a NaN query."""
        given, radius = self._queries(queries), self._radius(radius, p)
        is_valid = radius >= 0
        if is_valid is True or np.all(is_valid):
            return given, radius
        xp = module_of(queries)
        is_valid = xp.broadcast_to(xp.asarray(is_valid), (len(queries),))
        hidden = xp.where(is_valid[:, None], self._scaled(queries), math.nan)
        return hidden, xp.where(is_valid, radius, 0.0)
