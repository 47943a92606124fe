import pytest

import plesio

torch = pytest.importorskip("torch")
ops = plesio.torch and torch.ops.plesio


def clouds(device, dtype=torch.float64):
    shapes = [(2, 9, 3), (2, 5, 3)]
    return [torch.rand(shape, dtype=dtype, device=device, requires_grad=True) for shape in shapes]


def test_knn_agrees_with_cdist(device):
    points, queries = torch.rand(2, 3, 500, 3, dtype=torch.float64, device=device)
    for norm in (1, 2):
        expected = torch.cdist(queries, points, norm, "donot_use_mm_for_euclid_dist")
        expected = expected.topk(8, largest=False)
        found = plesio.knn(points, queries, 8, norm=norm)
        torch.testing.assert_close(tuple(found), (expected.indices, expected.values**norm))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32, torch.float64])
def test_gemv_agrees_with_mv(device, dtype):
    a, x = torch.randn(50, 33, device=device).to(dtype), torch.randn(33, device=device).to(dtype)
    torch.testing.assert_close(plesio.gemv(a, x), torch.mv(a.double(), x.double()).to(dtype))


def test_opcheck(device):
    points, queries = clouds(device, torch.float32)
    lengths = torch.tensor([9, 2], device=device)
    a, x, y = (torch.rand(s, device=device, requires_grad=True) for s in [(4, 6), (6,), (4,)])
    for op, arguments in [
        (ops.knn, (points, queries, 3)),
        (ops.knn, (points.bfloat16().detach(), queries, 3, lengths, None, "zeros", 1)),
        (ops.ball_query, (points, queries, 0.6, 4, lengths, None, "first")),
        (ops.farthest_points, (points, 4, lengths, None, None, True)),
        (ops.gemv, (a, x)),
        (ops.gemv, (a, x, y, 2.0, 3.0)),
    ]:
        assert set(torch.library.opcheck(op.default, arguments).values()) == {"SUCCESS"}


SEARCHES = {
    "knn": lambda p, q: plesio.knn(p, q, 3)[1],
    "one_cloud": lambda p, q: plesio.knn(p[0], q[0], 3)[1],
    "self": lambda p, q: plesio.knn(p, None, 3, exclude_self=True)[1],
    "l1": lambda p, q: plesio.knn(p, q, 3, norm=1)[1],
    "linf": lambda p, q: plesio.knn(p, q, 3, norm=torch.inf)[1],
    "l1_ball": lambda p, q: plesio.ball_query(p, q, 9, 3, norm=1)[1],
    "padded": lambda p, q: plesio.knn(p, q, 4, point_lengths=[9, 2])[1].nan_to_num(posinf=0),
    "first": lambda p, q: plesio.ball_query(p, q, 0.6, 6, padding="first")[1].nan_to_num(posinf=0),
    "knn_points": lambda p, q: plesio.torch.knn_points(q, p, [5, 1], [2, 9], K=4).dists,
    "ball_query": lambda p, q: plesio.torch.ball_query(q, p, K=4, radius=0.5)[::2],
    "gemv": lambda p, q: plesio.gemv(p[0], q[0, 0], p[1, :, 0], alpha=2, beta=3),
    "plain_gemv": lambda p, q: plesio.gemv(p[0], q[0, 0]),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_gradcheck(device, name):
    inputs = clouds(device)
    assert torch.autograd.gradcheck(SEARCHES[name], inputs, nondet_tol=1e-12, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(
        SEARCHES[name], inputs, nondet_tol=1e-12, fast_mode=True, check_fwd_over_rev=True
    )


def test_points_that_take_no_part_get_no_gradient(device):
    points = torch.tensor([[[torch.nan], [1.0], [torch.inf]]], device=device, requires_grad=True)
    queries = torch.tensor([[[3.0], [torch.nan]]], device=device, requires_grad=True)
    plesio.torch.knn_points(queries, points, K=3).dists.sum().backward()
    assert points.grad.flatten().tolist() == [0, -4, 0]
    assert queries.grad.flatten().tolist() == [4, 0]


def test_autocast(device):
    layer = torch.nn.Linear(3, 3, device=device)
    points, queries = clouds(device, torch.float32)
    with torch.autocast(device, torch.bfloat16):
        moved = layer(points)
        found = plesio.knn(moved, queries, 3)
    assert moved.dtype == torch.bfloat16
    torch.testing.assert_close(found, plesio.knn(moved.float(), queries, 3), rtol=0, atol=0)
    found.squared_distances.sum().backward()
    assert layer.weight.grad.abs().sum() > 0


def network(points, queries):
    centers, _ = plesio.torch.sample_farthest_points(queries, K=4)
    near = plesio.torch.knn_points(centers, points, K=3, return_nn=True)
    inside = plesio.torch.ball_query(centers, points, K=5, radius=0.6)
    distances = plesio.knn(points, queries, 2).squared_distances
    product = plesio.gemv(points[0], queries[0, 0])
    return sum(part.sum() for part in (near.dists, near.knn, inside.knn, distances, product))


@pytest.mark.parametrize("dynamic", [False, True])
def test_compiles_as_one_graph(device, dynamic):
    torch.compiler.reset()
    # On a CPU, Inductor spends a minute in the C++ compiler.
    backend = "inductor" if device == "cuda" else "aot_eager"
    compiled = torch.compile(network, fullgraph=True, dynamic=dynamic, backend=backend)
    inputs = clouds(device, torch.float32)
    found, expected = compiled(*inputs), network(*inputs)
    torch.testing.assert_close(found, expected)
    gradients = (torch.autograd.grad(value, inputs) for value in (found, expected))
    torch.testing.assert_close(*gradients)


def test_compiles_with_a_radius_that_varies(device):
    def inside(points, queries, radius):
        return plesio.torch.ball_query(queries, points, K=5, radius=radius).idx

    torch.compiler.reset()
    compiled = torch.compile(inside, fullgraph=True, backend="aot_eager")
    inputs = clouds(device, torch.float32)
    for radius in (0.3, 0.5, 0.7, torch.tensor(0.4, device=device)):
        assert torch.equal(compiled(*inputs, radius), inside(*inputs, float(radius)))


def test_lists_keep_the_precision_of_their_tensors(device):
    points = torch.tensor([[0.7], [0.1]], dtype=torch.float64, device=device)
    assert plesio.knn(points, [[0.1]], 1).squared_distances.item() == 0
    assert plesio.ball_query(points, [[0.0]], [0.7], 1).indices.item() == 0


def test_lengths_may_be_lists(device):
    points = torch.rand(2, 5, 3, device=device)
    lengths = torch.tensor([5, 2], device=device)
    for call in (
        lambda sizes: plesio.torch.knn_points(points, points, sizes, sizes, K=3, return_nn=True),
        lambda sizes: plesio.torch.sample_farthest_points(points, sizes, K=3),
    ):
        torch.testing.assert_close(call([5, 2]), call(lengths))


def test_a_lazily_negated_view():
    values = torch.randn(9, 3, dtype=torch.complex64)
    found = plesio.PointIndex(values.conj().imag).knn(values.real, 2)
    torch.testing.assert_close(found, plesio.knn(-values.imag, values.real, 2))
