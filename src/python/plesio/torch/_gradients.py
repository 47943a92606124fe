"""The operators' derivatives, in PyTorch's own operations, so that they can be derived again."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._gemv import product_dtype
from ._autograd import Derivatives

Gradients = tuple[Tensor | None, ...]

# Distances, indices and counts. opcheck cannot sum results that begin with integers.
Found = tuple[Tensor, Tensor, Tensor]


class _Pairs(NamedTuple):
    is_real: Tensor
    sources: Tensor
    """For `gather` and `scatter_add` on the points: [..., M k, D]."""
    differences: Tensor
    """From the neighbor to the query, and zero in padding: [..., M, k, D]."""


def _as_rows(indices: Tensor, point_offsets: Tensor | None, query_offsets: Tensor | None) -> Tensor:
    """From indices within ragged clouds to rows of the points."""
    if point_offsets is None or query_offsets is None:
        return indices
    rows = torch.arange(indices.shape[0], device=indices.device)
    clouds = torch.searchsorted(query_offsets.long().contiguous(), rows, right=True) - 1
    return torch.where(indices < 0, indices, indices + point_offsets.long()[clouds, None])


def _pairs(points: Tensor, queries: Tensor, indices: Tensor, counts: Tensor, pad: str) -> _Pairs:
    rows, k = indices.shape[-2:]
    if pad == "zeros":
        is_real = torch.arange(k, device=indices.device) < counts[..., None]
    else:
        is_real = indices >= 0
    # Padding adds zeros. All to one point, they would queue up on a GPU.
    spread = torch.arange(rows, device=indices.device)[:, None] % points.shape[-2]
    sources = torch.where(is_real, indices, spread).flatten(-2)
    sources = sources[..., None].expand(*sources.shape, points.shape[-1])
    neighbors = torch.unflatten(points.gather(-2, sources), -2, (rows, k))
    differences = torch.where(is_real[..., None], queries[..., None, :] - neighbors, 0)
    return _Pairs(is_real, sources, differences)


def _slopes(differences: Tensor, norm: float) -> Tensor:
    """Of a distance that is not squared. Equal largest differences share the slope."""
    if norm == 1:
        return differences.sign()
    sizes = differences.detach().abs()
    is_largest = sizes == sizes.amax(-1, keepdim=True)
    return differences.sign() * is_largest / is_largest.sum(-1, keepdim=True)


def _with_derivatives(
    points: Tensor,
    queries: Tensor,
    found: Found,
    padding: str,
    norm: float,
    *offsets: Tensor | None,
) -> Found:
    """Adds to the distances how they change from here: zero, so that they keep their bits."""
    distances, indices, counts = found
    if points.shape[-2] == 0:
        return distances + (points.sum() + queries[..., :0].sum()), indices, counts
    rows = _as_rows(indices, *offsets)
    differences = _pairs(points.to(distances.dtype), queries, rows, counts, padding).differences
    fixed = differences.detach()
    moved = differences - fixed
    changes = moved * (moved + 2 * fixed) if norm == 2 else moved * _slopes(fixed, norm)
    return distances + changes.sum(-1), indices, counts


def _distance_gradients(ctx: Any, gradient: Tensor, _indices: object, _counts: object) -> Gradients:
    points, queries, indices, counts, *offsets = ctx.saved_tensors
    if points.shape[-2] == 0:
        return torch.zeros_like(points), torch.zeros_like(queries)

    wide_points = points.to(gradient.dtype)
    is_real, sources, differences = _pairs(
        wide_points, queries, _as_rows(indices, *offsets), counts, ctx.padding
    )
    weights = torch.where(is_real, gradient, 0)[..., None]
    terms = (
        (2 * weights) * differences if ctx.norm == 2 else weights * _slopes(differences, ctx.norm)
    )

    to_points = to_queries = None
    if ctx.needs_input_grad[0]:
        to_points = -torch.zeros_like(wide_points).scatter_add(-2, sources, terms.flatten(-3, -2))
    if ctx.needs_input_grad[1]:
        to_queries = terms.sum(-2)
    return to_points, to_queries


def _of_search(padding_at: int, norm_at: int) -> Derivatives:
    """For an operator with those arguments in these places, the clouds first and offsets last."""

    def save(ctx: Any, inputs: tuple[Any, ...], output: Found) -> None:
        ctx.padding, ctx.norm = inputs[padding_at], inputs[norm_at]
        ctx.save_for_backward(*inputs[:2], *output[1:], *inputs[-2:])

    def composed(search: Callable[..., Found], inputs: tuple[Any, ...]) -> Found:
        points, queries, *others = inputs
        # Detached, or the transforms further out would attach their derivatives a second time.
        found = search(points.detach(), queries.detach(), *others)
        padding, norm = inputs[padding_at], inputs[norm_at]
        return _with_derivatives(points, queries, found, padding, norm, *inputs[-2:])

    return Derivatives(composed, save, _distance_gradients)


def _save_product(ctx: Any, inputs: tuple[Any, ...], _output: Tensor) -> None:
    a, x, _, ctx.alpha, ctx.beta = inputs
    ctx.save_for_backward(a, x)


def _product_gradients(ctx: Any, gradient: Tensor) -> Gradients:
    a, x = ctx.saved_tensors
    needs_a, needs_x, needs_y = ctx.needs_input_grad[:3]
    return (
        torch.outer(ctx.alpha * gradient, x) if needs_a else None,
        torch.ops.plesio.gemv.default(a.T, gradient, None, ctx.alpha) if needs_x else None,
        ctx.beta * gradient if needs_y else None,
    )


def _composed_product(a: Tensor, x: Tensor, y: Tensor | None, alpha: float, beta: float) -> Tensor:
    """Without torch.mv, whose precision autocast would lower."""
    dtype = getattr(torch, product_dtype(a, x, y))
    summed = torch.promote_types(dtype, torch.float32)
    product = alpha * (a.to(summed) * x.to(summed)).sum(-1)
    return (product if y is None or beta == 0 else product + beta * y.to(summed)).to(dtype)


KNN = _of_search(padding_at=5, norm_at=6)
BALL_QUERY = _of_search(padding_at=6, norm_at=14)
GEMV = Derivatives(lambda _, inputs: _composed_product(*inputs), _save_product, _product_gradients)
