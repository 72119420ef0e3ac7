import os
import re
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from program import assert_close, messages, peak_megabytes, shell

HOUR = 3600 * 48000 * 4


def sparse_wav(name, size):
    header = (
        b"RIFF"
        + struct.pack("<I", (size + 36) % 2**32)
        + b"WAVEfmt "
        + struct.pack("<IHHIIHH", 16, 1, 2, 48000, 192000, 4, 16)
    )
    Path(name).write_bytes(header + b"data" + struct.pack("<I", size % 2**32))
    os.truncate(name, 44 + size)


@pytest.mark.parametrize(
    "command,limit",
    [
        ("delay --by 10ms,0", 20),
        ("spectrum", 100),
        ("spectrogram -f png", 100),
        ("filter --notch 50 --harmonics 5", 100),
    ],
)
def test_an_hour_of_stereo(command, limit):
    sparse_wav("hour.wav", HOUR)
    assert peak_megabytes(f"{command} hour.wav > /dev/null") < limit


@pytest.mark.parametrize("name", ["x.png", "x.jpg", "x.tif"])
def test_rfft2d_of_a_large_colour_image(rng, name):
    Image.fromarray(rng.integers(0, 256, (2000, 3000, 3), "u1")).save(name, compress_level=0)
    assert peak_megabytes(f"rfft2d {name} -o out.npy") < 12 * 6e6 / 2**20 + 20


def test_rfft2d_of_a_large_float_image(rng):
    pixels = rng.random((2000, 3000, 3), "f4")
    tifffile.imwrite("x.tif", pixels, photometric="rgb")
    assert peak_megabytes("rfft2d x.tif -o out.npy") < 12 * 6e6 / 2**20 + 20
    assert_close(np.load("out.npy"), np.fft.rfft2(pixels @ [0.299, 0.587, 0.114]))


def test_lag_of_ten_minutes():
    sparse_wav("x.wav", HOUR // 6)
    assert peak_megabytes("lag x.wav x.wav") < 1e9 / 2**20


def test_over_4_gib_becomes_rf64():
    size = 2**32 + 4000
    sparse_wav("x.wav", size)
    header = shell("set +o pipefail; phasor delay x.wav --by 1 | head -c 80").stdout
    assert header[:4] == b"RF64" and struct.unpack_from("<QQ", header, 28) == (size, size // 4)


def test_a_stream_runs_past_its_placeholder_length():
    sparse_wav("x.wav", 0x7FFFF000)
    assert (
        int(shell("(cat x.wav; head -c 8000 /dev/zero) | phasor delay - --by 1 -f raw | wc -c").stdout)
        == 0x7FFFF000 + 8000
    )


def test_a_long_batch_does_not_grow(rng):
    for folder, count in (("few", 100), ("many", 2000)):
        os.mkdir(folder)
        for index in range(count):
            np.save(f"{folder}/{index}.npy", np.ones((1 + index % 97, 1 + index % 89), "f4"))
    assert peak_megabytes("rfft2d many -o 'out/{name}'") < peak_megabytes("rfft2d few -o 'out/{name}'") + 2


def test_the_process_limit_is_the_default():
    np.save("x.npy", np.ones((4, 4)))
    assert b"GiB of memory" in shell("ulimit -v 1000000; phasor rfft2d x.npy --fft-length 30000,30000", code=3).stderr
    message = messages("rfft2d x.npy --fft-length 3000,3000 --max-memory 10M", code=3)
    bins = 3000 * 1501 * 8 / 2**20
    assert bins < float(re.search(r"x.npy.* ([\d.]+) MiB of memory", message)[1]) < 1.15 * bins
