"""The measurements of the commands `spectrum --peaks`, `distortion` and `lag`."""

import logging
import math
import re
import warnings
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Array, choice, count_from, numbers

# A name, or ("kaiser", beta) as in SciPy.
Window = str | tuple[str, float]


class PhasorWarning(UserWarning):
    """A result may be wrong or incomplete. `code` names the cause, and `facts` has what a remedy may need."""

    code: str
    facts: dict[str, str]


class Peak(SimpleNamespace):
    """A tone. With a unit such as "V", `rms_V` takes the place of `level_dbfs`."""

    channel: int
    frequency_hz: float
    level_dbfs: float


class Distortion(SimpleNamespace):
    """The figures of IEEE Std 1241, NaN if unknown. With a unit such as "V", `rms_V` replaces `level_dbfs`."""

    frequency_hz: float
    level_dbfs: float
    thd_db: float
    thdn_db: float
    snr_db: float
    sinad_db: float
    sfdr_db: float
    enob: float


class Lag(SimpleNamespace):
    """How far `b` is behind `a`. It has the attributes that fit the inputs and the keywords."""

    confidence: float
    # Of signals
    lag_samples: float
    lag_ms: float
    polarity: int
    drift_ppm: float
    # Of images
    dy: float
    dx: float
    angle_deg: float
    scale: float


def report(messages: Sequence[_core.Message]) -> None:
    for message in {message.text: message for message in messages}.values():
        if message.is_warning:
            warning = PhasorWarning(message.text)
            warning.code, warning.facts = message.code, dict(message.facts)
            warnings.warn(warning, stacklevel=3)
        else:
            logging.getLogger("phasor").info(message.text)


def positive(name: str, value: float) -> float:
    if not 0 < value < math.inf:
        raise ValueError(f"{name} is {value}; it must be positive and finite")
    return float(value)


def taper_of(window: Window) -> _core.Taper:
    if isinstance(window, str):
        return _core.Taper(choice(_core.Window.__members__, "window", window))
    name, beta = window
    if name != "kaiser":
        raise ValueError(f"only the Kaiser window has a parameter, not {name!r}")
    return _core.Taper(_core.Window.__members__[name], beta)


def block_of(x: Array) -> Array:
    """A view of the signal as [frames, channels]. The channels of a complex one are I and Q."""
    if x.dtype.kind == "c" and x.ndim == 1:
        return np.ascontiguousarray(x).view(x.real.dtype).reshape(-1, 2)
    if x.dtype.kind == "c" or x.ndim not in (1, 2):
        raise ValueError(f"x has the shape {x.shape}; give [samples], or real [channels, samples]")
    if x.ndim == 2 and x.shape[0] > x.shape[1]:
        raise ValueError(f"x has {x.shape[0]} channels of {x.shape[1]} samples; pass x.T if time is its first axis")
    return np.atleast_2d(x).T


def level_of(power: float, gain: float, unit: str, is_iq: bool) -> dict[str, float]:
    name = "rms_" + re.sub(r"\W+", "_", unit.replace("^", "")).strip("_") if unit else "level_dbfs"
    return {name: _core.LevelScale(gain, unit, is_iq).level(power)}


def peaks(
    x: ArrayLike,
    rate: float,
    count: int = 1,
    *,
    frame: int = 8192,
    window: Window = "hann",
    detrend: Literal["none", "mean", "linear"] = "none",
    min_frequency: float = -math.inf,
    max_frequency: float = math.inf,
    weighting: Literal["z", "a", "c"] = "z",
    gain: float = 1,
    unit: str = "",
    center_frequency: float = 0,
) -> list[Peak]:
    """The `count` strongest tones of each channel, strongest first, as `phasor spectrum --peaks` finds them.

    `x` is [samples] or [channels, samples] at `rate` hertz; complex samples are I/Q. A sine of amplitude 1 reads
    0 dBFS. The keywords are the command's flags.
    """
    x = numbers(x)
    block, is_iq = block_of(x), x.dtype.kind == "c"
    positive("the size of the gain", abs(gain))
    if center_frequency and not is_iq:
        raise ValueError("center_frequency is for complex samples")
    found, messages = _core.peaks(
        block,
        _core.SignalFormat(block.shape[1], positive("rate", rate), is_iq, center_frequency),
        _core.WelchOptions(
            count_from(2, "frame", frame), taper_of(window), choice(_core.Detrend.__members__, "detrend", detrend)
        ),
        _core.PeakOptions(
            count_from(1, "count", count),
            min_frequency,
            max_frequency,
            choice(_core.Weighting.__members__, "weighting", weighting.lower()),
        ),
    )
    report(messages)
    return [
        Peak(channel=peak.channel, frequency_hz=peak.frequency_hz, **level_of(peak.power, gain, unit, is_iq))
        for peak in found
    ]


def distortion(
    x: ArrayLike,
    rate: float,
    *,
    harmonics: int = 10,
    frame: int | None = None,
    window: Window | None = None,
    min_frequency: float = 0,
    max_frequency: float = math.inf,
    gain: float = 1,
    unit: str = "",
) -> Distortion:
    """THD, SNR, SINAD, SFDR and ENOB of the strongest tone, as `phasor distortion` measures them.

    `x` is one channel at `rate` hertz. The keywords are the command's flags.
    """
    x = numbers(x)
    if x.ndim != 1:
        raise ValueError(f"x has the shape {x.shape}; give one channel")
    block, is_iq = block_of(x), x.dtype.kind == "c"
    positive("the size of the gain", abs(gain))
    options = _core.DistortionOptions(
        count_from(2, "harmonics", harmonics),
        min_frequency,
        max_frequency,
        0 if frame is None else count_from(2, "frame", frame),
        None if window is None else taper_of(window),
    )
    found, messages = _core.distortion(
        block, _core.SignalFormat(block.shape[1], positive("rate", rate), is_iq, 0), options
    )
    report(messages)
    figures = {name: getattr(found, name) for name in ("thd_db", "thdn_db", "snr_db", "sinad_db", "sfdr_db", "enob")}
    return Distortion(frequency_hz=found.frequency_hz, **level_of(found.power, gain, unit, is_iq), **figures)


def lag(
    a: ArrayLike,
    b: ArrayLike,
    *,
    rate: float | None = None,
    max_lag: float = math.inf,
    drift: bool = False,
    rotation: bool = False,
) -> Lag:
    """How far `b` is behind `a`, as `phasor lag` measures it. A doubtful match gives a PhasorWarning.

    Signals have one axis, and give `lag_samples` and `polarity`. A `rate` in hertz adds `lag_ms`, and `drift` adds
    `drift_ppm`. With a rate, two axes are [channels, samples], which are mixed.

    Images have two axes, and give `dy` and `dx`. `rotation` adds `angle_deg` and `scale`.

    `max_lag` is in samples or pixels.
    """
    a, b = numbers(a), numbers(b)
    if not max_lag >= 0:
        raise ValueError(f"max_lag is {max_lag}; it must not be negative")
    if rate is None and a.ndim == b.ndim == 2:
        if drift:
            raise ValueError("drift is for signals; give a rate if these are [channels, samples]")
        shift, messages = _core.image_lag(
            np.ascontiguousarray(a), np.ascontiguousarray(b), _core.ImageLagOptions(max_lag, bool(rotation))
        )
        report(messages)
        turn = {"angle_deg": shift.angle_deg, "scale": shift.scale} if rotation else {}
        return Lag(dy=shift.dy, dx=shift.dx, **turn, confidence=shift.confidence)
    if {a.ndim, b.ndim} - ({1} if rate is None else {1, 2}):
        raise ValueError(f"the shapes are {a.shape} and {b.shape}; give two signals or two images")
    if rotation:
        raise ValueError("rotation is for images")
    found, messages = _core.audio_lag(a, b, _core.AudioLagOptions(max_lag, bool(drift)))
    report(messages)
    result = Lag(lag_samples=found.samples, polarity=found.polarity, confidence=found.confidence)
    if rate is not None:
        result.lag_ms = 1e3 * found.samples / positive("rate", rate)
    if drift:
        result.drift_ppm = found.drift_ppm
    return result
