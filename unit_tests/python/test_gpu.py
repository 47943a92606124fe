"""Streams, graphs, memory and devices."""

import subprocess
import sys

import numpy as np
import pytest

import plesio

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.usefixtures("gpu")

SHAPES = [(4, 500, 3), (1, 200_000, 3), (4, 1024, 64)]
A_LONG_TIME = 400_000_000  # Clock cycles.


def searches(points, with_lengths=True):
    queries = points[:, ::4]
    lengths = torch.full(points.shape[:1], points.shape[1] - 7, device=points.device)
    lengths = lengths if with_lengths else None
    return (
        *plesio.knn(points, queries, 16, point_lengths=lengths),
        *plesio.torch.knn_points(queries[:, :99], points, norm=1, K=4, return_nn=True),
        *plesio.torch.ball_query(queries, points, None, lengths, K=8, radius=0.1),
        *plesio.torch.sample_farthest_points(points, lengths, K=16),
        plesio.gemv(points[0], points[0, 0]),
    )


def assert_same(found, expected):
    torch.testing.assert_close(found, expected, rtol=0, atol=0)


@pytest.mark.parametrize("shape", SHAPES)
def test_runs_on_the_current_stream_without_waiting(shape):
    values = torch.rand(shape, device="cuda")
    expected = searches(values, with_lengths=False)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        points = torch.zeros_like(values)
        searches(points, with_lengths=False)  # The first allocations on a stream may wait.
        torch.cuda._sleep(A_LONG_TIME)
        awake = torch.cuda.current_stream().record_event()
        found = searches(points.copy_(values), with_lengths=False)
        assert not awake.query()
    torch.cuda.synchronize()
    assert_same(found, expected)


@pytest.mark.parametrize("shape", SHAPES)
def test_graph_capture(shape):
    points = torch.rand(shape, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = searches(points)
    for _ in range(2):
        points.uniform_()
        graph.replay()
        assert_same(found, searches(points))


BAD_LENGTH = """
import torch, plesio, plesio.torch
points, lengths = torch.rand(1, 4, 3, device="cuda"), torch.tensor([4], device="cuda")
search = lambda: plesio.knn(points, None, 2, point_lengths=lengths).indices
{prepare}
run()
lengths.fill_(6)
run()
torch.cuda.synchronize()
"""
CAPTURE = """
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    search()
run = graph.replay
"""
COMPILE = "run = torch.compile(search, fullgraph=True, backend='aot_eager')"


@pytest.mark.parametrize("prepare", [CAPTURE, COMPILE], ids=["captured", "compiled"])
def test_a_call_that_must_not_wait_asserts_on_the_device(prepare):
    command = [sys.executable, "-c", BAD_LENGTH.format(prepare=prepare)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode != 0
    assert "each of the lengths must be from 0" in ended.stderr


def test_graph_capture_of_the_backward_pass():
    def loss(points):
        return plesio.knn(points, None, 4).squared_distances.sum()

    sample, points = (torch.rand(2, 3000, 3, device="cuda", requires_grad=True) for _ in range(2))
    graphed = torch.cuda.make_graphed_callables(loss, (sample,))
    torch.testing.assert_close(*(torch.autograd.grad(f(points), points) for f in (graphed, loss)))


def test_memory_comes_from_pytorch_and_goes_back():
    points = torch.rand(1_000_000, 3, device="cuda")
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    plesio.knn(points, None, 1)
    outputs = len(points) * (8 + 4 + 8)
    assert torch.cuda.max_memory_allocated() - before > outputs + points.nbytes
    index = plesio.PointIndex(points)
    assert torch.cuda.memory_allocated() - before >= index.nbytes
    del index
    assert torch.cuda.memory_allocated() == before


def test_running_out_of_memory_raises_pytorchs_error():
    points = torch.rand(4_000_000, 3, device="cuda")
    index = plesio.PointIndex(points[:9])
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1e-6)
    try:
        with pytest.raises(torch.OutOfMemoryError):
            index.rebuild(points)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert_same(index.knn(None, 2), plesio.knn(points[:9], None, 2))


def test_mixed_devices():
    on_cpu = torch.rand(2, 9, 3)
    on_gpu = on_cpu.cuda()
    flat = plesio.FlatIndex(3)
    flat.add(on_gpu[0])
    for call in [
        lambda: plesio.knn(on_cpu, on_gpu, 1),
        lambda: plesio.knn(on_gpu, on_cpu.numpy(), 1),
        lambda: plesio.knn(on_gpu, on_gpu, 1, point_lengths=torch.tensor([1, 1])),
        lambda: plesio.gemv(on_gpu[0], on_cpu[0, 0]),
        lambda: plesio.PointIndex(on_gpu).knn(on_cpu, 1),
        lambda: flat.search(on_cpu[0], 1),
    ]:
        with pytest.raises(ValueError, match=r"is on (cpu|cuda:0) but .* is on (cpu|cuda:0)"):
            call()


def test_a_gpu_that_is_not_the_current_one():
    if torch.cuda.device_count() < 2:
        pytest.skip("one GPU")
    points = torch.rand(SHAPES[1], device="cuda:1")
    found = searches(points)
    assert torch.cuda.current_device() == 0 and {part.device.index for part in found} == {1}
    assert_same([part.to(0) for part in found], list(searches(points.to(0))))


def test_another_gpu_opens_no_context_on_the_first():
    if torch.cuda.device_count() < 2:
        pytest.skip("one GPU")
    code = """
import concurrent.futures, plesio, torch
points = torch.rand(1000, 3, device="cuda:1")
plesio.knn(points, None, 4)
concurrent.futures.ThreadPoolExecutor().submit(plesio.knn, points, None, 4).result()
assert not torch._C._cuda_hasPrimaryContext(0)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_cupys_current_stream():
    cupy = pytest.importorskip("cupy")
    values = cupy.random.rand(50_000, 3, dtype="float32")
    expected = plesio.knn(values, None, 8).indices.get()
    stream = cupy.cuda.Stream(non_blocking=True)
    with stream, torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
        points = cupy.zeros_like(values)
        torch.cuda._sleep(A_LONG_TIME)
        points[...] = values
        np.testing.assert_array_equal(plesio.knn(points, None, 8).indices.get(), expected)
