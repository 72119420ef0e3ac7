"""convert selects and writes, and changes no value."""

from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
import tifffile
from PIL import Image
from program import array, assert_equal, run


def test_a_part_of_a_recording(rng):
    samples = rng.integers(-(2**23), 2**23, (3000, 2)).astype("i4") << 8
    sf.write("x.wav", samples, 8000, "PCM_24")
    run("convert x.wav --channel right --start 100smp -o y.flac")
    assert_equal(sf.read("y.flac", dtype="i4")[0], samples[100:, 1])


def test_a_part_of_a_stack(rng):
    stack = rng.integers(0, 65536, (3, 8, 12, 3), "u2")
    tifffile.imwrite("x.tif", stack, photometric="rgb")
    run("convert x.tif -o all.tif && phasor convert x.tif --page 1 --crop 2,1,5,4 --channel green -o part.png")
    assert_equal(tifffile.imread("all.tif"), stack)
    assert_equal(np.array(Image.open("part.png")), stack[1, 1:5, 2:7, 1])


@pytest.mark.parametrize("dtype", ["u1", "i8", "f2", "c16"])
def test_an_array_keeps_its_type(rng, dtype):
    values = rng.integers(0, 2**62 if dtype == "i8" else 200, (2, 3, 8)).astype(dtype)
    np.save("x.npy", values)
    got = array("convert x.npy")
    assert got.dtype == values.dtype
    assert_equal(got, values)


def test_a_table_with_jitter_keeps_its_values(rng):
    values = rng.normal(size=200)
    times = (np.arange(200) + rng.uniform(-0.1, 0.1, 200)) / 100
    Path("x.csv").write_text("time,v\n" + "".join(f"{t},{v}\n" for t, v in zip(times, values, strict=True)))
    assert_equal(array("convert x.csv"), values)
