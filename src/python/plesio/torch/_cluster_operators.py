"""The operators behind plesio.torch.cluster. They read values, so each is opaque to a compiler."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .. import _search
from .._arguments import integers, precision, require_axes
from .._places import NUMPY, Array, OperatorPlace, Place
from .._point_index import PointIndex
from .._search import Criteria, Offsets
from ._operators import define

_WIDEST_ROW = 128


class _Arrays:
    """Small steps are several times quicker in NumPy, so a CPU's tensors take them there."""

    def __init__(self, device: torch.device) -> None:
        self._is_cpu = device.type == "cpu"
        self._device = device
        self.place: Place = NUMPY if self._is_cpu else OperatorPlace(device)
        self.module: Any = np if self._is_cpu else torch

    def from_tensor(self, name: str, tensor: Tensor) -> Array:
        if tensor.device != self._device:
            raise ValueError(f"{name} is on {tensor.device} but the points are on {self._device}")
        tensor = tensor.float() if tensor.dtype == torch.bfloat16 else tensor
        return tensor.numpy(force=True) if self._is_cpu else tensor.detach()

    def points(self, name: str, tensor: Tensor) -> Array:
        array = self.from_tensor(name, tensor)
        if array.ndim != 2:
            require_axes(name, array, "[N]", "[N, D]")
        return array[:, None] if array.ndim == 1 else array

    def to_tensor(self, array: Array) -> Tensor:
        tensor: Tensor = torch.from_numpy(array) if self._is_cpu else array
        return tensor

    def arange(self, end: int) -> Array:
        return np.arange(end) if self._is_cpu else torch.arange(end, device=self._device)

    def repeat(self, values: Array, counts: Array) -> Array:
        return values.repeat(counts) if self._is_cpu else values.repeat_interleave(counts)

    def batch(self, name: str, batch: Tensor | None, rows: int) -> tuple[Array | None, int]:
        """Also the number of clouds that it names."""
        if batch is None:
            return None, 1
        array = integers(self.place, name, self.from_tensor(name, batch), "the points")
        if len(array) != rows:
            raise ValueError(f"{name} has {len(array)} entries; give one for each of {rows} rows")
        if rows == 0:
            return array, 1
        if bool((array[1:] < array[:-1]).any() | (array[0] < 0)):
            raise ValueError(f"{name} is not sorted from 0 on; sort the rows by their clouds")
        return array, int(array[-1]) + 1

    def offsets(self, batch: Array | None, rows: int, clouds: int) -> Array:
        """Without a batch, all rows are in cloud 0."""
        numbers = self.arange(clouds + 1)
        if batch is None:
            return (numbers > 0) * rows
        return self.module.searchsorted(batch if self._is_cpu else batch.contiguous(), numbers)


def _cloud_count(named: int, batch_size: int | None) -> int:
    if batch_size is not None and batch_size < named:
        raise ValueError(f"batch_size is {batch_size}, but the batch names {named} clouds")
    return batch_size or named


def _matches(
    arrays: _Arrays,
    points: Array,
    queries: Array,
    most: int,
    bounds: Offsets | None,
    query_bounds: Offsets | None,
    criteria: Criteria,
) -> tuple[Array, Array]:
    """Indices within their clouds, query by query, and their counts."""
    # A large limit is often meant as none, and rows of its width would be nearly empty.
    if criteria.kind == "ball_query" and most > _WIDEST_ROW:
        wide = arrays.place.cast(points, precision(points=points, queries=queries))
        index = PointIndex(wide, point_offsets=bounds and bounds.values)
        options: dict[str, Any] = {
            "query_offsets": query_bounds and query_bounds.values,
            "exclude_self": criteria.exclude_self,
            "strict": True,
        }
        counts = index.count(queries, criteria.radius, at_most=most + 1, **options)
        if counts.max() <= most:
            return index.radius_search(queries, criteria.radius, **options).indices, counts
    _, found, counts = _search.find_neighbors(
        arrays.place, points, queries, most, bounds, query_bounds, criteria
    )
    is_full = criteria.kind == "knn" and bool((counts == most).all())
    return found.reshape(-1) if is_full else found[found >= 0], counts


def _find(
    arrays: _Arrays,
    points: Array,
    queries: Array,
    batches: dict[str, Tensor | None],
    batch_size: int | None,
    most: int,
    criteria: Criteria,
) -> tuple[Array, Array]:
    """The rows of the points, query by query, and their counts. `batches` has the points' first."""
    (point_name, point_batch), (query_name, query_batch) = batches.items()
    of_points, clouds = arrays.batch(point_name, point_batch, len(points))
    is_shared = query_batch is point_batch and len(points) == len(queries)
    of_queries, more = (
        (of_points, clouds) if is_shared else arrays.batch(query_name, query_batch, len(queries))
    )
    clouds = max(clouds, more)
    _cloud_count(clouds, batch_size)
    if clouds == 1:
        return _matches(arrays, points, queries, min(most, len(points)), None, None, criteria)

    starts = arrays.offsets(of_points, len(points), clouds)
    bounds = Offsets(starts)
    query_bounds = (
        bounds if is_shared else Offsets(arrays.offsets(of_queries, len(queries), clouds))
    )
    most = min(most, int((starts[1:] - starts[:-1]).max()))
    # The library would exclude equal indices within the two clouds, which are other rows.
    drops_own = criteria.exclude_self and not is_shared
    if drops_own:
        criteria = criteria._replace(exclude_self=False)
    found, counts = _matches(
        arrays, points, queries, most + drops_own, bounds, query_bounds, criteria
    )
    if of_queries is not None:
        found += arrays.repeat(starts[of_queries], counts)
    if drops_own:
        rows = arrays.repeat(arrays.arange(len(queries)), counts)
        is_kept, ends = found != rows, counts.cumsum(0)
        counts[rows[~is_kept]] -= 1
        is_kept[ends[counts > most] - 1] = False
        found, counts = found[is_kept], counts.clip(0, most)
    return found, counts


def _edges(
    x: Tensor,
    y: Tensor,
    batch_x: Tensor | None,
    batch_y: Tensor | None,
    batch_size: int | None,
    most: int,
    r: float | None,
    cosine: bool,
    exclude_self: bool,
    is_inward: bool,
) -> Tensor:
    if x.numel() == 0 or y.numel() == 0:
        return x.new_empty((2, 0), dtype=torch.int64)
    arrays = _Arrays(x.device)

    def points_of(name: str, tensor: Tensor) -> Array:
        if cosine:  # Among unit vectors, distance falls as the cosine rises.
            rows = tensor.detach().reshape(len(tensor), -1).to(getattr(torch, precision(x=tensor)))
            rows = rows / rows.abs().amax(dim=1, keepdim=True)  # Its squares might overflow.
            tensor = rows / torch.linalg.vector_norm(rows, dim=1, keepdim=True)
        return arrays.points(name, tensor)

    points = points_of("x", x)
    queries = points if y is x else points_of("y", y)
    if r is None:
        criteria = Criteria("knn", math.inf, exclude_self, "automatic")
    elif r >= 0:
        criteria = Criteria(
            "ball_query", _search.squared(r * r), exclude_self, "automatic", "first", True
        )
    else:
        raise ValueError(f"r is {r}; it must be 0 or more")
    names = ("batch", "the batch") if y is x and batch_y is batch_x else ("batch_x", "batch_y")
    batches = dict(zip(names, (batch_x, batch_y), strict=True))
    found, counts = _find(arrays, points, queries, batches, batch_size, most, criteria)

    edges = arrays.place.empty((2, len(found)), "int64")
    edges[int(is_inward)] = arrays.repeat(arrays.arange(len(counts)), counts)
    edges[1 - is_inward] = found
    return arrays.to_tensor(edges)


def _nearest(x: Tensor, y: Tensor, batch_x: Tensor | None, batch_y: Tensor | None) -> Tensor:
    arrays = _Arrays(x.device)
    queries, points = arrays.points("x", x), arrays.points("y", y)
    batches = {"batch_y": batch_y, "batch_x": batch_x}
    criteria = Criteria("knn", math.inf, False, "automatic")
    found = _find(arrays, points, queries, batches, None, 1, criteria)[0]
    if len(found) != len(queries):
        raise ValueError(
            "a row of x has no nearest row of y: it is not finite, or its cloud has no finite row "
            "in y; make batch_x and batch_y name the same clouds"
        )
    return arrays.to_tensor(found)


def _sample(
    src: Tensor,
    batch: Tensor | None,
    batch_size: int | None,
    ptr: Tensor | None,
    ratio: Tensor,
    seed: Tensor | None,
) -> Tensor:
    arrays = _Arrays(src.device)
    points = arrays.points("src", src.flatten(1) if src.ndim > 2 else src)
    if ptr is None:
        array, clouds = arrays.batch("batch", batch, len(points))
        starts = arrays.offsets(array, len(points), _cloud_count(clouds, batch_size))
    else:
        starts = integers(arrays.place, "ptr", arrays.from_tensor("ptr", ptr), "src", "[B + 1]")
    sizes = np.diff(arrays.to_tensor(starts).numpy(force=True))
    shares = (
        ratio.numpy(force=True)
        if ratio.is_floating_point() and ratio.itemsize >= 4
        else ratio.float().numpy(force=True)
    )
    if shares.size not in (1, len(sizes)) or not ((shares >= 0) & (shares <= 1)).all():
        raise ValueError(f"ratio is {ratio.tolist()}; give one from 0 to 1, or one for each cloud")

    # torch_cluster multiplies in float, unless it has a ratio in double for each cloud.
    dtype = shares.dtype if shares.ndim else np.float32
    counts = np.ceil(sizes.astype(np.float32) * shares.astype(dtype).reshape(-1)).astype(np.int64)
    counts = np.clip(counts, 0, np.maximum(sizes, 0))
    firsts = None if seed is None else np.random.default_rng(int(seed[0])).integers(sizes.clip(1))
    return _picks(arrays, points, starts, counts, firsts)


def _picks(arrays: _Arrays, points: Array, starts: Array, counts: Array, firsts: Array) -> Tensor:
    """A call gives each cloud a row as wide as the widest, so very unequal ones are halved."""
    widest, half = int(counts.max(initial=0)), len(counts) // 2
    if widest * len(counts) > 8 * counts.sum() + 2**16:
        cut = int(starts[half])
        before, after = (None, None) if firsts is None else (firsts[:half], firsts[half:])
        early = _picks(arrays, points[:cut], starts[: half + 1], counts[:half], before)
        late = _picks(arrays, points[cut:], starts[half:] - cut, counts[half:], after)
        return torch.cat([early, late + cut])
    picks = _search.sample_farthest(
        arrays.place,
        points,
        widest,
        Offsets(starts),
        arrays.place.upload(counts),
        None if firsts is None else arrays.place.upload(firsts),
    )
    return arrays.to_tensor((picks + starts[:-1, None])[picks >= 0])


def _unknown_size() -> Any:
    return torch.library.get_ctx().new_dynamic_size()


def _define(name: str, kernel: Callable[..., Tensor], shape: Callable[[Tensor], Any]) -> None:
    """Its results are integers, so autograd needs no part in it."""
    define(name, kernel, lambda x, *_: x.new_empty(shape(x), dtype=torch.int64))
    torch.library.impl(f"plesio::{name}", "Autograd", torch.library.fallthrough_kernel)


_define("cluster_edges", _edges, lambda _: (2, _unknown_size()))
_define("cluster_nearest", _nearest, lambda x: x.shape[:1])
_define("cluster_fps", _sample, lambda _: (_unknown_size(),))
