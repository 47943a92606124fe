"""An index whose clouds have cells of their own. The library's has one cell, so each gets one."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from . import _core
from ._places import NO_ARRAY, Array, Place, dtype_of, to_numpy
from ._search import Offsets


class Cuts(NamedTuple):
    """Where each cloud begins and ends along the first axis."""

    spans: list[tuple[int, int]]
    are_ragged: bool

    def lengths(self, bounds: _core.Array, span: tuple[int, int]) -> _core.Array:
        return NO_ARRAY if self.are_ragged else bounds.rows(*span)


def cuts_of(name: str, shape: tuple[int, ...], bounds: Any) -> Cuts:
    if not isinstance(bounds, Offsets):
        edges = range(shape[0] + 1) if len(shape) == 3 else (0, shape[0])
        if bounds is not None and len(bounds) != shape[0]:
            raise ValueError(
                f"there are {len(bounds)} lengths for {shape[0]} clouds; give one each"
            )
        return Cuts(list(itertools.pairwise(edges)), are_ragged=False)
    offsets = to_numpy(bounds.values).tolist()
    if offsets[:1] != [0] or offsets[-1] != shape[0] or offsets != sorted(offsets):
        raise ValueError(
            f"with a cell for each cloud, {name}_offsets must rise from 0 to {shape[0]}, the "
            "number of rows"
        )
    return Cuts(list(itertools.pairwise(offsets)), are_ragged=True)


class CloudByCloud:
    """It has the calls of `_core.PointIndex`, for queries that are cut as `cuts` say."""

    def __init__(self, indexes: list[_core.PointIndex], cuts: Cuts) -> None:
        self._indexes = indexes
        self._cuts = cuts

    @classmethod
    def of(
        cls,
        place: _core.Place,
        points: _core.Array,
        bounds: _core.Array,
        cuts: Cuts,
        cells: list[_core.Cell],
        method: _core.Method,
    ) -> CloudByCloud:
        indexes = [_core.PointIndex() for _ in cells]
        for cloud, (index, span, cell) in enumerate(zip(indexes, cuts.spans, cells, strict=True)):
            with _naming(cloud):
                index.rebuild(
                    place, points.rows(*span), cuts.lengths(bounds, span), cell, (), method
                )
        return cls(indexes, cuts)

    def for_queries(self, cuts: Cuts) -> CloudByCloud:
        if len(cuts.spans) != len(self._indexes):
            raise ValueError(
                f"queries come in {len(cuts.spans)} clouds but points in {len(self._indexes)}; "
                "each cloud of queries needs its cloud of points"
            )
        return CloudByCloud(self._indexes, cuts)

    @property
    def bytes(self) -> int:
        return sum(index.bytes for index in self._indexes)

    def copy_points(self, place: _core.Place, to: _core.Array) -> None:
        for index, span in zip(self._indexes, self._cuts.spans, strict=True):
            index.copy_points(place, to.rows(*span))

    def search(self, *arguments: Any) -> None:
        results = arguments[4:]
        self._for_each_cloud(
            "search", arguments[:4], lambda span: [each.rows(*span) for each in results]
        )

    def count(self, *arguments: Any) -> None:
        *_, is_double, at_most, counts = arguments
        self._for_each_cloud(
            "count", arguments[:4], lambda span: [is_double, at_most, counts.rows(*span)]
        )

    def radius_search(self, *arguments: Any) -> None:
        """It reserves once for each cloud."""
        self._for_each_cloud("radius_search", arguments[:4], lambda _: arguments[4:])

    def _for_each_cloud(
        self, call: str, leading: Sequence[Any], rest: Callable[[tuple[int, int]], Sequence[Any]]
    ) -> None:
        place, criteria, queries, bounds = leading
        for cloud, (index, span) in enumerate(zip(self._indexes, self._cuts.spans, strict=True)):
            own = criteria.rows(*span), queries.rows(*span), self._cuts.lengths(bounds, span)
            with _naming(cloud):
                getattr(index, call)(place, *own, *rest(span))


@contextlib.contextmanager
def _naming(cloud: int) -> Iterator[None]:
    try:
        yield
    except _core.Error as error:
        raise _core.Error(f"in cloud {cloud}, taken by itself: {error}") from None


def joined(place: Place, found: list[Array]) -> list[Array]:
    """From the offsets, indices, distances and shifts of one cloud after another."""
    parts = [found[first : first + 4] for first in range(0, len(found), 4)]
    total = sum(len(part[1]) for part in parts)
    offsets = place.empty((sum(len(part[0]) - 1 for part in parts) + 1,), "int64")
    indices, distances = (place.empty((total,), dtype_of(like)) for like in parts[0][1:3])
    has_shifts = any(part[3] is not None for part in parts)
    shifts = place.empty((total, 3), "int32") if has_shifts else None
    row = start = 0
    for own_offsets, own_indices, own_distances, own_shifts in parts:
        entries = slice(start, start + len(own_indices))
        offsets[row : row + len(own_offsets)] = own_offsets + start
        indices[entries], distances[entries] = own_indices, own_distances
        if shifts is not None:
            shifts[entries] = 0 if own_shifts is None else own_shifts
        row, start = row + len(own_offsets) - 1, entries.stop
    return [offsets, indices, distances, shifts]
