"""What IvfFlatIndex and IvfPqIndex share."""

from __future__ import annotations

from typing import Any, TypeVar

from . import _core
from ._arguments import LARGEST_SEED, count
from ._eager import eager_methods
from ._places import Array
from ._progress import Progress, report_for
from ._rounding import check_vectors
from ._vector_index import VectorIndex, checked_vectors_on, vectors_on

Store = TypeVar("Store", _core.IvfFlatIndex, _core.IvfPqIndex)


@eager_methods
class InvertedIndex(VectorIndex[Store]):
    """It keeps vectors in lists around centroids, on the device of the vectors that train it."""

    @property
    def lists(self) -> int:
        """The number of centroids."""
        return self._store.lists

    @property
    def is_trained(self) -> bool:
        """Whether it can take vectors."""
        return self._store.is_trained

    def centroids(self) -> Array:
        """A copy of the centroids, [lists, D]."""
        place = self._home
        found = place.empty((self.lists, self.dimensions), "float32")
        self._store.copy_centroids(place.bind(), place.borrow(found))
        return found

    def add(self, vectors: Array, ids: Array | None = None, *, progress: Progress = None) -> None:
        """Takes finite vectors [N, D]. By default, ids count on from the largest so far."""
        self._add(vectors, ids, report_for(progress))

    def _train(
        self,
        vectors: Array,
        centroids: Array | None,
        iterations: tuple[int, ...],
        samples_per_centroid: int,
        seed: int,
        progress: Progress,
    ) -> None:
        store: Any = self._store
        with self._settling("vectors", vectors) as place:
            rows = checked_vectors_on(
                place, "vectors", vectors, lambda wide: check_vectors(wide, len(wide))
            )
            store.train(
                place.bind(),
                place.borrow(rows),
                place.borrow(vectors_on(place, "centroids", centroids)),
                *iterations,
                count("samples_per_centroid", samples_per_centroid),
                count("seed", seed, LARGEST_SEED),
                report_for(progress),
            )
