"""The product of a matrix and a vector."""

from __future__ import annotations

from typing import Any

from . import _core
from ._arguments import REALS, precision, real
from ._eager import eager, tracked
from ._kinds import is_tensor
from ._places import Array, Place, dtype_of, place_of
from ._tracing import require_eager


def gemv(
    a: Array, x: Array, y: Array | None = None, *, alpha: float = 1.0, beta: float = 1.0
) -> Array:
    """Returns `alpha * a @ x + beta * y` as a new array, differentiable with tensors.

    Args:
        a: [M, N], with any strides. Half precision is summed in float32, and returned as it came.
        x: [N].
        y: [M], if anything is to be added.
    """
    alpha, beta = _factor("alpha", alpha), _factor("beta", beta)
    if is_tensor(a):
        from .torch import _operators

        return _operators.multiply(a, x, y, alpha, beta)
    return _multiply_arrays(a, x, y, alpha, beta)


def _factor(name: str, value: Any) -> float:
    if is_tensor(value):
        remedy = "pass a Python number, and multiply x or y by the tensor"
        if tracked([value]):
            raise TypeError(f"{name} is a tensor whose gradient would be lost; {remedy}")
        require_eager(f"the tensor {name}", value, remedy)
    return real(name, value)


@eager
def _multiply_arrays(a: Any, *arguments: Any) -> Array:
    return multiply(place_of(a), a, *arguments)


def product_dtype(a: Array, x: Array, y: Array | None) -> str:
    """Checks all that shapes and types can tell."""
    arrays = {"a": a, "x": x} if y is None else {"a": a, "x": x, "y": y}
    widest = precision(**arrays)
    if a.ndim != 2 or x.shape != a.shape[1:] or (y is not None and y.shape != a.shape[:1]):
        shapes = ", ".join(f"{name} {tuple(array.shape)}" for name, array in arrays.items())
        raise ValueError(f"the shapes are {shapes}; they must be a [M, N], x [N] and y [M]")
    is_uniform = all(array.dtype == a.dtype for array in arrays.values())
    return dtype_of(a) if is_uniform and dtype_of(a) in REALS else widest


def multiply(place: Place, a: Any, x: Any, y: Any, alpha: float, beta: float) -> Array:
    a, x = place.adopt("a", a, "a"), place.adopt("x", x, "a")
    y = None if y is None else place.adopt("y", y, "a")
    dtype = product_dtype(a, x, y)
    computed = "float32" if dtype == "bfloat16" else dtype
    result = place.empty((len(a),), computed)
    if y is not None:
        result[...] = y
    _core.gemv(
        place.bind(),
        alpha,
        place.borrow(place.cast(a, computed)),
        place.borrow(place.cast(x, computed)),
        0.0 if y is None else beta,
        place.borrow(result),
    )
    return place.cast(result, dtype)
