"""spectrum of images: peaks and density."""

import numpy as np
import pytest
import tifffile
from program import array, assert_close, messages, refused, table
from scipy import signal
from synthetic import grating, texture


def test_image_peaks(rng):
    x = texture(rng, (200, 310), 5) + grating((200, 310), 0.1234, -0.2, 6) + grating((200, 310), 0, 0.3111, 3)
    tifffile.imwrite(
        "x.tif",
        (x + rng.standard_normal(x.shape)).astype("f4"),
        imagej=True,
        resolution=(4, 4),
        metadata={"unit": "micron"},
    )
    got = table("spectrum x.tif --peaks 2 --pixel-size auto")
    np.testing.assert_allclose(
        [got["fy"] / 4 * 200, got["fx"] / 4 * 310], [[0.1234 * 200, 0], [-0.2 * 310, 0.3111 * 310]], atol=0.05
    )
    np.testing.assert_allclose(got["amplitude"], [6, 3], rtol=0.02)
    assert "0.25 um" in messages("spectrum x.tif --peaks 1")


@pytest.mark.unsanitized
@pytest.mark.parametrize("fy,fx", [(0.125, 0.25), (0, 0.5), (0.25, 0)])
def test_a_clean_grating_reads_its_amplitude(fy, fx):
    y, x = np.indices((64, 96))
    np.save("x.npy", 100 + 7 * np.cos(2 * np.pi * (fy * y + fx * x)))
    assert array("spectrum x.npy")[int(fy * 64), int(fx * 96)] == pytest.approx(7, rel=1e-5)
    got = table("spectrum x.npy --peaks 3")
    np.testing.assert_allclose([got["fy"], got["fx"], got["amplitude"]], [[fy], [fx], [7]], atol=1e-4)


def test_spectrum_says_when_peaks_are_noise(rng):
    counts = rng.poisson(3, (128, 128))
    np.save("noise.npy", counts)
    np.save("lattice.npy", counts + np.cos(np.arange(128)))
    assert "no peak stands out from the noise" in messages("spectrum noise.npy --peaks 2")
    assert "only 1 of" in messages("spectrum lattice.npy --peaks 2")
    assert messages("spectrum lattice.npy --peaks 1") == ""


def test_density_matches_the_periodogram(scene):
    np.save("x.npy", scene)
    window = np.outer(*(signal.get_window(("kaiser", 6), length) for length in scene.shape))
    want = abs(np.fft.rfft2((scene - scene.mean()) * window)) ** 2 / (window**2).sum() * 0.5 * 2
    assert_close(array("spectrum x.npy --density --window kaiser:6 --pixel-size 0.5um,2um"), want, 1e-5)
    assert list(table("spectrum x.npy --radial --density")) == ["frequency", "psd"]
    refused("spectrum x.npy --detrend linear", 3, "--detrend plane")
