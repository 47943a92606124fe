"""Times Plesio on the CPU from NumPy, beside those of its peers that are installed.

Each peer is at its best: it gets spatially sorted queries and its fastest setting, and reuses its
storage where it can. Plesio gets its queries in random order. Times include any build of a tree.
Embree builds on all cores that the process may use, so pin it with `taskset`.
"""

import argparse
import functools
import importlib
import importlib.metadata
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import plesio

Call = Callable[[], Any]
Row = tuple[str, Call, list[Call]]
"""A case's label, Plesio's call, and the peer's with each of its settings."""

RNG = np.random.default_rng(0)


def milliseconds(calls: list[Call], seconds: float) -> list[float]:
    """The median of each. They take turns, so that all meet the same noise."""
    times: list[list[float]] = [[] for _ in calls]
    while sum(map(sum, times)) < (seconds if len(times[0]) >= 3 else max(seconds, 20)):
        for call, own in zip(calls, times, strict=True):
            start, repeats = time.perf_counter(), 1
            call()
            if time.perf_counter() - start < 1:  # It only warmed the caches that others have used.
                start, repeats = time.perf_counter(), 0
            while repeats == 0 or time.perf_counter() - start < 0.01:
                call()
                repeats += 1
            own.append((time.perf_counter() - start) / repeats)
        seconds -= 0.01 * len(calls)
    return [1000 * statistics.median(own) for own in times]


def rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def in_spatial_order(points: Any) -> Any:
    cells = (points * 1024).astype(np.uint32)
    keys = sum((cells[:, c] >> bit & 1) << 3 * bit + c for bit in range(10) for c in range(3))
    return points[np.argsort(keys)]


def scipy_rows(spatial: Any, threads: int) -> Iterator[Row]:
    points = RNG.random((10**6, 3))
    index, tree, query = plesio.PointIndex(points), spatial.cKDTree(points), RNG.random((1, 3))
    for k in (1, 16):
        yield f"one query, k={k}", partial(index.knn, query, k), [partial(tree.query, query, k)]

    def search(points: Any, norm: float, leaf: int) -> Any:
        tree = spatial.cKDTree(points, leafsize=leaf, balanced_tree=False)
        return tree.query(points[tree.indices], 16, p=norm, workers=threads)

    for dimensions, norm in [(4, 2), (6, 2), (8, 2), (12, 2), (3, 1), (3, np.inf)]:
        points = RNG.random((10**5, dimensions))
        yield (
            f"10⁵ self, k=16, {dimensions}D, L{norm}".replace("inf", "∞"),
            partial(plesio.knn, points, None, 16, norm=norm),
            [partial(search, points, norm, leaf) for leaf in (16, 48)],
        )


def pykdtree_rows(kdtree: Any, threads: int) -> Iterator[Row]:
    def search(points: Any, queries: Any, k: int, leaf: int) -> Any:
        return kdtree.KDTree(points, leafsize=leaf).query(queries, k, sqr_dists=True)

    points, others = RNG.random((2, 10**6, 3), np.float32)
    for label, queries, k in [("10⁶ x 10⁶, k=1", others, 1), ("10⁶ self, k=16", points, 16)]:
        theirs = partial(search, points, in_spatial_order(queries), k)
        yield label, partial(plesio.knn, points, queries, k), [partial(theirs, n) for n in (16, 32)]


def vesin_rows(vesin: Any, threads: int) -> Iterator[Row]:
    for atoms in (200, 1000, 8000, 64_000):
        cell = np.eye(3) * (atoms / 0.1) ** (1 / 3)
        positions = RNG.random((atoms, 3)) @ cell
        theirs = vesin.NeighborList(cutoff=5.0, full_list=True, n_threads=threads)
        yield (
            f"pairs of {atoms:,} atoms",
            partial(plesio.NeighborList(5.0).pairs, positions, cell=cell),
            [partial(theirs.compute, positions, cell, True, "ijSD", copy=False)],
        )


def faiss_rows(faiss: Any, threads: int) -> Iterator[Row]:
    latent = RNG.normal(size=(1000, 16))[RNG.integers(1000, size=101_000)]
    latent += RNG.normal(0, 0.5, latent.shape)
    mixed = latent @ RNG.normal(0, 0.25, (16, 128)) + RNG.normal(0, 0.1, (len(latent), 128))
    vectors, queries = np.split(mixed.astype(np.float32), [100_000])
    flat, lists = plesio.FlatIndex(128), plesio.IvfPqIndex(128, lists=256, subquantizers=32)
    lists.train(vectors)
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "index.faiss"))
        for label, index, options in [("flat", flat, {}), ("IVF-PQ", lists, {"probes": 32})]:
            ours: Any = index
            ours.add(vectors)
            ours.save(path)
            theirs = faiss.read_index(path)
            if options:
                theirs.nprobe = options["probes"]
            yield (
                f"{label}, 10⁵ x 128, 10³ queries",
                partial(ours.search, queries, 10, **options),
                [partial(theirs.search, queries, 10)],
            )


@functools.cache
def horse() -> tuple[Any, Any]:
    """With a diagonal of 1, and each triangle cut into 16."""
    trimesh = importlib.import_module("trimesh")
    path = Path(os.environ["PLESIO_DATA_DIR"], "scans", "horse_big_endian.ply")
    mesh = trimesh.load(path, process=False).subdivide().subdivide()
    vertices = (mesh.vertices - mesh.bounds[0]) / np.linalg.norm(mesh.extents)
    return np.array(vertices, np.float32), np.array(mesh.faces, np.int32)


def libigl_rows(igl: Any, threads: int) -> Iterator[Row]:
    vertices, faces = horse()
    wide = vertices.astype(float), faces.astype(np.int64)

    def ours(mesh: Any, points: Any) -> Any:
        return plesio.ShapeIndex.triangles(mesh, faces).closest(points)

    def theirs(points: Any) -> Any:
        tree = igl.AABB()
        tree.init(*wide)
        return tree.squared_distance(*wide, points)

    far = RNG.random((10**6, 3)) * vertices.max(0)
    near = vertices[RNG.choice(faces, 10**6)].mean(1) + RNG.normal(0, 0.002, (10**6, 3))
    for name, points in [("far", far), ("near", near)]:
        yield (
            f"closest on the horse, 10⁶ {name}, double",
            partial(ours, wide[0], points),
            [partial(theirs, in_spatial_order(points + 0.1) - 0.1)],
        )


def embree_rows(embreex: Any, threads: int) -> Iterator[Row]:
    scenes = importlib.import_module("embreex.rtcore_scene")
    meshes = importlib.import_module("embreex.mesh_construction")
    vertices, faces = horse()
    origins = RNG.random((10**7, 3), np.float32) * vertices.max(0)
    directions = RNG.standard_normal(origins.shape, np.float32)

    def theirs(origins: Any) -> Any:
        scene = scenes.EmbreeScene(robust=True)
        meshes.TriangleMesh(scene, vertices, faces)
        return scene.run(origins, directions, output=1)

    yield (
        "first hit on the horse, 10⁷ rays",
        lambda: plesio.ShapeIndex.triangles(vertices, faces).cast(origins, directions),
        [partial(theirs, in_spatial_order(origins))],
    )


def clustered(count: int) -> Any:
    """As in the C++ suite: 20% uniform, and 80% in 1,000 Plummer spheres of falling size."""
    weights = 1 / np.arange(1, 1001)
    sphere = RNG.choice(1000, count, p=weights / weights.sum())
    share = (RNG.random(count) * (100 / 101) ** 1.5) ** (2 / 3)
    radii = 0.01 * np.cbrt(weights[sphere]) * np.sqrt(share / (1 - share))
    offsets = RNG.normal(size=(count, 3))
    offsets *= (radii / np.linalg.norm(offsets, axis=1))[:, None]
    points = (RNG.random((1000, 3))[sphere] + offsets) % 1
    return np.where(RNG.random((count, 1)) < 0.8, points, RNG.random((count, 3)))


def sklearn_rows(cluster: Any, threads: int) -> Iterator[Row]:
    points = clustered(10**5)
    ordered, radius = in_spatial_order(points), 0.2 * len(points) ** (-1 / 3)
    dbscan = partial(cluster.DBSCAN, radius, min_samples=10, n_jobs=threads)
    yield (
        "DBSCAN, clustered 10⁵, double",
        partial(plesio.dbscan, points, radius, 10),
        [partial(dbscan(leaf_size=leaf).fit, ordered) for leaf in (16, 48)],
    )
    yield (
        "HDBSCAN, clustered 10⁵, double",
        partial(plesio.hdbscan, points, 10),
        [partial(cluster.HDBSCAN(10, n_jobs=threads, copy=False).fit, ordered)],
    )


def corrfunc_rows(theory: Any, threads: int) -> Iterator[Row]:
    points = RNG.random((10**6, 3), np.float32)
    edges = np.linspace(0, (1000 / len(points) / (4 * np.pi / 3)) ** (1 / 3), 33)
    columns = np.ascontiguousarray(in_spatial_order(points).T)

    def theirs(refinement: int) -> Any:
        factors = {f"{axis}bin_refine_factor": refinement for axis in "xy"}
        return theory.DD(1, threads, edges, *columns, periodic=True, boxsize=1.0, **factors)

    yield (
        "periodic histogram of 32 bins, 10⁶, 1,000 neighbors each",
        partial(plesio.pair_histogram, points, None, edges, cell=[1, 1, 1]),
        [partial(theirs, refinement) for refinement in (2, 3)],
    )


PEERS = {
    "scipy.spatial": scipy_rows,
    "pykdtree.kdtree": pykdtree_rows,
    "vesin": vesin_rows,
    "faiss": faiss_rows,
    "igl": libigl_rows,
    "embreex": embree_rows,
    "sklearn.cluster": sklearn_rows,
    "Corrfunc.theory": corrfunc_rows,
}


def main() -> None:
    names = [module.partition(".")[0] for module in PEERS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1, help="for all libraries; default 1")
    parser.add_argument("--seconds", type=float, default=2, help="for each case; default 2")
    parser.add_argument("--peers", nargs="+", default=names, choices=names)
    arguments = parser.parse_args()

    os.environ["IGL_NUM_THREADS"] = str(arguments.threads)
    print("| Case, ms | Plesio | Peer | Its time |\n|---|---|---|---|")
    for name, (module, rows) in zip(names, PEERS.items(), strict=True):
        if name not in arguments.peers:
            continue
        try:
            peer = importlib.import_module(module)
        except ImportError as error:
            print(f"Skipped {name}: {error}")
            continue
        if name in ("igl", "embreex") and "PLESIO_DATA_DIR" not in os.environ:
            print(f"Skipped {name}: PLESIO_DATA_DIR must hold scans/horse_big_endian.ply")
            continue
        version = importlib.metadata.version(importlib.metadata.packages_distributions()[name][0])
        with threadpool_limits(arguments.threads):
            for label, ours, theirs in rows(peer, arguments.threads):
                own, *others = milliseconds([ours, *theirs], arguments.seconds)
                best = min(others)
                cells = f"{rounded(own)} | {name} {version} | {rounded(best)} ({best / own:.2f}x)"
                print(f"| {label} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
