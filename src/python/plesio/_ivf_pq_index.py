"""Approximate search among millions of vectors, which it keeps as short codes."""

from __future__ import annotations

from typing import Any, Literal

from . import _core
from ._arguments import choice, count, real
from ._eager import eager_methods
from ._inverted_index import InvertedIndex
from ._places import Array
from ._progress import Progress
from ._vector_index import Path, VectorMethod, VectorNeighbors, bitset_of


@eager_methods
class IvfPqIndex(InvertedIndex[_core.IvfPqIndex]):
    """Keeps vectors as short codes, in lists around centroids: `train`, `add`, then `search`.

    The index lives on the device of the vectors that train it. Vectors and queries are rounded to
    float32; float64 values that this would blur are refused. The same calls give the same bits on
    every device.

    Args:
        dimensions: The components of a vector.
        lists: The number of centroids.
        subquantizers: The parts of a code. It must divide `dimensions`.
        bits: For each part, from 4 to 8.
        metric: "squared_l2" finds the smallest distances, "inner_product" the largest scores.
    """

    def __init__(
        self,
        dimensions: int,
        lists: int,
        subquantizers: int,
        *,
        bits: int = 8,
        metric: Literal["squared_l2", "inner_product"] = "squared_l2",
    ) -> None:
        self._store = _core.IvfPqIndex(
            count("dimensions", dimensions),
            count("lists", lists),
            count("subquantizers", subquantizers),
            count("bits", bits),
            choice("metric", metric, _core.Metric),
        )

    @staticmethod
    def load(path: Path, device: Any = "cpu") -> IvfPqIndex:
        """Reads a file in Plesio's or Faiss's format onto a device, such as "cuda:0"."""
        index = IvfPqIndex(1, 1, 1)
        index._load(path, device)
        return index

    def _arguments(self) -> dict[str, Any]:
        names = ("dimensions", "lists", "subquantizers", "bits", "metric")
        return {name: getattr(self, name) for name in names}

    @property
    def subquantizers(self) -> int:
        """The parts of a code."""
        return self._store.subquantizers

    @property
    def bits(self) -> int:
        """The bits of each part of a code."""
        return self._store.bits

    def train(
        self,
        vectors: Array,
        *,
        centroids: Array | None = None,
        centroid_iterations: int = 10,
        codebook_iterations: int = 25,
        samples_per_centroid: int = 256,
        seed: int = 0,
        progress: Progress = None,
    ) -> None:
        """Learns centroids and codebooks from vectors like those to come, and adds none of them.

        Args:
            centroids: [lists, D], to use as they are. By default, they come from `kmeans`.
            samples_per_centroid: It samples at most this many for each centroid or codeword.
            progress: As for `kmeans`.
        """
        iterations = (
            count("centroid_iterations", centroid_iterations),
            count("codebook_iterations", codebook_iterations),
        )
        self._train(vectors, centroids, iterations, samples_per_centroid, seed, progress)

    def search(
        self,
        queries: Array,
        k: int,
        probes: int,
        *,
        allowed: Array | None = None,
        rerank: Array | None = None,
        candidates: int | None = None,
        method: VectorMethod = "automatic",
    ) -> VectorNeighbors:
        """Finds the k best codes in the `probes` best lists of each of the queries [M, D].

        Args:
            allowed: A flag for each id. Ids past its end are not allowed.
            rerank: The original vectors, by id. The best `candidates`, by default 4 k, are then
                measured exactly.
            method: Every method returns the same bits.
        """
        place = self._place_for("queries", queries)
        reranked = place.borrow(self._queries_on(place, "rerank", rerank))
        own = count("probes", probes), reranked, _candidate_count(candidates)
        return self._search(queries, k, allowed, method, *own)

    def probes_for(
        self,
        sample_queries: Array,
        k: int,
        recall: float,
        vectors: Array | None = None,
        *,
        allowed: Array | None = None,
        rerank: Array | None = None,
        candidates: int | None = None,
    ) -> int | None:
        """The least probes with which `search` finds the share `recall` of the exact k best.

        It is None if the codes are too coarse for that. The keywords are those of `search`.

        Args:
            vectors: The original vectors, by id, for the exact search. By default, `rerank`.
        """
        place = self._place_for("sample_queries", sample_queries)
        reranked = self._queries_on(place, "rerank", rerank)
        originals = reranked if vectors is None else self._queries_on(place, "vectors", vectors)
        return self._store.probes_for(
            place.bind(),
            place.borrow(self._queries_on(place, "sample_queries", sample_queries)),
            count("k", k),
            real("recall", recall),
            place.borrow(originals),
            place.borrow(reranked),
            _candidate_count(candidates),
            bitset_of(place, allowed),
        )


def _candidate_count(candidates: int | None) -> int:
    return 0 if candidates is None else count("candidates", candidates)
