"""Sounds and images that several test files make."""

import numpy as np
import soundfile as sf
from scipy import ndimage, signal

RATE = 16000
RATE_8K = 8000
TIME = np.arange(5 * RATE) / RATE


def save(name, samples, subtype="DOUBLE", rate=RATE):
    sf.write(name, samples, rate, subtype)


def save_float(name, samples, rate=RATE):
    save(name, samples, "FLOAT", rate)


def save_8k(name, samples):
    save_float(name, samples, RATE_8K)


def sine(hertz, amplitude=0.5, seconds=1):
    return amplitude * np.sin(2 * np.pi * hertz * np.arange(int(seconds * RATE)) / RATE + 1)


def tone(hertz, dbfs, phase=1.0):
    return 10 ** (dbfs / 20) * np.sin(2 * np.pi * hertz * TIME + phase)


def room(rng, taps, direct=1.0):
    """A direct sound, then a tail of unit energy that falls by 60 dB."""
    response = rng.standard_normal(taps) * 10 ** (-3 * np.arange(taps) / taps) * (np.arange(taps) > 40)
    return np.r_[direct, response[1:] / np.linalg.norm(response)]


def talk(rng, length):
    """Dull, in syllables, and with pauses."""
    syllables = np.maximum(rng.standard_normal(length // 800 + 2), 0) ** 2
    level = np.interp(np.arange(length) / 800, np.arange(syllables.size), syllables)
    return 0.01 * level * signal.lfilter([1], [1, -1.6, 0.8], rng.standard_normal(length))


def frames_of(x, frame, hop):
    return np.lib.stride_tricks.sliding_window_view(x, frame)[::hop] * signal.get_window("hann", frame)


def grating(shape, fy, fx, amplitude):
    y, x = np.indices(shape)
    return amplitude * np.cos(2 * np.pi * (fy * y + fx * x) + 0.7)


def texture(rng, shape, blur):
    field = ndimage.gaussian_filter(rng.standard_normal(shape), blur, mode="wrap")
    return 128 + 25 * field / field.std()


def shifted(x, by):
    return np.fft.ifftn(ndimage.fourier_shift(np.fft.fftn(x), by)).real
