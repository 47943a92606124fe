"""Arrays of JAX and other libraries that speak DLPack.

Plesio must write its results somewhere, and such arrays may be immutable. So a call runs on views
of them in NumPy, or on a GPU in CuPy or PyTorch, and its results go back the same way.
"""

from __future__ import annotations

import importlib
import importlib.util
import sys
from typing import Any

import numpy as np

from ._kinds import is_array, is_cupy_array, is_tensor

_ON_HOST = (1, 3)  # DLPack's codes for memory that a CPU reads,
_ON_CUDA = (2, 13)  # and that a GPU does.
_USUAL = (np.ndarray, int, float, str, type(None))


def is_foreign(value: object) -> bool:
    if isinstance(value, _USUAL):
        return False
    return hasattr(value, "__dlpack_device__") and not is_array(value)


def _is_named(value: Any) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_fields")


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
        if isinstance(value, _USUAL):
            continue
        if holds_foreign(value) if _is_named(value) else is_foreign(value):
            return True
    return False


def on_views(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Calls a function with a view in place of each foreign array."""
    views: dict[int, Any] = {}  # An array that is given twice stays one array.

    def enter(value: Any) -> Any:
        if _is_named(value):
            return type(value)(*map(enter, value))
        if not is_foreign(value):
            return value
        if id(value) not in views:
            views[id(value)] = view_of(value)
        return views[id(value)]

    try:
        return function(*map(enter, arguments), **{k: enter(v) for k, v in keywords.items()})
    finally:  # Their library knows nothing of this stream, and may reuse them once they are let go.
        for view in views.values():
            if is_tensor(view):
                sys.modules["torch"].cuda.current_stream(view.device).synchronize()
            elif is_cupy_array(view):
                sys.modules["cupy"].cuda.get_current_stream(view.device.id).synchronize()


def first_cloud(values: tuple[Any, ...]) -> Any:
    """The argument that decides the kind of the results, or None."""
    return next((v for v in values if isinstance(v, list) or getattr(v, "ndim", 0) >= 2), None)


def namespace_of(array: Any) -> str | None:
    """The module of a foreign array's library, if that follows the array API standard."""
    if not is_foreign(array) or not hasattr(array, "__array_namespace__"):
        return None
    return str(array.__array_namespace__().__name__)


def exported(result: Any, namespace: str) -> Any:
    """The arrays of a result, as that library's."""
    if _is_named(result):
        return type(result)(*(exported(field, namespace) for field in result))
    if isinstance(result, list):
        return [exported(field, namespace) for field in result]
    if not is_array(result):
        return result
    module = importlib.import_module(namespace)
    if isinstance(result, np.ndarray) and result.dtype.name == "bfloat16":
        return module.asarray(result)
    converted = module.from_dlpack(result)
    is_narrowed = str(result.dtype).endswith("int64") and str(converted.dtype).endswith("int32")
    if is_narrowed and ((result >= 2**31) | (result < -(2**31))).any():
        raise ValueError(
            f"the result has integers of 64 bits, which {namespace} would cut to 32; in JAX, set "
            "jax_enable_x64"
        )
    return converted
