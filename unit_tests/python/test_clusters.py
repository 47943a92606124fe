import numpy as np
import pytest

import plesio


def blobs(rng, count, dimensions=3):
    centers = rng.random((12, dimensions))
    which = rng.integers(12, size=count)
    points = centers[which] + rng.normal(size=(count, dimensions)) * 0.004 * (1 + which[:, None])
    points[: count // 5] = rng.random((count // 5, dimensions))
    return rng.permutation(points)


def renumbered(labels):
    """In the order of first appearance."""
    names = {-1: -1}
    return np.array([names.setdefault(label, len(names) - 1) for label in labels])


def test_each_call_returns_arrays_of_its_kind(kind):
    line = kind(np.array([0, 1, 2, 4, 8, 12, 14, 15, 16, np.nan], np.float32)[:, None])
    halves = [0, 0, 0, 0, 0, 1, 1, 1, 1, -1]
    kind.assert_same(
        [
            plesio.friends_of_friends(line, 2),
            plesio.dbscan(line, plesio.squared(16), 4),
            plesio.hdbscan(line, 3, min_points=1),
            plesio.pair_histogram(line, None, [0, 1.5, 2.5]),
            plesio.pair_histogram(line, line[:1], plesio.squared(kind([0, 4, 17]))),
        ],
        [[0, 0, 0, 0, 1, 2, 2, 2, 2, -1], halves, halves, [4, 4], [2, 2]],
    )
    groups = plesio.dbscan(line, 4, 4, details=True)
    kind.assert_same(groups[:4], [halves, [5, 4], [0, 5], np.isin(range(10), [4, 9], invert=True)])
    assert groups.probabilities is None
    kind.assert_same(
        plesio.spanning_tree(line[:4], min_points=3),
        [[[0, 1], [0, 2], [1, 3]], np.array([4, 4, 9], np.float32)],
    )


def test_cells_and_boxes(kind):
    points = kind([[-0.1, 0], [9.7, 0], [10.2, 0], [5, 0], [5, 9.9]])
    kind.assert_same(
        [
            plesio.friends_of_friends(points, 0.35, cell=[10, 10]),
            plesio.friends_of_friends(points, 0.35, cell=[10, 10], periodic=[True, False]),
            plesio.friends_of_friends(points, 0.35, box=[np.inf, 10]),
        ],
        [[0, 0, 0, 1, 1], [0, 0, 0, 1, 2], [0, 1, 2, 3, 3]],
    )


def test_no_points(kind):
    nothing = kind(np.zeros((0, 3)))
    assert [len(field) for field in plesio.hdbscan(nothing, 2, details=True)[:3]] == [0, 0, 0]
    assert tuple(plesio.spanning_tree(nothing).edges.shape) == (0, 2)
    kind.assert_same([plesio.pair_histogram(kind(np.ones((2, 3))), nothing, [0, 1])], [[0]])


@pytest.mark.parametrize(("dimensions", "radius"), [(1, 0.001), (2, 0.01), (3, 0.03), (8, 0.1)])
def test_dbscan_agrees_with_scikit_learn(rng, dimensions, radius):
    cluster = pytest.importorskip("sklearn.cluster")
    points = blobs(rng, 3000, dimensions)
    for min_points in (1, 4, 15):
        theirs = cluster.DBSCAN(radius, min_samples=min_points).fit(points)
        ours = plesio.dbscan(points, radius, min_points, details=True)
        core = theirs.core_sample_indices_
        assert theirs.labels_.max() > 1
        np.testing.assert_array_equal(np.flatnonzero(ours.is_core), core)
        np.testing.assert_array_equal(ours.labels < 0, theirs.labels_ < 0)
        np.testing.assert_array_equal(
            renumbered(ours.labels[core]), renumbered(theirs.labels_[core])
        )


@pytest.mark.parametrize("dimensions", [2, 3, 8])
def test_hdbscan_agrees_with_scikit_learn(rng, dimensions):
    cluster = pytest.importorskip("sklearn.cluster")
    points = blobs(rng, 1500, dimensions)
    for size, min_points in [(2, 1), (5, 1), (5, 2), (40, 2)]:
        lengths = plesio.spanning_tree(points, min_points=min_points).squared_lengths
        assert len(np.unique(lengths)) == len(lengths)
        theirs = cluster.HDBSCAN(size, min_points, copy=True).fit(points)
        ours = plesio.hdbscan(points, size, min_points=min_points)
        assert ours.max() > 1
        np.testing.assert_array_equal(ours, renumbered(theirs.labels_))


def test_threads_change_no_bit(rng):
    points = blobs(rng, 60_000).astype(np.float32).round(3)

    def run(threads):
        plesio.set_num_threads(threads)
        return (
            *plesio.dbscan(points, 0.005, 5, cell=[1, 1, 1], details=True),
            *plesio.hdbscan(points, 5, details=True),
            *plesio.spanning_tree(points),
            plesio.pair_histogram(points, None, [0, 0.001, 0.01]),
        )

    before = plesio.get_num_threads()
    try:
        np.testing.assert_equal(run(5), run(1))
    finally:
        plesio.set_num_threads(before)


def test_progress_is_told_and_can_cancel(kind, rng):
    points, reports = kind(rng.random((5000, 3))), []
    plesio.dbscan(points, 0.05, 4, progress=lambda *report: reports.append(report))
    assert reports[0] == ("counting", 0, 5000)
    assert reports[-1] == ("borders", 5000, 5000)
    with pytest.raises(ZeroDivisionError):
        plesio.hdbscan(points, 4, progress=lambda stage, done, total: 1 / (total - done))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda x: plesio.friends_of_friends(x, -1), ValueError, "link is -1"),
        (lambda x: plesio.dbscan(x, np.nan, 2), ValueError, "radius is nan"),
        (lambda x: plesio.dbscan(x, 2, 0.5), TypeError, "min_points is 0.5"),
        (lambda x: plesio.dbscan(x, 1, 0), ValueError, "min_points is 0; it must be from 1"),
        (lambda x: plesio.hdbscan(x, 1), ValueError, "min_cluster_size is 1"),
        (lambda x: plesio.hdbscan(x[None], 2), ValueError, r"must be \[N, D\]"),
        (lambda x: plesio.hdbscan(np.zeros((4, 17)), 2), ValueError, "at most 16"),
        (lambda x: plesio.hdbscan(x, 2, progress="bar"), TypeError, "progress is 'bar'"),
        (lambda x: plesio.spanning_tree(x, periodic=True), ValueError, "need a cell"),
        (lambda x: plesio.spanning_tree(x, cell=x[1], box=x[1]), ValueError, "a cell and a box"),
        (lambda x: plesio.pair_histogram(x, None, 10), TypeError, "edges is 10"),
        (lambda x: plesio.pair_histogram(x, None, []), ValueError, "edges has 0 values"),
        (
            lambda x: plesio.pair_histogram(x, None, np.broadcast_to(0.0, 2**40)),
            ValueError,
            "at most 16777216 bins",
        ),
        (lambda x: plesio.pair_histogram(x, None, [1, 0]), ValueError, "edge 1 is 0"),
        (lambda x: plesio.pair_histogram(x, x[:, :2], [0, 1]), ValueError, "2 coordinates"),
    ],
)
def test_bad_arguments(call, error, cause):
    with pytest.raises(error, match=cause):
        call(np.arange(12.0).reshape(4, 3))


@pytest.mark.parametrize(("number", "pairs"), [(1, [35_677, 85_488]), (4, [129, 249])])
def test_the_pairs_of_nist_liquids(data_file, number, pairs):
    path = data_file(f"atoms/nist_lj_{number}.xyz")
    atoms = pytest.importorskip("ase.io").read(path)
    counts = plesio.pair_histogram(atoms.positions, None, [0, 3, 4], cell=atoms.cell.array)
    assert counts.cumsum().tolist() == pairs
