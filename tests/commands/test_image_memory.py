"""The memory that operations on images and stacks need."""

import re

import numpy as np
import pytest
import tifffile
from PIL import Image
from program import messages, run
from scipy import ndimage


@pytest.mark.parametrize(
    "command",
    ["align x.tif -o out.tif --average mean.tif", "filter x.tif --lowpass 0.2 -o out.npy", "spectrum x.tif -o out.npy"],
)
def test_memory_does_not_grow_with_the_pages(scene, command):
    tifffile.imwrite("x.tif", np.broadcast_to(scene, (100, *scene.shape)), photometric="minisblack")
    run(f"{command} --max-memory 14M")  # the stack holds 22 MiB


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
