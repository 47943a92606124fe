"""The estimators of `sklearn.cluster`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.metrics import pairwise_distances_chunked
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ._clusters import dbscan, hdbscan, spanning_tree
from ._places import Array
from ._scipy_index import MOST_TREE_DIMENSIONS, ScaledIndex, rows_of
from ._sklearn_parameters import checked_norm, lacking, length, require_one_of, whole

_NOISE, _INFINITE, _MISSING = -1, -2, -3

# The only values of HDBSCAN's options that `plesio.hdbscan` has.
_FIXED_OPTIONS = {
    "cluster_selection_epsilon": 0.0,
    "max_cluster_size": None,
    "alpha": 1.0,
    "cluster_selection_method": "eom",
    "allow_single_cluster": False,
}


class DBSCAN(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Replaces `sklearn.cluster.DBSCAN`, with the same labels, for dense samples.

    Without weights, under L2 and in up to 16 features, it stores no pairs of core samples.
    Otherwise, and under L1 or L∞, it stores all pairs. `algorithm`, `leaf_size` and `n_jobs` have
    no effect.
    """

    def __init__(
        self,
        eps: float = 0.5,
        *,
        min_samples: int = 5,
        metric: str = "euclidean",
        metric_params: dict[str, Any] | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric
        self.metric_params = metric_params
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> DBSCAN:
        """Sets `labels_`, `core_sample_indices_` and `components_`."""
        eps, enough = length("eps", self.eps), whole("min_samples", self.min_samples, 1)
        if eps == 0:
            raise ValueError("eps is 0; it must be more than that")
        norm = checked_norm(self, self.p)
        X = validate_data(self, X)
        points = np.asarray(X, np.float64)
        is_core: Array
        if sample_weight is None and norm == 2 and X.shape[1] <= MOST_TREE_DIMENSIONS:
            groups, _, _, is_core, _ = dbscan(points, eps, enough, details=True)
        else:
            weights = _weights(sample_weight, len(X))
            groups, is_core = _groups_from_pairs(points, eps, norm, weights, enough)

        core = np.flatnonzero(is_core)
        labels = np.full(len(X), _NOISE, np.intp)
        labels[core] = _in_order_of_appearance(groups[core])
        # scikit-learn grows one cluster after another, so a border goes to the first in reach.
        borders = np.flatnonzero((groups != _NOISE) & (labels == _NOISE))
        if len(borders):
            offsets, reached, _, _ = ScaledIndex(points[core]).within(points[borders], eps, norm)
            labels[borders] = np.minimum.reduceat(labels[core][reached], offsets[:-1])
        self.labels_, self.core_sample_indices_, self.components_ = labels, core, X[core]
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Array:
        """Fits, and returns `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_


class HDBSCAN(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Replaces `sklearn.cluster.HDBSCAN`, for dense samples of up to 16 features under L2.

    It selects clusters by excess of mass, and numbers them in the order of their first samples.
    `cluster_selection_epsilon`, `max_cluster_size`, `alpha`, `cluster_selection_method` and
    `allow_single_cluster` must keep their defaults. `algorithm`, `leaf_size`, `n_jobs` and `copy`
    have no effect: X is never changed.
    """

    def __init__(
        self,
        min_cluster_size: int = 5,
        min_samples: int | None = None,
        cluster_selection_epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        metric: str = "euclidean",
        metric_params: dict[str, Any] | None = None,
        alpha: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 40,
        n_jobs: int | None = None,
        cluster_selection_method: str = "eom",
        allow_single_cluster: bool = False,
        store_centers: str | None = None,
        copy: bool | str = "warn",
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.max_cluster_size = max_cluster_size
        self.metric = metric
        self.metric_params = metric_params
        self.alpha = alpha
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.n_jobs = n_jobs
        self.cluster_selection_method = cluster_selection_method
        self.allow_single_cluster = allow_single_cluster
        self.store_centers = store_centers
        self.copy = copy

    def fit(self, X: Any, y: Any = None) -> HDBSCAN:
        """Sets `labels_` and `probabilities_`, and `centroids_` or `medoids_` if asked to.

        Noise has the label -1, a sample with an infinite feature -2, and one with a NaN -3.
        """
        size = whole("min_cluster_size", self.min_cluster_size, 2)
        enough = size if self.min_samples is None else whole("min_samples", self.min_samples, 1)
        self._check_options()
        X = validate_data(self, X, dtype=np.float64, ensure_all_finite=False)
        if X.shape[1] > MOST_TREE_DIMENSIONS:
            what = f"support for {X.shape[1]} features"
            raise lacking(self, what, f"reduce them to {MOST_TREE_DIMENSIONS} or fewer")
        is_finite = np.isfinite(X).all(axis=1)
        if is_finite.sum() < max(enough, 2):
            raise ValueError(
                f"n_samples={is_finite.sum()} are finite, but HDBSCAN needs 2 or more, and at "
                f"least min_samples={enough}; give more samples, or lower min_samples"
            )

        groups = hdbscan(X, size, min_points=enough, details=True)
        self._points, self._min_samples = X, enough
        self.labels_ = groups.labels
        self.probabilities_ = np.asarray(groups.probabilities, np.float64)
        if not is_finite.all():
            is_missing = np.isnan(X).any(axis=1)
            self.labels_[~is_finite] = _INFINITE
            self.labels_[is_missing], self.probabilities_[is_missing] = _MISSING, math.nan
        if self.store_centers in ("centroid", "both"):
            self.centroids_ = self._centers(_centroid)
        if self.store_centers in ("medoid", "both"):
            self.medoids_ = self._centers(_medoid)
        return self

    def dbscan_clustering(self, cut_distance: float, min_cluster_size: int = 5) -> Array:
        """The labels of the groups that mutual reachabilities below `cut_distance` connect."""
        check_is_fitted(self, "labels_")
        edges, squared_lengths = spanning_tree(self._points, min_points=self._min_samples)
        short = edges[np.sqrt(squared_lengths) < cut_distance]
        groups = _components(short[:, 0], short[:, 1], len(self._points))
        labels = np.minimum(self.labels_, _NOISE)
        is_kept = (np.bincount(groups)[groups] >= min_cluster_size) & (labels == _NOISE)
        labels[is_kept] = _in_order_of_appearance(groups[is_kept])
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_options(self) -> None:
        require_one_of("store_centers", self.store_centers, None, "centroid", "medoid", "both")
        if checked_norm(self, None) != 2:
            raise lacking(self, "metrics other than L2", "choose 'euclidean'")
        for name, default in _FIXED_OPTIONS.items():
            if getattr(self, name) != default:
                raise lacking(self, f"{name}={getattr(self, name)!r}", f"leave it at {default!r}")

    def _centers(self, center_of: Any) -> Array:
        order = np.argsort(self.labels_, kind="stable")
        starts = np.searchsorted(self.labels_[order], np.arange(self.labels_.max() + 1))
        clusters = np.split(order, starts)[1:]
        centers = [center_of(self._points[each], self.probabilities_[each]) for each in clusters]
        return np.reshape(centers, (-1, self._points.shape[1]))


def _centroid(points: Array, weights: Array) -> Array:
    return np.average(points, axis=0, weights=weights)


def _medoid(points: Array, weights: Array) -> Array:
    sums = [rows @ weights for rows in pairwise_distances_chunked(points)]
    return points[np.concatenate(sums).argmin()]


def _weights(given: Any, samples: int) -> Array:
    if given is None or np.isscalar(given):
        given = np.full(samples, 1.0 if given is None else given)
    weights = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (samples,):
        raise ValueError(f"sample_weight has the shape {weights.shape}; it must be ({samples},)")
    if not weights.any():
        raise ValueError("every sample_weight is zero; give some sample a weight")
    return weights


def _groups_from_pairs(
    points: Array, eps: float, norm: float, weights: Array, enough: int
) -> tuple[Array, Array]:
    """Some number for each group of core points, or for a border, and which points are core."""
    offsets, j, _, _ = ScaledIndex(points).within(points, eps, norm)
    i = rows_of(offsets)
    is_core = np.bincount(i, weights[j], len(points)) >= enough
    reaches_core = is_core[j]
    is_link = reaches_core & is_core[i] & (i < j)
    groups = _components(i[is_link], j[is_link], len(points))
    is_noise = np.bincount(i[reaches_core], minlength=len(points)) == 0
    return np.where(is_noise, _NOISE, groups), is_core


def _components(i: Array, j: Array, vertices: int) -> Array:
    graph = coo_array((np.ones(len(i)), (i, j)), shape=(vertices, vertices))
    return connected_components(graph, directed=False)[1]


def _in_order_of_appearance(groups: Array) -> Array:
    """Numbers them anew, from 0."""
    _, firsts, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]
