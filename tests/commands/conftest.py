import zlib

import numpy as np
import pytest
import soundfile as sf
from scipy import ndimage

pytest.register_assert_rewrite("program")


def pytest_configure(config):
    config.addinivalue_line("markers", "unsanitized: runs the program too often or too long for a sanitized build")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture
def take(rng):
    """Writes x.wav, and returns [channels, samples] with full scale at 1."""
    samples = rng.integers(-20000, 20000, (40000, 2), "i2")
    sf.write("x.wav", samples, 16000)
    return samples.T / 32768


@pytest.fixture
def scene(rng):
    layers = [ndimage.gaussian_filter(rng.standard_normal((160, 180)), blur) for blur in (1.5, 5)]
    return 120 + sum(20 * layer / layer.std() for layer in layers)
