import pytest

import plesio

torch = pytest.importorskip("torch")


def scene(device, corners):
    vertices = torch.randn(12, 3, dtype=torch.float64, device=device, requires_grad=True)
    points = torch.randn(20, 3, dtype=torch.float64, device=device, requires_grad=True)
    return vertices, torch.arange(12, device=device).reshape(-1, corners), points


@pytest.mark.parametrize("width", [2, 3, 4])
def test_derivatives_are_those_of_finite_differences(device, width):
    vertices, corners, points = scene(device, width)

    def by_operator(vertices, points):
        return plesio.torch.closest(vertices, corners, points)[1:]

    def by_index(vertices, points):
        make = getattr(plesio.ShapeIndex, ["segments", "triangles", "tetrahedra"][width - 2])
        return make(vertices, corners).closest(points)[1:]

    quick = {"fast_mode": True, "nondet_tol": 1e-10}
    assert torch.autograd.gradcheck(by_operator, (vertices, points), check_forward_ad=True, **quick)
    assert torch.autograd.gradgradcheck(by_operator, (vertices, points), **quick)
    assert torch.autograd.gradcheck(by_index, (vertices, points), **quick)
    plain = by_operator(vertices.detach(), points.detach())
    assert all(map(torch.equal, by_index(vertices, points), plain))


def test_misses_and_degenerate_triangles_give_finite_gradients(device):
    vertices = torch.tensor([[0.0, 0, 0], [2, 0, 0]], device=device, requires_grad=True)
    points = torch.tensor(
        [[1, 3, 0], [torch.nan, 0, 0], [9, 9, 9]], device=device, requires_grad=True
    )
    found = plesio.torch.closest(vertices, [[0, 0, 1]], points, max_radius=4)
    found.squared_distances.sum().backward()
    assert found.indices.tolist() == [0, -1, -1]
    assert points.grad.tolist() == [[0, 6, 0], [0, 0, 0], [0, 0, 0]]
    assert vertices.grad.tolist() == [[0, -3, 0], [0, -3, 0]]


def test_it_is_a_proper_operator(device):
    vertices, faces, points = scene(device, 3)
    checks = ("test_schema", "test_autograd_registration", "test_faketensor")
    torch.library.opcheck(
        torch.ops.plesio.closest.default, (vertices, faces, points), test_utils=checks
    )

    def loss(vertices, points):
        return plesio.torch.closest(vertices, faces, points).squared_distances.sum()

    expected = torch.autograd.grad(loss(vertices, points), (vertices, points))
    compiled = torch.compile(loss, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(
        torch.autograd.grad(compiled(vertices, points), (vertices, points)), expected
    )
    torch.testing.assert_close(torch.func.grad(loss, (0, 1))(vertices, points), expected)


def test_other_calls_refuse_a_backward_pass(device):
    vertices, faces, points = scene(device, 3)
    index = plesio.ShapeIndex.triangles(vertices, faces)
    for values in (index.cast(points.detach(), points.detach()).t, index.winding_number(points)):
        with pytest.raises(plesio.Error, match="no gradient"):
            values.sum().backward()


@pytest.mark.parametrize("change", ["refit", "rebuild"])
def test_a_kept_cell_still_refuses_a_backward_pass(device, change):
    centers = torch.rand(5, 3, device=device)
    index = plesio.ShapeIndex.spheres(centers, 0.01, cell=torch.ones(3, requires_grad=True))
    getattr(index, change)(centers, 0.02)
    with pytest.raises(plesio.Error, match="no gradient"):
        index.closest(centers + 0.1).squared_distances.sum().backward()


def test_a_graph_captures_a_refit_and_a_search(gpu):
    vertices, faces, points = (tensor.detach() for tensor in scene("cuda", 3))
    index = plesio.ShapeIndex.triangles(vertices, faces)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        index.refit(vertices)
        found = index.closest(points)
    vertices += 1
    graph.replay()
    assert all(map(torch.equal, found, plesio.torch.closest(vertices, faces, points)))
