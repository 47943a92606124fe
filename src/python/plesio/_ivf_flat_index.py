"""Search among millions of whole vectors, at the recall that you ask for."""

from __future__ import annotations

from typing import Any, Literal

from . import _core
from ._arguments import choice, count, real
from ._eager import eager_methods
from ._inverted_index import InvertedIndex
from ._places import Array
from ._progress import Progress
from ._vector_index import (
    Metric,
    Path,
    VectorMatches,
    VectorMethod,
    VectorNeighbors,
    bitset_of,
)


@eager_methods
class IvfFlatIndex(InvertedIndex[_core.IvfFlatIndex]):
    """Keeps whole vectors in lists around centroids: `train`, `add`, then `search`.

    Within the lists that a query probes the answer is exact, so with all of them it is that of a
    `FlatIndex`, whose other rules hold too. The same calls give the same bits on every device.

    Args:
        dimensions: The components of a vector.
        lists: The number of centroids. Try the square root of the number of vectors.
        metric, storage: As for `FlatIndex`.
    """

    def __init__(
        self,
        dimensions: int,
        lists: int,
        *,
        metric: Metric = "squared_l2",
        storage: Literal["float32", "float16"] = "float32",
    ) -> None:
        self._store = _core.IvfFlatIndex(
            count("dimensions", dimensions),
            count("lists", lists),
            choice("metric", metric, _core.Metric),
            choice("storage", storage, _core.Storage),
        )

    @staticmethod
    def load(path: Path, device: Any = "cpu") -> IvfFlatIndex:
        """Reads a file in Plesio's or Faiss's format onto a device, such as "cuda:0"."""
        index = IvfFlatIndex(1, 1)
        index._load(path, device)
        return index

    def _arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("dimensions", "lists", "metric", "storage")}

    @property
    def storage(self) -> str:
        """The precision in which it keeps vectors."""
        return self._store.storage.name

    def train(
        self,
        vectors: Array,
        *,
        centroids: Array | None = None,
        centroid_iterations: int = 10,
        samples_per_centroid: int = 256,
        seed: int = 0,
        progress: Progress = None,
    ) -> None:
        """Learns centroids from vectors like those to come, and adds none of them.

        Args:
            centroids: [lists, D], to use instead. By default, they come from `kmeans`.
            samples_per_centroid: It samples at most this many for each.
            progress: As for `kmeans`.
        """
        iterations = (count("centroid_iterations", centroid_iterations),)
        self._train(vectors, centroids, iterations, samples_per_centroid, seed, progress)

    def search(
        self,
        queries: Array,
        k: int,
        probes: int,
        *,
        allowed: Array | None = None,
        method: VectorMethod = "automatic",
    ) -> VectorNeighbors:
        """Finds the k best vectors in the `probes` best lists of each of the queries [M, D].

        Args:
            allowed: A flag for each id. Ids past its end are not allowed.
            method: Every method returns the same bits.
        """
        return self._search(queries, k, allowed, method, count("probes", probes))

    def range_search(
        self,
        queries: Array,
        bound: float,
        probes: int,
        *,
        allowed: Array | None = None,
        method: VectorMethod = "automatic",
    ) -> VectorMatches:
        """Finds every vector of those lists with d² <= bound², or with score >= bound."""
        return self._range_search(queries, bound, allowed, method, count("probes", probes))

    def probes_for(
        self, sample_queries: Array, k: int, recall: float, *, allowed: Array | None = None
    ) -> int:
        """The least probes with which `search` finds the share `recall` of the exact k best."""
        place = self._place_for("sample_queries", sample_queries)
        return self._store.probes_for(
            place.bind(),
            place.borrow(self._queries_on(place, "sample_queries", sample_queries)),
            count("k", k),
            real("recall", recall),
            bitset_of(place, allowed),
        )
