import copy
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from plesio.scipy import KDTree, cKDTree

spatial = pytest.importorskip("scipy.spatial")

NORMS = [1, 2, math.inf]
SPACES = [(1, None), (3, None), (3, 1.0), (3, [1, 0, 2]), (6, 1.0), (20, None), (20, 0)]


def both(data, **options):
    return KDTree(data, **options), spatial.KDTree(data, **options)


def assert_same_neighbors(found, expected):
    assert_allclose(found[0], expected[0], rtol=1e-12, strict=True)
    assert_array_equal(found[1], expected[1], strict=True)


def assert_same_balls(pair, others, r, p):
    """Every method that takes one radius."""
    (ours, theirs), (our_other, their_other) = pair, others
    x = their_other.data
    assert ours.query_ball_point(x, r, p).tolist() == theirs.query_ball_point(x, r, p).tolist()
    lengths = [tree.query_ball_point(x, r, p, return_length=True) for tree in pair]
    assert_array_equal(*lengths, strict=True)
    expected = list(map(sorted, theirs.query_ball_tree(their_other, r, p)))
    assert ours.query_ball_tree(our_other, r, p) == expected
    assert ours.query_pairs(r, p) == theirs.query_pairs(r, p)
    assert ours.count_neighbors(our_other, r, p) == sum(map(len, expected))
    entries = theirs.sparse_distance_matrix(their_other, r, p, "dict")
    found = ours.sparse_distance_matrix(our_other, r, p, "dict")
    assert found.keys() == entries.keys()
    assert_allclose([found[key] for key in entries], list(entries.values()), rtol=1e-12)


@pytest.mark.parametrize("p", NORMS)
@pytest.mark.parametrize(("m", "boxsize"), SPACES)
@pytest.mark.parametrize("n", [150, 1100])
def test_random_clouds(rng, n, m, boxsize, p):
    pair = ours, theirs = both(rng.random((n, m)), boxsize=boxsize)
    others = both(rng.random((60, m)), boxsize=boxsize)
    r = float(np.median(theirs.query(others[1].data, [4], p=p)[0]))
    x = rng.uniform(-0.5, 1.5, (5, 8, m))
    for k, bound in [(1, math.inf), (7, math.inf), (7, r), ([3, 1, n + 5], math.inf)]:
        assert_same_neighbors(*(tree.query(x, k, 0, p, bound) for tree in pair))
    assert_same_neighbors(*(tree.query(tree.data, 3, p=p) for tree in pair))
    assert_same_balls(pair, others, r, p)
    radii = rng.random(8) * 2 * r
    assert (
        ours.query_ball_point(x, radii, p).tolist() == theirs.query_ball_point(x, radii, p).tolist()
    )
    for our_other, their_other in (pair, others):
        for given, cumulative in [(radii, True), (np.sort(radii), False)]:
            assert_array_equal(
                ours.count_neighbors(our_other, given, p, cumulative=cumulative),
                theirs.count_neighbors(their_other, given, p, cumulative=cumulative),
                strict=True,
            )


@pytest.mark.parametrize("p", NORMS)
@pytest.mark.parametrize("boxsize", [None, 5])
def test_radii_on_a_lattice(rng, p, boxsize):
    """The square of √3 is less than 3, and that of √2 more than 2."""
    pair = ours, theirs = both(rng.integers(5, size=(80, 3)), boxsize=boxsize)
    radii = [*np.sqrt(np.arange(7)), 1.0, math.inf]
    for r in radii:
        assert_same_balls(pair, pair, r, p)
        assert_array_equal(*(tree.query(tree.data, 80, 0, p, r)[0] for tree in pair))
    assert_array_equal(
        ours.count_neighbors(ours, radii, p), theirs.count_neighbors(theirs, radii, p)
    )


@pytest.mark.parametrize("p", NORMS)
def test_negative_and_nan_radii(rng, p):
    pair = ours, theirs = both(rng.random((30, 2)))
    for r in (-0.3, math.nan):
        assert_same_balls(pair, pair, r, p)
        assert_same_neighbors(*(tree.query(tree.data, 2, 0, p, r) for tree in pair))
    radii = np.resize([0.3, -0.3, math.nan], 30)
    found, expected = (tree.query_ball_point(tree.data, radii, p).tolist() for tree in pair)
    assert found == expected
    counts = [theirs.count_neighbors(theirs, r, p) for r in (0.3, -0.3)]
    assert ours.count_neighbors(ours, radii[:3], p).tolist() == [*counts, 0]


def test_the_first_tree_decides_the_box(rng):
    periodic, plain = both(rng.random((40, 2)), boxsize=1), both(rng.random((50, 2)))
    assert_same_balls(periodic, plain, 0.2, 2)
    assert_same_balls(plain, periodic, 0.2, 2)


@pytest.mark.parametrize("p", NORMS)
@pytest.mark.parametrize("scale", [2.0**-700, 2.0**700])
@pytest.mark.parametrize("boxsize", [0, 1])
def test_any_scale(rng, p, scale, boxsize):
    data, x = rng.random((2, 50, 3))
    ours, theirs = KDTree(data * scale, boxsize=boxsize * scale), both(data, boxsize=boxsize)[1]
    distances, indices = ours.query(x * scale, 4, p=p)
    assert_same_neighbors((distances / scale, indices), theirs.query(x, 4, p=p))
    assert ours.query_pairs(0.3 * scale, p) == theirs.query_pairs(0.3, p)
    radii = np.array([0.1, 0.2, 0.3])
    expected = theirs.count_neighbors(theirs, radii, p)
    assert_array_equal(ours.count_neighbors(ours, radii * scale, p), expected)


@pytest.mark.parametrize("p", NORMS)
def test_far_queries(rng, p):
    pair, x = both(rng.random((50, 3))), rng.random((50, 3)) * 1e200
    assert_allclose(*(tree.query(x, 2, p=p)[0] for tree in pair))
    assert_allclose(KDTree(pair[0].data * 1e-200).query([1, 0, 0], p=p)[0], 1)
    with pytest.raises(ValueError, match="too far"):
        KDTree(pair[0].data * 1e-200).query(x)


def test_empty_trees_and_queries(rng):
    empty, full = both(np.empty((0, 2))), both(rng.random((5, 2)))
    for pair, others in [(empty, full), (full, empty), (empty, empty)]:
        assert_same_neighbors(*(tree.query(others[1].data, 2) for tree in pair))
        assert_same_balls(pair, others, 1.0, 2)
        assert pair[0].count_neighbors(others[0], [0, 1, 2]).tolist() == [0, 0, 0]
    assert empty[0].query_pairs(1, output_type="ndarray").shape == (0, 2)
    assert_array_equal(empty[0].mins, empty[1].mins)


@pytest.mark.parametrize("tree", [KDTree, cKDTree])
def test_types_and_attributes(rng, tree):
    data = rng.random((20, 2), np.float32)
    pair = ours, theirs = [t(data, boxsize=2) for t in (tree, getattr(spatial, tree.__name__))]
    for name in ("data", "n", "m", "mins", "maxes", "boxsize", "leafsize"):
        assert_array_equal(getattr(ours, name), getattr(theirs, name), strict=True)
    for call in [
        lambda t: t.query([0, 1])[0],
        lambda t: t.query([0, 1])[1],
        lambda t: t.query([0, 1], [1])[1],
        lambda t: t.query([[0, 1]], np.int32(2))[1],
        lambda t: sorted(t.query_ball_point([0, 1], 0.5)),
        lambda t: t.query_ball_point([0, 1], np.float32(0.5), return_length=True),
        lambda t: t.count_neighbors(t, 0.5),
        lambda t: t.count_neighbors(t, []),
        lambda t: np.unique(t.query_pairs(0.5, output_type="ndarray"), axis=0),
        lambda t: np.sort(t.sparse_distance_matrix(t, 0.5, output_type="ndarray")),
    ]:
        found, expected = map(call, pair)
        assert type(found) is type(expected)
        assert_array_equal(found, expected, strict=True)
    for output_type in ("dok_matrix", "coo_matrix"):
        found, expected = (t.sparse_distance_matrix(t, 0.5, 2, output_type) for t in pair)
        assert (type(found), found.nnz) == (type(expected), expected.nnz)
        assert_array_equal(found.toarray(), expected.toarray())


@pytest.mark.parametrize(
    "call",
    [
        lambda tree: tree([[0, math.nan]]),
        lambda tree: tree([[0, 1j]]),
        lambda tree: tree([0, 1]),
        lambda tree: tree([[0]], leafsize=0),
        lambda tree: tree([[1]], boxsize=1),
        lambda tree: tree([[-0.5]], boxsize=1),
        lambda tree: tree([[0]]).query([math.inf]),
        lambda tree: tree([[0]]).query([0, 1]),
        lambda tree: tree([[0]]).query([0], k=0),
        lambda tree: tree([[0]]).query([0], k=None),
        lambda tree: tree([[0]]).query([0], p=0.5),
        lambda tree: tree([[0]]).query([0], workers=0),
        lambda tree: tree([[0]]).query_ball_point([[0]], [1, 2]),
        lambda tree: tree([[0]]).query_ball_tree(tree([[0, 0]]), 1),
        lambda tree: tree([[0]]).query_pairs(1, output_type="list"),
        lambda tree: tree([[0]]).count_neighbors(tree([[0]]), [[1]]),
        lambda tree: tree([[0]]).count_neighbors(tree([[0]]), [2, 1], cumulative=False),
    ],
)
def test_errors_are_scipys(call):
    with pytest.raises((TypeError, ValueError)) as expected:
        call(spatial.KDTree)
    with pytest.raises(expected.type):
        call(KDTree)


def test_what_it_lacks():
    tree = KDTree([[0.0]])
    with pytest.raises(NotImplementedError, match="p = 1, 2 and infinity"):
        tree.query([0], p=3)
    with pytest.raises(NotImplementedError, match="without weights"):
        tree.count_neighbors(tree, 1, weights=(None, np.ones(1)))
    with pytest.raises(NotImplementedError, match="16 dimensions"):
        KDTree(np.zeros((1, 17)), boxsize=1)
    with pytest.raises(AttributeError, match="nodes"):
        _ = tree.tree
    with pytest.raises(TypeError, match="build it with"):
        tree.query_ball_tree(spatial.KDTree([[0.0]]), 1)


@pytest.mark.parametrize("n", [10, 2000])
def test_copies(rng, n):
    data, x = rng.random((2, n, 2))
    tree = KDTree(data, copy_data=True, boxsize=[1, 0])
    expected = spatial.KDTree(data, boxsize=[1, 0]).query(x, 3)
    data[:] = 0
    for clone in (pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree), copy.copy(tree)):
        assert_same_neighbors(clone.query(x, 3), expected)
        assert repr(clone) == f"KDTree(n={n}, m=2, boxsize=[1.0, 0.0])"


def test_searches_do_not_import_scipy():
    script = (
        "import sys, plesio.scipy as s; s.KDTree([[0]]).query([1]); exit('scipy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_results_are_of_the_kind_of_the_data(rng, kind):
    if kind.framework == "torch":
        pytest.skip("as in SciPy, a tensor is read as a NumPy array")
    data, x, radii = rng.random((200, 3)), rng.random((20, 3)), rng.random(20) / 2
    radii[0] = math.nan
    ours, host = KDTree(kind(data), boxsize=1), KDTree(data, boxsize=1)
    for call in [
        lambda t, to: t.query(to(x), [1, 3], distance_upper_bound=0.1),
        lambda t, to: [t.query_ball_point(to(x), to(radii), return_length=True)],
        lambda t, to: [t.query_pairs(0.1, output_type="ndarray"), t.mins, t.boxsize],
        lambda t, to: [t.count_neighbors(t, to(radii))],
    ]:
        kind.assert_same(call(ours, kind), call(host, np.asarray))
    for call in [
        lambda t: t.query([0, 0, 0]),
        lambda t: t.query_pairs(0.1),
        lambda t: t.query_ball_tree(t, 0.1),
        lambda t: t.sparse_distance_matrix(t, 0.1, output_type="dict"),
    ]:
        assert call(pickle.loads(pickle.dumps(ours))) == call(host)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("scale", [1, 2.0**-400, 2.0**400])
def test_pairs_among_many_points(dimensions, scale):
    data = np.random.default_rng(0).integers(60, size=(2500, dimensions)) * float(scale)
    for r in (0, 2 * scale, 5 * scale):
        found, expected = (tree.query_pairs(r, output_type="ndarray") for tree in both(data))
        assert_array_equal(found, np.unique(expected, axis=0))
