"""Checks on arguments whose types Python sees first. The library checks their values."""

from __future__ import annotations

import math
import operator
from enum import Enum
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from . import _core
from ._kinds import is_tensor, require_plain
from ._places import Array, Place, dtype_of, to_numpy
from ._tracing import require_untraced

Method: TypeAlias = Literal["automatic", "brute_force", "tree", "gemm"]

MOST_ROWS = 2**31 - 1
LARGEST_SEED = 2**64 - 1
REALS = ("float32", "float64", "float16", "bfloat16")
WIDE_INTEGERS = ("int16", "uint16", "int32", "uint32", "int64", "uint64")
INTEGERS = ("int8", "uint8", *WIDE_INTEGERS)

EnumType = TypeVar("EnumType", bound=Enum)


def choice(name: str, value: str, options: type[EnumType]) -> EnumType:
    try:
        return options[value]
    except (KeyError, TypeError):
        names = ", ".join(map(repr, options.__members__))
        raise ValueError(f"{name} is {value!r}; it must be one of {names}") from None


def count(name: str, value: Any, most: int = MOST_ROWS, least: int = 0) -> int:
    if type(value) is int:
        number = value
    elif hasattr(value, "__index__") and not isinstance(value, bool):
        _require_readable(name, value)
        number = operator.index(value)
    else:
        raise TypeError(f"{name} is {value!r}; it must be an integer")
    if not least <= number <= most:
        raise ValueError(f"{name} is {number}; it must be from {least} to {most}")
    return number


def real(name: str, value: Any) -> float:
    # torch.compile cannot trace hasattr on a number that varies.
    if not isinstance(value, (float, int)):
        if not hasattr(value, "__float__"):
            raise TypeError(f"{name} is {value!r}; it must be a number")
        _require_readable(name, value)
    return float(value)


def _require_readable(name: str, number: Any) -> None:
    require_plain(name, number)
    if is_tensor(number):
        require_untraced(f"the tensor {name}", "pass a Python number")


def precision(**arrays: Array) -> str:
    """The type in which these arrays are searched. Only bytes have exact squares in float32."""
    widest = "float32"
    for name, array in arrays.items():
        dtype = dtype_of(array)
        if dtype not in REALS and dtype not in INTEGERS:
            raise TypeError(
                f"the dtype of {name} is {dtype}; it must be an integer type, or one of "
                f"{', '.join(REALS)}"
            )
        if dtype == "float64" or dtype in WIDE_INTEGERS:
            widest = "float64"
    return widest


def require_axes(name: str, array: Array, *layouts: str) -> None:
    """Each layout is written as "[N, D]"."""
    if all(array.ndim != layout.count(",") + 1 for layout in layouts):
        wanted = " or ".join(layouts)
        raise ValueError(f"the shape of {name} is {tuple(array.shape)}; it must be {wanted}")


def require_few_rows(name: str, array: Array) -> None:
    """The library would refuse too, but only after a converted copy or the results took memory."""
    if math.prod(array.shape[:-1]) > MOST_ROWS:
        raise _core.Error(
            f"the shape of {name} is {tuple(array.shape)}; there may be at most {MOST_ROWS} rows"
        )


def reals(place: Place, name: str, values: Any, dtype: str, owner: str, *layouts: str) -> Array:
    """Real numbers as `dtype`; None for None."""
    if values is None:
        return None
    array = place.adopt(name, values, owner)
    precision(**{name: array})
    require_axes(name, array, *layouts)
    require_few_rows(name, array)
    return place.cast(array, dtype)


def integers(place: Place, name: str, values: Any, owner: str, layout: str = "[N]") -> Array:
    """Integers of 32 or 64 bits; None for None."""
    if values is None:
        return None
    array = place.adopt(name, values, owner)
    dtype = dtype_of(array)
    if not dtype.startswith(("int", "uint")) and 0 not in array.shape:
        raise TypeError(f"the dtype of {name} is {dtype}; it must hold integers")
    require_axes(name, array, layout)
    signed = place.cast(array, "int32" if dtype == "int32" else "int64")
    if dtype == "uint64" and (signed < 0).any():
        raise ValueError(
            f"{name} holds {int(signed.min()) + 2**64}, which int64 cannot; keep it below 2**63, "
            "or view the array as int64 to use the same bits as negative numbers"
        )
    return signed


def cell_array(cell: Any) -> Any:
    """A copy on the host, in float64."""
    given = to_numpy(cell, "cell")
    if given.dtype.kind not in "fiu":
        raise TypeError(f"the dtype of the cell is {given.dtype}; it must hold real numbers")
    return given.astype(float, copy=False)


def box_lengths(box: Any) -> tuple[float, ...]:
    given = to_numpy(box, "box")
    if given.dtype.kind not in "fiu" or given.ndim != 1 or given.size == 0:
        raise ValueError(f"box is {box!r}; it must be [D] lengths, one for each coordinate")
    return tuple(given.astype(float).tolist())


def flag_array(periodic: Any) -> Any:
    """A copy on the host, as booleans."""
    flags = to_numpy(periodic, "periodic")
    kind = flags.dtype.kind
    if kind != "b" and flags.size and (kind not in "iu" or (flags >> 1).any()):
        raise TypeError(f"periodic is {periodic!r}; it must hold booleans, one for each axis")
    return flags.astype(bool, copy=False)


def cell_axes(shape: tuple[int, ...], structures: int) -> int:
    """How many vectors each cell has, in an array of this shape."""
    axes = shape[-1] if shape else 0
    shared = [(axes, axes), (axes,), (1, axes, axes)]
    if 1 <= axes <= 3 and shape in [*shared, (structures, axes, axes), (structures * axes, axes)]:
        return axes
    raise ValueError(
        f"the shape of the cell is {tuple(shape)}; it must be [3] lengths or [3, 3] vectors as "
        f"rows, or [S, 3, 3] for S structures; here S is {structures}"
    )


def require_flag_shape(shape: tuple[int, ...], axes: int, structures: int) -> None:
    if shape not in [(), (axes,), (1, axes), (structures, axes), (structures * axes,)]:
        raise ValueError(
            f"the shape of periodic is {tuple(shape)}; give one flag, one for each of the {axes} "
            f"cell vectors, or [S, {axes}] for S structures; here S is {structures}"
        )


def is_ambiguous(shape: tuple[int, ...], axes: int, structures: int) -> bool:
    """Whether flags could be one for each structure. It matters only if they differ."""
    return axes == structures > 1 and shape == (axes,)


def ambiguous_flags(axes: int) -> ValueError:
    return ValueError(
        f"the shape of periodic is ({axes},), which could be a flag for each of the {axes} cell "
        f"vectors or for each of the {axes} structures; give [1, {axes}] flags that all structures "
        f"share, or [{axes}, {axes}] with a row for each"
    )


def require_open(periodic: Any) -> None:
    """For flags that came without a cell."""
    if periodic is not None and to_numpy(periodic, "periodic").any():
        raise ValueError("periodic axes need a cell")


def cells(cell: Any, periodic: Any, structures: int = 1) -> list[_core.Cell]:
    """One cell for each structure. A single cell, or a single row of flags, serves them all."""
    if cell is None:
        require_open(periodic)
        return [_core.Cell()] * structures

    given = cell_array(cell)
    if given.shape == (3, 3) and periodic is None:  # The commonest case, without what follows.
        return [_core.Cell(given.tolist(), (True, True, True))] * structures
    axes = cell_axes(given.shape, structures)
    flags = flag_array(True if periodic is None else periodic)
    require_flag_shape(flags.shape, axes, structures)
    if is_ambiguous(flags.shape, axes, structures) and flags.any() != flags.all():
        raise ambiguous_flags(axes)

    vectors = np.diag(given) if given.ndim == 1 else given
    all_vectors = np.zeros((structures, 3, 3))
    all_vectors[:, :axes, :axes] = vectors.reshape(-1, axes, axes)
    all_flags = np.zeros((structures, 3), bool)
    all_flags[:, :axes] = flags.reshape(-1, axes) if flags.ndim else flags
    return list(map(_core.Cell, all_vectors.tolist(), all_flags.tolist()))
