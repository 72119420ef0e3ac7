"""lag and align on a part of each image, against the page before, and over files."""

import os
from pathlib import Path

import numpy as np
import pytest
import tifffile
from program import array, messages, refused, run, table
from scipy import ndimage


def window(scene, dy, dx):
    return scene[20 - dy : 148 - dy, 20 - dx : 148 - dx]


def test_one_channel_moves_them_all(rng, scene):
    still = 500 * rng.random((128, 128))
    pages = [[still, window(scene, page, -2 * page)] for page in range(3)]
    tifffile.imwrite("x.tif", np.array(pages, "f4"), imagej=True, metadata={"axes": "TCYX"})
    assert table("lag x.tif --using 1")["dx"] == pytest.approx([0, -2, -4], abs=0.02)
    np.testing.assert_allclose(array("align x.tif --using 1")[0, 2, :100, 4:], still[2:102, :-4], atol=5)
    refused("lag x.tif --using 2", 3, "2 channels", "--using")


def test_a_region_gives_the_lag_of_the_whole(scene):
    np.save("a.npy", scene)
    np.save("b.npy", ndimage.shift(ndimage.rotate(scene, 4, reshape=False, mode="mirror"), (2, -3), mode="mirror"))
    got = table("lag a.npy b.npy --rotation --region 70,10,100,100")
    assert [got[name][0] for name in ("dy", "dx", "angle_deg")] == pytest.approx([2, -3, -4], abs=0.1)
    refused("lag a.npy b.npy --region 100,0,100,100", 3, "reaches outside")


def test_a_scene_that_changes_and_a_flash(rng):
    scene, pages = rng.normal(size=(170, 170)), []
    path = np.cumsum(np.r_[[[0, 0]], rng.integers(-1, 2, (15, 2))], 0)
    for dy, dx in path:
        pages.append(window(ndimage.gaussian_filter(scene, 1), dy, dx))
        scene = 0.85 * scene + 0.53 * rng.normal(size=scene.shape)
    pages[7] = rng.normal(size=(128, 128))
    np.save("x.npy", pages)
    got = table("lag x.npy --against previous")
    np.testing.assert_allclose(np.delete(np.c_[got["dy"], got["dx"]] - path, 7, 0), 0, atol=0.3)
    assert "page 7 against the one before" in messages("lag x.npy --against previous")


def test_files_as_a_stack(scene):
    os.mkdir("frames")
    for page in range(11):
        np.save(f"frames/shot{page}.npy", window(scene, page, 0))
    assert table("lag frames --stack")["dy"] == pytest.approx(range(11), abs=0.02)
    assert table("lag frames/shot3.npy frames/shot1.npy --stack")["dy"] == pytest.approx([0, -2], abs=0.02)
    assert "not that of their numbers" in messages("lag frames/shot1.npy frames/shot10.npy frames/shot2.npy --stack")
    run("align frames --stack -o steady.tif && phasor lag frames --stack -o drift.svg")
    assert tifffile.imread("steady.tif").shape == (11, 128, 128) and "Shift (px)" in Path("drift.svg").read_text()


def test_orientation_on_pixels_that_are_not_square():
    y, x = np.mgrid[:96, :96]
    np.save("x.npy", np.sin((x + 2 * y) / 6))
    assert table("magphase x.npy --summary --pixel-size 2um,1um")["orientation_deg"] == pytest.approx(45, abs=0.2)
