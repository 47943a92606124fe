"""Edges in traced, compiled, exported and captured graphs, whose cells change."""

import io
import subprocess
import sys

import numpy as np
import pytest

import plesio

torch = pytest.importorskip("torch")
make_fx = pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx
from structures import assert_edges, assert_pairs, random_batch  # noqa: E402

edges, neighbor_list = plesio.torch.edges, plesio.torch.neighbor_list
pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.*(deprecated|not supported)")

CUTOFF, CAPACITY = 2.6, 600
A_LONG_TIME = 400_000_000  # Clock cycles.


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, positions, cells, periodic, offsets):
        return self.function(positions, cells, periodic, offsets)


def compiled(function, backend="aot_eager", **options):
    torch.compiler.reset()
    return torch.compile(function, fullgraph=True, backend=backend, **options)


def exported(function, example, strict):
    atoms, structures = torch.export.Dim("atoms"), torch.export.Dim("structures")
    shapes = [{0: atoms}, {0: structures}, {0: structures}, {0: structures + 1}]
    program = torch.export.export(
        Module(function), (*example,), dynamic_shapes=shapes, strict=strict
    )
    file = io.BytesIO()
    torch.export.save(program, file)
    file.seek(0)
    return torch.export.load(file).module()


# Each makes, from a function and example arguments, the same function for any sizes.
TRACERS = {
    "make_fx": lambda f, example: make_fx(f)(*example),
    "make_fx_symbolic": lambda f, example: make_fx(f, tracing_mode="symbolic")(*example),
    "export": lambda f, example: exported(f, example, strict=False),
    "strict_export": lambda f, example: exported(f, example, strict=True),
    "compile": lambda f, example: compiled(f, dynamic=True),
}


def searches(positions, *system):
    return (
        tuple(edges(positions, CUTOFF, *system)),
        tuple(edges(positions, CUTOFF, *system, capacity=CAPACITY, max_neighbors=4)),
        neighbor_list(positions, CUTOFF, *system, half=True),
        neighbor_list(positions, CUTOFF, *system, sort_rows=True),
    )


@pytest.mark.parametrize("tracer", TRACERS)
def test_a_graph_follows_new_structures(device, rng, tracer):
    traced = TRACERS[tracer](searches, random_batch(rng, (2, 4, 1, 3, 1)).on(device))
    for sizes in [(5, 0, 1, 7), (3, 6)]:
        batch = random_batch(rng, sizes)
        every, nearest, half, in_order = traced(*batch.on(device))
        assert_edges(every, batch.edges(CUTOFF), CUTOFF)
        assert_edges(nearest, batch.edges(CUTOFF, nearest=4), CUTOFF, CAPACITY)
        assert_pairs(half, batch.edges(CUTOFF, half=True))
        assert_pairs(in_order, batch.edges(CUTOFF))


def energy(positions, cells, periodic, offsets=None, **options):
    vectors = edges(positions, CUTOFF, cells, periodic, offsets, **options).vectors
    return (1 - vectors.square().sum(1) / CUTOFF**2).clamp(min=0).pow(3).sum()


def with_gradients(function, positions, cells, *others, **options):
    inputs = positions.detach().requires_grad_(), cells.detach().requires_grad_()
    value = function(*inputs, *others, **options)
    return value.detach(), *torch.autograd.grad(value, inputs)


@pytest.mark.parametrize("capacity", [None, CAPACITY])
@pytest.mark.parametrize("dynamic", [False, True])
def test_compiled_gradients(device, rng, capacity, dynamic):
    # On a CPU, Inductor spends a minute in the C++ compiler.
    function = compiled(energy, "inductor" if device == "cuda" else "aot_eager", dynamic=dynamic)
    for step in range(3):
        inputs = random_batch(rng, (5, 0, 1, 7) + (2,) * step * dynamic).on(device)
        with torch.compiler.set_stance("fail_on_recompile" if step else "default"):
            found = with_gradients(function, *inputs, capacity=capacity)
        torch.testing.assert_close(found, with_gradients(energy, *inputs))


@pytest.mark.parametrize(("mode", "capacity"), [("real", CAPACITY), ("symbolic", None)])
def test_traced_gradients(device, rng, capacity, mode):
    def step(positions, cells, periodic, offsets):
        return with_gradients(energy, positions, cells, periodic, offsets, capacity=capacity)

    traced = make_fx(step, tracing_mode=mode)(*random_batch(rng).on(device))
    inputs = random_batch(rng, (4, 3, 2, 4)).on(device)
    torch.testing.assert_close(traced(*inputs), step(*inputs))


def test_python_values_in_a_graph(device, rng):
    lengths, slab = [3.1, 2.9, 3.3], [True, True, False]
    batch = random_batch(rng, (4, 5)).sharing(np.diag(lengths), slab)
    each, arrays = batch.periodic.tolist(), (batch.cells, np.array(slab), batch.offsets)

    def search(positions):
        return (
            edges(positions, CUTOFF, lengths, slab, [0, 4, 9]),
            edges(positions, CUTOFF, lengths, each, batch=[0] * 4 + [1] * 5),
            edges(positions, CUTOFF, *arrays),
        )

    positions = batch.on(device)[0]
    for graph in (compiled(search), make_fx(search, tracing_mode="fake")(positions / 2)):
        for found in graph(positions):
            assert_edges(found, batch.edges(CUTOFF), CUTOFF)


def test_a_capacity_that_follows_the_size(device, rng):
    def search(positions, *system):
        return tuple(edges(positions, CUTOFF, *system, capacity=40 * positions.shape[0]))

    example, batch = random_batch(rng).on(device), random_batch(rng, (3, 6))
    for tracer in ("export", "compile"):
        found = TRACERS[tracer](search, example)(*batch.on(device))
        assert_edges(found, batch.edges(CUTOFF), CUTOFF, 40 * 9)


def test_opcheck(device, rng):
    positions, cells, periodic, offsets = random_batch(rng).on(device)
    others = periodic, offsets, None, None, 7, None, CUTOFF, False, False
    tracked = positions.clone().requires_grad_(), cells.clone().requires_grad_()
    for op, arguments in [
        (torch.ops.plesio.edges, (*tracked, *others, CAPACITY, None, None)),
        (torch.ops.plesio.neighbor_list, (positions, cells, *others, False)),
    ]:
        assert set(torch.library.opcheck(op.default, arguments).values()) == {"SUCCESS"}


def warmed_up(function):
    """PyTorch asks for this before it captures a backward pass."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        function()
    torch.cuda.synchronize()


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("nearest", [None, 4])
@pytest.mark.parametrize("flags", [None, [True, False, True]])
@pytest.mark.parametrize("layout", ["offsets", "batch"])
def test_a_cuda_graph_follows_new_structures(rng, nearest, flags, layout):
    def tensors(batch):
        return [*batch.on("cuda")[:3], torch.tensor(getattr(batch, layout), device="cuda")]

    held = positions, cells, periodic, indices = tensors(random_batch(rng))
    system = cells, periodic if flags is None else flags
    options = {layout: indices, "capacity": 4000, "max_neighbors": nearest}

    def step():
        found = edges(positions, CUTOFF, *system, **options)
        return found, with_gradients(energy, positions, *system, **options)

    warmed_up(step)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found, gradients = step()
    for sizes, scale in [((4, 3, 2, 4), 1), ((0, 13, 0, 0), 4), ((3, 3, 3, 4), 0.5)]:
        batch = random_batch(rng, sizes).sharing(flags=flags)
        batch = batch._replace(positions=batch.positions * scale, cells=batch.cells * scale)
        for tensor, values in zip(held, tensors(batch), strict=True):
            tensor.copy_(values)
        graph.replay()
        assert_edges(found, batch.edges(CUTOFF, nearest=nearest), CUTOFF, 4000)
        torch.testing.assert_close(gradients, step()[1])


@pytest.mark.usefixtures("gpu")
def test_inductors_own_cuda_graphs(rng):
    function = compiled(energy, "inductor", mode="reduce-overhead")
    for _ in range(4):  # It warms up, records, and then replays.
        inputs = random_batch(rng).on("cuda")
        found = [part.clone() for part in with_gradients(function, *inputs, capacity=CAPACITY)]
        torch.testing.assert_close(found, list(with_gradients(energy, *inputs)))


@pytest.mark.usefixtures("gpu")
def test_a_capacity_runs_on_the_current_stream_without_waiting(rng):
    batch = random_batch(rng)
    values, *system = batch.on("cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        positions = values * 2
        edges(positions, CUTOFF, *system, capacity=CAPACITY)  # First allocations may wait.
        torch.cuda._sleep(A_LONG_TIME)
        awake = torch.cuda.current_stream().record_event()
        found = edges(positions.copy_(values), CUTOFF, *system, capacity=CAPACITY)
        assert not awake.query()
    torch.cuda.synchronize()
    assert_edges(found, batch.edges(CUTOFF), CUTOFF, CAPACITY)


SPOILED_GRAPH = """
import torch, plesio.torch
positions, cell = torch.zeros(1, 3, device="cuda"), 2 * torch.eye(3, device="cuda")
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    found = plesio.torch.edges(positions, 2.5, cell, capacity=6)
graph.replay()
print(found.count.item(), flush=True)
{spoil}
graph.replay()
torch.cuda.synchronize()
"""


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(
    ("spoil", "cause"), [("cell /= 2", "capacity"), ("positions += torch.inf", "finite")]
)
def test_bad_values_in_a_cuda_graph_are_a_device_assertion(spoil, cause):
    command = [sys.executable, "-c", SPOILED_GRAPH.format(spoil=spoil)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode != 0 and ended.stdout.startswith("6\n"), ended.stderr
    assert cause in ended.stderr
