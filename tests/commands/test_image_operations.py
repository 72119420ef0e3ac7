"""lag, align, filter, spectrum and magphase on images and stacks: files, columns, messages and memory."""

import re

import numpy as np
import pytest
import tifffile
from PIL import Image
from program import array, assert_close, assert_equal, messages, refused, run, table
from scipy import ndimage, signal

MOVES = np.array([[0, 0], [1.5, -2.25], [4, 3], [-6.7, 0.4]])


@pytest.fixture
def scene(rng):
    layers = [ndimage.gaussian_filter(rng.standard_normal((160, 180)), blur) for blur in (1.5, 5)]
    return 120 + sum(20 * layer / layer.std() for layer in layers)


def drifting(scene):
    return np.array([ndimage.shift(scene, move, order=5)[20:-20, 20:-20] for move in MOVES])


def test_a_stack_keeps_its_channels_type_and_calibration(scene):
    pages = drifting(scene)
    stack = np.rint(np.stack([10 * pages, 3 * pages], 1)).astype("u2")
    tifffile.imwrite("x.tif", stack, imagej=True, resolution=(4, 4), metadata={"axes": "TCYX", "unit": "um"})
    got = table("lag x.tif")
    assert list(got) == ["page", "dy", "dx", "confidence"]
    np.testing.assert_allclose(np.c_[got["dy"], got["dx"]], MOVES, atol=0.01)
    assert messages("align x.tif -o steady.tif --average mean.tif") == ""
    steady, mean = tifffile.imread("steady.tif"), tifffile.imread("mean.tif")
    assert (steady.dtype, steady.shape, mean.dtype) == (np.uint16, stack.shape, np.float32)
    assert_close(steady[..., 10:-10, 10:-10] * 1.0, stack[[0] * 4, :, 10:-10, 10:-10] * 1.0, 1e-3)
    assert not steady[2, :, -4:].any() and steady[2, :, :-4, :-3].all()
    assert_close(mean, stack[0] * 1.0, 5e-3)
    for name in ("steady.tif", "mean.tif"):
        with tifffile.TiffFile(name) as file:
            assert file.pages[0].tags["XResolution"].value[0] == 4 * file.pages[0].tags["XResolution"].value[1]
    assert_equal(array("align x.tif"), steady.swapaxes(0, 1))
    assert_equal(array("align x.tif --channel 0 --threads 1"), array("align x.tif --channel 0 --threads 3"))


def test_odd_pages_are_named(rng, scene):
    pages = drifting(scene)
    pages[1] = rng.poisson(5, pages[1].shape)
    pages[3] = ndimage.rotate(pages[0], -3, reshape=False, mode="mirror")
    np.save("x.npy", pages)
    unrelated, turned = messages("align x.npy --average mean.npy").splitlines()
    assert "page 1 " in unrelated and "unrelated" in unrelated and "out of the average" in unrelated
    assert "page 3 " in turned and "3 degrees" in turned and "--rotation" in turned
    assert table("lag x.npy --rotation")["angle_deg"][[0, 2, 3]] == pytest.approx([0, 0, 3], abs=0.02)


def test_unfit_stacks(scene):
    with tifffile.TiffWriter("x.tif") as tiff:
        for page in (scene, scene, scene[:100]):
            tiff.write(page.astype("u1"), metadata=None)
    np.save("one.npy", scene)
    refused("align x.tif -o out.tif", 3, "x.tif", "page 2 is 100x180", "160x180")
    refused("lag one.npy", 3, "second file")
    refused("align one.npy one.npy --average mean.tif", 3, "--average")
    assert "left out 1 page" in messages("filter x.tif --lowpass 0.1 -o out.tif")
    assert tifffile.imread("out.tif").shape == (2, 160, 180)


def test_a_pair_gets_the_size_of_a_and_the_colours_of_b(scene):
    colours = np.stack([scene, scene / 2, scene / 3], -1).astype("u1")
    Image.fromarray(colours[10:100, 30:150, 0]).save("a.png")
    Image.fromarray(colours[25:, :140]).save("b.png")
    assert "dy -15, dx 30" in messages("align a.png b.png -o out.png")
    colours[:25] = colours[:, 140:] = 0
    assert_equal(np.array(Image.open("out.png")), colours[10:100, 30:150])


@pytest.mark.parametrize(
    "command",
    ["align x.tif -o out.tif --average mean.tif", "filter x.tif --lowpass 0.2 -o out.npy", "spectrum x.tif -o out.npy"],
)
def test_memory_does_not_grow_with_the_pages(scene, command):
    tifffile.imwrite("x.tif", np.broadcast_to(scene, (100, *scene.shape)), photometric="minisblack")
    run(f"{command} --max-memory 8M")  # the stack holds 22 MiB


@pytest.mark.parametrize(
    "command",
    [
        "magphase x.png -o out.png",
        "magphase x.png -o out.npy",
        "magphase x.png --integer --magnitude out.png",
        "magphase x.png --summary --tile 8",
        "spectrum x.npy --peaks 1",
        "spectrum x.npy --density -o out.npy",
        "filter x.npy --highpass 0.002 -o out.png",
        "filter x.npy --notch auto -o out.tif",
        "filter x.npy --stripes 0 -o out.tif",
        "filter x.npy --deconvolve psf.npy --iterations 1 -o out.tif",
        "lag x.npy x.npy",
        "align x.npy x.npy -o out.png",
    ],
)
def test_a_refusal_states_enough_memory(scene, command):
    pixels = ndimage.zoom(scene, 5, order=1).astype("u1")
    Image.fromarray(pixels).save("x.png")
    np.save("x.npy", pixels)
    np.save("psf.npy", np.ones((41, 41)))
    need = float(re.search(r"([\d.]+) MiB of memory", messages(f"{command} --max-memory 700K", code=3))[1])
    run(f"{command} --max-memory {int(1100 * need)}K")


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


def test_orientation_map(scene):
    np.save("x.npy", ndimage.gaussian_filter1d(scene, 10, 0))
    got = table("magphase x.npy --summary --tile 80")
    assert list(got) == ["row", "col", "orientation_deg", "coherence", "sharpness"]
    assert_equal([got["row"], got["col"]], [[39.5, 39.5, 119.5, 119.5], [39.5, 129.5, 39.5, 129.5]])
    assert got["orientation_deg"] == pytest.approx([90] * 4, abs=5)
    assert b"tiles of 80 pixels" in run("magphase x.npy --summary --tile 80 -f svg").stdout
    refused("magphase x.npy --tile 80", 2, "--summary")
