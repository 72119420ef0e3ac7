"""The peaks, filters, sharpness and orientation of images."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pictures
from numpy.random import Generator
from pictures import Camera, Picture, blurred, exposed, field, name_of, no_flaw, save
from PIL import Image
from scenes import Outcome, Scene, ask
from scipy import ndimage

SIDE = 256
Y, X = np.indices((SIDE, SIDE))
Pattern = Callable[[Generator, Picture], Picture]


def backdrop(rng: Generator) -> Picture:
    """A specimen whose borders do not meet."""
    return pictures.specimen(rng, SIDE + 32)[:SIDE, :SIDE]


def phases(period: float, angle: float) -> Picture:
    return np.asarray(2 * np.pi * (X * np.cos(angle) + Y * np.sin(angle)) / period)


def even_grating(_rng: Generator, phase: Picture) -> Picture:
    return np.cos(phase)


def small_crystal(rng: Generator, phase: Picture) -> Picture:
    y, x = rng.uniform(0.25, 0.75, 2) * SIDE
    return np.asarray(np.cos(phase) * (np.hypot(Y - y, X - x) < rng.uniform(18, 50)))


def bent_stripes(rng: Generator, phase: Picture) -> Picture:
    return np.asarray(np.cos(phase + rng.uniform(0.5, 2) * field(rng, SIDE, 30)))


def perspective(rng: Generator, phase: Picture) -> Picture:
    from_middle = (phase - phase.mean()) / np.ptp(phase)
    return np.asarray(np.cos(phase + rng.uniform(0.05, 0.15) * np.ptp(phase) * from_middle**2))


def period(rng: Generator, pattern: Pattern = even_grating, camera: Camera = no_flaw) -> Outcome:
    """Right within 4%."""
    truth = rng.uniform(4, 10)
    light = blurred(backdrop(rng), 3) + 0.25 * pattern(rng, phases(truth, rng.uniform(0, np.pi)))
    save("x.npy", camera(rng, SIDE)(exposed(rng, light + 0.5, 300)))
    answer = ask("spectrum x.npy --peaks 1")
    return answer.outcome(answer.is_near("period", truth, 0.04 * truth))


def no_period(rng: Generator) -> Outcome:
    save("x.npy", exposed(rng, backdrop(rng), 300))
    return ask("spectrum x.npy --peaks 1").outcome(False)


def filtered(picture: Picture, flags: str, wanted: Picture, within: float) -> Outcome:
    """Right if the RMS difference from `wanted`, apart from its mean, is `within`."""
    save("x.npy", picture)
    answer = ask(f"filter x.npy {flags} -o out.npy")
    return answer.outcome((np.load("out.npy") - wanted).std() <= within)


def cleaned(rng: Generator, flags: str, pattern: Callable[[Generator], Picture] | None) -> Outcome:
    """Half of the pattern must go. A picture without one may change by less than its noise."""
    clean = exposed(rng, backdrop(rng), 300)
    added = 0 * clean if pattern is None else rng.uniform(0.4, 1) * clean.std() * pattern(rng)
    return filtered(clean + added, flags, clean, max(0.5 * added.std(), np.sqrt(clean.mean()) / 2))


def screen(rng: Generator) -> Picture:
    spacing, angle = rng.uniform(3, 12), rng.uniform(0, np.pi)
    return np.asarray(np.cos(phases(spacing, angle)) + np.cos(phases(spacing, angle + np.pi / 2)))


def coarse_banding(rng: Generator) -> Picture:
    return np.asarray(3 * np.cos(phases(SIDE / rng.uniform(4, 8), np.pi / 2) + rng.uniform(0, 6)))


def mains_flicker(rng: Generator) -> Picture:
    return np.asarray(6 * np.abs(np.cos(phases(SIDE / rng.uniform(3, 10), np.pi / 2) + rng.uniform(0, 6))))


def warped_screen(rng: Generator) -> Picture:
    return bent_stripes(rng, phases(rng.uniform(3, 8), rng.uniform(0, np.pi)))


def scan_lines(rng: Generator) -> Picture:
    return np.asarray(rng.standard_normal(SIDE) + 0 * X)


def short_curtains(rng: Generator) -> Picture:
    curtains = ndimage.gaussian_filter(rng.standard_normal((SIDE, SIDE)), (rng.uniform(30, 80), 0.7))
    return np.asarray(curtains / curtains.std())


def tilted_streaks(rng: Generator) -> Picture:
    return np.interp(X + rng.uniform(-0.02, 0.02) * Y, np.arange(SIDE), rng.standard_normal(SIDE))


def a_few_bad_columns(rng: Generator) -> Picture:
    return np.asarray(4 * (rng.random(SIDE) < 0.03) * rng.standard_normal(SIDE) + 0 * X)


def masked(rng: Generator, white: int = 255, kind: str = "u1", arrange: Any = np.asarray) -> Outcome:
    """A round low-pass."""
    picture, keep = exposed(rng, backdrop(rng), 300), pictures.radii(SIDE) < rng.uniform(0.2, 0.6)
    Image.fromarray(arrange(white * keep).astype(kind)).save("mask.png")
    wanted = np.fft.ifft2(np.fft.fft2(picture) * np.fft.ifftshift(keep)).real
    return filtered(picture, "--mask mask.png", wanted, 0.2 * wanted.std())


def white_on_one_peak(rng: Generator) -> Outcome:
    fy, fx = rng.integers(15, 60, 2)
    grating = 100 * np.cos(2 * np.pi * (fy * Y + fx * X) / SIDE)
    Image.fromarray(np.uint8(255) * (np.hypot(Y - SIDE / 2 - fy, X - SIDE / 2 - fx) < 3)).save("mask.png")
    return filtered(exposed(rng, backdrop(rng), 300) + grating, "--mask mask.png", grating, 0.2 * grating.std())


def deblurred(
    rng: Generator, offset: float = 0, widening: float = 1, reach: float = 5, photons: float = 1e4, flags: str = ""
) -> Outcome:
    """Right if the result is nearer to the scene than the input is."""
    scene, sigma = photons * pictures.photograph(rng, SIDE + 32), rng.uniform(1.5, 3)
    places = np.arange(-int(reach * sigma * widening), int(reach * sigma * widening) + 1)
    spot = 2000 * np.exp(-np.add.outer(places**2, places**2) / 2 / (widening * sigma) ** 2)
    save("psf.npy", exposed(rng, spot + offset * rng.uniform(0.5, 2), 1) if offset else spot)
    seen, scene = exposed(rng, blurred(scene, sigma), 1)[:SIDE, :SIDE], scene[:SIDE, :SIDE]
    method = flags or rng.choice(["--iterations 15", "--wiener 0.005"])
    return filtered(seen, f"--deconvolve psf.npy {method}", scene, (seen - scene).std())


def sharpest(rng: Generator, camera: Camera = no_flaw, fading: float = 1, light: Any = (1.5, 3)) -> Outcome:
    """The page of a focus series. `fading` is how much of the light is left at its end."""
    scene, best, photons = pictures.specimen(rng, 160), int(rng.integers(1, 6)), 10 ** rng.uniform(*light)
    flaw, blurs = camera(rng, 160), np.hypot(rng.uniform(0.5, 2), 3 * (np.arange(7) - best))
    pages = [exposed(rng, blurred(scene, blur), photons * fading ** (page / 6)) for page, blur in enumerate(blurs)]
    save("x.npy", [flaw(page) + 100 for page in pages])
    answer = ask("magphase x.npy --summary --page each")
    return answer.outcome(np.argmax([answer.value("sharpness", page) for page in range(7)]) == best)


def orientation(rng: Generator, camera: Camera = no_flaw) -> Outcome:
    """Right within 5 degrees."""
    angle, (fy, fx) = rng.uniform(0, np.pi), np.meshgrid(*[np.fft.fftfreq(SIDE)] * 2, indexing="ij")
    along, across = fx * np.cos(angle) - fy * np.sin(angle), fx * np.sin(angle) + fy * np.cos(angle)
    gains = np.exp(-((along / rng.uniform(0.01, 0.03)) ** 2) - (across / 0.12) ** 2)
    fibres = np.fft.ifft2(np.fft.fft2(rng.standard_normal((SIDE, SIDE))) * gains).real
    save("x.npy", camera(rng, SIDE)(exposed(rng, 1 + rng.uniform(0.05, 0.3) * fibres / fibres.std(), 300)))
    answer = ask("magphase x.npy --summary")
    return answer.outcome(abs((answer.value("orientation_deg") - np.degrees(angle) + 90) % 180 - 90) < 5)


def through_cameras(measurement: str, trial: Callable[..., Outcome], *cameras: Camera) -> list[Scene]:
    usual = [pictures.hot_pixels, pictures.row_noise, pictures.column_offsets, pictures.vignetting, pictures.jpeg]
    flawed = [Scene(measurement, name_of(camera), partial(trial, camera=camera)) for camera in [*usual, *cameras]]
    return [Scene(measurement, None, trial), *flawed]


def removing(flags: str, usual: Callable[[Generator], Picture], *odd: Callable[[Generator], Picture]) -> list[Scene]:
    measurement = f"filter {flags.removesuffix(' 0')}"
    return [
        Scene(measurement, None, partial(cleaned, flags=flags, pattern=usual)),
        Scene(measurement, "nothing to remove", partial(cleaned, flags=flags, pattern=None)),
        *(Scene(measurement, name_of(pattern), partial(cleaned, flags=flags, pattern=pattern)) for pattern in odd),
    ]


PEAKS, MASK, DEBLUR, SHARPNESS = "spectrum --peaks of images", "filter --mask", "filter --deconvolve", "sharpness"

SCENES = [
    *through_cameras(PEAKS, period, pictures.field_stop, pictures.data_bar, pictures.saturation),
    *(Scene(PEAKS, name_of(odd), partial(period, pattern=odd)) for odd in (small_crystal, bent_stripes, perspective)),
    Scene(PEAKS, "no pattern", no_period),
    *removing("--notch auto", screen, coarse_banding, mains_flicker, warped_screen),
    *removing("--stripes 0", scan_lines, short_curtains, tilted_streaks, a_few_bad_columns),
    Scene(MASK, None, masked),
    Scene(MASK, "zeros and ones", partial(masked, white=1)),
    Scene(MASK, "8 bits in a 16-bit file", partial(masked, kind="u2")),
    Scene(MASK, "zero frequency in the corner", partial(masked, arrange=np.fft.ifftshift)),
    Scene(MASK, "white on one peak", white_on_one_peak),
    Scene(DEBLUR, None, deblurred),
    Scene(DEBLUR, "a bead on a background", partial(deblurred, offset=100)),
    Scene(DEBLUR, "a function that is cut off", partial(deblurred, offset=100, reach=2)),
    Scene(DEBLUR, "a function twice too wide", partial(deblurred, widening=2)),
    Scene(DEBLUR, "too many iterations", partial(deblurred, photons=30, flags="--iterations 100")),
    Scene(DEBLUR, "too small a constant", partial(deblurred, photons=100, flags="--wiener 0.0001")),
    *through_cameras(SHARPNESS, sharpest, pictures.smoothed_noise, pictures.data_bar, pictures.uneven_pixels),
    Scene(SHARPNESS, "bleaching", partial(sharpest, fading=0.5)),
    Scene(SHARPNESS, "dim light", partial(sharpest, light=(0.5, 1.5))),
    *through_cameras("orientation", orientation, pictures.field_stop, pictures.data_bar, pictures.black_borders),
]
