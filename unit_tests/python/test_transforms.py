"""Under PyTorch's tracers and transforms, a call gives the right result or an error."""

import copy
import subprocess
import sys

import numpy as np
import pytest

import plesio

torch = pytest.importorskip("torch")
make_fx = pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx
forward_ad, func = torch.autograd.forward_ad, torch.func

pytestmark = [
    pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning"),
    pytest.mark.filterwarnings("ignore:.*torch.jit.*(deprecated|not supported)"),
    pytest.mark.filterwarnings("ignore:There is a performance drop"),
]


def cloud(device, dtype=torch.float64):
    return torch.rand(12, 3, dtype=dtype, device=device)


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, points):
        return self.function(points)


def compiled(function, **options):
    torch.compiler.reset()
    return torch.compile(function, backend="aot_eager", **options)


# Each makes, from a function and an example, something that should be the same function.
TRACERS = {
    "make_fx": lambda f, x: make_fx(f)(x),
    "make_fx_fake": lambda f, x: make_fx(f, tracing_mode="fake")(x),
    "make_fx_symbolic": lambda f, x: make_fx(f, tracing_mode="symbolic")(x),
    "make_fx_pre_dispatch": lambda f, x: make_fx(f, pre_dispatch=True)(x),
    "export": lambda f, x: torch.export.export(Module(f), (x,), strict=False).module(),
}
if hasattr(torch.jit, "trace"):
    TRACERS["jit"] = lambda f, x: torch.jit.trace(f, (x,), check_trace=False)
TRANSFORMS = {
    "functionalize": lambda f, x: func.functionalize(f),
    "vmap": lambda f, x: lambda y: func.vmap(f)(torch.stack([x, y]))[1],
    "jvp": lambda f, x: lambda y: func.jvp(f, (y,), (x,))[0],
    "vjp": lambda f, x: lambda y: func.vjp(f, y)[0],
}
WHOLE_GRAPHS = {
    "compile": lambda f, x: compiled(f, fullgraph=True),
    "strict_export": lambda f, x: torch.export.export(Module(f), (x,), strict=True).module(),
}
WRAPPERS = TRACERS | TRANSFORMS | WHOLE_GRAPHS


def operators(points):
    batch = points.reshape(2, 6, 3)
    near = plesio.torch.knn_points(batch[:, :4], batch, K=3, return_nn=True)
    inside = plesio.torch.ball_query(batch, batch, K=4, radius=0.6)
    parts = [
        *plesio.knn(points, None, 3),
        plesio.ball_query(points, None, 0.6, 4, padding="first").squared_distances,
        plesio.farthest_points(points, 4),
        plesio.gemv(points, points[0], points[:, 1], alpha=2.0, beta=3.0),
        *near,
        *inside,
        *plesio.torch.sample_farthest_points(batch, K=3),
        *plesio.torch.edges(points, 0.4, [1, 1, 1], capacity=80),
        points[plesio.torch.neighbor_list(points, 2.0)[1]].sum(0),
        points[plesio.torch.neighbor_list(points, 2.0, sort_rows=True)[1]].sum(0),
    ]
    return torch.cat([part.flatten().to(points.dtype) for part in parts])


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_operators_follow_new_input(device, wrapper):
    example, points = cloud(device), cloud(device)
    torch.testing.assert_close(WRAPPERS[wrapper](operators, example)(points), operators(points))


def other_calls(device):
    stored = torch.rand(40, 3, dtype=torch.float64, device=device)
    index, pairs = plesio.PointIndex(stored), plesio.NeighborList(0.7, sort_rows=True)
    flat, ivf = plesio.FlatIndex(3), plesio.IvfPqIndex(3, 2, 1, bits=4)
    ivf.train(stored)
    for vectors in (flat, ivf):
        vectors.add(stored)

    def added(points):
        fresh = plesio.FlatIndex(3)
        fresh.add(points)
        return fresh.reconstruct([0, 1])

    def rebuilt(points):
        twin = copy.copy(index)
        twin.rebuild(points)
        return twin.knn(None, 2).squared_distances

    return {
        "PointIndex": lambda p: plesio.PointIndex(p).knn(None, 2).squared_distances,
        "rebuild": rebuilt,
        "knn": lambda p: index.knn(p, 2).squared_distances,
        "no_tensor": lambda p: p.sum() + index.knn(None, 2).squared_distances,
        "ball_query": lambda p: index.ball_query(p, 2.0, 2).squared_distances,
        "radius_search": lambda p: index.radius_search(p, 0.5).squared_distances,
        "pairs": lambda p: pairs.pairs(p).displacements,
        "add": added,
        "search": lambda p: flat.search(p, 2).values,
        "range_search": lambda p: flat.range_search(p, 0.5).values,
        "ivf_search": lambda p: ivf.search(p, 2, 2).values,
        "kmeans": lambda p: plesio.kmeans(p, 2).centroids,
    }


@pytest.mark.parametrize("wrapper", TRACERS | TRANSFORMS)
def test_other_calls_refuse_tracers_and_transforms(device, wrapper):
    example = cloud(device)
    for call in other_calls(device).values():
        expected = call(example)
        with pytest.raises(plesio.Error, match=r"cannot be (traced|used inside a transform)"):
            WRAPPERS[wrapper](call, example)(example)
        torch.testing.assert_close(call(example), expected)


def test_other_calls_run_between_compiled_graphs(device):
    calls = other_calls(device)
    del calls["rebuild"]  # The compiler would spend its time on the module `copy`.
    for call in calls.values():
        between = compiled(lambda p, call=call: 2 * call(p + 1 / 8))
        for points in (cloud(device), cloud(device)):
            torch.testing.assert_close(between(points), 2 * call(points + 1 / 8))


@pytest.mark.parametrize("wrapper", WHOLE_GRAPHS)
def test_other_calls_are_no_part_of_a_whole_graph(device, wrapper):
    points = cloud(device)
    with pytest.raises(RuntimeError, match="disable"):
        WRAPPERS[wrapper](other_calls(device)["knn"], points)(points)


def test_numpy_calls_inside_a_compiled_function(rng):
    def search(points):
        return plesio.knn(2 * points, None, 2).squared_distances + 1

    between = compiled(search)
    for points in rng.random((2, 9, 3)):
        np.testing.assert_array_equal(between(points), search(points))


def test_compiling_needs_no_import_beforehand():
    script = """
import plesio, torch
search = torch.compile(lambda p: plesio.knn(p, None, 2).indices, fullgraph=True, backend="eager")
print(search(torch.tensor([[0.0], [1.0]])).tolist())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[[0, 1], [1, 0]]\n", done.stderr


def test_a_mode_that_only_looks_on_is_no_tracer(device):
    points = cloud(device)
    with pytest.importorskip("torch.utils.flop_counter").FlopCounterMode(display=False):
        found = plesio.PointIndex(points).knn(None, 2)
    torch.testing.assert_close(found, plesio.knn(points, None, 2))


@pytest.mark.parametrize("tracer", sorted({"make_fx", "jit"} & set(TRACERS)))
def test_a_tensor_that_is_read_as_a_number_is_not_baked_in(device, tracer):
    def count(points):
        return (points > 0.5).sum()

    for call in [
        lambda p: plesio.knn(p, None, count(p))[1],
        lambda p: plesio.gemv(p, p[0], alpha=p[0, 0]),
        lambda p: plesio.knn(p, [[p[0, 0], 0.0, 0.0]], 1)[1],
        lambda p: plesio.torch.sample_farthest_points(p[None], K=count(p)[None])[0],
    ]:
        with pytest.raises(plesio.Error, match=r"tensor .*cannot be traced"):
            TRACERS[tracer](call, cloud(device))


def test_only_eager_calls_may_wait(device, monkeypatch):
    seen = []

    def watched(function):
        return lambda *arguments: seen.append(arguments[-1]) or function(*arguments)

    def searches(points):
        picks = plesio.farthest_points(points, 2)
        return plesio.knn(points, None, 2)[0] + plesio.ball_query(points, None, 1.0, 2)[0] + picks

    for name in ("find_neighbors", "sample_farthest"):
        monkeypatch.setattr(plesio._search, name, watched(getattr(plesio._search, name)))
    points = cloud(device)
    searches(points)
    assert seen == [True] * 3
    for tracer in (TRACERS | WHOLE_GRAPHS).values():
        seen.clear()
        tracer(searches, points)(points)
        assert seen and not any(seen)


def by_forward_ad(function, points, tangent):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(function(forward_ad.make_dual(points, tangent))).tangent


def by_jvp(function, points, tangent):
    return func.jvp(function, (points,), (tangent,))[1]


def summed(points):
    return plesio.knn(points, None, 2).squared_distances.sum()


@pytest.mark.parametrize("derive", [by_forward_ad, by_jvp])
@pytest.mark.parametrize("way", ["eager", "traced", "exported", "compiled"])
def test_forward_mode(device, derive, way):
    points = torch.tensor([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]], device=device)
    function = summed
    if way in ("traced", "exported"):
        function = TRACERS["make_fx" if way == "traced" else "export"](summed, points.clone())

    def derivative(at):
        return derive(function, at, at.clone())

    if way == "compiled":
        derivative = compiled(derivative, fullgraph=True)
    assert derivative(points).item() == 6


def squared_operators(points):
    return operators(points).square().sum()


def test_every_transform_agrees_with_the_backward_pass(device):
    points = cloud(device)
    gradient = torch.autograd.functional.jacobian(squared_operators, points)
    hessian = torch.autograd.functional.hessian(squared_operators, points)
    for first in (func.grad, func.jacfwd):
        torch.testing.assert_close(first(squared_operators)(points), gradient)
        for second in (func.jacrev, func.jacfwd):
            torch.testing.assert_close(second(first(squared_operators))(points), hessian)
    torch.testing.assert_close(func.hessian(squared_operators)(points), hessian)
    each = func.vmap(func.grad(squared_operators))(torch.stack([cloud(device), points]))
    torch.testing.assert_close(each[1], gradient)
    traced = make_fx(func.grad(squared_operators))(cloud(device))
    torch.testing.assert_close(traced(points), gradient)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
@pytest.mark.parametrize("norm", [1, 2, torch.inf])
def test_forward_mode_keeps_the_bits_and_the_padding(device, dtype, norm):
    def distances(points):
        return plesio.knn(points, None, 12, norm=norm).squared_distances

    points = cloud(device, dtype)
    points[3, 0], points[5, 1] = torch.nan, torch.inf
    found, tangent = func.jvp(distances, (points,), (torch.rand_like(points),))
    assert torch.equal(found, distances(points))
    assert tangent.isfinite().all() and not tangent[found.isinf()].any()


def test_transforms_of_a_search_without_points(device):
    def total(queries):
        return plesio.torch.knn_points(queries, queries[:, :0], K=2).dists.sum()

    for derive in (func.grad, func.jacfwd):
        assert not derive(total)(cloud(device)[None]).any()


def test_other_calls_refuse_a_tangent(device):
    points, calls = cloud(device), other_calls(device)
    call = calls.pop("no_tensor")  # Its tangent does not pass through Plesio.
    expected = torch.autograd.functional.jvp(call, points, points)[1]
    torch.testing.assert_close(by_forward_ad(call, points, points.clone()), expected)
    for call in calls.values():
        with pytest.raises(plesio.Error, match="tangent, which would be lost"):
            by_forward_ad(call, points, points.clone())


def test_other_calls_refuse_a_backward_pass(device):
    points, calls = cloud(device).requires_grad_(), other_calls(device)
    calls["cell"] = lambda p: plesio.PointIndex(p.detach(), cell=p[0] + 1).knn(None, 2)[1]
    for name in calls.keys() - {"no_tensor", "add"}:
        loss = calls[name](points).sum() + points.sum()
        with pytest.raises(plesio.Error, match="has no gradient"):
            torch.autograd.grad(loss, points)
        with torch.no_grad():
            assert not calls[name](points).requires_grad


@pytest.mark.parametrize("compiles", [False, True])
def test_the_indices_of_other_calls_serve_a_backward_pass(device, compiles):
    def loss(points, search):
        indices, distances = search(points)
        return ((points[:, None] - points[indices]).square().sum(-1) * (distances < 9)).sum()

    points = cloud(device).requires_grad_()
    found = (compiled(loss) if compiles else loss)(
        points, lambda p: plesio.PointIndex(p).knn(None, 2)
    )
    torch.testing.assert_close(*(torch.autograd.grad(v, points) for v in (found, summed(points))))


def test_gradients_are_not_lost_in_lists_or_factors(device):
    points = cloud(device).requires_grad_()
    with pytest.raises(TypeError, match=r"queries lists tensors .*torch\.stack"):
        plesio.knn(points, [list(points[0])], 1)
    with pytest.raises(TypeError, match="alpha is a tensor whose gradient would be lost"):
        plesio.gemv(points, points[0], alpha=points[0, 0])
    with pytest.raises(plesio.Error, match="beta has a forward-mode tangent"):
        by_forward_ad(lambda p: plesio.gemv(p, p[0], beta=p[0, 0]), *torch.rand(2, 4, 3))
