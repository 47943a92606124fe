"""Brute force in NumPy, in the order of operations that the library promises."""

import itertools

import numpy as np


def contract_sum(terms):
    sums = np.zeros((*terms.shape[:-1], 32), terms.dtype)
    for c in range(terms.shape[-1]):
        sums[..., c % 32] += terms[..., c]
    while sums.shape[-1] > 1:
        sums = sums[..., 0::2] + sums[..., 1::2]
    return sums[..., 0]


def distances(points, queries, norm=2):
    with np.errstate(invalid="ignore"):
        sizes = np.abs(queries[:, None] - points[None])
        return sizes.max(-1) if norm == np.inf else contract_sum(sizes**norm)


def search(
    points, queries, k, radius=np.inf, *, first=False, strict=False, exclude_self=False, norm=2
):
    table = distances(points, queries, norm)
    limits = np.broadcast_to(
        np.asarray(radius, points.dtype) ** (2 if norm == 2 else 1), len(queries)
    )
    indices = np.full((len(queries), k), -1, np.int64)
    found = np.full((len(queries), k), np.inf, points.dtype)
    for q, (row, limit) in enumerate(zip(table, limits, strict=True)):
        inside = np.flatnonzero(np.isfinite(row) & (row < limit if strict else row <= limit))
        if exclude_self:
            inside = inside[inside != q]
        kept = (inside if first else inside[np.argsort(row[inside], kind="stable")])[:k]
        indices[q, : len(kept)], found[q, : len(kept)] = kept, row[kept]
    return indices, found


def search_batch(points, queries, point_lengths, query_lengths, k, *arguments, **options):
    queries = queries.copy()
    results = []
    for cloud, asked, n, m in zip(points, queries, point_lengths, query_lengths, strict=True):
        asked[m:] = np.nan
        results.append(search(cloud[:n], asked, k, *arguments, **options))
    return tuple(map(np.stack, zip(*results, strict=True)))


def farthest(points, count, start=0):
    picks = np.full(count, -1, np.int64)
    nearest = np.full(len(points), np.inf, points.dtype)
    for step in range(min(count, len(points))):
        picks[step] = nearest.argmax() if step else start
        nearest = np.minimum(nearest, distances(points, points[picks[step], None])[0])
    return picks


def images(points, queries, cell, reach):
    """Squared distances [query, point, image], and the images' shifts in lexicographic order."""
    shifts = np.array(list(itertools.product(*(range(-n, n + 1) for n in reach))))
    steps = shifts.astype(points.dtype)[:, :, None] * cell.astype(points.dtype)
    offsets = (steps[:, 0] + steps[:, 1]) + steps[:, 2]
    displacements = (points[None] - queries[:, None])[:, :, None] + offsets
    return contract_sum(displacements * displacements), shifts


def edges(positions, cutoff, cells, periodic, offsets, half=False, strict=False, nearest=None):
    """i, j, shifts and vectors, sorted, for [S, A, A] cells and atoms less than 2 cells apart."""
    axes = cells.shape[-1]
    width = max(axes, positions.shape[1])
    padded = np.pad(positions, [(0, 0), (0, 3 - positions.shape[1])])
    limit = positions.dtype.type(cutoff) ** 2
    found = [(np.zeros(0, np.int64),) * 2 + (np.zeros((0, 3), np.int64), padded[:0])]
    for start, end, given, flags in zip(offsets, offsets[1:], cells, periodic, strict=False):
        cell = np.zeros((3, 3))
        cell[:axes, :axes] = np.where(flags[:, None], given, 0)
        inverse_heights = np.linalg.norm(np.linalg.pinv(cell), axis=0)
        reach = np.where(cell.any(axis=1), 3 + cutoff * inverse_heights, 0).astype(int)
        atoms = padded[start:end]
        squares, shifts = images(atoms, atoms, cell, reach)
        i, j, image = np.nonzero(squares < limit if strict else squares <= limit)
        order = np.where(i == j, image - len(shifts) // 2, j - i)
        i, j, image = (column[order > 0 if half else order != 0] for column in (i, j, image))
        if nearest is not None:
            ranked = np.lexsort((squares[i, j, image], i))
            kept = np.sort(ranked[np.arange(len(i)) - np.searchsorted(i, i) < nearest])
            i, j, image = i[kept], j[kept], image[kept]
        steps = shifts[image].astype(positions.dtype)[:, :, None] * cell.astype(positions.dtype)
        vectors = (atoms[j] - atoms[i]) + ((steps[:, 0] + steps[:, 1]) + steps[:, 2])
        found.append((i + start, j + start, shifts[image], vectors))
    i, j, shifts, vectors = map(np.concatenate, zip(*found, strict=True))
    return i, j, shifts[:, :width], vectors[:, :width]
