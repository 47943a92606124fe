"""Copies and pickles of an index. A copy costs nothing until one of the two changes."""

from __future__ import annotations

import copy
from typing import Any, TypeVar

Index = TypeVar("Index", bound="SharedUntilChanged")


class SharedUntilChanged:
    """A subclass replaces `_contents` as one, and writes into their memory unless `_is_shared`."""

    _is_shared = False

    def __copy__(self: Index) -> Index:
        """Both use the same memory until either is changed."""
        self._is_shared = True
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self: Index, memo: dict[int, Any]) -> Index:
        twin = memo[id(self)] = self.__copy__()
        vars(twin).update(copy.deepcopy(attached(self, "_contents"), memo))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {"arguments": self._arguments(), "attached": attached(self, "_contents")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        made_like(self, state)

    def _arguments(self) -> dict[str, Any]:
        """Those that build it again."""
        raise NotImplementedError


def attached(index: object, *own: str) -> dict[str, Any]:
    """What a user or a subclass has set on an object, beside its `own` attributes."""
    left_out = (*own, "_is_shared")
    return {name: value for name, value in vars(index).items() if name not in left_out}


def made_like(index: object, state: dict[str, Any]) -> None:
    """Unpickles by the constructor of Plesio's class, so that a pickle holds only public terms."""
    own: Any = next(cls for cls in type(index).__mro__ if cls.__module__.startswith("plesio."))
    own.__init__(index, **state["arguments"])
    vars(index).update(state["attached"])
