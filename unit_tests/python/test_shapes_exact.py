"""ShapeIndex against rational arithmetic, on corners, edges and faces of awkward shapes."""

import itertools
import math
import os
from fractions import Fraction

import numpy as np
import pytest
import rational
from rational import exact

from plesio import ShapeIndex

KINDS = [(2, 2), (2, 3), (3, 2), (3, 3), (4, 3)]
STYLES = ["lattice", "far lattice", "slivers", "few huge"]
SHAPES, QUERIES = 8, 16


class Scene:
    def __init__(self, corners, dimensions, style, dtype):
        seed = int(os.environ.get("PLESIO_FIRST_SEED", "0"))
        rng = np.random.default_rng([seed, corners, dimensions, STYLES.index(style)])
        shape = (2 * SHAPES, corners, dimensions)
        if "lattice" in style:
            shapes = rng.integers(0, 4, shape) * 12.0 + (2**20 if "far" in style else 0)
        elif style == "slivers":
            lines = rng.random((*shape[:2], 1)) * rng.normal(size=(shape[0], 1, dimensions))
            shapes = lines + rng.normal(size=shape) * 10.0 ** rng.integers(-8, -2, (shape[0], 1, 1))
        else:
            shapes = rng.normal(size=shape) * rng.choice([1e-3, 1e-3, 1e3], (shape[0], 1, 1))
        self.shapes, self.probes = np.split(shapes.astype(dtype), 2)
        # Means of 1 to 4 corners, of one shape or of any.
        mixed = []
        for i in range(2 * QUERIES):
            pool = self.shapes[i % SHAPES] if i % 3 else self.shapes.reshape(-1, dimensions)
            mixed.append(rng.choice(pool, rng.integers(1, 5)).mean(0, dtype=float))
        self.points, targets = np.split(rng.permutation(mixed).astype(dtype), 2)
        self.directions = targets - self.points
        self.epsilon = float(np.finfo(dtype).eps)
        self.corners = np.arange(SHAPES * corners).reshape(SHAPES, corners)
        make = [ShapeIndex.segments, ShapeIndex.triangles, ShapeIndex.tetrahedra][corners - 2]
        self.index = make(self.shapes.reshape(-1, dimensions), self.corners)
        self.hulls = [exact(shape) for shape in self.shapes]

    def assert_combines(self, index, weights, point, error):
        assert weights.min() >= 0
        assert abs(weights.sum(dtype=float) - 1) <= 4 * self.epsilon
        reaches = self.shapes[index].astype(float) - point
        assert np.abs(weights @ reaches).max() <= error


@pytest.fixture(
    params=[
        (*kind, style, dtype)
        for kind, style, dtype in itertools.product(KINDS, STYLES, ["float32", "float64"])
    ],
    ids=str,
)
def scene(request):
    return Scene(*request.param)


def lists(found):
    return [row.tolist() for row in np.split(found.indices, found.offsets[1:-1])]


def corners_of_boxes(low, high):
    return [
        exact(itertools.product(*zip(*box, strict=True))) for box in zip(low, high, strict=True)
    ]


def test_closest_is_right_to_rounding(scene):
    sizes = np.ptp(scene.shapes.astype(float), axis=1).max(1)
    for point, *found in zip(scene.points, *scene.index.closest(scene.points), strict=True):
        index, squared_distance, nearest, weights = found
        [p] = exact([point])
        distances = np.sqrt([float(rational.squared_distance(hull, p)) for hull in scene.hulls])
        errors = 8 * scene.epsilon * (distances + sizes)
        assert abs(math.sqrt(squared_distance) - distances[index]) <= errors[index]
        assert math.sqrt(squared_distance) <= (distances + errors).min()
        error = errors[index] + 4 * scene.epsilon * np.abs(scene.shapes[index]).max()
        scene.assert_combines(index, weights, nearest, error)
        assert abs(np.linalg.norm(nearest.astype(float) - point) - distances[index]) <= error


def test_locate_and_overlaps_are_exact(scene):
    def expect(hulls, queries):
        return [[i for i, hull in enumerate(hulls) if rational.meet(hull, q)] for q in queries]

    holders = expect(scene.hulls, [exact([p]) for p in scene.points])
    assert lists(scene.index.overlaps(scene.points)) == holders
    found = scene.index.locate(scene.points)
    assert found.indices.tolist() == [min(row, default=-1) for row in holders]
    for point, index, weights in zip(scene.points, *found, strict=True):
        if index >= 0:
            size = np.ptp(scene.shapes[index], axis=0).max()
            scene.assert_combines(index, weights, point, max(8 * scene.epsilon, 2.0**-38) * size)

    probes = scene.probes.reshape(-1, scene.points.shape[1])
    meeting = expect(scene.hulls, map(exact, scene.probes))
    assert lists(scene.index.overlaps(probes, corners=scene.corners)) == meeting
    low, high = np.sort(np.split(scene.points, 2), axis=0)
    assert lists(scene.index.overlaps(low, high)) == expect(
        scene.hulls, corners_of_boxes(low, high)
    )


def check_rays(scene, index, hulls, is_surface):
    first = index.cast(scene.points, scene.directions)
    found = index.cast(scene.points, scene.directions, hits="all")
    accuracy = max(scene.epsilon, 2.0**-38)
    for ray, (origin, direction) in enumerate(
        zip(exact(scene.points), exact(scene.directions), strict=True)
    ):
        times = [rational.first_t(h, origin, direction) if any(direction) else None for h in hulls]
        own = slice(*found.offsets[ray : ray + 2])
        listed = found.indices[own].tolist()
        assert first.indices[ray] == (listed[0] if listed else -1)
        for i, t in zip(listed, found.t[own], strict=True):
            assert abs(Fraction(float(t)) - times[i]) <= accuracy * times[i]
        for i in set(range(len(hulls))) - set(listed):
            # On a surface, an earlier shape stands for all that share the point.
            assert times[i] is None or (
                is_surface and times[i] in [times[j] for j in listed if j < i]
            )
    return first


def test_rays_hit_exactly_what_they_touch(scene):
    _, corners, dimensions = scene.shapes.shape
    first = check_rays(scene, scene.index, scene.hulls, corners <= dimensions)
    for origin, direction, index, t, weights in zip(
        scene.points, scene.directions, *first, strict=True
    ):
        if index >= 0:
            size = np.abs(scene.shapes[index].astype(float) - origin).max()
            scene.assert_combines(
                index, weights, origin + float(t) * direction.astype(float), 2e-6 * size
            )
    if corners == 2:
        low, high = scene.shapes.min(1), scene.shapes.max(1)
        check_rays(scene, ShapeIndex.boxes(low, high), corners_of_boxes(low, high), False)
