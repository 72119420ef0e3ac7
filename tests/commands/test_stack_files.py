"""TIFF and MRC, as microscopes and their programs write them."""

import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from program import assert_equal, decoded, messages, refused, run, table

ROWS = np.cos(2 * np.pi * np.arange(64) / 8).astype("f4")[:, None] * np.ones(64, "f4")


def period(name):
    return table(f"spectrum {name} --peaks 1 --pixel-size auto")["period"][0]


def save_mrc(values, mode, order="<", *, width=None, extended=0, cell=(0, 0, 0), axes=(1, 2, 3), signed=True):
    pages, height = values.shape[:2]
    shape = (width or values.shape[2], height, pages)
    header = bytearray(1024 + extended)
    struct.pack_into(f"{order}10i6f3i", header, 0, *shape, mode, 0, 0, 0, *shape, *cell, 90, 90, 90, *axes)
    struct.pack_into(f"{order}i", header, 92, extended)
    if signed:
        header[208:214] = b"MAP DD" if order == "<" else b"MAP \x11\x11"
    Path("x.mrc").write_bytes(header + values.astype(values.dtype.newbyteorder(order)).tobytes())


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("mode,dtype", [(0, "i1"), (1, "i2"), (2, "f4"), (4, "c8"), (6, "u2")])
def test_mrc_modes(rng, mode, dtype, order):
    values = rng.integers(-100, 100, (3, 5, 7)).astype(dtype)
    save_mrc(values, mode, order, extended=88)
    assert_equal(decoded("x.mrc"), values)


def test_mrc_packed_old_and_cut_off(rng):
    values = rng.integers(0, 16, (2, 4, 6), "u1")
    save_mrc(values[..., ::2] | values[..., 1::2] << 4, 101, width=5)
    assert_equal(decoded("x.mrc"), values[..., :5])
    save_mrc(values.astype("i2"), 3, ">", width=3)
    assert_equal(decoded("x.mrc"), values[..., ::2] + 1j * values[..., 1::2])
    save_mrc(values.astype("i2"), 1, ">", signed=False)
    assert_equal(decoded("- < <(cat x.mrc)"), values)
    save_mrc(values.astype("i2"), 1)
    Path("x.mrc").write_bytes(Path("x.mrc").read_bytes()[:-1])
    refused("rfft2d x.mrc", 3, "cut off")


def test_mrc_pixel_size_follows_the_axes():
    save_mrc(ROWS[None], 2, cell=(64, 192, 1))
    assert period("x.mrc") == pytest.approx(24, rel=1e-3)
    save_mrc(ROWS[None], 2, cell=(64, 192, 1), axes=(2, 1, 3))
    assert period("x.mrc") == pytest.approx(8, rel=1e-3)


@pytest.mark.parametrize("axes,kind", [("TZCYX", "imagej"), ("TZCYX", "ome"), ("CTZYX", "ome"), ("TCZYX", "ome")])
def test_channels_are_not_pages(rng, axes, kind):
    stack = rng.integers(0, 4000, [{"T": 2, "Z": 3, "C": 2, "Y": 6, "X": 8}[axis] for axis in axes], "u2")
    tifffile.imwrite("x.tif", stack, photometric="minisblack", metadata={"axes": axes}, **{kind: True})
    channels = np.moveaxis(stack, axes.index("C"), 0).reshape(2, 6, 6, 8)
    assert_equal(decoded("x.tif"), channels)
    assert_equal(decoded("x.tif --channel 1"), channels[1])
    assert_equal(decoded("x.tif --channel mix"), channels.mean(0))
    refused("delay x.tif --by 0 --channel alpha", 3, "alpha")


def test_ome_units_and_further_images():
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 250, "PhysicalSizeYUnit": "nm"}
    with tifffile.TiffWriter("x.tif", ome=True) as tiff:
        tiff.write(ROWS, metadata=sizes)
        tiff.write(ROWS + 1)
    assert period("x.tif") == pytest.approx(2, rel=1e-3)
    assert "left out 1 plane" in messages("rfft2d x.tif -o out.npy")
    tifffile.imwrite("x.tif", ROWS, description="<?xml version='1.0'?><OME><Image></OME>", metadata=None)
    assert "OME description cannot be used" in messages("rfft2d x.tif -o out.npy")


def test_imagej_units():
    tifffile.imwrite("x.tif", ROWS, imagej=True, resolution=(1, 500), metadata={"unit": "\\u00B5m", "yunit": "mm"})
    assert period("x.tif") == pytest.approx(16, rel=1e-3)


@pytest.mark.parametrize("options", [{"imagej": True, "byteorder": ">"}, {"photometric": "minisblack"}])
def test_a_stack_with_one_directory(rng, options):
    stack = rng.integers(0, 4000, (5, 6, 8), "u2")
    tifffile.imwrite("x.tif", stack, truncate=True, **options)
    assert_equal(decoded("x.tif"), stack)
    Path("x.tif").write_bytes(Path("x.tif").read_bytes()[:-50])
    assert "5 images, but holds 4" in messages("delay x.tif --by 0 -o out.npy")


def test_imagej_display_colours_are_not_data(rng):
    image = rng.integers(0, 256, (6, 8), "u1")
    tifffile.imwrite("x.tif", image, imagej=True, colormap=rng.integers(0, 65536, (3, 256), "u2"))
    assert_equal(decoded("x.tif"), image)


@pytest.mark.parametrize("children", [0, 1])
def test_a_thumbnail_is_not_the_image(children):
    with tifffile.TiffWriter("x.tif") as tiff:
        tiff.write(ROWS[:4, :4].copy(), subfiletype=1, subifds=children, metadata=None)
        tiff.write(ROWS, metadata=None)
    assert_equal(decoded("x.tif"), ROWS)


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_absent_tiles_are_zeros(compression):
    tiles = (None if k % 3 == 0 else np.full((16, 16), k, "u2") for k in range(4))
    tifffile.imwrite("x.tif", tiles, shape=(32, 30), dtype="u2", tile=(16, 16), compression=compression)
    assert_equal(decoded("x.tif"), np.kron([[0, 1], [2, 0]], np.ones((16, 16)))[:, :30])
    assert "no data for 2 tiles" in messages("delay x.tif --by 0 -o out.npy")


def test_a_decoder_that_makes_up_pixels_is_heard(rng):
    Image.fromarray(rng.integers(0, 256, (64, 64), "u1")).save("x.tif", compression="jpeg")
    assert messages("delay x.tif --by 0 -o out.npy") == ""
    content = bytearray(Path("x.tif").read_bytes())
    content[1000:1002] = b"\xff\xd9"
    Path("x.tif").write_bytes(content)
    assert "damaged" in messages("delay x.tif --by 0 -o out.npy")


@pytest.mark.parametrize("shape", [(5, 7), (3, 5, 7)])
@pytest.mark.parametrize("dtype", ["u1", "i2", "f8"])
def test_a_written_stack_has_no_gaps(rng, shape, dtype):
    stack = rng.integers(0, 100, shape).astype(dtype)
    np.save("x.npy", stack)
    Path("x.tif").write_bytes(run("delay x.npy --by 0 -f tif").stdout)
    assert_equal(tifffile.memmap("x.tif", mode="r"), stack)
    assert_equal(decoded("x.tif"), stack)
