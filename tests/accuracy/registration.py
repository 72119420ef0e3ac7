"""lag and align on images. A lag is right if it puts the image within half a pixel of its place."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pictures
from numpy.random import Generator
from pictures import Camera, Picture, blurred, exposed, field, name_of, no_flaw, save
from scenes import Answer, Outcome, Scene, ask
from scipy import ndimage

TOLERANCE = 0.5
MARGIN = 32


def any_side(rng: Generator) -> int:
    return int(rng.choice([128, 192, 256, 384]))


def any_shift(rng: Generator) -> Any:
    """As often a drift of a pixel or two as a jump."""
    return 10 ** rng.uniform(-0.3, 1.4) * np.sin(rng.uniform(0, 2 * np.pi) + np.array([0, np.pi / 2]))


def middle(light: Picture) -> Picture:
    return light[MARGIN:-MARGIN, MARGIN:-MARGIN]


def lag_of(a: Picture, b: Picture, flags: str = "") -> Answer:
    save("a.npy", a)
    save("b.npy", b)
    return ask(f"lag a.npy b.npy {flags}")


def judged(answer: Answer, shift: Any) -> Outcome:
    return answer.outcome(answer.is_near("dy", shift[0], TOLERANCE) and answer.is_near("dx", shift[1], TOLERANCE))


def shifted(rng: Generator, camera: Camera = no_flaw, reach: float = 1, light: Any = (1.5, 3)) -> Outcome:
    """`light` bounds the logarithm of the photons in a pixel."""
    side, shift, photons = any_side(rng), reach * any_shift(rng), 10 ** rng.uniform(*light)
    scene, flaw = pictures.specimen(rng, side + 2 * MARGIN), camera(rng, side)
    a, b = (flaw(exposed(rng, middle(view), photons)) for view in (scene, blurred(scene, 0, shift)))
    return judged(lag_of(a, b), shift)


def still(rng: Generator) -> Outcome:
    return shifted(rng, reach=0)


def still_with_hot_pixels(rng: Generator) -> Outcome:
    return shifted(rng, pictures.hot_pixels, reach=0)


def faint_scene_in_a_field_stop(rng: Generator) -> Outcome:
    side, shift = 384, rng.choice([-1, 1], 2) * rng.uniform(4, 20, 2)
    scene, flaw = 1 + 0.03 * field(rng, side + 2 * MARGIN, rng.uniform(4, 12)), pictures.field_stop(rng, side)
    a, b = (flaw(exposed(rng, middle(view), 100)) for view in (scene, blurred(scene, 0, shift)))
    return judged(lag_of(a, b), shift)


def quarter_overlap(rng: Generator) -> Outcome:
    side = any_side(rng) + 64
    scene, (dy, dx) = pictures.specimen(rng, 2 * side), rng.integers(side // 3, side // 2, 2)
    a, b = scene[dy : dy + side, dx : dx + side], scene[:side, :side]
    return judged(lag_of(exposed(rng, a, 500), exposed(rng, b, 500)), (dy, dx))


def patch(rng: Generator, photons: float = 3000) -> Outcome:
    scene, side = pictures.specimen(rng, 320), int(rng.integers(32, 100))
    y, x = rng.integers(0, 320 - side, 2)
    return judged(
        lag_of(exposed(rng, scene[y : y + side, x : x + side], photons), exposed(rng, scene, photons)), (y, x)
    )


Change = Callable[[Generator, Picture], Picture]


def changed(rng: Generator, change: Change) -> Outcome:
    """The scene changes between the pictures, but most of it only moves."""
    scene, shift = pictures.specimen(rng, any_side(rng) + 2 * MARGIN), any_shift(rng)
    later = change(rng, blurred(scene, 0, shift))
    return judged(lag_of(exposed(rng, middle(scene), 200), exposed(rng, middle(later), 200)), shift)


def lost_focus(rng: Generator, scene: Picture) -> Picture:
    return blurred(scene, rng.uniform(1, 4))


def other_lighting(rng: Generator, scene: Picture) -> Picture:
    return np.asarray(scene.clip(0) ** rng.uniform(0.5, 2) * np.exp(0.4 * field(rng, len(scene), len(scene) / 6)))


def passing_object(rng: Generator, scene: Picture) -> Picture:
    side = len(scene) // 4
    y, x = rng.integers(MARGIN, len(scene) - MARGIN - side, 2)
    scene[y : y + side, x : x + side] = np.roll(scene, rng.integers(2, 12, 2), (0, 1))[y : y + side, x : x + side]
    return scene


def inverted_contrast(_rng: Generator, scene: Picture) -> Picture:
    return np.asarray(2 * scene.mean() - scene)


def deformed(rng: Generator, warp: Callable[[Generator, Picture], Picture]) -> Outcome:
    """No lag is right: `warp` moves the parts of the scene by more than a pixel against each other, RMS."""
    scene = pictures.specimen(rng, any_side(rng) + 2 * MARGIN)
    places = np.indices(scene.shape) - len(scene) / 2
    moves = warp(rng, places)
    moves *= rng.uniform(1.2, 4) / np.hypot(*(middle(axis).std() for axis in moves))
    later = ndimage.map_coordinates(scene, places + len(scene) / 2 + moves + any_shift(rng)[:, None, None] / 2, order=1)
    return lag_of(exposed(rng, middle(scene), 200), exposed(rng, middle(later), 200)).outcome(False)


def rolling_shutter(_rng: Generator, places: Picture) -> Picture:
    return np.array([0 * places[0], places[0]])


def slight_rotation(_rng: Generator, places: Picture) -> Picture:
    return np.array([places[1], -places[0]])


def warped_specimen(rng: Generator, places: Picture) -> Picture:
    return np.array([field(rng, places.shape[1], places.shape[1] / 8) for _ in range(2)])


def unrelated(rng: Generator, camera: Camera = no_flaw) -> Outcome:
    side = any_side(rng)
    flaw = camera(rng, side)
    a, b = (flaw(exposed(rng, middle(pictures.specimen(rng, side + 2 * MARGIN)), 200)) for _ in range(2))
    return lag_of(a, b).outcome(False)


def lattice(rng: Generator) -> Outcome:
    period, side, shift = int(rng.integers(6, 24)), any_side(rng), rng.integers(-25, 25, 2)
    scene = np.tile(np.exp(0.3 * field(rng, period, 1)), (side // period + 1,) * 2)
    a, b = (exposed(rng, view[:side, :side], 200) for view in (scene, np.roll(scene, shift, (0, 1))))
    return judged(lag_of(a, b), shift)


def turned(rng: Generator, camera: Camera = no_flaw, flags: str = "--rotation") -> Outcome:
    side, shift = any_side(rng), any_shift(rng) / 2
    angle = rng.uniform(-180, 180) if rng.random() < 0.5 else rng.choice([-1, 1]) * rng.uniform(1, 10)
    gain = rng.choice([1, rng.uniform(0.75, 1.35)]) * np.exp(1j * np.radians(angle))
    scene, flaw = pictures.specimen(rng, 2 * side), camera(rng, side)
    y, x = np.indices((side, side)) - (side - 1) / 2
    places = (x - shift[1] + 1j * (y - shift[0])) / gain + (1 + 1j) * (side - 0.5)
    later = ndimage.map_coordinates(scene, [places.imag, places.real], order=1)
    a, b = (flaw(exposed(rng, view, 300)) for view in (scene[side // 2 : -side // 2, side // 2 : -side // 2], later))
    answer = lag_of(a, b, flags)
    if not flags:
        return answer.outcome(False)
    found = answer.value("scale") * np.exp(1j * np.radians(answer.value("angle_deg")))
    return answer.outcome(judged(answer, shift).is_right and abs(found - gain) * side / 3 < TOLERANCE)


def averaged_stack(rng: Generator, camera: Camera = no_flaw) -> Outcome:
    """The average must be nearly as good as that of pages that never moved."""
    scene, flaw = pictures.specimen(rng, 128 + 2 * MARGIN), camera(rng, 128)
    path = np.r_[[[0, 0]], np.cumsum(rng.normal(0, 1.5, (5, 2)), 0)]
    pages = np.array([flaw(exposed(rng, middle(blurred(scene, 0, shift)), 200)) for shift in path])
    save("x.npy", pages)
    answer = ask("align x.npy --average mean.npy")
    ideal = np.mean([blurred(page, 0, -shift) for page, shift in zip(pages, path, strict=True)], 0)
    miss, truth = (np.load("mean.npy") - ideal)[16:-16, 16:-16], (ideal - 200 * middle(scene))[16:-16, 16:-16]
    return answer.outcome(miss.std() < truth.std())


FIXED_TO_THE_CAMERA = [
    pictures.hot_pixels,
    pictures.dead_pixels_and_columns,
    pictures.uneven_pixels,
    pictures.column_offsets,
    pictures.dust,
    pictures.vignetting,
    pictures.field_stop,
    pictures.black_borders,
    pictures.data_bar,
    pictures.time_stamp,
    pictures.interference,
    pictures.colour_mosaic,
]
OTHER_FLAWS = [pictures.cosmic_rays, pictures.row_noise, pictures.saturation, pictures.smoothed_noise, pictures.jpeg]
COMMONEST = [pictures.hot_pixels, pictures.dust, pictures.field_stop, pictures.data_bar]
LAG, ROTATION, ALIGN = "lag of images", "lag --rotation", "align of a stack"

SCENES = [
    *(Scene(LAG, None, trial) for trial in (shifted, still, still_with_hot_pixels, quarter_overlap, patch)),
    *(Scene(LAG, name_of(flaw), partial(shifted, camera=flaw)) for flaw in FIXED_TO_THE_CAMERA + OTHER_FLAWS),
    *(
        Scene(LAG, name_of(change), partial(changed, change=change))
        for change in (lost_focus, other_lighting, passing_object, inverted_contrast)
    ),
    *(
        Scene(LAG, name_of(warp), partial(deformed, warp=warp))
        for warp in (rolling_shutter, slight_rotation, warped_specimen)
    ),
    Scene(LAG, "dim light", partial(shifted, light=(-0.5, 1))),
    Scene(LAG, "a dim patch", partial(patch, photons=10)),
    Scene(LAG, "a faint scene in a field stop", faint_scene_in_a_field_stop),
    Scene(LAG, "a lattice", lattice),
    Scene(LAG, "a large turn", partial(turned, flags="")),
    Scene(LAG, "a large turn under a data bar", partial(turned, camera=pictures.data_bar, flags="")),
    Scene(LAG, "another scene", unrelated),
    *(Scene(LAG, f"another scene, same {name_of(flaw)}", partial(unrelated, camera=flaw)) for flaw in COMMONEST),
    Scene(ROTATION, None, turned),
    *(Scene(ROTATION, name_of(flaw), partial(turned, camera=flaw)) for flaw in COMMONEST),
    Scene(ALIGN, None, averaged_stack),
    *(Scene(ALIGN, name_of(flaw), partial(averaged_stack, camera=flaw)) for flaw in COMMONEST),
]
