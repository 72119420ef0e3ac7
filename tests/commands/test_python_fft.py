"""phasor.fft against scipy.fft."""

import inspect
import multiprocessing
import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import phasor.fft
import pytest
import scipy.fft
import scipy.signal
from program import assert_close, assert_equal

KINDS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
NAMES = [kind + suffix for kind in KINDS for suffix in ("", "2", "n")]


def assert_like_scipy(name, x, **options):
    before = np.array(x)
    want, got = (getattr(module, name)(x, **options) for module in (scipy.fft, phasor.fft))
    assert got.dtype == want.dtype, (name, before.dtype)
    assert_close(got, want, 50 * np.finfo(want.dtype).eps)
    assert_equal(x, before)


def random_layout(rng, name, rank):
    x = 50 * rng.standard_normal(rng.integers(4, 14, rank))
    real_types = ["f2", "f4", "f8", ">f4", "i2", "i8", "?"]
    dtype = np.dtype(
        rng.choice(real_types if name.startswith(("rfft", "ihfft")) else [*real_types, "c8", "c16", ">c8"])
    )
    x = (x + 1j * x[::-1] if dtype.kind == "c" else x).astype(dtype)
    return x.transpose(rng.permutation(rank))[tuple(np.s_[:: rng.choice([1, 1, 2, -1])] for _ in x.shape)]


@pytest.mark.parametrize("name", NAMES)
def test_any_type_layout_length_and_norm(rng, name):
    for _ in range(60):
        rank = int(rng.integers(2 if name.endswith("2") else 1, 5))
        axes = (rng.permutation(rank) - rng.choice([0, rank]))[: rng.integers(1, rank + 1)]
        lengths = rng.integers(1, 20, len(axes))
        options = {"s": lengths, "axes": axes} if name[-1] in "2n" else {"n": lengths[0], "axis": axes[0]}
        if rng.random() < 0.5:
            del options[next(iter(options))]
        options["norm"] = rng.choice([None, "backward", "ortho", "forward"])
        assert_like_scipy(name, random_layout(rng, name, rank), workers=rng.choice([None, 2, -1]), **options)


@pytest.mark.parametrize("name", NAMES)
def test_unusual_arrays(rng, name):
    x = rng.standard_normal((6, 8))
    records = np.zeros((6, 8), [("tag", "u1"), ("value", "f8")])
    records["value"] = x
    frozen = x.copy()
    frozen.flags.writeable = False
    for values in (x.astype(object), records["value"], np.broadcast_to(x[0], (3, 6, 8)), frozen, np.zeros((0, 4, 4))):
        assert_like_scipy(name, values, **({"axes": (-2, -1)} if name.endswith("n") else {}))
    assert_equal(getattr(phasor.fft, name)(x.tolist()), getattr(phasor.fft, name)(x))


def test_broadcast_and_half_aligned_complex_values(rng):
    pairs = rng.standard_normal((5, 17))
    for x in (np.broadcast_to(pairs[0] * 1j, (4, 17)), pairs[:, :16].view(complex)):
        for name in ("fft2", "ifft2", "irfft2"):
            assert_like_scipy(name, x)


@pytest.mark.parametrize("name", NAMES)
def test_signature_and_name_are_scipys(name):
    def parameters(module):
        return [(p.name, p.kind, p.default) for p in inspect.signature(getattr(module, name)).parameters.values()]

    function = getattr(phasor.fft, name)
    assert parameters(phasor.fft) == parameters(scipy.fft)
    assert f"scipy.fft.{name}`" in function.__doc__ and pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize(
    "name,x,options",
    [
        ("fft", [], {}), ("fft", 3, {}), ("rfft", [1j], {}), ("ihfftn", [1j], {}), ("irfft", [1], {}), ("fft", ["a"], {}),
        *(("fft", [1, 2], options) for options in ({"n": 0}, {"n": -1}, {"n": 2.0}, {"axis": 1}, {"axis": -2}, {"axis": 0.0}, {"n": 2**70})),
        *(("ifft", [1, 2], options) for options in ({"norm": "x"}, {"workers": 0}, {"workers": -9999}, {"workers": 1.5}, {"plan": 1})),
        *(("fftn", [[1, 2]], {"axes": axes}) for axes in (2, (0, 0), (0, -2), (0.5,), "a")),
        *(("fftn", [[1, 2]], {"s": s}) for s in ((1, 1, 1), (0, 2), (-2, 2), (1.0, 2))),
        ("fft2", [1, 2], {}), ("fft2", [[1, 2]], {"s": (4,)}), ("rfftn", [1, 2], {"axes": ()}), ("fftn", [[]], {}),
    ],
)  # fmt: skip
def test_careless_calls_raise_what_scipy_does(name, x, options):
    with pytest.raises(Exception) as theirs:
        getattr(scipy.fft, name)(np.array(x), **options)
    with pytest.raises(theirs.type):
        getattr(phasor.fft, name)(np.array(x), **options)


def test_too_large_a_transform_is_a_memory_error():
    with pytest.raises(MemoryError):
        phasor.fft.fft(np.ones(4), 2**45)


def test_nan_passes_through():
    assert np.isnan(phasor.fft.rfft2([[1, np.nan], [2, 3]])).all()


def test_scipy_uses_the_back_end(rng):
    x, kernel = rng.standard_normal((40, 50)), rng.standard_normal((5, 7))
    with scipy.fft.set_backend(phasor.fft, only=True), scipy.fft.set_workers(2):
        assert_close(scipy.signal.fftconvolve(x, kernel), scipy.signal.convolve2d(x, kernel), 1e-13)
        assert_equal(scipy.fft.hfft(x=x, n=9), phasor.fft.hfft(x, 9))
        for declined in (lambda: scipy.fft.dct(x), lambda: scipy.fft.fft(x.astype(np.longdouble))):
            with pytest.raises(NotImplementedError):
                declined()
    with scipy.fft.set_backend(phasor.fft):
        assert scipy.fft.fft(x.astype(np.longdouble)).dtype == np.clongdouble


@pytest.mark.parametrize("name", ["fftn", "rfft2", "irfftn"])
@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_a_small_array_gives_the_same_bits_in_any_layout(rng, name, dtype):
    x = rng.random((6, 9, 11)).astype("f4" if name == "rfft2" else dtype)
    transform = getattr(phasor.fft, name)
    assert_equal(transform(np.asfortranarray(x)), transform(x))
    assert_equal(transform(x[::-1]), transform(x[::-1].copy()))


@pytest.mark.parametrize("shape", [(9,), (256,), (5, 400), (6, 7, 8)])
def test_the_whole_spectrum_of_real_samples_is_the_half_and_its_mirror_image(rng, shape):
    x, half = rng.standard_normal(shape), shape[-1] // 2 + 1
    for whole, of_real in ((phasor.fft.fft, phasor.fft.rfft), (phasor.fft.ifft, phasor.fft.ihfft)):
        bins = whole(x)
        assert_equal(bins[..., :half], of_real(x))
        assert_equal(bins[..., 1:], bins[..., :0:-1].conj())


@pytest.mark.parametrize("shape", [(3**12,), (512, 1030), (81, 80, 83), (1, 270000, 2)])
def test_the_whole_spectrum_of_many_real_samples(rng, shape):
    x = rng.standard_normal(shape)
    for options in (
        {},
        {"axes": (0,), "norm": "ortho"},
        {"axes": range(len(shape))[::-1], "s": [n + 1 for n in shape[::-1]]},
    ):
        assert_like_scipy("fftn", x, **options)


def test_a_strided_array_is_not_copied(rng):
    x = rng.standard_normal((400, 600, 3))[::-2, ::2, 1].T
    tracemalloc.start()
    result = phasor.fft.rfft2(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.2 * result.nbytes


def test_threads_share_plans(rng):
    planes = rng.standard_normal((64, 60, 90))
    with ThreadPoolExecutor(8) as pool:
        got = list(pool.map(lambda plane: phasor.fft.rfft2(plane, workers=2), planes))
    assert_equal(got, phasor.fft.rfft2(planes))


def test_the_gil_is_released():
    """Python takes the GIL from a thread only after the switch interval, so with none, only a release can run the other."""
    x, has_run, started = np.ones(1 << 18), [], threading.Event()
    phasor.fft.rfft(x)
    other = threading.Thread(target=lambda: (started.wait(), has_run.append(True)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        started.set()
        assert any(phasor.fft.rfft(x).size and has_run for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def sum_of_ones(side):
    return phasor.fft.rfft2(np.ones((side, side)), workers=2)[0, 0]


def test_a_fork_while_another_thread_transforms():
    stop = threading.Event()

    def keep_busy():
        while not stop.is_set():
            sum_of_ones(600)

    with ThreadPoolExecutor(1) as busy:
        busy.submit(keep_busy)
        try:
            with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
                assert pool.map_async(sum_of_ones, [600, 512] * 4, 1).get(60) == [600**2, 512**2] * 4
        finally:
            stop.set()


def test_memory_does_not_grow_with_the_lengths_used():
    script = """
import resource, numpy, phasor.fft
for n in range(20000, 20400):
    phasor.fft.fft(numpy.ones(n, complex))
    if n in (20099, 20399): print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    early, late = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    assert late < 1.3 * early
