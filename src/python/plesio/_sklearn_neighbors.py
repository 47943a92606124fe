"""The estimators of `sklearn.neighbors`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ._places import Array
from ._scipy_index import ScaledIndex, rows_of, split_rows
from ._sklearn_parameters import checked_norm, length, require_one_of, whole

_METRICS = {1.0: "manhattan", 2.0: "euclidean", math.inf: "chebyshev"}
_MODES = ("connectivity", "distance")


class _KNeighbors(BaseEstimator):  # type: ignore[misc]
    """What both estimators do. With X=None, each fitted sample looks for the others."""

    def fit(self, X: Any, y: Any = None) -> Any:
        """Indexes the dense samples X, in float64, and returns the estimator."""
        self._check_parameters()
        self._norm = checked_norm(self, self.p)
        self._index = ScaledIndex(validate_data(self, X, dtype=np.float64))
        self.n_samples_fit_ = len(self._index.points)
        is_named = self.metric != "minkowski"
        self.effective_metric_ = self.metric if is_named else _METRICS[self._norm]
        self.effective_metric_params_: dict[str, Any] = {}
        return self

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The distances and indices [queries, n_neighbors] of the nearest, with ties by index."""
        queries = self._queries(X)
        k = whole("n_neighbors", self.n_neighbors if n_neighbors is None else n_neighbors, 1)
        most = self.n_samples_fit_ - (X is None)
        if k > most:
            raise ValueError(
                f"n_neighbors is {k}, but with n_samples = {self.n_samples_fit_} fitted, a query "
                f"has only {most}; ask for fewer"
            )
        distances, indices = self._index.nearest(queries, k, self._norm, exclude_self=X is None)
        if indices[:, -1].min() < 0:
            raise ValueError("some distances overflow float64; scale the features down")
        return (distances, indices) if return_distance else indices

    def kneighbors_graph(
        self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> Any:
        """`kneighbors` as a CSR matrix [queries, fitted samples] of ones, or of distances."""
        require_one_of("mode", mode, *_MODES)
        distances, indices = self.kneighbors(X, n_neighbors)
        offsets = np.arange(0, indices.size + 1, indices.shape[1])
        return self._graph(mode, distances.ravel(), indices.ravel(), offsets)

    def _check_parameters(self) -> None:
        if self.n_neighbors is not None:
            whole("n_neighbors", self.n_neighbors, 1)

    def _queries(self, X: Any) -> Array:
        check_is_fitted(self, "n_samples_fit_")
        if X is None:
            return self._index.points
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _graph(self, mode: str, distances: Array, indices: Array, offsets: Array) -> Any:
        values = distances if mode == "distance" else np.ones(len(indices))
        wants_array = get_config().get("sparse_interface") == "sparray"
        csr = sparse.csr_array if wants_array else sparse.csr_matrix
        return csr((values, indices, offsets), shape=(len(offsets) - 1, self.n_samples_fit_))


class NearestNeighbors(_KNeighbors):
    """Replaces `sklearn.neighbors.NearestNeighbors`, for dense samples under L1, L2 or L∞.

    `algorithm`, `leaf_size` and `n_jobs` have no effect.
    """

    def __init__(
        self,
        *,
        n_neighbors: int | None = 5,
        radius: float | None = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: str = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    def radius_neighbors(
        self,
        X: Any = None,
        radius: Any = None,
        return_distance: bool = True,
        sort_results: bool = False,
    ) -> Any:
        """The distances and indices within the radius, as arrays that hold an array for each query.

        Args:
            radius: One radius, or one for each query.
            sort_results: Orders them by distance, and not by index.
        """
        if sort_results and not return_distance:
            raise ValueError("return_distance must be True if sort_results is; set it")
        distances, indices, offsets = self._within(X, radius, sort_results)
        rows = split_rows(indices, offsets)
        return (split_rows(distances, offsets), rows) if return_distance else rows

    def radius_neighbors_graph(
        self,
        X: Any = None,
        radius: Any = None,
        mode: str = "connectivity",
        sort_results: bool = False,
    ) -> Any:
        """`radius_neighbors` as a CSR matrix [queries, fitted samples] of ones, or of distances."""
        require_one_of("mode", mode, *_MODES)
        return self._graph(mode, *self._within(X, radius, sort_results and mode == "distance"))

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.radius is not None:
            length("radius", self.radius)

    def _within(self, X: Any, radius: Any, by_distance: bool) -> tuple[Array, Array, Array]:
        queries = self._queries(X)
        radius = self.radius if radius is None else radius
        if np.ndim(radius) == 0:
            radius = length("radius", np.asarray(radius).item())
        else:
            radius = np.broadcast_to(np.asarray(radius, float), len(queries)).ravel()
            length("the least radius", radius.min())
        offsets, indices, found, _ = self._index.within(queries, radius, self._norm, X is None)
        distances = self._index.distances(found, self._norm)
        if by_distance:
            # Complex numbers sort by (row, distance), and a merge sort gains from the ordered rows.
            keys = np.empty(len(indices), complex)
            keys.real, keys.imag = rows_of(offsets), distances
            order = keys.argsort(kind="stable")
            distances, indices = distances[order], indices[order]
        return distances, indices, offsets


class KNeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _KNeighbors):  # type: ignore[misc]
    """Replaces `sklearn.neighbors.KNeighborsTransformer`, for dense samples under L1, L2 or L∞.

    `algorithm`, `leaf_size` and `n_jobs` have no effect.
    """

    def __init__(
        self,
        *,
        mode: str = "distance",
        n_neighbors: int = 5,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: str = "minkowski",
        p: float | None = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.mode = mode
        self.n_neighbors = n_neighbors
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    def transform(self, X: Any) -> Any:
        """The graph of X's neighbors. One of distances has one more, for each sample itself."""
        return self.kneighbors_graph(X, self.n_neighbors + (self.mode == "distance"), self.mode)

    @property
    def _n_features_out(self) -> int:
        return self.n_samples_fit_

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_one_of("mode", self.mode, *_MODES)
