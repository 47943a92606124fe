import copy
from pathlib import Path

import numpy as np
import pytest
import reference

import plesio


@pytest.fixture
def vectors(rng):
    return rng.standard_normal((600, 16), np.float32)


def test_flat_search_has_numpys_bits(kind, vectors):
    index = plesio.FlatIndex(16)
    index.add(kind(vectors[:100]))
    index.add(kind(vectors[100:].astype(np.float64)))
    assert (len(index), index.device.partition(":")[0]) == (600, kind.device)
    queries = vectors[:20] + 1
    kind.assert_same(index.search(kind(queries), 7), reference.search(vectors, queries, 7))

    ids, distances = reference.search(vectors, queries, 600, 5.5, first=True)
    offsets = np.concatenate([[0], (ids >= 0).sum(1).cumsum()])
    expected = offsets, ids[ids >= 0], distances[ids >= 0]
    kind.assert_same(index.range_search(kind(queries), 5.5), expected)


def test_flat_scores_ids_and_filters(kind, rng, vectors):
    index = plesio.FlatIndex(16, metric="inner_product")
    index.add(kind(vectors), kind(np.arange(600) * 2))
    assert index.remove([0, 1, 2]) == 2
    allowed = rng.random(1000) < 0.5
    scores = reference.contract_sum(vectors[:9, None] * vectors[2:500])
    scores[:, ~allowed[4::2]] = -np.inf
    best = (-scores).argsort(1, kind="stable")[:, :200]
    found = index.search(kind(vectors[:9]), 200, allowed=kind(allowed))
    kind.assert_same(found, (2 * best + 4, np.take_along_axis(scores, best, 1)))
    kind.assert_same([index.reconstruct([10, 4])], [vectors[[5, 2]]])
    index.reset()
    assert len(index) == 0


@pytest.mark.parametrize("method", ["brute_force", "gemm"])
def test_ivf_flat_is_exact_within_its_lists(kind, vectors, method):
    index = plesio.IvfFlatIndex(16, 8)
    index.train(kind(vectors), seed=3)
    index.add(kind(vectors))
    queries, centroids = vectors[:20] + 1, kind.numpy(index.centroids())
    lists = reference.search(centroids, vectors, 1)[0][:, 0]
    ids, distances = reference.search(vectors, queries, 600)
    probed = (lists[ids][..., None] == reference.search(centroids, queries, 3)[0][:, None]).any(2)
    best = (~probed).argsort(1, kind="stable")[:, :7]
    expected = np.take_along_axis(ids, best, 1), np.take_along_axis(distances, best, 1)
    kind.assert_same(index.search(kind(queries), 7, 3, method=method), expected)
    matches = index.range_search(kind(queries), 5.5, 3, method=method)
    assert (np.diff(kind.numpy(matches.offsets)) == (probed & (distances <= 5.5**2)).sum(1)).all()

    twin = copy.copy(index)
    assert index.remove([3, 4]) == 2 and (len(index), len(twin)) == (598, 600)
    kind.assert_same([twin.reconstruct([4])], [vectors[4:5]])


def test_probes_for_a_recall(kind, vectors):
    queries = vectors[:50] + 0.5
    truth = reference.search(vectors, queries, 5)[0]

    def recall(found):
        return (kind.numpy(found.ids)[:, None] == truth[..., None]).any(2).mean()

    whole, codes = plesio.IvfFlatIndex(16, 12), plesio.IvfPqIndex(16, 12, 2, bits=4)
    for index in (whole, codes):
        index.train(kind(vectors))
        index.add(kind(vectors))
    reranking = {"rerank": kind(vectors), "candidates": 600}
    for index, options in [(whole, {}), (codes, reranking)]:
        probes = index.probes_for(kind(queries), 5, 0.9, **options)
        fewer, enough = (index.search(kind(queries), 5, p, **options) for p in (probes - 1, probes))
        assert recall(fewer) < 0.9 <= recall(enough)
    assert codes.probes_for(kind(queries), 5, 0.9, kind(vectors)) is None
    with pytest.raises(plesio.Error, match="needs the vectors"):
        codes.probes_for(kind(queries), 5, 0.9)


def test_ivf_pq_gives_the_same_bits_everywhere(kind, vectors):
    def searched(make):
        index = plesio.IvfPqIndex(16, 8, 4, bits=5)
        index.train(make(vectors), seed=3)
        index.add(make(vectors))
        return index, index.search(make(vectors[:30]), 5, 8)

    index, found = searched(kind)
    kind.assert_same(found, searched(np.array)[1])
    decoded = kind.numpy(index.reconstruct(kind(np.arange(600))))
    expected = reference.search(decoded, vectors[:30], 5)[1]
    np.testing.assert_allclose(kind.numpy(found.values), expected, rtol=1e-3)
    exact = index.search(kind(vectors[:30]), 5, 8, rerank=kind(vectors), candidates=600)
    kind.assert_same(exact, reference.search(vectors, vectors[:30], 5))
    assert kind.numpy(index.centroids()).shape == (8, 16) and index.remove([3]) == 1


@pytest.mark.parametrize("file_format", ["plesio", "faiss"])
def test_indexes_survive_a_file(kind, vectors, tmp_path, file_format):
    flat, ivf = plesio.FlatIndex(16), plesio.IvfPqIndex(16, 4, 4)
    ivf.train(kind(vectors), codebook_iterations=2)
    for index, arguments in [(flat, ()), (ivf, (2,))]:
        index.add(kind(vectors))
        index.save(tmp_path / "index", file_format)
        loaded = type(index).load(tmp_path / "index", kind.device)
        expected = map(kind.numpy, index.search(kind(vectors[:9]), 3, *arguments))
        kind.assert_same(loaded.search(kind(vectors[:9]), 3, *arguments), expected)


def test_the_extension_chooses_the_format(vectors, tmp_path):
    flat, ivf = plesio.FlatIndex(16), plesio.IvfPqIndex(16, 4, 4, bits=4)
    ivf.train(vectors, codebook_iterations=2)

    def saved(index, name, *file_format):
        index.save(tmp_path / name, *file_format)
        return (tmp_path / name).read_bytes()

    for index in (flat, ivf):
        index.add(vectors)
        faiss, own = saved(index, "a", "faiss"), saved(index, "a", "plesio")
        assert saved(index, "a.faiss") == saved(index, "b.FAISS") == faiss != own
        assert saved(index, "a.faiss.old") == saved(index, "a.faiss", "plesio") == own


def test_a_file_opens_at_a_scale_that_add_refuses(kind, tmp_path):
    index = plesio.FlatIndex(1)
    index.add(np.float32([[1], [2]]))
    index.save(tmp_path / "a.faiss")
    huge = np.float32([[3e22], [4e22]])
    # The vectors end a file of Faiss's, which has no checksum.
    (tmp_path / "a.faiss").write_bytes((tmp_path / "a.faiss").read_bytes()[:-8] + huge.tobytes())
    loaded = plesio.FlatIndex.load(tmp_path / "a.faiss", kind.device)
    kind.assert_same([loaded.reconstruct(kind([0, 1]))], [huge])
    with pytest.raises(plesio.Error, match=r"about 3e\+22 long"):
        plesio.FlatIndex(1).add(kind(huge))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_is_independent(kind, vectors, duplicate):
    ivf = plesio.IvfPqIndex(16, 4, 4, bits=4)
    assert not duplicate(ivf).is_trained
    ivf.train(kind(vectors), codebook_iterations=2)
    for index, probes in [(plesio.FlatIndex(16, metric="cosine"), ()), (ivf, (4,))]:

        def found(index, probes=probes):
            return index.search(kind(vectors[480:520]), 3, *probes)

        index.add(kind(vectors[:500]))
        index.add(kind(vectors[500:501]))  # Leaves room, which a shared copy would write to.
        before = [kind.numpy(array) for array in found(index)]
        first, second = duplicate(index), duplicate(index)
        first.add(kind(vectors[501:510]))
        grown = [kind.numpy(array) for array in found(first)]
        kind.assert_same(found(index), before)
        index.add(kind(-vectors[501:510]))
        kind.assert_same(found(first), grown)
        index.reset()
        first.remove([490])
        kind.assert_same(found(second), before)
        assert (len(index), len(first), len(second), second.device) == (0, 509, 501, index.device)


@pytest.fixture
def survey(rng):
    return rng.random((2000, 3)) * [1000, 1000, 30] + [5e5, 4e6, 100]


def test_float64_that_float32_would_blur_is_refused(kind, survey):
    flat, ivf = plesio.FlatIndex(3), plesio.IvfPqIndex(3, 4, 3, bits=4)
    advice = r"float64 values of \w+ would be rounded.*plesio\.knn"
    for given in (kind(survey), survey.tolist()):
        for call in (flat.add, ivf.train, lambda vectors: plesio.kmeans(vectors, 1000)):
            with pytest.raises(ValueError, match=advice):
                call(given)
    assert (len(flat), flat.device, ivf.is_trained) == (0, None, False)

    rounded = survey.astype(np.float32)
    ivf.train(kind(rounded), codebook_iterations=2)
    for index, probes in [(flat, ()), (ivf, (4,))]:
        index.add(kind(rounded))
        with pytest.raises(ValueError, match=advice):
            index.add(kind(survey[:1]))
        with pytest.raises(ValueError, match=advice):
            index.search(kind(survey[:50]), 1, *probes)
    with pytest.raises(ValueError, match=advice):
        flat.range_search(kind(survey), 1)
    with pytest.raises(ValueError, match=advice):
        ivf.search(kind(rounded), 1, 4, rerank=kind(survey))
    exact = flat.search(kind(rounded[:50].astype(np.float64)), 3)
    kind.assert_same(exact, reference.search(rounded, rounded[:50], 3))


@pytest.mark.parametrize("scale", [1e-200, 1e-44, 1e200])
def test_float64_beyond_float32s_range_is_refused(kind, vectors, scale):
    with pytest.raises(ValueError, match="cannot hold their scale"):
        plesio.FlatIndex(16).add(kind(vectors.astype(np.float64) * scale))


def test_ordinary_float64_is_taken(kind, rng, survey):
    embeddings = rng.standard_normal((500, 64)) + 10
    for wide in (embeddings, survey - survey.mean(0), rng.random((5000, 1))):
        outlier = np.full_like(wide[:1], 1e9 + 0.3)
        parts = [wide[:1], wide[1:], wide[:1] + 1e-12, outlier]
        index = plesio.FlatIndex(wide.shape[1])
        for part in parts:
            index.add(kind(part))
        rounded = np.concatenate(parts).astype(np.float32)
        expected = reference.search(rounded, rounded[:20], 3)
        kind.assert_same(index.search(kind(wide[:20]), 3), expected)
        kind.assert_same(plesio.kmeans(kind(wide), 3), plesio.kmeans(wide.astype(np.float32), 3))


def test_kmeans_finds_a_lone_point(kind):
    points = np.float32([0] * 4999 + [100])[:, None]
    assert sorted(kind.numpy(plesio.kmeans(kind(points), 2).centroids)[:, 0]) == [0, 100]


def test_a_file_from_cpp_opens():
    index = plesio.FlatIndex.load(Path(__file__).parents[1] / "ivf/stored/flat_half_v1.plesio")
    assert index.storage == "float16" and len(index) > 0


def test_kmeans_labels_are_the_nearest_centroids(kind, vectors):
    centroids, labels = plesio.kmeans(kind(vectors), 7, seed=1)
    kind.assert_same([labels], [reference.search(kind.numpy(centroids), vectors, 1)[0][:, 0]])
    kind.assert_same((centroids, labels), plesio.kmeans(vectors, 7, seed=1))


def test_refusals_change_nothing(kind, vectors, tmp_path):
    flat, ivf = plesio.FlatIndex(16), plesio.IvfPqIndex(16, 4, 4)
    with pytest.raises(ValueError, match="have 3 components but the index has 16"):
        flat.add(kind(vectors[:, :3]))
    with pytest.raises(TypeError, match="dtype of vectors is bool"):
        flat.add(kind(vectors.astype(bool)))
    with pytest.raises(plesio.Error, match="at least 256"):
        ivf.train(kind(vectors[:100]))
    with pytest.raises(plesio.Error, match="train"):
        ivf.add(kind(vectors))
    with pytest.raises(plesio.Error, match="missing"):
        plesio.FlatIndex.load(tmp_path / "missing")
    assert (flat.device, ivf.device, ivf.is_trained) == (None, None, False)
    kind.assert_same(flat.search(kind(vectors[:1]), 1), ([[-1]], np.float32([[np.inf]])))


@pytest.mark.parametrize(("dtype", "tolerance"), [("f2", 2e-2), ("f4", 1e-5), ("f8", 1e-13)])
def test_gemv(kind, rng, dtype, tolerance):
    a, x, y = (rng.standard_normal(shape).astype(dtype) for shape in [(37, 70), 70, 37])
    wide = a.astype(np.float64)
    for found, expected in [
        (plesio.gemv(kind(a), kind(x)), wide @ x),
        (plesio.gemv(kind(a).T, kind(y)), wide.T @ y),
        (plesio.gemv(kind(a)[:, 1::2], kind(x)[::2]), wide[:, 1::2] @ x[::2]),
        (plesio.gemv(kind(a), kind(x), kind(y), alpha=2, beta=-1), 2 * wide @ x - y),
        (plesio.gemv(kind(a[:, :0]), kind(x[:0])), 0 * y),
    ]:
        assert kind.numpy(found).dtype == dtype
        np.testing.assert_allclose(kind.numpy(found), expected, atol=tolerance)
    with pytest.raises(ValueError, match=r"a \(37, 70\), x \(37,\)"):
        plesio.gemv(kind(a), kind(y))


def test_negative_strides(kind, vectors):
    if kind.framework == "torch":
        pytest.skip("PyTorch has no negative strides")
    for flip in (np.s_[::-1], np.s_[:, ::-1]):
        flipped, given = vectors[flip], kind(vectors)[flip]
        index = plesio.FlatIndex(16)
        index.add(given)
        kind.assert_same(index.search(given[:9], 3), reference.search(flipped, flipped[:9], 3))
        kind.assert_same(plesio.kmeans(given, 3), plesio.kmeans(flipped.copy(), 3))
        product = kind.numpy(plesio.gemv(given, given[0]))
        np.testing.assert_allclose(product, flipped @ flipped[0], atol=1e-5)


def test_two_distant_sites_in_float64_are_refused(kind, rng):
    site = rng.random((5000, 3)) * [100, 100, 10] + [5e5, 4e6, 100]
    both = np.vstack([site, site + np.array([5e3, 5e3, 0])])
    with pytest.raises(ValueError, match="subtract one origin"):
        plesio.FlatIndex(3).add(kind(both))
    plesio.FlatIndex(3).add(kind(both - both.mean(axis=0)))


@pytest.mark.parametrize("name", ["index", "index.faiss"])
@pytest.mark.parametrize("is_flat", [True, False])
def test_ids_may_be_hashes(kind, vectors, rng, tmp_path, is_flat, name):
    ids = np.sort(rng.integers(-(2**63), 2**63, len(vectors)))
    ids[0] = -(2**63)
    vectors[1] = vectors[-1]  # Ties go by id.

    def filled(*given):
        index = plesio.FlatIndex(16) if is_flat else plesio.IvfPqIndex(16, 3, 4, bits=4)
        if not is_flat:
            index.train(kind(vectors))
        index.add(kind(vectors), *given)
        return index

    def search(index, **options):
        arguments = (5,) if is_flat else (5, 3)
        return kind.numpy(index.search(kind(vectors), *arguments, **options).ids)

    plain, hashed = filled(), filled(kind(ids))
    hashed.save(tmp_path / name)
    loaded = type(hashed).load(tmp_path / name, device=hashed.device)
    for index in (hashed, loaded):
        np.testing.assert_array_equal(search(index), ids[search(plain)])
        assert (search(index, allowed=kind(np.ones(64, bool))) == -1).all()
        if not is_flat:
            with pytest.raises(plesio.Error, match="no row of rerank"):
                search(index, rerank=kind(vectors))
    kind.assert_same(
        [hashed.reconstruct(kind(ids[:3]))], [kind.numpy(plain.reconstruct([0, 1, 2]))]
    )
    assert hashed.remove(kind(ids[:3])) == plain.remove([0, 1, 2]) == 3
    np.testing.assert_array_equal(search(hashed), ids[search(plain)])
