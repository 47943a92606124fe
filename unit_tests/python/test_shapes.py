import copy

import numpy as np
import pytest
import trimesh

import plesio
from plesio import ShapeIndex

BALL = trimesh.creation.icosphere(2)
VERTICES, FACES = np.array(BALL.vertices, np.float32), np.array(BALL.faces)


def test_every_kind_of_array_gets_the_same_bits(kind, rng):
    points, directions = rng.normal(size=(2, 300, 3)).astype(np.float32)
    ours = ShapeIndex.triangles(kind(2 * VERTICES), kind(FACES))
    ours.refit(kind(VERTICES))
    plain = ShapeIndex.triangles(VERTICES, FACES.astype(np.uint16))
    kind.assert_same(ours.closest(kind(points)), plain.closest(points))
    kind.assert_same(ours.locate(kind(VERTICES)), plain.locate(VERTICES))
    for hits in ("first", "any", "all"):
        found = ours.cast(kind(points), kind(directions), t_max=2, hits=hits)
        expected = plain.cast(points, directions, t_max=2, hits=hits)
        if hits == "any":  # Which hit it takes follows the tree before the refit.
            found, expected = [found.indices >= 0], [expected.indices >= 0]
        kind.assert_same(found, expected)
    kind.assert_same(ours.overlaps(half=True)[:2], plain.overlaps(half=True)[:2])
    for name in ("contains", "signed_distance", "winding_number"):
        kind.assert_same([getattr(ours, name)(kind(points))], [getattr(plain, name)(points)])
    assert (len(ours), ours.dimensions, ours.nbytes > 0) == (320, 3, True)


def test_spheres(rng):
    centers, points, directions = rng.normal(size=(3, 200, 3))
    radii = rng.random(200) / 2
    index = ShapeIndex.spheres(centers, radii)
    gaps = np.linalg.norm(points[:, None] - centers, axis=-1) - radii
    found = index.closest(points)
    np.testing.assert_array_equal(found.indices, gaps.clip(0).argmin(1))
    np.testing.assert_allclose(np.sqrt(found.squared_distances), gaps.clip(0).min(1), atol=1e-14)
    np.testing.assert_allclose(
        np.linalg.norm(found.points - points, axis=1), gaps.clip(0).min(1), atol=1e-14
    )
    np.testing.assert_array_equal(
        index.overlaps(points, radii=0.25).indices, np.nonzero(gaps <= 0.25)[1]
    )
    along = ((centers - points[:, None]) * directions[:, None]).sum(-1)
    speeds = (directions**2).sum(1, keepdims=True)
    with np.errstate(invalid="ignore"):
        half = np.sqrt(along**2 - speeds * ((gaps + radii) ** 2 - radii**2))
    times = np.where(along + half >= 0, ((along - half) / speeds).clip(0), np.inf)
    np.testing.assert_allclose(index.cast(points, directions).t, times.min(1), atol=1e-9)


def test_boxes_in_a_cell():
    index = ShapeIndex.boxes([[0.0, 0], [9, 0]], [[1.0, 1], [10, 1]], cell=[10, 10])
    pairs = index.overlaps(half=True)
    assert (pairs.indices.tolist(), pairs.shifts.tolist()) == ([1], [[-1, 0, 0]])
    found = index.closest([[23.0, -9.5]])
    assert (found.indices[0], found.squared_distances[0]) == (0, 4)
    assert (found.points.tolist(), found.shifts.tolist()) == ([[21, -9.5]], [[2, -1, 0]])
    assert index.closest([[23.0, -9.5]], max_radius=plesio.squared([3.9])).indices[0] == -1


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_is_independent(kind, duplicate):
    index = ShapeIndex.spheres(kind([[0.0]]), 1)
    twin = duplicate(index)
    index.refit(kind([[1.0]]), 1)
    distances = [each.closest(kind([[4.0]])).squared_distances for each in (index, twin)]
    kind.assert_same(distances, [[4.0], [9.0]])


def test_no_shapes_and_no_queries():
    index = ShapeIndex.triangles(VERTICES, FACES[:0])
    assert index.closest(VERTICES[:2]).indices.tolist() == [-1, -1]
    assert not index.contains(VERTICES).any()
    index.rebuild(VERTICES, FACES)
    assert index.closest(VERTICES[:0]).weights.shape == (0, 3)
    assert index.cast(VERTICES[:0], VERTICES[:0], hits="all").offsets.tolist() == [0]


def test_errors_name_their_cause():
    index = ShapeIndex.triangles(VERTICES, FACES)
    for call, cause in [
        (
            lambda: ShapeIndex.triangles(VERTICES[:-1], FACES),
            r"triangle \d+ has the corner index 161",
        ),
        (lambda: ShapeIndex.triangles(VERTICES, FACES / 1), "must hold integers"),
        (lambda: ShapeIndex.tetrahedra(VERTICES, FACES), "4 columns"),
        (lambda: ShapeIndex.boxes(VERTICES, -VERTICES), "box 0 is inverted"),
        (lambda: ShapeIndex.triangles(VERTICES, FACES[1:]).contains(VERTICES), "not closed"),
        (lambda: index.refit(VERTICES * np.nan), "triangle 0 .* finite"),
        (lambda: index.closest(VERTICES.astype(float)), "float64"),
        (lambda: index.closest(VERTICES[0]), "shape of points"),
        (lambda: index.cast(VERTICES, VERTICES, hits="last"), "'first', 'any', 'all'"),
        (lambda: index.overlaps(VERTICES, VERTICES, radii=1), "at most one"),
    ]:
        with pytest.raises((TypeError, ValueError), match=cause):
            call()
    assert index.contains([[0.0, 0, 0]])[0]


def scan(path):
    mesh = trimesh.load(path, process=False)
    low, high = mesh.bounds
    points = np.random.default_rng(0).uniform(low, high, (3000, 3))
    return np.array(mesh.vertices), np.array(mesh.faces), points


@pytest.mark.parametrize("name", ["horse_big_endian.ply", "bun_zipper.ply"])
def test_scans_agree_with_libigl(data_file, name):
    igl = pytest.importorskip("igl")
    vertices, faces, points = scan(data_file(f"scans/{name}"))
    index = ShapeIndex.triangles(vertices, faces)
    squared_distances, _, nearest = igl.point_mesh_squared_distance(points, vertices, faces)
    found = index.closest(points)
    np.testing.assert_allclose(found.squared_distances, squared_distances, rtol=1e-9)
    np.testing.assert_allclose(found.points, nearest, atol=1e-9)
    winding = igl.winding_number(vertices, faces, points[:500])
    np.testing.assert_allclose(index.winding_number(points[:500]), winding, atol=1e-11)


def test_rays_agree_with_embree(data_file, rng):
    scenes = pytest.importorskip("embreex.rtcore_scene")
    meshes = pytest.importorskip("embreex.mesh_construction")
    vertices, faces, origins = scan(data_file("scans/horse_big_endian.ply"))
    vertices, origins = vertices.astype(np.float32), origins.astype(np.float32)
    directions = rng.normal(size=origins.shape).astype(np.float32)
    theirs = scenes.EmbreeScene(robust=True)
    meshes.TriangleMesh(theirs, vertices, faces.astype(np.int32))
    expected = theirs.run(origins, directions, output=1)
    found = ShapeIndex.triangles(vertices, faces).cast(origins, directions)
    np.testing.assert_array_equal(found.indices, expected["primID"])
    hits = found.indices >= 0
    np.testing.assert_allclose(found.t[hits], expected["tfar"][hits], rtol=1e-4, atol=1e-7)
