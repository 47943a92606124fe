"""Groups, hierarchies and pair counts of one cloud."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from . import _core
from ._arguments import box_lengths, cells, count, precision, real, reals
from ._eager import eager
from ._kinds import is_array
from ._places import Array, Place, place_of, to_numpy
from ._progress import Progress, report_for
from ._search import Squared, split_squared


class Groups(NamedTuple):
    """Groups are numbered from 0 in the order of their least indices, and noise is -1."""

    labels: Array
    """[N]"""
    sizes: Array
    """[G]"""
    first_points: Array
    """[G]: each group's least index."""
    is_core: Array | None
    """[N], from `dbscan` only."""
    probabilities: Array | None
    """[N], from `hdbscan` only: 0 for noise, and 1 for those that stay in a group longest."""


class SpanningTree(NamedTuple):
    """Edges ascend by (squared length, lesser index, greater index)."""

    edges: Array
    """[E, 2], the lesser index first."""
    squared_lengths: Array


class _Cloud:
    """The arguments that all calls share, once they have passed Python's checks."""

    def __init__(
        self,
        points: Any,
        cell: Any,
        periodic: Any,
        box: Any,
        progress: Progress,
        queries: Any = None,
    ) -> None:
        self.place: Place = place_of(points if is_array(points) else queries)
        given = {"points": self.place.adopt("points", points, "queries")}
        if queries is not None:
            given["queries"] = self.place.adopt("queries", queries, "points")
        self.dtype = precision(**given)
        points, self.queries = (
            reals(self.place, name, given.get(name), self.dtype, "points", "[N, D]")
            for name in ("points", "queries")
        )
        self.rows: int = points.shape[0]
        self.bound = _core.Cloud(
            self.place.bind(),
            self.place.borrow(points),
            cells(cell, periodic)[0],
            () if box is None else box_lengths(box),
            report_for(progress),
            progress is not None and progress is not False,
        )

    def groups(self, find: Callable[[Any], None], details: bool, extra: str = "") -> Array | Groups:
        """Runs `find(reserve)`. With `details`, the call also fills the field named `extra`."""
        found: dict[str, Any] = dict.fromkeys(Groups._fields)

        def reserve(groups: int) -> list[_core.Array]:
            found["labels"] = self.place.empty((self.rows,), "int32")
            for name in ("sizes", "first_points") if details else ():
                found[name] = self.place.empty((groups,), "int32")
            if details and extra:
                dtype = "bool" if extra == "is_core" else "float32"
                found[extra] = self.place.empty((self.rows,), dtype)
            return [self.place.borrow(array) for array in found.values()]

        find(reserve)
        for name in ("labels", "sizes", "first_points") if details else ("labels",):
            found[name] = self.place.cast(found[name], "int64")
        return Groups(**found) if details else found["labels"]


@eager
def friends_of_friends(
    points: Array,
    link: float | Squared,
    *,
    cell: Any = None,
    periodic: Any = None,
    box: Any = None,
    details: bool = False,
    progress: Progress = None,
) -> Array | Groups:
    """Groups the points that chains of steps with d² <= link² connect.

    A point without friends is a group of one, and one with a NaN or infinite coordinate is noise.

    Args:
        points: [N, D], with D up to 16. Half precision is searched in float32.
        link: The longest step.
        cell: As for `PointIndex`, as are `periodic` and `box`.
        details: Returns `Groups` in place of the labels alone.
        progress: True shows a bar. A function is called with (stage, done, total) now and then,
            and an exception from it cancels the call.

    Returns:
        int64 labels [N], from 0 in the order of each group's least index, and -1 for noise.
    """
    cloud = _Cloud(points, cell, periodic, box, progress)
    given, is_squared = split_squared(link)
    length = real("link", given)
    return cloud.groups(lambda into: cloud.bound.link(length, is_squared, None, into), details)


@eager
def dbscan(
    points: Array,
    radius: float | Squared,
    min_points: int,
    *,
    cell: Any = None,
    periodic: Any = None,
    box: Any = None,
    details: bool = False,
    progress: Progress = None,
) -> Array | Groups:
    """Groups the core points as friends, and gives each other point to its nearest core point.

    Arguments that `friends_of_friends` has too, and the results, are as there.

    Args:
        radius: A point with no core point this near is noise.
        min_points: A point is core if it has this many within `radius`, itself included.
    """
    cloud = _Cloud(points, cell, periodic, box, progress)
    given, is_squared = split_squared(radius)
    length, enough = real("radius", given), count("min_points", min_points, least=1)
    return cloud.groups(
        lambda into: cloud.bound.link(length, is_squared, enough, into), details, "is_core"
    )


@eager
def hdbscan(
    points: Array,
    min_cluster_size: int,
    *,
    min_points: int | None = None,
    cell: Any = None,
    periodic: Any = None,
    box: Any = None,
    details: bool = False,
    progress: Progress = None,
) -> Array | Groups:
    """Finds the most stable groups over all radii, by excess of mass.

    Arguments that `friends_of_friends` has too, and the results, are as there.

    Args:
        min_cluster_size: From 2 on. All points together never count as a group.
        min_points: As for `spanning_tree`. By default it is `min_cluster_size`.
    """
    cloud = _Cloud(points, cell, periodic, box, progress)
    size = count("min_cluster_size", min_cluster_size, least=2)
    enough = size if min_points is None else count("min_points", min_points, least=1)
    return cloud.groups(
        lambda into: cloud.bound.condense(size, enough, into), details, "probabilities"
    )


@eager
def spanning_tree(
    points: Array,
    *,
    min_points: int = 1,
    cell: Any = None,
    periodic: Any = None,
    box: Any = None,
    progress: Progress = None,
) -> SpanningTree:
    """Finds the minimum spanning tree of the finite points.

    Arguments that `friends_of_friends` has too are as there.

    Args:
        min_points: No edge is shorter than the distance at which either end has this many points,
            itself included. Above 1, that is mutual reachability.
    """
    cloud = _Cloud(points, cell, periodic, box, progress)
    place = cloud.place
    found: list[Array] = []

    def reserve(edges: int) -> list[_core.Array]:
        found.extend([place.empty((edges, 2), "int32"), place.empty((edges,), cloud.dtype)])
        return [place.borrow(array) for array in found]

    cloud.bound.span(count("min_points", min_points, least=1), reserve)
    return SpanningTree(place.cast(found[0], "int64"), found[1])


@eager
def pair_histogram(
    points: Array,
    queries: Array | None,
    edges: Any,
    *,
    cell: Any = None,
    periodic: Any = None,
    box: Any = None,
    progress: Progress = None,
) -> Array:
    """Counts the pairs with edges[b]² <= d² < edges[b + 1]². Every periodic image is a pair.

    Arguments that `friends_of_friends` has too are as there.

    Args:
        queries: [M, D]. With None, each unordered pair of points counts once.
        edges: [B + 1] ascending distances, or `plesio.squared` of their squares.

    Returns:
        int64 counts [B].
    """
    cloud = _Cloud(points, cell, periodic, box, progress, queries)
    given, are_squared = split_squared(edges)
    most = _core.most_bins
    if is_array(given) and given.ndim == 1 and len(given) > most + 1:  # Before any copy.
        raise ValueError(f"edges has {len(given)} values; there may be at most {most} bins")
    values = to_numpy(given, "edges")
    if values.dtype.kind not in "fiu" or values.ndim != 1:
        raise TypeError(f"edges is {given!r}; it must be [B + 1] numbers, for B bins")
    place = cloud.place
    counts = place.empty((max(len(values) - 1, 0),), "int64")
    cloud.bound.bin(
        place.borrow(cloud.queries),
        values.astype(float).tolist(),
        are_squared,
        place.borrow(counts),
    )
    return counts
