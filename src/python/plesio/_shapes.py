"""Shapes as the library takes them, and the arrays that it fills."""

from __future__ import annotations

from typing import Any, NamedTuple

from . import _core
from ._arguments import integers, precision, real, reals
from ._kinds import is_array
from ._places import NO_ARRAY, OWNER, Array, Place, dtype_of
from ._search import is_per_query, split_squared

NAMES = {
    "boxes": ("low", "high"),
    "spheres": ("centers", "radii"),
    "segments": ("vertices", "ends"),
    "triangles": ("vertices", "faces"),
    "tetrahedra": ("nodes", "corners"),
}
CORNERS = {"boxes": 0, "spheres": 0, "segments": 2, "triangles": 3, "tetrahedra": 4}
_SIMPLICES = {corners: kind for kind, corners in CORNERS.items() if corners}


def simplex_kind(corners: Array) -> str:
    if corners.ndim != 2 or not 2 <= corners.shape[1] <= 4:
        raise ValueError(f"the shape of corners is {tuple(corners.shape)}; it needs 2 to 4 columns")
    return _SIMPLICES[int(corners.shape[1])]


def widest_dtype(place: Place, kind: str, first: Any, second: Any) -> str:
    """The precision of an index of these shapes."""
    given = zip(NAMES[kind], (first, second) if kind == "boxes" else (first,), strict=False)
    return precision(**{name: place.adopt(name, values, OWNER) for name, values in given})


def coordinates(place: Place, name: str, values: Any, dtype: str) -> Array:
    """[N, D] in the precision of an index, which never rounds an array."""
    if values is None:
        raise TypeError(f"{name} is None; it must be an array")
    if is_array(values) and dtype_of(values) == "float64" != dtype:
        raise TypeError(
            f"{name} is float64 but the index holds float32; round it to float32, or build the "
            "index from float64"
        )
    return reals(place, name, values, dtype, OWNER, "[N, D]")


def number_or_array(place: Place, name: str, values: Any, dtype: str) -> tuple[float, Array | None]:
    if is_per_query(values):
        return 0.0, reals(place, name, values, dtype, OWNER, "[N]")
    return real(name, values), None


class Shapes(NamedTuple):
    kind: str
    first: Array
    second: Array | None
    radius: float = 0.0

    @classmethod
    def of(cls, place: Place, kind: str, first: Any, second: Any, dtype: str) -> Shapes:
        names = NAMES[kind]
        first = coordinates(place, names[0], first, dtype)
        if second is None:
            raise TypeError(f"{kind} need {names[1]}")
        if kind == "boxes":
            return cls(kind, first, coordinates(place, names[1], second, dtype))
        if kind == "spheres":
            radius, radii = number_or_array(place, names[1], second, dtype)
            return cls(kind, first, radii, radius)
        return cls(kind, first, integers(place, names[1], second, OWNER, "[N, corners]"))

    @property
    def size(self) -> int:
        rows: Any = self.second if CORNERS[self.kind] else self.first
        return len(rows)

    def bind(self, place: Place, form: _core.QueryForm = _core.QueryForm.shapes) -> _core.Shapes:
        arrays = place.borrow(self.first), place.borrow(self.second)
        return _core.Shapes(form, _core.ShapeKind[self.kind], *arrays, self.radius)


OWN_SHAPES = _core.Shapes(_core.QueryForm.own, _core.ShapeKind.boxes, NO_ARRAY, NO_ARRAY, 0.0)


class Rows:
    """Makes the results of one call when the library asks for them: those that are `wanted`."""

    def __init__(self, place: Place, dtype: str, **wanted: tuple[int, ...] | None) -> None:
        """Each is named with the shape of one entry."""
        self._place = place
        self._wanted = wanted
        self._dtypes = {"offsets": "int64", "indices": "int32", "keys": dtype}
        self._dtypes |= {"points": dtype, "weights": dtype, "shifts": "int32"}
        self._made: dict[str, Array] = {}

    def __call__(self, queries: int, entries: int) -> list[_core.Array]:
        for name, shape in self._wanted.items():
            if shape is not None:
                rows = queries + 1 if name == "offsets" else entries
                self._made[name] = self._place.empty((rows, *shape), self._dtypes[name])
        return [self._place.borrow(self._made.get(name)) for name in self._dtypes]

    def take(self, *names: str) -> list[Any]:
        """Integers as int64, and None for what was not wanted."""
        return [
            self._place.cast(self._made[name], "int64")
            if name in self._made and self._dtypes[name] == "int32"
            else self._made.get(name)
            for name in names
        ]


def find_closest(
    stored: _core.ShapeIndex, place: Place, points: Array, max_radius: Any, rows: Rows, dtype: str
) -> None:
    given, is_squared = split_squared(max_radius)
    radius, radii = number_or_array(place, "max_radius", given, dtype)
    stored.closest(
        place.bind(), place.borrow(points), radius, place.borrow(radii), is_squared, rows
    )
