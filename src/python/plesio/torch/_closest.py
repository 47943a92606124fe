"""The operator `closest`, and the derivatives of a mesh's closest points."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .. import _core
from .._arguments import precision, real, require_axes
from .._places import OperatorPlace
from .._shape_index import ClosestPoints
from .._shapes import Rows, Shapes, coordinates, find_closest, simplex_kind
from . import _autograd
from ._operators import beside, define

# Squared distances, points, weights and indices. opcheck cannot sum results that begin with
# integers.
Found = tuple[Tensor, Tensor, Tensor, Tensor]


def _kind_and_dtype(vertices: Tensor, corners: Tensor, points: Tensor) -> tuple[str, str]:
    require_axes("vertices", vertices, "[V, D]")
    require_axes("points", points, "[M, D]")
    return simplex_kind(corners), precision(vertices=vertices, points=points)


def _closest(
    vertices: Tensor, corners: Tensor, points: Tensor, max_radius: float | None = None
) -> Found:
    kind, dtype = _kind_and_dtype(vertices, corners, points)
    place = OperatorPlace(vertices.device)
    shapes = Shapes.of(place, kind, vertices, corners, dtype)
    queries = coordinates(place, "points", points, dtype)
    stored = _core.ShapeIndex()
    stored.build(place.bind(), shapes.bind(place), _core.Cell())
    shape = {"points": (vertices.shape[1],), "weights": (corners.shape[1],)}
    rows = Rows(place, dtype, indices=(), keys=(), **shape)
    find_closest(
        stored, place, queries, math.inf if max_radius is None else max_radius, rows, dtype
    )
    distances, nearest, weights, indices = rows.take("keys", "points", "weights", "indices")
    return distances, nearest, weights, indices


def _fake(vertices: Tensor, corners: Tensor, points: Tensor, *_: object) -> Found:
    dtype = getattr(torch, _kind_and_dtype(vertices, corners, points)[1])
    count = points.shape[0]
    return (
        points.new_empty((count,), dtype=dtype),
        points.new_empty((count, vertices.shape[1]), dtype=dtype),
        points.new_empty((count, corners.shape[1]), dtype=dtype),
        points.new_empty((count,), dtype=torch.int64),
    )


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(-1, keepdim=True)


def _projected_weights(reaches: Tensor, found: Tensor) -> Tensor:
    """The weights of the nearest point on the corner, edge or face that `found` lies in.

    Args:
        reaches: [M, corners, D], from each query to the corners of its shape.
        found: [M, corners] weights, which are constant.
    """
    corners = torch.arange(found.shape[1], device=found.device)
    base = (corners == found.argmax(-1, keepdim=True)).to(found.dtype)
    origin = (base[..., None] * reaches).sum(-2)
    least_share = (16 * torch.finfo(found.dtype).eps) ** 2
    weights = base
    # Each is a direction at right angles to the earlier ones, and how it changes the weights.
    basis: list[tuple[Tensor, Tensor, Tensor]] = []
    for corner in range(found.shape[1]):
        edge = torch.where(found[:, corner, None] > 0, reaches[:, corner] - origin, 0)
        direction, change = edge, (corners == corner).to(found.dtype) - base
        for earlier, earlier_change, earlier_length in basis:
            along = _dot(direction, earlier) / earlier_length
            direction, change = direction - along * earlier, change - along * earlier_change
        counts = _dot(direction, direction) > least_share * _dot(edge, edge)
        direction = torch.where(counts, direction, 0)
        length = torch.where(counts, _dot(direction, direction), 1)
        basis.append((direction, change, length))
        offset = (weights[..., None] * reaches).sum(-2)
        weights = weights - change * (_dot(offset, direction) / length)
    return weights


def with_derivatives(
    vertices: Any, corners: Any, points: Any, found: ClosestPoints
) -> ClosestPoints:
    """Adds to the results how they change from here: zero, so that they keep their bits."""
    indices, distances, nearest, weights = found
    vertices = beside("points", indices, "vertices", vertices).to(distances.dtype)
    corners = beside("points", indices, "corners", corners)
    points = beside("vertices", distances, "points", points).to(distances.dtype)
    if corners.shape[0] == 0:
        nothing = points[:, :0].sum() + vertices[:0].sum()
        return ClosestPoints(indices, distances + nothing, nearest + nothing, weights + nothing)

    is_hit = (indices >= 0)[:, None]
    points = torch.where(is_hit, points, 0)
    reaches = vertices[corners[indices].long()] - points[:, None]
    reaches = torch.where(is_hit[..., None], reaches, 0)
    projected = _projected_weights(reaches, weights)
    offsets = (projected[..., None] * reaches).sum(-2)
    exact = _dot(offsets, offsets)[:, 0], points + offsets, projected
    changes = [values - values.detach() for values in exact]
    return ClosestPoints(
        indices, distances + changes[0], nearest + changes[1], weights + changes[2]
    )


def _composed(search: Callable[..., Found], inputs: tuple[Any, ...]) -> Found:
    vertices, corners, points, max_radius = inputs
    *values, indices = search(vertices.detach(), corners, points.detach(), max_radius)
    found = with_derivatives(vertices, corners, points, ClosestPoints(indices, *values))
    return found.squared_distances, found.points, found.weights, indices


define("closest", _closest, _fake)
_autograd.register("closest", _autograd.Derivatives(composed=_composed))


def closest(
    vertices: Tensor, corners: Tensor, points: Tensor, *, max_radius: float | None = None
) -> ClosestPoints:
    """`ShapeIndex.closest` as one operator, which builds its index and waits for the device.

    Distances, points and weights can be derived by the points and the vertices, any number of
    times, and it compiles with `fullgraph=True`.

    Args:
        vertices: [V, D].
        corners: [N, 3] for triangles, [N, 2] for segments or [N, 4] for tetrahedra.
        points: [M, D].
    """
    *values, indices = torch.ops.plesio.closest.default(
        beside("vertices", vertices, "vertices", vertices),
        beside("vertices", vertices, "corners", corners),
        beside("vertices", vertices, "points", points),
        None if max_radius is None else real("max_radius", max_radius),
    )
    return ClosestPoints(indices, *values)
