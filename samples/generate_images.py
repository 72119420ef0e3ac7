#!/usr/bin/python3
"""Writes the sample stacks and degraded images. Most come from scene.png, so run generate.py first."""

import struct
from pathlib import Path

import numpy as np
import tifffile
from generate import Floats, save_image, smooth_noise
from PIL import Image
from scipy import ndimage, special

HERE = Path(__file__).resolve().parent
# The part of the scene that tile-a.png shows.
TILE = np.s_[90:314, 40:296]
# Its buildings.
DETAIL = np.s_[110:238, 40:200]


def photons(rng: np.random.Generator, light: Floats) -> Floats:
    return np.asarray(rng.poisson(light.clip(0)), np.float64)


def save_stack(name: str, pages: list[Floats], micrometres: float) -> None:
    tifffile.imwrite(
        HERE / name,
        np.rint(pages).clip(0, 255).astype(np.uint8),
        imagej=True,
        compression="zlib",
        resolution=(1 / micrometres, 1 / micrometres),
        metadata={"unit": "um", "axes": "TYX"},
    )


def make_stacks(rng: np.random.Generator, grey: Floats) -> None:
    # Each page lies 0.7 pixels lower and 1.3 further left than the one before.
    soft = ndimage.gaussian_filter(grey, 0.8) / 4
    drifting = [ndimage.shift(soft, (0.7 * page, -1.3 * page))[120:216, 50:178] for page in range(6)]
    save_stack("drift.tif", [photons(rng, page) for page in drifting], 0.25)
    focused = [ndimage.gaussian_filter(grey / 3, blur)[130:194, 60:156] for blur in (4, 2, 0.6, 1.5, 3)]
    save_stack("focus.tif", [photons(rng, page) for page in focused], 0.25)


def make_turned(grey: Floats) -> None:
    """tile-a.png turned 12 degrees clockwise and enlarged 1.1 times, then moved 5 down and 8 left."""
    y, x = np.indices(grey[TILE].shape)
    centre = complex(x.mean(), y.mean())
    source = centre + (x + 1j * y - centre - complex(-8, 5)) / (1.1 * np.exp(1j * np.radians(12)))
    places = [source.imag + TILE[0].start, source.real + TILE[1].start]
    save_image("turned.png", ndimage.map_coordinates(grey, places, mode="mirror"))


def make_degraded(rng: np.random.Generator, grey: Floats) -> None:
    save_image("windows.png", grey[DETAIL])
    bell = np.exp(-(np.arange(-5, 6) ** 2) / (2 * 1.5**2))
    psf = np.outer(bell, bell)
    np.savetxt(HERE / "psf.csv", psf, "%.4f", ",")
    save_image("blurred.png", ndimage.convolve(grey, psf / psf.sum())[DETAIL])

    sunset = ndimage.zoom(ndimage.gaussian_filter(grey, 1.2)[160:250, 400:510], 2)
    save_image("sunset.png", sunset)
    save_image("curtains.png", sunset + rng.uniform(-14, 14, sunset.shape[1]))

    # Printed in dots 5 pixels apart at 45 degrees, and scanned.
    fine = np.kron(sunset, np.ones((4, 4))) / 255
    y, x = np.indices(fine.shape) * (2 * np.pi / 20 / np.sqrt(2))
    spot = np.cos(x + y) + np.cos(x - y)
    threshold = spot.ravel().argsort().argsort().reshape(spot.shape) / spot.size
    save_image("print.png", 255 * ndimage.gaussian_filter((fine > threshold).astype(np.float64), 2.5)[2::4, 2::4])


def make_measurements(rng: np.random.Generator) -> None:
    # Heights in nanometres with a roughness of 5, on a tilt, at 0.1 micrometres a pixel.
    y, x = np.indices((96, 96))
    heights = 5 * smooth_noise(rng, (96, 96), 1.2, 1.2, 0) + 0.8 * x + 0.3 * y
    tifffile.imwrite(
        HERE / "surface.tif", heights.astype(np.float32), imagej=True, resolution=(10, 10), metadata={"unit": "um"}
    )

    # Lattice planes 2.35 angstroms apart at 20 degrees, at 0.4 angstroms a pixel.
    planes = np.cos(2 * np.pi * 0.4 / 2.35 * (x * np.cos(np.radians(20)) + y * np.sin(np.radians(20))))
    header = bytearray(1024)
    struct.pack_into("<10i6f3i", header, 0, 96, 96, 1, 1, 0, 0, 0, 96, 96, 1, 38.4, 38.4, 0.4, 90, 90, 90, 1, 2, 3)
    header[208:216] = b"MAP DD\0\0"
    (HERE / "lattice.mrc").write_bytes(bytes(header) + photons(rng, 40 + 10 * planes).astype("<i2").tobytes())


def make_resolution(rng: np.random.Generator) -> None:
    # An edge 5 degrees from the vertical, through a lens whose blur is a Gaussian of 0.8 pixels.
    y, x = np.indices((96, 128)) - np.array([48, 64])[:, None, None]
    across = x * np.cos(np.radians(5)) + y * np.sin(np.radians(5))
    save_image("edge.png", 40 + 160 * special.ndtr(across / 0.8) + rng.normal(0, 1, x.shape))

    # Specks through a blur of 1.5 pixels, exposed twice.
    specks = ndimage.gaussian_filter((rng.random((192, 192)) < 0.02) * 400.0, 1.5)
    for name in "exposure-a.png", "exposure-b.png":
        save_image(name, rng.poisson(2 + specks).astype(np.float64))


def main() -> None:
    rng = np.random.default_rng(3)
    grey = np.asarray(Image.open(HERE / "scene.png"), np.float64) @ [0.299, 0.587, 0.114]
    make_stacks(rng, grey)
    make_turned(grey)
    make_degraded(rng, grey)
    make_measurements(rng)
    make_resolution(np.random.default_rng(4))


if __name__ == "__main__":
    main()
