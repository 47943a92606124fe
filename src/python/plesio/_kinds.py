"""The kinds of array. Some mean more than their numbers, which are all that Plesio would see."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from ._tracing import require_eager

# These run under torch.compile, which may fail to read sys.modules while it imports its own parts.


def is_tensor(value: object) -> bool:
    kind = type(value)
    if not (hasattr(kind, "is_leaf") and hasattr(kind, "__torch_function__")):
        return False
    import torch

    return isinstance(value, torch.Tensor)


def is_cupy_array(value: object) -> bool:
    cupy = sys.modules.get("cupy") if hasattr(type(value), "get") else None
    return cupy is not None and isinstance(value, cupy.ndarray)


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_tensor(value) or is_cupy_array(value)


def require_plain(name: str, values: Any) -> None:
    """Refuses masks, units and sparse or ragged layouts, at any depth of a list."""
    if is_tensor(values):
        _require_dense(name, values)
    elif isinstance(values, (list, tuple)):
        for item in values:
            if not isinstance(item, (float, int)):
                _require_plain_item(name, item)
    elif type(values) is not np.ndarray:
        _require_bare(name, values)


def plain_array(name: str, values: Any) -> Any:
    """A NumPy array from a list, or from anything else that NumPy can read."""
    require_plain(name, values)
    array = np.asanyarray(values)
    require_plain(name, array)  # A variable in a file shows its mask only now.
    return np.asarray(array)


def _require_plain_item(name: str, item: Any) -> None:
    require_plain(name, item)
    if is_tensor(item):
        remedy = "join the list into one tensor with torch.stack"
        if item.requires_grad and sys.modules["torch"].is_grad_enabled():
            raise TypeError(f"{name} lists tensors whose gradients would be lost; {remedy}")
        require_eager(f"a tensor in the list {name}", item, remedy)


def _require_dense(name: str, tensor: Any) -> None:
    import torch

    if tensor.is_nested:
        raise TypeError(f"{name} is a nested tensor; pad it to one shape, and give the lengths")
    if tensor.layout != torch.strided:
        raise TypeError(f"{name} has the layout {tensor.layout}; pass {name}.to_dense()")
    if isinstance(tensor, torch.masked.MaskedTensor):
        raise _masked(name)


def _require_bare(name: str, values: Any) -> None:
    # Astropy's masked arrays are none of NumPy's, and have the same attribute.
    if isinstance(values, np.ndarray) and np.any(getattr(values, "mask", False)):
        raise _masked(name)
    if any(hasattr(type(values), method) for method in ("todense", "toarray")):
        raise TypeError(f"{name} is a sparse array; make it dense first")
    for attribute in ("unit", "units"):
        unit = getattr(values, attribute, None)
        if type(unit).__name__.endswith("Unit"):  # As in Astropy, Pint, unyt and OpenMM.
            raise TypeError(
                f"{name} has the unit {unit}, which Plesio would ignore; convert all arguments to "
                "one unit, and pass their bare numbers"
            )


def _masked(name: str) -> TypeError:
    return TypeError(
        f"{name} has masked entries, whose hidden values Plesio would use; leave them out, or fill "
        "them in. A point search skips points that are filled with NaN"
    )
