"""Functions with the arguments, defaults and results of their namesakes in torch_cluster.

A `batch` names each row's cloud, and must be sorted. `num_workers` has no effect. Every function
waits for the device, since the size of its result depends on the values. TorchScript takes them
too, and skips the checks that stand under `is_scripting`.
"""

from __future__ import annotations

import torch
from torch import Tensor

from .._kinds import require_plain
from . import _cluster_operators  # noqa: F401
from ._operators import symbolic_count

__all__ = ["fps", "knn", "knn_graph", "nearest", "radius", "radius_graph"]


def knn(
    x: Tensor,
    y: Tensor,
    k: int,
    batch_x: Tensor | None = None,
    batch_y: Tensor | None = None,
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """[2, E]: each row of `y`, over its k nearest rows of `x` from the nearest on."""
    return _edges(x, y, batch_x, batch_y, batch_size, k, None, cosine)


def knn_graph(
    x: Tensor,
    k: int,
    batch: Tensor | None = None,
    loop: bool = False,
    flow: str = "source_to_target",
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """[2, E]: each row's k nearest, over that row; with "target_to_source", under it."""
    return _edges(x, x, batch, batch, batch_size, k, None, cosine, not loop, flow)


def radius(
    x: Tensor,
    y: Tensor,
    r: float,
    batch_x: Tensor | None = None,
    batch_y: Tensor | None = None,
    max_num_neighbors: int = 32,
    num_workers: int = 1,
    batch_size: int | None = None,
    ignore_same_index: bool = False,
) -> Tensor:
    """[2, E]: each row of `y`, over the first rows of `x` with d² < r², in their order."""
    most = max_num_neighbors
    return _edges(x, y, batch_x, batch_y, batch_size, most, float(r), False, ignore_same_index)


def radius_graph(
    x: Tensor,
    r: float,
    batch: Tensor | None = None,
    loop: bool = False,
    max_num_neighbors: int = 32,
    flow: str = "source_to_target",
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """[2, E]: as `radius` for the rows themselves, and turned as in `knn_graph`."""
    most = max_num_neighbors
    return _edges(x, x, batch, batch, batch_size, most, float(r), False, not loop, flow)


def fps(
    src: Tensor,
    batch: Tensor | None = None,
    ratio: Tensor | float | None = None,
    random_start: bool = True,
    batch_size: int | None = None,
    ptr: Tensor | list[int] | None = None,
) -> Tensor:
    """The rows of farthest point sampling, cloud by cloud.

    Args:
        ratio: The share of each cloud to pick, rounded up; by default half. It may be a tensor
            with one for each cloud.
        random_start: Draws each cloud's first pick from PyTorch's generator.
        ptr: [B + 1] offsets, in place of `batch`.
    """
    if not torch.jit.is_scripting():  # type: ignore[attr-defined]
        _require_tensors(src)
    if ratio is None:
        ratio = 0.5
    share = ratio if isinstance(ratio, Tensor) else torch.tensor(ratio, dtype=torch.float64)
    starts: Tensor | None = None
    if ptr is not None:
        starts = ptr if isinstance(ptr, Tensor) else torch.tensor(ptr, device=src.device)
    # Drawn out here, so that a compiler sees the operator as the same for the same arguments.
    seed = torch.randint(1 << 62, [1]) if random_start else None
    picks: Tensor = torch.ops.plesio.cluster_fps(src, batch, batch_size, starts, share, seed)
    return picks


def nearest(
    x: Tensor, y: Tensor, batch_x: Tensor | None = None, batch_y: Tensor | None = None
) -> Tensor:
    """[N]: for each row of `x`, the nearest row of `y` in its cloud."""
    if not torch.jit.is_scripting():  # type: ignore[attr-defined]
        _require_tensors(x, y)
    rows: Tensor = torch.ops.plesio.cluster_nearest(x, y, batch_x, batch_y)
    return rows


def _edges(
    x: Tensor,
    y: Tensor,
    batch_x: Tensor | None,
    batch_y: Tensor | None,
    batch_size: int | None,
    most: int,
    r: float | None,
    cosine: bool,
    exclude_self: bool = False,
    flow: str = "target_to_source",
) -> Tensor:
    if not torch.jit.is_scripting():  # type: ignore[attr-defined]
        _require_tensors(x, y)
        most = symbolic_count("k" if r is None else "max_num_neighbors", most)
    is_inward = flow == "source_to_target"
    if not is_inward and flow != "target_to_source":
        raise ValueError(f"flow is '{flow}'; it must be 'source_to_target' or 'target_to_source'")
    edges: Tensor = torch.ops.plesio.cluster_edges(
        x, y, batch_x, batch_y, batch_size, most, r, cosine, exclude_self, is_inward
    )
    return edges


def _require_tensors(*clouds: object) -> None:
    for points in clouds:
        if not isinstance(points, Tensor):
            raise TypeError(f"the points are a {type(points).__name__}; they must be a tensor")
        require_plain("the points", points)
