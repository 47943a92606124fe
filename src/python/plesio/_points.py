"""Point searches in one call."""

from __future__ import annotations

import math
from typing import Any, Literal, NamedTuple

from ._arguments import Method
from ._eager import eager
from ._kinds import is_array, is_tensor
from ._places import Array, place_of
from ._search import (
    Criteria,
    Squared,
    both_bounds,
    find_neighbors,
    lengths_or_offsets,
    sample_farthest,
)


class Neighbors(NamedTuple):
    """A row for each query. Real entries come first, then index -1 and distance infinity."""

    indices: Array
    squared_distances: Array


def knn(
    points: Array,
    queries: Array | None,
    k: int,
    *,
    point_lengths: Array | None = None,
    query_lengths: Array | None = None,
    point_offsets: Array | None = None,
    query_offsets: Array | None = None,
    exclude_self: bool = False,
    max_radius: float | Array | Squared = math.inf,
    norm: float = 2,
    method: Method = "automatic",
) -> Neighbors:
    """Finds each query's k nearest points, by ascending (distance, index).

    A point or query with a NaN or infinite coordinate takes part in no pair. With tensors, the
    distances are differentiable with respect to both clouds, in reverse and in forward mode.

    Args:
        points: [N, D] or [B, N, D], with any strides. Half precision is searched in float32.
        queries: [M, D] or [B, M, D]. With None, the points query themselves.
        k: It may exceed N.
        point_lengths: [B]. Only the first rows of each cloud count.
        query_lengths: [B]. Later rows get only padding.
        point_offsets: [B + 1], for clouds of any sizes in one [N, D]. Cloud b is the rows from
            `point_offsets[b]` up to `point_offsets[b + 1]`.
        query_offsets: [B + 1]. The same for the queries.
        exclude_self: Query i never gets point i.
        max_radius: Only points within it count. One number, or one for each query.
        norm: With 1, a distance is the sum of the absolute differences, and with `math.inf` the
            largest one. Neither is squared.
        method: Every method returns the same bits.

    Returns:
        int64 indices, local to each cloud, and squared distances: [M, k] or [B, M, k].
    """
    criteria = Criteria("knn", max_radius, exclude_self, method, norm=norm)
    bounds = both_bounds(point_lengths, query_lengths, point_offsets, query_offsets)
    return _search(points, queries, k, *bounds, criteria)


def ball_query(
    points: Array,
    queries: Array | None,
    radius: float | Array | Squared,
    max_neighbors: int,
    *,
    point_lengths: Array | None = None,
    query_lengths: Array | None = None,
    point_offsets: Array | None = None,
    query_offsets: Array | None = None,
    exclude_self: bool = False,
    keep: Literal["first", "nearest"] = "first",
    strict: bool = False,
    padding: Literal["none", "first"] = "none",
    norm: float = 2,
    method: Method = "automatic",
) -> Neighbors:
    """Finds up to `max_neighbors` points with d² <= radius² around each query.

    Arguments that `knn` has too, and the results, are as there.

    Args:
        radius: One number, or one for each query.
        keep: Of more points in a ball, the "first" in index order, or the "nearest".
        strict: Tests d² < radius² instead.
        padding: "first" fills a row with its first neighbor, as PointNet++ expects. A row with no
            neighbor at all still holds -1 and infinity.
    """
    criteria = Criteria("ball_query", radius, exclude_self, method, keep, strict, norm, padding)
    bounds = both_bounds(point_lengths, query_lengths, point_offsets, query_offsets)
    return _search(points, queries, max_neighbors, *bounds, criteria)


def farthest_points(
    points: Array,
    count: int,
    *,
    lengths: Array | None = None,
    point_offsets: Array | None = None,
    counts: Array | None = None,
    starts: Array | None = None,
) -> Array:
    """Picks points that cover a cloud evenly: each is the farthest from those before it.

    Args:
        points: [N, D] or [B, N, D]. Those with a NaN or infinite coordinate are never picked.
        count: How many to pick from each cloud.
        lengths: [B]. Only the first rows of each cloud count.
        point_offsets: [B + 1]. As for `knn`.
        counts: [B]. Cloud b gets at most `counts[b]` picks.
        starts: [B]. The first pick of each cloud; by default, point 0.

    Returns:
        int64 indices, [count] or [B, count], local to each cloud and padded with -1.
    """
    bounds = lengths_or_offsets("point", lengths, point_offsets)
    if is_tensor(points):
        from .torch import _operators

        return _operators.sample_farthest(points, count, bounds, counts, starts)
    return _sample_arrays(points, count, bounds, counts, starts)


@eager
def _sample_arrays(points: Any, *arguments: Any) -> Array:
    return sample_farthest(place_of(points), points, *arguments)


@eager
def _search_arrays(points: Any, queries: Any, *arguments: Any) -> Neighbors:
    place = place_of(points if is_array(points) else queries)
    distances, indices, _ = find_neighbors(place, points, queries, *arguments)
    return Neighbors(indices, distances)


def _search(
    points: Any, queries: Any, k: int, point_bounds: Any, query_bounds: Any, criteria: Criteria
) -> Neighbors:
    if queries is None:
        queries = points
        query_bounds = point_bounds if query_bounds is None else query_bounds
    if is_tensor(points) or is_tensor(queries):
        from .torch import _operators

        found = _operators.find_neighbors(points, queries, k, point_bounds, query_bounds, criteria)
        return Neighbors(found[1], found[0])
    return _search_arrays(points, queries, k, point_bounds, query_bounds, criteria)
