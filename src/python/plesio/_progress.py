"""How long calls tell how far they are."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TypeAlias

Report: TypeAlias = Callable[[str, int, int], object]
Progress: TypeAlias = bool | Report | None
"""True for a bar on standard error, or a function of (stage, done, total)."""


class _Bar:
    """A line for each stage, drawn again only when it would look different."""

    CELLS = 40

    def __init__(self) -> None:
        self._shown = ""

    def __call__(self, stage: str, done: int, total: int) -> None:
        share = done / total if total else 1
        line = f"{stage:<16}[{'#' * int(share * self.CELLS):<{self.CELLS}}] {int(100 * share):3}%"
        if line != self._shown:
            print(f"\r{line}", end="\n" if done == total else "", file=sys.stderr, flush=True)
        self._shown = line


def _ignore(_stage: str, _done: int, _total: int) -> None:
    pass


def report_for(progress: Progress) -> Report:
    if callable(progress):
        return progress
    if progress is not None and not isinstance(progress, bool):
        raise TypeError(
            f"progress is {progress!r}; it must be True, or a function of (stage, done, total)"
        )
    return _Bar() if progress else _ignore
