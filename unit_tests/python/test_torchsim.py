"""The adapter for torch-sim. Its releases with this signature need Python 3.12."""

import numpy as np
import pytest

import plesio

torch = pytest.importorskip("torch")
from structures import assert_pairs, random_batch  # noqa: E402

adapter = plesio.torch.torchsim_neighbor_list


def test_conventions(device, rng):
    batch = random_batch(rng, (5, 1, 7), "float32")
    positions, cells, periodic, _ = batch.on(device)
    arguments = positions, cells, periodic, 3.0, torch.tensor(batch.batch, device=device)
    pairs, systems, shifts = adapter(*arguments, max_neighbors=1)
    assert_pairs((*pairs, shifts.long()), batch.edges(3.0, strict=True))
    assert shifts.dtype == torch.float32 and torch.equal(systems, arguments[4][pairs[0]])

    more_pairs, more_systems, more_shifts = adapter(*arguments, self_interaction=True)
    assert more_pairs.T.tolist() == pairs.T.tolist() + [[atom, atom] for atom in range(13)]
    assert torch.equal(more_systems, torch.cat([systems, arguments[4]]))
    assert torch.equal(more_shifts, torch.cat([shifts, torch.zeros_like(positions)]))


@pytest.fixture
def torch_sim():
    return pytest.importorskip("torch_sim", exc_type=ImportError)


@pytest.fixture
def state(torch_sim, device):
    build = pytest.importorskip("ase.build")
    slab = build.fcc111("Ar", (2, 2, 2), a=5.3)
    cluster = build.bulk("Ar", a=5.3, cubic=True)
    cluster.pbc = False
    structures = [build.bulk("Ar", a=5.3) * (2, 1, 1), slab, cluster]
    slab.center(vacuum=1, axis=2)
    for seed, atoms in enumerate(structures):
        atoms.rattle(0.1, seed)
        atoms.positions[0] += atoms.cell[0] * atoms.pbc[0]
    return torch_sim.initialize_state(structures, torch.device(device), torch.float64)


@pytest.mark.parametrize("self_interaction", [False, True])
def test_agrees_with_torch_sims_own_list(torch_sim, state, self_interaction):
    def rows(search):
        arguments = state.positions, state.row_vector_cell, state.pbc, 6.0, state.system_idx
        pairs, systems, shifts = search(*arguments, self_interaction=self_interaction)
        table = torch.column_stack([*pairs, systems, shifts]).cpu().numpy()
        return (pairs.dtype, systems.dtype, shifts.dtype), table[np.lexsort(table.T)].tolist()

    assert rows(adapter) == rows(torch_sim.neighbors.torch_nl_linked_cell)


def test_dynamics_inside_torch_sim(torch_sim, state):
    from torch_sim.models.lennard_jones import LennardJonesModel

    def run(search):
        model = LennardJonesModel(
            sigma=3.4,
            epsilon=0.0104,
            cutoff=8.5,
            device=state.device,
            dtype=state.dtype,
            compute_stress=True,
            neighbor_list_fn=search,
        )
        start = state.clone()
        start.rng = 0
        end = torch_sim.integrate(
            start,
            model,
            integrator=torch_sim.Integrator.nve,
            n_steps=10,
            temperature=80,
            timestep=0.005,
        )
        assert not torch.allclose(end.positions, state.positions)
        return end.positions, model(end)

    torch.testing.assert_close(run(adapter), run(torch_sim.neighbors.torch_nl_linked_cell))
