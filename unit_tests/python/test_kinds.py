"""Arrays that mean more than their numbers."""

import numpy as np
import pytest

import plesio

POINTS = np.random.default_rng(0).random((40, 3))
BATCH = POINTS.reshape(2, 20, 3)
SIZES = np.array([3, 4])


def flat():
    index = plesio.FlatIndex(3)
    index.add(POINTS)
    return index


def ivf():
    index = plesio.IvfPqIndex(3, 2, 1, bits=4)
    index.train(POINTS)
    index.add(POINTS)
    return index


# A good value of an argument, and a call that takes it.
ARGUMENTS = {
    "points": (POINTS, lambda x: plesio.knn(x, POINTS, 1)),
    "queries": (POINTS, lambda x: plesio.knn(POINTS, x, 1)),
    "k": (np.array(2), lambda x: plesio.knn(POINTS, None, x)),
    "radius": (np.array(0.5), lambda x: plesio.ball_query(POINTS, None, x, 1)),
    "radii": (POINTS[:, 0], lambda x: plesio.ball_query(POINTS, None, x, 1)),
    "lengths": (SIZES, lambda x: plesio.knn(BATCH, None, 1, point_lengths=x)),
    "sampled": (POINTS, lambda x: plesio.farthest_points(x, 2)),
    "starts": (SIZES, lambda x: plesio.farthest_points(BATCH, 2, starts=x)),
    "stored": (POINTS, lambda x: plesio.PointIndex(x).knn(None, 1)),
    "index_queries": (POINTS, lambda x: plesio.PointIndex(POINTS).knn(x, 1)),
    "cell": (np.ones(3), lambda x: plesio.PointIndex(POINTS, cell=x).knn(None, 2)),
    "periodic": (
        np.ones(3, bool),
        lambda x: plesio.PointIndex(POINTS, cell=[1, 1, 1], periodic=x).knn(None, 2),
    ),
    "positions": (POINTS, lambda x: plesio.NeighborList(0.3).pairs(x)),
    "offsets": (np.array([0, 9, 40]), lambda x: plesio.NeighborList(0.3).pairs(POINTS, offsets=x)),
    "excluded": (SIZES[None], lambda x: plesio.NeighborList(0.3).pairs(POINTS, excluded=x)),
    "type_cutoffs": (np.ones((2, 2)), lambda x: plesio.NeighborList(type_cutoffs=x).builds),
    "matrix": (POINTS, lambda x: plesio.gemv(x, POINTS[0])),
    "added": (POINTS[:, 0], lambda x: plesio.gemv(POINTS, POINTS[0], x)),
    "vectors": (POINTS, lambda x: flat().add(x)),
    "ids": (SIZES, lambda x: flat().remove(x)),
    "allowed": (np.ones(40, bool), lambda x: flat().search(POINTS, 1, allowed=x)),
    "rerank": (POINTS, lambda x: ivf().search(POINTS, 1, 1, rerank=x)),
    "clustered": (POINTS, lambda x: plesio.kmeans(x, 2)),
}


def with_first_masked(values):
    return np.ma.array(values, mask=np.arange(values.size).reshape(values.shape) == 0)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_masked_arrays(name):
    values, call = ARGUMENTS[name]
    masked = with_first_masked(values)
    for hidden in [masked, list(masked)] if values.ndim else [masked]:
        with pytest.raises(TypeError, match="has masked entries"):
            call(hidden)
    np.testing.assert_equal(call(np.ma.array(values, mask=False)), call(values))


def test_a_mask_that_shows_only_when_read():
    class Variable:
        def __array__(self, dtype=None, copy=None):
            return with_first_masked(POINTS)

    with pytest.raises(TypeError, match="points has masked entries"):
        plesio.knn(Variable(), POINTS, 1)


def test_units():
    class Unit:
        def __str__(self):
            return "km"

    class Quantity(np.ndarray):
        unit = Unit()

    with pytest.raises(TypeError, match="queries has the unit km"):
        plesio.knn(POINTS, POINTS.view(Quantity), 1)


def test_sparse_arrays():
    with pytest.raises(TypeError, match="vectors is a sparse array"):
        flat().add(pytest.importorskip("scipy.sparse").csr_array(POINTS))


def test_unsigned_integers_do_not_wrap(kind):
    index = plesio.FlatIndex(3)
    with pytest.raises(ValueError, match=f"ids holds {2**63 + 5}, which int64 cannot"):
        index.add(kind(POINTS[:2]), kind(np.array([7, 2**63 + 5], np.uint64)))
    index.add(kind(POINTS[:2]), kind(np.array([7, 2**62], np.uint64)))
    assert kind.numpy(index.search(kind(POINTS[:2]), 1).ids).tolist() == [[7], [2**62]]


def test_cells_and_flags_are_not_cast_blindly():
    with pytest.raises(TypeError, match="cell is complex128"):
        plesio.PointIndex(POINTS, cell=[1, 1, 1j])
    with pytest.raises(TypeError, match="must hold booleans"):
        plesio.PointIndex(POINTS, cell=[1, 1, 1], periodic=[0, 1, 2])


@pytest.mark.filterwarnings("ignore:.*(prototype|beta) sta")
def test_tensors_that_are_more_than_their_memory():
    torch = pytest.importorskip("torch")
    batch = torch.from_numpy(BATCH)
    for odd, cause in [
        (batch.to_sparse(), "layout torch.sparse_coo"),
        (torch.nested.nested_tensor(list(batch)), "nested tensor"),
        (torch.nested.nested_tensor(list(batch), layout=torch.jagged), "nested tensor"),
        (torch.masked.masked_tensor(batch, batch > 0.1), "masked entries"),
    ]:
        for call in [
            lambda x: plesio.knn(x, None, 1),
            lambda x: plesio.knn(batch, x, 1),
            lambda x: plesio.farthest_points(x, 1),
            lambda x: plesio.gemv(x, batch[0, 0]),
            lambda x: plesio.torch.knn_gather(x, torch.zeros(2, 1, 1, dtype=torch.int64)),
            plesio.PointIndex,
        ]:
            with pytest.raises(TypeError, match=cause):
                call(odd)
    masked = with_first_masked(BATCH)
    for hidden in (masked, list(masked)):
        with pytest.raises(TypeError, match="queries has masked entries"):
            plesio.knn(batch, hidden, 1)
    with pytest.raises(TypeError, match="points is a FakeTensor"):
        plesio.PointIndex(torch._subclasses.FakeTensorMode().from_tensor(batch))
