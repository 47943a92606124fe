"""Exact neighbor search for NumPy, PyTorch, CuPy and JAX.

Every call takes the caller's arrays without copying them, runs on their device and current stream,
and returns arrays of the same kind. `plesio.torch` has replacements for the functions of PyTorch3D
and torch_cluster, and the edges of learned potentials. `plesio.scipy`, `plesio.sklearn` and
`plesio.ase` replace the searches of their namesakes.
"""

import atexit
import importlib
import os
from types import ModuleType

from . import _core
from ._clusters import (
    Groups,
    SpanningTree,
    dbscan,
    friends_of_friends,
    hdbscan,
    pair_histogram,
    spanning_tree,
)
from ._core import Error
from ._flat_index import FlatIndex
from ._gemv import gemv
from ._ivf_flat_index import IvfFlatIndex
from ._ivf_pq_index import IvfPqIndex
from ._kmeans import Clusters, kmeans
from ._neighbor_list import NeighborList, Pairs
from ._point_index import Matches, PeriodicNeighbors, PointIndex
from ._points import Neighbors, ball_query, farthest_points, knn
from ._search import Squared, squared
from ._shape_index import (
    AllRayHits,
    ClosestPoints,
    Locations,
    Overlaps,
    PeriodicClosestPoints,
    PeriodicLocations,
    RayHits,
    ShapeIndex,
)
from ._threads import get_num_threads, set_num_threads
from ._vector_index import VectorMatches, VectorNeighbors

__all__ = [
    "AllRayHits",
    "ClosestPoints",
    "Clusters",
    "Error",
    "FlatIndex",
    "Groups",
    "IvfFlatIndex",
    "IvfPqIndex",
    "Locations",
    "Matches",
    "NeighborList",
    "Neighbors",
    "Overlaps",
    "Pairs",
    "PeriodicClosestPoints",
    "PeriodicLocations",
    "PeriodicNeighbors",
    "PointIndex",
    "RayHits",
    "ShapeIndex",
    "SpanningTree",
    "Squared",
    "VectorMatches",
    "VectorNeighbors",
    "ball_query",
    "dbscan",
    "farthest_points",
    "friends_of_friends",
    "gemv",
    "get_num_threads",
    "has_cuda",
    "hdbscan",
    "kmeans",
    "knn",
    "pair_histogram",
    "set_num_threads",
    "spanning_tree",
    "squared",
]

__version__: str = _core.version

has_cuda: bool = _core.has_cuda
"""Whether this build can search arrays on an NVIDIA GPU."""

Error.__module__ = __name__
Error.__doc__ = "What the library refuses or cannot do. It is a ValueError and a RuntimeError."

atexit.register(_core.close_gate)
os.register_at_fork(before=_core.release_threads)
os.register_at_fork(
    before=_core.close_gate,
    after_in_parent=_core.open_gate,
    after_in_child=_core.restart_after_fork,
)


def __getattr__(name: str) -> ModuleType:
    if name in ("ase", "scipy", "sklearn", "torch"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
