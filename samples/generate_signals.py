#!/usr/bin/python3
"""Writes the measurement samples beside this script. Every one is synthetic, so its true values are known."""

import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
HERE = Path(__file__).resolve().parent


def sine(hertz: float, amplitude: float, time: Floats) -> Floats:
    return np.asarray(amplitude * np.sin(2 * np.pi * hertz * time))


def save_wav(name: str, samples: Floats, rate: int) -> None:
    with wave.open(str(HERE / name), "wb") as out:
        out.setparams((1, 2, rate, 0, "NONE", ""))
        out.writeframes(np.round(32768 * samples).astype("<i2").tobytes())


def make_converter(rng: np.random.Generator) -> None:
    """997 Hz at -1 dBFS with harmonics 80 and 86 dB below it, a spur 95 dB below, and 16-bit rounding with dither."""
    time = np.arange(24000) / 48000
    parts = ((997, 0), (2 * 997, -80), (3 * 997, -86), (15625, -95))
    tone = np.sum([sine(hertz, 10 ** ((decibels - 1) / 20), time) for hertz, decibels in parts], axis=0)
    save_wav("adc.wav", tone + rng.triangular(-1, 0, 1, len(time)) / 32768, 48000)


def make_calibrator(rng: np.random.Generator) -> None:
    """1 kHz at -12 dBFS, switched on after a quarter of a second."""
    time = np.arange(16000) / 16000
    save_wav(
        "calibrator.wav", sine(1000, 10 ** (-12 / 20), time) * (time > 0.25) + rng.normal(0, 1e-4, len(time)), 16000
    )


def make_bearing(rng: np.random.Generator) -> None:
    """A shaft at 29.5 Hz, and a fault that rings a resonance at 3.2 kHz 107.3 times a second, under noise."""
    time = np.arange(32768) / 16000
    blows = np.zeros(len(time))
    moments = np.arange(0.004, time[-1] - 0.001, 1 / 107.3)
    blows[np.round((moments + rng.normal(0, 6e-5, len(moments))) * 16000).astype(int)] = 0.08
    ringing = np.convolve(blows, sine(3200, 1, time[:160]) * np.exp(-time[:160] * 900))[: len(time)]
    save_wav(
        "bearing.wav", ringing + sine(29.5, 0.3, time) + sine(59, 0.05, time) + rng.normal(0, 0.02, len(time)), 16000
    )


def make_logger(rng: np.random.Generator) -> None:
    """An accelerometer at 500 Hz: 0.05 g at 24.5 Hz across, and gravity with 0.02 g at 49 Hz along."""
    time = np.arange(2000) / 500
    across = sine(24.5, 0.05, time) + rng.normal(0, 0.004, len(time))
    along = 1 + sine(49, 0.02, time) + rng.normal(0, 0.004, len(time))
    rows = "".join(f"{t:g},{x:.4f},{z:.4f}\n" for t, x, z in zip(time, across, along, strict=True))
    (HERE / "pump.csv").write_text("time_s,ax (g),az (g)\n" + rows)


def make_radio(rng: np.random.Generator) -> None:
    """250,000 samples a second: a carrier 60 kHz below the centre, and two-tone keying around 40 kHz above it."""
    time = np.arange(40000) / 250000
    keying = 40000 + 6000 * np.repeat(rng.choice([-1, 1], 20), 2000)
    signal = 0.4 * np.exp(-2j * np.pi * 60000 * time) + 0.2 * np.exp(2j * np.pi * np.cumsum(keying) / 250000)
    parts = np.stack([signal.real, signal.imag], axis=1) + rng.normal(0, 0.01, (len(time), 2))
    np.round(127.5 + 127.5 * parts).astype(np.uint8).tofile(HERE / "radio.cu8")


if __name__ == "__main__":
    for seed, make in enumerate((make_converter, make_calibrator, make_bearing, make_logger, make_radio)):
        make(np.random.default_rng(seed))
