"""Joins operators to autograd.

torch.library.register_autograd takes a backward formula only. With it, forward mode gives zeros and
torch.func.grad fails. These rules sit in the dispatcher, and so also hold in a traced graph.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._core import Error

_LIBRARY = torch.library.Library("plesio", "FRAGMENT")  # type: ignore[no-untyped-call]
_DISPATCHER: Any = torch._C
_FORWARD: Any = torch.autograd.forward_ad


class Derivatives(NamedTuple):
    """`inputs` are all of an operator's arguments, defaults included."""

    composed: Callable[[Callable[..., Any], tuple[Any, ...]], Any]
    """Takes (the bare operator, inputs). Its result is differentiable by PyTorch's own rules."""

    save: Callable[[Any, tuple[Any, ...], Any], None] | None = None
    """Takes (ctx, inputs, output). Without this and the next, `composed` serves always."""

    backward: Callable[..., tuple[Tensor | None, ...]] | None = None
    """Takes (ctx, *gradients), and returns those of the leading inputs."""


def register(name: str, derivatives: Derivatives) -> None:
    operator = getattr(torch.ops.plesio, name).default
    defaults = tuple(argument.default_value for argument in operator._schema.arguments)

    save: Any = derivatives.save
    own_backward: Any = derivatives.backward

    def bare(keys: Any, *inputs: Any) -> Any:
        with _DISPATCHER._AutoDispatchBelowAutograd():
            return operator.redispatch(keys & _DISPATCHER._after_autograd_keyset, *inputs)

    def forward(ctx: Any, *inputs_and_keys: Any) -> Any:
        *inputs, keys = inputs_and_keys
        output = bare(keys, *inputs)
        save(ctx, (*inputs, *defaults[len(inputs) :]), output)
        return output

    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        count = len(ctx.needs_input_grad)
        return (*own_backward(ctx, *gradients), *(None,) * count)[:count]

    members = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    recorded: Any = type(f"Plesio_{name}", (torch.autograd.Function,), members)

    # The dispatcher leaves out trailing arguments that have their default.
    def kernel(keys: Any, *inputs: Any) -> Any:
        records = torch.is_grad_enabled() and any(getattr(v, "requires_grad", 0) for v in inputs)
        # An autograd.Function cannot run here under torch.func, nor be derived forward twice.
        if (
            (records and own_backward is None)
            or _DISPATCHER._are_functorch_transforms_active()
            or any(map(_has_tangent, inputs))
        ):
            filled = (*inputs, *defaults[len(inputs) :])
            return derivatives.composed(lambda *given: bare(keys, *given), filled)
        if records:
            return recorded.apply(*inputs, keys)
        return bare(keys, *inputs)

    _LIBRARY.impl(name, kernel, "Autograd", with_keyset=True)  # type: ignore[no-untyped-call]


def _has_tangent(value: Any) -> bool:
    """It names the level, since a compiled graph enters it without telling `forward_ad`."""
    if not isinstance(value, Tensor) or not value.is_floating_point() or value.is_inference():
        return False
    return _FORWARD.unpack_dual(value, level=0).tangent is not None


class _Refusal(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, call: str, values: Tensor, *_sources: Tensor) -> Tensor:
        ctx.call = call
        ctx.set_materialize_grads(False)
        return values.detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[None, ...]:
        if gradients[0] is None:  # A compiled graph that only compared the values.
            return (None,) * len(ctx.needs_input_grad)
        raise Error(
            f"{ctx.call} has no gradient; compute the values again from the indices that it found, "
            "or use plesio.knn or ball_query, or detach its inputs to count its results as constant"
        )


def without_derivative(call: str, values: Any, sources: list[Tensor]) -> Any:
    """`values`, which depend on `sources`, with a backward pass that fails."""
    if not isinstance(values, Tensor) or not values.is_floating_point():
        return values
    return _Refusal.apply(call, values, *sources)
