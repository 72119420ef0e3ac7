"""RFFT2D, Delay, and magnitude and phase."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Array, choice, count_from, numbers


def rfft2d(x: ArrayLike, fft_length: tuple[int, int] | None = None) -> NDArray[np.complex64]:
    """TensorFlow Lite's RFFT2D: the real FFT over the last two axes, in single precision.

    `fft_length` is (height, width), and crops or zero-pads at the bottom and the right. The result has the shape
    [..., height, width // 2 + 1]. NaN, infinity and overflow are a ValueError.
    """
    height, width = (0, 0) if fft_length is None else (count_from(1, "an FFT length", n) for n in fft_length)
    return _core.rfft2d(numbers(x), height, width)


class Delay:
    """TFLite Micro's Delay: call it on each block in turn, and it delays the last axis by `samples`, bit for bit.

    It starts with zeros. Blocks may differ in length, but keep the type and the other axes of the first.
    """

    def __init__(self, samples: int) -> None:
        self._samples = count_from(0, "the delay", samples)
        self.reset()

    def reset(self) -> None:
        """Forgets the pending samples, and the type and shape of the blocks."""
        self._line: _core.DelayRows | None = None
        self._form = ""

    def __call__(self, block: ArrayLike) -> Array:
        x = numbers(block)
        if x.ndim == 0:
            raise ValueError("a block needs an axis of time")
        form = f"{x.dtype} with the leading axes {x.shape[:-1]}"
        if self._line is None:
            self._line = _core.DelayRows(x.itemsize, math.prod(x.shape[:-1]), self._samples)
            self._form = form
        if form != self._form:
            raise ValueError(f"the block is {form}, but the first was {self._form}; call reset() to start anew")
        delayed = np.empty(x.shape, x.dtype)
        if not x.flags.c_contiguous:
            delayed[...] = x
            x = delayed
        self._line.process(x, delayed)
        return delayed


def magphase(
    gx: ArrayLike,
    gy: ArrayLike,
    norm: Literal["l2", "l1"] = "l2",
    phase_range: Literal["signed", "unsigned", "centered"] = "signed",
    integer: bool = False,
) -> tuple[Array, Array]:
    """The magnitude and the phase of two gradients of one shape, as Arm Compute Library's kernel gives them.

    Both are float32, with the phase in degrees: [0, 360) if "signed", [0, 180) if "unsigned", and (-180, 180] if
    "centered". With `integer`, the magnitude is a saturated int16 or int32, and the phase is uint8: 256ths of a turn
    if "signed", and whole degrees if "unsigned".
    """
    return _core.magphase(
        numbers(gx),
        numbers(gy),
        choice(_core.MagnitudeNorm.__members__, "norm", norm),
        choice(_core.PhaseRange.__members__, "phase_range", phase_range),
        bool(integer),
    )
