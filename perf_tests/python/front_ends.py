"""Times Plesio's front ends beside the libraries that they replace, on one thread.

Both sides run the same code, with default settings, on the same uniform points in 3D. Times include
building the tree. A radius holds about 10 neighbors.
"""

import argparse
import importlib
import importlib.metadata
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from cpu import Call, milliseconds, rounded
from threadpoolctl import threadpool_limits

Row = tuple[str, Call, Call | None]
"""A case's label, Plesio's call, and the original's unless that takes over a minute."""

SIZES = (100, 10**4, 10**6)


def cloud(count: int) -> tuple[Any, Any, float]:
    """Points, as many queries, and a radius."""
    points, queries = np.random.default_rng(0).random((2, count, 3))
    return points, queries, (10 / count / (4 * np.pi / 3)) ** (1 / 3)


def scipy_rows(count: int) -> Iterator[Row]:
    points, queries, radius = cloud(count)

    def own_pairs(tree: Any) -> Any:
        return tree.count_neighbors(tree, np.linspace(0, radius, 16))

    cases: dict[str, Callable[[Any], Any]] = {
        "`query`, k=1": lambda tree: tree(points).query(queries),
        "`query`, k=16": lambda tree: tree(points).query(queries, 16),
        "`query`, k=16, `boxsize`": lambda tree: tree(points, boxsize=1).query(queries, 16),
        "`query_ball_point`": lambda tree: tree(points).query_ball_point(queries, radius),
        "`query_ball_tree`": lambda tree: tree(points).query_ball_tree(tree(queries), radius),
        "`query_pairs`, set": lambda tree: tree(points).query_pairs(radius),
        "`query_pairs`, array": lambda tree: tree(points).query_pairs(radius, 2, 0, "ndarray"),
        "`count_neighbors`": lambda tree: tree(points).count_neighbors(tree(queries), radius),
        "`count_neighbors`, 16 radii": lambda tree: own_pairs(tree(points)),
        "`sparse_distance_matrix`, COO": lambda tree: tree(points).sparse_distance_matrix(
            tree(queries), radius, output_type="coo_matrix"
        ),
    }
    ours, theirs = (importlib.import_module(m).KDTree for m in ("plesio.scipy", "scipy.spatial"))
    for label, case in cases.items():
        yield label, partial(case, ours), partial(case, theirs)


def sklearn_rows(count: int) -> Iterator[Row]:
    points, queries, radius = cloud(count)
    ours, neighbors, cluster = map(
        importlib.import_module, ("plesio.sklearn", "sklearn.neighbors", "sklearn.cluster")
    )

    def row(label: str, original: Any, case: Callable[[Any], Any], is_quick: bool = True) -> Row:
        return label, partial(case, ours), partial(case, original) if is_quick else None

    yield row(
        "`kneighbors`", neighbors, lambda m: m.NearestNeighbors().fit(points).kneighbors(queries)
    )
    yield row(
        "`radius_neighbors`",
        neighbors,
        lambda m: m.NearestNeighbors(radius=radius).fit(points).radius_neighbors(queries),
    )
    yield row(
        "`KNeighborsTransformer`",
        neighbors,
        lambda m: m.KNeighborsTransformer().fit_transform(points),
    )
    yield row("`DBSCAN`", cluster, lambda m: m.DBSCAN(radius, min_samples=10).fit(points))
    yield row("`HDBSCAN`", cluster, lambda m: m.HDBSCAN(copy=False).fit(points), count <= 10**5)


def torch_cluster_rows(count: int) -> Iterator[Row]:
    torch, ours, theirs = map(
        importlib.import_module, ("torch", "plesio.torch.cluster", "torch_cluster")
    )
    torch.set_num_threads(1)
    points, queries, radius = cloud(count)
    x, y = torch.tensor(points).float(), torch.tensor(queries).float()
    batch = torch.arange(count) * 4 // count
    cases: dict[str, Callable[[Any], Any]] = {
        "`knn`, k=16": lambda m: m.knn(x, y, 16),
        "`knn_graph`, k=16, 4 clouds": lambda m: m.knn_graph(x, 16, batch),
        "`radius`": lambda m: m.radius(x, y, radius),
        "`radius_graph`, 4 clouds": lambda m: m.radius_graph(x, radius, batch),
        "`fps`, half but at most 1,000": lambda m: m.fps(x, ratio=min(0.5, 1000 / count)),
        "`nearest` of at most 1,000": lambda m: m.nearest(x, y[:1000]),
    }
    for label, case in cases.items():
        yield label, partial(case, ours), partial(case, theirs)


PEERS = {"scipy": scipy_rows, "sklearn": sklearn_rows, "torch_cluster": torch_cluster_rows}


def cell(ours: Call, theirs: Call | None, seconds: float) -> str:
    if theirs is None:
        return f"{rounded(milliseconds([ours], seconds)[0])} / not run"
    own, other = milliseconds([ours, theirs], seconds)
    return f"{rounded(own)} / {rounded(other)} ({other / own:.2f}x)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1, help="for each case; default 1")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="numbers of points")
    parser.add_argument("--peers", nargs="+", default=list(PEERS), choices=list(PEERS))
    arguments = parser.parse_args()

    for name in arguments.peers:
        try:
            importlib.import_module(name)
        except ImportError as error:
            print(f"Skipped {name}: {error}")
            continue
        version = importlib.metadata.version(importlib.metadata.packages_distributions()[name][0])
        sizes = " | ".join(f"{count:,} points" for count in arguments.sizes)
        print(f"\n| Plesio / {name} {version}, ms | {sizes} |")
        print("|---" * (len(arguments.sizes) + 1) + "|")
        for rows in zip(*map(PEERS[name], arguments.sizes), strict=True):
            with threadpool_limits(1):
                cells = [cell(ours, theirs, arguments.seconds) for _, ours, theirs in rows]
            print(f"| {rows[0][0]} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
