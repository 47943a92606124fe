"""Arrays of JAX and other libraries that speak DLPack.

Plesio must write its results somewhere, and such arrays may be immutable. So a call runs on views
of them in NumPy, or on a GPU in CuPy or PyTorch, and its results go back the same way.
"""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any

import numpy as np

from ._kinds import is_array

_ON_HOST = (1, 3)  # DLPack's codes for memory that a CPU reads,
_ON_CUDA = (2, 13)  # and that a GPU does.
_USUAL = (np.ndarray, int, float, str, type(None))


def is_foreign(value: object) -> bool:
    if isinstance(value, _USUAL):
        return False
    return hasattr(value, "__dlpack_device__") and not is_array(value)


def view_of(array: Any) -> Any:
    """The same memory, as an array that Plesio knows."""
    kind = int(array.__dlpack_device__()[0])
    if kind in _ON_HOST:
        # NumPy takes no bfloat16 through DLPack.
        return np.asarray(array) if hasattr(array, "__array__") else np.from_dlpack(array)
    name = f"{type(array).__module__.partition('.')[0]}'s array"
    if kind not in _ON_CUDA:
        raise ValueError(f"{name} is on neither the CPU nor an NVIDIA GPU; move it to one")
    for module in ("cupy", "torch"):
        if importlib.util.find_spec(module) is not None:
            return importlib.import_module(module).from_dlpack(array)
    raise ValueError(f"{name} is on a GPU, where results need CuPy or PyTorch; install either")


def holds_foreign(values: tuple[Any, ...]) -> bool:
    """Among these, or among the fields of a named tuple such as `squared(radii)`."""
    for value in values:
        is_named = isinstance(value, tuple) and hasattr(value, "_fields")
        if holds_foreign(value) if is_named else is_foreign(value):
            return True
    return False


class Visit:
    """One call that is given foreign arrays."""

    def __init__(self) -> None:
        self._views: dict[int, Any] = {}  # An array that is given twice stays one array.
        self.namespace: Any = None

    def enter(self, value: Any) -> Any:
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return type(value)(*map(self.enter, value))
        if not is_foreign(value):
            return value
        if self.namespace is None and hasattr(value, "__array_namespace__"):
            self.namespace = value.__array_namespace__()
        if id(value) not in self._views:
            self._views[id(value)] = view_of(value)
        return self._views[id(value)]


def exported(result: Any, namespace: Any) -> Any:
    """The arrays of a result, as those of a library that follows the array API standard."""
    if isinstance(result, tuple) and hasattr(result, "_fields"):
        return type(result)(*(exported(field, namespace) for field in result))
    return namespace.from_dlpack(result) if is_array(result) else result
