"""Brings loose descriptions of structures to the operators.

Tracers run this, so it compares no sizes: each comparison would tie a graph to some of them. The
operators check shapes when they run.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._arguments import cell_array, flag_array, integers
from .._kinds import require_plain
from .._places import NUMPY, to_numpy
from ._operators import symbolic_count

ALL_AXES = 0b111


class Structures(NamedTuple):
    """The operators' leading arguments. All tensors are on one device."""

    positions: Tensor
    cells: Tensor | None
    periodic: Tensor | None
    offsets: Tensor | None
    batch: Tensor | None
    structures: int | None
    axes: int
    """Without `periodic`, bit a says that axis a is periodic."""
    axes_shape: list[int] | None
    """The shape in which the caller gave those bits."""


def structures_of(
    positions: Tensor, cells: Any, periodic: Any, offsets: Any, batch: Any, structures: int | None
) -> Structures:
    if not isinstance(positions, Tensor):
        raise TypeError(
            f"positions is a {type(positions).__name__}; pass a tensor, or use plesio.NeighborList"
        )
    require_plain("positions", positions)
    device = positions.device
    axes, axes_shape = ALL_AXES, None
    if periodic is not None and (row := _one_row(periodic)) is not None:
        flags, axes_shape = row
        axes = sum([1 << axis for axis, flag in enumerate(flags) if flag])
        periodic = None
    return Structures(
        positions,
        None if cells is None else _tensor("cell", cells, device, cell_array),
        None if periodic is None else _tensor("periodic", periodic, device, flag_array),
        None if offsets is None else _tensor("offsets", offsets, device, _offset_array),
        None if batch is None else _tensor("batch", batch, device, _batch_array),
        None if structures is None else symbolic_count("structures", structures),
        axes,
        axes_shape,
    )


def _one_row(periodic: Any) -> tuple[Any, list[int]] | None:
    """The flags and their shape, if they need no array. A CUDA graph cannot copy from the host."""
    if isinstance(periodic, Tensor):
        return None
    if _is_flag(periodic):
        return [periodic] * 3, []
    if _is_row(periodic):
        return periodic, [len(periodic)]
    if isinstance(periodic, (list, tuple)) and len(periodic) == 1 and _is_row(periodic[0]):
        return periodic[0], [1, len(periodic[0])]
    if torch.compiler.is_dynamo_compiling():  # It takes NumPy's arrays for tensors.
        return None
    flags = flag_array(periodic)
    if flags.size > 3 or flags.shape[:-1] not in [(), (1,)]:
        return None
    return flags.ravel().tolist() * (1 if flags.ndim else 3), list(flags.shape)


def _is_flag(value: Any) -> bool:
    return isinstance(value, int) and value in (0, 1)


def _is_row(values: Any) -> bool:
    return isinstance(values, (list, tuple)) and len(values) <= 3 and all(map(_is_flag, values))


def _tensor(name: str, values: Any, device: torch.device, read: Callable[[Any], Any]) -> Tensor:
    if isinstance(values, Tensor):
        require_plain(name, values)
        return values if values.device == device else values.to(device)
    if torch.compiler.is_dynamo_compiling():
        return torch.as_tensor(values, dtype=torch.float64 if name == "cell" else None).to(device)
    return torch.tensor(read(values), device=device)


def _offset_array(offsets: Any) -> Any:
    return integers(NUMPY, "offsets", to_numpy(offsets, "offsets"), "positions", "[S + 1]")


def _batch_array(batch: Any) -> Any:
    return integers(NUMPY, "batch", to_numpy(batch, "batch"), "positions")
