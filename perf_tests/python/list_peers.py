"""Neighbor lists from PyTorch behind one interface. Each gives i, j and shifts, both ways."""

import importlib
import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from peers import Call
from torch import Tensor

import plesio

DENSITY = 0.1


class Cubes(NamedTuple):
    """Periodic cubes of uniformly random atoms, in float32."""

    positions: Tensor
    cells: Tensor
    periodic: Tensor
    offsets: Tensor
    cutoff: float

    @property
    def neighbors(self) -> float:
        """Of an average atom."""
        return DENSITY * 4 / 3 * math.pi * self.cutoff**3

    @property
    def capacity(self) -> int:
        return int(1.2 * self.neighbors * len(self.positions))


def cubes(structures: int, atoms: int, cutoff: float, device: torch.device) -> Cubes:
    side = (atoms / DENSITY) ** (1 / 3)
    return Cubes(
        side * torch.rand(structures * atoms, 3, device=device),
        side * torch.eye(3, device=device).repeat(structures, 1, 1),
        torch.ones(structures, 3, dtype=torch.bool, device=device),
        atoms * torch.arange(structures + 1, device=device),
        cutoff,
    )


class Search(NamedTuple):
    call: Call
    count: Callable[[Any], int]
    """The pairs in the call's result."""


Methods = dict[str, Callable[[], Search]]
"""All the ways in which a library might serve a case. The fastest that works stands for it."""


def plesio_lists(case: Cubes, is_captured: bool) -> Methods:
    if is_captured:
        return plesio_edges(case, is_captured)
    call = partial(plesio.torch.neighbor_list, case.positions, case.cutoff, *case[1:4])
    return {"": lambda: Search(call, lambda found: len(found[0]))}


def plesio_edges(case: Cubes, _is_captured: bool) -> Methods:
    arguments = case.positions, case.cutoff, *case[1:4]
    call = partial(plesio.torch.edges, *arguments, capacity=case.capacity)
    return {"": lambda: Search(call, lambda found: int(found.count))}


def nvalchemi(case: Cubes, is_captured: bool) -> Methods:
    """Its prepared calls have chosen their method and hold their memory.

    A graph takes only its compiled calls, and of those the padded matrix of neighbors.
    """
    importlib.import_module("warp").config.quiet = True
    module = importlib.import_module("nvalchemiops.torch.neighbors")
    structures = len(case.cells)
    atoms = len(case.positions) // structures
    options: dict[str, Any] = {
        "return_neighbor_list": not is_captured,
        "max_neighbors": 16 * math.ceil((case.neighbors + 6 * case.neighbors**0.5) / 16),
        "cell": case.cells[0],
        "pbc": case.periodic[0],
    }
    if structures > 1:
        batch = torch.repeat_interleave(case.offsets.diff()).int()
        options.update(
            cell=case.cells, pbc=case.periodic, batch_idx=batch, batch_ptr=case.offsets.int()
        )

    def count(found: Any) -> int:
        return int(found[1].sum() if is_captured else found[0].shape[1])

    def keywords(method: str | None) -> dict[str, Any]:
        # The atoms are inside their cells, but its tiles take only batches that they wrap.
        wraps = structures > 1 and method in (None, "naive_tile")
        return {**options, "method": method, "wrap_positions": wraps}

    def direct(method: str | None) -> Search:
        call = partial(module.neighbor_list, case.positions, case.cutoff, **keywords(method))
        return Search(call, count)

    def prepared(method: str | None) -> Search:
        state = module.prepare_neighbor_list(case.positions, case.cutoff, **keywords(method))

        def call(positions: Tensor, cell: Tensor) -> Any:
            return module.neighbor_list(positions, cell=cell, state=state)

        arguments = case.positions, options["cell"]
        if not is_captured:
            return Search(partial(call, *arguments), count)
        call(*arguments)
        torch.compiler.reset()
        return Search(partial(torch.compile(call, fullgraph=True), *arguments), count)

    names = [None, "cell_list_atom_centric", "cell_list_pair_centric", "cluster_tile"]
    names += ["naive_scalar", "naive_tile"] if atoms <= 10_000 else []
    ways = [prepared] if is_captured else [direct, prepared]
    return {
        f"{way.__name__} {name or 'default'}": partial(way, name) for way in ways for name in names
    }


def vesin(case: Cubes, is_captured: bool) -> Methods:
    """It computes in float64, which it is given, and takes one structure at a time."""
    module = importlib.import_module("vesin")
    positions, cells = case.positions.double(), case.cells.double()
    bounds = itertools.pairwise(case.offsets.tolist())
    structures = [
        (positions[start:end], cell, flags)
        for (start, end), cell, flags in zip(bounds, cells, case.periodic, strict=True)
    ]

    def search(algorithm: str) -> Search:
        size = case.capacity if is_captured else None
        pairs = module.NeighborList(
            cutoff=case.cutoff, full_list=True, algorithm=algorithm, fixed_n_pairs=size
        )
        quantities = "PSn" if is_captured else "PS"  # With the count, it need not check it.
        copies = len(structures) > 1  # The next call reuses the memory.
        return Search(
            lambda: [pairs.compute(*each, quantities, copy=copies) for each in structures],
            lambda found: sum(int((indices[:, 0] >= 0).sum()) for indices, *_ in found),
        )

    return {name: partial(search, name) for name in ("auto", "cell_list")}


LIBRARIES = {
    "Plesio": plesio_lists,
    "Plesio's edges with a capacity": plesio_edges,
    "nvalchemi": nvalchemi,
    "vesin": vesin,
}
