"""Values that only the device can read give the same error on every device."""

import numpy as np
import pytest

import plesio


@pytest.fixture
def points(kind, rng):
    return kind(rng.random((1, 4, 3), dtype="float32"))


@pytest.mark.parametrize("length", [6, -1])
def test_lengths(kind, points, length):
    lengths = kind([length])
    for call in [
        lambda: plesio.knn(points, None, 2, point_lengths=lengths),
        lambda: plesio.ball_query(points, points, 1.0, 2, query_lengths=lengths),
        lambda: plesio.farthest_points(points, 2, lengths=lengths),
        lambda: plesio.PointIndex(points, lengths=lengths),
        lambda: plesio.PointIndex(points).radius_search(points, 1.0, query_lengths=lengths),
    ]:
        with pytest.raises(plesio.Error, match=rf"lengths\(0\) of \w+ is {length}; it must be"):
            call()


def test_radii(kind, points):
    radii = kind(np.float32([[1, 1, -1, 1]]))
    for call in [
        lambda: plesio.ball_query(points, None, radii, 2),
        lambda: plesio.knn(points, None, 2, max_radius=radii),
        lambda: plesio.PointIndex(points).radius_search(None, radii),
    ]:
        with pytest.raises(plesio.Error, match="radius of query 2 is -1; it must be 0 or more"):
            call()


def test_the_start_of_sampling(kind, points):
    with pytest.raises(plesio.Error, match=r"starts\(0\) is 9"):
        plesio.farthest_points(points, 2, starts=kind([9]))


@pytest.mark.parametrize(("scale", "cause"), [(3e22, "overflow"), (1e-23, "underflow")])
def test_scale(kind, rng, scale, cause):
    points = kind((rng.random((1000, 3)) * scale).astype("float32"))
    with pytest.raises(plesio.Error, match=f"a scale at which squared distances {cause}"):
        plesio.PointIndex(points)
