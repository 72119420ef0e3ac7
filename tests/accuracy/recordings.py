"""What the scenes of signals are made of."""

import numpy as np
import soundfile as sf
from scenes import Scene
from scipy import ndimage, signal

RATE = 16000


def collector(scenes, measurement):
    """Gives two decorators, for clean and for flawed trials. A flaw is named after its function."""

    def clean(trial):
        scenes.append(Scene(measurement, None, trial))
        return trial

    def flawed(trial):
        scenes.append(Scene(measurement, trial.__name__.replace("_", " "), trial))
        return trial

    return clean, flawed


def save(name, samples, subtype="FLOAT"):
    sf.write(name, samples, RATE, subtype)


def between(rng, low, high):
    """As likely in each octave."""
    return np.exp(rng.uniform(np.log(low), np.log(high)))


def length(rng, low, high):
    return int(between(rng, low, high))


def either_sign(rng):
    return rng.choice([-1, 1])


def decibels(power):
    return 10 * np.log10(power)


def sine(rng, hertz, count, amplitude=1.0):
    """`hertz` may change from sample to sample."""
    cycles = np.cumsum(hertz) if np.ndim(hertz) else hertz * np.arange(count)
    return amplitude * np.sin(2 * np.pi * (cycles / RATE + rng.random()))


def noise(rng, count, deviation=1.0, pole=0.0):
    """White, or with a pole near 1 duller."""
    samples = signal.lfilter([1], [1, -pole], rng.standard_normal(count + 1000))[1000:]
    return deviation * np.sqrt(1 - pole**2) * samples


def speech(rng, count):
    """Dull, in syllables, and with pauses."""
    syllables = np.maximum(rng.standard_normal(count // 1600 + 2), 0) ** 2
    return 0.05 * np.interp(np.arange(count) / 1600, np.arange(syllables.size), syllables) * noise(rng, count, pole=0.9)


def ring(rng, hertz, decay, count, start):
    """A blow on something that resonates, and falls by a factor of e in `decay` samples."""
    return np.r_[np.zeros(start), sine(rng, hertz, count - start) * np.exp(-np.arange(count - start) / decay)]


def room(rng, taps, direct):
    """A direct sound, then a tail of unit energy that falls by 60 dB."""
    tail = rng.standard_normal(taps) * 10 ** (-3 * np.arange(taps) / taps) * (np.arange(taps) > 40)
    return np.r_[direct, tail[1:] / np.linalg.norm(tail)]


def through(response, samples):
    return signal.oaconvolve(samples, response)[: samples.size]


def on_another_clock(samples, lag, ppm):
    """What a recorder holds that starts `lag` samples early, and runs fast by `ppm`."""
    times = (np.arange(samples.size) - lag) / (1 + ppm / 1e6)
    return ndimage.map_coordinates(signal.resample_poly(samples, 4, 1, window=("kaiser", 9)), [4 * times])
