"""scikit-learn's neighbor searches and density clusterings. They need scikit-learn 1.6 or later."""

from ._sklearn_clusters import DBSCAN, HDBSCAN
from ._sklearn_neighbors import KNeighborsTransformer, NearestNeighbors

__all__ = ["DBSCAN", "HDBSCAN", "KNeighborsTransformer", "NearestNeighbors"]
