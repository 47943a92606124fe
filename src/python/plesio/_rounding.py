"""Whether float64 vectors survive being rounded to the float32 in which they are searched."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._places import Array, place_of, to_numpy
from ._search import Criteria, find_neighbors

SAMPLED_ROWS = 32
FLOAT32_ROUNDING = 2.0**-24


def tolerance(distance: float, count: int, dimensions: int) -> float:
    """How far rounding may move `count` vectors that are typically `distance` apart.

    It is 2⁻¹² of the distance between neighbors, had they filled all dimensions evenly. Rounding
    takes about 2⁻²⁴ of the distance even from centered vectors, so 2⁻²⁰ always passes.
    """
    return distance * max(2.0**-12 * float(max(count, 1) ** (-1 / dimensions)), 2.0**-20)


def check_vectors(vectors: Array, count: int, length: float = 0, distance: float = 0) -> None:
    """Raises if rounding blurs float64 vectors. It waits for a GPU.

    Args:
        count: How many things are to be told apart.
        length: What is typical in the index that they join, or 0.
        distance: Likewise, between its vectors.
    """
    rows = _sample(vectors)
    if rows.size == 0:
        return
    with np.errstate(over="ignore"):
        distances = _lengths(rows - np.roll(rows, len(rows) // 2, axis=0))
    own_length = _median(_lengths(rows))
    if len(rows) == 1 and distance > 0:
        distance = max(distance, own_length - length)  # A lone outlier is at least this far away.
    distance = max(distance, _median(distances[distances > 0]))
    # Equal vectors have only their length to lose.
    allowed = tolerance(distance or own_length, count, rows.shape[1])
    _check("vectors", rows, distance, allowed)
    if (spacing := _crowded_spacing(vectors, rows)) > 0:
        _check("vectors", rows, spacing, 0)


def check_queries(name: str, queries: Array, count: int, length: float, distance: float) -> None:
    """Raises if rounding blurs float64 queries, given what is typical of an index's vectors.

    It reads them, and waits for a GPU, only if the index lies so far from the origin that it may.
    """
    if distance == 0 or 0 in queries.shape:
        return
    # The margin keeps queries like the vectors that were accepted from being refused by chance.
    allowed = 4 * tolerance(distance, count, queries.shape[1])
    if length * FLOAT32_ROUNDING > allowed:
        _check(name, _sample(queries), distance, allowed)


def _crowded_spacing(vectors: Array, rows: Any) -> float:
    """How far neighbors are apart if rounding would reorder many of them, or else 0.

    Clusters are denser than `tolerance` assumes. So, as in the program, it is also too much if an
    eighth of `rows` have three neighbors within 1,024 times their own rounding.
    """
    if len(vectors) < 4:
        return 0
    place = place_of(vectors)
    with np.errstate(over="ignore", invalid="ignore"):
        reaches = np.nan_to_num(1024 * _lengths(rows - rows.astype(np.float32)), posinf=0)
        widest = np.argsort(np.ptp(rows, axis=0))[-3:].tolist()
    ball = Criteria("ball_query", place.upload(reaches), False, "brute_force", "first")
    near = find_neighbors(
        place, vectors[:, widest], rows[:, widest].tolist(), 16, None, None, ball
    )[1]
    others = to_numpy(vectors[near.reshape(-1)]).reshape(len(rows), 16, -1)
    spacings: list[float] = []
    for row, reach, candidates in zip(rows, reaches, others, strict=True):
        distances = np.unique(_lengths(candidates[np.isfinite(candidates).all(axis=1)] - row))
        within = distances[(distances > 0) & (distances < reach)]
        spacings += within[:1].tolist() if len(within) >= 3 else []
    return _median(spacings) if 8 * len(spacings) > len(rows) else 0


def _check(name: str, rows: Any, distance: float, allowed: float) -> None:
    with np.errstate(over="ignore"):
        rounding = _median(_lengths(rows - rows.astype(np.float32)))
    if rounding <= allowed:
        return
    length = _median(_lengths(rows))
    if rounding > length * FLOAT32_ROUNDING:
        cause, remedy = f"which cannot hold their scale of {length:.2g}", "scale them"
    else:
        cause = f"which moves them by {rounding:.2g} where vectors are about {distance:.2g} apart"
        remedy = "subtract one origin from all vectors and queries first"
    raise ValueError(
        f"the float64 values of {name} would be rounded to float32, {cause}; use plesio.knn, "
        f"which searches in float64, or {remedy}"
    )


def _sample(vectors: Array) -> Any:
    """Some of the finite rows, on the host. An odd step misses the commonest periods."""
    rows = vectors[:: len(vectors) // SAMPLED_ROWS | 1]
    rows = np.asarray(rows) if isinstance(rows, np.ndarray) else to_numpy(rows)
    return rows[np.isfinite(rows).all(axis=1)]


def _lengths(rows: Any) -> Any:
    """Unlike a sum of squares, it stays in range."""
    largest = np.abs(rows).max(axis=1)
    unit = np.where(np.isfinite(largest) & (largest > 0), largest, 1)
    return unit * np.linalg.norm(rows / unit[:, None], axis=1)


def _median(values: Any) -> float:
    """The lower one, so that of two values an outlier is not taken; 0 of none."""
    return float(np.sort(values)[(len(values) - 1) // 2]) if len(values) else 0.0
