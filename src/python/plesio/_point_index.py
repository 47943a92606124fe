"""Points that are prepared once and searched often."""

from __future__ import annotations

import math
from enum import Enum
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _core
from ._arguments import MOST_ROWS, Method, box_lengths, cells, choice, count, precision, reals
from ._cloud_by_cloud import CloudByCloud, cuts_of, joined
from ._eager import eager_methods, refuse_gradients, tracked
from ._kinds import is_array
from ._places import HOST, NO_ARRAY, NUMPY, OWNER, Array, Place, dtype_of, place_of, to_numpy
from ._points import Neighbors
from ._search import (
    CLOUDS,
    Criteria,
    Offsets,
    Squared,
    bounds_array,
    bounds_of,
    is_per_query,
    lengths_or_offsets,
    require_queries_for,
    split_squared,
)
from ._sharing import SharedUntilChanged, attached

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
    sources: tuple[Any, ...] = ()
    box: tuple[float, ...] = ()

    def restated(self, cell: Any, periodic: Any, box: Any) -> _Cell:
        periods = self.box if box is _KEPT else () if box is None else box_lengths(box)
        vectors, flags, sources, _ = self if cell is not None else _Cell()
        if cell is not None and cell is not _KEPT:
            vectors, sources = to_numpy(cell, "cell"), tuple(tracked([cell]))
        if periodic is not _KEPT:
            flags = None if periodic is None else to_numpy(periodic, "periodic")
        if periods and vectors is not None:
            raise ValueError("an index cannot have both a cell and a box; set one to None")
        return _Cell(vectors, flags, sources, periods)

    def of_clouds(self, clouds: int) -> list[_core.Cell]:
        """Only one, if all clouds share it."""
        if self.vectors is None and self.flags is None:
            return cells(None, None)
        counts = [len(self.vectors)] if np.ndim(self.vectors) == 3 else []
        counts += [len(self.flags)] if np.ndim(self.flags) == 2 else []
        return cells(self.vectors, self.flags, clouds if max(counts, default=1) != 1 else 1)


class _Contents(NamedTuple):
    """Replaced as one, so that an interrupt or another thread never sees half of a rebuild."""

    stored: _core.PointIndex | CloudByCloud
    place: Place
    shape: tuple[int, ...]
    dtype: str
    bounds: Any
    """Its own copy of the lengths or the `Offsets`, or None."""
    cell: _Cell
    is_periodic: bool
    sources: list[Any]
    """The tensors that require grad among those that it was built from."""


class _Queries(NamedTuple):
    contents: _Contents
    stored: _core.PointIndex | CloudByCloud
    place: Place
    rows: tuple[int, ...]
    coordinates: _core.Array
    bounds: _core.Array

    def bind(self, criteria: Criteria) -> _core.Criteria:
        bound = criteria.bind(self.place, self.contents.dtype, OWNER)
        if isinstance(self.stored, CloudByCloud):  # No one call of the library sees all radii.
            radii, _ = split_squared(criteria.radius)
            if is_per_query(radii) and tuple(np.shape(radii)) != self.rows:
                raise ValueError(
                    f"the radii have the shape {tuple(np.shape(radii))}; give one for each query, "
                    f"as {self.rows}"
                )
        return bound


def _clouds(shape: tuple[int, ...], bounds: Any) -> int:
    if isinstance(bounds, Offsets):
        return max(len(bounds.values) - 1, 0)
    return shape[0] if len(shape) == 3 else 1


def _is_ready(queries: Any, shape: tuple[int, ...], dtype: str) -> bool:
    """The commonest case, told apart quickly: every check would pass, and nothing be converted."""
    return (
        type(queries) is np.ndarray
        and queries.shape[1:] == shape[1:]
        and len(shape) == 2
        and queries.dtype == dtype
        and queries.flags.aligned
        and len(queries) <= MOST_ROWS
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
        point_offsets: [B + 1], for clouds of any sizes in one [N, D]. See `plesio.knn`.
        cell: [3] lengths, or [3, 3] vectors as rows; for 2D points also [2] or [2, 2]. With
            [B, 3, 3], each cloud has its own, and is searched by itself.
        periodic: One flag, one for each cell vector, or [B, 3]. By default, all of them are.
        box: [D] periods in place of a cell, in up to 16 dimensions, with `math.inf` for an open
            axis. Only the nearest image of a point then counts, and results have no shifts.
        method: "automatic" builds a tree in up to 16 dimensions.
    """

    def __init__(
        self,
        points: Array,
        *,
        lengths: Array | None = None,
        point_offsets: Array | None = None,
        cell: Any = None,
        periodic: Any = None,
        box: Any = None,
        method: Method = "automatic",
    ) -> None:
        self._method = choice("method", method, _core.Method)
        given = _Cell().restated(cell, periodic, box)
        bounds = lengths_or_offsets("point", lengths, point_offsets)
        self._build(place_of(points), None, points, bounds, given)

    def rebuild(
        self,
        points: Array,
        *,
        lengths: Array | None = _KEPT,
        point_offsets: Array | None = _KEPT,
        cell: Any = _KEPT,
        periodic: Any = _KEPT,
        box: Any = _KEPT,
    ) -> None:
        """Replaces the points, on the same device.

        Each keyword stays as it was unless it is given. With `lengths=None` all rows count again,
        and `cell=None` or `box=None` opens space again.
        """
        before = self._contents
        place = before.place.for_results("points", points)
        # A CUDA graph needs the memory to stay. On the CPU, Ctrl-C could leave it half overwritten.
        in_place = place.gpu != HOST and not self._is_shared
        bounds: Any = _KEPT
        if lengths is not _KEPT or point_offsets is not _KEPT:
            given = (None if value is _KEPT else value for value in (lengths, point_offsets))
            bounds = lengths_or_offsets("point", *given)
        space = before.cell.restated(cell, periodic, box)
        self._build(place, before.stored if in_place else None, points, bounds, space)
        self._is_shared = False

    def __len__(self) -> int:
        """The rows that it was built from, over all clouds."""
        return math.prod(self._contents.shape[:-1])

    def __repr__(self) -> str:
        own = self._contents
        clouds = (
            ""
            if own.bounds is None and len(own.shape) == 2
            else f" in {_clouds(own.shape, own.bounds)} clouds"
        )
        space = ", periodic" if own.is_periodic or own.cell.box else ""
        kind = f"{self.dimensions}D {own.dtype}{space}, {own.place.device}"
        return f"<{type(self).__name__} of {len(self)} points{clouds}, {kind}>"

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
        query_offsets: Array | None = None,
        exclude_self: bool = False,
        max_radius: float | Array | Squared = math.inf,
        norm: float = 2,
        method: Method = "automatic",
    ) -> Neighbors | PeriodicNeighbors:
        """See `plesio.knn`. In a periodic cell it returns `shifts` too."""
        criteria = Criteria("knn", max_radius, exclude_self, method, norm=norm)
        return self._search(
            self._queries(queries, query_lengths, query_offsets), count("k", k), criteria
        )

    def ball_query(
        self,
        queries: Array | None,
        radius: float | Array | Squared,
        max_neighbors: int,
        *,
        query_lengths: Array | None = None,
        query_offsets: Array | None = None,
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
        return self._search(self._queries(queries, query_lengths, query_offsets), k, criteria)

    def radius_search(
        self,
        queries: Array | None,
        radius: float | Array | Squared,
        *,
        query_lengths: Array | None = None,
        query_offsets: Array | None = None,
        exclude_self: bool = False,
        strict: bool = False,
        norm: float = 2,
        method: Method = "automatic",
    ) -> Matches:
        """Finds every point with d² <= radius², in index order. It waits for the device.

        The queries of a batch are numbered cloud by cloud.
        """
        given = self._queries(queries, query_lengths, query_offsets)
        contents, stored, place, _, coordinates, bounds = given
        dtype = contents.dtype
        criteria = Criteria("radius_search", radius, exclude_self, method, "first", strict, norm)
        found: list[Array] = []

        def reserve(matches: int, rows: int, is_periodic: bool) -> list[_core.Array]:
            found.append(place.empty((rows + 1,), "int64"))
            found.extend(place.empty((matches,), each) for each in ("int32", dtype))
            found.append(place.empty((matches, 3), "int32") if is_periodic else None)
            return [place.borrow(array) for array in found[-4:]]

        bound = given.bind(criteria)
        is_double = dtype == "float64"
        stored.radius_search(place.bind(), bound, coordinates, bounds, is_double, reserve)
        offsets, indices, distances, shifts = found if len(found) == 4 else joined(place, found)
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
        query_offsets: Array | None = None,
        exclude_self: bool = False,
        strict: bool = False,
        norm: float = 2,
        method: Method = "automatic",
    ) -> Array:
        """How many points have d² <= radius²: int64 [M], or [B, M].

        Args:
            at_most: A query stops counting here.
        """
        given = self._queries(queries, query_lengths, query_offsets)
        contents, stored, place, rows, coordinates, bounds = given
        criteria = Criteria("count", radius, exclude_self, method, "first", strict, norm)
        bound = given.bind(criteria)
        most = _MOST_COUNTED if at_most is None else count("at_most", at_most, _MOST_COUNTED)
        counts = place.empty(rows, "int64")
        is_double = contents.dtype == "float64"
        stored.count(
            place.bind(), bound, coordinates, bounds, is_double, most, place.borrow(counts)
        )
        return counts

    def _build(self, place: Place, reused: Any, points: Any, bounds: Any, cell: _Cell) -> None:
        sources = [*tracked([points]), *cell.sources]
        points = place.adopt("points", points, OWNER)
        dtype = precision(points=points)
        points = reals(place, "points", points, dtype, OWNER, *CLOUDS)
        shape = tuple(points.shape)
        is_kept = bounds is _KEPT
        bounds = self._kept_bounds(shape) if is_kept else bounds
        sizes = bounds_array(place, "lengths", bounds, points, "points")
        if sizes is not None and not is_kept:
            own = place.empty(tuple(sizes.shape), dtype_of(sizes))
            own[...] = sizes
            bounds = Offsets(own) if isinstance(bounds, Offsets) else own

        each = cell.of_clouds(_clouds(shape, bounds)) or cells(None, None)
        arrays = place.bind(), place.borrow(points), place.borrow(sizes)
        stored: _core.PointIndex | CloudByCloud
        if len(each) == 1:
            stored = reused if isinstance(reused, _core.PointIndex) else _core.PointIndex()
            stored.rebuild(*arrays, each[0], cell.box, self._method)
        else:
            stored = CloudByCloud.of(*arrays, cuts_of("point", shape, bounds), each, self._method)
        is_periodic = any(own.is_periodic for own in each)
        self._contents = _Contents(stored, place, shape, dtype, bounds, cell, is_periodic, sources)

    def _kept_bounds(self, shape: tuple[int, ...]) -> Any:
        before = self._contents
        if before.bounds is not None and shape[:-1] != before.shape[:-1]:
            name = "point_offsets" if isinstance(before.bounds, Offsets) else "lengths"
            raise ValueError(
                f"the index has {name} for points of the shape {before.shape}, which do not carry "
                f"over to {shape}; give {name}, or {name}=None if all rows count"
            )
        return before.bounds

    def _arguments(self) -> dict[str, Any]:
        stored, place, shape, dtype, bounds, cell, *_ = self._contents
        points = place.empty(shape, dtype)
        stored.copy_points(place.bind(), place.borrow(points))
        # The index never wrote the rows that belong to no cloud.
        if isinstance(bounds, Offsets):
            points[int(bounds.values[-1]) :] = 0
        elif bounds is not None:
            points[place.upload(np.arange(shape[1]) >= to_numpy(bounds)[:, None])] = 0
        named = (
            {"point_offsets": bounds.values} if isinstance(bounds, Offsets) else {"lengths": bounds}
        )
        space = {"cell": cell.vectors, "periodic": cell.flags, "box": cell.box or None}
        return {"points": points, **named, **space, "method": self._method.name}

    def __getstate__(self) -> dict[str, Any]:
        return {"arguments": self._arguments(), "attached": attached(self, "_contents", "_method")}

    def _queries(self, queries: Any, lengths: Any, offsets: Any) -> _Queries:
        contents = self._contents
        stored, home, shape, dtype = contents[:4]
        bounds = lengths if offsets is None else lengths_or_offsets("query", lengths, offsets)
        is_plain = bounds is None and contents.bounds is None and home is NUMPY
        if is_plain and _is_ready(queries, shape, dtype):
            rows = queries.shape[:1]
            return _Queries(contents, stored, NUMPY, rows, _core.Array(queries), NO_ARRAY)
        place = home.for_results("queries", queries)
        if queries is None:
            if bounds is not None:
                name = "query_lengths" if offsets is None else "query_offsets"
                raise ValueError(f"{name} need queries; the points have their own")
            return _Queries(contents, stored, place, shape[:-1], NO_ARRAY, NO_ARRAY)
        if is_array(queries) and dtype_of(queries) == "float64" != dtype:
            raise TypeError(
                "queries are float64 but the index holds float32; round them to float32, or build "
                "the index from float64"
            )
        queries = reals(place, "queries", queries, dtype, OWNER, *CLOUDS)
        require_queries_for(shape, queries)
        sizes = bounds_of(place, "query_lengths", bounds, queries, OWNER)
        if isinstance(stored, CloudByCloud):
            stored = stored.for_queries(cuts_of("query", tuple(queries.shape), bounds))
        rows = tuple(queries.shape[:-1])
        return _Queries(contents, stored, place, rows, place.borrow(queries), sizes)

    def _search(
        self, queries: _Queries, k: int, criteria: Criteria
    ) -> Neighbors | PeriodicNeighbors:
        contents, stored, place, rows, coordinates, bounds = queries
        dtype, is_periodic = contents.dtype, contents.is_periodic
        bound, call = queries.bind(criteria), place.bind()  # Refuses tracers before they are read.
        shape = (*rows, k)
        indices, distances = place.empty(shape, "int64"), place.empty(shape, dtype)
        shifts = place.empty((*rows, 3 * k), "int32") if is_periodic else None
        results = place.borrow(indices), place.borrow(distances), place.borrow(shifts)
        stored.search(call, bound, coordinates, bounds, *results)
        found: Neighbors | PeriodicNeighbors = Neighbors(indices, distances)
        if shifts is not None:
            shifts = place.cast(shifts, "int64").reshape(*shape, 3)
            found = PeriodicNeighbors(indices, distances, shifts)
        return refuse_gradients(f"PointIndex.{criteria.kind}", found, contents.sources)
