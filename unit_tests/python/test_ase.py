"""plesio.ase beside the functions that it replaces."""

import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest

import plesio

ase = pytest.importorskip("ase")
ase_list = pytest.importorskip("ase.neighborlist").neighbor_list
neighbor_list = plesio.ase.neighbor_list

CUTOFFS = {
    "number": lambda rng, size: rng.uniform(1, 3.5),
    "elements": lambda rng, size: {("H", "C"): 2.5, (6, 6): 1.9, (8, "H"): 3.0, ("Au", 1): 3.2},
    "restated": lambda rng, size: {(1, 6): 3.0, (8, 8): 2.0, ("C", "H"): 1.5},
    "absent": lambda rng, size: {("Au", "Au"): 3.0},
    "radii": lambda rng, size: (rng.uniform(0.2, 1.8, size) * (rng.random(size) < 0.8)).tolist(),
}


def random_atoms(rng, flattens):
    """With `flattens`, open axes have no cell vector."""
    size, pbc = rng.integers(1, 30), rng.random(3) < 0.6
    cell = np.diag(rng.uniform(2, 7, 3)) + rng.uniform(-0.7, 0.7, (3, 3))
    positions = rng.uniform(-0.5, 1.5, (size, 3)) @ cell
    cell = cell * pbc[:, None] if flattens else cell
    return ase.Atoms(rng.choice([1, 6, 8], size), positions, cell=cell, pbc=pbc)


def assert_same(found, expected):
    """Each is i, j, S, D and d."""
    assert (np.diff(found[0]) >= 0).all()
    assert [column.dtype for column in found] == [np.int64] * 3 + [np.float64] * 2
    tables = [np.column_stack(columns) for columns in (found, expected)]
    ours, theirs = (table[np.lexsort(table.T[4::-1])] for table in tables)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-12, strict=True)


@pytest.mark.parametrize("self_interaction", [False, True])
@pytest.mark.parametrize("cutoffs", CUTOFFS)
def test_agrees_with_ase(rng, cutoffs, self_interaction):
    for case in range(8):
        atoms = random_atoms(rng, flattens=case % 2)
        arguments = "ijSDd", atoms, CUTOFFS[cutoffs](rng, len(atoms)), self_interaction
        assert_same(neighbor_list(*arguments), ase_list(*arguments))


@pytest.mark.parametrize("cutoffs", CUTOFFS)
def test_agrees_with_matscipy(rng, cutoffs):
    matscipy_list = pytest.importorskip("matscipy.neighbours").neighbour_list
    for _ in range(8):
        atoms = random_atoms(rng, flattens=False)
        cutoff = CUTOFFS[cutoffs](rng, len(atoms))
        bare = {"positions": atoms.positions, "numbers": atoms.numbers.astype(np.int32)}
        whole = {**bare, "cell": atoms.cell.array, "pbc": atoms.pbc, "cell_origin": np.ones(3)}
        for keywords in ({"atoms": atoms}, whole, {**bare, "cell": atoms.cell.array}):
            found = neighbor_list("ijSDd", cutoff=cutoff, **keywords)
            assert_same(found, matscipy_list("ijSDd", cutoff=cutoff, **keywords))


def test_the_cutoff_itself_is_outside(rng):
    for position in rng.random((40, 3)):
        atoms = ase.Atoms("HC", [[0, 0, 0], position])
        distance = ase_list("d", atoms, 2.0)[0]
        for reach, pairs in [(distance, 0), (np.nextafter(distance, 2), 2)]:
            for cutoff in (reach, [reach / 2] * 2, {("H", "C"): reach}):
                assert len(neighbor_list("i", atoms, cutoff)) == pairs


def test_quantities_and_defaults():
    atoms = ase.Atoms("HC", [[0, 0, 0], [0, 0, 1]])
    assert neighbor_list("j", a=atoms, cutoff=2, max_nbins=1).tolist() == [1, 0]
    assert [q.tolist() for q in neighbor_list("djd", atoms, 2)] == [[1, 1], [1, 0], [1, 1]]
    assert neighbor_list("j", atoms, defaultdict(lambda: 2)).tolist() == [1, 0]
    whole_numbers = [[0, 0, 0], [0, 0, 1]]
    assert neighbor_list("j", positions=whole_numbers, cutoff={(1, 1): 2}).tolist() == [1, 0]


@pytest.mark.parametrize("cutoff", [2.0, {(1, 1): 2.0}, []])
def test_no_atoms(cutoff):
    assert_same(
        neighbor_list("ijSDd", ase.Atoms(), cutoff, True), ase_list("ijSDd", ase.Atoms(), 1)
    )


@pytest.mark.parametrize(
    ("keywords", "error", "cause"),
    [
        ({"quantities": "ix"}, ValueError, "letters must be"),
        ({"atoms": None}, ValueError, "one of atoms and positions"),
        ({"positions": [[0.0] * 3]}, ValueError, "one of atoms and positions"),
        ({"pbc": True}, ValueError, "their own cell"),
        ({"cutoff": None}, TypeError, "cutoff is None"),
        ({"cutoff": {("H", "Hh"): 1}}, ValueError, "names 'Hh'"),
        ({"cutoff": [1.0, 1.0]}, ValueError, "radii"),
        ({"atoms": ase.Atoms("H", pbc=True)}, ValueError, "cell"),
    ],
)
def test_bad_arguments(keywords, error, cause):
    with pytest.raises(error, match=cause):
        neighbor_list(**{"quantities": "i", "atoms": ase.Atoms("H"), "cutoff": 1.0, **keywords})


def test_it_needs_neither_ase_nor_pytorch():
    script = """
import sys, plesio
plesio.ase.neighbor_list("i", positions=[[0, 0, 0]], cutoff={(1, 1): 1})
assert not {"ase", "torch"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
