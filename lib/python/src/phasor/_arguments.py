"""Turns a caller's arguments into those that the compiled module takes."""

import operator
from collections.abc import Mapping
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
T = TypeVar("T")

# The library's sizes have 64 bits, and no array comes near them.
LARGEST_COUNT = 2**60


def is_readable(dtype: "np.dtype[Any]", strides: tuple[int, ...], is_aligned: bool) -> bool:
    """Whether the library can read such an array where it lies."""
    return dtype.isnative and is_aligned and all(stride % dtype.itemsize == 0 for stride in strides)


def numbers(values: ArrayLike) -> Array:
    """An array that the library can read. It is a copy only if it must be."""
    x = np.asarray(values)
    if x.dtype.kind not in "biufc":
        raise TypeError(f"expected numbers, not {x.dtype}")
    return x if is_readable(x.dtype, x.strides, x.flags.aligned) else x.astype(x.dtype.newbyteorder("="))


def count_from(least: int, name: str, value: SupportsIndex) -> int:
    number = operator.index(value)
    if not least <= number <= LARGEST_COUNT:
        raise ValueError(f"{name} is {number}; it must be from {least} to 2**60")
    return number


def choice(choices: Mapping[str, T], name: str, value: str) -> T:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}; use one of {', '.join(map(repr, choices))}")
    return choices[value]
