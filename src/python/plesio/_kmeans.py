"""k-means, which also trains the indexes with lists."""

from __future__ import annotations

from typing import NamedTuple

from . import _core
from ._arguments import LARGEST_SEED, count
from ._eager import eager
from ._places import Array, place_of
from ._progress import Progress, report_for
from ._rounding import check_vectors
from ._vector_index import checked_vectors_on, vectors_on


class Clusters(NamedTuple):
    """float32 centroids [k, D], and for each vector the int64 index of its nearest."""

    centroids: Array
    labels: Array


@eager
def kmeans(
    vectors: Array,
    k: int,
    *,
    iterations: int = 25,
    samples_per_centroid: int | None = None,
    seed: int = 0,
    start: Array | None = None,
    spherical: bool = False,
    progress: Progress = None,
) -> Clusters:
    """Groups finite vectors [N, D] around k centroids, with the same bits on every device.

    Args:
        iterations: At most; Lloyd's algorithm stops sooner if nothing changes.
        samples_per_centroid: Fits the centroids to a sample of at most this many for each. By
            default it tries 256, and takes all vectors if that sample has missed something.
        start: [k, D] centroids to start from. By default, from a parallel form of k-means++.
        spherical: Keeps centroids at unit length, and assigns by inner product.
        progress: True shows a bar. A function is called with (stage, done, total) now and then,
            and an exception from it cancels the call.
    """
    place = place_of(vectors)
    k = count("k", k)
    vectors = place.adopt("vectors", vectors, "vectors")
    vectors = checked_vectors_on(place, "vectors", vectors, lambda wide: check_vectors(wide, k))
    found: list[Array] = []

    def reserve(clusters: int) -> list[_core.Array]:
        found.append(place.empty((clusters, vectors.shape[1]), "float32"))
        found.append(place.empty((len(vectors),), "int32"))
        return [place.borrow(array) for array in found]

    _core.kmeans(
        place.bind(),
        place.borrow(vectors),
        k,
        count("iterations", iterations),
        0 if samples_per_centroid is None else count("samples_per_centroid", samples_per_centroid),
        count("seed", seed, LARGEST_SEED),
        place.borrow(vectors_on(place, "start", start, "vectors")),
        bool(spherical),
        reserve,
        report_for(progress),
    )
    return Clusters(found[0], place.cast(found[1], "int64"))
