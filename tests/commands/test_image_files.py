"""Single images as other programs save them, and what we keep of them."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from program import PHASOR, assert_equal, decoded, messages, refused, run, shell, table

COLUMNS = np.tile(np.array([200, 171, 100, 29, 0, 29, 100, 171], "u1"), (64, 8))


def period(name):
    return table(f"spectrum {name} --peaks 1 --pixel-size auto")["period"][0]


@pytest.mark.parametrize(
    "size,compression,depth,masks",
    [
        (40, 3, 16, (0xF800, 0x7E0, 0x1F)),
        (40, 6, 32, (0xFF, 0xFF00, 0xFF0000, 0xFF000000)),
        (52, 3, 32, (0xFF000000, 0xFF0000, 0xFF00)),
        (56, 3, 16, (0xF00, 0xF0, 0xF, 0xF000)),
        (124, 3, 32, (0x3FF00000, 0xFFC00, 0x3FF)),
        (16, 0, 24, (0xFF0000, 0xFF00, 0xFF)),
        (64, 0, 24, (0xFF0000, 0xFF00, 0xFF)),
    ],
)
def test_bmp_headers(rng, size, compression, depth, masks):
    words = rng.integers(0, 2**depth, (3, 4), "<u4")
    header = struct.pack("<IiiHHI20x", size, 4, 3, 1, depth, compression)
    header = (header + struct.pack(f"<{len(masks)}I", *masks) if compression else header[:size]).ljust(size, b"\0")
    pixels = words[::-1].copy().view("u1").reshape(-1, 4)[:, : depth // 8].tobytes()
    Path("x.bmp").write_bytes(struct.pack("<2s8xI", b"BM", 14 + len(header)) + header + pixels)
    got = decoded("x.bmp")
    want = np.array([(words & mask) / mask for mask in masks]) * np.iinfo(got.dtype).max
    np.testing.assert_allclose(got, want, atol=1)


@pytest.mark.parametrize("name", ["x.png", "x.jpg", "x.bmp", "x.tif"])
def test_dots_per_inch(name):
    Image.fromarray(COLUMNS).save(name, dpi=(300, 150))
    assert period(name) == pytest.approx(8 / 300, rel=1e-3)
    assert "calibrated" not in messages(f"spectrum {name} --peaks 1")
    run(f"delay {name} --by 0 -o out.tif -o out.png")
    assert Image.open("out.tif").info["dpi"] == pytest.approx((300, 150))
    assert Image.open("out.png").info["dpi"] == pytest.approx((300, 150), abs=0.02)
    for screen in (72, 96):
        Image.fromarray(COLUMNS).save(name, dpi=(screen, screen))
        refused(f"spectrum {name} --peaks 1 --pixel-size auto", 3, "--pixel-size")


def test_a_pixel_size_in_dots_per_inch():
    Image.fromarray(COLUMNS).save("x.png")
    for size in ("400dpi", "100,400dpi", "100DPI,400DPI"):
        assert table(f"spectrum x.png --peaks 1 --pixel-size {size}")["period"] == pytest.approx([0.02], rel=1e-3)


def test_a_png_keeps_a_microscopes_pixel_size():
    tifffile.imwrite("x.tif", COLUMNS, imagej=True, resolution=(4, 4), metadata={"unit": "um"})
    run("filter x.tif --lowpass 0.4 -o out.png")
    assert Image.open("out.png").info["dpi"] == pytest.approx((4 * 25400, 4 * 25400))


def test_a_written_tiff_keeps_channels_and_calibration(rng):
    stack = rng.integers(0, 4000, (3, 2, 6, 8), "u2")
    tifffile.imwrite("x.tif", stack, imagej=True, resolution=(4, 2), metadata={"axes": "ZCYX", "unit": "micron"})
    run("delay x.tif --by 0 -o out.tif")
    with tifffile.TiffFile("out.tif") as tiff:
        assert_equal(tiff.asarray(), stack)
        assert (tiff.series[0].axes, tiff.imagej_metadata["unit"]) == ("ZCYX", "um")
        assert tiff.pages[0].resolution == (4, 2)


def test_netpbm_keeps_its_white():
    Path("x.pgm").write_bytes(b"P5 16 1 1023\n" + np.repeat([0, 1023], 8).astype(">u2").tobytes())
    assert "clipped" in messages("delay x.pgm --by 0.5 -o out.pgm")
    header, pixels = Path("out.pgm").read_bytes().split(b"\n1023\n")
    assert header == b"P5\n16 1" and np.frombuffer(pixels, ">u2").max() == 1023


def png_chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


@pytest.mark.parametrize(
    "colour_type,channels,depth", [(0, 1, 8), (4, 2, 8), (2, 3, 8), (6, 4, 8), (2, 3, 16), (6, 4, 16)]
)
@pytest.mark.parametrize("height,width", [(1, 1), (70, 45)])
def test_every_png_filter(rng, colour_type, channels, depth, height, width):
    """Any bytes are a valid filtered row, and small ones make Paeth's ties common."""
    rows = rng.choice(np.array([0, 1, 2, 255, 128, 77], "u1"), (height, 1 + width * channels * depth // 8))
    rows[:, 0] = rng.choice([0, 1, 2, 3, 4, 4, 4], height)
    header = png_chunk(b"IHDR", struct.pack(">IIBB3x", width, height, depth, colour_type))
    body = png_chunk(b"IDAT", zlib.compress(rows.tobytes())) + png_chunk(b"IEND", b"")
    Path("x.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + body)
    want = np.atleast_3d(Image.open("x.png"))
    assert_equal(np.moveaxis(decoded("x.png --channel all"), 0, 2) >> (depth - 8), want)


def test_a_large_noisy_png_is_exact_at_any_thread_count(rng):
    pixels = (np.add.outer(np.arange(701), np.arange(1003)) // 9 + rng.integers(0, 30, (701, 1003))).astype("u1")
    np.save("x.npy", pixels)
    one, three = (run(f"delay x.npy --by 0 -f png --threads {threads}").stdout for threads in (1, 3))
    Path("x.png").write_bytes(one)
    assert one == three and len(one) < 0.75 * pixels.size
    assert_equal(np.array(Image.open("x.png")), pixels)
    assert_equal(decoded("x.png"), pixels)


def test_webp(rng):
    pixels = rng.integers(1, 256, (9, 11, 4), "u1")
    exif = Image.Exif()
    exif[0x112] = 3
    Image.fromarray(pixels).save("x.webp", lossless=True, exif=exif)
    assert_equal(decoded("- < <(cat x.webp)"), np.moveaxis(pixels, 2, 0)[:, ::-1, ::-1])
    assert b"install the package ffmpeg" in shell(f"PATH=/none {PHASOR} rfft2d x.webp", code=3).stderr
    Image.fromarray(COLUMNS).save("x.webp", quality=95)
    np.testing.assert_allclose(decoded("x.webp --channel mix"), Image.open("x.webp").convert("L"), atol=1.5)
    Path("x.webp").write_bytes(Path("x.webp").read_bytes()[:-9])
    refused("rfft2d x.webp", 3, "cut off")
