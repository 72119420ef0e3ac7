"""Cuts the samples down to first inputs for each fuzzer, under the folder that the argument names."""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image

SAMPLES = Path(__file__).resolve().parents[2] / "samples"


def as_npy(values: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()


def as_image(image: Image.Image, mode: str, kind: str) -> bytes:
    file = io.BytesIO()
    image.convert(mode).save(file, kind)
    return file.getvalue()


def seeds() -> dict[str, list[bytes]]:
    image = Image.open(SAMPLES / "scene.png").resize((6, 5))
    grid = (SAMPLES / "grid.csv").read_text()
    tables = [grid, grid.replace(",", ";").replace(".", ","), (SAMPLES / "vibration.csv").read_text()[:200],
              "row,col,fy,fx,re,im\n0,0,0,0,1,0\n0,1,0,0.5,2,0\n", 'Title\n,"a","b"\n0,"1,250.5",2\n']  # fmt: skip
    exif = Image.Exif()
    exif[274] = 6
    runs = bytearray(as_image(image, "L", "BMP"))
    runs[30] = 1
    return {
        "npy": [as_npy(np.asarray(image)), as_npy(np.asarray(image, ">f4", "F")), as_npy(np.array([1j]))],
        "csv": [table.encode(encoding) for table in tables for encoding in ("utf-8", "utf-16")],
        "exif": [exif.tobytes()[6:]],
        "netpbm": [as_image(image, mode, "PPM") for mode in ("1", "L", "RGB")]
        + [
            b"P1 2 1 01",
            b"P2 #\n2 1 300 7 8",
            b"Pf 1 1 -1\nabcd",
            b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 9\nENDHDR\n\1\2",
        ],
        "options": [
            word.encode()
            for word in [
                "2.5ms",
                "-1:02:30",
                "480smp",
                "2GiB",
                "2.5kHz",
                "s16le:48000:2",
                "cint16:8,9",
                "0.25um,0.5um",
                "1,2,3,4",
                "900x500",
                "left",
            ]
        ],
        "wav": [(SAMPLES / name).read_bytes()[:200] for name in ("hum.wav", "mics.wav")],
        "bmp": [as_image(image, mode, "BMP") for mode in ("1", "P", "RGB", "RGBA")] + [bytes(runs)],
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        folder = Path(sys.argv[1]) / target
        folder.mkdir(parents=True, exist_ok=True)
        for index, content in enumerate(inputs):
            (folder / f"seed-{index}").write_bytes(content)
