"""Copies of an index that cost nothing until one of them changes."""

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
        attached = {name: value for name, value in vars(self).items() if name != "_contents"}
        vars(twin).update(copy.deepcopy(attached, memo))
        return twin
