"""The discrete Fourier transforms of `scipy.fft`, with the same arguments, types, shapes and exceptions.

This module is also a back end for SciPy, which then uses it in `scipy.fft` and `scipy.signal`:

    scipy.fft.set_global_backend(phasor.fft)
    scipy.fft.register_backend("scipy")  # for the cosine transforms and long doubles
"""

import operator
import sys
from collections.abc import Callable, Iterable
from typing import Any, Literal, Protocol, SupportsIndex, TypeVar

import numpy as np
from numpy.fft import fftfreq, fftshift, ifftshift, rfftfreq
from numpy.typing import ArrayLike

from ._arguments import Array
from ._transforms import Ints, Kind, UnsupportedTypeError, prepare

__all__ = [
    "fft", "ifft", "rfft", "irfft", "hfft", "ihfft",
    "fft2", "ifft2", "rfft2", "irfft2", "hfft2", "ihfft2",
    "fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn",
    "fftfreq", "rfftfreq", "fftshift", "ifftshift",
]  # fmt: skip

_Norm = Literal["backward", "ortho", "forward"] | None
_Indices = SupportsIndex | Iterable[SupportsIndex] | None
_Function = TypeVar("_Function", bound=Callable[..., Array])


class _OneAxis(Protocol):
    def __call__(
        self,
        x: ArrayLike,
        n: int | None = ...,
        axis: int = ...,
        norm: _Norm = ...,
        overwrite_x: bool = ...,
        workers: int | None = ...,
        *,
        plan: None = ...,
    ) -> Array: ...


class _SeveralAxes(Protocol):
    def __call__(
        self,
        x: ArrayLike,
        s: _Indices = ...,
        axes: _Indices = ...,
        norm: _Norm = ...,
        overwrite_x: bool = ...,
        workers: int | None = ...,
        *,
        plan: None = ...,
    ) -> Array: ...


_SUMMARIES = {
    Kind.FFT: "The discrete Fourier transform",
    Kind.IFFT: "The inverse discrete Fourier transform",
    Kind.RFFT: "The transform of real values, with n // 2 + 1 bins on the last transformed axis,",
    Kind.IRFFT: "The real values whose half spectrum is `x`, by default an even number of them,",
    Kind.HFFT: "The real spectrum of values with Hermitian symmetry, of which `x` is half,",
    Kind.IHFFT: "Half of the Hermitian values whose spectrum is the real `x`,",
}
_DOCSTRING = """{summary} over {where}, as `scipy.fft.{name}`.

`{lengths}` crops or zero-pads. `norm` says which direction is divided by the size: "backward", the default, or
"forward"; "ortho" divides both by its root. `workers` is the number of threads, by default one; -1 uses every core.
Single precision stays single, and integers become double. `x` is never overwritten, and `plan` must be None.
"""
_NO_PLAN = "phasor makes and keeps its own plans, so plan must be None"

_transforms: dict[str, Callable[..., Array]] = {}


def _published(function: _Function, kind: Kind, suffix: str, where: str) -> _Function:
    name = function.__name__ = function.__qualname__ = kind.name.lower() + suffix
    function.__doc__ = _DOCSTRING.format(
        summary=_SUMMARIES[kind], where=where, name=name, lengths="s" if suffix else "n"
    )
    _transforms[name] = function
    return function


def _one_axis(kind: Kind) -> _OneAxis:
    def transform(
        x: ArrayLike,
        n: int | None = None,
        axis: int = -1,
        norm: _Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array:
        if plan is not None:
            raise NotImplementedError(_NO_PLAN)
        x = np.asarray(x)
        shape = x.shape
        if not -len(shape) <= axis < len(shape):
            raise IndexError(f"axis {axis} is out of bounds for an array of {len(shape)} axes")
        if n is not None and n < 1:
            raise ValueError(f"invalid number of data points ({n}) specified")
        s = None if n is None else (operator.index(n),)
        return prepare(kind, x.dtype, shape, x.strides, x.flags.aligned, s, (operator.index(axis),), norm, workers)(x)

    return _published(transform, kind, "", "one axis")


def _integers(values: Any, name: str) -> Ints | None:  # noqa: ANN401
    try:
        return None if values is None else tuple(map(operator.index, values if np.iterable(values) else [values]))
    except TypeError:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from None


def _several_axes(kind: Kind, usual_axes: Ints | None = None) -> _SeveralAxes:
    def transform(
        x: ArrayLike,
        s: _Indices = None,
        axes: _Indices = usual_axes,
        norm: _Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> Array:
        if plan is not None:
            raise NotImplementedError(_NO_PLAN)
        x = np.asarray(x)
        s, axes = _integers(s, "shape"), _integers(axes, "axes")
        return prepare(kind, x.dtype, x.shape, x.strides, x.flags.aligned, s, axes, norm, workers)(x)

    if usual_axes is None:
        return _published(transform, kind, "n", "`axes`, by default all")
    return _published(transform, kind, "2", "`axes`, by default the last two")


fft, ifft, rfft, irfft, hfft, ihfft = (_one_axis(kind) for kind in Kind)
fft2, ifft2, rfft2, irfft2, hfft2, ihfft2 = (_several_axes(kind, (-2, -1)) for kind in Kind)
fftn, ifftn, rfftn, irfftn, hfftn, ihfftn = (_several_axes(kind) for kind in Kind)

__ua_domain__ = "numpy.scipy.fft"
_PLACE_OF_WORKERS = 5


def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:  # noqa: ANN401
    """SciPy calls this with each transform. What is declined goes on to its next back end."""
    transform = _transforms.get(method.__name__)
    if transform is None or kwargs.get("plan") is not None:
        return NotImplemented
    if len(args) <= _PLACE_OF_WORKERS and kwargs.get("workers") is None:
        kwargs = {**kwargs, "workers": sys.modules["scipy.fft"].get_workers()}
    try:
        return transform(*args, **kwargs)
    except UnsupportedTypeError:
        return NotImplemented
