"""The derivatives of edge vectors, in PyTorch's own operations, so that they can be derived again.

Vectors are linear in positions and cells, so neither is saved, and a caller may update them in
place. No product here is a matmul, whose precision autocast and TF32 would lower.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ._autograd import Derivatives
from ._gradients import Gradients

# Vectors, i, j, shifts, mask and count. opcheck cannot sum results that begin with integers.
FoundEdges = tuple[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor]

_CAPACITY = 11  # Its place among the operator's arguments.


def _cell_count(shape: torch.Size) -> int:
    return 1 if len(shape) == 1 else shape[0] if len(shape) == 3 else shape[0] // shape[1]


def _structure_of_atoms(atoms: int, offsets: Tensor | None, batch: Tensor | None) -> Tensor:
    if batch is not None:
        return batch.long()
    assert offsets is not None
    indices = torch.arange(atoms, device=offsets.device)
    return torch.searchsorted(offsets.long().contiguous(), indices, right=True) - 1


def _save(ctx: Any, inputs: tuple[Any, ...], output: FoundEdges) -> None:
    positions, cells, _, offsets, batch = inputs[:5]
    _, i, j, shifts, mask, _ = output
    ctx.positions_shape, ctx.cells_shape = positions.shape, None if cells is None else cells.shape
    ctx.save_for_backward(i, j, shifts, None if inputs[_CAPACITY] is None else mask, offsets, batch)
    ctx.set_materialize_grads(False)


def _backward(ctx: Any, gradient: Tensor | None, *_: object) -> Gradients:
    if gradient is None:
        return ()
    i, j, shifts, mask, offsets, batch = ctx.saved_tensors
    atoms, dimensions = ctx.positions_shape
    needs_positions, needs_cells = ctx.needs_input_grad[:2]
    if atoms == 0:
        zeros = gradient.new_zeros
        return zeros(ctx.positions_shape), zeros(ctx.cells_shape) if needs_cells else None
    if mask is not None:
        gradient = torch.where(mask[:, None], gradient, 0)
        # Padding adds zeros. All to one atom, they would queue up on a GPU.
        spread = torch.arange(mask.shape[0], device=mask.device) % atoms
        i, j = torch.where(mask, i, spread), torch.where(mask, j, spread)

    to_positions = to_cells = None
    if needs_positions:
        terms = gradient[:, :dimensions]
        to_positions = _summed(atoms, j, terms) - _summed(atoms, i, terms)
    if needs_cells:
        shape = ctx.cells_shape
        axes, cells = shape[-1], _cell_count(shape)
        terms = shifts[:, :axes, None] * gradient[:, None, :axes]
        if cells == 1:
            sums = terms.sum(0)
        else:  # By atoms first, since few cells would have a long queue each.
            structure = _structure_of_atoms(atoms, offsets, batch)
            sums = _summed(cells, structure, _summed(atoms, i, terms))
        to_cells = sums.diagonal() if len(shape) == 1 else sums.reshape(shape)
    return to_positions, to_cells


def _summed(rows: int, indices: Tensor, terms: Tensor) -> Tensor:
    return terms.new_zeros((rows, *terms.shape[1:])).index_add(0, indices, terms)


def _composed(search: Callable[..., FoundEdges], inputs: tuple[Any, ...]) -> FoundEdges:
    """Takes from the vectors how they change from here: +0, so that they keep their bits."""
    positions, cells, *others = inputs
    # Detached, or the transforms further out would attach their derivatives a second time.
    vectors, i, j, shifts, mask, count = search(
        positions.detach(), None if cells is None else cells.detach(), *others
    )
    atoms, width = positions.shape[0], vectors.shape[1]
    if atoms == 0:
        return vectors + positions.sum(), i, j, shifts, mask, count

    moves = _widened(_negated_change(positions, vectors.dtype), width)
    change = moves.index_select(0, j) - moves.index_select(0, i)
    if cells is not None:
        axes = cells.shape[-1]
        # The vector of an open axis is ignored, and may be infinite.
        strain = _negated_change(cells, vectors.dtype).nan_to_num()
        strain = (torch.diag_embed(strain) if cells.ndim == 1 else strain).reshape(-1, axes, axes)
        if _cell_count(cells.shape) != 1:
            structure = _structure_of_atoms(atoms, *inputs[3:5])
            strain = strain.index_select(0, structure.index_select(0, i))
        change = change + _widened((shifts[:, :axes, None] * strain).sum(1), width)
    return vectors - torch.where(mask[:, None], change, 0), i, j, shifts, mask, count


def _negated_change(values: Tensor, dtype: torch.dtype) -> Tensor:
    wide = values.to(dtype)
    return wide.detach() - wide


def _widened(rows: Tensor, width: int) -> Tensor:
    return torch.nn.functional.pad(rows, (0, width - rows.shape[1]))


DERIVATIVES = Derivatives(_composed, _save, _backward)
