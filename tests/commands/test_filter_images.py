"""filter on images: notches, cutoffs, masks, kernels and deconvolution."""

import numpy as np
import pytest
from PIL import Image
from program import array, assert_close, decoded, messages, refused
from scipy import ndimage, signal
from synthetic import grating, texture


@pytest.mark.unsanitized
@pytest.mark.parametrize("flags", ["--notch auto", "--notch 0.171,0.123 --notch 0,0.2"])
def test_gratings_go_at_the_borders_too(rng, flags):
    clean = texture(rng, (201, 260), 4) + np.linspace(-60, 60, 260) + rng.standard_normal((201, 260))
    np.save("x.npy", clean + grating(clean.shape, 0.171, 0.123, 20) + grating(clean.shape, 0, 0.2, 20))
    left = array(f"filter x.npy {flags}") - clean
    assert left.std() < 0.3 and abs(left).max() < 2.5


def test_straight_edges_are_no_interference(rng):
    x = rng.standard_normal((256, 256))
    x[60:170, 90:200] += 100
    np.save("x.npy", x)
    assert "no periodic pattern" in messages("filter x.npy --notch auto")


def test_image_cutoffs_and_types():
    x = 100 + grating((90, 400), 0, 0.1, 40)
    Image.fromarray(np.rint(x).astype("u1")).save("x.png")
    for flag in ("--lowpass 0.1", "--highpass 0.2 --pixel-size 0.5mm"):
        got = array(f"filter x.png {flag}")
        assert got.dtype == np.float32 and got.mean() == pytest.approx(100, abs=0.2)
        assert abs(got - (x + 100) / 2)[:, 40:-40].max() < 0.5
    assert decoded("- < <(phasor filter x.png --lowpass 0.1)").dtype == np.uint8


def test_mask(rng):
    clean = texture(rng, (128, 160), 6) + np.linspace(-80, 80, 160)
    np.save("x.npy", clean + grating(clean.shape, 20 / 128, 30 / 160, 20))
    mask = np.full(clean.shape, 255, "u1")
    mask[64 + 19 : 64 + 22, 80 + 29 : 80 + 32] = 0
    Image.fromarray(mask).save("notch.png")
    assert abs(array("filter x.npy --mask notch.png") - clean).max() < 1
    y, x = np.indices(clean.shape)
    np.save("blur.npy", np.exp(-((y - 64) ** 2 + (x - 80) ** 2) / 400))
    assert abs(array("filter x.npy --mask blur.npy") - clean)[:, [0, -1]].mean() < 5


def test_kernels_and_deconvolution_match_their_formulas(rng, scene):
    kernel = rng.random((4, 7))
    np.save("x.npy", scene)
    np.save("k.npy", kernel)
    inside = np.s_[40:-40, 40:-40]
    assert_close(array("filter x.npy --kernel k.npy")[inside], signal.convolve(scene, kernel, "same")[inside])
    psf = rng.random((5, 7))
    np.save("psf.npy", psf)
    psf /= psf.sum()
    want = np.ones_like(scene)
    for _ in range(5):
        want *= signal.convolve(scene / signal.convolve(want, psf, "same"), psf[::-1, ::-1], "same")
    assert_close(array("filter x.npy --deconvolve psf.npy --iterations 5")[inside], want[inside], 1e-5)


def test_unfit_point_spread_functions(scene):
    np.save("x.npy", scene - 120)
    np.save("zero.npy", np.zeros((3, 3)))
    np.save("large.npy", np.ones((3, 200)))
    np.save("corner.npy", np.diag([1, -0.01, 0, 0, 0]))
    refused("filter x.npy --deconvolve zero.npy --wiener 0.1 -o out.npy", 3, "all zero")
    refused("filter x.npy --deconvolve large.npy --iterations 3 -o out.npy", 3, "160x180", "3x200")
    refused("filter x.npy --deconvolve corner.npy -o out.npy", 2, "--iterations", "--wiener")
    refused("filter x.npy --wiener 0.1 -o out.npy", 2, "--deconvolve")
    notes = messages("filter x.npy --deconvolve corner.npy --iterations 3 -o out.npy")
    assert "set to 0" in notes and "the result moves" in notes and "lifted" in notes


def test_a_deconvolution_says_what_is_unfit_and_its_remedy_works(rng):
    sharp = 100 + 50 * np.sign(texture(rng, (200, 200), 4) - 128)
    np.save("x.npy", ndimage.gaussian_filter(sharp, 2) + rng.normal(0, 0.5, sharp.shape))
    distances = (np.mgrid[-16:17, -16:17] ** 2).sum(0)
    np.save("wide.npy", np.exp(-distances / 32))
    np.save("psf.npy", np.exp(-distances / 8))
    np.save("bead.npy", rng.poisson(20000 * np.exp(-distances / 8) + 100))
    assert "will ring" in messages("filter x.npy --deconvolve wide.npy --wiener 0.001")
    assert "larger --wiener" in messages("filter x.npy --deconvolve psf.npy --wiener 1e-7")
    assert messages("filter x.npy --deconvolve psf.npy --wiener 0.001") == ""
    assert "took a background" in messages("filter x.npy --deconvolve bead.npy --iterations 5")
    got, want = (array(f"filter x.npy --deconvolve {name}.npy --iterations 5") for name in ("bead", "psf"))
    assert_close(got, want, 0.01)


def test_a_picture_without_streaks_stays(rng):
    np.save("x.npy", texture(rng, (150, 170), 3) + rng.normal(0, 3, (150, 170)))
    assert "no streaks" in messages("filter x.npy --stripes 0")
    assert_close(array("filter x.npy --stripes 0"), np.load("x.npy"))
