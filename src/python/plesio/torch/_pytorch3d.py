"""Functions with the arguments and results of their namesakes in pytorch3d.ops."""

from __future__ import annotations

import math
from typing import NamedTuple

import torch
from torch import Tensor

from .._arguments import require_axes
from .._kinds import require_plain
from .._search import Criteria
from .._tracing import require_untraced
from . import _operators


class KNN(NamedTuple):
    """Distances and int64 indices [B, P1, K], and if asked for, the neighbors [B, P1, K, D]."""

    dists: Tensor
    idx: Tensor
    knn: Tensor | None


def knn_points(
    p1: Tensor,
    p2: Tensor,
    lengths1: Tensor | None = None,
    lengths2: Tensor | None = None,
    norm: int = 2,
    K: int = 1,
    version: int = -1,
    return_nn: bool = False,
    return_sorted: bool = True,
) -> KNN:
    """Finds the K nearest points of `p2` for each query of `p1`. Indices and distances pad with 0.

    Args:
        p1: The queries, [B, P1, D].
        p2: The points, [B, P2, D].
        lengths1, lengths2: [B]. Only the first rows of each cloud count.
        norm: 2 gives squared Euclidean distances, and 1 sums of absolute differences.
        version, return_sorted: They have no effect. Rows are always sorted.
        return_nn: Also gathers the neighbors' coordinates.
    """
    _require_batches(p1=p1, p2=p2)
    criteria = Criteria("knn", math.inf, False, "automatic", norm=norm, padding="zeros")
    distances, indices, _ = _operators.find_neighbors(p2, p1, K, lengths2, lengths1, criteria)
    return KNN(distances, indices, knn_gather(p2, indices, lengths2) if return_nn else None)


def ball_query(
    p1: Tensor,
    p2: Tensor,
    lengths1: Tensor | None = None,
    lengths2: Tensor | None = None,
    K: int = 500,
    radius: float = 0.2,
    return_nn: bool = True,
    skip_points_outside_cube: bool = False,
) -> KNN:
    """Finds the first K points of `p2` with d² < radius² for each query of `p1`.

    Indices pad with -1, and distances and neighbors with 0. `skip_points_outside_cube` has no
    effect, and the other arguments are those of `knn_points`.
    """
    _require_batches(p1=p1, p2=p2)
    criteria = Criteria("ball_query", radius, False, "automatic", "first", True, 2, "zero_distance")
    distances, indices, _ = _operators.find_neighbors(p2, p1, K, lengths2, lengths1, criteria)
    return KNN(distances, indices, _gather(p2, indices) if return_nn else None)


def knn_gather(x: Tensor, idx: Tensor, lengths: Tensor | None = None) -> Tensor:
    """Returns `x[b, idx[b, i, k]]`, [B, L, K, U], with zeros for index -1 and for k >= length.

    Args:
        x: Values for each point, [B, M, U].
        idx: [B, L, K], from `knn_points` or `ball_query`.
        lengths: [B]. By default, M.
    """
    _require_batches(x=x, idx=idx)
    if x.shape[0] != idx.shape[0]:
        raise ValueError(f"x has {x.shape[0]} clouds but idx has {idx.shape[0]}")
    lengths = _operators.beside("idx", idx, "lengths", lengths)
    # torch.jit.trace would keep the outcome of the comparison for all later shapes.
    is_traced = not torch.compiler.is_compiling() and torch._C._is_tracing()
    if lengths is not None or is_traced or idx.shape[2] > x.shape[1]:
        limit = x.shape[1] if lengths is None else lengths[:, None, None]
        idx = idx.masked_fill(torch.arange(idx.shape[2], device=idx.device) >= limit, -1)
    return _gather(x, idx)


def sample_farthest_points(
    points: Tensor,
    lengths: Tensor | None = None,
    K: int | list[int] | Tensor = 50,
    random_start_point: bool = False,
) -> tuple[Tensor, Tensor]:
    """Picks K points of each cloud, each the farthest from those before it.

    Args:
        points: [B, P, D].
        lengths: [B]. Only the first rows of each cloud count.
        K: One number, or one for each cloud. Reading a tensor's largest waits for the device.
        random_start_point: Starts where PyTorch3D 0.7.9 does for the same seed. Otherwise the
            first pick is point 0.

    Returns:
        The picked points [B, K, D], padded with 0, and their indices [B, K], padded with -1.
    """
    _require_batches(points=points)
    clouds = points.shape[0]
    lengths = _operators.beside("points", points, "lengths", lengths)
    if lengths is not None and lengths.shape != (clouds,):
        raise ValueError(f"points and lengths must have {clouds} clouds, not {list(lengths.shape)}")

    counts = None
    if isinstance(K, (list, tuple)) or (isinstance(K, Tensor) and K.ndim != 0):
        if len(K) != clouds:
            raise ValueError(f"K and points must have {clouds} clouds, not {len(K)}")
        require_plain("K", K)
        if isinstance(K, Tensor):
            require_untraced("the tensor K", "its largest value is a shape, so pass a list")
        sizes = K.tolist() if isinstance(K, Tensor) else list(K)
        counts = K.to(points.device) if isinstance(K, Tensor) else sizes
        most = max(sizes, default=0)
    else:
        most = K

    starts = _random_starts(points, lengths) if random_start_point else None
    indices = _operators.sample_farthest(points, most, lengths, counts, starts)
    picked = _gather(points, indices)
    return (picked if picked.dtype == torch.float64 else picked.float()), indices


def _random_starts(points: Tensor, lengths: Tensor | None) -> Tensor:
    """Takes the same draws from the device's generator as PyTorch3D, so later ones agree too."""
    clouds, rows = points.shape[:2]
    if lengths is None:
        return torch.randint(max(rows, 1), (clouds,), device=points.device)
    sizes = lengths.to(points.device, torch.int64)
    fractions = torch.rand(clouds, device=points.device)
    # A product may round up to the length itself.
    return torch.minimum((fractions * sizes).long(), sizes - 1).clamp(min=0)


def _require_batches(**tensors: Tensor) -> None:
    for name, tensor in tensors.items():
        if not isinstance(tensor, Tensor):
            raise TypeError(f"{name} is a {type(tensor).__name__}; it must be a tensor")
        require_plain(name, tensor)
        require_axes(name, tensor, "[B, N, D]")


def _gather(values: Tensor, indices: Tensor) -> Tensor:
    """values [B, N, U] at indices [B, ...], as [B, ..., U], with zeros for index -1."""
    shape = (*indices.shape, values.shape[2])
    if values.shape[1] == 0:
        return values.new_zeros(shape)
    sources = indices.clamp(min=0).flatten(1)[..., None].expand(-1, -1, values.shape[2])
    return values.gather(1, sources).reshape(shape).masked_fill(indices[..., None] < 0, 0)
