"""stats --every, and the flags that mean the same in every command."""

import numpy as np
import pytest
import soundfile as sf
from program import array, assert_equal, refused, run, table

RATE = 8000


def tone(hertz, count):
    return np.sin(2 * np.pi * hertz * np.arange(count) / RATE)


def a_weighting_db(hertz):
    """IEC 61672's formula."""
    f2 = np.square(hertz, dtype=float)
    gain = 12194**2 * f2**2 / ((f2 + 20.6**2) * np.sqrt((f2 + 107.7**2) * (f2 + 737.9**2)) * (f2 + 12194**2))
    return 20 * np.log10(gain) + 2


def test_each_interval_is_its_own_recording(rng):
    samples = rng.normal(0, 0.1, (RATE * 3, 2)) * np.linspace(0.1, 1, RATE * 3)[:, None]
    sf.write("x.wav", samples, RATE, "FLOAT")
    lines = run("stats x.wav --start 1s --every 0.3001s").stdout.splitlines()
    got = np.genfromtxt(lines, delimiter=",", names=True)
    starts = RATE + np.round(np.arange(7) * 0.3001 * RATE).astype(int)
    parts = np.split(samples, starts)[1:]
    assert got.dtype.names == ("time_s", *table("stats x.wav"))
    assert_equal(got["time_s"], np.repeat(starts / RATE, 2))
    assert got["rms_dbfs"] == pytest.approx(10 * np.log10(np.ravel([2 * (p**2).mean(0) for p in parts])), abs=1e-4)
    assert got["peak_dbfs"] == pytest.approx(20 * np.log10(np.ravel([abs(p).max(0) for p in parts])), abs=1e-4)


@pytest.mark.parametrize("every", ["125ms", "1s", "10s"])
def test_weighted_intervals(every):
    sf.write("x.wav", 0.3 + 0.5 * np.r_[tone(203, 10 * RATE), tone(2010, 10 * RATE)], RATE, "FLOAT")
    got = table(f"stats x.wav --every {every} --weighting a")
    want = 20 * np.log10(0.5) + a_weighting_db(np.where(got["time_s"] < 10, 203, 2010))
    assert got["rms_dbfs"] == pytest.approx(want, abs=0.05)


def test_long_intervals_show_when_hum_starts(rng):
    sf.write("x.wav", rng.normal(0, 0.01, 20 * RATE) + np.r_[np.zeros(10 * RATE), 0.1 * tone(50, 10 * RATE)], RATE)
    assert table("stats x.wav --every 10s")["hum_hz"] == pytest.approx([0, 50], abs=0.1)


def test_a_trend_under_a_large_offset(rng):
    wobble = rng.normal(0, 1e-3, 5000)
    np.save("x.npy", 1e6 + wobble)
    got = table("stats x.npy --rate 100 --unit g --detrend mean")
    assert (got["rms_g"], got["peak_g"]) == pytest.approx((wobble.std(), abs(wobble - wobble.mean()).max()), rel=1e-4)
    np.save("x.npy", np.linspace(5, 6, 5000) + wobble)
    assert table("stats x.npy --rate 100 --unit g --detrend linear")["rms_g"] == pytest.approx(wobble.std(), rel=1e-3)


def test_spectrogram_takes_a_trend_and_a_weighting():
    sf.write("x.wav", 0.4 + 0.5 * tone(250, 4096), RATE, "FLOAT")
    levels = array("spectrogram x.wav --frame 32ms --hop 16ms --whole-frames --detrend mean --weighting a")
    assert levels.shape == (31, 129) and levels[:, :2].max() < -100
    assert levels[:, 8] == pytest.approx(20 * np.log10(0.5) + a_weighting_db(250), abs=0.02)


def test_distortion_weights_its_noise_alone():
    sf.write("x.wav", 0.5 * tone(997, 16 * RATE) + 5e-4 * tone(121, 16 * RATE), RATE, "FLOAT")
    plain, weighted = table("distortion x.wav"), table("distortion x.wav --weighting a")
    assert weighted["sinad_db"] == pytest.approx(60 - a_weighting_db(121), abs=0.1)
    assert_equal(weighted["level_dbfs"], plain["level_dbfs"])


@pytest.mark.parametrize("command", ["spectrum", "spectrogram", "rfft2d", "response", "distortion"])
def test_a_frame_may_be_a_time(rng, command):
    sf.write("x.wav", 0.5 * tone(997, 4000)[:, None] + rng.normal(0, 0.01, (4000, 2)), RATE)
    assert run(f"{command} x.wav --frame 64ms").stdout == run(f"{command} x.wav --frame 512").stdout
    refused(f"{command} x.wav --frame 1us", 3, "--frame", "longer")
