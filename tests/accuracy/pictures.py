"""Made-up specimens, and the flaws that cameras, microscopes and scanners add to them."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import fft, ndimage

Picture = NDArray[Any]
Flaw = Callable[[Picture], Picture]


def blurred(picture: Picture, sigma: float, shift: Any = (0, 0)) -> Picture:
    """Through a Gaussian, and moved down and right. The picture wraps around."""
    bins = ndimage.fourier_gaussian(fft.rfft2(picture), sigma, picture.shape[1])
    return np.asarray(fft.irfft2(ndimage.fourier_shift(bins, shift, picture.shape[1]), picture.shape))


def field(rng: Generator, side: int, sigma: float) -> Picture:
    """Smooth noise with a standard deviation of 1."""
    smooth = blurred(rng.standard_normal((side, side)), sigma)
    return np.asarray((smooth - smooth.mean()) / smooth.std())


def photograph(rng: Generator, side: int) -> Picture:
    """Shapes of all sizes that hide each other, which gives a photograph's edges and spectrum."""
    canvas = Image.new("F", (side, side), 1.0)
    draw = ImageDraw.Draw(canvas)
    count = side**2 // 150
    radii = np.sort(np.minimum(2 / np.sqrt(rng.random(count)), side / 5))[::-1]
    for (x, y), radius, turn, shade in zip(
        rng.uniform(0, side, (count, 2)), radii, *rng.random((2, count)), strict=True
    ):
        draw.regular_polygon((x, y, float(radius)), 4 + int(turn * 100) % 5, 360 * turn, 0.2 + 1.6 * shade)
    return blurred(np.array(canvas) * np.exp(0.25 * field(rng, side, side / 15)), 0.8)


def cells(rng: Generator, side: int) -> Picture:
    """Soft bodies of little contrast."""
    return np.asarray(1 + 0.3 * np.tanh(3 * field(rng, side, 7) - 3) + 0.03 * field(rng, side, 2))


def stars(rng: Generator, side: int) -> Picture:
    sky = np.zeros((side, side))
    count = side**2 // 800
    sky.flat[rng.choice(sky.size, count)] = 15 / rng.uniform(0.02, 1, count)
    return 0.3 + blurred(sky, rng.uniform(0.9, 2))


def grain(rng: Generator, side: int) -> Picture:
    return np.exp(0.3 * field(rng, side, rng.uniform(1, 3)))


def specimen(rng: Generator, side: int) -> Picture:
    """Light of about 1 on average."""
    kinds = [photograph, photograph, cells, stars, grain]
    return kinds[rng.integers(len(kinds))](rng, side)


def exposed(rng: Generator, light: Picture, photons: float) -> Picture:
    return rng.poisson(photons * light.clip(0)).astype(float)


def save(name: str, picture: Any) -> None:
    np.save(name, np.asarray(picture, "f4"))


# Each of the following draws one flaw, which can then be put on several pictures of the same camera.


def hot_pixels(rng: Generator, side: int) -> Flaw:
    count = int(side**2 * 10 ** rng.uniform(-4, -2.3)) + 1
    levels = np.zeros((side, side))
    levels.flat[rng.choice(levels.size, count)] = 10 ** rng.uniform(0.5, 2.5, count)
    return lambda picture: picture + levels * picture.mean()


def dead_pixels_and_columns(rng: Generator, side: int) -> Flaw:
    alive = (rng.random((side, side)) > 0.002) & (rng.random(side) > 0.01)
    return lambda picture: picture * alive


def cosmic_rays(rng: Generator, side: int) -> Flaw:
    return lambda picture: picture + (rng.random((side, side)) < 3e-4) * 50 * picture.mean()


def uneven_pixels(rng: Generator, side: int) -> Flaw:
    gains = 1 + rng.uniform(0.02, 0.15) * rng.standard_normal((side, side))
    return lambda picture: picture * gains


def column_offsets(rng: Generator, side: int) -> Flaw:
    offsets = rng.uniform(0.02, 0.2) * rng.standard_normal(side)
    return lambda picture: picture + offsets * picture.mean()


def row_noise(rng: Generator, side: int) -> Flaw:
    level = rng.uniform(0.02, 0.1)
    return lambda picture: picture + level * picture.mean() * rng.standard_normal((side, 1))


def dust(rng: Generator, side: int) -> Flaw:
    specks = np.zeros((side, side))
    specks.flat[rng.choice(specks.size, rng.integers(5, 40))] = 1
    shadows = blurred(specks, rng.uniform(1.5, 5))
    clear = 1 - rng.uniform(0.3, 0.8) * shadows / shadows.max()
    return lambda picture: picture * clear


def radii(side: int) -> Picture:
    """From the centre, as a share of half the side."""
    return np.asarray(np.hypot(*(np.indices((side, side)) - side / 2)) / (side / 2))


def vignetting(rng: Generator, side: int) -> Flaw:
    falloff = np.exp(-rng.uniform(0.3, 1.5) * radii(side) ** 2)
    return lambda picture: picture * falloff


def field_stop(rng: Generator, side: int) -> Flaw:
    inside = radii(side) < rng.uniform(0.8, 1.1)
    return lambda picture: picture * inside


def black_borders(rng: Generator, side: int) -> Flaw:
    margin = int(rng.integers(3, side // 8))
    return lambda picture: np.pad(picture[margin:-margin], ((margin, margin), (0, 0)))


def lettering(rng: Generator, side: int, rows: int) -> Picture:
    canvas = Image.new("F", (side, rows))
    for top in range(2, rows - 8, 12):
        ImageDraw.Draw(canvas).text((3, top), " ".join(map(str, rng.integers(0, 9999, side // 40))), 1.0)
    return np.array(canvas)


def data_bar(rng: Generator, side: int) -> Flaw:
    bar = lettering(rng, side, max(14, side // 10))
    return lambda picture: np.r_[picture[: -len(bar)], 2 * picture.mean() * bar]


def time_stamp(rng: Generator, side: int) -> Flaw:
    stamp = np.pad(lettering(rng, 100, 14), ((0, side - 14), (0, side - 100)))
    return lambda picture: np.where(stamp > 0, 3 * picture.mean(), picture)


def interference(rng: Generator, side: int) -> Flaw:
    fy, fx = rng.uniform(-0.2, 0.2, 2)
    y, x = np.indices((side, side))
    fringes = 1 + rng.uniform(0.05, 0.3) * np.cos(2 * np.pi * (fy * y + fx * x))
    return lambda picture: picture * fringes


def colour_mosaic(rng: Generator, side: int) -> Flaw:
    gains = np.tile(rng.uniform(0.5, 1, (2, 2)), (side, side))[:side, :side]
    return lambda picture: picture * gains


def saturation(rng: Generator, _side: int) -> Flaw:
    share = rng.uniform(70, 95)
    return lambda picture: np.minimum(picture, np.percentile(picture, share))


def smoothed_noise(rng: Generator, _side: int) -> Flaw:
    sigma = rng.uniform(0.5, 1)
    return lambda picture: ndimage.gaussian_filter(picture, sigma)


def jpeg(rng: Generator, _side: int) -> Flaw:
    quality = int(rng.integers(30, 90))

    def compress(picture: Picture) -> Picture:
        unit, file = picture.mean() / 80, io.BytesIO()
        Image.fromarray((picture / unit).clip(0, 255).astype("u1")).save(file, "JPEG", quality=quality)
        return np.asarray(unit * np.array(Image.open(file)))

    return compress


def no_flaw(_rng: Generator, _side: int) -> Flaw:
    return lambda picture: picture


Camera = Callable[[Generator, int], Flaw]


def name_of(maker: Callable[..., Any]) -> str:
    return maker.__name__.replace("_", " ")
