"""What the vector indexes share."""

from __future__ import annotations

import copy
import os
import pathlib
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, Literal, NamedTuple, TypeAlias, TypeVar

from . import _core
from ._arguments import (
    WIDE_INTEGERS,
    choice,
    count,
    integers,
    real,
    reals,
    require_axes,
    require_few_rows,
)
from ._eager import eager_methods
from ._places import NO_ARRAY, NUMPY, OWNER, Array, Place, dtype_of, place_named, place_of
from ._progress import Report
from ._rounding import check_queries, check_vectors
from ._sharing import attached, made_like

Path: TypeAlias = str | os.PathLike[str]
Metric: TypeAlias = Literal["squared_l2", "inner_product", "cosine"]
VectorMethod: TypeAlias = Literal["automatic", "brute_force", "gemm"]
Store = TypeVar("Store", _core.FlatIndex, _core.IvfFlatIndex, _core.IvfPqIndex)
Index = TypeVar("Index", bound="VectorIndex[Any]")


class VectorNeighbors(NamedTuple):
    """The k best of each query, best first, ties by id; then padding with id -1."""

    ids: Array
    values: Array
    """Squared distances for the metric "squared_l2", and scores for the others."""


class VectorMatches(NamedTuple):
    """The matches of query q are the entries from `offsets[q]` up to `offsets[q + 1]`."""

    offsets: Array
    ids: Array
    values: Array


def vectors_on(place: Place, name: str, values: Any, owner: str = OWNER) -> Array:
    return reals(place, name, values, "float32", owner, "[N, D]")


def checked_vectors_on(
    place: Place, name: str, values: Any, check: Callable[[Array], None], owner: str = OWNER
) -> Array:
    """The same, but `check` first sees values that would be rounded."""
    if values is not None:
        values = place.adopt(name, values, owner)
        if dtype_of(values) in ("float64", *WIDE_INTEGERS) and values.ndim == 2:
            require_few_rows(name, values)
            check(place.cast(values, "float64"))
    return vectors_on(place, name, values, owner)


def bitset_of(place: Place, allowed: Any) -> _core.Array:
    """Packs one flag for each id into 64-bit words."""
    if allowed is None:
        return NO_ARRAY
    flags = place.adopt("allowed", allowed, OWNER)
    if dtype_of(flags) != "bool":
        raise TypeError(f"the dtype of allowed is {dtype_of(flags)}; it must be bool, by id")
    require_axes("allowed", flags, "[ids]")
    bits = place.empty((len(flags) // 64 + 1, 64), "int64")
    bits[-1] = 0
    bits.reshape(-1)[: len(flags)] = flags
    ones = place.empty((64,), "int64")
    ones[:] = 1
    bits <<= ones.cumsum(0) - 1  # Uploading the numbers up to 63 would wait for the device.
    return place.borrow(bits.sum(1))


@eager_methods
class VectorIndex(Generic[Store]):
    """It lives on the device of the first vectors that it takes, and holds them as float32."""

    _store: Store
    _place: Place | None = None

    def __len__(self) -> int:
        return self._store.size

    def __copy__(self: Index) -> Index:
        """An independent index on the same device."""
        made = object.__new__(type(self))
        vars(made).update(vars(self), _store=self._store.copy(self._home.bind()))
        return made

    def __deepcopy__(self: Index, memo: dict[int, Any]) -> Index:
        made = memo[id(self)] = copy.copy(self)
        for name in vars(self).keys() - {"_store", "_place"}:
            vars(made)[name] = copy.deepcopy(vars(self)[name], memo)
        return made

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self._arguments().items())
        where = "" if self._place is None else f", {self._place.device}"
        return f"<{type(self).__name__}({arguments}) of {len(self)} vectors{where}>"

    def __getstate__(self) -> dict[str, Any]:
        """It holds an index file, which every later release can read."""
        state = {"arguments": self._arguments(), "attached": attached(self, "_store", "_place")}
        if self._place is None:
            return state
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "index")
            self.save(path)
            return state | {"file": path.read_bytes(), "device": self._place.named}

    def __setstate__(self, state: dict[str, Any]) -> None:
        made_like(self, state)
        if "file" not in state:
            return
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "index")
            path.write_bytes(state["file"])
            self._load(path, state["device"])

    def _arguments(self) -> dict[str, Any]:
        """Those that make an empty index like it."""
        raise NotImplementedError

    @property
    def dimensions(self) -> int:
        """The components of a vector."""
        return self._store.dimensions

    @property
    def metric(self) -> str:
        """How a query and a vector are compared."""
        return self._store.metric.name

    @property
    def device(self) -> str | None:
        """Such as "cpu" or "cuda:0"; None until it has taken vectors."""
        return None if self._place is None else self._place.device

    @property
    def nbytes(self) -> int:
        """The memory that it holds."""
        return self._store.bytes

    def _add(self, vectors: Array, ids: Array | None, report: Report | None = None) -> None:
        with self._settling("vectors", vectors) as place:
            rows = place.borrow(self._additions_on(place, vectors))
            names = place.borrow(integers(place, "ids", ids, OWNER))
            self._store.add(place.bind(), rows, names, report)

    def _search(
        self, queries: Array, k: int, allowed: Array | None, method: VectorMethod, *own: Any
    ) -> VectorNeighbors:
        """`own` are the arguments that only this kind of index takes."""
        store: Any = self._store
        place = self._place_for("queries", queries)
        queries = self._queries_on(place, "queries", queries)
        shape = (len(queries), count("k", k))
        found = VectorNeighbors(place.empty(shape, "int64"), place.empty(shape, "float32"))
        store.search(
            place.bind(),
            place.borrow(queries),
            *own,
            bitset_of(place, allowed),
            choice("method", method, _core.Method),
            *map(place.borrow, found),
        )
        return found

    def _range_search(
        self,
        queries: Array,
        bound: float,
        allowed: Array | None,
        method: VectorMethod,
        *probes: int,
    ) -> VectorMatches:
        store: Any = self._store
        place = self._place_for("queries", queries)
        queries = self._queries_on(place, "queries", queries)
        found: list[Array] = []

        def reserve(matches: int) -> list[_core.Array]:
            found.append(place.empty((len(queries) + 1,), "int64"))
            found.extend(place.empty((matches,), dtype) for dtype in ("int64", "float32"))
            return [place.borrow(array) for array in found]

        store.range_search(
            place.bind(),
            place.borrow(queries),
            real("bound", bound),
            *probes,
            bitset_of(place, allowed),
            choice("method", method, _core.Method),
            reserve,
        )
        return VectorMatches(*found)

    def remove(self, ids: Array) -> int:
        """Removes every vector that has one of `ids`, and returns how many there were."""
        place = self._place_for("ids", ids)
        return self._store.remove(place.bind(), place.borrow(integers(place, "ids", ids, OWNER)))

    def reconstruct(self, ids: Array) -> Array:
        """The vector that the index holds for each id. One that it lacks is an error."""
        place = self._place_for("ids", ids)
        ids = integers(place, "ids", ids, OWNER)
        found = place.empty((len(ids), self.dimensions), "float32")
        self._store.reconstruct(place.bind(), place.borrow(ids), place.borrow(found))
        return found

    def reset(self) -> None:
        """Removes all vectors, and keeps any training. Ids start from 0 again."""
        self._store.reset(self._home.bind())

    def save(self, path: Path, format: Literal["plesio", "faiss"] | None = None) -> None:
        """Replaces the file in one step, or leaves it as it was.

        Args:
            format: By default "faiss" if the name ends in .faiss, in any case, and else "plesio".
        """
        if format is None:
            extension = os.path.splitext(os.fsdecode(path))[1]
            format = "faiss" if extension.lower() == ".faiss" else "plesio"
        self._store.save(self._home.bind(), path, choice("format", format, _core.FileFormat))

    def _load(self, path: Path, device: Any) -> None:
        self._place = place_named(device)
        self._store.load(self._place.bind(), path)

    def _additions_on(self, place: Place, vectors: Any) -> Array:
        def check(wide: Array) -> None:
            store = self._store
            check_vectors(wide, len(self) + len(wide), store.typical_length, store.typical_distance)

        return checked_vectors_on(place, "vectors", vectors, check)

    def _queries_on(self, place: Place, name: str, queries: Any) -> Array:
        def check(wide: Array) -> None:
            # A score's own arithmetic rounds as much as the conversion does.
            if self.metric == "squared_l2":
                store = self._store
                check_queries(name, wide, len(self), store.typical_length, store.typical_distance)

        return checked_vectors_on(place, name, queries, check)

    @property
    def _home(self) -> Place:
        return self._place or NUMPY

    def _place_for(self, name: str, values: Any) -> Place:
        if values is None:
            raise TypeError(f"{name} is None; it must be an array")
        return place_of(values) if self._place is None else self._place.for_results(name, values)

    @contextmanager
    def _settling(self, name: str, values: Any) -> Iterator[Place]:
        """Ties the index to a device, unless it is refused its first vectors."""
        place, before = self._place_for(name, values), self._place
        self._place = before or place
        try:
            yield place
        finally:
            if self.nbytes == 0:
                self._place = before
