"""The neighbor list of ASE and of matscipy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arguments import integers, real
from ._neighbor_list import NeighborList, Pairs
from ._places import NUMPY, Array, to_numpy

__all__ = ["neighbor_list"]


def neighbor_list(
    quantities: str,
    atoms: Any = None,
    cutoff: Any = None,
    self_interaction: bool = False,
    max_nbins: float = 1e6,
    *,
    a: Any = None,
    positions: Any = None,
    cell: Any = None,
    pbc: Any = None,
    numbers: Any = None,
    cell_origin: Any = None,
) -> Any:
    """Replaces `ase.neighborlist.neighbor_list` and `matscipy.neighbours.neighbour_list`.

    A pair counts if its distance is less than its cutoff. Pairs are ordered by i.

    Args:
        quantities: A letter for each result: the indices "i" and "j", the distance "d", the vector
            "D" and the shift "S", with `D = positions[j] - positions[i] + S @ cell`.
        atoms, a: An `ase.Atoms`, under matscipy's name or ASE's.
        cutoff: One number; or a dict by pairs of elements, as symbols or numbers, where a pair that
            is missing never counts; or a radius for each atom, where two radii add up.
        self_interaction: Each atom is also its own neighbor, without a shift.
        positions, cell, pbc, numbers: In place of `atoms`. By default no axis is periodic, and all
            atoms are hydrogen.
        max_nbins, cell_origin: They have no effect.

    Returns:
        An int64 or float64 array for each letter, in a tuple unless there is one.
    """
    if not set(quantities) <= set("ijdDS"):
        raise ValueError(f"quantities is {quantities!r}; its letters must be i, j, d, D or S")
    if sum(given is not None for given in (atoms, a, positions)) != 1:
        raise ValueError("give one of atoms and positions")
    if positions is None:
        if any(given is not None for given in (cell, pbc, numbers, cell_origin)):
            raise ValueError(
                "atoms have their own cell, pbc and numbers; give those with positions"
            )
        atoms = a if atoms is None else atoms
        positions, cell, pbc, numbers = atoms.positions, atoms.cell, atoms.pbc, atoms.numbers
    positions = to_numpy(positions, "positions").astype(float, copy=False)

    reach = _reach(cutoff, numbers, len(positions))
    periodic = False if pbc is None else pbc
    pairs = reach.search.pairs(positions, cell=cell, periodic=periodic, **reach.system)
    columns = _columns(pairs, reach, quantities)
    if self_interaction:
        columns = _with_own_pairs(columns, reach, len(positions))
    return columns[quantities] if len(quantities) == 1 else tuple(columns[q] for q in quantities)


class _OneCutoff:
    def __init__(self, cutoff: float) -> None:
        self.search = NeighborList(cutoff, strict=True)
        self.system: dict[str, Array] = {}
        self._cutoff = cutoff

    def between(self, i: Array, j: Array) -> Any:
        return self._cutoff


class _Radii:
    def __init__(self, radii: Array) -> None:
        self.search = NeighborList(radii="sum", strict=True)
        self.system = {"radii": radii}
        self._radii = radii

    def between(self, i: Array, j: Array) -> Any:
        return self._radii[i] + self._radii[j]


class _ByElements:
    def __init__(self, cutoffs: Mapping[Any, Any], numbers: Array) -> None:
        elements, self._types = np.unique(numbers, return_inverse=True)
        type_of = {element: kind for kind, element in enumerate(elements.tolist())}
        default = cutoffs.default_factory if isinstance(cutoffs, defaultdict) else None
        self._table = np.full((max(len(elements), 1),) * 2, default() if default else 0, float)
        for pair, cutoff in cutoffs.items():
            first, second = (type_of.get(_atomic_number(element)) for element in pair)
            if first is not None and second is not None:
                self._table[first, second] = self._table[second, first] = real("cutoff", cutoff)
        self.search = NeighborList(type_cutoffs=self._table, strict=True)
        self.system = {"types": self._types}

    def between(self, i: Array, j: Array) -> Any:
        return self._table[self._types[i], self._types[j]]


_Reach = _OneCutoff | _Radii | _ByElements


def _reach(cutoff: Any, numbers: Any, size: int) -> _Reach:
    if isinstance(cutoff, Mapping):
        numbers = np.ones(size, int) if numbers is None else numbers
        return _ByElements(cutoff, integers(NUMPY, "numbers", numbers, "positions"))
    if np.ndim(cutoff) == 0:
        return _OneCutoff(real("cutoff", cutoff))
    return _Radii(to_numpy(cutoff, "cutoff").astype(float))


def _atomic_number(element: Any) -> Any:
    if not isinstance(element, str):
        return element
    from ase.data import atomic_numbers

    if element not in atomic_numbers:
        raise ValueError(f"cutoff names {element!r}; use an element's symbol or atomic number")
    return atomic_numbers[element]


def _columns(pairs: Pairs, reach: _Reach, quantities: str) -> dict[str, Array]:
    """Those that are asked for, and i."""
    distances = np.sqrt(pairs.squared_distances)
    every = dict(zip("ijSDd", (*pairs[:4], distances), strict=True))
    columns = {letter: every[letter] for letter in {"i", *quantities}}
    # A square just below the cutoff's can have the cutoff as its root, and ASE compares roots.
    is_inside = distances < reach.between(pairs.i, pairs.j)
    return columns if is_inside.all() else {q: column[is_inside] for q, column in columns.items()}


def _with_own_pairs(columns: dict[str, Array], reach: _Reach, size: int) -> dict[str, Array]:
    atoms = np.arange(size)
    own = atoms[np.broadcast_to(reach.between(atoms, atoms), size) > 0]
    starts = np.searchsorted(columns["i"], own)
    return {
        letter: np.insert(column, starts, own if letter in "ij" else 0, axis=0)
        for letter, column in columns.items()
    }
