"""The operators under torch.ops.plesio, and the calls that bring loose arguments to them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .. import _gemv, _search
from .._arguments import MOST_ROWS, count, precision, real, require_axes
from .._kinds import require_plain
from .._places import OperatorPlace
from .._search import Criteria, both_bounds
from .._tracing import is_tracing
from . import _autograd, _gradients
from ._gradients import Found


def _knn(
    points: Tensor,
    queries: Tensor,
    k: int,
    point_lengths: Tensor | None = None,
    query_lengths: Tensor | None = None,
    padding: str = "none",
    norm: float = 2.0,
    max_radius: float | None = None,
    radii: Tensor | None = None,
    exclude_self: bool = False,
    method: str = "automatic",
    is_squared: bool = False,
    may_wait: bool = False,
    point_offsets: Tensor | None = None,
    query_offsets: Tensor | None = None,
) -> Found:
    given = radii if radii is not None else math.inf if max_radius is None else max_radius
    radius = _search.squared(given) if is_squared else given
    criteria = Criteria("knn", radius, exclude_self, method, norm=norm, padding=padding)
    place = OperatorPlace(points.device)
    bounds = both_bounds(point_lengths, query_lengths, point_offsets, query_offsets)
    return _search.find_neighbors(place, points, queries, k, *bounds, criteria, may_wait)


def _ball_query(
    points: Tensor,
    queries: Tensor,
    radius: float,
    max_neighbors: int,
    point_lengths: Tensor | None = None,
    query_lengths: Tensor | None = None,
    padding: str = "none",
    strict: bool = False,
    keep: str = "first",
    radii: Tensor | None = None,
    exclude_self: bool = False,
    method: str = "automatic",
    is_squared: bool = False,
    may_wait: bool = False,
    norm: float = 2.0,
    point_offsets: Tensor | None = None,
    query_offsets: Tensor | None = None,
) -> Found:
    given = radius if radii is None else radii
    reach = _search.squared(given) if is_squared else given
    criteria = Criteria("ball_query", reach, exclude_self, method, keep, strict, norm, padding)
    place = OperatorPlace(points.device)
    bounds = both_bounds(point_lengths, query_lengths, point_offsets, query_offsets)
    return _search.find_neighbors(
        place, points, queries, max_neighbors, *bounds, criteria, may_wait
    )


def _farthest_points(
    points: Tensor,
    count: int,
    lengths: Tensor | None = None,
    counts: Tensor | None = None,
    starts: Tensor | None = None,
    may_wait: bool = False,
    point_offsets: Tensor | None = None,
) -> Tensor:
    place = OperatorPlace(points.device)
    bounds = _search.lengths_or_offsets("point", lengths, point_offsets)
    indices: Tensor = _search.sample_farthest(
        place, points, count, bounds, counts, starts, may_wait
    )
    return indices


def _product(
    a: Tensor, x: Tensor, y: Tensor | None = None, alpha: float = 1.0, beta: float = 1.0
) -> Tensor:
    result: Tensor = _gemv.multiply(OperatorPlace(a.device), a, x, y, alpha, beta)
    return result


def _fake_knn(points: Tensor, queries: Tensor, k: int, *_: object) -> Found:
    dtype = getattr(torch, _search.search_precision(points, queries))
    rows = queries.shape[:-1]
    indices = queries.new_empty((*rows, k), dtype=torch.int64)
    return indices.new_empty(indices.shape, dtype=dtype), indices, indices.new_empty(rows)


def _fake_ball_query(points: Tensor, queries: Tensor, _radius: float, k: int, *_: object) -> Found:
    return _fake_knn(points, queries, k)


def _fake_farthest_points(points: Tensor, count: int, *others: Any) -> Tensor:
    precision(points=points)
    require_axes("points", points, *_search.CLOUDS)
    rows = _search.sample_rows(points, others[4] if len(others) > 4 else None)
    return points.new_empty((*rows, count), dtype=torch.int64)


def _fake_product(a: Tensor, x: Tensor, y: Tensor | None = None, *_: object) -> Tensor:
    return a.new_empty(a.shape[:1], dtype=getattr(torch, _gemv.product_dtype(a, x, y)))


def define(name: str, kernel: Callable[..., Any], fake: Callable[..., Any]) -> None:
    # torch.library.custom_op does the same, but adds checks that cost more than a small search.
    schema = torch.library.infer_schema(kernel, mutates_args=())
    torch.library.define(f"plesio::{name}", schema, tags=(torch.Tag.pt2_compliant_tag,))
    torch.library.impl(f"plesio::{name}", "default", kernel)
    torch.library.register_fake(f"plesio::{name}", fake)


define("knn", _knn, _fake_knn)
define("ball_query", _ball_query, _fake_ball_query)
define("farthest_points", _farthest_points, _fake_farthest_points)
define("gemv", _product, _fake_product)
_autograd.register("knn", _gradients.KNN)
_autograd.register("ball_query", _gradients.BALL_QUERY)
_autograd.register("gemv", _gradients.GEMV)


def beside(owner: str, tensor: Tensor, name: str, values: Any) -> Any:
    """Tensors pass as they are, for autograd to see; the operator checks their device."""
    if values is None:
        return None
    require_plain(name, values)
    if isinstance(values, Tensor):
        return values
    if isinstance(values, (list, tuple)):
        listed = torch.tensor(values, device=tensor.device)
        if listed.is_floating_point() and tensor.dtype == torch.float64:
            return torch.tensor(values, dtype=tensor.dtype, device=tensor.device)
        return listed
    return OperatorPlace(tensor.device).adopt(name, values, owner)


def symbolic_count(name: str, value: Any, most: int = MOST_ROWS) -> Any:
    return value if isinstance(value, torch.SymInt) else count(name, value, most)


def _split(points: Tensor, name: str, bounds: Any) -> tuple[Any, Any]:
    """Lengths and offsets, of which at least one is None."""
    if isinstance(bounds, _search.Offsets):
        return None, beside("points", points, f"{name or 'point_'}offsets", bounds.values)
    return beside("points", points, f"{name}lengths", bounds), None


def find_neighbors(
    points: Any, queries: Any, k: int, point_bounds: Any, query_bounds: Any, criteria: Criteria
) -> Found:
    kind, radius, exclude_self, method, keep, strict, norm, padding = criteria
    radius, is_squared = _search.split_squared(radius)
    points = beside("queries", queries, "points", points)
    queries = beside("points", points, "queries", queries)
    of_points = _split(points, "point_", point_bounds)
    is_shared = isinstance(point_bounds, _search.Offsets) and point_bounds.are(query_bounds)
    of_queries = of_points if is_shared else _split(points, "query_", query_bounds)
    lengths = of_points[0], of_queries[0]
    if isinstance(radius, Tensor):
        require_plain("radius", radius)
    if isinstance(radius, Tensor) and radius.ndim == 0 and radius.device == points.device:
        radius = radius.detach().double().expand(queries.shape[:-1])  # Reading it would wait.
    if _search.is_per_query(radius):
        radius, radii = 0.0, beside("points", points, "radius", radius)
    else:
        radius, radii = real("radius", radius), None

    _search.norm_of(norm)
    shared = (radii, bool(exclude_self), method, is_squared, not is_tracing())
    if kind == "knn":
        operator = torch.ops.plesio.knn.default
        own: tuple[Any, ...] = (
            symbolic_count("k", k),
            *lengths,
            padding,
            float(norm),
            radius,
            *shared,
        )
    else:
        operator = torch.ops.plesio.ball_query.default
        size = symbolic_count("max_neighbors", k)
        own = (radius, size, *lengths, padding, bool(strict), keep, *shared, float(norm))
    found: Found = operator(points, queries, *own, of_points[1], of_queries[1])
    return found


def sample_farthest(points: Tensor, samples: int, bounds: Any, counts: Any, starts: Any) -> Tensor:
    lengths, offsets = _split(points, "", bounds)
    indices: Tensor = torch.ops.plesio.farthest_points.default(
        beside("points", points, "points", points),
        symbolic_count("count", samples),
        lengths,
        beside("points", points, "counts", counts),
        beside("points", points, "starts", starts),
        not is_tracing(),
        offsets,
    )
    return indices


def multiply(a: Tensor, x: Any, y: Any, alpha: float, beta: float) -> Tensor:
    a, x, y = beside("a", a, "a", a), beside("a", a, "x", x), beside("a", a, "y", y)
    result: Tensor = torch.ops.plesio.gemv.default(a, x, y, alpha, beta)
    return result
