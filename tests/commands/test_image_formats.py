"""Each image format, read and written."""

import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from program import PROJECT, array, assert_close, assert_equal, decoded, messages, refused, run, shell, table


def planar(pixels):
    return np.moveaxis(pixels, -1, 0) if pixels.ndim == 3 else pixels


def source(rng, kind):
    """Writes source.tif, and returns its pixels."""
    shape = {"grey": (37, 53), "rgb": (37, 53, 3), "rgba": (37, 53, 4)}[kind.rstrip("126")]
    pixels = rng.integers(0, 65536, shape, "u2") if kind.endswith("16") else rng.integers(0, 256, shape, "u1")
    if kind.endswith("2"):
        pixels = (pixels // 128 * 255).astype("u1")
    tifffile.imwrite("source.tif", pixels, photometric="minisblack" if pixels.ndim == 2 else "rgb")
    return pixels


@pytest.mark.parametrize(
    "kind,options",
    [
        *((kind, "x.png") for kind in ("grey", "grey2", "grey16", "rgb", "rgb2", "rgb16", "rgba", "rgba16")),
        *((kind, "-interlace PNG x.png") for kind in ("grey", "rgb16")),
        *((kind, f"-compress {packing} x.{name}") for packing in ("None", "RLE") for name in ("bmp", "tga") for kind in ("grey", "grey2", "rgb", "rgb2", "rgba")),
        ("rgb2", "BMP2:x.bmp"), ("rgb", "BMP3:x.bmp"), ("rgb2", "x.gif"), ("rgb2", "-interlace GIF x.gif"),
        ("grey", "x.pgm"), ("grey16", "x.pgm"), ("grey2", "x.pbm"), ("rgb16", "x.ppm"), ("rgba", "x.pam"),
        ("grey16", "-compress None x.pgm"), ("grey2", "-compress None x.pbm"), ("rgb", "-compress None x.ppm"),
        ("grey2", "-compress Group4 x.tif"), ("rgb2", "-type Palette x.tif"), ("grey16", "-define tiff:endian=msb -compress LZW x.tif"),
        ("rgb16", "-interlace Plane -compress Zip x.tif"), ("rgba", "-define tiff:tile-geometry=16x16 x.tif"), ("rgb", "TIFF64:x.tif"),
    ],
)  # fmt: skip
def test_lossless_files_from_imagemagick(rng, kind, options):
    pixels = source(rng, kind)
    name = options.split()[-1].split(":")[-1]
    got = decoded(f"- < <(convert source.tif -orient TopLeft {options} && cat {name})")
    assert_equal(decoded(name), got)
    assert_equal(got, np.broadcast_to(planar(pixels), got.shape))
    assert pixels.ndim == 2 or got.shape == planar(pixels).shape


@pytest.mark.parametrize("dtype", ["u1", "i2", "u4", "i4", "f2", "f4", "f8"])
def test_tiff_pages_keep_their_type(rng, dtype):
    pages = (rng.random((5, 40, 50)) * 100).astype(dtype)
    tifffile.imwrite("x.tif", pages, photometric="minisblack", tile=(16, 32), compression="zlib", byteorder=">")
    shell("phasor delay x.tif --by 0 -o out.tif && phasor delay x.tif --by 0 | cat > piped.tif")
    assert tifffile.imread("out.tif").dtype == pages.dtype
    assert_equal(tifffile.imread("out.tif"), pages)
    assert Path("piped.tif").read_bytes() == Path("out.tif").read_bytes()


def test_float_formats(rng):
    pixels = rng.uniform(0.5, 1, (20, 30, 3)).astype("f4")
    Path("x.pfm").write_bytes(b"PF\n30 20\n-1.0\n" + pixels[::-1].tobytes())
    assert_equal(decoded("x.pfm"), planar(pixels))
    shell("convert x.pfm -set colorspace RGB x.hdr")
    assert_close(decoded("x.hdr"), planar(pixels), 1e-2)


@pytest.mark.parametrize("name", ["x.jpg", "x.png", "x.tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(rng, name, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    stored = Image.fromarray(rng.integers(0, 256, (16, 24), "u1"))
    stored.save(name, exif=exif)
    stored.save("plain" + name)
    plain = Image.open("plain" + name).copy()
    plain.info["exif"] = exif.tobytes()
    want = np.array(ImageOps.exif_transpose(plain))
    assert_equal(decoded(name), want)
    assert table(f"info {name}")["shape"] == ["{}x{}".format(*want.shape)]


def test_channels_and_crop(rng):
    pixels = rng.integers(0, 256, (12, 15, 4), "u1")
    Image.fromarray(pixels).save("x.png")
    assert_close(decoded("x.png --channel mix"), pixels[..., :3] @ [0.299, 0.587, 0.114])
    assert_equal(decoded("x.png --channel alpha --crop 3,2,7,5"), pixels[2:7, 3:10, 3])
    assert_equal(decoded("x.png --channel green"), pixels[..., 1])
    assert_equal(array("delay x.png --by 2 --axis 0")[:, 2:], planar(pixels)[:, :-2])
    refused("rfft2d x.png --crop 10,0,6,5", 3, "x.png", "--crop")
    refused("rfft2d x.png --channel 4", 3, "4 channels")


def test_transparent_gif_keeps_its_colours(rng):
    indices = rng.integers(0, 4, (9, 9), "u1")
    image = Image.fromarray(indices, "P")
    image.putpalette([10, 10, 10, 90, 90, 90, 170, 170, 170, 250, 250, 250])
    image.save("x.gif", transparency=2)
    assert_equal(decoded("x.gif"), np.stack([10 + 80 * indices] * 3 + [255 * (indices != 2)]))


@pytest.mark.parametrize("name", ["x.png", "x.jpg", "x.bmp", "x.gif", "x.tga", "x.pgm", "x.tif", "x.hdr"])
@pytest.mark.parametrize("kept", [0.02, 0.5, 0.97])
def test_cut_off(rng, name, kept):
    source(rng, "grey")
    shell(f"convert source.tif -resize 400% -depth 8 {name}")
    os.truncate(name, int(os.path.getsize(name) * kept))
    refused(f"rfft2d {name} -o out.npy", 3, name)


def test_flipped_bits_in_a_png(rng):
    Image.fromarray(rng.integers(0, 256, (40, 40), "u1")).save("good.png")
    for position in rng.integers(16, os.path.getsize("good.png") - 12, 10):
        damaged = bytearray(Path("good.png").read_bytes())
        damaged[position] ^= 4
        Path("x.png").write_bytes(damaged)
        refused("rfft2d x.png", 3, "x.png")


@pytest.mark.parametrize(
    "start,name",
    [
        (b"\0\0\0\x18ftypheic", "HEIC"),
        (b"PK\3\4\0\0arr_0.npy", "NPZ"),
    ],
)
def test_known_formats_come_with_a_command(start, name):
    Path("it's.png").write_bytes(start + bytes(100))
    refused('rfft2d "it\'s.png"', 3, name, "'it'\\''s.png'")


@pytest.mark.parametrize("kind", ["grey", "grey16", "rgb", "rgba16"])
def test_written_images_are_exact(rng, kind):
    pixels = source(rng, kind)
    shell(
        f"phasor delay source.tif --by 0 -o x.png -o x.tif && convert x.png -depth {8 * pixels.itemsize} -compress None back.tif"
    )
    assert_equal(tifffile.imread("x.tif"), pixels)
    assert_equal(tifffile.imread("back.tif"), pixels)


def test_floats_are_rounded_not_scaled():
    np.save("low.npy", [[0.4, 1.6], [254.7, -3]])
    np.save("high.npy", [[0.4, 1.6], [300.2, 7]])
    assert "clipped 1 value" in messages("delay low.npy --by 0 -o low.png")
    run("delay high.npy --by 0 -o high.pgm")
    assert_equal(np.array(Image.open("low.png")), [[0, 2], [255, 0]])
    assert Path("high.pgm").read_bytes() == b"P5\n2 2\n65535\n" + struct.pack(">4H", 0, 2, 300, 7)


@pytest.mark.parametrize(
    "command",
    [
        "rfft2d big.png",
        "rfft2d big.png --colormap magma",
        "magphase big.png",
        "delay big.png --by 1",
        "delay flat.png --by 1",
        "spectrum big.png",
        f"spectrogram {PROJECT}/samples/chirps.wav",
        f"spectrum {PROJECT}/samples/hum.wav",
    ],
)
def test_png_is_about_as_small_as_zlib_makes_it(command):
    shell(
        f"convert {PROJECT}/samples/scene.png -resize 200% -colorspace Gray -seed 1 -attenuate 0.1 +noise Gaussian big.png"
    )
    shell("convert big.png -blur 0x3 -posterize 6 flat.png")
    run(f"{command} -o ours.png")
    Image.open("ours.png").save("zlib.png", compress_level=6)
    assert os.path.getsize("ours.png") < 1.15 * os.path.getsize("zlib.png")
    assert Path("ours.png").read_bytes() == run(f"{command} -f png --threads 5").stdout


def test_a_small_file_that_claims_a_huge_size():
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    Image.new("L", (8, 8)).save("x.jpg")
    jpeg = Path("x.jpg").read_bytes()
    size = jpeg.index(b"\xff\xc0") + 5
    claims = {
        "x.png": b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", 20000, 20000, 8, 0, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(bytes(99)))
        + chunk(b"IEND", b""),
        "x.jpg": jpeg[:size] + struct.pack(">HH", 20000, 20000) + jpeg[size + 4 :],
        "x.pgm": b"P5 20000 20000 255 abc",
        "x.hdr": b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 9000 +X 9000\nabcd",
    }
    for name, content in claims.items():
        Path(name).write_bytes(content)
        refused(f"rfft2d {name} --max-memory 100G", 3, name, "cut off")
        refused(f"rfft2d {name} --max-memory 100M", 3, name, "GiB of memory")
