"""Starting, threads, forks and exits."""

import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from processes import run_python

import plesio

EXAMPLES = Path(__file__).parents[2] / "examples/python"
host_kokkos = pytest.mark.skipif(plesio._core.kokkos_has_gpu, reason="Kokkos itself starts CUDA")


def run_script(script):
    prelude = "import numpy as np, plesio\npoints = np.random.default_rng(0).random((20_000, 3))\n"
    return run_python("-W", "ignore::DeprecationWarning", "-c", prelude + textwrap.dedent(script))


def test_exits_cleanly_with_objects_alive_and_threads_searching():
    output = run_script("""
        import atexit, ctypes, threading
        kept = [plesio.PointIndex(points), plesio.FlatIndex(3), plesio.knn(points, None, 2)]
        kept[1].add(points)
        kept.append(kept)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(plesio.PointIndex(points)))
        atexit.register(lambda: print(kept[0].knn(points[7:8], 1).indices.item()))

        def search():
            while True:
                kept[0].radius_search(points[:50], 0.1)

        for _ in range(2):
            threading.Thread(target=search, daemon=True).start()
    """)
    assert output == "7\n"


@host_kokkos
def test_the_cpu_needs_neither_pytorch_nor_cuda():
    output = run_script("""
        import sys
        plesio.knn(points, None, 2)
        print("torch" in sys.modules, "libcuda.so" in open("/proc/self/maps").read())
    """)
    assert output == "False False\n"


@host_kokkos
@pytest.mark.parametrize("parent_searches", [False, True])
def test_forked_data_loader_workers(parent_searches):
    pytest.importorskip("torch")
    output = run_script(f"""
        import torch
        points = torch.from_numpy(points)

        def work(k):
            found = plesio.knn(points, None, k[0]).indices.sum()
            wide = plesio.knn(points.reshape(-1, 60), None, k[0], method="gemm").indices.sum()
            return int(found + wide) + len(plesio.torch.neighbor_list(points, 0.03)[0])

        (points @ points[:500].T).sum()  # Starts OpenMP's threads.
        if {parent_searches}:
            work([1])
        loader = torch.utils.data.DataLoader(
            [2, 3, 4], collate_fn=work, num_workers=2, multiprocessing_context="fork", timeout=60
        )
        print(list(loader) == [work([k]) for k in (2, 3, 4)])
    """)
    assert output == "True\n"


@host_kokkos
def test_a_fork_beside_a_searching_thread():
    output = run_script("""
        import os, threading
        index = plesio.PointIndex(points)

        def rebuild():
            while True:
                index.rebuild(points)

        threading.Thread(target=rebuild, daemon=True).start()
        for _ in range(5):
            if os.fork() == 0:
                os._exit(index.knn(points, 1).indices[3, 0])
            print(os.waitstatus_to_exitcode(os.wait()[1]), end="")
    """)
    assert output == "33333"


@host_kokkos
def test_a_forked_process_exits_normally():
    output = run_script("""
        import os, sys
        plesio.knn(points, None, 2)
        if os.fork() == 0:
            sys.exit(int(plesio.knn(points, None, 1).indices[3, 0]))
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """)
    assert output == "3\n"


def test_threads_share_an_index(kind, rng):
    points = kind(rng.random((5_000, 3), np.float32))
    index = plesio.PointIndex(points)
    expected = list(map(kind.numpy, index.knn(points, 8)))

    def work(task):
        if task % 3 == 0:
            index.rebuild(points)
        return index.knn(points, 8) if task % 2 else plesio.knn(points, None, 8)

    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(work, range(24)):
            kind.assert_same(found, expected)


def test_a_search_releases_the_gil(rng):
    points, steps = rng.random((100_000, 3)), []
    search = threading.Thread(target=lambda: steps.append(plesio.knn(points, None, 16)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # From here on, a thread runs until it lets go by itself.
    try:
        search.start()
        assert not steps
    finally:
        sys.setswitchinterval(interval)
        search.join()


def test_the_set_abstraction_example_learns():
    pytest.importorskip("torch")
    losses = [
        float(line.split()[-1]) for line in run_python(EXAMPLES / "set_abstraction.py").splitlines()
    ]
    assert losses[-1] < losses[0] / 2


def test_the_learned_potential_example_checks_itself():
    pytest.importorskip("torch")
    rows = [line.split() for line in run_python(EXAMPLES / "learned_potential.py").splitlines()]
    edge_counts = {row[-2] for row in rows if row[0] == "step"}
    assert len(edge_counts) > 1


@pytest.mark.parametrize("scan", [None, "scans/bun_zipper.ply"])
def test_the_normals_example_draws(data_file, tmp_path, scan):
    image = pytest.importorskip("matplotlib.image")
    arguments = []
    if scan is not None:
        pytest.importorskip("trimesh")
        arguments = [data_file(scan)]
    run_python(EXAMPLES / "normals.py", *arguments, "--output", tmp_path / "normals.png")
    assert len(np.unique(image.imread(tmp_path / "normals.png").reshape(-1, 4), axis=0)) > 1000


@pytest.mark.parametrize(
    ("example", "data", "words"),
    [
        ("segment_scan.py", "scans/small_gicp_source.ply", "objects"),
        ("radial_distribution.py", "atoms/nist_lj_1.xyz", "g(1.0"),
    ],
)
def test_the_cluster_examples_draw(data_file, tmp_path, example, data, words):
    image = pytest.importorskip("matplotlib.image")
    pytest.importorskip("trimesh" if data.endswith(".ply") else "ase")
    path, picture = data_file(data), tmp_path / "picture.png"
    assert words in run_python(EXAMPLES / example, path, "--output", picture)
    assert len(np.unique(image.imread(picture).reshape(-1, 4), axis=0)) > 100


def test_the_pytorch_geometric_example_learns():
    pytest.importorskip("torch_geometric")
    output = run_python("-W", "ignore:The usage of `scatter", EXAMPLES / "classify_shapes.py")
    assert float(output.split()[-1].rstrip("%")) >= 90
