"""What PyTorch is doing around a call. It sees nothing that the library reads or writes itself."""

from __future__ import annotations

from typing import Any

from ._core import Error

REMEDY = (
    "make the call outside, and pass its result in; or use plesio.knn, ball_query, "
    "farthest_points, gemv or plesio.torch.edges with tensors, which PyTorch can follow"
)


def is_tracing() -> bool:
    """Whether operations are being recorded or faked, by any of PyTorch's tracers."""
    import torch

    if torch.compiler.is_dynamo_compiling():
        return True
    state = torch._C
    if state._is_tracing():
        return True
    if state._dispatch_tls_is_dispatch_key_included(state.DispatchKey.PreDispatch):
        return True
    # Other modes, such as a count of operations, only look on.
    return state._len_torch_dispatch_stack() != 0 and any(
        state._get_dispatch_mode(key) is not None
        for key in state._TorchDispatchModeKey.__members__.values()
    )


def require_untraced(name: str, remedy: str) -> None:
    """Before a tensor's values are read. torch.compile ends its graph there by itself."""
    import torch

    if not torch.compiler.is_dynamo_compiling() and is_tracing():
        raise Error(
            f"{name} cannot be traced: make_fx, torch.export and torch.jit.trace would record "
            f"something else than Plesio computes; {remedy}"
        )


def require_eager(name: str, tensor: Any = None, remedy: str = REMEDY) -> None:
    """Before the library reads or fills tensors outside an operator."""
    import torch

    if torch.compiler.is_dynamo_compiling():
        return
    require_untraced(name, remedy)
    if torch._C._are_functorch_transforms_active():
        raise Error(f"{name} cannot be used inside a transform of torch.func; {remedy}")
    forward: Any = torch.autograd.forward_ad  # PyTorch leaves it untyped.
    may_be_dual = forward._current_level >= 0 and isinstance(tensor, torch.Tensor)
    if may_be_dual and not torch.is_inference(tensor):
        tangent = forward.unpack_dual(tensor).tangent
        if tangent is not None:
            raise Error(f"{name} has a forward-mode tangent, which would be lost; {remedy}")
