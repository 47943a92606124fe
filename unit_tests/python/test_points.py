import numpy as np
import pytest
import reference

import plesio


def lattice_cloud(rng, *shape, dtype=np.float32):
    """Coordinates in tenths: many ties, and inexact in binary."""
    return (rng.integers(0, 12, shape) / 10).astype(dtype)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("dimensions", "method"), [(1, "tree"), (3, "tree"), (3, "brute_force"), (40, "gemm")]
)
def test_knn_has_numpys_bits(kind, rng, dtype, dimensions, method):
    points, queries = (lattice_cloud(rng, n, dimensions, dtype=dtype) for n in (300, 70))
    points[5, 0], queries[3, 0] = np.nan, np.inf
    found = plesio.knn(kind(points), kind(queries), 9, method=method)
    kind.assert_same(found, reference.search(points, queries, 9))


def test_knn_agrees_with_scipy(kind, rng):
    spatial = pytest.importorskip("scipy.spatial")
    points, queries = rng.random((20_000, 3)), rng.random((3_000, 3))
    distances, indices = spatial.cKDTree(points).query(queries, 16)
    found = plesio.knn(kind(points), kind(queries), 16)
    np.testing.assert_array_equal(kind.numpy(found.indices), indices)
    np.testing.assert_allclose(kind.numpy(found.squared_distances), distances**2, rtol=1e-14)


@pytest.mark.parametrize("norm", [1, 2, np.inf])
def test_knn_options(kind, rng, norm):
    points = lattice_cloud(rng, 200, 3)
    radii = rng.random(200, np.float32) / 2
    found = plesio.knn(kind(points), None, 7, exclude_self=True, max_radius=kind(radii), norm=norm)
    expected = reference.search(points, points, 7, radii, exclude_self=True, norm=norm)
    kind.assert_same(found, expected)


@pytest.mark.parametrize("keep", ["first", "nearest"])
@pytest.mark.parametrize("strict", [False, True])
def test_ball_query_has_numpys_bits(kind, rng, keep, strict):
    points, queries = (rng.integers(0, 9, (n, 3)).astype(np.float32) for n in (300, 50))
    found = plesio.ball_query(kind(points), kind(queries), 2, 10, keep=keep, strict=strict)
    expected = reference.search(points, queries, 10, 2, first=keep == "first", strict=strict)
    kind.assert_same(found, expected)


def test_ball_query_pads_with_the_first_neighbor(kind):
    points, queries = kind([[9.0], [1.0], [2.0]]), kind([[0.0], [-9.0]])
    found = plesio.ball_query(points, queries, 3, 4, padding="first")
    kind.assert_same(found, ([[1, 2, 1, 1], [-1] * 4], [[1.0, 4.0, 1.0, 1.0], [np.inf] * 4]))


@pytest.mark.parametrize("as_array", [False, True])
def test_batches_with_lengths(kind, rng, as_array):
    points, queries = lattice_cloud(rng, 4, 90, 3), lattice_cloud(rng, 4, 40, 3)
    n, m = [90, 0, 3, 50], [40, 7, 40, 0]
    lengths = {"point_lengths": n, "query_lengths": m}
    if as_array:
        lengths = {"point_lengths": kind(np.int32(n)), "query_lengths": kind(np.uint8(m))}
    found = plesio.knn(kind(points), kind(queries), 5, **lengths)
    kind.assert_same(found, reference.search_batch(points, queries, n, m, 5))
    found = plesio.ball_query(kind(points), None, 0.3, 5, point_lengths=lengths["point_lengths"])
    kind.assert_same(found, reference.search_batch(points, points, n, n, 5, 0.3, first=True))


@pytest.mark.parametrize(("n", "m", "k"), [(0, 4, 2), (4, 0, 2), (4, 4, 0), (2, 3, 5)])
def test_empty_and_short_input(kind, rng, n, m, k):
    points, queries = rng.random((n, 3)), rng.random((m, 3))
    found = plesio.knn(kind(points), kind(queries), k)
    kind.assert_same(found, reference.search(points, queries, k))


VIEWS = {
    "columns": lambda a: a[..., 1::2],
    "rows": lambda a: a[:, ::3, :3],
    "transposed": lambda a: a.swapaxes(0, 1).swapaxes(0, 2)[:3].swapaxes(1, 2)[:, :, :3],
    "reversed": lambda a: a[::-1, ::-1, 2::-1],
    "reversed_wide": lambda a: a[::-1, ::-1],
}


@pytest.mark.parametrize("view", VIEWS)
def test_any_strides(kind, rng, view):
    if kind.framework == "torch" and view.startswith("reversed"):
        pytest.skip("PyTorch has no negative strides")
    values = lattice_cloud(rng, 3, 150, 6)
    points, strided = VIEWS[view](values), VIEWS[view](kind(values))
    lengths = [points.shape[1]] * len(points)
    expected = reference.search_batch(points, points, lengths, lengths, 4)
    for method in ["brute_force", "gemm"] + ["tree"] * (points.shape[2] <= 3):
        kind.assert_same(plesio.knn(strided, strided, 4, method=method), expected)
    picks = [reference.farthest(cloud, 3) for cloud in points]
    kind.assert_same([plesio.farthest_points(strided, 3)], [np.stack(picks)])


def test_a_cloud_broadcast_over_a_batch(kind, rng):
    points, queries = lattice_cloud(rng, 80, 3), lattice_cloud(rng, 3, 20, 3)
    found = plesio.knn(kind.module.broadcast_to(kind(points), (3, 80, 3)), kind(queries), 4)
    kind.assert_same(found, reference.search_batch([points] * 3, queries, [80] * 3, [20] * 3, 4))


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_numpy_arrays_that_dlpack_cannot_describe(rng):
    points = lattice_cloud(rng, 50, 3)
    records = np.zeros(50, [("flag", "u1"), ("xyz", "f4", 3)])
    records["xyz"] = points
    for odd in (records["xyz"], points.astype(">f4"), np.asmatrix(points)):
        np.testing.assert_equal(tuple(plesio.knn(odd, odd, 3)), reference.search(points, points, 3))
    assert plesio.knn([[0.0], [2.0]], [[1.5]], 1).indices.tolist() == [[1]]


@pytest.mark.parametrize(
    ("point_type", "query_type", "searched"),
    [
        ("float16", "float16", "float32"),
        ("float16", "float32", "float32"),
        ("float32", "float64", "float64"),
    ],
)
def test_types_are_promoted(kind, rng, point_type, query_type, searched):
    points, queries = rng.random((99, 3)).astype(point_type), rng.random((9, 3)).astype(query_type)
    expected = reference.search(points.astype(searched), queries.astype(searched), 3)
    kind.assert_same(plesio.knn(kind(points), kind(queries), 3), expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_farthest_points(kind, rng, dtype):
    points = lattice_cloud(rng, 3, 200, 3, dtype=dtype)
    found = plesio.farthest_points(
        kind(points), 20, lengths=[200, 9, 100], counts=[20, 20, 4], starts=[7, 0, 99]
    )
    expected = np.full((3, 20), -1)
    expected[0] = reference.farthest(points[0], 20, 7)
    expected[1] = reference.farthest(points[1, :9], 20)
    expected[2, :4] = reference.farthest(points[2, :100], 4, 99)
    single = plesio.farthest_points(kind(points[0]), 5)
    kind.assert_same([found, single], [expected, reference.farthest(points[0], 5)])


CLOUD, BATCH = np.zeros((4, 3), np.float32), np.zeros((2, 4, 3), np.float32)


@pytest.mark.parametrize(
    ("points", "queries", "options", "error", "cause"),
    [
        (CLOUD.astype(bool), CLOUD, {}, TypeError, "dtype of points is bool"),
        (CLOUD, CLOUD.astype(complex), {}, TypeError, "dtype of queries is complex128"),
        (CLOUD[0], CLOUD, {}, ValueError, r"shape of points is \(3,\)"),
        (CLOUD, CLOUD[0], {}, ValueError, r"queries is \(3,\)"),
        (CLOUD, CLOUD[:, :2], {}, ValueError, r"queries is \(4, 2\)"),
        (BATCH, CLOUD, {}, ValueError, r"points is \(2, 4, 3\)"),
        (BATCH, BATCH[:1], {}, ValueError, r"queries is \(1, 4, 3\)"),
        (CLOUD[:, :0], CLOUD[:, :0], {}, ValueError, "have 0 coordinates"),
        (CLOUD, CLOUD, {"k": -1}, ValueError, "k is -1"),
        (CLOUD, CLOUD, {"k": 2**40}, ValueError, "must be from 0 to 2147483647"),
        (CLOUD, CLOUD, {"k": 1.5}, TypeError, "k is 1.5"),
        (CLOUD, CLOUD, {"norm": 3}, ValueError, "norm is 3"),
        (CLOUD, CLOUD, {"method": "best"}, ValueError, "method is 'best'"),
        (CLOUD, CLOUD, {"max_radius": -1}, ValueError, "max_radius is -1"),
        (CLOUD, CLOUD, {"max_radius": "far"}, TypeError, "radius is 'far'"),
        (CLOUD, CLOUD, {"point_lengths": [4]}, ValueError, "are for a batch"),
        (BATCH, BATCH, {"point_lengths": [4]}, ValueError, "one length per cloud"),
        (BATCH, BATCH, {"query_lengths": [1.5, 2]}, TypeError, "must hold integers"),
    ],
)
def test_bad_arguments(kind, points, queries, options, error, cause):
    with pytest.raises(error, match=cause):
        plesio.knn(kind(points), kind(queries), **{"k": 1, **options})


def test_lengths_past_the_array(kind):
    with pytest.raises(plesio.Error, match=r"lengths\(1\) of points is 6"):
        plesio.knn(kind(BATCH), kind(BATCH), 5, point_lengths=[4, 6])
