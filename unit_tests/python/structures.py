"""Random batches of structures, and the comparison of their edges."""

from typing import NamedTuple

import numpy as np
import reference
import torch


class Batch(NamedTuple):
    positions: np.ndarray
    cells: np.ndarray
    periodic: np.ndarray
    offsets: np.ndarray

    @property
    def batch(self):
        return np.repeat(np.arange(len(self.cells)), np.diff(self.offsets))

    def on(self, device):
        return [torch.tensor(array, device=device) for array in self]

    def edges(self, cutoff, **options):
        return reference.edges(self.positions, cutoff, *self[1:], **options)

    def sharing(self, cell=None, flags=None):
        cells = self.cells if cell is None else np.broadcast_to(cell, self.cells.shape)
        periodic = self.periodic if flags is None else np.broadcast_to(flags, self.periodic.shape)
        return self._replace(cells=cells.astype(self.cells.dtype), periodic=periodic.astype(bool))


def random_batch(rng, sizes=(5, 0, 1, 7), dtype="float64", dimensions=3, axes=3):
    """Cells are about 3 wide. The last is periodic on all the axes that the atoms have."""
    shape = len(sizes), axes, axes
    cells = np.eye(axes) * rng.uniform(2.5, 3.5, shape) + rng.uniform(-0.4, 0.4, shape)
    periodic = rng.random(shape[:2]) < 0.7
    periodic[-1] = True
    periodic[:, dimensions:], cells[:, :dimensions, dimensions:] = False, 0
    positions = rng.uniform(-0.5, 3.5, (sum(sizes), dimensions))
    return Batch(positions.astype(dtype), cells.astype(dtype), periodic, np.cumsum([0, *sizes]))


def assert_pairs(found, expected):
    """Compares i, j, shifts and any vectors, bit for bit, in any order within a row."""
    columns = [column.detach().cpu().numpy() for column in found]
    i, j, shifts = columns[:3]
    assert (np.diff(i) >= 0).all()
    order = np.lexsort((*shifts.T[::-1], j, i))
    for ours, theirs in zip(columns, expected, strict=False):
        np.testing.assert_array_equal(ours[order], theirs, strict=True)


def assert_edges(found, expected, cutoff, capacity=None):
    i, j, shifts, vectors, mask, count = found
    real = len(expected[0])
    size = real if capacity is None else capacity
    assert (count.shape, count.dtype, count.item()) == ((), torch.int64, real)
    assert mask.dtype == torch.bool and mask.tolist() == [True] * real + [False] * (size - real)
    assert_pairs([column[:real] for column in (i, j, shifts, vectors)], expected)
    assert all(len(column) == size and not column[real:].any() for column in (i, j, shifts))
    lengths = vectors[real:].norm(dim=1)
    assert len(vectors) == size and (lengths > cutoff).all() and lengths.isfinite().all()
