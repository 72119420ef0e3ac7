"""Checks the arguments of a transform as SciPy does, and keeps the plans of the most recent ones."""

import enum
import functools
import math
import operator
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._arguments import LARGEST_COUNT, Array, is_readable

Ints = tuple[int, ...]
Transform = Callable[[Array], Array]

MOST_PLANS = 32
CACHE_LINE = 64
# For fewer samples than this, aligning the result takes longer than it saves.
FEWEST_TO_ALIGN = 4096
# Smaller arrays cost next to nothing to copy, and then give the same bits in any layout, as they do in SciPy.
FEWEST_TO_READ_STRIDED = 1024
PLANS: "dict[str, type[_core.Fft]]" = {
    "f4": _core.Float32Fft,
    "f8": _core.Float64Fft,
    "c8": _core.Complex64Fft,
    "c16": _core.Complex128Fft,
}


class Kind(enum.IntEnum):
    FFT = enum.auto()
    IFFT = enum.auto()
    RFFT = enum.auto()
    IRFFT = enum.auto()
    HFFT = enum.auto()
    IHFFT = enum.auto()


FROM_REAL = (Kind.RFFT, Kind.IHFFT)
TO_REAL = (Kind.IRFFT, Kind.HFFT)
INVERSES = (Kind.IFFT, Kind.IRFFT, Kind.IHFFT)


class UnsupportedTypeError(TypeError):
    """SciPy has this precision, and phasor does not."""


def precision_of(dtype: "np.dtype[Any]") -> int:
    """The bytes of a real number in the result."""
    size = dtype.itemsize // 2 if dtype.kind == "c" else dtype.itemsize if dtype.kind == "f" else 8
    if size > 8:
        raise UnsupportedTypeError(f"phasor has no transform of {dtype}; convert it to double precision")
    return max(size, 4)


def axes_and_lengths(shape: Ints, s: Ints | None, axes: Ints | None) -> tuple[Ints, Ints]:
    rank = len(shape)
    if axes is None:
        if s is not None and len(s) > rank:
            raise ValueError(f"s has {len(s)} lengths, but x has only {rank} axes")
        axes = tuple(range(0 if s is None else rank - len(s), rank))
    if not all(-rank <= axis < rank for axis in axes):
        raise ValueError(f"axes exceeds dimensionality of input, which has {rank}")
    axes = tuple(axis % rank for axis in axes)
    if len(set(axes)) < len(axes):
        raise ValueError("all axes must be unique")
    if s is None:
        s = (-1,) * len(axes)
    if len(s) != len(axes):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    return axes, tuple(shape[axis] if n == -1 else n for n, axis in zip(s, axes, strict=True))


def scale_of(kind: Kind, norm: str | None, size: int) -> float:
    if norm == "ortho":
        return 1 / math.sqrt(size)
    if norm not in (None, "backward", "forward"):
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    return 1 / size if (norm == "forward") != (kind in INVERSES) else 1.0


def threads_of(workers: int | None) -> int:
    """A negative number counts back from all the cores."""
    if workers is None:
        return 1
    cores = os.cpu_count() or 1
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers < -cores:
        raise ValueError(f"workers value out of range; {workers} is less than {-cores}")
    return min(operator.index(workers) if workers > 0 else workers + 1 + cores, _core.usable_cores())


def with_lengths(shape: Ints, axes: Sequence[int], lengths: Sequence[int]) -> Ints:
    changed = dict(zip(axes, lengths, strict=True))
    return tuple(changed.get(axis, n) for axis, n in enumerate(shape))


def aligned_empty(shape: Ints, dtype: "np.dtype[Any]") -> Array:
    """NumPy aligns to 16 bytes, and vectors that straddle cache lines cost a large transform 15 to 45%."""
    storage = np.empty(math.prod(shape) * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, storage, -_core.address_of(storage) % CACHE_LINE)


@functools.lru_cache(MOST_PLANS, typed=True)
def prepare(
    kind: Kind,
    dtype: "np.dtype[Any]",
    shape: Ints,
    strides: Ints,
    is_aligned: bool,
    s: Ints | None,
    axes: Ints | None,
    norm: str | None,
    workers: int | None,
) -> Transform:
    """A function that transforms arrays of this type and layout."""
    precision = precision_of(dtype)
    if kind in FROM_REAL and dtype.kind == "c":
        raise TypeError("x must be a real sequence")
    threads = threads_of(workers)
    axes, lengths = axes_and_lengths(shape, s, axes)
    if not axes and kind in FROM_REAL + TO_REAL:
        raise ValueError("at least 1 axis must be transformed")
    if not axes:
        return lambda x: x
    if kind in TO_REAL and s is None:
        lengths = (*lengths[:-1], 2 * lengths[-1] - 2)
    if min(lengths) < 1:
        raise ValueError(f"invalid number of data points ({list(lengths)}) specified")
    scale = scale_of(kind, norm, math.prod(lengths))

    # The library's terms: samples go forward to bins, of which a real transform keeps half.
    # As in SciPy, the whole spectrum of real samples is that half and its exact mirror image.
    is_mirrored = kind in (Kind.FFT, Kind.IFFT) and dtype.kind != "c"
    is_real = is_mirrored or kind in FROM_REAL + TO_REAL
    goes_forward = is_mirrored or kind in (Kind.FFT, *FROM_REAL)
    sample_type, bin_type = f"f{precision}" if is_real else f"c{2 * precision}", f"c{2 * precision}"
    sample_shape = with_lengths(shape, axes, lengths)
    bin_shape = with_lengths(sample_shape, axes[-1:], [lengths[-1] // 2 + 1]) if is_real else sample_shape
    in_shape = sample_shape if goes_forward else bin_shape
    out_shape = bin_shape if goes_forward and not is_mirrored else sample_shape
    in_type, out_type = map(np.dtype, (sample_type, bin_type) if goes_forward else (bin_type, sample_type))
    if max(sample_shape) > LARGEST_COUNT:
        raise ValueError("the array would be too big")
    if 0 in sample_shape:
        return lambda x: np.empty(out_shape, out_type)

    is_padded = any(map(operator.gt, in_shape, shape))
    # A Hermitian transform is a real one with its bins conjugated.
    needs_copy = is_padded or kind is Kind.HFFT or dtype != in_type or not is_readable(dtype, strides, is_aligned)
    if math.prod(shape) < FEWEST_TO_READ_STRIDED:
        needs_copy |= strides != np.empty(shape, dtype).strides
    in_strides = [] if needs_copy else [stride // dtype.itemsize for stride in strides]
    sample_strides, bin_strides = in_strides if goes_forward else [], [] if goes_forward else in_strides
    plan = PLANS[sample_type](sample_shape, axes, sample_strides, bin_strides, threads)
    run = plan.forward if goes_forward else plan.inverse
    transformed_axes = axes
    kept: Any = ... if in_shape == shape else tuple(slice(min(pair)) for pair in zip(in_shape, shape, strict=True))

    empty: Callable[[Ints, np.dtype[Any]], Array] = np.empty
    if math.prod(sample_shape) >= FEWEST_TO_ALIGN:
        empty = aligned_empty

    def directly(x: Array) -> Array:
        result = empty(out_shape, out_type)
        run(x, result, scale)
        if is_mirrored:
            _core.mirror_bins(result, transformed_axes)
        return result

    def cropped(x: Array) -> Array:
        return directly(x[kept])

    def through_copy(x: Array) -> Array:
        copy = empty(in_shape, in_type)
        if is_padded:
            copy.fill(0)
        copy[kept] = x[kept]
        if is_real:
            return directly(np.conjugate(copy, copy) if kind is Kind.HFFT else copy)
        run(copy, copy, scale)
        return copy

    transform = through_copy if needs_copy else directly if in_shape == shape else cropped

    def conjugated(x: Array) -> Array:
        result = transform(x)
        np.conjugate(result, result)
        return result

    return conjugated if goes_forward and kind in INVERSES else transform


def forget_plans() -> None:
    """The child of a fork has none of the threads that its plans would use."""
    prepare.cache_clear()
    _core.forget_engines()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=forget_plans)
