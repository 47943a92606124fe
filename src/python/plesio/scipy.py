"""SciPy's k-d tree. SciPy itself is needed only for sparse matrices."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any, NoReturn

import numpy as np

from ._kinds import is_cupy_array
from ._places import Array
from ._scipy_index import MOST_TREE_DIMENSIONS, ScaledIndex, module_of, rows_of, slices, split_rows

__all__ = ["KDTree", "cKDTree"]

_ENTRY = np.dtype([("i", np.intp), ("j", np.intp), ("v", np.float64)], align=True)

# Of two trees, one only supplies queries. So a tree that is built in no noticeable time waits until
# it is searched.
_MOST_DEFERRED = 1000


class KDTree:
    """Replaces `scipy.spatial.KDTree`, for p = 1, 2 or infinity.

    Results are exact whatever `eps` is, and `plesio.set_num_threads` takes the place of `workers`.
    A tree of CuPy data searches on its GPU, and returns its numeric arrays there.

    Args:
        data: [n, m] finite coordinates, which are searched in float64.
        copy_data: The attribute `data` is a copy. Without that, leave the array unchanged.
        boxsize: One period, or one for each of up to 16 axes, with 0 for an open axis. The data lie
            from 0 up to the period, and only the nearest image of a point counts.
        leafsize, compact_nodes, balanced_tree: They have no effect.
    """

    _single_index: Any = np.intp

    def __init__(
        self,
        data: Any,
        leafsize: int = 10,
        compact_nodes: bool = True,
        copy_data: bool = False,
        balanced_tree: bool = True,
        boxsize: Any = None,
    ) -> None:
        data = _coordinates("data", data, module_of(data) if is_cupy_array(data) else np)
        if data.ndim != 2 or data.shape[1] == 0:
            raise ValueError(f"data has the shape {data.shape}; it must be (n, m), with m >= 1")
        if leafsize < 1:
            raise ValueError(f"leafsize is {leafsize}; it must be at least 1")
        self.data: Array = data.copy() if copy_data else data
        self.n: int = data.shape[0]
        self.m: int = data.shape[1]
        self.leafsize = int(leafsize)
        self.boxsize: Array | None = None
        self._box: tuple[float, ...] | None = None
        if boxsize is not None:
            periods = np.broadcast_to(_on_host(boxsize), (self.m,)).astype(float)
            self.boxsize, self._box = module_of(data).asarray(periods), self._checked_box(periods)
        self._built = ScaledIndex(self.data, self._box) if self.n > _MOST_DEFERRED else None

    def __repr__(self) -> str:
        box = "" if self.boxsize is None else f", boxsize={self.boxsize.tolist()}"
        device = f", device='cuda:{self.data.device.id}'" if is_cupy_array(self.data) else ""
        return f"{type(self).__name__}(n={self.n}, m={self.m}{box}{device})"

    @functools.cached_property
    def mins(self) -> Array:
        """The least value of each coordinate."""
        return self.data.min(axis=0) if self.n else module_of(self.data).zeros(self.m)

    @functools.cached_property
    def maxes(self) -> Array:
        """The greatest value of each coordinate."""
        return self.data.max(axis=0) if self.n else module_of(self.data).zeros(self.m)

    def __getattr__(self, name: str) -> NoReturn:
        message = f"{type(self).__name__!r} object has no attribute {name!r}"
        if name in ("tree", "size", "indices"):
            message += ": Plesio does not expose its nodes; use scipy.spatial.KDTree to walk a tree"
        raise AttributeError(message)

    def query(
        self,
        x: Any,
        k: Any = 1,
        eps: float = 0.0,
        p: float = 2.0,
        distance_upper_bound: float = math.inf,
        workers: int | None = 1,
    ) -> tuple[Any, Any]:
        """The distances and indices of the nearest points, padded with infinity and `n`.

        Args:
            x: [..., m]. The results are [..., k], or [...] if k is the number 1.
            k: How many neighbors, or a list of their ranks, counted from 1.
            distance_upper_bound: Only points that are nearer than this count.
        """
        most, columns = self._ranks(k)
        _check_workers(workers)
        queries, shape = self._queries(x)
        distances, indices = self._index.nearest(
            queries, most, _norm(p), float(distance_upper_bound)
        )
        indices[indices < 0] = self.n
        if columns is not None:
            distances, indices = distances[:, columns], indices[:, columns]
        if columns is not None or most > 1:
            shape = (*shape, indices.shape[1])
        if not shape:
            return distances.item(), self._single_index(indices.item())
        return distances.reshape(shape), indices.reshape(shape)

    def query_ball_point(
        self,
        x: Any,
        r: Any,
        p: float = 2.0,
        eps: float = 0.0,
        workers: int | None = 1,
        return_sorted: bool | None = None,
        return_length: bool = False,
    ) -> Any:
        """The indices within `r` of a point as a sorted list, or a NumPy array of such lists.

        Args:
            x: [..., m].
            r: One radius, or radii that broadcast to [...].
            return_length: Returns only how many there are.
        """
        _check_workers(workers)
        queries, shape = self._queries(x)
        if isinstance(r, (float, int)):
            radius = float(r)
        else:
            xp = module_of(queries)
            radius = xp.broadcast_to(xp.asarray(r, dtype=float), shape).ravel()
        if return_length:
            return self._index.count(queries, radius, _norm(p)).reshape(shape)[()]
        matches = self._index.within(queries, radius, _norm(p))
        indices = matches.indices.tolist()
        return split_rows(indices, matches.offsets).reshape(shape) if shape else indices

    def query_ball_tree(
        self, other: KDTree, r: float, p: float = 2.0, eps: float = 0.0
    ) -> list[list[int]]:
        """For each point of this tree, the sorted indices of those of `other` within `r`."""
        matches = self._index_of(other).within(self.data, float(r), _norm(p))
        return slices(matches.indices.tolist(), matches.offsets)

    def query_pairs(
        self, r: float, p: float = 2.0, eps: float = 0.0, output_type: str = "set"
    ) -> Any:
        """The pairs i < j within `r`, as a "set" of tuples or a sorted "ndarray" [pairs, 2]."""
        _check_output_type(output_type, "set", "ndarray")
        i, j = self._index.own_pairs(float(r), _norm(p))
        if output_type == "set":
            numbers = np.arange(self.n).astype(object)  # A point's pairs share one Python int.
            firsts, seconds = (numbers[_on_host(side)].tolist() for side in (i, j))
            return set(zip(firsts, seconds, strict=True))
        pairs = module_of(j).empty((len(i), 2), np.intp)
        pairs[:, 0], pairs[:, 1] = i, j
        return pairs

    def count_neighbors(
        self, other: KDTree, r: Any, p: float = 2.0, weights: Any = None, cumulative: bool = True
    ) -> Any:
        """How many pairs of a point of this tree and one of `other` are within `r`.

        Args:
            r: One radius, or a list of them.
            weights: Plesio has none.
            cumulative: If false, the radii ascend, and each counts only what the last one did not.
        """
        sides = weights if isinstance(weights, tuple) else (weights,)
        if any(side is not None for side in sides):
            raise NotImplementedError(
                "Plesio counts pairs without weights; sum them over the pairs of "
                "sparse_distance_matrix, or use scipy.spatial.KDTree"
            )
        self._require_alike(other)
        radii = _on_host(r).astype(float)
        if radii.ndim > 1:
            raise ValueError(f"r has the shape {radii.shape}; it must be one radius or a list")
        if not cumulative and radii.ndim and (radii[1:] < radii[:-1]).any():
            raise ValueError("r must not descend if cumulative is false; sort it")
        counts = self._index.count_pairs(other.data, radii.ravel(), _norm(p))
        if not cumulative:
            counts = np.diff(counts, prepend=0)
        return module_of(self.data).asarray(counts) if radii.ndim else counts.item()

    def sparse_distance_matrix(
        self, other: KDTree, max_distance: float, p: float = 2.0, output_type: str = "dok_matrix"
    ) -> Any:
        """The distances up to `max_distance` from this tree's points i to the other's points j.

        Args:
            output_type: SciPy's "dok_matrix" or "coo_matrix", a "dict" by (i, j), or an "ndarray"
                with the fields "i", "j" and "v". All of them are in host memory.
        """
        _check_output_type(output_type, "dok_matrix", "coo_matrix", "dict", "ndarray")
        index, p = self._index_of(other), _norm(p)
        offsets, indices, found, _ = index.within(self.data, float(max_distance), p)
        i, j, v = map(_on_host, (rows_of(offsets), indices, index.distances(found, p)))
        if output_type == "dict":
            return dict(zip(zip(i.tolist(), j.tolist(), strict=True), v.tolist(), strict=True))
        if output_type == "ndarray":
            entries = np.empty(len(v), _ENTRY)
            entries["i"], entries["j"], entries["v"] = i, j, v
            return entries
        from scipy.sparse import coo_matrix

        matrix = coo_matrix((v, (i, j)), shape=(self.n, other.n))
        matrix.has_canonical_format = True  # Or todok would sort the entries again.
        return matrix if output_type == "coo_matrix" else matrix.todok()

    @property
    def _index(self) -> ScaledIndex:
        if self._built is None:
            self._built = ScaledIndex(self.data, self._box)
        return self._built

    def _checked_box(self, periods: Array) -> tuple[float, ...] | None:
        if not (np.isfinite(periods) & (periods >= 0)).all():
            raise ValueError(f"boxsize is {periods}; each period must be finite, or 0 for none")
        if not periods.any():
            return None
        if self.m > MOST_TREE_DIMENSIONS:
            raise NotImplementedError(
                f"Plesio has boxsize in up to {MOST_TREE_DIMENSIONS} dimensions, not {self.m}; use "
                "scipy.spatial.KDTree"
            )
        if ((periods > 0) & ((_on_host(self.mins) < 0) | (_on_host(self.maxes) >= periods))).any():
            raise ValueError(
                "some data lie outside the periodic box; wrap them to 0 <= x < boxsize"
            )
        return tuple(period or math.inf for period in periods.tolist())

    def _queries(self, x: Any) -> tuple[Array, tuple[int, ...]]:
        """As [M, m], and their leading shape."""
        if x is self.data:
            return x, (self.n,)
        x = _coordinates("x", x, module_of(self.data))
        if (x.shape or (1,))[-1] != self.m:
            raise ValueError(f"x has the shape {x.shape}; its vectors must have {self.m} entries")
        return x.reshape(-1, self.m), x.shape[:-1]

    def _ranks(self, k: Any) -> tuple[int, Array | None]:
        """How many neighbors to find, and for a list, which of them to return."""
        if type(k) is int and k >= 1:
            return k, None
        ranks = _on_host(k)
        is_whole = ranks.dtype.kind in "iuf" and (ranks % 1 == 0).all()
        if not is_whole or ranks.ndim > 1 or ranks.size == 0 or ranks.min() < 1:
            raise ValueError(f"k must be an integer or a list of integers, from 1 on, not {k!r}")
        if ranks.ndim == 0:
            return int(ranks), None
        columns = np.minimum(ranks.astype(np.intp) - 1, self.n)  # All later ones are padding too.
        return int(columns.max()) + 1, module_of(self.data).asarray(columns)

    def _require_alike(self, other: KDTree) -> None:
        if not isinstance(other, KDTree):
            raise TypeError(
                f"other is a {type(other).__module__}.{type(other).__name__}; build it with "
                "plesio.scipy.KDTree"
            )
        if other.m != self.m:
            raise ValueError(f"the trees have {self.m} and {other.m} dimensions; they must agree")
        if module_of(other.data) is not module_of(self.data):
            raise ValueError("only one of the trees is on a GPU; build both from one kind of array")

    def _index_of(self, other: KDTree) -> ScaledIndex:
        """As in SciPy, this tree's box holds for both."""
        self._require_alike(other)
        return other._index if other._box == self._box else ScaledIndex(other.data, self._box)


class cKDTree(KDTree):
    """`KDTree` under its older name, whose `query` gives a lone index as a Python int."""

    _single_index = int

    def __init__(self, data: Any, leafsize: int = 16, *others: Any, **options: Any) -> None:
        super().__init__(data, leafsize, *others, **options)


def _on_host(values: Any) -> Array:
    return values.get() if is_cupy_array(values) else np.asarray(values)


def _coordinates(name: str, values: Any, xp: Any) -> Array:
    if xp is np and is_cupy_array(values):
        raise ValueError(f"{name} is on a GPU but the tree is not; move one of them")
    array = xp.asarray(values)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} holds complex data; give real and imaginary parts as coordinates")
    array = xp.asarray(array, dtype=float)
    if xp.count_nonzero(xp.isfinite(array)) != array.size:
        raise ValueError(f"{name} must be finite; leave out the rows with NaN or infinity")
    return array


def _norm(p: float) -> float:
    if p in (2, 1, math.inf):
        return float(p)
    if not p >= 1:
        raise ValueError(f"p is {p}; a norm needs 1 <= p <= infinity")
    raise NotImplementedError(
        f"Plesio has p = 1, 2 and infinity; for {p}, use scipy.spatial.KDTree"
    )


def _check_workers(workers: int | None) -> None:
    if workers is not None and workers != -1 and operator.index(workers) < 1:
        raise ValueError(f"workers is {workers}; it must be -1, or 1 or more")


def _check_output_type(output_type: str, *known: str) -> None:
    if output_type not in known:
        raise ValueError(f"output_type is {output_type!r}; it must be one of {known}")
