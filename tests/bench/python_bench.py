"""Times phasor.fft beside scipy.fft, pyFFTW and mkl_fft as a script calls them: on one thread, allocation included."""

import os
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

os.environ["MKL_NUM_THREADS"] = "1"

import mkl_fft.interfaces.scipy_fft
import numpy as np
import phasor.fft
import pyfftw
import scipy.fft

CALLS: list[tuple[str, tuple[int, ...], str, dict[str, Any]]] = [
    ("rfft", (64,), "float64", {}),
    ("rfft", (1024,), "float32", {}),
    ("fft", (4096,), "complex128", {}),
    ("rfft", (480000,), "float64", {}),
    ("rfft", (2000, 400), "float32", {}),
    ("rfft", (48000, 8), "float32", {"axis": 0}),
    ("rfft2", (1080, 1920), "float32", {}),
    ("fft2", (1024, 1024), "float64", {}),
    ("rfft2", (480, 640, 3), "float32", {"axes": (0, 1)}),
    ("irfft2", (1024, 513), "complex64", {}),
    ("fftn", (64, 64, 64), "complex128", {}),
]
MODULES = {
    "scipy.fft": scipy.fft,
    "pyFFTW": pyfftw.interfaces.scipy_fft,
    "mkl_fft": mkl_fft.interfaces.scipy_fft,
    "phasor.fft": phasor.fft,
}
ROUNDS = 15
VALUES_PER_TIMING = 100_000


def microseconds(calls: list[Callable[[], Any]]) -> Any:  # noqa: ANN401
    """The best time of each. They take turns, so that a busy moment harms all alike."""
    want = calls[0]()
    for call in calls:
        np.testing.assert_allclose(call(), want, atol=1e-4 * abs(want).max())
    number = max(1, VALUES_PER_TIMING // want.size)
    return 1e6 * np.min([[timeit.timeit(call, number=number) for call in calls] for _ in range(ROUNDS)], 0) / number


def main() -> None:
    pyfftw.config.PLANNER_EFFORT = "FFTW_MEASURE"
    pyfftw.interfaces.cache.enable()
    pyfftw.interfaces.cache.set_keepalive_time(60)
    print(*(f"{package.__name__} {package.__version__}" for package in (np, scipy, pyfftw, mkl_fft)), sep=", ")
    print("| Call, in µs", *MODULES, sep=" | ", end=" |\n")
    rng = np.random.default_rng(1)
    ratios = []
    for name, shape, dtype, options in CALLS:
        x = (rng.normal(size=shape) * (1 + 1j if "complex" in dtype else 1)).astype(dtype)
        times = microseconds([partial(getattr(module, name), x, **options) for module in MODULES.values()])
        ratios.append(times / times[-1])
        keywords = "".join(f", `{key}={value}`" for key, value in options.items())
        cells = (f"{time:,.{int(time < 100)}f}" for time in times)
        print(f"| `{name}` of {'×'.join(map(str, shape))} {dtype}{keywords}", *cells, sep=" | ", end=" |\n")
    means = np.exp(np.log(ratios).mean(0))
    print("| Geometric mean, over phasor's", *(f"{mean:.1f}×" for mean in means), sep=" | ", end=" |\n")


if __name__ == "__main__":
    main()
