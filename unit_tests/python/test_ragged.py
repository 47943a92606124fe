"""Clouds of different sizes in one array, against a loop over the clouds."""

import itertools
import pickle

import numpy as np
import pytest

import plesio

POINT_OFFSETS, QUERY_OFFSETS = [0, 300, 300, 304, 400], [0, 20, 25, 25, 70]
CELLS = np.array([np.eye(3), np.eye(3) * 2, np.eye(3) * 0.7, [[1, 0, 0], [0.4, 1, 0], [0, 0, 1.2]]])


@pytest.fixture
def clouds(rng):
    return rng.random((400, 3), np.float32), rng.random((70, 3), np.float32)


def split(array, offsets):
    return [array[begin:end] for begin, end in itertools.pairwise(offsets)]


def stacked(results):
    return [np.concatenate(field) for field in zip(*results, strict=True)]


def test_searches(kind, clouds, rng):
    points, queries = clouds
    radii = rng.random(70, np.float32) / 2
    parts = list(zip(split(points, POINT_OFFSETS), split(queries, QUERY_OFFSETS), strict=True))
    given = {"point_offsets": kind(POINT_OFFSETS), "query_offsets": QUERY_OFFSETS}
    kind.assert_same(
        plesio.knn(kind(points), kind(queries), 6, **given),
        stacked(plesio.knn(*part, 6) for part in parts),
    )
    kind.assert_same(
        plesio.ball_query(kind(points), kind(queries), kind(radii), 6, **given),
        stacked(
            plesio.ball_query(*part, own, 6)
            for part, own in zip(parts, split(radii, QUERY_OFFSETS), strict=True)
        ),
    )
    kind.assert_same(
        plesio.knn(kind(points), None, 6, point_offsets=POINT_OFFSETS, exclude_self=True),
        stacked(plesio.knn(own, None, 6, exclude_self=True) for own, _ in parts),
    )


def test_sampling(kind, clouds):
    points = clouds[0]
    found = plesio.farthest_points(kind(points), 6, point_offsets=POINT_OFFSETS)
    expected = [plesio.farthest_points(own, 6) for own in split(points, POINT_OFFSETS)]
    kind.assert_same([found], [np.array(expected)])


@pytest.mark.parametrize("cell", [None, CELLS[3], CELLS])
def test_an_index(kind, clouds, rng, cell):
    points, queries = clouds
    radii = rng.random(70, np.float32) / 2
    cells = cell if cell is CELLS else [cell] * 4
    parts = [
        (plesio.PointIndex(own, cell=own_cell), own_queries, own_radii)
        for own, own_cell, own_queries, own_radii in zip(
            split(points, POINT_OFFSETS),
            cells,
            split(queries, QUERY_OFFSETS),
            split(radii, QUERY_OFFSETS),
            strict=True,
        )
    ]
    index = plesio.PointIndex(kind(points[::-1]), point_offsets=POINT_OFFSETS, cell=cell)
    index.rebuild(kind(points))
    index = pickle.loads(pickle.dumps(index))
    given = {"query_offsets": QUERY_OFFSETS}
    kind.assert_same(index.knn(None, 5), stacked(own.knn(None, 5) for own, _, _ in parts))
    kind.assert_same(
        index.ball_query(kind(queries), kind(radii), 5, **given),
        stacked(own.ball_query(q, r, 5) for own, q, r in parts),
    )
    counts = np.concatenate([own.count(q, r) for own, q, r in parts])
    kind.assert_same([index.count(kind(queries), kind(radii), **given)], [counts])
    fields = slice(1, 3 if cell is None else 4)
    matches = index.radius_search(kind(queries), kind(radii), **given)
    kind.assert_same(
        matches[fields], stacked(own.radius_search(q, r)[fields] for own, q, r in parts)
    )
    kind.assert_same(matches[:1], [np.r_[0, counts.cumsum()]])


def test_a_padded_batch_with_one_cloud_in_open_space(kind, clouds):
    batch = clouds[0].reshape(4, 100, 3)
    lengths, flags = [100, 7, 0, 50], np.array([[1, 1, 1], [0, 0, 0], [1, 1, 1], [1, 0, 1]], bool)
    index = plesio.PointIndex(kind(batch), lengths=lengths, cell=CELLS, periodic=flags)
    indices, distances, shifts = map(kind.numpy, index.knn(None, 3))
    matches = index.radius_search(None, 0.3)
    for b, length in enumerate(lengths):
        own = plesio.PointIndex(batch[b, :length], cell=CELLS[b], periodic=flags[b])
        alone = own.knn(None, 3)
        np.testing.assert_equal((indices[b, :length], distances[b, :length]), alone[:2])
        np.testing.assert_array_equal(shifts[b, :length], alone[2] if flags[b].any() else 0)
        assert (indices[b, length:] == -1).all()
        first, end = kind.numpy(matches.offsets)[[100 * b, 100 * b + 100]]
        expected = own.radius_search(None, 0.3).indices
        np.testing.assert_array_equal(kind.numpy(matches.indices)[first:end], expected)


def test_gradients_reach_the_right_rows(device):
    torch = pytest.importorskip("torch")
    points = torch.rand(12, 3, dtype=torch.float64, device=device, requires_grad=True)
    queries = torch.rand(6, 3, dtype=torch.float64, device=device, requires_grad=True)
    offsets = torch.tensor([[0, 5, 5, 12], [0, 2, 2, 6]], device=device)

    def distances(points, queries):
        given = {"point_offsets": offsets[0], "query_offsets": offsets[1]}
        return plesio.knn(points, queries, 3, **given).squared_distances

    def picks(points):
        return plesio.farthest_points(points, 2, point_offsets=offsets[0])

    assert torch.autograd.gradcheck(distances, (points, queries), check_forward_ad=True)
    for function, arguments in [(distances, (points, queries)), (picks, (points,))]:
        compiled = torch.compile(function, fullgraph=True, backend="aot_eager")
        assert torch.equal(compiled(*arguments), function(*arguments))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: plesio.knn(x, None, 1, point_offsets=[0, 3, 2]), r"offsets\(2\) of points is 2"),
        (lambda x: plesio.knn(x, None, 1, point_offsets=[0, 9]), r"offsets\(1\) of points is 9"),
        (lambda x: plesio.knn(x, x[:2], 1, point_offsets=[0, 2, 4]), "queries come in 1 clouds"),
        (lambda x: plesio.knn(x[None], None, 1, point_offsets=[0, 4]), "point_offsets divide"),
        (lambda x: plesio.knn(x, None, 1, point_offsets=[0, 4], point_lengths=[4]), "both"),
        (lambda x: plesio.farthest_points(x, 1, point_offsets=[]), "one more offset"),
        (lambda x: plesio.PointIndex(x, point_offsets=[0, 2, 4], cell=CELLS), "here S is 2"),
        (lambda x: plesio.PointIndex(x, point_offsets=[0, 2, 3], cell=CELLS[:2]), "from 0 to 4"),
        (
            lambda x: plesio.PointIndex(x, point_offsets=[0, 2, 4], cell=CELLS[:2]).knn(x, 1),
            "in 1 ",
        ),
        (lambda x: plesio.PointIndex(x, point_offsets=[0, 2, 4]).rebuild(x[:3]), "carry over"),
    ],
)
def test_bad_offsets(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(np.arange(12.0).reshape(4, 3))


def test_cells_for_each_cloud_leave_no_check_out():
    batch, cells = np.zeros((3, 10, 3)), np.stack([np.eye(3)] * 3)
    with pytest.raises(ValueError, match="5 lengths for 3 clouds"):
        plesio.PointIndex(batch, lengths=[1] * 5, cell=cells)
    with pytest.raises(plesio.Error, match="in cloud 2"):
        plesio.PointIndex(batch, lengths=[1, 2, 30], cell=cells)
    index = plesio.PointIndex(batch.reshape(30, 3), point_offsets=[0, 10, 20, 30], cell=cells)
    with pytest.raises(ValueError, match=r"shape \(99,\)"):
        index.count(None, np.ones(99))
    empty = plesio.PointIndex(batch[:0], cell=cells[:0])
    assert empty.radius_search(None, 1).offsets.tolist() == [0]
