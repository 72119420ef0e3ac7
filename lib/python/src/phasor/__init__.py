"""Spectra of sound and images: a fast `scipy.fft` in `phasor.fft`, three operators, and three measurements."""

from . import fft
from ._core import version as __version__
from ._measurements import Distortion, Lag, Peak, PhasorWarning, distortion, lag, peaks
from ._operators import Delay, magphase, rfft2d

__all__ = [
    "Delay",
    "Distortion",
    "Lag",
    "Peak",
    "PhasorWarning",
    "__version__",
    "distortion",
    "fft",
    "lag",
    "magphase",
    "peaks",
    "rfft2d",
]
