"""What Python's users expect of any library: pickles, reprs, integers and other arrays."""

import copy
import pickle

import numpy as np
import pytest

import plesio

POINTS = np.random.default_rng(0).random((300, 4), np.float32)
XYZ = POINTS[:, :3]


def filled(index, vectors):
    if not isinstance(index, plesio.FlatIndex):
        index.train(vectors)
    index.add(vectors)
    index.remove([299, 7])
    return index


def listed(points):
    pairs = plesio.NeighborList(0.2, skin=0.1, half=True, sort_rows=True)
    pairs.build(points, cell=[1, 1, 1])
    return pairs


OBJECTS = {
    "<PointIndex of 300 points, 3D float32, periodic, ": (
        lambda kind: plesio.PointIndex(kind(XYZ), cell=[1, 1, 1], periodic=[True, False, True]),
        lambda index, kind: index.knn(None, 3),
    ),
    "<PointIndex of 300 points in 3 clouds, 4D float32, periodic, ": (
        lambda kind: plesio.PointIndex(
            kind(POINTS.reshape(3, 100, 4)), lengths=[100, 0, 9], box=[0.5] * 4
        ),
        lambda index, kind: index.knn(None, 3),
    ),
    "<ShapeIndex of 300 spheres, 3D float32, ": (
        lambda kind: plesio.ShapeIndex.spheres(kind(XYZ), 0.05, cell=[1, 1, 1]),
        lambda index, kind: index.overlaps(),
    ),
    "<ShapeIndex of 100 triangles, 3D float32, ": (
        lambda kind: plesio.ShapeIndex.triangles(
            kind(XYZ), np.arange(300).reshape(100, 3).tolist()
        ),
        lambda index, kind: index.closest(kind(XYZ + 0.1)),
    ),
    "NeighborList(cutoff=0.2, skin=0.1, half=True, sort_rows=True)": (
        lambda kind: listed(kind(XYZ)),
        lambda pairs, kind: pairs.pairs(kind(XYZ)),
    ),
    "<FlatIndex(dimensions=4, metric='cosine', storage='float16') of 298 vectors, ": (
        lambda kind: filled(plesio.FlatIndex(4, metric="cosine", storage="float16"), kind(POINTS)),
        lambda index, kind: index.search(kind(POINTS), 3),
    ),
    "<IvfFlatIndex(dimensions=4, lists=3, metric='cosine', storage='float16') of 298 ": (
        lambda kind: filled(
            plesio.IvfFlatIndex(4, 3, metric="cosine", storage="float16"), kind(POINTS)
        ),
        lambda index, kind: index.search(kind(POINTS), 3, 2),
    ),
    "<IvfPqIndex(dimensions=4, lists=3, subquantizers=2, bits=4, metric='squared_l2') of 298 ": (
        lambda kind: filled(plesio.IvfPqIndex(4, 3, 2, bits=4), kind(POINTS)),
        lambda index, kind: index.search(kind(POINTS), 3, 2),
    ),
}


def pickled(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("duplicate", [pickled, copy.deepcopy])
@pytest.mark.parametrize("described", OBJECTS)
def test_every_class_pickles_copies_and_describes_itself(kind, described, duplicate):
    make, use = OBJECTS[described]
    original = make(kind)
    original.note = ["mine"]
    twin = duplicate(original)
    assert repr(twin).startswith(described)
    assert twin.note == ["mine"]
    assert twin.note is not original.note
    kind.assert_same(use(twin, kind), [kind.numpy(field) for field in use(original, kind)])


def test_a_vector_index_pickles_before_it_holds_anything_and_keeps_its_next_id():
    assert not pickled(plesio.IvfPqIndex(4, 3, 2)).is_trained
    assert pickled(plesio.FlatIndex(4)).device is None
    index = pickled(filled(plesio.FlatIndex(4), POINTS))
    index.add(POINTS[:1] + 5)
    assert index.search(POINTS[:1] + 5, 1).ids.item() == 300


def test_a_pickle_holds_nothing_of_the_rows_outside_all_clouds():
    def pickle_with(padding):
        batch = np.where(np.arange(150)[:, None] < 9, XYZ.reshape(2, 150, 3), np.float32(padding))
        return pickle.dumps(plesio.PointIndex(batch, lengths=[9, 9]))

    assert pickle_with(5) == pickle_with(6)


@pytest.mark.parametrize(("dtype", "searched"), [("int64", "float64"), ("uint8", "float32")])
def test_integers_are_numbers(kind, dtype, searched):
    whole = (XYZ * 200).astype(dtype)
    calls = [
        lambda x: plesio.knn(x, x[:9], 3),
        lambda x: plesio.ball_query(x, None, 30, 3),
        lambda x: [plesio.farthest_points(x, 3), plesio.gemv(x, x[0]), plesio.dbscan(x, 20, 2)],
        lambda x: plesio.PointIndex(x, cell=[200, 200, 200]).knn(x[:9], 3),
        lambda x: plesio.NeighborList(20, sort_rows=True).pairs(x),
        lambda x: plesio.ShapeIndex.spheres(x, 9).closest(x[:9] // 2),
        lambda x: filled(plesio.FlatIndex(3), x).search(x, 2),
        lambda x: plesio.kmeans(x, 3),
    ]
    for number, call in enumerate(calls):
        given = whole // 2 * 2 if number == 5 else whole
        kind.assert_same(call(kind(given)), call(given.astype(searched)))


def test_lists_of_integers():
    assert plesio.knn([[0, 0], [3, 4]], [[0, 0]], 2).squared_distances.tolist() == [[0, 25]]
    assert plesio.PointIndex(XYZ).knn(np.array([[0, 0, 0]]), 1).squared_distances.dtype == "float32"


def test_integers_that_float32_would_blur_are_refused_by_a_vector_index():
    with pytest.raises(ValueError, match="float32"):
        plesio.FlatIndex(3).add((XYZ * 20).astype(np.int64) + 2**40)


class OnlyDlpack:
    def __init__(self, array, device=(1, 0)):
        self.__dlpack__, self._device = array.__dlpack__, device

    def __dlpack_device__(self):
        return self._device


def test_any_array_with_dlpack():
    found = plesio.knn(OnlyDlpack(POINTS), None, 3)
    np.testing.assert_equal(tuple(found), tuple(plesio.knn(POINTS, None, 3)))
    with pytest.raises(ValueError, match="neither the CPU nor an NVIDIA GPU"):
        plesio.PointIndex(OnlyDlpack(POINTS, (10, 0)))


def test_jax_arrays_come_back_on_their_device():
    jax = pytest.importorskip("jax")
    if not plesio.has_cuda and jax.default_backend() != "cpu":
        pytest.skip("a build without CUDA")
    calls = [
        lambda x: plesio.ball_query(x, None, plesio.squared(x[:, 0] / 9), 3),
        lambda x: plesio.PointIndex(x, cell=x[0] + 1).knn(None, 3),
        lambda x: [plesio.farthest_points(x, 3), plesio.gemv(x, x[0]), plesio.hdbscan(x, 5)],
        lambda x: filled(plesio.FlatIndex(3), x).search(x, 2),
        lambda x: plesio.ShapeIndex.spheres(x, 0.01).closest(x + 0.1),
    ]
    points = jax.numpy.asarray(XYZ)
    for call in calls:
        for found, expected in zip(call(points), call(XYZ), strict=True):
            assert found.devices() == points.devices()
            np.testing.assert_allclose(found, expected, rtol=1e-5)
    on_cpu = jax.device_put(points, jax.devices("cpu")[0])
    assert isinstance(plesio.PointIndex(on_cpu).knn(np.asarray(XYZ), 1).indices, np.ndarray)


def test_points_or_queries_decide_between_jax_and_numpy():
    jax = pytest.importorskip("jax")
    foreign = jax.device_put(XYZ, jax.devices("cpu")[0])
    for stored, queries in [(XYZ, foreign), (foreign, XYZ)]:
        found = plesio.ShapeIndex.spheres(stored, 0.01).closest(queries)
        assert {type(field) for field in found} == {type(queries)}
    labels = plesio.friends_of_friends(cell=np.eye(3), link=0.1, points=foreign)
    assert isinstance(labels, jax.Array)


def test_progress_bars(capsys):
    plesio.dbscan(XYZ, 0.1, 3, progress=True)
    plesio.kmeans(POINTS, 3, progress=True)
    index = plesio.IvfPqIndex(4, 3, 2, bits=4)
    index.train(POINTS, progress=True)
    index.add(POINTS, progress=True)
    lines = [line.rpartition("\r")[2] for line in capsys.readouterr().err.split("\n")[:-1]]
    stages = "counting linking borders centroids centroids codebooks adding"
    assert [line.split()[0] for line in lines] == stages.split()
    assert all(line.endswith("#] 100%") for line in lines)


def test_integers_never_round_silently():
    late = 1_700_000_000_000_000_000 + np.array([[0], [100], [101]])
    with pytest.raises(ValueError, match="float64 cannot hold the integer"):
        plesio.knn(late, None, 2)
    with pytest.raises(ValueError, match="float32 cannot hold the integer 16777217"):
        plesio.PointIndex(XYZ).knn(np.full((1, 3), 2**24 + 1), 1)
    far = np.array([[5000, 1], [5000, 0]], np.int16)
    assert plesio.knn(far, 0 * far[:1], 1).indices.item() == 1


def test_a_pickle_of_a_batch_of_one(kind):
    index = plesio.PointIndex(kind(XYZ[None]))
    kind.assert_same(pickled(index).knn(None, 2), plesio.knn(XYZ[None], None, 2))


def test_jax_narrows_nothing_that_is_not_its_own():
    jnp = pytest.importorskip("jax.numpy")
    if jnp.zeros(1).device.platform != "cpu":
        pytest.skip("it mixes JAX's arrays with NumPy's")
    wide = XYZ.astype(float)
    assert plesio.ball_query(wide, None, jnp.float32(0.2), 2).squared_distances.dtype == float
    assert plesio.PointIndex(wide, cell=jnp.eye(3)).knn(None, 2).squared_distances.dtype == float
    index = plesio.PointIndex(jnp.asarray(XYZ))
    assert isinstance(pickled(index).knn(None, 2).indices, jnp.ndarray)
    index.rebuild(wide)
    assert index.knn(None, 2).squared_distances.dtype == float

    vectors = plesio.FlatIndex(3)
    vectors.add(jnp.asarray(XYZ), np.arange(300) + 2**32)
    with pytest.raises(ValueError, match="jax_enable_x64"):
        copy.deepcopy(vectors).search(jnp.asarray(XYZ), 1)
    halves = jnp.ones((2, 3), jnp.bfloat16)
    assert plesio.gemv(halves, halves[0]).tolist() == [3, 3]


@pytest.mark.parametrize("dtype", ["float16", "float32", "int32"])
def test_too_many_rows_are_refused_before_they_take_memory(dtype):
    many = np.broadcast_to(np.zeros(3, dtype), (2**31, 3))
    for call in [
        lambda: plesio.knn(many, XYZ, 1),
        lambda: plesio.knn(XYZ, many, 1),
        lambda: plesio.ball_query(many.reshape(2**16, 2**15, 3), None, 1, 1),
        lambda: plesio.farthest_points(many, 1),
        lambda: plesio.PointIndex(many),
        lambda: plesio.PointIndex(XYZ).count(many, 1),
        lambda: plesio.pair_histogram(XYZ, many, [0, 1]),
        lambda: plesio.NeighborList(1).pairs(many),
        lambda: plesio.ShapeIndex.spheres(XYZ, 1).closest(many),
        lambda: filled(plesio.FlatIndex(3), XYZ).search(many, 1),
        lambda: plesio.kmeans(many, 2),
    ]:
        with pytest.raises(plesio.Error, match="at most 2147483647 rows"):
            call()
