"""What edges and neighbor_list find, and the arguments that they take."""

import numpy as np
import pytest

import plesio

torch = pytest.importorskip("torch")
from structures import Batch, assert_edges, assert_pairs, random_batch  # noqa: E402

edges, neighbor_list = plesio.torch.edges, plesio.torch.neighbor_list
CAPACITY = 2000


def assert_every_call(expected, positions, cutoff, *system, **options):
    for capacity in (None, CAPACITY):
        found = edges(positions, cutoff, *system, capacity=capacity, **options)
        assert {column.device for column in found} == {positions.device}
        assert_edges(found, expected, cutoff, capacity)
    assert_pairs(neighbor_list(positions, cutoff, *system, **options), expected)
    in_order = neighbor_list(positions, cutoff, *system, sort_rows=True, **options)
    for ours, theirs in zip(in_order, expected[:3], strict=True):
        np.testing.assert_array_equal(ours.cpu().numpy(), theirs, strict=True)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("dimensions", "axes"), [(3, 3), (2, 2), (1, 1), (2, 3), (3, 2)])
def test_agrees_with_brute_force(device, rng, dtype, dimensions, axes):
    for half, cutoff in [(False, 1.4), (True, 3.7), (False, 3.7)]:
        batch = random_batch(rng, dtype=dtype, dimensions=dimensions, axes=axes)
        positions, *system = batch.on(device)
        assert_every_call(batch.edges(cutoff, half=half), positions, cutoff, *system, half=half)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_open_space(device, rng, dimensions):
    batch = random_batch(rng, dimensions=dimensions, axes=dimensions).sharing(flags=False)
    positions, _, _, offsets = batch.on(device)
    for periodic in (None, False, [False] * 3):
        assert_every_call(batch.edges(2.0), positions, 2.0, None, periodic, offsets)


def cubic_lattice():
    return Batch(np.zeros((1, 3)), np.eye(3)[None] * 2, np.ones((1, 3), bool), np.array([0, 1]))


@pytest.mark.parametrize(("strict", "pairs"), [(False, 6), (True, 0)])
def test_the_boundary(device, strict, pairs):
    positions, *system = cubic_lattice().on(device)
    expected = cubic_lattice().edges(2.0, strict=strict)
    assert len(expected[0]) == pairs
    assert_every_call(expected, positions, 2.0, *system, strict=strict)


@pytest.mark.parametrize("capacity", [None, CAPACITY])
@pytest.mark.parametrize("nearest", [0, 1, 5, 40])
def test_each_atoms_nearest(device, rng, capacity, nearest):
    for batch in (random_batch(rng, dtype="float32"), cubic_lattice()):
        positions, *system = batch.on(device)
        found = edges(positions, 3.6, *system, capacity=capacity, max_neighbors=nearest)
        assert_edges(found, batch.edges(3.6, nearest=nearest), 3.6, capacity)


@pytest.mark.parametrize(
    ("nearest", "tolerance", "kept"), [(1, 0.0, 6), (6, 0.8, 6), (6, 0.9, 18), (7, 0.01, 18)]
)
def test_whole_shells(device, nearest, tolerance, kept):
    positions, *system = cubic_lattice().on(device)
    found = edges(positions, 3.6, *system, max_neighbors=nearest, tie_tolerance=tolerance)
    assert_edges(found, cubic_lattice().edges(3.6, nearest=kept), 3.6)


def test_forms_of_cells(device, rng):
    batch = random_batch(rng, dtype="float32")
    positions, cells, periodic, offsets = batch.on(device)
    columns = cells.mT.contiguous().mT
    listed = batch.cells.tolist(), list(batch.cells)
    for form in (cells.flatten(0, 1), cells.double(), cells.cpu(), columns, batch.cells, *listed):
        assert_every_call(batch.edges(2.0), positions, 2.0, form, periodic, offsets)

    shared = batch.sharing(cell=np.diag([3, 4, 3]))
    cell = shared.on(device)[1][0]
    lengths = cell.diagonal()
    for form in (cell, cell[None], cell.expand(4, 3, 3), lengths, lengths.half(), lengths.int()):
        assert_every_call(shared.edges(2.0), positions, 2.0, form, periodic, offsets)
    assert_every_call(shared.edges(2.0), positions, 2.0, (3, 4, 3), periodic, offsets)


def test_forms_of_flags(device, rng):
    batch = random_batch(rng)
    positions, cells, periodic, offsets = batch.on(device)
    row = periodic.new_tensor([True, False, True])
    each = periodic.flatten(), periodic.int(), periodic.byte(), periodic.cpu(), periodic.tolist()
    for flags, forms in [
        (None, [*each, batch.periodic]),
        ([1, 0, 1], [row, row[None], [1, 0, 1], [(True, False, True)], row.cpu().numpy()]),
        (True, [None, True, np.True_, row[0]]),
        (False, [False, 0, row[1]]),
    ]:
        expected = batch.sharing(flags=flags).edges(2.0)
        for form in forms:
            assert_every_call(expected, positions, 2.0, cells, form, offsets)


def test_forms_of_positions_and_offsets(device, rng):
    batch = random_batch(rng, dtype="float16")
    halves, cells, periodic, offsets = batch.on(device)
    expected = batch._replace(positions=batch.positions.astype("float32")).edges(2.0)
    positions = halves.float()
    negated = torch.complex(positions, -positions).conj().imag
    for form in (halves, positions.T.contiguous().T, torch.nn.Parameter(positions), negated):
        assert_every_call(expected, form, 2.0, cells, periodic, offsets)
    for form in (offsets.int(), offsets.short(), offsets.cpu(), batch.offsets, offsets.tolist()):
        assert_every_call(expected, positions, 2.0, cells, periodic, form)


@pytest.mark.parametrize("capacity", [None, CAPACITY])
@pytest.mark.parametrize("sizes", [(5, 0, 1, 7), (0, 4, 3, 0), (6,)])
def test_a_batch_vector(device, rng, capacity, sizes):
    own = random_batch(rng, sizes)
    positions, cells, periodic, _ = own.on(device)
    vector = torch.tensor(own.batch, device=device)
    shared = own.sharing(own.cells[0], True)
    for batch, system, keywords in [
        (own, (cells, periodic), {"batch": vector}),
        (own, (cells.flatten(0, 1), periodic), {"batch": vector.int()}),
        (own.sharing(own.cells[0]), (cells[0], periodic), {"batch": own.batch}),
        (shared, (cells[0],), {"batch": vector}),
        (shared, (cells[:1],), {"batch": vector, "structures": len(sizes)}),
        (own.sharing(flags=False), (), {"batch": vector}),
    ]:
        found = edges(positions, 2.0, *system, capacity=capacity, **keywords)
        assert_edges(found, batch.edges(2.0), 2.0, capacity)


def test_no_atoms(device, rng):
    batch = random_batch(rng, (0, 0))
    positions, cells, periodic, offsets = batch.on(device)
    for system in [(), (cells, periodic, offsets), (cells[:0], periodic[:0], offsets[:1])]:
        assert_every_call(batch.edges(2.0), positions, 2.0, *system)
    assert_edges(edges(positions, 2.0, batch=offsets[:0]), batch.edges(2.0), 2.0)


def test_a_capacity_that_is_just_enough(device, rng):
    batch = random_batch(rng)
    positions, *system = batch.on(device)
    for cutoff in (1e-3, 2.0):
        expected = batch.edges(cutoff)
        found = edges(positions, cutoff, *system, capacity=len(expected[0]))
        assert_edges(found, expected, cutoff)


def test_a_capacity_that_is_too_small():
    positions, *system = cubic_lattice().on("cpu")
    with pytest.raises(plesio.Error, match="capacity"):
        edges(positions, 2.0, *system, capacity=5)


@pytest.mark.parametrize("axes", [2, 3])
def test_flags_that_could_be_those_of_structures(device, rng, axes):
    batch = random_batch(rng, (3,) * axes, dimensions=axes, axes=axes)
    positions, cells, _, offsets = batch.on(device)
    slab = [True] * (axes - 1) + [False]
    for flags in (slab, np.array(slab), torch.tensor(slab, device=device)):
        for call in [
            lambda f: edges(positions, 2.0, cells, f, offsets),
            lambda f: edges(positions, 2.0, cells[0], f, batch=batch.batch),
            lambda f: neighbor_list(positions, 2.0, cells, f, offsets),
            lambda f: plesio.NeighborList(2.0).build(
                positions, cell=cells, periodic=f, offsets=offsets
            ),
        ]:
            with pytest.raises(ValueError, match=rf"for each of the {axes} structures; give \[1, "):
                call(flags)
    assert_every_call(batch.sharing(flags=slab).edges(2.0), positions, 2.0, cells, [slab], offsets)

    # Equal flags mean the same either way, but a call with a capacity reads no tensor.
    expected, equal = batch.sharing(flags=True).edges(2.0), positions.new_ones(axes, dtype=bool)
    assert_every_call(expected, positions, 2.0, cells, [True] * axes, offsets)
    assert_pairs(neighbor_list(positions, 2.0, cells, equal, offsets), expected)
    with pytest.raises(ValueError, match="structures; give"):
        edges(positions, 2.0, cells, equal, offsets, capacity=CAPACITY)


BAD_SYSTEMS = [
    ({"positions": torch.zeros(2, 3).bool()}, TypeError, "dtype of positions"),
    ({"positions": torch.zeros(1, 2, 3)}, ValueError, "shape of positions"),
    ({"positions": torch.zeros(2, 4)}, ValueError, "1 to 3 coordinates"),
    ({"positions": torch.tensor([[0.0], [torch.nan]])}, plesio.Error, "finite"),
    ({"cutoff": -1.0}, plesio.Error, "cutoff"),
    ({"cutoff": "far"}, TypeError, "cutoff is 'far'"),
    ({"cells": torch.ones(3, 3)}, plesio.Error, "cell"),
    ({"cells": torch.ones(2, 3, 3)}, ValueError, r"cell is \(2, 3, 3\).*S is 1"),
    ({"cells": 3.0}, ValueError, "shape of the cell"),
    ({"cells": ["a"] * 3}, TypeError, "dtype of the cell"),
    ({"cells": torch.ones(3).bool()}, TypeError, "dtype of the cell"),
    ({"periodic": True}, ValueError, "need a cell"),
    ({"periodic": torch.tensor([False, True, False])}, ValueError, "need a cell"),
    ({"cells": [3, 3, 3], "periodic": [True]}, ValueError, "shape of periodic"),
    ({"cells": [3, 3, 3], "periodic": torch.ones(2, 3).bool()}, ValueError, "shape of periodic"),
    ({"cells": [3, 3, 3], "periodic": [0, 1, 2]}, TypeError, "must hold booleans"),
    ({"cells": [3, 3, 3], "periodic": torch.arange(3)}, TypeError, "must hold booleans"),
    ({"cells": [3, 3, 3], "periodic": torch.ones(3)}, TypeError, "must hold booleans"),
    ({"offsets": []}, ValueError, "offsets is empty"),
    ({"offsets": [0, 3]}, plesio.Error, "offsets"),
    ({"offsets": [0, 2, 1, 2]}, plesio.Error, "offsets"),
    ({"offsets": torch.tensor([0.0, 2.0])}, TypeError, "dtype of offsets"),
]
BAD_OPTIONS = [
    ({"batch": [1, 0]}, plesio.Error, "batch"),
    ({"batch": [0]}, plesio.Error, "batch"),
    ({"batch": [0, 2], "structures": 2}, plesio.Error, "batch"),
    ({"batch": [0, 0], "offsets": [0, 2]}, ValueError, "give one of them"),
    ({"structures": 2}, ValueError, "give batch too"),
    ({"capacity": -1}, ValueError, "capacity is -1"),
    ({"capacity": 10.0}, TypeError, "capacity is 10.0"),
    ({"capacity": 9, "periodic": torch.zeros(3).bool()}, ValueError, "there is no cell"),
    ({"max_neighbors": -1}, ValueError, "max_neighbors is -1"),
    ({"max_neighbors": 1, "half": True}, plesio.Error, "half"),
    ({"max_neighbors": 1, "tie_tolerance": -1}, ValueError, "tie_tolerance is -1"),
]


def assert_refused(call, device, keywords, error, cause):
    keywords = {"positions": torch.zeros(2, 3), "cutoff": 1.0, **keywords}
    moved = {name: v.to(device) if torch.is_tensor(v) else v for name, v in keywords.items()}
    with pytest.raises(error, match=cause):
        call(**moved)


@pytest.mark.parametrize(("keywords", "error", "cause"), BAD_SYSTEMS)
def test_bad_systems(device, keywords, error, cause):
    for call in (edges, neighbor_list):
        assert_refused(call, device, keywords, error, cause)


@pytest.mark.parametrize(("keywords", "error", "cause"), BAD_OPTIONS)
def test_bad_options(device, keywords, error, cause):
    assert_refused(edges, device, keywords, error, cause)
