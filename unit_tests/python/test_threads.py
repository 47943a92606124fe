"""How many threads a call on the CPU uses."""

import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from processes import run_python

import plesio

PRELUDE = """
import os, numpy as np, plesio
points = np.random.default_rng(0).random((100_000, 3))
def started(call):
    before = len(os.listdir("/proc/self/task"))
    call()
    return len(os.listdir("/proc/self/task")) - before
def search():
    plesio.knn(points, None, 8)
"""

pytestmark = pytest.mark.skipif(plesio._core.kokkos_has_gpu, reason="CUDA has threads of its own")


def run(script, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    return run_python("-c", PRELUDE + textwrap.dedent(script), env=inherited | environment).split()


@pytest.fixture(autouse=True)
def restore_the_default():
    yield
    plesio.set_num_threads(None)


def test_the_default_follows_the_cores_that_the_process_may_use():
    output = run("""
        print(1 <= plesio.get_num_threads() <= len(os.sched_getaffinity(0)))
        print(started(search) == plesio.get_num_threads() - 1)
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(plesio.get_num_threads())
    """)
    assert output == ["True", "True", "1"]


def test_each_call_reads_the_environment():
    script = """
        print(started(search))
        os.environ["OMP_NUM_THREADS"] = "3,2"
        print(started(search))
        plesio.set_num_threads(5)
        print(started(search))
        plesio.set_num_threads(None)
        print(plesio.get_num_threads())
    """
    assert run(script, OMP_NUM_THREADS="1") == ["0", "2", "2", "3"]


def test_threadpoolctl_limits_each_call():
    pytest.importorskip("threadpoolctl")
    script = """
        from threadpoolctl import threadpool_limits
        with threadpool_limits(1, "openmp"):
            print(started(search))
        print(started(search))
        plesio.set_num_threads(4)
        with threadpool_limits(2, "openmp"):
            print(plesio.get_num_threads())
        print(plesio.get_num_threads())
    """
    assert run(script, OMP_NUM_THREADS="3") == ["0", "2", "2", "4"]


def test_a_small_call_starts_no_threads():
    script = """
        plesio.set_num_threads(1)
        index = plesio.PointIndex(points)
        plesio.set_num_threads(4)
        print(started(lambda: [index.knn(points[:1], 16), index.count(points[:1], 0.1)]))
    """
    assert run(script) == ["0"]


def test_forked_children_can_use_openmp():
    pytest.importorskip("torch")
    script = """
        import signal, warnings, torch
        warnings.simplefilter("ignore")
        search()
        if os.fork() == 0:
            signal.alarm(30)
            torch.ones(1 << 22).sum()
            print(plesio.get_num_threads(), end=" ")
            plesio.set_num_threads(2)
            search()
            print(plesio.get_num_threads(), flush=True)
            os._exit(0)
        print(os.wait()[1])
    """
    assert run(script, OMP_NUM_THREADS="2") == ["1", "2", "0"]


def test_a_child_may_be_the_first_to_import_it():
    pytest.importorskip("torch")
    script = """
import os, signal, torch
torch.set_num_threads(2)
torch.ones(1 << 22).sum()
if os.fork() == 0:
    signal.alarm(30)
    import numpy, plesio
    plesio.knn(numpy.random.default_rng(0).random((100_000, 3)), None, 8)
    os._exit(0)
os._exit(os.wait()[1] != 0)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_results_do_not_depend_on_the_threads(rng):
    points, vectors = rng.random((40_000, 3), np.float32), rng.random((3000, 24), np.float32)

    def results(threads):
        plesio.set_num_threads(threads)
        return [
            *plesio.knn(points, None, 8),
            *plesio.PointIndex(points, cell=[1, 1, 1]).radius_search(None, 0.03),
            plesio.farthest_points(points, 50),
            *plesio.NeighborList(0.04).pairs(points, cell=[1, 1, 1]),
            *plesio.knn(vectors, None, 5, method="gemm"),
            *plesio.kmeans(vectors, 20)[:2],
            plesio.gemv(vectors.T, vectors[:, 0]),
        ]

    for one, many in zip(results(1), results(7), strict=True):
        assert np.array_equal(one, many)


@pytest.mark.parametrize("threads", [0, -1, 10**6, 1.5, "2", True])
def test_bad_counts_are_refused(threads):
    before = plesio.get_num_threads()
    with pytest.raises((TypeError, ValueError), match="threads is"):
        plesio.set_num_threads(threads)
    assert plesio.get_num_threads() == before
