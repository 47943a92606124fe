"""Points that are prepared once and searched often."""

from __future__ import annotations

import math
from enum import Enum
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _core
from ._arguments import Method, box_lengths, cells, choice, count, integers, precision, reals
from ._eager import eager_methods, refuse_gradients, tracked
from ._kinds import is_array
from ._places import HOST, NO_ARRAY, NUMPY, Array, Place, dtype_of, place_of, to_numpy
from ._points import Neighbors
from ._search import CLOUDS, Criteria, Squared, lengths_of, require_queries_for
from ._sharing import SharedUntilChanged

_MOST_COUNTED = 2**63 - 1


class PeriodicNeighbors(NamedTuple):
    """`Neighbors` in a periodic cell: each lies at `points[index] + shift @ cell`."""

    indices: Array
    squared_distances: Array
    shifts: Array


class Matches(NamedTuple):
    """The matches of query q are the entries from `offsets[q]` up to `offsets[q + 1]`."""

    offsets: Array
    indices: Array
    squared_distances: Array
    shifts: Array | None
    """[entry, 3] in a periodic cell."""


class _Default(Enum):
    kept = "as before"


_KEPT = _Default.kept


class _Cell(NamedTuple):
    """Copies of the vectors and the flags as they were last given, or None."""

    vectors: Any = None
    flags: Any = None
    bound: _core.Cell = _core.Cell()
    sources: tuple[Any, ...] = ()
    box: tuple[float, ...] = ()

    def restated(self, cell: Any, periodic: Any, box: Any) -> _Cell:
        periods = self.box if box is _KEPT else () if box is None else box_lengths(box)
        restated = self if cell is _KEPT and periodic is _KEPT else self._with_cell(cell, periodic)
        if periods and restated.vectors is not None:
            raise ValueError("an index cannot have both a cell and a box; set one to None")
        return restated._replace(box=periods)

    def _with_cell(self, cell: Any, periodic: Any) -> _Cell:
        vectors, flags, _, sources, _ = self if cell is not None else _Cell()
        if cell is not None and cell is not _KEPT:
            vectors, sources = to_numpy(cell, "cell"), tuple(tracked([cell]))
        if periodic is not _KEPT:
            flags = None if periodic is None else to_numpy(periodic, "periodic")
        return _Cell(vectors, flags, cells(vectors, flags)[0], sources)


class _Contents(NamedTuple):
    """Replaced as one, so that an interrupt or another thread never sees half of a rebuild."""

    stored: _core.PointIndex
    place: Place
    shape: tuple[int, ...]
    dtype: str
    lengths: Array | None
    cell: _Cell
    sources: list[Any]
    """The tensors that require grad among those that it was built from."""


class _Queries(NamedTuple):
    contents: _Contents
    place: Place
    rows: tuple[int, ...]
    coordinates: _core.Array
    lengths: _core.Array


def _is_ready(queries: Any, shape: tuple[int, ...], dtype: str) -> bool:
    """The commonest case, told apart quickly: every check would pass, and nothing be converted."""
    return (
        type(queries) is np.ndarray
        and queries.shape[1:] == shape[1:]
        and len(shape) == 2
        and queries.dtype == dtype
        and queries.flags.aligned
    )


@eager_methods
class PointIndex(SharedUntilChanged):
    """Keeps its own copy of a cloud or a batch, on their device, for many searches.

    The searches are those of `plesio.knn` and `plesio.ball_query`, but a backward pass through
    their distances is an error. In a periodic cell, each image of a point is a neighbor of its own,
    and searches wait for the device. `copy.copy` and `copy.deepcopy` give an independent index.

    Args:
        points: [N, D] or [B, N, D].
        lengths: [B]. Only the first rows of each cloud count.
        cell: [3] lengths, or [3, 3] vectors as rows; for 2D points also [2] or [2, 2].
        periodic: One flag, or one for each cell vector. By default, all of them are.
        box: [D] periods in place of a cell, in up to 16 dimensions, with `math.inf` for an open
            axis. Only the nearest image of a point then counts, and results have no shifts.
        method: "automatic" builds a tree in up to 16 dimensions.
    """

    def __init__(
        self,
        points: Array,
        *,
        lengths: Array | None = None,
        cell: Any = None,
        periodic: Any = None,
        box: Any = None,
        method: Method = "automatic",
    ) -> None:
        self._method = choice("method", method, _core.Method)
        given = _Cell().restated(cell, periodic, box)
        self._build(place_of(points), _core.PointIndex(), points, lengths, given)

    def rebuild(
        self,
        points: Array,
        *,
        lengths: Array | None = _KEPT,
        cell: Any = _KEPT,
        periodic: Any = _KEPT,
        box: Any = _KEPT,
    ) -> None:
        """Replaces the points, on the same device.

        Each of `lengths`, `cell`, `periodic` and `box` stays as it was unless it is given. With
        `lengths=None` all rows count again, and `cell=None` or `box=None` opens space again.
        """
        before = self._contents
        place = self._place_for("points", points)
        # A CUDA graph needs the memory to stay. On the CPU, Ctrl-C could leave it half overwritten.
        in_place = place.gpu != HOST and not self._is_shared
        stored = before.stored if in_place else _core.PointIndex()
        self._build(place, stored, points, lengths, before.cell.restated(cell, periodic, box))
        self._is_shared = False

    def __len__(self) -> int:
        """The rows that it was built from, over all clouds."""
        return math.prod(self._contents.shape[:-1])

    @property
    def dimensions(self) -> int:
        """The coordinates of a point."""
        return self._contents.shape[-1]

    @property
    def nbytes(self) -> int:
        """The memory that it holds."""
        return self._contents.stored.bytes

    def knn(
        self,
        queries: Array | None,
        k: int,
        *,
        query_lengths: Array | None = None,
        exclude_self: bool = False,
        max_radius: float | Array | Squared = math.inf,
        norm: float = 2,
        method: Method = "automatic",
    ) -> Neighbors | PeriodicNeighbors:
        """See `plesio.knn`. In a periodic cell it returns `shifts` too."""
        criteria = Criteria("knn", max_radius, exclude_self, method, norm=norm)
        return self._search(self._queries(queries, query_lengths), count("k", k), criteria)

    def ball_query(
        self,
        queries: Array | None,
        radius: float | Array | Squared,
        max_neighbors: int,
        *,
        query_lengths: Array | None = None,
        exclude_self: bool = False,
        keep: Literal["first", "nearest"] = "first",
        strict: bool = False,
        padding: Literal["none", "first"] = "none",
        norm: float = 2,
        method: Method = "automatic",
    ) -> Neighbors | PeriodicNeighbors:
        """See `plesio.ball_query`. In a periodic cell it returns `shifts` too."""
        criteria = Criteria("ball_query", radius, exclude_self, method, keep, strict, norm, padding)
        k = count("max_neighbors", max_neighbors)
        return self._search(self._queries(queries, query_lengths), k, criteria)

    def radius_search(
        self,
        queries: Array | None,
        radius: float | Array | Squared,
        *,
        query_lengths: Array | None = None,
        exclude_self: bool = False,
        strict: bool = False,
        norm: float = 2,
        method: Method = "automatic",
    ) -> Matches:
        """Finds every point with d² <= radius², in index order. It waits for the device.

        The queries of a batch are numbered cloud by cloud.
        """
        contents, place, _, coordinates, lengths = self._queries(queries, query_lengths)
        dtype = contents.dtype
        criteria = Criteria("radius_search", radius, exclude_self, method, "first", strict, norm)
        found: list[Array] = []

        def reserve(matches: int, rows: int, is_periodic: bool) -> list[_core.Array]:
            found.append(place.empty((rows + 1,), "int64"))
            found.extend(place.empty((matches,), each) for each in ("int32", dtype))
            found.append(place.empty((matches, 3), "int32") if is_periodic else None)
            return [place.borrow(array) for array in found]

        bound = criteria.bind(place, dtype, "the index")
        is_double = dtype == "float64"
        contents.stored.radius_search(place.bind(), bound, coordinates, lengths, is_double, reserve)
        offsets, indices, distances, shifts = found
        shifts = None if shifts is None else place.cast(shifts, "int64")
        matches = Matches(offsets, place.cast(indices, "int64"), distances, shifts)
        return refuse_gradients("PointIndex.radius_search", matches, contents.sources)

    def count(
        self,
        queries: Array | None,
        radius: float | Array | Squared,
        *,
        at_most: int | None = None,
        query_lengths: Array | None = None,
        exclude_self: bool = False,
        strict: bool = False,
        norm: float = 2,
        method: Method = "automatic",
    ) -> Array:
        """How many points have d² <= radius²: int64 [M], or [B, M].

        Args:
            at_most: A query stops counting here.
        """
        contents, place, rows, coordinates, lengths = self._queries(queries, query_lengths)
        criteria = Criteria("count", radius, exclude_self, method, "first", strict, norm)
        bound = criteria.bind(place, contents.dtype, "the index")
        most = _MOST_COUNTED if at_most is None else count("at_most", at_most, _MOST_COUNTED)
        counts = place.empty(rows, "int64")
        is_double = contents.dtype == "float64"
        contents.stored.count(
            place.bind(), bound, coordinates, lengths, is_double, most, place.borrow(counts)
        )
        return counts

    def _build(
        self, place: Place, stored: _core.PointIndex, points: Any, lengths: Any, cell: _Cell
    ) -> None:
        sources = [*tracked([points]), *cell.sources]
        points = place.adopt("points", points, "the index")
        dtype = precision(points=points)
        points = reals(place, "points", points, dtype, "the index", *CLOUDS)
        if lengths is _KEPT:
            lengths = self._kept_lengths(points)
        elif lengths is not None:
            given = integers(place, "lengths", lengths, "points", "[B]")
            lengths = place.empty(tuple(given.shape), dtype_of(given))  # Its own copy.
            lengths[...] = given
        sizes = lengths_of(place, "lengths", lengths, points, "points")
        stored.rebuild(
            place.bind(), place.borrow(points), sizes, cell.bound, cell.box, self._method
        )
        self._contents = _Contents(
            stored, place, tuple(points.shape), dtype, lengths, cell, sources
        )

    def _kept_lengths(self, points: Array) -> Array | None:
        before = self._contents
        if before.lengths is not None and tuple(points.shape[:-1]) != before.shape[:-1]:
            raise ValueError(
                f"the index has lengths for points of the shape {before.shape}, which do not carry "
                f"over to {tuple(points.shape)}; give lengths, or lengths=None if all rows count"
            )
        return before.lengths

    def _place_for(self, name: str, values: Any) -> Place:
        """Results are of the kind of the array that was given."""
        place = place_of(values) if is_array(values) else self._contents.place
        self._contents.place.require_device(name, place, "the index")
        return place

    def _queries(self, queries: Any, lengths: Any) -> _Queries:
        contents = self._contents
        shape, dtype = contents.shape, contents.dtype
        if lengths is None and contents.place is NUMPY and _is_ready(queries, shape, dtype):
            return _Queries(contents, NUMPY, queries.shape[:1], _core.Array(queries), NO_ARRAY)
        place = self._place_for("queries", queries)
        if queries is None:
            if lengths is not None:
                raise ValueError("query_lengths need queries; the points have lengths of their own")
            return _Queries(contents, place, shape[:-1], NO_ARRAY, NO_ARRAY)
        if is_array(queries) and precision(queries=queries) == "float64" != dtype:
            raise TypeError(
                "queries are float64 but the index holds float32; round them to float32, or build "
                "the index from float64"
            )
        queries = reals(place, "queries", queries, dtype, "the index", *CLOUDS)
        require_queries_for(shape, queries)
        sizes = lengths_of(place, "query_lengths", lengths, queries, "the index")
        return _Queries(contents, place, tuple(queries.shape[:-1]), place.borrow(queries), sizes)

    def _search(
        self, queries: _Queries, k: int, criteria: Criteria
    ) -> Neighbors | PeriodicNeighbors:
        contents, place, rows, coordinates, lengths = queries
        dtype, is_periodic = contents.dtype, contents.cell.bound.is_periodic
        bound = criteria.bind(place, dtype, "the index")
        shape = (*rows, k)
        indices, distances = place.empty(shape, "int64"), place.empty(shape, dtype)
        shifts = place.empty((3 * math.prod(shape),), "int32") if is_periodic else None
        results = map(place.borrow, (indices, distances, shifts))
        contents.stored.search(place.bind(), bound, coordinates, lengths, *results)
        found: Neighbors | PeriodicNeighbors = Neighbors(indices, distances)
        if shifts is not None:
            shifts = place.cast(shifts, "int64").reshape(*shape, 3)
            found = PeriodicNeighbors(indices, distances, shifts)
        return refuse_gradients(f"PointIndex.{criteria.kind}", found, contents.sources)
