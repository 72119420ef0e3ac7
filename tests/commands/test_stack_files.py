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


def save_mrc(
    values, mode, order="<", *, width=None, extended=0, cell=(0, 0, 0), angles=(90, 90, 90), axes=(1, 2, 3), signed=True
):
    pages, height = values.shape[:2]
    shape = (width or values.shape[2], height, pages)
    header = bytearray(1024 + extended)
    struct.pack_into(f"{order}10i6f3i", header, 0, *shape, mode, 0, 0, 0, *shape, *cell, *angles, *axes)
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


def stack_facts(name):
    """As tifffile reads them."""
    with tifffile.TiffFile(name) as tiff:
        if tiff.is_ome:
            pixels = tifffile.xml2dict(tiff.ome_metadata)["OME"]["Image"]["Pixels"]
            steps = pixels.get("PhysicalSizeZ"), pixels.get("TimeIncrement")
        else:
            steps = tiff.imagej_metadata.get("spacing"), tiff.imagej_metadata.get("finterval")
        return tiff.series[0].axes, *steps


STEPS = {
    "imagej": {"unit": "um", "spacing": 500, "zunit": "nm", "finterval": 250, "tunit": "ms"},
    "ome": {
        "PhysicalSizeX": 0.2,
        "PhysicalSizeZ": 500,
        "PhysicalSizeZUnit": "nm",
        "TimeIncrement": 250,
        "TimeIncrementUnit": "ms",
    },
}


@pytest.mark.parametrize(
    "axes,kind", [("TZCYX", "imagej"), ("TYX", "imagej"), ("ZYX", "imagej"), ("TZYX", "ome"), ("ZTCYX", "ome")]
)
def test_a_stack_keeps_its_frames_and_slices(rng, axes, kind):
    stack = rng.integers(0, 4000, [{"T": 4, "Z": 3, "C": 2, "Y": 16, "X": 24}[axis] for axis in axes], "u2")
    tifffile.imwrite("x.tif", stack, photometric="minisblack", metadata={"axes": axes, **STEPS[kind]}, **{kind: True})
    for command in ("filter x.tif --lowpass 0.2 --as float32", "delay x.tif --by 0"):
        run(f"{command} -o out.tif")
        assert stack_facts("out.tif") == (axes, 0.5, 0.25)
    assert_equal(tifffile.imread("out.tif"), stack)
    run("delay x.tif --by 0 --page 1 -o out.tif")
    assert stack_facts("out.tif")[0] in ("YX", "CYX")


def test_the_operators_keep_a_hyperstack(rng):
    stack = rng.integers(0, 4000, (4, 3, 16, 24), "u2")
    tifffile.imwrite("x.tif", stack, imagej=True, resolution=(5, 5), metadata={"axes": "TZYX", **STEPS["imagej"]})
    run(
        "rfft2d x.tif -o bins.tif; phasor irfft2d bins.tif -o back.tif; phasor magphase x.tif --phase phase.tif -o both.tif"
    )
    for name in ("bins.tif", "back.tif", "phase.tif"):
        assert stack_facts(name) == ("TZYX", 0.5, 0.25)
    np.testing.assert_allclose(tifffile.imread("back.tif"), stack, atol=0.01)
    assert stack_facts("both.tif")[0] == "TZCYX"
    assert_equal(tifffile.imread("both.tif")[:, :, 1], tifffile.imread("phase.tif"))
    assert [tifffile.TiffFile(name).imagej_metadata.get("unit") for name in ("phase.tif", "bins.tif")] == ["um", None]


def test_tifffile_names_its_axes(rng):
    tifffile.imwrite("x.tif", rng.integers(0, 99, (2, 5, 6, 8), "u1"), metadata={"axes": "TZYX"})
    run("delay x.tif --by 0 -o out.tif")
    assert stack_facts("out.tif")[0] == "TZYX"


def test_mrc_sections_keep_their_spacing():
    save_mrc(np.array([ROWS] * 5), 2, cell=(64, 64, 15))
    run("delay x.mrc --by 0 -o out.tif")
    assert stack_facts("out.tif") == ("ZYX", 3, None)


def test_mrc_with_a_hexagonal_cell():
    save_mrc(ROWS[None], 2, cell=(64, 64, 1), angles=(90, 90, 120))
    assert period("x.mrc") == pytest.approx(8 * np.sin(np.radians(120)), rel=1e-3)
    assert "120 degrees" in messages("spectrum x.mrc --peaks 1")
    save_mrc(ROWS[None], 2, cell=(64, 64, 1), angles=(90, 105, 90))
    assert "degrees" not in messages("spectrum x.mrc --peaks 1")


def test_imagej_signed_pixels(rng):
    stack = rng.integers(-32768, 32768, (3, 2, 6, 8), "i2")
    stored = (stack.astype("i4") + 32768).astype("u2")
    tifffile.imwrite("x.tif", stored, imagej=True, metadata={"axes": "ZCYX", "cf": 0, "c0": -32768.0, "c1": 1.0})
    run("delay x.tif --by 0 -o out.tif")
    assert_equal(tifffile.imread("out.tif"), stack)
    tifffile.imwrite("x.tif", stored[0, 0], imagej=True, metadata={"cf": 0, "c0": -1024.0, "c1": 0.5})
    assert_equal(decoded("x.tif"), stored[0, 0])
    assert "not applied" in messages("delay x.tif --by 0 -o out.npy")


@pytest.mark.parametrize("start,encoding", [("\ufeff", "utf-8"), ("\r\n ", "utf-8"), ("", "cp1252")])
@pytest.mark.parametrize("channel", ["", "<Channel ID='Channel:0'/>"])
def test_careless_ome(start, encoding, channel):
    xml = (
        f"{start}<?xml version='1.0' encoding='UTF-8'?><OME><Image><Pixels DimensionOrder='XYCZT' SizeC='3' SizeZ='3' "
        f"SizeT='1' PhysicalSizeX='2' PhysicalSizeXUnit='\u00b5m'>{channel}<TiffData/></Pixels></Image></OME>"
    )
    stack = np.broadcast_to(ROWS[..., None], (3, 64, 64, 3))
    tifffile.imwrite("x.tif", stack, photometric="rgb", description=xml.encode(encoding), metadata=None)
    assert_equal(decoded("x.tif"), np.moveaxis(stack, 3, 0))
    assert period("x.tif") == pytest.approx(16, rel=1e-3)


@pytest.mark.parametrize(
    "options",
    [
        {"tile": (1, 16, 16)},
        {"tile": (2, 16, 32), "compression": "zlib", "predictor": True},
        {"tile": (16, 16, 16)},
        {},
    ],
)
def test_a_tiff_with_depth(rng, options):
    volume = rng.integers(0, 4000, (5, 20, 40), "u2")
    tifffile.imwrite("x.tif", volume, volumetric=True, photometric="minisblack", **options)
    assert_equal(decoded("x.tif"), volume)
    assert_equal(decoded("x.tif --page 3"), volume[3])


def test_a_compressed_volume_in_strips_is_not_cut_short_in_silence(rng):
    tifffile.imwrite("x.tif", rng.integers(0, 99, (5, 20, 40), "u2"), volumetric=True, compression="zlib")
    assert "volume of 5 slices" in messages("delay x.tif --by 0 -o out.npy")


def text_tag(number, text):
    return [(number, "s", 0, text.encode("cp1252"), True)]


def byte_tag(number, content):
    return [(number, "B", len(content), content, True)]


ZEISS_START = "0\r\n0\r\n0\r\n1.5625e-08\r\n"
MICROSCOPES = {
    "FEI": text_tag(34682, "[Beam]\r\nHFW=1\r\n[Scan]\r\nPixelWidth=1e-007\r\nPixelHeight=2.5e-007\r\n"),
    "FEI camera": text_tag(34682, "[IRBeam]\r\nHFW=1.6e-005\r\n"),
    "Phenom": text_tag(34683, '<FeiImage><pixelWidth unit="nm">250</pixelWidth></FeiImage>'),
    "Zeiss": text_tag(34118, "AP_PIXEL_SIZE\r\nPixel Size = 15.6 nm\r\nAP\r\nImage Pixel Size = 0.25 \u00b5m\r\n"),
    "LEO": text_tag(34118, ZEISS_START + "AP_PIXEL_SIZE\r\nPixel Size = 15.6 nm\r\n"),
    "Atlas": text_tag(51023, '<Fibics><Scan><FOV_X units="um">16</FOV_X></Scan></Fibics>'),
    "Tescan": byte_tag(50431, b"\x10\0\0\0\1\0Date=1\r\nPixelSizeX=250e-9\r\nPixelSizeY=250e-9\r\n"),
    "Hitachi": text_tag(270, "[SemImageFile]\r\nDataSize=64x64\r\nPixelSize=250\r\n"),
    "JEOL": text_tag(
        270,
        "<TemReporter><EosMode>eosTEM</EosMode><ImageFormingSystem><ModeString>MAG</ModeString>"
        "<SelectorValue>1587.5</SelectorValue></ImageFormingSystem></TemReporter>",
    ),
    "Gatan": [
        *text_tag(65003, "nm"),
        *text_tag(65004, "\u00b5m"),
        (65009, "d", 1, 9, True),
        (65010, "d", 1, 0.25, True),
    ],
    "TVIPS": byte_tag(37706, struct.pack("<2968xff3332xI", 250, 250, 0xAAAAAAAA)),
    "LSM": byte_tag(34412, struct.pack("<I12xI4xI12x3d48xd", 0x400494C, 1, 1, 1e-7, 2.5e-7, 1e-6, 0)),
}


@pytest.mark.parametrize("maker", MICROSCOPES)
def test_a_microscope_states_its_own_pixel_size(maker):
    tifffile.imwrite(
        "x.tif", ROWS, resolution=(64, 64), resolutionunit="INCH", metadata=None, extratags=MICROSCOPES[maker]
    )
    assert period("x.tif") == pytest.approx(2, rel=1e-3)


def test_olympus_points_to_its_pixel_size():
    def save(start):
        tifffile.imwrite("x.tif", ROWS, metadata=None, extratags=[(33560, "I", 1, start, True)])
        return Path("x.tif").read_bytes()

    start = len(save(0))
    header = struct.pack("<4s54xhhhI", b"SIS0", 1, 1, 1, start + 68) + struct.pack("<10xhdd84x", -9, 250, 250)
    Path("x.tif").write_bytes(save(start) + header)
    assert tifffile.TiffFile("x.tif").sis_metadata["pixelsizey"] == pytest.approx(2.5e-7)
    assert period("x.tif") == pytest.approx(2, rel=1e-3)
