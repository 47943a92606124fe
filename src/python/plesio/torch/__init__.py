"""Replacements for PyTorch3D and torch_cluster, and neighbor lists for learned potentials.

Importing it registers the operators `knn`, `ball_query`, `farthest_points`, `closest`, `gemv`,
`edges` and `neighbor_list` under `torch.ops.plesio`. `plesio.knn` and its kin call those whenever
they are given tensors.
"""

from . import cluster
from ._closest import closest
from ._edges import Edges, edges, neighbor_list, torchsim_neighbor_list
from ._pytorch3d import KNN, ball_query, knn_gather, knn_points, sample_farthest_points

__all__ = [
    "KNN",
    "Edges",
    "ball_query",
    "closest",
    "cluster",
    "edges",
    "knn_gather",
    "knn_points",
    "neighbor_list",
    "sample_farthest_points",
    "torchsim_neighbor_list",
]
