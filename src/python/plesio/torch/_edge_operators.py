"""The operators torch.ops.plesio.edges and neighbor_list. See `Structures` for their arguments."""

from __future__ import annotations

import functools
from typing import Any

import torch
from torch import Tensor

from .. import _core
from .._arguments import precision, require_axes
from .._neighbor_list import NeighborList, System
from .._places import NO_ARRAY, OperatorPlace
from . import _autograd
from ._checks import checked
from ._edge_gradients import DERIVATIVES, FoundEdges
from ._operators import define
from ._structures import Structures

_place_on = functools.cache(OperatorPlace)


def _find_edges(
    positions: Tensor,
    cells: Tensor | None,
    periodic: Tensor | None,
    offsets: Tensor | None,
    batch: Tensor | None,
    structures: int | None,
    axes: int,
    axes_shape: list[int] | None,
    cutoff: float,
    half: bool,
    strict: bool,
    capacity: int | None,
    max_neighbors: int | None,
    tie_tolerance: float | None,
) -> FoundEdges:
    place = _place_on(positions.device)
    given = Structures(positions, cells, periodic, offsets, batch, structures, axes, axes_shape)
    system = checked(place, given, may_read=capacity is None)
    options = (cutoff, half, strict, capacity, max_neighbors, tie_tolerance)
    i, j, shifts, vectors, mask, count = _search(
        place, "plesio.torch.edges", system, options, measures=True
    )
    return vectors, i, j, shifts, mask, count


def _find_pairs(
    positions: Tensor,
    cells: Tensor | None,
    periodic: Tensor | None,
    offsets: Tensor | None,
    batch: Tensor | None,
    structures: int | None,
    axes: int,
    axes_shape: list[int] | None,
    cutoff: float,
    half: bool,
    strict: bool,
    sort_rows: bool,
) -> tuple[Tensor, Tensor, Tensor]:
    call = "plesio.torch.neighbor_list"
    place = _place_on(positions.device)
    given = Structures(positions, cells, periodic, offsets, batch, structures, axes, axes_shape)
    system = checked(place, given, may_read=True)
    if sort_rows:
        pairs = NeighborList(cutoff, half=half, strict=strict, sort_rows=True)
        # Integers have no derivative to lose.
        i, j, shifts, _, _ = pairs._table(call, system.positions.detach(), _keywords(system), False)
    else:
        options = (cutoff, half, strict, None, None, None)
        i, j, shifts = _search(place, call, system, options, measures=False)
    return i, j, shifts


def _search(
    place: OperatorPlace, call: str, system: Structures, options: tuple[Any, ...], measures: bool
) -> list[Tensor]:
    """i, j and shifts; with `measures` also vectors, mask and count."""
    positions, cells, periodic, offsets, batch, structures, axes, _ = system
    assert structures is not None
    width, borrow = _width(positions, cells), place.borrow
    found: list[Tensor] = []

    def reserve(size: int) -> list[_core.Array]:
        empty = positions.new_empty
        found.append(empty(size, dtype=torch.int64))
        found.append(empty(size, dtype=torch.int64))
        found.append(empty((size, width), dtype=torch.int64))
        if not measures:
            return [*map(borrow, found), NO_ARRAY, NO_ARRAY, NO_ARRAY]
        found.append(empty((size, width)))
        found.append(empty(size, dtype=torch.bool))
        found.append(empty((), dtype=torch.int64))
        return list(map(borrow, found))

    cutoff, half, strict, capacity, max_neighbors, tie_tolerance = options
    _core.find_edges(
        place.bind(),
        call,
        borrow(positions),
        borrow(cells),
        borrow(periodic),
        axes,
        borrow(offsets),
        borrow(batch),
        structures,
        cutoff,
        half,
        strict,
        capacity,
        max_neighbors,
        tie_tolerance,
        reserve,
    )
    return found


def _width(positions: Tensor, cells: Tensor | None) -> int:
    return positions.shape[1] if cells is None else max(positions.shape[1], cells.shape[-1])


def _keywords(system: Structures) -> System:
    if system.batch is not None:
        raise ValueError("sort_rows takes offsets, and no batch")
    if system.cells is None:
        return {"offsets": system.offsets}
    axes = system.cells.shape[-1]
    flags: Any = [[system.axes >> axis & 1 for axis in range(axes)]]
    if system.periodic is not None:
        flags = system.periodic
    return {"cell": system.cells.detach(), "periodic": flags, "offsets": system.offsets}


def _fake_indices(
    positions: Tensor, cells: Tensor | None, capacity: int | None
) -> tuple[Tensor, Tensor, Tensor]:
    precision(positions=positions)
    require_axes("positions", positions, "[N, D]")
    if cells is not None:
        require_axes("the cell", cells, "[3]", "[3, 3]", "[S, 3, 3]")
    size = torch.library.get_ctx().new_dynamic_size() if capacity is None else capacity
    i = positions.new_empty((size,), dtype=torch.int64)
    return i, i.new_empty((size,)), i.new_empty((size, _width(positions, cells)))


def _fake_edges(positions: Tensor, cells: Tensor | None, *others: Any) -> FoundEdges:
    *_, capacity, _max_neighbors, _tie_tolerance = others
    i, j, shifts = _fake_indices(positions, cells, capacity)
    vectors = i.new_empty(shifts.shape, dtype=getattr(torch, precision(positions=positions)))
    return vectors, i, j, shifts, i.new_empty(i.shape, dtype=torch.bool), i.new_empty(())


def _fake_pairs(
    positions: Tensor, cells: Tensor | None, *_: object
) -> tuple[Tensor, Tensor, Tensor]:
    return _fake_indices(positions, cells, None)


define("edges", _find_edges, _fake_edges)
define("neighbor_list", _find_pairs, _fake_pairs)
_autograd.register("edges", DERIVATIVES)
EDGES = torch.ops.plesio.edges.default
NEIGHBOR_LIST = torch.ops.plesio.neighbor_list.default
