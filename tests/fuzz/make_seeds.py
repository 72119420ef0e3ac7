"""Makes first inputs for each fuzzer, in a folder of its name under the one that the argument names."""

import io
import struct
import sys
from pathlib import Path

import numpy as np
import soundfile as sf
import tifffile
from PIL import Image

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
Seeds = dict[str, list[bytes]]


def as_npy(values: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()


def as_image(image: Image.Image, mode: str, kind: str, **options: object) -> bytes:
    file = io.BytesIO()
    image.convert(mode).save(file, kind, **options)
    return file.getvalue()


def as_tiff(values: np.ndarray, **options: object) -> bytes:
    file = io.BytesIO()
    tifffile.imwrite(file, values, **options)
    return file.getvalue()


def as_audio(kind: str, coding: str, frames: int = 40, channels: int = 1) -> bytes:
    file = io.BytesIO()
    with sf.SoundFile(file, "w", 8000, channels, coding, format=kind) as sound:
        if kind in ("WAV", "AIFF", "FLAC", "MP3", "OGG"):
            sound.title = "title"
        sound.write(np.outer(np.sin(np.arange(frames)), np.full(channels, 0.1)))
    return file.getvalue()


def chunk(name: bytes, body: bytes, order: str = "<") -> bytes:
    return name + struct.pack(f"{order}I", len(body)) + body


def audio_seeds() -> Seeds:
    markers = [
        chunk(b"cue ", struct.pack("<III4sIII", 1, 1, 2, b"data", 0, 0, 2)),
        chunk(b"smpl", struct.pack("<28xII8xII8x", 1, 0, 5, 9)),
        chunk(b"LIST", b"adtl" + chunk(b"labl", b"\1\0\0\0a\0")),
        chunk(b"iXML", b"<BWF_TIME_REFERENCE_LOW>1<BWF_TIME_REFERENCE_HIGH>22"),
        chunk(b"bext", bytes(346)) + chunk(b"cart", bytes(748)) + chunk(b"plst", struct.pack("<4I", 1, 1, 0, 0)),
        chunk(b"auxi", '<?xml?><Definition RadioCenterFreq="7"/>'.encode("utf-16le")),
    ]
    aiff_markers = chunk(b"MARK", struct.pack(">HHI2p", 1, 1, 2, b"a"), ">") + chunk(b"INST", bytes(20), ">")
    wav, mp3 = as_audio("WAV", "PCM_16"), as_audio("MP3", "MPEG_LAYER_III", 3000)
    opus, flac = as_audio("OGG", "OPUS", 20000), as_audio("FLAC", "PCM_16")
    id3 = b"ID3\3\0\0\0\0\0\x0cTIT2\0\0\0\2\0\0\0a"
    comments = [b"title=a", b"WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x3", b"time_reference=5"]
    return {
        "wav": [as_audio(kind, "PCM_24", channels=3) for kind in ("WAV", "WAVEX", "RF64")]
        + [as_audio("WAV", "FLOAT"), as_audio("WAV", "IMA_ADPCM"), *(wav + marker for marker in markers)]
        + [wav[:20] + b"\x55" + wav[21 : wav.index(b"data")] + chunk(b"data", mp3)],
        "flac": [flac, id3 + flac + flac, as_audio("FLAC", "PCM_24", channels=4)],
        "mp3": [mp3, id3 + mp3 + b"TAG" + bytes(125) + id3 + mp3, mp3[:700] + mp3[750:] + b"APETAGEX" + bytes(24)],
        "ogg": [as_audio("OGG", "VORBIS", 9000), opus[:3000], as_audio("OGG", "OPUS", channels=3) * 2],
        "audio": [as_audio(kind, "PCM_16") for kind in ("CAF", "W64", "AU")]
        + [as_audio("AIFF", "PCM_S8") + aiff_markers],
        "comments": [struct.pack("<II", 0, len(comments)) + b"".join(chunk(b"", comment) for comment in comments)],
    }


def image_seeds() -> Seeds:
    image = Image.open(SAMPLES / "scene.png").resize((6, 5))
    exif = Image.Exif()
    exif.update({274: 6, 282: 300.0, 283: 300.0})
    runs = bytearray(as_image(image, "L", "BMP"))
    runs[30] = 1
    fields = bytearray(as_image(image, "RGBA", "BMP"))
    fields[30] = 3
    stack = np.arange(48, dtype="u2").reshape(2, 2, 3, 4)
    described = [
        as_tiff(stack, imagej=True, resolution=(2, 2), metadata={"unit": "\\u00B5m", "yunit": "nm"}),
        as_tiff(stack, imagej=True, truncate=True),
        as_tiff(stack, ome=True, photometric="minisblack", metadata={"axes": "CZYX", "PhysicalSizeX": 2}),
        as_tiff(stack, truncate=True, photometric="minisblack"),
        as_tiff(stack, imagej=True, metadata={"axes": "TZYX", "finterval": 2, "cf": 0, "c0": -32768, "c1": 1}),
        as_tiff(stack, photometric="minisblack", metadata={"axes": "ZTYX"}),
    ]
    makers = {
        33560: struct.pack("<4s54xhhhI", b"SIS0", 1, 1, 1, 8),
        34118: b"0\n0\n0\n1e-9\nWidth = 2 nm\n",
        34412: bytes(120),
        34682: b"PixelWidth=1e-9\n",
        34683: b'<pixelWidth unit="um">2</pixelWidth>',
    }
    scientific = [as_tiff(stack[0, 0], extratags=[(tag, "B", len(body), body, True)]) for tag, body in makers.items()]
    scientific.append(
        as_tiff(stack[0], volumetric=True, tile=(2, 16, 16), compression="zlib", photometric="minisblack")
    )
    mrc = struct.pack("<10i6f3i132x8s", 3, 2, 2, 1, 0, 0, 0, 3, 2, 2, 6, 4, 4, 90, 90, 90, 1, 2, 3, b"MAP DD")
    texts = [b"P1 2 1 01", b"P2 #\n2 1 300 7 8", b"Pf 1 1 -1\nabcd"]
    texts.append(b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 9\nENDHDR\n\1\2")
    return {
        "exif": [exif.tobytes()],
        "netpbm": [as_image(image, mode, "PPM") for mode in ("1", "L", "RGB")] + texts,
        "bmp": [as_image(image, mode, "BMP") for mode in ("1", "P", "RGB", "RGBA")] + [bytes(runs), bytes(fields)],
        "png": [as_image(image, mode, "PNG", exif=exif, dpi=(300, 300)) for mode in ("1", "L", "P", "I", "RGBA")],
        "jpeg": [as_image(image, mode, "JPEG", exif=exif) for mode in ("L", "RGB", "CMYK")],
        "gif": [as_image(image, "P", "GIF"), as_image(image, "P", "GIF", transparency=0)],
        "tga": [as_image(image, mode, "TGA", rle=mode == "RGB") for mode in ("L", "P", "RGB")],
        "hdr": [b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n\2\2\0\x08" + b"\x88\x80" * 4],
        "webp": [as_image(image, "RGBA", "WEBP", lossless=lossless, exif=exif) for lossless in (False, True)],
        "mrc": [mrc.ljust(1024 + 24, b"\0")],
        "tiff": [as_image(image, mode, "TIFF", compression="packbits") for mode in ("1", "P", "CMYK")]
        + [as_tiff(stack[0], tile=(16, 16), compression="zlib", photometric="minisblack", subfiletype=1), *described]
        + scientific,
        "description": [tifffile.TiffFile(io.BytesIO(file)).pages[0].description.encode() for file in described],
    }


def text_seeds() -> Seeds:
    values = np.arange(24, dtype="u1").reshape(2, 3, 4)
    grid = (SAMPLES / "grid.csv").read_text()
    tables = [
        grid,
        grid.replace(",", ";").replace(".", ","),
        (SAMPLES / "vibration.csv").read_text()[:200],
        "row,col,fy,fx,re,im\n0,0,0,0,1,0\n0,1,0,0.5,2,0\n",
        'Title\n,"a","b"\n0,"1,250.5",2\n',
        "Samplerate: 200 kHz\nx,y\n(V),(g)\n1,2\n3,4\n",
        "time,a [g],note\n" + "".join(f"2020-01-02T03:04:0{second}.5Z,{second},ok\n" for second in (0, 1, 2, 4, 5)),
    ]
    options = "2.5ms -1:02:30 480smp 2GiB 2.5kHz s16le:48000:2 cu8:2.048M cint16:8,-1 cint16:2^-4 0.25um,0.5um"
    return {
        "npy": [as_npy(values), as_npy(np.asarray(values, ">f4", "F")), as_npy(np.array([1j]))],
        "csv": [table.encode(encoding) for table in tables for encoding in ("utf-8", "utf-16")],
        "text": [b"\0x[0] = {1, -2, 0x7FFF}; // end\n# note\n/* a */ 3", b"\x80bins: FFFF 7fff\n", b"\3 1.5e3f, -2"],
        "options": [word.encode() for word in [*options.split(), "1,2,3,4", "900x500", "left", "ax,az", "t:ms"]],
    }


if __name__ == "__main__":
    seeds = audio_seeds() | image_seeds() | text_seeds()
    seeds["sniffing"] = [inputs[0][:256] for inputs in seeds.values()]
    for target, inputs in seeds.items():
        folder = Path(sys.argv[1]) / target
        folder.mkdir(parents=True, exist_ok=True)
        for index, content in enumerate(inputs):
            (folder / f"seed-{index}").write_bytes(content)
