#!/usr/bin/python3
"""Writes the sample files beside this script. Every one is synthetic, so its true values are known."""

import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Floats = NDArray[np.float64]
HERE = Path(__file__).resolve().parent
RATE = 16000


def smooth_noise(rng: np.random.Generator, shape: tuple[int, int], across: float, along: float, angle: float) -> Floats:
    """Unit noise, blurred more along `angle` (anticlockwise on screen) than across it."""
    fy, fx = np.meshgrid(np.fft.fftfreq(shape[0], 1), np.fft.fftfreq(shape[1], 1), indexing="ij")
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    gain = np.exp(-2 * np.pi**2 * ((along * (fx * cos - fy * sin)) ** 2 + (across * (fx * sin + fy * cos)) ** 2))
    field = np.fft.ifft2(np.fft.fft2(rng.standard_normal(shape)) * gain).real
    return np.asarray(field / field.std())


def draw_scene(rng: np.random.Generator) -> Floats:
    """A harbour at dusk, 384 by 512, drawn three times as large and then reduced."""
    height, width = 1152, 1536
    sky = np.linspace([40, 70, 140], [255, 190, 120], 800)
    sea = np.linspace([70, 100, 130], [15, 35, 70], height - 800)
    backdrop = np.concatenate([sky, sea])[:, None, :].repeat(width, 1)
    backdrop[:800] += 9 * smooth_noise(rng, (800, width), 14, 90, 4)[..., None]
    backdrop[800:] += 11 * smooth_noise(rng, (height - 800, width), 3, 24, 0)[..., None]
    canvas = Image.fromarray(backdrop.clip(0, 255).astype(np.uint8))
    pen = ImageDraw.Draw(canvas)
    pen.ellipse((1130, 500, 1330, 700), (255, 240, 200))
    pen.polygon([(820, 800), (1060, 640), (1200, 720), (1380, 610), (1536, 730), (1536, 800)], (70, 60, 95))
    for left, top, right in ((40, 420, 230), (250, 250, 430), (450, 520, 600)):
        pen.rectangle((left, top, right, 800), (35, 40, 60))
        for y in range(top + 18, 770, 36):
            for x in range(left + 14, right - 20, 27):
                pen.rectangle((x, y, x + 13, y + 19), (250, 215, 130) if rng.random() < 0.7 else (60, 70, 95))
    for cable in range(1, 12):
        for side in (-1, 1):
            pen.line((960, 300 + 14 * (11 - cable), 960 + side * 32 * cable, 760), (240, 240, 245), 3)
    pen.rectangle((948, 270, 972, 830), (225, 225, 230))
    pen.rectangle((600, 756, 1536, 776), (30, 30, 45))
    pen.polygon([(330, 1010), (560, 1010), (520, 1050), (365, 1050)], (150, 45, 40))
    pen.polygon([(445, 830), (445, 1000), (545, 1000)], (245, 240, 230))
    return np.asarray(canvas.resize((512, 384), Image.LANCZOS), np.float64)


def save_image(name: str, pixels: Floats) -> None:
    Image.fromarray(np.rint(pixels).clip(0, 255).astype(np.uint8)).save(HERE / name, optimize=True)


def save_sound(name: str, *channels: Floats) -> None:
    with wave.open(str(HERE / name), "wb") as file:
        file.setparams((len(channels), 2, RATE, 0, "NONE", ""))
        file.writeframes(np.rint(np.stack(channels, 1) * 32767).astype("<i2").tobytes())


def make_images(rng: np.random.Generator) -> None:
    scene = draw_scene(rng)
    save_image("scene.png", scene)
    grey = scene @ [0.299, 0.587, 0.114]
    # The second tile shows the scene 23 pixels further up and 61 further left.
    save_image("tile-a.png", grey[90:314, 40:296])
    save_image("tile-b.png", grey[113:337, 101:357])
    # A screen with a period of 6 pixels, at 15 and 105 degrees.
    y, x = np.indices(grey.shape)
    screen = sum(np.cos(2 * np.pi / 6 * (x * np.cos(angle) + y * np.sin(angle))) for angle in np.radians([15, 105]))
    save_image("halftone.png", 40 + 0.68 * grey + 19 * screen)
    save_image("fibres.png", 128 + 38 * smooth_noise(rng, (256, 256), 1.2, 16, 30))


def make_sounds(rng: np.random.Generator) -> None:
    time = np.arange(4 * RATE) / RATE
    tune = np.zeros_like(time)
    for index, semitones in enumerate((0, 4, 7, 12, 7, 4)):
        age = np.maximum(time - 0.25 - 0.55 * index, 0)
        pitch = 440 * 2 ** (semitones / 12)
        for partial in range(1, 8):
            swell = (1 - np.exp(-300 * age)) * np.exp(-age * (3 + partial))
            tune += 0.3 / partial**1.5 * swell * np.sin(2 * np.pi * pitch * partial * age)
    hiss = 2e-4 * rng.standard_normal(time.size)
    hum = sum(
        level * np.sin(2 * np.pi * 50.1 * multiple * time) for multiple, level in ((1, 0.1), (3, 0.04), (5, 0.02))
    )
    save_sound("hum.wav", tune + hum + hiss)

    sweep = 0.2 * np.sin(2 * np.pi * 100 * 4 / np.log(70) * 70 ** (time / 4))
    warble = (
        0.03 * np.sin(2 * np.pi * 6000 * time + 120 * np.sin(2 * np.pi * 2.5 * time)) * np.exp(-((time - 1.4) ** 2) * 4)
    )
    click = np.where(np.arange(time.size) == int(2.75 * RATE), 0.3, 0)
    save_sound("chirps.wav", 0.6 * tune + sweep * np.sin(np.pi * time / 4) ** 0.5 + warble + click + hiss)

    # The right microphone hears the claps 40.3 samples later, and inverted.
    claps = 0.2 * rng.standard_normal(RATE) * np.exp(-14 * ((time[:RATE] - 0.1) % 0.3)) * (time[:RATE] > 0.1)
    later = np.fft.irfft(np.fft.rfft(claps) * np.exp(-2j * np.pi * np.fft.rfftfreq(RATE, 1) * 40.3))
    save_sound("mics.wav", claps + 5 * hiss[:RATE], -0.7 * later + 5 * hiss[-RATE:])


def make_tables() -> None:
    (HERE / "grid.csv").write_text("1.5,2,-3,4\n4,5.25,6,-1.75\n7,8,90,1250.5\n")
    time = np.arange(200) / 1000
    shake = 2 * np.sin(2 * np.pi * 120 * time) + 0.5 * np.sin(2 * np.pi * 310 * time)
    (HERE / "vibration.csv").write_text(
        "time_s,acceleration\n" + "".join(f"{t:g},{a:.4f}\n" for t, a in zip(time, shake, strict=True))
    )


if __name__ == "__main__":
    make_images(np.random.default_rng(1))
    make_sounds(np.random.default_rng(2))
    make_tables()
