"""The Python package's operators and measurements, against formulas and the program."""

import doctest

import numpy as np
import phasor
import pytest
from program import PROJECT, array, assert_close, assert_equal, delayed, first_row, table
from scipy import ndimage
from synthetic import RATE, sine, texture

pytestmark = pytest.mark.filterwarnings("error")


def assert_same_row(got, row):
    """The program rounds what it prints."""
    assert vars(got) == pytest.approx({name: row[name] for name in vars(got)}, rel=1e-5, abs=1e-3, nan_ok=True)
    assert set(row) - set(vars(got)) <= {"channel"}


def test_the_manuals_examples():
    outcome = doctest.testfile(str(PROJECT / "docs/python.md"), module_relative=False)
    assert outcome.failed == 0 and outcome.attempted > 10


@pytest.mark.parametrize("dtype", ["u1", ">i2", "f2", "f4", "f8"])
def test_rfft2d_of_a_slice(rng, dtype):
    x = (100 * rng.random((2, 12, 20))).astype(dtype)[:, ::-2, 1::2]
    got = phasor.rfft2d(x, fft_length=(8, 4))
    assert got.dtype == np.complex64 and got.flags.writeable
    assert_close(got, np.fft.rfft2(x, (8, 4)))
    assert_close(phasor.rfft2d(x), np.fft.rfft2(x))


@pytest.mark.parametrize("dtype", ["?", "i2", "f4", "f8", "c16"])
@pytest.mark.parametrize("samples", [0, 3, 40])
def test_delay_joins_blocks(rng, dtype, samples):
    x = rng.integers(0, 9, (2, 3, 100)).astype(dtype)
    line = phasor.Delay(samples)
    got = np.concatenate([line(block) for block in np.split(x, [7, 7, 8, 90], -1)], -1)
    assert got.dtype == x.dtype
    assert_equal(got, delayed(x, samples))
    with pytest.raises(ValueError, match="reset"):
        line(x[0])
    line.reset()
    assert_equal(line(x[0]), delayed(x[0], samples))


@pytest.mark.parametrize(
    "options,flags",
    [
        ({}, ""),
        ({"norm": "l1", "phase_range": "centered"}, "--norm l1 --phase-range centered"),
        ({"phase_range": "unsigned", "integer": True}, "--phase-range unsigned --integer"),
    ],
)
def test_magphase_equals_the_program(rng, options, flags):
    gx, gy = rng.integers(-9000, 9000, (9, 7, 2), "i2").T
    np.save("x.npy", gx)
    np.save("y.npy", gy)
    assert_equal(phasor.magphase(gx, gy, **options), array(f"magphase --gx x.npy --gy y.npy {flags}"))


@pytest.mark.parametrize(
    "options,flags",
    [
        ({}, ""),
        ({"window": ("kaiser", 9), "frame": 4000, "detrend": "mean"}, "--window kaiser:9 --frame 4000 --detrend mean"),
        ({"weighting": "A", "max_frequency": 2000}, "--weighting a --max-frequency 2k"),
        ({"unit": "m/s^2", "gain": 3, "min_frequency": 500}, "--unit m/s^2 --gain 3 --min-frequency 500"),
    ],
)
def test_peaks_equal_the_program(options, flags):
    x = sine(100.3) + sine(1000.7, 0.1) + sine(5000, 0.01)
    np.save("x.npy", x)
    want = table(f"spectrum x.npy --rate {RATE} --peaks 2 {flags}")
    for index, peak in zip(range(2), phasor.peaks(x, RATE, 2, **options), strict=True):
        assert_same_row(peak, {name: values[index] for name, values in want.items()})


def test_peaks_of_channels_and_of_complex_samples():
    found = phasor.peaks([sine(440), sine(3000, 0.05)], RATE, 1)
    np.testing.assert_allclose(
        [[*vars(peak).values()] for peak in found], [[0, 440, -6.02], [1, 3000, -26.02]], atol=0.03
    )
    (peak,) = phasor.peaks(0.1 * np.exp(-0.25j * np.pi * np.arange(20000)), 8000, center_frequency=1e6)
    assert (peak.frequency_hz, peak.level_dbfs) == pytest.approx((999000, -20), abs=0.03)


@pytest.mark.parametrize(
    "options,flags",
    [({}, ""), ({"harmonics": 2, "max_frequency": 5000, "unit": "V"}, "--harmonics 2 --max-frequency 5k --unit V")],
)
def test_distortion_equals_the_program(rng, options, flags):
    x = sine(997) + sine(2 * 997, 1e-3) + sine(3 * 997, 5e-4) + 1e-4 * rng.standard_normal(RATE)
    np.save("x.npy", x)
    assert_same_row(phasor.distortion(x, RATE, **options), first_row(f"distortion x.npy --rate {RATE} {flags}"))


def test_lag_of_signals(rng):
    x = rng.standard_normal(20000)
    found = phasor.lag(x[100:][::2], -x[20:][::2], rate=8000)
    assert (found.lag_samples, found.lag_ms, found.polarity) == pytest.approx((40, 5, -1), abs=0.02)
    assert set(vars(phasor.lag(x, x))) == {"lag_samples", "polarity", "confidence"}
    with pytest.warns(phasor.PhasorWarning) as caught:
        phasor.lag(x[100:], x, max_lag=50)
    assert caught[0].message.code == "doubtful_audio_lag" and caught[0].filename == __file__


def test_lag_of_images(rng):
    scene = texture(rng, (200, 200), 1.5)
    found = phasor.lag(scene[20:180, 20:180], scene[17:177, 25:185])
    assert (found.dy, found.dx) == pytest.approx((3, -5), abs=0.05)
    turned = ndimage.rotate(scene, -10, reshape=False, mode="wrap")
    assert phasor.lag(scene, turned, rotation=True).angle_deg == pytest.approx(10, abs=0.1)
    with pytest.warns(phasor.PhasorWarning):
        phasor.lag(scene, texture(rng, (200, 200), 1.5))


ONES = np.ones(4000)


@pytest.mark.parametrize(
    "call,error",
    [
        (lambda: phasor.rfft2d([[1j]]), TypeError),
        (lambda: phasor.rfft2d(["a"]), TypeError),
        (lambda: phasor.rfft2d(np.ones(2, np.longdouble)), TypeError),
        (lambda: phasor.rfft2d([[np.nan]]), ValueError),
        (lambda: phasor.rfft2d([]), ValueError),
        (lambda: phasor.rfft2d([[1]], (0, 4)), ValueError),
        (lambda: phasor.rfft2d([[1]], (4,)), ValueError),
        (lambda: phasor.rfft2d([[1]], (2**25, 2**25)), MemoryError),
        (lambda: phasor.Delay(-1), ValueError),
        (lambda: phasor.Delay(1.5), TypeError),
        (lambda: phasor.Delay(1)(3), ValueError),
        (lambda: phasor.Delay(2**50)([1]), MemoryError),
        (lambda: phasor.magphase(np.ones((2, 3)), np.ones((3, 2))), ValueError),
        (lambda: phasor.magphase([1], [1], norm="l3"), ValueError),
        (lambda: phasor.magphase([0.5], [1], integer=True), ValueError),
        (lambda: phasor.peaks(ONES, 0), ValueError),
        (lambda: phasor.peaks(ONES, 8000, 0), ValueError),
        (lambda: phasor.peaks([], 8000), ValueError),
        (lambda: phasor.peaks(ONES * np.nan, 8000), ValueError),
        (lambda: phasor.peaks(np.ones((4000, 2)), 8000), ValueError),
        (lambda: phasor.peaks(ONES, 8000, window=("kaiser", 1e3)), ValueError),
        (lambda: phasor.peaks(ONES, 8000, gain=0), ValueError),
        (lambda: phasor.distortion(0 * ONES, 8000), ValueError),
        (lambda: phasor.lag(ONES, np.ones((9, 9))), ValueError),
        (lambda: phasor.lag(ONES, ONES * np.nan), ValueError),
        (lambda: phasor.lag(ONES, ONES, rotation=True), ValueError),
    ],
)
def test_careless_calls_raise(call, error):
    with pytest.raises(error):
        call()
