"""Pairs of particles in reach of each other, in open space or periodic cells."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, cast

from . import _core
from ._arguments import cells, choice, count, integers, precision, real, reals
from ._eager import eager_methods, refuse_gradients, tracked
from ._places import NUMPY, Array, Place, place_of, to_numpy
from ._recycling import Recycler
from ._sharing import attached

if TYPE_CHECKING:
    from typing_extensions import Unpack


class System(TypedDict, total=False):
    cell: Any
    periodic: Any
    offsets: Any
    radii: Array
    types: Array
    owned: int | None
    rows: tuple[int, int] | None
    excluded: Array
    molecules: Array


class Pairs(NamedTuple):
    """Ordered by i. A displacement is `positions[j] - positions[i] + shifts @ cell`.

    Shifts and displacements have a column for each coordinate, or each vector of the cell.
    """

    i: Array
    j: Array
    shifts: Array
    displacements: Array
    squared_distances: Array


class _Particles(NamedTuple):
    place: Place
    dtype: str
    bound: _core.Particles
    size: int
    axes: int
    system: System  # What later calls keep.


def _row_range(rows: Any) -> tuple[int, int] | None:
    if rows is None:
        return None
    if not isinstance(rows, (tuple, list)) or len(rows) != 2:
        raise TypeError(f"rows is {rows!r}; it must be (begin, end)")
    return count("the first of rows", rows[0]), count("the end of rows", rows[1])


@eager_methods
class NeighborList:
    """A list of pairs that outlasts small motions. Its calls wait for the device.

    Give the reach of a pair in one of three ways: `cutoff`, `radii` or `type_cutoffs`.

    Args:
        cutoff: A pair counts when d² <= cutoff².
        radii: The reach is the "sum" or the "larger" of the two particles' radii, or i's "own".
        type_cutoffs: A symmetric table of reaches, by the two particles' types.
        skin: Stores pairs this much beyond their reach, so that most steps need no new build.
        relative_skin: With `radii`, a further skin as a share of the larger radius, or of the sum.
        half: Keeps i < j, and of a particle's own images those with a positive shift.
        strict: Tests d² < reach² instead, as ASE, vesin and matscipy do.
        sort_rows: Orders the pairs of each i by (j, shift).

    Every method takes `positions`, [N, 3] or [N, 2], which may lie outside the cell and must stay
    on one device, and these keywords:

        cell: [3] lengths or [3, 3] vectors as rows; with `offsets` also [S, 3, 3].
        periodic: One flag, [3] or [S, 3]. By default, all of the cell's vectors are.
        offsets: [S + 1]. Structure s is the particles from `offsets[s]` up to `offsets[s + 1]`.
        radii, types: [N], for the reach. They are an error where it does not use them.
        owned: Particles from this one on are ghosts, which are only neighbors.
        rows: (begin, end). Only these owned particles get their pairs.
        excluded: [E, 2] pairs that never count. More columns name the shift of a single image.
        molecules: [N] integers. Particles with the same one are no pair, unless it is negative.

    A keyword that is left out keeps its value from the latest `build`, `update` or `pairs`, and
    None clears it. With another number of particles, give them all again.

    A copy has the same options and keywords, and builds rows of its own when it is first used.
    """

    def __init__(
        self,
        cutoff: float | None = None,
        *,
        radii: Literal["sum", "larger", "own"] | None = None,
        type_cutoffs: Any = None,
        skin: float = 0.0,
        relative_skin: float = 0.0,
        half: bool = False,
        strict: bool = False,
        sort_rows: bool = False,
    ) -> None:
        if sum(reach is not None for reach in (cutoff, radii, type_cutoffs)) != 1:
            raise ValueError("give one of cutoff, radii and type_cutoffs")
        table = None if type_cutoffs is None else to_numpy(type_cutoffs).astype(float)
        table = reals(NUMPY, "type_cutoffs", table, "float64", "the list", "[T, T]")
        if radii not in (None, "sum", "larger", "own"):
            raise ValueError(f"radii is {radii!r}; it must be 'sum', 'larger' or 'own'")
        self._kept: tuple[int, System] = (0, {})
        self._options: dict[str, Any] = {
            "cutoff": None if cutoff is None else real("cutoff", cutoff),
            "radii": radii,
            "type_cutoffs": None if table is None else table.tolist(),
            "skin": real("skin", skin),
            "relative_skin": real("relative_skin", relative_skin),
            "half": bool(half),
            "strict": bool(strict),
            "sort_rows": bool(sort_rows),
        }
        self._start()

    def _start(self) -> None:
        """Makes what a copy does not share."""
        self._place: Place | None = None
        cutoff, radii, table, *others = self._options.values()
        rule = choice("radii", radii or "none", _core.Radii)
        self._list = _core.NeighborList(cutoff or 0.0, rule, table or [], *others)
        self._cell_sources: list[Any] = []  # The kept cell as it was given, if it requires grad.
        self._recyclers = [Recycler() for _ in Pairs._fields]

    def __getstate__(self) -> dict[str, Any]:
        return attached(self, "_place", "_list", "_cell_sources", "_recyclers")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start()

    def __repr__(self) -> str:
        given = (
            f"{name}={value!r}"
            for name, value in self._options.items()
            if value or (name, value) == ("cutoff", 0)
        )
        return f"{type(self).__name__}({', '.join(given)})"

    @property
    def builds(self) -> int:
        """How often it has been built."""
        return self._list.builds

    @property
    def nbytes(self) -> int:
        """The memory that it holds, with that of discarded NumPy results, which it reuses."""
        return self._list.bytes + sum(recycler.idle_bytes for recycler in self._recyclers)

    def build(self, positions: Array, **system: Unpack[System]) -> None:
        """Builds the list, whether or not it is stale."""
        self._update(positions, system, always=True)

    def needs_rebuild(self, positions: Array, **system: Unpack[System]) -> bool:
        """Whether the list could differ from a new one in a pair that is in reach."""
        particles = self._particles(positions, system)
        return self._list.needs_rebuild(particles.place.bind(), particles.bound)

    def update(self, positions: Array, **system: Unpack[System]) -> bool:
        """Builds the list if it is stale, and returns whether it did."""
        return self._update(positions, system, always=False)

    def pairs(self, positions: Array, **system: Unpack[System]) -> Pairs:
        """Updates the list, and returns exactly the pairs in reach. Indices are int64."""
        found = Pairs(*self._table("plesio.NeighborList.pairs", positions, system, measures=True))
        sources = [] if "cell" in system else self._cell_sources
        return refuse_gradients("NeighborList.pairs", found, sources)

    def _update(self, positions: Any, system: System, always: bool) -> bool:
        particles = self._particles(positions, system)
        built = self._list.update(particles.place.bind(), particles.bound, always)
        self._keep(particles, system)
        return built

    def _table(self, call: str, positions: Any, system: System, measures: bool) -> list[Array]:
        particles = self._particles(positions, system)
        place, dtype, axes = particles.place, particles.dtype, particles.axes
        found: list[Array] = []

        def reserve(pairs: int) -> list[_core.Array]:
            shapes = [(pairs,), (pairs,), (pairs, axes), (pairs, axes), (pairs,)]
            dtypes = ["int64"] * 3 + [dtype if measures else ""] * 2
            for recycler, shape, kind in zip(self._recyclers, shapes, dtypes, strict=True):
                maker = recycler if place is NUMPY else place
                found.append(maker.empty(shape, kind) if kind else None)
            return [place.borrow(array) for array in found]

        self._list.pairs(place.bind(), call, particles.bound, axes, reserve)
        self._keep(particles, system)
        return found

    def _keep(self, particles: _Particles, given: System) -> None:
        self._kept = particles.size, particles.system
        if "cell" in given:
            self._cell_sources = tracked([given["cell"]])

    def _particles(self, positions: Any, system: System) -> _Particles:
        for name in system.keys() - System.__optional_keys__:
            raise TypeError(f"unknown keyword {name!r}; use {', '.join(System.__annotations__)}")
        place = place_of(positions)
        if self._place is not None and self._place.gpu != place.gpu and self._list.bytes != 0:
            self._place.require_device("positions", place, "the list")
        self._place = place
        owner = "positions"
        positions = place.adopt(owner, positions, owner)
        dtype = precision(positions=positions)
        positions = reals(place, owner, positions, dtype, owner, "[N, D]")
        system = self._with_kept(place, len(positions), system)

        offsets: list[int] = []
        if system.get("offsets") is not None:
            offsets = integers(NUMPY, "offsets", system["offsets"], owner, "[S + 1]").tolist()
            if not offsets:
                raise ValueError("offsets is empty; give one more than there are structures")
        structures = len(offsets) - 1 if offsets else 1
        owned = system.get("owned")
        bound = _core.Particles(
            place.borrow(positions),
            cells(system.get("cell"), system.get("periodic"), structures),
            offsets,
            place.borrow(reals(place, "radii", system.get("radii"), dtype, owner, "[N]")),
            place.borrow(integers(place, "types", system.get("types"), owner)),
            len(positions) if owned is None else count("owned", owned),
            _row_range(system.get("rows")),
            place.borrow(integers(place, "excluded", system.get("excluded"), owner, "[E, 2]")),
            place.borrow(integers(place, "molecules", system.get("molecules"), owner)),
        )
        axes = max(positions.shape[1], system["cell"].shape[-1] if "cell" in system else 0)
        return _Particles(place, dtype, bound, len(positions), axes, system)

    def _with_kept(self, place: Place, size: int, given: System) -> System:
        """The keywords that are not None, with arrays that carry no gradients."""
        kept_size, kept = self._kept
        system: dict[str, Any] = {name: value for name, value in kept.items() if name not in given}
        if "cell" in given and given["cell"] is None:
            system.pop("periodic", None)
        if system and size != kept_size:
            raise ValueError(
                f"there are {size} particles, but the list's last {' and '.join(system)} came with "
                f"{kept_size}; give each again, or None to clear it"
            )
        for name, value in given.items():
            if value is None:
                continue
            if name in ("cell", "periodic", "offsets"):
                system[name] = to_numpy(value, name)
            elif name in ("owned", "rows"):
                system[name] = value
            else:
                system[name] = place.adopt(name, value, "positions")
        return cast("System", system)
