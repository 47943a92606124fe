"""Boxes, spheres and meshes that are prepared once and searched often."""

from __future__ import annotations

import math
from typing import Any, Literal, NamedTuple

from . import _core
from ._arguments import cells, choice, real
from ._eager import eager, refuse_gradients, tracked
from ._kinds import is_tensor
from ._places import OWNER, Array, Place, dtype_of, place_of
from ._search import Squared
from ._shapes import (
    CORNERS,
    OWN_SHAPES,
    Rows,
    Shapes,
    coordinates,
    find_closest,
    simplex_kind,
    widest_dtype,
)
from ._sharing import SharedUntilChanged


class ClosestPoints(NamedTuple):
    """A miss has index -1, an infinite distance, a NaN point and weights of zero."""

    indices: Array
    squared_distances: Array
    points: Array
    weights: Array
    """[M, corners], barycentric. Boxes and spheres have no corners."""


class PeriodicClosestPoints(NamedTuple):
    """In a periodic cell, each is on the shape that is moved by `shift @ cell`."""

    indices: Array
    squared_distances: Array
    points: Array
    weights: Array
    shifts: Array


class Locations(NamedTuple):
    indices: Array
    weights: Array


class PeriodicLocations(NamedTuple):
    indices: Array
    weights: Array
    shifts: Array


class RayHits(NamedTuple):
    """A miss has index -1, an infinite t and weights of zero."""

    indices: Array
    t: Array
    weights: Array


class AllRayHits(NamedTuple):
    """The hits of ray r are the entries from `offsets[r]` up to `offsets[r + 1]`."""

    offsets: Array
    indices: Array
    t: Array
    weights: Array


class Overlaps(NamedTuple):
    """The shapes of query q are the entries from `offsets[q]` up to `offsets[q + 1]`."""

    offsets: Array
    indices: Array
    shifts: Array | None
    """[entry, 3] in a periodic cell."""


class _Contents(NamedTuple):
    """Replaced as one, so that another thread never sees half of a change."""

    stored: _core.ShapeIndex
    place: Place
    kind: str
    dtype: str
    size: int
    dimensions: int
    cell: _core.Cell
    first: Array
    second: Any
    """Copies of the two arguments. A first that requires grad stays in autograd's graph."""
    sources: list[Any]
    """The tensors that require grad among those that it was built from."""
    cell_sources: list[Any]
    """Those of them that outlast a refit or a rebuild."""

    def points(self, name: str, values: Any) -> tuple[Place, Array]:
        place = self.place.for_results(name, values)
        return place, coordinates(place, name, values, self.dtype)

    def queries(self, low: Any, high: Any, radii: Any, corners: Any) -> tuple[Place, _core.Shapes]:
        given = [second for second in (high, radii, corners) if second is not None]
        if len(given) > (low is not None):
            raise TypeError("give low with at most one of high, radii and corners, or none of all")
        if low is None:
            return self.place, OWN_SHAPES
        place, points = self.points("low", low)
        if not given:
            return place, Shapes("boxes", points, None).bind(place, _core.QueryForm.points)
        kind = "boxes" if high is not None else "spheres"
        if corners is not None:
            kind = simplex_kind(place.adopt("corners", corners, OWNER))
        return place, Shapes.of(place, kind, points, given[0], self.dtype).bind(place)

    def rows(self, place: Place, **more: tuple[int, ...] | None) -> Rows:
        shifts = (3,) if self.cell.is_periodic else None
        usual = {"indices": (), "weights": (CORNERS[self.kind],), "shifts": shifts}
        return Rows(place, self.dtype, **(usual | more))


def _copy(array: Array) -> Array:
    return array.clone() if is_tensor(array) else array.copy()


def _contents_of(
    stored: _core.ShapeIndex,
    place: Place,
    shapes: Shapes,
    given: tuple[Any, Any],
    cell: _core.Cell,
    cell_sources: list[Any],
) -> _Contents:
    sources, first = [*tracked(given), *cell_sources], shapes.first
    is_in_graph = sources and is_tensor(given[0])
    copies = (
        _copy(given[0] if is_in_graph else first),
        shapes.radius if shapes.second is None else _copy(shapes.second),
    )
    sizes = shapes.size, first.shape[1]
    return _Contents(
        stored, place, shapes.kind, dtype_of(first), *sizes, cell, *copies, sources, cell_sources
    )


class ShapeIndex(SharedUntilChanged):
    """Keeps its own copy of boxes, spheres, segments, triangles or tetrahedra, on their device.

    Make one with the class method of that name. Shapes are closed sets and may be degenerate, and
    ties go to the least index. A bad shape is an error that names it. A query that cannot be
    answered, such as a NaN point or a zero direction, is a miss.
    """

    @eager
    def __init__(
        self, kind: str, first: Any, second: Any, cell: Any = None, periodic: Any = None
    ) -> None:
        place, stored = place_of(first), _core.ShapeIndex()
        kind = choice("kind", kind, _core.ShapeKind).name
        shapes = Shapes.of(place, kind, first, second, widest_dtype(place, kind, first, second))
        [bound] = cells(cell, periodic)
        stored.build(place.bind(), shapes.bind(place), bound)
        self._contents = _contents_of(
            stored, place, shapes, (first, second), bound, tracked([cell])
        )

    @classmethod
    def boxes(
        cls, low: Array, high: Array, *, cell: Any = None, periodic: Any = None
    ) -> ShapeIndex:
        """[N, D] corners, in 1 to 3 dimensions. `cell` and `periodic` are as in `PointIndex`."""
        return cls("boxes", low, high, cell, periodic)

    @classmethod
    def spheres(
        cls, centers: Array, radii: float | Array, *, cell: Any = None, periodic: Any = None
    ) -> ShapeIndex:
        """Solid ones: [N, D] centers, and [N] radii or one for all."""
        return cls("spheres", centers, radii, cell, periodic)

    @classmethod
    def segments(cls, vertices: Array, ends: Array) -> ShapeIndex:
        """[V, D] vertices in 2 or 3 dimensions, and [N, 2] indices into them."""
        return cls("segments", vertices, ends)

    @classmethod
    def triangles(cls, vertices: Array, faces: Array) -> ShapeIndex:
        """[V, D] vertices in 2 or 3 dimensions, and [N, 3] indices into them."""
        return cls("triangles", vertices, faces)

    @classmethod
    def tetrahedra(cls, nodes: Array, corners: Array) -> ShapeIndex:
        """[V, 3] nodes, and [N, 4] indices into them."""
        return cls("tetrahedra", nodes, corners)

    @eager
    def refit(self, first: Array, second: float | Array | None = None, /) -> None:
        """Replaces the shapes by as many others, and keeps their order in the tree.

        It takes the two arguments that made the index; a mesh may leave out its corners. Results
        stay exact, but searches slow down as shapes drift apart. A CUDA graph can capture it.
        """
        self._replace(first, second, keeps_order=True)

    @eager
    def rebuild(self, first: Array, second: float | Array | None = None, /) -> None:
        """The same for any number of shapes, with a new tree. The cell stays."""
        self._replace(first, second, keeps_order=False)

    def __len__(self) -> int:
        return self._contents.size

    def __repr__(self) -> str:
        _, place, kind, dtype, size, dimensions, *_ = self._contents
        return f"<ShapeIndex of {size} {kind}, {dimensions}D {dtype}, {place.device}>"

    def _arguments(self) -> dict[str, Any]:
        own = self._contents
        first = own.place.adopt("the shapes", own.first, OWNER)
        arguments = {"kind": own.kind, "first": first, "second": own.second}
        if not own.cell.is_periodic:
            return arguments
        return arguments | {"cell": own.cell.vectors, "periodic": own.cell.periodic}

    @property
    def dimensions(self) -> int:
        """The coordinates of a point."""
        return self._contents.dimensions

    @property
    def nbytes(self) -> int:
        """The memory that its tree holds."""
        return self._contents.stored.bytes

    def closest(
        self, points: Array, *, max_radius: float | Array | Squared = math.inf
    ) -> ClosestPoints | PeriodicClosestPoints:
        """The nearest point of any shape. Inside a solid, that is the query itself.

        For a mesh of tensors, the results have gradients to the points and the vertices.
        """
        contents = self._contents
        *fields, shifts = self._closest(contents, points, max_radius)
        found = ClosestPoints(*fields)
        located = found if shifts is None else PeriodicClosestPoints(*found, shifts)
        sources = [*tracked([points]), *contents.sources]
        if not CORNERS[contents.kind] or not sources or not is_tensor(found.indices):
            return refuse_gradients("ShapeIndex.closest", located, sources)
        from .torch._closest import with_derivatives

        return with_derivatives(contents.first, contents.second, points, found)

    @eager
    def locate(self, points: Array) -> Locations | PeriodicLocations:
        """The shape that holds each point."""
        contents = self._contents
        place, points = contents.points("points", points)
        rows = contents.rows(place)
        contents.stored.locate(place.bind(), place.borrow(points), rows)
        indices, weights, shifts = rows.take("indices", "weights", "shifts")
        found = Locations(indices, weights)
        located = found if shifts is None else PeriodicLocations(*found, shifts)
        return refuse_gradients("ShapeIndex.locate", located, contents.sources)

    @eager
    def cast(
        self,
        origins: Array,
        directions: Array,
        *,
        t_min: float = 0.0,
        t_max: float = math.inf,
        hits: Literal["first", "any", "all"] = "first",
    ) -> RayHits | AllRayHits:
        """Where each ray `origin + t * direction` meets the shapes, for t in the range.

        Args:
            hits: "any" is the quickest, for lines of sight. "all" orders them by (t, index), and
                waits for the device.
        """
        wanted = choice("hits", hits, _core.Hits)
        contents = self._contents
        place, origins = contents.points("origins", origins)
        directions = coordinates(place, "directions", directions, contents.dtype)
        rows = contents.rows(place, keys=(), offsets=() if hits == "all" else None)
        rays = place.borrow(origins), place.borrow(directions)
        span = real("t_min", t_min), real("t_max", t_max)
        contents.stored.cast(place.bind(), *rays, *span, wanted, rows)
        offsets, *fields = rows.take("offsets", "indices", "keys", "weights")
        found = RayHits(*fields) if offsets is None else AllRayHits(offsets, *fields)
        return refuse_gradients("ShapeIndex.cast", found, contents.sources)

    @eager
    def overlaps(
        self,
        low: Array | None = None,
        high: Array | None = None,
        *,
        radii: float | Array | None = None,
        corners: Array | None = None,
        exclude_self: bool = False,
        half: bool = False,
    ) -> Overlaps:
        """The shapes that have a point in common with each query, in index order. It waits.

        The queries are boxes from `low` to `high`. Without `high` they are the points `low`, or
        spheres of `radii` around those, or the simplices that `corners` makes of them. Without
        `low` they are the shapes themselves.

        Args:
            exclude_self: Query i never gets shape i.
            half: The shapes themselves give each pair once, under its lesser index.
        """
        contents = self._contents
        place, queries = contents.queries(low, high, radii, corners)
        rows = contents.rows(place, offsets=(), weights=None)
        contents.stored.overlaps(place.bind(), queries, bool(exclude_self), bool(half), rows)
        return Overlaps(*rows.take("offsets", "indices", "shifts"))

    @eager
    def contains(self, points: Array) -> Array:
        """Whether each point is in a solid, or on or inside a surface, which must be closed.

        A surface is triangles in 3D, or segments in 2D.
        """
        return self._enclose("contains", points)

    @eager
    def signed_distance(self, points: Array) -> Array:
        """The distance to a closed surface, negative inside."""
        return self._enclose("signed_distance", points)

    @eager
    def winding_number(self, points: Array) -> Array:
        """How often a surface winds around each point: 1 inside, and less near a hole."""
        return self._enclose("winding_number", points)

    def _replace(self, first: Any, second: Any, keeps_order: bool) -> None:
        before = self._contents
        place = before.place.for_results("the shapes", first)
        second = before.second if second is None and CORNERS[before.kind] else second
        dtype = before.dtype if keeps_order else widest_dtype(place, before.kind, first, second)
        shapes = Shapes.of(place, before.kind, first, second, dtype)
        # A refit of other sizes goes to the library, which refuses it.
        fits = (shapes.size, shapes.first.shape[1]) == (before.size, before.dimensions)
        refits = keeps_order and not (self._is_shared and fits)
        stored = before.stored if refits else _core.ShapeIndex()
        contents = _contents_of(
            stored, place, shapes, (first, second), before.cell, before.cell_sources
        )
        if refits:
            stored.refit(place.bind(), shapes.bind(place))
        else:
            stored.build(place.bind(), shapes.bind(place), before.cell)
        self._contents, self._is_shared = contents, self._is_shared and refits

    @eager
    def _closest(self, contents: _Contents, points: Any, max_radius: Any) -> list[Array]:
        """It returns a list, since `eager` would refuse the gradients of a named tuple."""
        place, points = contents.points("points", points)
        rows = contents.rows(place, keys=(), points=(contents.dimensions,))
        find_closest(contents.stored, place, points, max_radius, rows, contents.dtype)
        return rows.take("indices", "keys", "points", "weights", "shifts")

    def _enclose(self, question: str, given: Any) -> Array:
        contents = self._contents
        place, points = contents.points("points", given)
        results = place.empty((len(points),), "bool" if question == "contains" else contents.dtype)
        call, asked = f"ShapeIndex.{question}", _core.Enclosure[question]
        contents.stored.enclose(
            place.bind(), f"plesio.{call}", asked, place.borrow(points), place.borrow(results)
        )
        if sources := [*tracked([given]), *contents.sources]:
            from .torch._autograd import without_derivative

            return without_derivative(call, results, sources)
        return results
