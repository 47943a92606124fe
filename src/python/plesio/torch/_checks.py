"""Inside an operator, checks structures and brings them to the few forms that the library takes."""

from __future__ import annotations

import torch
from torch import Tensor

from .._arguments import (
    ambiguous_flags,
    cell_axes,
    flag_array,
    integers,
    is_ambiguous,
    precision,
    require_axes,
    require_flag_shape,
    require_open,
)
from .._places import OperatorPlace, dtype_of
from ._structures import Structures

_REALS = (torch.float32, torch.float64)
_INTEGERS = (torch.int64, torch.int32)


def checked(place: OperatorPlace, given: Structures, may_read: bool) -> Structures:
    """With `may_read`, it also looks at values, which waits for a GPU."""
    positions, cells, periodic, offsets, batch, structures, axes, axes_shape = given
    device = positions.device
    for name, tensor in zip(given._fields[1:5], given[1:5], strict=True):
        if tensor is not None and tensor.device != device:
            place.require_device(name, OperatorPlace(tensor.device), "positions")
    if positions.dtype not in _REALS or positions.ndim != 2:
        positions = place.cast(positions, precision(positions=positions))
        require_axes("positions", positions, "[N, D]")
    offsets = _indices(place, "offsets", offsets, "[S + 1]")
    batch = _indices(place, "batch", batch, "[N]")

    structures = _structure_count(given, may_read)
    # Arrays with an entry for each structure would have told their number.
    known = 1 if structures is None else structures
    if cells is None:
        _require_open(given, may_read)
        periodic = None
    else:
        vectors = cell_axes(cells.shape, known)
        cells = _matrices(_real_cells(cells))
        if periodic is not None:
            periodic = _flag_rows(periodic, vectors, known, may_read)
        elif axes_shape is not None:
            _check_axes(axes, tuple(axes_shape), vectors, known)
        axes &= (1 << vectors) - 1
    structures = max(len(positions), 1) if structures is None else structures
    return Structures(positions, cells, periodic, offsets, batch, structures, axes, None)


def _matrices(cells: Tensor) -> Tensor:
    """[A, A], [1, A, A] or [S, A, A]."""
    if cells.ndim == 1:
        return torch.diag_embed(cells)
    axes = cells.shape[-1]
    return cells if cells.ndim == 3 or cells.shape[0] == axes else cells.reshape(-1, axes, axes)


def _indices(place: OperatorPlace, name: str, values: Tensor | None, layout: str) -> Tensor | None:
    if values is None or (values.dtype in _INTEGERS and values.ndim == 1):
        return values
    converted: Tensor = integers(place, name, values, "positions", layout)
    return converted


def _structure_count(given: Structures, may_read: bool) -> int | None:
    """None if only the values of `batch` could tell."""
    _, cells, periodic, offsets, batch, structures, _, _ = given
    if batch is None:
        if structures is not None:
            raise ValueError("structures counts those of batch; give batch too, or leave it out")
        if offsets is not None and offsets.shape[0] == 0:
            raise ValueError("offsets is empty; give one more than there are structures")
        return 1 if offsets is None else offsets.shape[0] - 1
    if offsets is not None:
        raise ValueError("both offsets and batch are given; give one of them")
    if structures is not None:
        return structures
    if cells is not None and cells.ndim > 0 and (axes := cells.shape[-1]) > 0:
        if (rows := cells.numel() // axes**2) > 1:
            return rows
        if periodic is not None and (rows := periodic.numel() // axes) > 1:
            return rows
    if not may_read:
        return None
    return max(int(batch[-1]), 0) + 1 if batch.shape[0] else 1


def _require_open(given: Structures, may_read: bool) -> None:
    if given.periodic is not None and not may_read:
        raise ValueError("periodic is a tensor, but there is no cell; give one, or leave it out")
    if given.periodic is not None:
        require_open(given.periodic.tolist())
    elif given.axes_shape is not None:
        require_open(given.axes)


def _real_cells(cells: Tensor) -> Tensor:
    if cells.dtype in _REALS:
        return cells
    if cells.is_complex() or cells.dtype == torch.bool:
        raise TypeError(f"the dtype of the cell is {dtype_of(cells)}; it must hold real numbers")
    return cells.double()


def _flag_rows(flags: Tensor, axes: int, structures: int, may_read: bool) -> Tensor:
    """[A], [1, A] or [S, A]."""
    if flags.dtype != torch.bool:
        if may_read or flags.is_floating_point() or flags.is_complex():
            flag_array(flags.tolist())
        flags = flags.bool()
    shape = flags.shape
    require_flag_shape(shape, axes, structures)
    if is_ambiguous(shape, axes, structures) and not (may_read and len(set(flags.tolist())) == 1):
        raise ambiguous_flags(axes)
    if not shape:
        return flags.expand(axes)
    return flags if shape[-1] == axes else flags.reshape(-1, axes)


def _check_axes(bits: int, shape: tuple[int, ...], axes: int, structures: int) -> None:
    require_flag_shape(shape, axes, structures)
    if is_ambiguous(shape, axes, structures) and 0 < bits < (1 << axes) - 1:
        raise ambiguous_flags(axes)
