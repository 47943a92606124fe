import os
from pathlib import Path

import numpy as np
import pytest

import plesio


class Kind:
    """Makes arrays of one framework on one device from NumPy's, and back."""

    def __init__(self, name):
        self.name = name
        self.framework, _, self.device = name.partition("-")
        self.module = pytest.importorskip(self.framework)
        if self.device == "cuda" and not (plesio.has_cuda and self._finds_gpu()):
            pytest.skip("no GPU, or a build without CUDA")

    def _finds_gpu(self):
        return self.module.cuda.is_available()

    def __call__(self, values):
        values = np.array(values, order="C")
        if self.framework == "torch":
            return self.module.from_numpy(values).to(self.device)
        return self.module.asarray(values)

    def numpy(self, array):
        """Also checks that the array is of this kind."""
        if self.framework == "torch":
            assert array.device.type == self.device
            return array.detach().cpu().numpy()
        assert type(array) is self.module.ndarray
        return array.get() if self.framework == "cupy" else array

    def assert_same(self, found, expected):
        for ours, theirs in zip(found, expected, strict=True):
            np.testing.assert_array_equal(self.numpy(ours), theirs, strict=True)


@pytest.fixture(params=["numpy-cpu", "torch-cpu", "torch-cuda", "cupy-cuda"])
def kind(request):
    return Kind(request.param)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    """For tests of PyTorch alone."""
    Kind(f"torch-{request.param}").module.manual_seed(0)
    return request.param


@pytest.fixture
def gpu():
    Kind("torch-cuda").module.manual_seed(0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def data_file():
    """Gives the path of a file of real data, or skips the test."""

    def find(name):
        if "PLESIO_DATA_DIR" not in os.environ:
            pytest.skip("PLESIO_DATA_DIR is not set")
        return Path(os.environ["PLESIO_DATA_DIR"], name)

    return find
