"""Ctrl-C. A call that ignored it here would take hours, and so run into the time limit."""

import textwrap

import pytest
from processes import run_python

PRELUDE = """
import os, signal, threading
import numpy as np, plesio

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
rng = np.random.default_rng(0)

def press_soon():
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    return timer

def interrupt(call):
    try:
        press_soon()
        while True:
            call()
    except KeyboardInterrupt:
        pass

def cloud(rows, dimensions=3):
    return rng.random((rows, dimensions), np.float32)
"""

SCRIPTS = {
    "point_searches": """
        points = cloud(4_000_000)
        interrupt(lambda: plesio.knn(points, None, 1, method="brute_force"))
        interrupt(lambda: plesio.ball_query(points, None, 1e-6, 2, method="brute_force"))
        interrupt(lambda: plesio.farthest_points(points, len(points)))
        wide = cloud(2_000_000, 8)
        interrupt(lambda: plesio.knn(wide, None, 1, method="gemm"))
        assert plesio.knn(points, points[5:6], 1).indices.item() == 5
    """,
    "point_index": """
        clouds = cloud(300_000), cloud(300_000)
        queries = cloud(50)
        index = plesio.PointIndex(clouds[0], cell=[1, 1, 1])
        right = [plesio.PointIndex(c, cell=[1, 1, 1]).knn(queries, 2).indices for c in clouds]
        for _ in range(3):
            interrupt(lambda: [index.rebuild(points) for points in clouds])
            assert any((index.knn(queries, 2).indices == found).all() for found in right)
        scanned = plesio.PointIndex(cloud(4_000_000), method="brute_force")
        interrupt(lambda: scanned.radius_search(None, 1e-6))
    """,
    "clusters": """
        points = cloud(2_000_000)
        interrupt(lambda: plesio.pair_histogram(points, None, np.linspace(0, 2, 1000)))
        interrupt(lambda: plesio.hdbscan(points, 100_000))
        assert not plesio.friends_of_friends(points, 1).any()
    """,
    "neighbor_list": """
        points = cloud(100_000)
        pairs = plesio.NeighborList(0.03, skin=0.005, sort_rows=True)
        right = pairs.pairs(points)
        for _ in range(3):
            interrupt(lambda: pairs.build(points))
            np.testing.assert_equal(tuple(pairs.pairs(points)), tuple(right))
    """,
    "flat_index": """
        vectors = cloud(2_000_000, 4)
        index = plesio.FlatIndex(4)
        index.add(vectors)
        for method in ("brute_force", "gemm"):
            interrupt(lambda: index.search(vectors, 1, method=method))
        interrupt(lambda: index.range_search(vectors, 1e-6))
        assert index.search(vectors[5:6], 1).ids.item() == 5
    """,
    "ivf_pq_index": """
        vectors = cloud(1_000_000, 4)
        interrupt(lambda: plesio.kmeans(vectors, 200_000, iterations=1000))
        untrained = plesio.IvfPqIndex(4, 200_000, 2)
        interrupt(lambda: untrained.train(vectors, centroid_iterations=1000))
        assert not untrained.is_trained

        index = plesio.IvfPqIndex(4, 2, 2, bits=4)
        index.train(vectors[:999])
        index.add(vectors)
        right = index.search(vectors[:9], 1, 2)
        interrupt(lambda: index.search(vectors, 1, 2))
        interrupt(lambda: index.add(vectors))
        assert len(index) % len(vectors) == 0
        np.testing.assert_equal(tuple(index.search(vectors[:9], 1, 2)), tuple(right))
    """,
    "operators": """
        import torch
        points = torch.rand(4_000_000, 3, requires_grad=True)
        plesio.knn(points[:2], None, 1)
        interrupt(lambda: plesio.knn(points, None, 1, method="brute_force"))
    """,
    "other_threads_go_on": """
        from concurrent.futures import ThreadPoolExecutor
        points, done = cloud(20_000), threading.Event()
        right = plesio.knn(points, None, 2).indices

        def search():
            while not done.is_set():
                assert (plesio.knn(points, None, 2).indices == right).all()

        many = cloud(4_000_000)
        with ThreadPoolExecutor() as pool:
            other = pool.submit(search)
            interrupt(lambda: plesio.knn(many, None, 1, method="brute_force"))
            done.set()
            other.result()
    """,
    "a_handler_of_the_program_loses_no_work": """
        points, presses = cloud(20_000), []
        right = plesio.knn(points, None, 2).indices
        signal.signal(signal.SIGINT, lambda *_: presses.append(plesio.knn(points[:2], None, 1)))
        press_soon()
        while not presses:
            assert (plesio.knn(points, None, 2, method="brute_force").indices == right).all()
    """,
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_ctrl_c(name):
    if name == "operators":
        pytest.importorskip("torch")
    run_python("-c", PRELUDE + textwrap.dedent(SCRIPTS[name]))
