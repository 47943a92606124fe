"""A module of its own, since defining this loads the compiler, which takes seconds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch


def _call_outside_graphs(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    return function(*arguments, **keywords)


_COMPILER: Any = torch.compiler
run_uncompiled: Callable[..., Any] = _COMPILER.disable(_call_outside_graphs)
