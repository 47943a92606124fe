"""Point searches on any framework's arrays, below autograd."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

from . import _core
from ._arguments import (
    choice,
    count,
    integers,
    precision,
    real,
    reals,
    require_axes,
    require_few_rows,
)
from ._kinds import is_array
from ._places import NO_ARRAY, NUMPY, Array, Place

CLOUDS = ("[N, D]", "[B, N, D]")

# The index and the distance in a place without a neighbor. The last two are PyTorch3D's.
FILLERS = {
    "none": (-1, math.inf),
    "first": (-1, math.inf),
    "zeros": (0, 0.0),
    "zero_distance": (-1, 0.0),
}


_NORMS = {1: _core.Norm.l1, 2: _core.Norm.l2, math.inf: _core.Norm.linf}


def norm_of(norm: float) -> _core.Norm:
    if norm not in tuple(_NORMS):
        raise ValueError(f"norm is {norm!r}; it must be 1, 2 or math.inf")
    return _NORMS[norm]


class Squared(NamedTuple):
    """See `squared`."""

    value: Any


def squared(radius: float | Array) -> Squared:
    """Gives a radius, or an array of radii, as its square.

    The root of a squared distance, squared again, may fall short of that distance.
    """
    return Squared(radius)


def split_squared(radius: Any) -> tuple[Any, bool]:
    """The numbers, and whether they are squares."""
    return (radius.value, True) if isinstance(radius, Squared) else (radius, False)


class Criteria(NamedTuple):
    """What to look for. `radius` is one number, or one for each query."""

    kind: str
    radius: Any
    exclude_self: bool
    method: str
    keep: str = "nearest"
    strict: bool = False
    norm: float = 2
    padding: str = "none"

    def bind(self, place: Place, dtype: str, owner: str) -> _core.Criteria:
        is_plain = tuple(map(type, self)) in _PLAIN_TYPES and (
            type(self.radius) is float or type(self.radius.value) is float
        )
        return _bind_plain(self) if is_plain else self.bind_anew(place, dtype, owner)

    def bind_anew(self, place: Place, dtype: str, owner: str) -> _core.Criteria:
        norm = norm_of(self.norm)
        if self.padding not in FILLERS:
            raise ValueError(f"padding is {self.padding!r}; it must be 'none' or 'first'")
        name = "max_radius" if self.kind == "knn" else "radius"
        given, is_squared = split_squared(self.radius)
        if is_per_query(given):
            radius, radii = 0.0, reals(place, name, given, dtype, owner, "[M]", "[B, M]")
        else:
            radius, radii = real(name, given), None
        return _core.Criteria(
            _core.SearchKind[self.kind],
            radius,
            place.borrow(radii),
            is_squared,
            choice("keep", self.keep, _core.Keep),
            choice("method", self.method, _core.Method),
            bool(self.exclude_self),
            bool(self.strict),
            norm,
            self.padding == "first",
            *FILLERS[self.padding],
        )


_PLAIN_TYPES = [
    (str, radius, bool, str, str, bool, norm, str)
    for radius in (float, Squared)
    for norm in (int, float)
]


@functools.lru_cache
def _bind_plain(criteria: Criteria) -> _core.Criteria:
    """Checking them would take longer than a search for one query does."""
    return criteria.bind_anew(NUMPY, "float64", "points")


def is_per_query(radius: Any) -> bool:
    return isinstance(radius, (list, tuple)) or (is_array(radius) and radius.ndim != 0)


def require_queries_for(point_shape: tuple[int, ...], queries: Array) -> None:
    if (queries.shape[:-2], queries.shape[-1:]) != (point_shape[:-2], point_shape[-1:]) or (
        queries.ndim != len(point_shape)
    ):
        raise ValueError(
            f"the shape of points is {tuple(point_shape)} but that of queries is "
            f"{tuple(queries.shape)}; they must be [N, D] and [M, D], or [B, N, D] and [B, M, D]"
        )


class Offsets(NamedTuple):
    """In the place of lengths: cloud c is the rows of [N, D] from entry c up to entry c + 1."""

    values: Any

    def are(self, other: Any) -> bool:
        return isinstance(other, Offsets) and other.values is self.values


def lengths_or_offsets(name: str, lengths: Any, offsets: Any) -> Any:
    """`name` is "point" or "query"."""
    if offsets is None:
        return lengths
    if lengths is not None:
        raise ValueError(f"both lengths and {name}_offsets are given; give one of them")
    return Offsets(offsets)


def both_bounds(
    point_lengths: Any, query_lengths: Any, point_offsets: Any, query_offsets: Any
) -> tuple[Any, Any]:
    """They are one object if they were given as one."""
    of_points = lengths_or_offsets("point", point_lengths, point_offsets)
    if query_offsets is point_offsets and query_lengths is point_lengths:
        return of_points, of_points
    return of_points, lengths_or_offsets("query", query_lengths, query_offsets)


def bounds_array(place: Place, name: str, bounds: Any, clouds: Array, owner: str) -> Array | None:
    """`name` is that of the argument, were it lengths."""
    if isinstance(bounds, Offsets):
        name = "query_offsets" if name.startswith("query") else "point_offsets"
        if clouds.ndim != 2:
            raise ValueError(f"{name} divide the rows of [N, D], not of {tuple(clouds.shape)}")
        return integers(place, name, bounds.values, owner, "[B + 1]")
    if bounds is not None and clouds.ndim != 3:
        raise ValueError(f"{name} are for a batch [B, N, D], not for {tuple(clouds.shape)}")
    return integers(place, name, bounds, owner, "[B]")


def bounds_of(place: Place, name: str, bounds: Any, clouds: Array, owner: str) -> _core.Array:
    if bounds is None:
        return NO_ARRAY
    return place.borrow(bounds_array(place, name, bounds, clouds, owner))


def sample_rows(points: Array, offsets: Array | None) -> tuple[int, ...]:
    return tuple(points.shape[:-2]) if offsets is None else (max(offsets.shape[0] - 1, 0),)


def search_precision(points: Array, queries: Array) -> str:
    """Checks all that shapes and types can tell."""
    dtype = precision(points=points, queries=queries)
    require_axes("points", points, *CLOUDS)
    require_queries_for(points.shape, queries)
    return dtype


def find_neighbors(
    place: Place,
    points: Any,
    queries: Any,
    k: int,
    point_bounds: Any,
    query_bounds: Any,
    criteria: Criteria,
    may_wait: bool = True,
) -> tuple[Array, Array, Array]:
    """Returns distances, indices and the number of real entries in each row.

    `may_wait` is false in a compiled, exported or traced graph.
    """
    is_self_search = queries is points
    points = place.adopt("points", points, "queries")
    queries = points if is_self_search else place.adopt("queries", queries, "points")
    dtype = search_precision(points, queries)
    require_few_rows("points", points)
    require_few_rows("queries", queries)
    points = place.cast(points, dtype)
    queries = points if is_self_search else place.cast(queries, dtype)

    bound = criteria.bind(place, dtype, "points")
    point_counts = bounds_of(place, "point_lengths", point_bounds, points, "points")
    query_counts = point_counts  # The same arrays let the library sort the points only once.
    if query_bounds is not point_bounds:
        query_counts = bounds_of(place, "query_lengths", query_bounds, queries, "points")

    rows = tuple(queries.shape[:-1])
    shape = (*rows, count("k" if criteria.kind == "knn" else "max_neighbors", k))
    indices, distances = place.empty(shape, "int64"), place.empty(shape, dtype)
    counts = place.empty(rows, "int64")
    _core.search(
        place.bind(),
        bound,
        place.borrow(points),
        point_counts,
        place.borrow(queries),
        query_counts,
        place.borrow(indices),
        place.borrow(distances),
        place.borrow(counts),
        may_wait,
    )
    return distances, indices, counts


def sample_farthest(
    place: Place,
    points: Any,
    samples: int,
    bounds: Any,
    counts: Any,
    starts: Any,
    may_wait: bool = True,
) -> Array:
    points = place.adopt("points", points, "points")
    points = reals(place, "points", points, precision(points=points), "points", *CLOUDS)
    sizes = bounds_array(place, "lengths", bounds, points, "points")
    rows = sample_rows(points, sizes if isinstance(bounds, Offsets) else None)
    indices = place.empty((*rows, count("count", samples)), "int64")
    _core.farthest_points(
        place.bind(),
        place.borrow(points),
        place.borrow(sizes),
        place.borrow(integers(place, "counts", counts, "points", "[B]")),
        place.borrow(integers(place, "starts", starts, "points", "[B]")),
        place.borrow(indices),
        may_wait,
    )
    return indices
