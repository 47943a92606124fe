"""The edges of a batch of atomic structures."""

from __future__ import annotations

from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._arguments import real
from ._edge_operators import EDGES, NEIGHBOR_LIST
from ._operators import symbolic_count
from ._structures import structures_of

MOST_EDGES = 2**40
MOST_NEAREST = 2**16


class Edges(NamedTuple):
    """Ordered by i. Padding comes last, with i = j = 0, no shift and a vector beyond the cutoff."""

    i: Tensor
    j: Tensor
    shifts: Tensor
    vectors: Tensor
    """`positions[j] - positions[i] + shifts @ cell`, with the cell of atom i's structure."""
    mask: Tensor
    """False in the padding."""
    count: Tensor  # type: ignore[assignment]
    """How many edges are real, as a tensor without axes."""


def edges(
    positions: Tensor,
    cutoff: float,
    cells: Any = None,
    periodic: Any = None,
    offsets: Any = None,
    *,
    batch: Any = None,
    structures: int | None = None,
    capacity: int | None = None,
    max_neighbors: int | None = None,
    tie_tolerance: float | None = None,
    half: bool = False,
    strict: bool = False,
) -> Edges:
    """Finds the pairs within `cutoff` in each of S packed structures, with their vectors.

    The vectors are differentiable with respect to the positions and the cells, to any order, in
    reverse and in forward mode.

    Args:
        positions: [N, D] with D up to 3, one structure after another. They may lie outside their
            cells. Half precision is searched in float32.
        cells: [S, 3, 3] or [3 S, 3] vectors as rows, or one cell for all, which may be [3] lengths.
            In the plane, 2 may replace 3. None is open space.
        periodic: [S, 3] flags, or [1, 3], three or one for all. By default, all cell vectors are.
        offsets: [S + 1], where each structure starts: PyTorch Geometric's `ptr`. By default, all
            atoms are one structure.
        batch: [N], each atom's structure, ascending. It replaces `offsets`.
        structures: S, for a `batch` whose structures share their cell and flags. Without it, a call
            with a capacity prepares for N structures, which is slower.
        capacity: Pads to this many edges, and more are an error. A call on a GPU then never waits,
            if all its arrays are there, and bad values are a device assertion.
        max_neighbors: Keeps each atom's nearest, with ties by (j, shift).
        tie_tolerance: Also keeps those that are at most this much farther than the last of them.
        half, strict: See `plesio.NeighborList`. `half` excludes `max_neighbors`.

    Returns:
        int64 `i` [E], `j` [E] and `shifts` [E, W], `vectors` [E, W], `mask` [E] and `count`. W is
        the larger of D and the number of vectors in a cell. Indices count through all structures.
    """
    system = structures_of(positions, cells, periodic, offsets, batch, structures)
    options = (
        real("cutoff", cutoff),
        bool(half),
        bool(strict),
        None if capacity is None else symbolic_count("capacity", capacity, MOST_EDGES),
        None
        if max_neighbors is None
        else symbolic_count("max_neighbors", max_neighbors, MOST_NEAREST),
        None if tie_tolerance is None else real("tie_tolerance", tie_tolerance),
    )
    vectors, i, j, shifts, mask, count = EDGES(*system, *options)
    return Edges(i, j, shifts, vectors, mask, count)


def neighbor_list(
    positions: Tensor,
    cutoff: float,
    cells: Any = None,
    periodic: Any = None,
    offsets: Any = None,
    *,
    half: bool = False,
    strict: bool = False,
    sort_rows: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """Finds only the `i`, `j` and `shifts` of `edges`, whose arguments it takes. It waits.

    Args:
        sort_rows: Orders the pairs of each i by (j, shift).
    """
    system = structures_of(positions, cells, periodic, offsets, None, None)
    options = real("cutoff", cutoff), bool(half), bool(strict), bool(sort_rows)
    i, j, shifts = NEIGHBOR_LIST(*system, *options)
    return i, j, shifts


def torchsim_neighbor_list(
    positions: Tensor,
    cell: Tensor,
    pbc: Tensor,
    cutoff: float,
    system_idx: Tensor,
    *,
    self_interaction: bool = False,
    max_neighbors: int | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Replaces `torch_sim.neighbors.torchsim_nl`, as the `neighbor_list_fn` of a model.

    Args:
        self_interaction: Appends a pair of each atom with itself, without a shift.
        max_neighbors: It has no effect. In torch-sim it sizes a buffer, and never drops a pair.

    Returns:
        The pairs that are nearer than `cutoff` [2, E], their systems [E], and their shifts [E, 3]
        in the cell's dtype.
    """
    system = structures_of(positions, cell, pbc, None, system_idx, None)
    i, j, shifts = NEIGHBOR_LIST(*system, real("cutoff", cutoff), False, True, False)
    if self_interaction:
        atoms = torch.arange(positions.shape[0], device=positions.device)
        i, j = torch.cat([i, atoms]), torch.cat([j, atoms])
        shifts = torch.cat([shifts, shifts.new_zeros(positions.shape)])
    return torch.stack([i, j]), system_idx[i], shifts.to(cell.dtype)
