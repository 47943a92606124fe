import pytest

torch = pytest.importorskip("torch")
cluster = pytest.importorskip("plesio.torch.cluster")

SIZES = [40, 0, 3, 90], [7, 0, 12, 30]


@pytest.fixture
def clouds(device):
    """x, y, batch_x and batch_y."""
    batches = [torch.repeat_interleave(torch.tensor(sizes, device=device)) for sizes in SIZES]
    return *(
        torch.rand(len(batch), 3, dtype=torch.float64, device=device) for batch in batches
    ), *batches


def brute_force(x, y, batch_x, batch_y, most, r=None, skips_own=False):
    pairs = []
    for i, distances in enumerate(torch.cdist(y, x).tolist()):
        rows = [
            j for j in (batch_x == batch_y[i]).nonzero()[:, 0].tolist() if j != i or not skips_own
        ]
        found = (
            sorted(rows, key=distances.__getitem__)
            if r is None
            else [j for j in rows if distances[j] < r]
        )
        pairs += [[i, j] for j in found[:most]]
    return pairs


def test_searches_give_edges_in_order(clouds):
    x, y, batch_x, batch_y = clouds
    own = x, x, batch_x, batch_x
    assert cluster.knn(x, y, 5, batch_x, batch_y).T.tolist() == brute_force(*clouds, 5)
    assert cluster.knn(x, y, 500).T.tolist() == brute_force(x, y, 0 * batch_x, 0 * batch_y, 500)
    for skips in (False, True):
        found = cluster.radius(x, y, 0.5, batch_x, batch_y, 6, ignore_same_index=skips)
        assert found.T.tolist() == brute_force(*clouds, 6, 0.5, skips)
        found = cluster.knn_graph(x, 4, batch_x, loop=not skips)
        assert found.flip(0).T.tolist() == brute_force(*own, 4, None, skips)
        found = cluster.radius_graph(x, 0.3, batch_x, not skips, flow="target_to_source")
        assert found.T.tolist() == brute_force(*own, 32, 0.3, skips)
    expected = [j for _, j in brute_force(y, x, batch_y, batch_x, 1)]
    assert cluster.nearest(x, y, batch_x, batch_y).tolist() == expected


@pytest.mark.parametrize("most", [150, 10**6])
def test_a_large_limit(device, most):
    x, y = torch.rand(2, 400, 3, dtype=torch.float64, device=device)
    rows = torch.arange(400, device=device)
    for batch_x, batch_y in [(rows // 300, rows // 350), (0 * rows, 0 * rows)]:
        for r in (0.2, 0.9):
            found = cluster.radius(x, y, r, batch_x, batch_y, most, ignore_same_index=True)
            assert found.T.tolist() == brute_force(x, y, batch_x, batch_y, most, r, True)


def test_fps_of_very_unequal_clouds(device):
    x = torch.rand(1000, 3, device=device)
    picks = cluster.fps(x, None, 1.0, False, ptr=[*range(301), *range(800, 1001)])
    middle = cluster.fps(x[300:800], None, 1.0, False) + 300
    assert picks.tolist() == [*range(300), *middle.tolist(), *range(800, 1000)]


def test_cosine(clouds):
    x, y = clouds[0] - 0.5, clouds[1] - 0.5
    expected = torch.cosine_similarity(y[:, None], x, dim=2).topk(3).indices
    assert torch.equal(cluster.knn(1e200 * x, y, 3, cosine=True)[1], expected.flatten())


@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16, torch.float, torch.int, torch.long])
def test_small_cases(device, dtype):
    x = torch.tensor([0, 0, 0, 2, 7], dtype=dtype, device=device)
    assert cluster.knn_graph(x, 1).tolist() == [[1, 0, 0, 0, 3], [0, 1, 2, 3, 4]]
    assert cluster.radius(x, x[3:], 5).tolist() == [[0, 0, 0, 0, 1], [0, 1, 2, 3, 4]]
    assert cluster.fps(x, random_start=False).tolist() == [0, 4, 3]
    assert cluster.knn(x[:0], x, 2).shape == cluster.radius(x, x, 0).shape == (2, 0)
    assert cluster.fps(x[:0]).shape == cluster.nearest(x[:0], x).shape == (0,)


def test_fps(clouds):
    x, _, batch, _ = clouds
    picks = cluster.fps(x, batch, 0.25, random_start=False)
    assert batch[picks].bincount().tolist() == [10, 0, 1, 23]
    assert picks[[0, 10, 11]].tolist() == [0, 40, 43]
    assert picks[12] == 43 + (x[43:] - x[43]).norm(dim=1).argmax()
    assert torch.equal(cluster.fps(x, None, 0.25, False, ptr=[0, 40, 40, 43, 133]), picks)
    shares = torch.tensor([0.5, 1, 0, 0.1], device=x.device)
    assert batch[cluster.fps(x, batch, shares)].bincount().tolist() == [20, 0, 0, 9]

    def drawn(seed):
        torch.manual_seed(seed)
        return cluster.fps(x, batch).tolist()

    assert drawn(1) == drawn(1) != drawn(2)


def test_against_torch_cluster(clouds):
    original = pytest.importorskip("torch_cluster")
    x, y, batch_x, batch_y = clouds
    for library_call in [
        lambda library: library.knn(x, y, 5, batch_x, batch_y),
        lambda library: library.knn_graph(x, 5, batch_x),
        lambda library: library.radius(x, y, 0.3, batch_x, batch_y).unique(dim=1),
        lambda library: library.radius_graph(x, 0.3, batch_x).unique(dim=1),
        lambda library: library.fps(x[43:], ratio=0.3, random_start=False),
        lambda library: library.nearest(x, y, batch_x, batch_y),
    ]:
        assert torch.equal(library_call(cluster), library_call(original))


def test_a_whole_graph_compiles(clouds):
    def features(x, y, batch_x, batch_y):
        picks = cluster.fps(x, batch_x, 0.5, random_start=False)
        edges = [
            cluster.radius(x, x[picks], 0.4, batch_x, batch_x[picks]),
            cluster.knn(x, y, 3, batch_x, batch_y),
            cluster.knn_graph(x, 3, batch_x),
            cluster.radius_graph(x, 0.3, batch_x),
        ]
        lengths = sum((x[ends[0]] - x[ends[1]]).square().sum() for ends in edges)
        return lengths + y[cluster.nearest(x, y, batch_x, batch_y)].sum(), cluster.fps(x, batch_x)

    x = clouds[0].requires_grad_()
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        found, picks = torch.compile(features, fullgraph=True, backend="aot_eager")(*clouds)
    expected, _ = features(*clouds)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(torch.autograd.grad(found, x), torch.autograd.grad(expected, x))
    assert len(picks) == 67


@pytest.mark.skipif(not hasattr(torch.jit, "script"), reason="this PyTorch has no TorchScript")
def test_torchscript(clouds):
    x, y, batch_x, _ = clouds
    for function, arguments in [
        (cluster.knn, (x, y, 3)),
        (cluster.radius_graph, (x, 0.3, batch_x)),
        (cluster.fps, (x, batch_x, 0.25, False)),
        (cluster.nearest, (x, y)),
    ]:
        assert torch.equal(torch.jit.script(function)(*arguments), function(*arguments))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x, b: cluster.knn_graph(x, 1, b.flip(0)), "batch is not sorted"),
        (lambda x, b: cluster.radius(x, x + 1, 1, b, b.flip(0)), "batch_y is not sorted"),
        (lambda x, b: cluster.fps(x, b.flip(0)), "batch is not sorted"),
        (lambda x, b: cluster.nearest(x, x, b - 1, b), "batch_x is not sorted from 0 on"),
        (lambda x, b: cluster.knn_graph(x, 1, b[:3]), "batch has 3 entries"),
        (lambda x, b: cluster.knn_graph(x, 1, b, batch_size=1), "batch_size is 1"),
        (lambda x, b: cluster.knn_graph(x, 1, flow="up"), "flow is 'up'"),
        (lambda x, b: cluster.knn_graph(x, -1), "k is -1"),
        (lambda x, b: cluster.radius_graph(x, -1), "r is -1"),
        (lambda x, b: cluster.fps(x, ratio=1.5), "ratio is 1.5"),
        (lambda x, b: cluster.fps(x, ptr=[0, 9]), "is 9"),
        (lambda x, b: cluster.nearest(x, x, b, 0 * b), "name the same clouds"),
    ],
)
def test_bad_arguments(device, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(torch.rand(4, 2, device=device), torch.tensor([0, 0, 1, 1], device=device))
