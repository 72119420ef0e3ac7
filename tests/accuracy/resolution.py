"""Ring correlations and slanted edges, whose true curves are Gaussian."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image
from scenes import Outcome, Scene, ask
from scipy import ndimage, special

Pixels = NDArray[np.float64]
# A result counts as right within this share of the truth.
TOLERANCE = 0.06
DARK, BRIGHT = 40, 200


def exposures(flaw: Callable[[Generator, Pixels, Pixels], tuple[Pixels, Pixels]]) -> Callable[[Generator], Outcome]:
    def trial(rng: Generator) -> Outcome:
        blur, contrast = rng.uniform(1.2, 2.5), rng.uniform(4, 20)
        scene = ndimage.gaussian_filter(rng.normal(0, contrast, rng.integers(256, 400, 2)), blur, truncate=8)
        for name, image in zip("ab", flaw(rng, scene, scene), strict=True):
            np.save(f"{name}.npy", image + rng.normal(size=scene.shape))
        # The correlation is 1/7 where the scene has a sixth of the noise's power.
        truth = 2 * np.pi * blur / np.sqrt(np.log(6 * contrast**2))
        answer = ask("resolution a.npy b.npy --summary")
        return answer.outcome(answer.is_near("resolution", truth, TOLERANCE * truth))

    return trial


def shifted(rng: Generator, a: Pixels, b: Pixels) -> tuple[Pixels, Pixels]:
    return a, ndimage.shift(b, rng.uniform(-3, 3, 2), mode="mirror", order=5)


def turned(rng: Generator, a: Pixels, b: Pixels) -> tuple[Pixels, Pixels]:
    return a, ndimage.rotate(b, rng.uniform(0.1, 2), reshape=False, mode="mirror", order=5)


def fixed_pattern(rng: Generator, a: Pixels, b: Pixels) -> tuple[Pixels, Pixels]:
    pattern = rng.normal(0, rng.uniform(0.1, 1), a.shape)
    return a + pattern, b + pattern


def hot_pixels(rng: Generator, a: Pixels, b: Pixels) -> tuple[Pixels, Pixels]:
    hot = (rng.random(a.shape) < 1e-4) * rng.uniform(20, 200)
    return a + hot, b + hot


def shaded(rng: Generator, a: Pixels, b: Pixels) -> tuple[Pixels, Pixels]:
    ramp = np.linspace(0, rng.uniform(10, 100), a.shape[1])
    return a + ramp, b + ramp


def edge(
    flaw: Callable[[Generator, Pixels], Pixels] = lambda _, image: image,
    stray: Callable[[Generator, Pixels], Pixels] = lambda _, along: 0 * along,
    slants: tuple[float, float] = (3, 12),
) -> Callable[[Generator], Outcome]:
    """`stray` gives the edge's distance from a straight line, at each place along it."""

    def trial(rng: Generator) -> Outcome:
        blur = rng.uniform(0.5, 2.5)
        angle = np.radians(90 * rng.integers(4) + rng.choice([-1, 1]) * rng.uniform(*slants))
        height, width = rng.integers(80, 200, 2)
        y, x = np.mgrid[:height, :width] - np.array([height, width])[:, None, None] / 2 + rng.uniform(-5, 5)
        across = x * np.cos(angle) + y * np.sin(angle) + stray(rng, y * np.cos(angle) - x * np.sin(angle))
        image = DARK + (BRIGHT - DARK) * special.ndtr(across / blur) + rng.normal(0, rng.uniform(0.5, 2), x.shape)
        Image.fromarray(flaw(rng, image).round().clip(0, 255).astype("u1")).save("x.png")
        truth = np.sqrt(np.log(2) / 2) / (np.pi * blur)
        answer = ask("resolution x.png --summary")
        return answer.outcome(answer.is_near("mtf50", truth, TOLERANCE * truth))

    return trial


def uneven_light(rng: Generator, image: Pixels) -> Pixels:
    y, x = np.mgrid[: image.shape[0], : image.shape[1]] / max(image.shape) - 0.5
    return np.asarray(image * (1 + rng.uniform(-0.3, 0.3) * x + rng.uniform(-0.3, 0.3) * y))


def dust(rng: Generator, image: Pixels) -> Pixels:
    return np.asarray(image * (1 - ndimage.gaussian_filter((rng.random(image.shape) < 5e-4) * 20.0, 2)))


SCENES = [
    Scene("ring correlation", None, exposures(lambda _, a, b: (a, b))),
    Scene("ring correlation", "shifted", exposures(shifted)),
    Scene("ring correlation", "turned", exposures(turned)),
    Scene("ring correlation", "a fixed pattern", exposures(fixed_pattern)),
    Scene("ring correlation", "hot pixels", exposures(hot_pixels)),
    Scene("ring correlation", "uneven light", exposures(shaded)),
    Scene("slanted edge", None, edge()),
    Scene("slanted edge", "along the grid", edge(slants=(0, 1.5))),
    Scene("slanted edge", "near a diagonal", edge(slants=(40, 45))),
    Scene("slanted edge", "overexposed", edge(lambda rng, image: image * rng.uniform(1.2, 2))),
    Scene("slanted edge", "crushed blacks", edge(lambda rng, image: image - rng.uniform(30, 90))),
    Scene("slanted edge", "noisy", edge(lambda rng, image: image + rng.normal(0, rng.uniform(3, 15), image.shape))),
    Scene("slanted edge", "uneven light", edge(uneven_light)),
    Scene("slanted edge", "dust", edge(dust)),
    Scene("slanted edge", "bowed", edge(stray=lambda rng, along: rng.uniform(0, 5e-4) * along**2)),
    Scene("slanted edge", "ragged", edge(stray=lambda rng, along: rng.uniform(0, 1.5) * np.sin(along / 3))),
]
