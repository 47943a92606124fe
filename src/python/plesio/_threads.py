"""The threads of calls on the CPU."""

from . import _core
from ._arguments import count


def set_num_threads(threads: int | None) -> None:
    """Sets the most threads that a call on the CPU uses, for the whole process.

    None restores the default: OMP_NUM_THREADS, or else all cores that the process may use. Where
    threadpoolctl or `torch.set_num_threads` has changed OpenMP's limit, the lower of the two holds.
    Results never depend on it.
    """
    if threads is not None and not 1 <= count("threads", threads) <= _core.most_threads:
        raise ValueError(
            f"threads is {threads}; it must be from 1 to {_core.most_threads}, or None"
        )
    _core.choose_threads(0 if threads is None else count("threads", threads))


def get_num_threads() -> int:
    """The most threads that a call on the CPU would use now, if this thread made it."""
    return _core.host_threads()
