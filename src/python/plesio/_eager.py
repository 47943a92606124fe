"""Calls that are no PyTorch operators. torch.compile steps around them, and autograd stops."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec, TypeVar

from ._foreign import exported, first_cloud, holds_foreign, namespace_of, on_views

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Class = TypeVar("Class", bound=type)


def eager(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorates such a call."""
    is_method = "." in function.__qualname__
    parameters = tuple(inspect.signature(function).parameters)

    def guarded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        sources = tracked((*arguments, *keywords.values()))
        return refuse_gradients(function.__qualname__, function(*arguments, **keywords), sources)

    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        owner = arguments[0] if is_method else None
        given = (*arguments, *keywords.values()) if keywords else arguments
        if holds_foreign(given) or getattr(owner, "_namespace", None):
            named = [keywords[name] for name in parameters if name in keywords]
            cloud = first_cloud((*arguments, *named))
            result: Result = _with_foreign(plain, owner, cloud, arguments, keywords)
            return result
        return plain(*arguments, **keywords)

    def plain(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if "torch" not in sys.modules:
            return function(*arguments, **keywords)
        if "torch._dynamo" not in sys.modules:
            return guarded(*arguments, **keywords)
        from .torch._uncompiled import run_uncompiled

        result: Result = run_uncompiled(guarded, *arguments, **keywords)
        return result

    # torch.compile counts its attempts for each code object, and warns after a few.
    for own in (call, plain):
        own.__code__ = own.__code__.replace(co_name=function.__name__)
    return functools.wraps(function)(call)


def _with_foreign(
    function: Any, owner: Any, cloud: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    """A call that is given no cloud returns the kind of array that its index was last made of."""
    namespace = getattr(owner, "_namespace", None) if cloud is None else namespace_of(cloud)
    result = on_views(function, arguments, keywords)
    if owner is not None and result is None:
        owner._namespace = namespace
    return result if namespace is None else exported(result, namespace)


def eager_methods(cls: Class) -> Class:
    """Decorates the constructor and the public methods that a class itself defines."""
    for name, member in list(vars(cls).items()):
        if inspect.isfunction(member) and (name == "__init__" or not name.startswith("_")):
            setattr(cls, name, eager(member))
    return cls


def tracked(values: Iterable[Any]) -> list[Any]:
    """The tensors among them whose use autograd is recording."""
    torch = sys.modules.get("torch")
    if torch is None or not torch.is_grad_enabled():
        return []
    return [value for value in values if isinstance(value, torch.Tensor) and value.requires_grad]


def refuse_gradients(call: str, result: Result, sources: list[Any]) -> Result:
    """Makes a backward pass through a named tuple fail, where it would take it for a constant."""
    if not sources or not hasattr(result, "_fields"):
        return result
    from .torch._autograd import without_derivative

    fields: Any = result
    guarded: Result = fields._make(without_derivative(call, field, sources) for field in fields)
    return guarded
