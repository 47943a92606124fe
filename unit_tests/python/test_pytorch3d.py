import numpy as np
import pytest
import reference

import plesio

torch = pytest.importorskip("torch")


@pytest.fixture
def batch(rng, device):
    """p1, p2, lengths1 and lengths2, as NumPy arrays and as tensors."""
    p1, p2 = (rng.integers(0, 5, (3, n, 3)).astype(np.float32) for n in (12, 30))
    arrays = p1, p2, np.array([12, 4, 9]), np.array([30, 2, 0])
    return arrays, [torch.from_numpy(array).to(device) for array in arrays]


def gathered(points, indices):
    values = points[np.arange(len(points))[:, None, None], indices]
    return np.where(indices[..., None] < 0, np.float32(0), values)


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_array_equal(ours.cpu().numpy(), theirs, strict=True)


@pytest.mark.parametrize("norm", [1, 2])
def test_knn_points_pads_with_zero(batch, norm):
    (p1, p2, lengths1, lengths2), tensors = batch
    indices, distances = reference.search_batch(p2, p1, lengths2, lengths1, 5, norm=norm)
    distances[indices < 0] = indices[indices < 0] = 0
    neighbors = gathered(p2, np.where(np.arange(5) < lengths2[:, None, None], indices, -1))
    assert_same(
        plesio.torch.knn_points(*tensors, norm, 5, -1, True), (distances, indices, neighbors)
    )
    assert plesio.torch.knn_points(*tensors[:2]).knn is None


def test_ball_query_is_strict_and_pads_distances_with_zero(batch):
    (p1, p2, lengths1, lengths2), tensors = batch
    indices, distances = reference.search_batch(
        p2, p1, lengths2, lengths1, 6, 2, first=True, strict=True
    )
    distances[indices < 0] = 0
    found = plesio.torch.ball_query(*tensors, 6, 2.0)
    assert_same(found, (distances, indices, gathered(p2, indices)))


def test_knn_gather_reads_nothing_through_padding(device):
    features = torch.tensor([[[7.0], [8.0]]], device=device)
    for indices, expected in [([1, -1], [8, 0]), ([1, 0, 0], [8, 7, 0])]:
        found = plesio.torch.knn_gather(features, torch.tensor([[indices]], device=device))
        assert found.flatten().tolist() == expected


@pytest.mark.parametrize("counts", [list, torch.tensor])
def test_sample_farthest_points(batch, counts):
    (_, points, _, lengths), tensors = batch
    indices = np.stack([reference.farthest(p[:n], 8) for p, n in zip(points, lengths, strict=True)])
    indices[0, 6:] = -1
    found = plesio.torch.sample_farthest_points(tensors[1], tensors[3], counts([6, 8, 3]))
    assert_same(found, (gathered(points, indices[:, None])[:, 0], indices))


def test_random_starts_cover_each_cloud(device):
    points = torch.rand(200, 9, 3, device=device)
    lengths = torch.full((200,), 4, device=device)
    _, indices = plesio.torch.sample_farthest_points(points, lengths, 2, random_start_point=True)
    assert set(indices[:, 0].tolist()) == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("lengths", "starts"), [(None, [44, 239, 933, 760]), ([1000, 500, 30, 1], [496, 384, 2, 0])]
)
def test_random_starts_are_pytorch3ds(lengths, starts):
    """On the CPU, whose generator is the same everywhere."""
    points = torch.rand(4, 1000, 3)
    torch.manual_seed(0)
    _, indices = plesio.torch.sample_farthest_points(points, lengths, 2, random_start_point=True)
    assert indices[:, 0].tolist() == starts


def test_bad_arguments():
    points = torch.rand(2, 5, 3)
    with pytest.raises(ValueError, match="norm is 3"):
        plesio.torch.knn_points(points, points, norm=3)
    with pytest.raises(ValueError, match=r"shape of p1 is \(5, 3\)"):
        plesio.torch.ball_query(points[0], points)
    with pytest.raises(ValueError, match="K and points must have 2 clouds"):
        plesio.torch.sample_farthest_points(points, K=[1])
