"""Memory for large results that a loop asks for again and again."""

from __future__ import annotations

import math
import weakref
from typing import Any

import numpy as np

from ._places import Array

LEAST_BYTES = 1 << 16


class Recycler:
    """Makes one NumPy result of each call, in the memory of an earlier one that is gone.

    The kernel takes longer to hand out fresh pages than Plesio takes to fill them. It keeps two
    blocks, since a loop's variable holds the last result while the next is made.
    """

    def __init__(self) -> None:
        self._blocks: list[tuple[Array, weakref.ref[Any]]] = []

    @property
    def idle_bytes(self) -> int:
        return sum(block.size for block, user in self._blocks if user() is None)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        values = math.prod(shape)
        size = values * np.dtype(dtype).itemsize
        idle = [block for block, user in self._blocks if user() is None]
        self._blocks = [entry for entry in self._blocks if entry[1]() is not None][-1:]
        if size < LEAST_BYTES:
            return np.empty(shape, dtype)
        fitting = [block for block in idle if size <= block.size <= size + size // 8]
        block = fitting[0] if fitting else np.empty(size + size // 32, np.uint8)
        # Every view of this array refers to it, and not to the block behind the buffer.
        user = np.frombuffer(block.data, dtype, values)
        self._blocks.append((block, weakref.ref(user)))
        return user.reshape(shape)
