import copy

import numpy as np
import pytest
import reference

import plesio

CELL = np.array([[4.0, 0, 0], [1.3, 3.1, 0], [0.2, -0.7, 1.4]])


def ase_pairs(positions, cell, periodic, cutoff):
    """Rows of (i, j, shift), sorted."""
    neighborlist = pytest.importorskip("ase.neighborlist")
    found = neighborlist.primitive_neighbor_list("ijS", periodic, cell, positions, cutoff)
    return np.unique(np.column_stack(found), axis=0).reshape(-1, 5)


def table(kind, pairs):
    return np.column_stack([kind.numpy(column) for column in pairs[:3]])


@pytest.mark.parametrize("periodic", [(True, True, True), (True, False, True), (False,) * 3])
def test_pairs_agree_with_ase(kind, rng, periodic):
    positions = rng.uniform(-1, 2, (60, 3)) @ CELL
    pairs = plesio.NeighborList(2.0, sort_rows=True).pairs(
        kind(positions), cell=CELL, periodic=periodic
    )
    expected = ase_pairs(positions, CELL, periodic, 2.0)
    np.testing.assert_array_equal(table(kind, pairs), expected, strict=True)

    steps = expected[:, 2:, None] * CELL
    edges = positions[expected[:, 1]] - positions[expected[:, 0]]
    edges += (steps[:, 0] + steps[:, 1]) + steps[:, 2]
    kind.assert_same(pairs[3:], (edges, reference.contract_sum(edges * edges)))


def test_a_skin_saves_builds_and_changes_no_pair(kind, rng):
    positions = rng.random((80, 3), np.float32) * 5
    kept = plesio.NeighborList(1.2, skin=0.4, half=True, sort_rows=True)
    fresh = plesio.NeighborList(1.2, half=True, sort_rows=True)
    assert kept.needs_rebuild(kind(positions), cell=[5, 5, 5])
    for _ in range(12):
        positions += rng.uniform(-0.05, 0.05, positions.shape).astype(np.float32)
        expected = map(kind.numpy, fresh.pairs(kind(positions), cell=[5, 5, 5]))
        kind.assert_same(kept.pairs(kind(positions), cell=[5, 5, 5]), expected)
    assert 1 < kept.builds < 6 and kept.nbytes > 0
    assert not kept.update(kind(positions), cell=[5, 5, 5])
    assert kept.update(kind(positions.astype(np.float64)), cell=[5, 5, 5])


def test_radii_types_ghosts_and_exclusions(kind):
    line = kind([[0.0, 0], [1, 0], [3, 0], [4, 0]])

    def listed(options, **system):
        pairs = plesio.NeighborList(**options, half=True, sort_rows=True).pairs(line, **system)
        return table(kind, pairs)[:, :2].tolist()

    assert listed({"radii": "sum"}, radii=[0.1, 0.1, 2.0, 0.1]) == [[1, 2], [2, 3]]
    assert listed({"type_cutoffs": [[1, 0], [0, 4]]}, types=[1, 0, 0, 1]) == [[0, 3]]
    assert listed({"cutoff": 2}, owned=2, excluded=[[1, 0]]) == [[1, 2]]
    assert listed({"cutoff": 1, "strict": True}) == []


def test_own_radii_rows_and_molecules(kind):
    line = kind([[0.0, 0], [1, 0], [3, 0], [4, 0]])

    def listed(options, **system):
        pairs = plesio.NeighborList(**options, sort_rows=True).pairs(line, **system)
        return table(kind, pairs)[:, :2].tolist()

    assert listed({"radii": "own"}, radii=[3, 0.5, 1, 0]) == [[0, 1], [0, 2], [2, 3]]
    assert listed({"cutoff": 2}, rows=(1, 3)) == [[1, 0], [1, 2], [2, 1], [2, 3]]
    assert listed({"cutoff": 2, "half": True}, molecules=[7, 7, -1, -1]) == [[1, 2], [2, 3]]


def test_an_exclusion_may_name_its_image(kind):
    atoms = kind([[0.0, 0, 0], [1, 0, 0]])
    system = {"cell": [4, 50, 50], "excluded": [[0, 1, 0, 0, 0]]}
    pairs = plesio.NeighborList(3.5, half=True).pairs(atoms, **system)
    assert table(kind, pairs).tolist() == [[0, 1, -1, 0, 0]]


def test_a_relative_skin_lets_large_particles_move_farther(kind):
    neighbors = plesio.NeighborList(radii="larger", relative_skin=0.5)
    neighbors.build(kind([[0.0, 0], [100, 0]]), radii=[0.1, 10])
    assert not neighbors.needs_rebuild(kind([[0.0, 0], [101, 0]]))
    assert neighbors.needs_rebuild(kind([[1.0, 0], [100, 0]]))


def test_a_list_sees_other_exclusions(kind):
    atoms = kind([[0.0, 0, 0], [1, 0, 0], [5, 0, 0]])
    pairs = plesio.NeighborList(1.2, skin=0.3, half=True)
    for excluded, count in [(None, 1), ([[0, 1]], 0), ([[0, 2]], 1), ([[1, 0]], 0), (None, 1)]:
        for _ in range(2):
            assert len(pairs.pairs(atoms, excluded=excluded).i) == count
    assert pairs.builds == 5


def test_keywords_that_are_left_out_keep_their_values(kind):
    slab = kind([[0, 0, 0.1], [0, 0, 4.9], [8.5, 0, 0.1], [0, 0.5, 0.1]])
    pairs = plesio.NeighborList(1.0, half=True, sort_rows=True)

    def listed(positions=slab, **system):
        return table(kind, pairs.pairs(positions, **system))[:, :2].tolist()

    assert listed(cell=[9, 9, 5], periodic=[True, True, False], excluded=[[2, 3]]) == [
        [0, 2],
        [0, 3],
    ]
    assert listed(cell=[9.1, 9.1, 5]) == listed() == [[0, 2], [0, 3]]
    with pytest.raises(ValueError, match=r"3 particles.*periodic.*came with 4"):
        listed(slab[:3])
    assert listed(excluded=None) == [[0, 2], [0, 3], [2, 3]]
    assert listed(cell=None) == [[0, 3]]
    assert listed(slab[:3]) == []


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_is_independent(kind, duplicate):
    atoms = kind([[0.0, 0, 0], [3, 0, 0], [1, 0, 0]])
    first = plesio.NeighborList(1.2, skin=0.3, half=True)
    first.build(atoms, cell=[4, 4, 4], excluded=kind([[0, 2]]))
    second = duplicate(first)
    assert table(kind, second.pairs(atoms)).tolist() == [[0, 1, -1, 0, 0]]
    assert len(second.pairs(atoms * 5, cell=None).i) == 0
    assert not first.needs_rebuild(atoms) and first.builds == 1
    assert table(kind, first.pairs(atoms)).tolist() == [[0, 1, -1, 0, 0]]


@pytest.mark.parametrize(("scale", "fault"), [(3e22, "overflow"), (1e-23, "underflow")])
def test_a_scale_that_float_cannot_square(kind, scale, fault):
    atoms = np.array([[0, 0, 0], [1, 0, 0], [3, 0, 0]]) * scale
    pairs = plesio.NeighborList(1.5 * scale, half=True)
    with pytest.raises(plesio.Error, match=f"{fault} in float"):
        pairs.pairs(kind(atoms.astype(np.float32)))
    assert table(kind, pairs.pairs(kind(atoms))).tolist() == [[0, 1, 0, 0, 0]]


@pytest.mark.parametrize("stacked", [False, True])
def test_a_batch_of_structures_for_pytorch(device, rng, stacked):
    torch = pytest.importorskip("torch")
    offsets = [0, 12, 12, 13, 40]
    cells = np.stack([CELL, CELL, np.diag([2.0, 3, 0]), np.zeros((3, 3))])
    periodic = np.array([[1, 1, 1], [1, 1, 1], [1, 1, 0], [0, 0, 0]], bool)
    positions = rng.random((40, 3)) * 4
    expected = [
        ase_pairs(positions[a:b], cell + np.diag(~flags), flags, 2.5) + np.array([a, a, 0, 0, 0])
        for a, b, cell, flags in zip(offsets, offsets[1:], cells, periodic, strict=False)
    ]

    given = (positions, cells.reshape(-1, 3) if stacked else cells, periodic, offsets)
    atoms, *system = (torch.tensor(values, device=device) for values in given)
    found = plesio.torch.neighbor_list(atoms.requires_grad_(), 2.5, *system, sort_rows=True)
    assert {(column.dtype, column.device.type) for column in found} == {(torch.int64, device)}
    np.testing.assert_array_equal(torch.column_stack(found).cpu(), np.concatenate(expected))


@pytest.mark.parametrize(
    ("positions", "system", "error", "cause"),
    [
        ([[0.0, 0, 0], [np.nan, 0, 0]], {}, ValueError, "particle 1"),
        ([[0j, 0, 0]], {}, TypeError, "dtype of positions"),
        ([[0.0] * 4], {}, ValueError, "1 to 3 coordinates"),
        ([[0.0] * 3], {"box": 1}, TypeError, "unknown keyword 'box'"),
        ([[0.0] * 3], {"radii": [1.0]}, ValueError, "has radii"),
        ([[0.0] * 3], {"types": [0]}, ValueError, "has types"),
        ([[0.0] * 3], {"offsets": [0, 2]}, ValueError, "run from 0 to 2"),
        ([[0.0] * 3], {"offsets": [0, 1], "cell": np.ones((2, 3, 3))}, ValueError, "S is 1"),
        ([[0.0] * 3], {"cell": [1, 1, 1], "periodic": [True]}, ValueError, "shape of periodic"),
    ],
)
def test_bad_arguments_leave_a_usable_list(kind, positions, system, error, cause):
    pairs = plesio.NeighborList(1.0)
    with pytest.raises(error, match=cause):
        pairs.build(kind(positions), **system)
    assert len(pairs.pairs(kind(np.zeros((2, 3)))).i) == 2
    assert len(pairs.pairs(kind(np.zeros((0, 3)))).i) == 0


def test_only_discarded_results_give_their_memory_to_later_ones(rng):
    positions, neighbors = rng.random((2000, 3)), plesio.NeighborList(0.15)
    view = neighbors.pairs(positions).displacements[5:, 0]
    expected = view.copy()
    addresses = set()
    for _ in range(6):
        latest = neighbors.pairs(rng.permutation(positions))
        addresses.add(latest.displacements.ctypes.data)
    assert np.array_equal(view, expected)
    assert len(addresses) == 2
    held = neighbors.nbytes
    del latest
    assert neighbors.nbytes > held


def test_a_kept_cell_still_refuses_gradients(rng):
    torch = pytest.importorskip("torch")
    positions = torch.from_numpy(rng.random((50, 3)))
    neighbors = plesio.NeighborList(0.3)
    neighbors.update(positions, cell=torch.eye(3, dtype=torch.float64, requires_grad=True))
    with pytest.raises(plesio.Error, match=r"NeighborList\.pairs"):
        neighbors.pairs(positions).squared_distances.sum().backward()
