"""The edges of a batch of atomic structures."""

from __future__ import annotations

from typing import Any

from torch import Tensor

from .._eager import eager
from .._neighbor_list import NeighborList, System


@eager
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
    """Finds the pairs within `cutoff` in each of S packed structures. It waits for the device.

    For gradients, compute the edges from the result: with `cell` that of atom i's structure, an
    edge is `positions[j] - positions[i] + shifts @ cell`.

    Args:
        positions: [N, 3], one structure after another. They may lie outside their cells.
        cells: [S, 3, 3] or [3 S, 3] vectors as rows, or one cell for all. None is open space.
        periodic: [S, 3] flags, or three or one for all. By default, all cell vectors are.
        offsets: [S + 1], where each structure starts: PyTorch Geometric's `ptr`. By default, all
            atoms are one structure.
        half, strict, sort_rows: See `plesio.NeighborList`.

    Returns:
        int64 `i` [E], ascending, `j` [E] and `shifts` [E, 3]. Indices count through all structures.
    """
    pairs = NeighborList(cutoff, half=half, strict=strict, sort_rows=sort_rows)
    # Integers have no derivative to lose.
    positions, cells = (v.detach() if isinstance(v, Tensor) else v for v in (positions, cells))
    system: System = {"cell": cells, "periodic": periodic, "offsets": offsets}
    i, j, shifts, _, _ = pairs._table("plesio.torch.neighbor_list", positions, system, False)
    return i, j, shifts
