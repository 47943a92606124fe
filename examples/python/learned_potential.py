"""Molecular dynamics of a small message-passing potential at constant pressure.

On a GPU, the whole step is one CUDA graph: the search, the model, its gradients, and the updates
of the atoms and the cell. Units are reduced, and every mass is 1.
"""

import copy
import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

import plesio
from plesio.torch import Edges

CUTOFF = 1.9
EDGES_PER_ATOM = 60  # The capacity, with room for the cell to shrink.
TIME_STEP, PRESSURE, BAROSTAT_RATE = 0.005, 4.0, 2e-4


class Potential(nn.Module):
    """Morse pairs, and two rounds of messages whose weights are left untrained."""

    def __init__(self, width: int = 16) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.randn(width))
        self.centers = nn.Parameter(torch.linspace(0.6, CUTOFF, 8))
        self.filters = nn.ModuleList(nn.Linear(8, width) for _ in range(2))
        self.updates = nn.ModuleList(nn.Linear(width, width) for _ in range(2))
        self.readout = nn.Linear(width, 1)

    def forward(self, atoms: int, edges: Edges) -> Tensor:
        distances = edges.vectors.norm(dim=1, keepdim=True)
        # Padding is longer than the cutoff, so this also spares the model a mask.
        envelope = (1 - (distances / CUTOFF) ** 4).clamp(min=0) ** 3
        basis = torch.exp(-((4 * (distances - self.centers)) ** 2))

        features = self.embedding.expand(atoms, -1)
        for weigh, update in zip(self.filters, self.updates, strict=True):
            messages = features.index_select(0, edges.j) * weigh(basis) * envelope
            received = features.new_zeros(features.shape).index_add(0, edges.i, messages)
            features = features + torch.tanh(update(received / 8))

        decay = torch.exp(4 * (1 - distances))
        energy: Tensor = self.readout(features).sum() + (envelope * decay * (decay - 2)).sum() / 2
        return energy


class Evaluation(NamedTuple):
    energy: Tensor
    forces: Tensor
    stress: Tensor
    edges: Tensor


def volume(cell: Tensor) -> Tensor:
    triple_product: Tensor = (cell[0] * torch.linalg.cross(cell[1], cell[2])).sum()
    return triple_product.abs()


def evaluate(model: Potential, positions: Tensor, cell: Tensor) -> Evaluation:
    x, h = positions.detach().requires_grad_(), cell.detach().requires_grad_()
    edges = plesio.torch.edges(x, CUTOFF, h, capacity=EDGES_PER_ATOM * len(x))
    energy = model(len(x), edges)
    by_positions, by_cell = torch.autograd.grad(energy, (x, h))
    by_strain = positions.T @ by_positions + cell.T @ by_cell
    return Evaluation(energy.detach(), -by_positions, by_strain / volume(cell), edges.count)


class Simulation:
    """Velocity Verlet with a Berendsen barostat. All is updated in place, as a graph needs."""

    def __init__(self, model: Potential, positions: Tensor, cell: Tensor) -> None:
        self.model, self.positions, self.cell = model, positions.clone(), cell.clone()
        self.velocities = torch.zeros_like(positions)
        self.latest = evaluate(model, positions, cell)

    def pressure(self) -> Tensor:
        kinetic = self.velocities.square().sum() / volume(self.cell)
        return (kinetic - self.latest.stress.diagonal().sum()) / 3

    def step(self) -> None:
        scale = 1 + BAROSTAT_RATE * (self.pressure() - PRESSURE)
        self.velocities.add_(self.latest.forces, alpha=TIME_STEP / 2)
        self.positions.add_(self.velocities, alpha=TIME_STEP).mul_(scale)
        self.cell.mul_(scale)
        evaluation = evaluate(self.model, self.positions, self.cell)
        for held, new in zip(self.latest, evaluation, strict=True):
            held.copy_(new)
        self.velocities.add_(self.latest.forces, alpha=TIME_STEP / 2)


def captured(simulation: Simulation) -> Callable[[], None]:
    """The step as a CUDA graph. PyTorch first needs a step on a side stream, which a copy takes."""
    stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        copy.deepcopy(simulation).step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        simulation.step()
    return graph.replay


def check_derivatives(model: Potential, positions: Tensor, cell: Tensor) -> None:
    """Against central differences in float64, along one displacement and each strain."""
    model, positions, cell = copy.deepcopy(model).double(), positions.double(), cell.double()
    found, step = evaluate(model, positions, cell), 1e-6

    def slope(moves: Tensor, cell_moves: Tensor) -> Tensor:
        ahead, behind = (
            evaluate(model, positions + t * moves, cell + t * cell_moves) for t in (step, -step)
        )
        return (ahead.energy - behind.energy) / (2 * step)

    moves = torch.randn_like(positions)
    work = -slope(moves, torch.zeros_like(cell))
    strains = torch.eye(9).to(cell).reshape(9, 3, 3)
    slopes = torch.stack([slope(positions @ strain, cell @ strain) for strain in strains])
    for name, ours, differences in [
        ("Forces", (found.forces * moves).sum(), work),
        ("Stress", found.stress.flatten(), slopes / volume(cell)),
    ]:
        torch.testing.assert_close(ours, differences, rtol=1e-6, atol=1e-5)
        print(f"{name}: within {(ours - differences).abs().max():.1e} of finite differences")


def rattled_crystal(side: int, device: str) -> tuple[Tensor, Tensor]:
    """Face-centered cubic, in its skewed primitive cell."""
    primitive = (1 - torch.eye(3)) / math.sqrt(2)
    sites = torch.cartesian_prod(*[torch.arange(float(side))] * 3) @ primitive
    return (sites + 0.06 * torch.randn_like(sites)).to(device), (side * primitive).to(device)


def main() -> None:
    torch.manual_seed(0)
    has_gpu = plesio.has_cuda and torch.cuda.is_available()
    device = "cuda" if has_gpu else "cpu"
    model = Potential().to(device).requires_grad_(False)
    simulation = Simulation(model, *rattled_crystal(10 if has_gpu else 4, device))
    step = captured(simulation) if has_gpu else simulation.step

    for done in range(20, 101, 20):
        for _ in range(20):
            step()
        latest = simulation.latest
        print(
            f"step {done}: energy {latest.energy:.3f}, pressure {simulation.pressure():.3f}, "
            f"volume {volume(simulation.cell):.2f}, {latest.edges} edges"
        )

    # The graph was captured with the first cell, and must have followed it to the last.
    anew = evaluate(model, simulation.positions, simulation.cell)
    torch.testing.assert_close(simulation.latest, anew, rtol=1e-3, atol=1e-3)
    check_derivatives(model, simulation.positions, simulation.cell)


if __name__ == "__main__":
    main()
