"""lag and align on images and stacks."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from program import array, assert_close, assert_equal, messages, refused, table
from scipy import ndimage
from synthetic import shifted, texture

MOVES = np.array([[0, 0], [1.5, -2.25], [4, 3], [-6.7, 0.4]])


def drifting(scene):
    return np.array([ndimage.shift(scene, move, order=5)[20:-20, 20:-20] for move in MOVES])


@pytest.mark.unsanitized
@pytest.mark.parametrize("blur,noise", [(0.7, 0), (1, 10), (3, 0), (3, 2), (6, 0), (6, 0.3)])
@pytest.mark.parametrize("by", [(5.3, -3.6), (0.4, 191.5), (-127.7, 128.2)])
def test_image_lag(rng, blur, noise, by):
    x = texture(rng, (701, 701), blur)
    for name, image in (("a.npy", x), ("b.npy", 0.7 * shifted(x, by) + 9)):
        np.save(name, image[200:456, 200:456] + noise * rng.standard_normal((256, 256)))
    got = table("lag a.npy b.npy")
    np.testing.assert_allclose([got["dy"][0], got["dx"][0]], by, atol=0.1)


def test_tiles_of_a_repeating_scene(rng):
    """A lattice matches over most of a tile at the wrong shifts; the rest settles it."""
    x = texture(rng, (300, 520), 2) + np.tile(texture(rng, (300, 40), 2), 13)
    np.save("a.npy", x[:, 220:])
    np.save("b.npy", x[:, :300])
    got = table("lag a.npy b.npy")
    np.testing.assert_allclose([got["dy"][0], got["dx"][0]], [0, 220], atol=0.1)


@pytest.mark.unsanitized
@pytest.mark.parametrize("blur", [1, 4])
def test_unrelated_images_warn(rng, blur):
    np.save("a.npy", texture(rng, (200, 200), blur))
    np.save("b.npy", texture(rng, (200, 200), blur))
    assert "doubtful" in messages("lag a.npy b.npy")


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


@pytest.mark.parametrize("axes", ["TZYX", "ZTYX"])
def test_the_slices_of_a_frame_share_its_lag(scene, axes):
    frames = np.array([drifting(np.roll(scene, 2 * depth, 1)) for depth in range(3)], "f4").swapaxes(0, 1)
    order = (0, 1, 2, 3) if axes == "TZYX" else (1, 0, 2, 3)
    tifffile.imwrite("x.tif", frames.transpose(order), ome=True, photometric="minisblack", metadata={"axes": axes})
    got = table("lag x.tif")
    want = np.repeat(MOVES, 3, 0) if axes == "TZYX" else np.tile(MOVES, (3, 1))
    np.testing.assert_allclose(np.c_[got["dy"], got["dx"]], want, atol=0.02)
    steady = array("align x.tif").reshape(frames.transpose(order).shape).transpose(order)
    assert_close(steady[..., 10:-10, 10:-10], frames[[0] * 4, :, 10:-10, 10:-10], 1e-3)


def test_another_type_keeps_the_fractions(scene):
    np.save("x.npy", np.rint(drifting(scene)).astype("u1"))
    moved = array("align x.npy --as float32")
    assert_equal(np.rint(moved), array("align x.npy"))
    assert abs(moved[1] - np.rint(moved[1])).mean() > 0.2


def test_leaving_out_a_fixed_pattern_mends_the_lag(rng, scene):
    lettering = 255 * rng.integers(0, 2, (50, 140))
    for name, page in zip("ab", drifting(scene)[[0, 2]] + rng.normal(0, 4, (2, 120, 140)), strict=True):
        np.save(name, np.r_[page[:70], lettering])
    assert "--region" in messages("lag a.npy b.npy")
    assert messages("lag a.npy b.npy --region 0,0,140,70") == ""
    got = table("lag a.npy b.npy --region 0,0,140,70")
    assert [got["dy"][0], got["dx"][0]] == pytest.approx(MOVES[2], abs=0.1)


def test_a_sheared_image_draws_a_warning(scene):
    np.save("a.npy", scene)
    np.save("b.npy", ndimage.affine_transform(scene, [[1, 0], [0.03, 1]], mode="mirror"))
    assert "move against each other" in messages("lag a.npy b.npy")
    assert messages("lag a.npy b.npy --region 0,60,170,30") == ""
