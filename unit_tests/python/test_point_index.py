import copy

import numpy as np
import pytest
import reference

import plesio

CELL = np.array([[1.0, 0, 0], [0.3, 1.1, 0], [0.2, -0.1, 0.9]])


def test_searches_keep_their_own_copy(kind, rng):
    points, queries = rng.random((400, 3), np.float32), rng.random((60, 3), np.float32)
    given = kind(points)
    index = plesio.PointIndex(given)
    given[...] = 0
    assert (len(index), index.dimensions) == (400, 3) and index.nbytes >= points.nbytes
    kind.assert_same(index.knn(kind(queries), 6), reference.search(points, queries, 6))
    kind.assert_same(
        index.ball_query(None, 0.2, 5, exclude_self=True),
        reference.search(points, points, 5, 0.2, first=True, exclude_self=True),
    )

    matches = index.radius_search(kind(queries), 0.2)
    indices, distances = reference.search(points, queries, 400, 0.2, first=True)
    offsets = np.concatenate([[0], (indices >= 0).sum(1).cumsum()])
    kind.assert_same(matches[:3], (offsets, indices[indices >= 0], distances[indices >= 0]))
    assert matches.shifts is None


@pytest.mark.parametrize("norm", [1, np.inf])
def test_every_search_takes_a_norm(kind, rng, norm):
    points = rng.random((300, 5), np.float32)
    index = plesio.PointIndex(kind(points))
    indices, distances = reference.search(points, points, 300, 0.5, first=True, norm=norm)
    for found in (
        index.ball_query(None, 0.5, 300, norm=norm),
        plesio.ball_query(kind(points), None, 0.5, 300, norm=norm),
    ):
        kind.assert_same(found, (indices, distances))
    is_real = indices >= 0
    matches = index.radius_search(None, 0.5, norm=norm)
    kind.assert_same(matches[1:3], (indices[is_real], distances[is_real]))
    kind.assert_same([index.count(None, 0.5, norm=norm)], [is_real.sum(1)])


def test_a_box_agrees_with_scipy_and_outlasts_a_rebuild(kind, rng):
    spatial = pytest.importorskip("scipy.spatial")
    points, queries, box = rng.random((500, 5)), rng.normal(size=(40, 5)), [1, 1, 2, 1.5, 1]
    distances, indices = spatial.KDTree(points, boxsize=box).query(queries, 6)
    index = plesio.PointIndex(kind(queries), box=box)
    index.rebuild(kind(points))
    found = index.knn(kind(queries), 6)
    np.testing.assert_array_equal(kind.numpy(found.indices), indices)
    np.testing.assert_allclose(kind.numpy(found.squared_distances), distances**2, rtol=1e-12)
    index.rebuild(kind(points), box=None)
    kind.assert_same(index.knn(kind(queries), 6), reference.search(points, queries, 6))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"box": [1, 1]}, "2 lengths but points have 3"),
        ({"box": [1, 0, 1]}, "length 1 of the periodic box is 0"),
        ({"box": 1}, "one for each coordinate"),
        ({"box": [1, 1, 1], "cell": [1, 1, 1]}, "both a cell and a box"),
    ],
)
def test_bad_boxes(options, message):
    with pytest.raises(ValueError, match=message):
        plesio.PointIndex(np.eye(3), **options)


def test_rebuild_takes_another_shape_and_precision(kind, rng):
    index = plesio.PointIndex(kind(rng.random((10, 3), np.float32)))
    points = rng.random((2, 50, 2))
    index.rebuild(kind(points), lengths=[50, 8])
    with pytest.raises(ValueError, match="one length per cloud"):
        index.rebuild(kind(points.astype(np.float32)), lengths=[1])
    expected = reference.search_batch(points, points, [50, 8], [50, 8], 10)
    kind.assert_same(index.knn(None, 10), expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_periodic_cell(kind, rng, dtype):
    points, queries = ((rng.random((n, 3)) @ CELL).astype(dtype) for n in (30, 11))
    index = plesio.PointIndex(kind(points[:2]), cell=kind(CELL), periodic=[True, False, True])
    index.rebuild(kind(points))
    table, shifts = reference.images(points, queries, CELL, (3, 0, 3))
    table = table.reshape(11, -1)

    order = table.argsort(1, kind="stable")[:, :40]
    expected = (
        order // len(shifts),
        np.take_along_axis(table, order, 1),
        shifts[order % len(shifts)],
    )
    kind.assert_same(index.knn(kind(queries), 40), expected)

    rows, inside = np.nonzero(table <= dtype(0.7) ** 2)
    offsets = np.searchsorted(rows, np.arange(12))
    expected = offsets, inside // len(shifts), table[rows, inside], shifts[inside % len(shifts)]
    kind.assert_same(index.radius_search(kind(queries), 0.7), expected)


def test_refusals(kind):
    index = plesio.PointIndex(kind(np.zeros((3, 3), np.float32)), cell=[1, 1, 1])
    with pytest.raises(TypeError, match="float64 but the index holds float32"):
        index.knn(kind(np.zeros((1, 3))), 1)
    with pytest.raises(ValueError, match=r"queries is \(1, 2\)"):
        index.knn([[0.0, 0.0]], 1)
    with pytest.raises(plesio.Error, match="images of the cell"):
        index.radius_search(None, 1e6)
    with pytest.raises(ValueError, match=r"shape of the cell is \(6,\)"):
        index.rebuild([[0.0] * 3], cell=[1, 1, 1, 90, 90, 90])
    with pytest.raises(ValueError, match="need a cell"):
        plesio.PointIndex([[0.0]], periodic=True)


SLAB = np.array([[0, 0, 0.1], [0, 0, 4.9], [1.5, 0, 0.1]])


def nearest_to_first(kind, index):
    return kind.numpy(index.knn(None, 1, exclude_self=True).indices)[0, 0]


def test_rebuild_keeps_the_flags_and_the_cell(kind):
    flags, cell = np.array([True, True, False]), np.array([9, 9, 5.0])
    index = plesio.PointIndex(kind(SLAB), cell=cell, periodic=flags)
    flags[2], cell[2] = True, 50
    for restated, nearest in [
        ({}, 2),
        ({"periodic": True}, 1),
        ({"periodic": [True, True, False]}, 2),
        ({"cell": [9.1, 9.1, 5]}, 2),
        ({"periodic": False}, 2),
        ({"periodic": [False, False, True]}, 1),
        ({"cell": [9, 9, 50]}, 2),
    ]:
        index.rebuild(kind(SLAB), **restated)
        assert nearest_to_first(kind, index) == nearest, restated


def test_a_first_cell_is_periodic_and_a_refused_one_is_forgotten(kind):
    index = plesio.PointIndex(kind(SLAB))
    index.rebuild(kind(SLAB), cell=[9, 9, 5])
    with pytest.raises(plesio.Error):
        index.rebuild(kind(SLAB), cell=[9, 9, 0])
    index.rebuild(kind(SLAB), periodic=True)
    assert nearest_to_first(kind, index) == 1


def test_rebuild_keeps_the_lengths(kind, rng):
    points, lengths = rng.random((2, 9, 3)), kind([9, 2])
    index = plesio.PointIndex(kind(points + 1), lengths=lengths)
    lengths[1] = 5
    index.rebuild(kind(points))
    with pytest.raises(ValueError, match="give lengths, or lengths=None"):
        index.rebuild(kind(points[:, :8]))
    kind.assert_same(index.knn(None, 3), reference.search_batch(points, points, [9, 2], [9, 2], 3))
    index.rebuild(kind(points), lengths=None)
    kind.assert_same(index.knn(None, 3), reference.search_batch(points, points, [9, 9], [9, 9], 3))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
@pytest.mark.parametrize("changed", [0, 1])
def test_copies_are_independent(kind, rng, duplicate, changed):
    points = rng.random((99, 3))
    both = [plesio.PointIndex(kind(points))]
    both.append(duplicate(both[0]))
    for _ in range(2):
        both[changed].rebuild(kind(points + 5))
    kind.assert_same(both[changed].knn(kind(points), 2), reference.search(points + 5, points, 2))
    kind.assert_same(both[1 - changed].knn(kind(points), 2), reference.search(points, points, 2))


@pytest.mark.parametrize("cell", [None, [1.0, 1.0, 1.0]])
def test_count(kind, rng, cell):
    points = rng.random((2, 150, 3), dtype="float32")
    apart = points[:, None] - points[:, :, None]
    if cell is not None:
        apart -= np.rint(apart)
    expected = (np.square(apart).sum(-1) <= np.float32(0.25) ** 2).sum(-1)
    index = plesio.PointIndex(kind(points), cell=cell)
    kind.assert_same([index.count(None, 0.25)], [expected])
    found = index.count(kind(points), 0.25, at_most=5, exclude_self=True)
    kind.assert_same([found], [np.minimum(expected - 1, 5)])
    with pytest.raises(ValueError, match="at_most is -1"):
        index.count(None, 0.25, at_most=-1)


def test_squared_radii_keep_the_kth_neighbor(kind, rng):
    points = kind(rng.random((500, 3), dtype="float32"))
    nearest = plesio.knn(points, None, 6)
    radii = plesio.squared(nearest.squared_distances[:, -1])
    expected = [kind.numpy(nearest.indices)]
    kind.assert_same([plesio.knn(points, None, 9, max_radius=radii).indices[:, :6]], expected)
    kind.assert_same([plesio.ball_query(points, None, radii, 6, keep="nearest").indices], expected)
    index = plesio.PointIndex(points)
    kind.assert_same([index.count(None, radii)], [np.full(500, 6)])
    kind.assert_same(
        [index.count(None, plesio.squared(0.25))], [kind.numpy(index.count(None, 0.5))]
    )


def test_a_rebuild_with_no_cell_opens_space(kind, rng):
    points = kind(rng.random((50, 3)))
    index = plesio.PointIndex(points, cell=[1, 1, 1], periodic=[True, False, True])
    index.rebuild(points)
    assert isinstance(index.knn(None, 2), plesio.PeriodicNeighbors)
    index.rebuild(points, cell=None)
    assert isinstance(index.knn(None, 2), plesio.Neighbors)


def test_queries_whose_distances_all_overflow_are_refused(rng):
    points = rng.random((500, 3), np.float32)
    huge = points * np.float32(3e22)
    for search in (plesio.PointIndex(points).knn, lambda *rest: plesio.knn(huge[:2], *rest)):
        with pytest.raises(plesio.Error, match="scale of the queries"):
            search(huge, 1)
    assert (plesio.knn(points, huge, 1, max_radius=1.0).indices == -1).all()
