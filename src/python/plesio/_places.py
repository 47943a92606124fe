"""Where arrays live: a framework and a device. All that differs between frameworks is here."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import sys
from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._foreign import is_foreign, view_of
from ._kinds import is_array, is_cupy_array, is_tensor, plain_array, require_plain
from ._tracing import require_eager

Array: TypeAlias = Any
"""A NumPy array, a PyTorch tensor or a CuPy array."""

HOST = -1
OWNER = "the index"  # In messages about the device of an argument.
NO_ARRAY = _core.Array()


def dtype_of(array: Array) -> str:
    """The name that all frameworks share, such as "float32"."""
    dtype = array.dtype
    return _name_of(dtype) if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")


@functools.lru_cache
def _name_of(dtype: np.dtype[Any]) -> str:
    """NumPy takes microseconds to work it out."""
    return dtype.name


def to_numpy(values: Any, name: str = "an argument") -> Any:
    """A copy, of the few values that the library reads on the host. It waits for a GPU."""
    if is_foreign(values):
        values = view_of(values)
    if not is_array(values):
        return plain_array(name, values).copy()
    if type(values) is np.ndarray and values.dtype.kind in "biuf":
        return values.copy()
    require_plain(name, values)
    return np.asarray(place_of(values)._plain(name, values).tolist()).reshape(values.shape)


class Place(ABC):
    framework: str
    gpu: int = HOST

    @property
    def device(self) -> str:
        return "cpu" if self.gpu == HOST else f"cuda:{self.gpu}"

    @property
    def named(self) -> Any:
        """For `place_named`, and for a pickle."""
        return self.device

    def bind(self) -> _core.Place:
        """For one call, on the stream that is current now."""
        return _core.Place(self.gpu, 0 if self.gpu == HOST else self._stream(), self._allocate)

    def borrow(self, array: Array | None) -> _core.Array:
        return NO_ARRAY if array is None else _core.Array(self._export(array))

    def require_device(self, name: str, other: Place, owner: str) -> None:
        if other.gpu != self.gpu:
            raise ValueError(
                f"{name} is on {other.device} but {owner} is on {self.device}; move one of them"
            )

    def for_results(self, name: str, values: Any) -> Place:
        """An index that lives here returns the kind of array that it is given."""
        place = place_of(values) if is_array(values) else self
        self.require_device(name, place, OWNER)
        return place

    def adopt(self, name: str, values: Any, owner: str) -> Array:
        """An array of this framework. Lists go to the device, and arrays must be there."""
        if is_foreign(values):
            values = view_of(values)
        if is_array(values):
            require_plain(name, values)
            other = place_of(values)
            self.require_device(name, other, owner)
            if other.framework == self.framework:
                return self._plain(name, values)
            if isinstance(values, np.ndarray):
                return self.upload(values)
            return self._import(other._plain(name, values))
        return self.upload(plain_array(name, values))

    @abstractmethod
    def empty(self, shape: tuple[int, ...], dtype: str) -> Array: ...

    @abstractmethod
    def cast(self, array: Array, dtype: str) -> Array:
        """The array itself if DLPack can already describe it as `dtype`."""

    @abstractmethod
    def upload(self, values: Any) -> Array:
        """From a NumPy array."""

    @abstractmethod
    def _import(self, array: Array) -> Array:
        """From another framework on the same device."""

    def _plain(self, name: str, array: Array) -> Array:
        return array

    def _export(self, array: Array) -> Any:
        return array

    def _stream(self) -> int:
        return 0

    def _allocate(self, size: int) -> _core.Array:
        return self.borrow(self.empty((size,), "uint8"))


def _require_same_integers(given: Array, converted: Array) -> None:
    if given.dtype.kind not in "iu" or converted.dtype.kind != "f":
        return
    with np.errstate(invalid="ignore"):
        changed = given[converted.astype(given.dtype) != given]
    if len(changed):
        raise ValueError(
            f"{converted.dtype} cannot hold the integer {changed[0]}; subtract an origin, or "
            "convert the array yourself to have it rounded"
        )


class NumpyPlace(Place):
    framework = "NumPy"

    def __init__(self) -> None:
        self._bound = super().bind()

    def bind(self) -> _core.Place:
        return self._bound

    def borrow(self, array: Array | None) -> _core.Array:
        return NO_ARRAY if array is None else _core.Array(array)

    def __reduce__(self) -> str:
        return "NUMPY"

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return np.empty(shape, dtype)

    def cast(self, array: Array, dtype: str) -> Array:
        converted = np.asarray(array, dtype)
        if converted is not array:
            _require_same_integers(np.asarray(array), converted)
        return converted if converted.flags.aligned else converted.copy()

    def upload(self, values: Any) -> Array:
        return values

    def _import(self, array: Array) -> Array:
        return np.asarray(array)


class OperatorPlace(Place):
    """Tensors inside an operator, where PyTorch has dealt with tracers and derivatives."""

    framework = "PyTorch"

    def __init__(self, device: Any) -> None:
        if device.type not in ("cpu", "cuda"):
            raise ValueError(f"tensors must be on the CPU or on CUDA, not on {device}")
        self._torch = sys.modules["torch"]
        self._device = device
        if device.type == "cuda":
            self.gpu = self._torch.cuda.current_device() if device.index is None else device.index
            self._device = self._torch.device("cuda", self.gpu)

    @property
    def named(self) -> Any:
        return self._device

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return self._torch.empty(shape, dtype=getattr(self._torch, dtype), device=self._device)

    def cast(self, array: Array, dtype: str) -> Array:
        wanted = getattr(self._torch, dtype)
        if array.dtype == wanted:
            return array
        converted = array.to(wanted)
        has_values = type(array) is self._torch.Tensor and not self._torch.compiler.is_compiling()
        if has_values and self.gpu == HOST and not array.is_floating_point():
            _require_same_integers(array.numpy(), converted.numpy())
        return converted

    def upload(self, values: Any) -> Array:
        return self._torch.from_numpy(np.array(values)).to(self._device)

    def _import(self, array: Array) -> Array:
        return self._torch.from_dlpack(array)

    def _plain(self, name: str, array: Array) -> Array:
        # DLPack knows nothing of a view that is negated lazily.
        return (array.detach() if array.requires_grad else array).resolve_neg()

    def _export(self, array: Array) -> Any:
        # Tensor.__dlpack__ is slower, and may record events to order streams.
        return self._torch.utils.dlpack.to_dlpack(array)

    def _stream(self) -> int:
        # torch.cuda.current_stream takes microseconds to wrap the same handle.
        return int(self._torch._C._cuda_getCurrentRawStream(self.gpu))


class TorchPlace(OperatorPlace):
    """Tensors anywhere else. PyTorch would see them made, and not that the library fills them."""

    def bind(self) -> _core.Place:
        require_eager("this call")
        return super().bind()

    def _plain(self, name: str, array: Array) -> Array:
        require_eager(f"the argument {name}", array)
        if type(array).__torch_dispatch__ is not self._torch.Tensor.__torch_dispatch__:
            raise TypeError(
                f"{name} is a {type(array).__name__}, whose values are not simply its memory; pass "
                "a plain tensor"
            )
        return super()._plain(name, array)


class CupyPlace(Place):
    framework = "CuPy"

    def __init__(self, gpu: int) -> None:
        self._cupy = sys.modules["cupy"]
        self._current = self._cupy.cuda.Device(gpu)
        self.gpu = gpu

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        with self._current:
            return self._cupy.empty(shape, dtype)

    def cast(self, array: Array, dtype: str) -> Array:
        with self._current:
            return array.astype(dtype, copy=False)

    def upload(self, values: Any) -> Array:
        with self._current:
            return self._cupy.asarray(values)

    def _import(self, array: Array) -> Array:
        with self._current:
            return self._cupy.from_dlpack(array)

    def _export(self, array: Array) -> Any:
        with self._current:
            return array.__dlpack__(stream=-1)  # -1: do not order any streams.

    def _stream(self) -> int:
        return int(self._cupy.cuda.get_current_stream(self.gpu).ptr)


NUMPY = NumpyPlace()


def place_of(values: object) -> Place:
    """Lists and unknown kinds of array count as NumPy's."""
    array: Any = values
    if is_tensor(array):
        return TorchPlace(array.device)
    return CupyPlace(array.device.id) if is_cupy_array(array) else NUMPY


def place_named(device: Any) -> Place:
    """For "cpu", "cuda", "cuda:1", a torch.device or a cupy.cuda.Device."""
    module = type(device).__module__.partition(".")[0]
    if module == "torch":
        return TorchPlace(device)
    if module == "cupy":
        return CupyPlace(device.id)
    if device == "cpu":
        return NUMPY
    kind, colon, number = str(device).partition(":")
    if kind != "cuda" or (colon and not number.isdecimal()):
        raise ValueError(f"device is {device!r}; it must be 'cpu', 'cuda' or 'cuda:<number>'")
    if importlib.util.find_spec("torch") is not None:
        return TorchPlace(importlib.import_module("torch").device(device))
    if importlib.util.find_spec("cupy") is not None:
        cuda = importlib.import_module("cupy").cuda
        return CupyPlace(int(number) if colon else cuda.Device().id)
    raise ValueError(f"device {device!r} needs PyTorch or CuPy, whose memory and streams it uses")
