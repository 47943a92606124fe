"""Exact search among vectors of any dimension."""

from __future__ import annotations

from typing import Any, Literal

from . import _core
from ._arguments import choice, count
from ._eager import eager_methods
from ._places import Array
from ._vector_index import (
    Metric,
    Path,
    VectorIndex,
    VectorMatches,
    VectorMethod,
    VectorNeighbors,
)


@eager_methods
class FlatIndex(VectorIndex[_core.FlatIndex]):
    """Exact search, with the same bits on every device.

    The index lives on the device of the first vectors that it takes. Vectors and queries are
    rounded to float32; float64 values that this would blur are refused.

    Args:
        dimensions: The components of a vector.
        metric: "squared_l2" finds the smallest distances, and the others the largest scores.
        storage: With "float16" it is exact for the rounded vectors that it keeps.
    """

    def __init__(
        self,
        dimensions: int,
        *,
        metric: Metric = "squared_l2",
        storage: Literal["float32", "float16"] = "float32",
    ) -> None:
        self._store = _core.FlatIndex(
            count("dimensions", dimensions),
            choice("metric", metric, _core.Metric),
            choice("storage", storage, _core.Storage),
        )

    @staticmethod
    def load(path: Path, device: Any = "cpu") -> FlatIndex:
        """Reads a file in Plesio's or Faiss's format onto a device, such as "cuda:0"."""
        index = FlatIndex(1)
        index._load(path, device)
        return index

    def _arguments(self) -> dict[str, Any]:
        return {"dimensions": self.dimensions, "metric": self.metric, "storage": self.storage}

    def add(self, vectors: Array, ids: Array | None = None) -> None:
        """Copies finite vectors [N, D] in. By default, ids count on from the largest so far."""
        self._add(vectors, ids)

    @property
    def storage(self) -> str:
        """The precision in which it keeps vectors."""
        return self._store.storage.name

    def search(
        self,
        queries: Array,
        k: int,
        *,
        allowed: Array | None = None,
        method: VectorMethod = "automatic",
    ) -> VectorNeighbors:
        """Finds the k best vectors for each of the queries [M, D].

        Args:
            allowed: A flag for each id. Ids past its end are not allowed.
            method: Every method returns the same bits.
        """
        return self._search(queries, k, allowed, method)

    def range_search(
        self,
        queries: Array,
        bound: float,
        *,
        allowed: Array | None = None,
        method: VectorMethod = "automatic",
    ) -> VectorMatches:
        """Finds every vector with d² <= bound², or with score >= bound. It waits for the device."""
        return self._range_search(queries, bound, allowed, method)
