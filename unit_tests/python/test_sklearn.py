import copy
import inspect
import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

pytest.importorskip("sklearn", minversion="1.6")

from scipy.sparse import csr_matrix
from sklearn import cluster, neighbors
from sklearn.manifold import TSNE
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from plesio.sklearn import DBSCAN, HDBSCAN, KNeighborsTransformer, NearestNeighbors

ORIGINALS = {
    NearestNeighbors: neighbors.NearestNeighbors,
    KNeighborsTransformer: neighbors.KNeighborsTransformer,
    DBSCAN: cluster.DBSCAN,
    HDBSCAN: cluster.HDBSCAN,
}
METRICS = [{}, {"p": 1}, {"metric": "chebyshev"}]


def both(estimator, X, **options):
    return estimator(**options).fit(X), ORIGINALS[estimator](**options).fit(X)


def blobs(rng, features=2, samples=400):
    centers = rng.uniform(0, 20, (6, features))
    return centers[rng.integers(6, size=samples)] + rng.normal(size=(samples, features))


def assert_same_graph(found, expected):
    assert (type(found), found.shape) == (type(expected), expected.shape)
    assert_array_equal(found.indptr, expected.indptr)
    assert_array_equal(found.indices, expected.indices)
    assert_allclose(found.data, expected.data, atol=1e-6, strict=True)


def assert_same_partition(found, expected):
    assert_array_equal(np.minimum(found, 0), np.minimum(expected, 0))
    assert len(set(zip(found, expected, strict=True))) == len(set(found)) == len(set(expected))


@parametrize_with_checks([estimator() for estimator in ORIGINALS])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("ours", "theirs"), ORIGINALS.items())
def test_signatures(ours, theirs):
    def parameters(method):
        listed = inspect.signature(method).parameters.values()
        return [(each.name, each.kind, each.default) for each in listed if each.name != "copy"]

    for name, method in inspect.getmembers(theirs, inspect.isfunction):
        if name == "__init__" or (name[0] != "_" and not name.startswith("fit_")):
            found, expected = parameters(getattr(ours, name)), parameters(method)
            assert found == expected, name


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("features", [1, 3, 24])
@pytest.mark.parametrize("has_queries", [False, True])
def test_neighbors(rng, metric, features, has_queries):
    X, queries = rng.random((200, features)), rng.random((30, features)) if has_queries else None
    pair = ours, theirs = both(NearestNeighbors, X, **metric)
    assert (ours.effective_metric_, ours.n_samples_fit_) == (theirs.effective_metric_, 200)
    (distances, indices), expected = (each.kneighbors(queries) for each in pair)
    assert_allclose(distances, expected[0], strict=True)
    assert_array_equal(indices, expected[1], strict=True)

    radius = 1.0001 * np.median(distances)
    found, expected = (each.radius_neighbors(queries, radius, sort_results=True) for each in pair)
    assert found[0].shape == found[1].shape == expected[0].shape
    assert_allclose(np.concatenate(found[0]), np.concatenate(expected[0]))
    assert list(map(list, found[1])) == list(map(list, expected[1]))
    unsorted = ours.radius_neighbors(queries, radius, return_distance=False)
    assert list(map(list, unsorted)) == list(map(sorted, expected[1]))
    for mode in ("connectivity", "distance"):
        assert_same_graph(*(each.kneighbors_graph(queries, 3, mode) for each in pair))
        expected = theirs.radius_neighbors_graph(queries, radius, mode).sorted_indices()
        assert_same_graph(ours.radius_neighbors_graph(queries, radius, mode), expected)


def test_a_radius_for_each_query(rng):
    pair, x, radii = both(NearestNeighbors, rng.random((99, 2))), rng.random((9, 2)), rng.random(9)
    assert_same_graph(*(each.radius_neighbors_graph(x, radii, "distance", True) for each in pair))


@pytest.mark.parametrize("mode", ["connectivity", "distance"])
def test_transformer(rng, mode):
    X = rng.random((100, 3), np.float32)
    pair = both(KNeighborsTransformer, X, mode=mode)
    assert_same_graph(*(each.fit_transform(X) for each in pair))
    assert_same_graph(*(each.transform(X[:7] + 0.1) for each in pair))
    assert_array_equal(*(each.get_feature_names_out() for each in pair))


def test_tsne_in_a_pipeline(rng):
    def embed(transformer):
        tsne = TSNE(metric="precomputed", init="random", perplexity=5, max_iter=250, random_state=0)
        return make_pipeline(transformer(n_neighbors=16), tsne).fit_transform(X)

    X = blobs(rng, 3, 60)
    assert_allclose(embed(KNeighborsTransformer), embed(neighbors.KNeighborsTransformer))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("features", [2, 5, 20])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_dbscan_has_the_same_labels_even_on_borders(rng, metric, features, is_weighted):
    X = rng.random((600, features), np.float32)
    weights = rng.integers(-1, 4, len(X)) if is_weighted else None
    reach = NearestNeighbors(metric=metric).fit(X).kneighbors()[0][:, -1]
    options = {"eps": np.quantile(reach, 0.2), "min_samples": 6, "metric": metric}
    ours, theirs = (c(**options).fit(X, sample_weight=weights) for c in (DBSCAN, cluster.DBSCAN))
    assert 0 < len(theirs.core_sample_indices_) < np.sum(theirs.labels_ >= 0)
    for name in ("labels_", "core_sample_indices_", "components_"):
        assert_array_equal(getattr(ours, name), getattr(theirs, name), strict=True)


@pytest.mark.parametrize("eps", [0.5, 1, math.sqrt(2), math.sqrt(3), 100])
@pytest.mark.parametrize("min_samples", [1, 4, 1000])
def test_dbscan_on_a_lattice(rng, eps, min_samples):
    pair = both(DBSCAN, rng.integers(10, size=(300, 3)), eps=eps, min_samples=min_samples)
    assert_array_equal(*(each.labels_ for each in pair))


@pytest.mark.parametrize("features", [2, 16])
def test_hdbscan(rng, features):
    """With min_samples=1 no edges tie, so the hierarchy is unique."""
    X = blobs(rng, features)
    X[3, 0], X[7, 1] = math.inf, math.nan
    options = {"min_cluster_size": 10, "min_samples": 1, "copy": True}
    ours, theirs = both(HDBSCAN, X, **options)
    assert_same_partition(ours.labels_, theirs.labels_)
    assert_allclose(ours.probabilities_, theirs.probabilities_, rtol=1e-5, strict=True)
    assert ours.dbscan_clustering(1.0)[[3, 7]].tolist() == [-2, -3]

    ours, theirs = both(HDBSCAN, X[8:], store_centers="both", **options)
    firsts = [np.argmax(ours.labels_ == label) for label in range(len(ours.centroids_))]
    assert_allclose(ours.centroids_, theirs.centroids_[theirs.labels_[firsts]], rtol=1e-5)
    assert_array_equal(ours.medoids_, theirs.medoids_[theirs.labels_[firsts]])


@pytest.mark.parametrize("cut", [0.0, 0.4, 1.0, 100.0])
def test_hdbscan_cut_at_a_distance(rng, cut):
    pair = both(HDBSCAN, blobs(rng), copy=True)
    assert_same_partition(*(each.dbscan_clustering(cut, 4) for each in pair))


def test_hdbscan_without_clusters(rng):
    assert HDBSCAN(store_centers="both").fit(rng.random((6, 2))).medoids_.shape == (0, 2)


def test_copies(rng):
    fitted = NearestNeighbors(p=1).fit(rng.random((50, 2)))
    for clone in (pickle.loads(pickle.dumps(fitted)), copy.deepcopy(fitted)):
        assert_array_equal(clone.kneighbors(), fitted.kneighbors())
        assert repr(clone) == "NearestNeighbors(p=1)"


@pytest.mark.parametrize(
    "estimator",
    [
        NearestNeighbors(metric="cosine"),
        NearestNeighbors(metric=math.dist),
        NearestNeighbors(p=3),
        KNeighborsTransformer(metric_params={"w": np.ones(2)}),
        DBSCAN(metric="precomputed"),
        HDBSCAN(metric="manhattan"),
        HDBSCAN(alpha=2.0),
        HDBSCAN(cluster_selection_epsilon=0.1),
        HDBSCAN(cluster_selection_method="leaf"),
        HDBSCAN(max_cluster_size=9),
        HDBSCAN(allow_single_cluster=True),
    ],
)
def test_what_they_lack(rng, estimator):
    with pytest.raises(NotImplementedError, match="lacks"):
        estimator.fit(rng.random((20, 2)))


def test_bad_input(rng):
    X = rng.random((5, 2))
    with pytest.raises(NotImplementedError, match="17 features"):
        HDBSCAN().fit(rng.random((20, 17)))
    for estimator in ORIGINALS:
        with pytest.raises(TypeError, match="dense"):
            estimator().fit(csr_matrix(X))
    for estimator in (DBSCAN(0), HDBSCAN(6), NearestNeighbors(radius=-1), DBSCAN(algorithm="")):
        with pytest.raises(ValueError, match=r"must be|needs"):
            estimator.fit(X)
    with pytest.raises(ValueError, match="has only 4"):
        NearestNeighbors().fit(X).kneighbors()
    with pytest.raises(ValueError, match="overflow"):
        NearestNeighbors().fit(X).kneighbors_graph([[1e200, 0]])
