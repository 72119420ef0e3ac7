"""spectrum of audio and tables, against SciPy and closed forms."""

import re

import numpy as np
import pytest
from program import array, assert_close, assert_equal, first_row, messages, table
from scipy import signal
from synthetic import RATE, frames_of, save, save_float, sine, tone

WINDOWS = {
    "none": "boxcar",
    "hann": "hann",
    "hamming": "hamming",
    "blackman": "blackman",
    "blackman-harris": "blackmanharris",
    "flattop": "flattop",
}


@pytest.mark.unsanitized
@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("frame,length", [(1024, 300000), (501, 9000), (8192, 777)])
def test_levels_follow_welch(rng, window, frame, length):
    x = 0.1 * rng.standard_normal((length, 2)) + 0.01
    save_float("x.wav", x)
    for flag, scaling, column in (("", "spectrum", "ch1_dbfs"), ("--density", "density", "ch1_dbfs_per_hz")):
        got = table(f"spectrum x.wav --window {window} --frame {frame} {flag}")
        hertz, power = signal.welch(x[:, 1], RATE, WINDOWS[window], min(frame, length), detrend=False, scaling=scaling)
        assert_close(got["frequency_hz"], hertz)
        np.testing.assert_allclose(got[column], 10 * np.log10(2 * power), atol=0.002)


@pytest.mark.unsanitized
@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("offset", [0, 0.13, 0.5, 0.8])
def test_a_tone_is_one_peak(window, offset):
    hertz = (1500 + offset) * RATE / 8192
    save_float("x.wav", tone(hertz, -6))
    got = table(f"spectrum x.wav --peaks 5 --window {window}")
    assert got["frequency_hz"][0] == pytest.approx(hertz, abs=0.02 * RATE / 8192)
    assert got["level_dbfs"][0] == pytest.approx(-6, abs=0.05)
    assert (got["level_dbfs"][1:] < -130).all()


def test_peaks_within_limits():
    save_float("x.wav", tone(100, -3) + tone(1000.7, -70) + tone(1015, -50) + tone(5000, -10))
    got = table("spectrum x.wav --peaks 2 --min-frequency 0.5k --max-frequency 2kHz")
    np.testing.assert_allclose(got["frequency_hz"], [1015, 1000.7], atol=0.04)


@pytest.mark.parametrize("seconds", [1, 9])
def test_bands_hold_the_power_between_their_edges(rng, seconds):
    x = signal.lfilter([0.01], [1, -0.98], rng.standard_normal(seconds * RATE))
    save("x.wav", x)
    got = table("spectrum x.wav --bands third")
    length = 1 << 20
    energy = np.cumsum(4 * abs(np.fft.rfft(x, length)) ** 2 / length / len(x))
    below = [np.interp(got[edge], np.fft.rfftfreq(length, 1 / RATE), energy) for edge in ("low_hz", "high_hz")]
    np.testing.assert_allclose(got["level_dbfs"], 10 * np.log10(below[1] - below[0]), atol=0.2)


def test_a_short_clip_cannot_part_low_bands():
    save("x.wav", sine(1000, seconds=0.1))
    assert "spills" in messages("spectrum x.wav --bands third")
    assert messages("spectrum x.wav --bands third --min-frequency 200") == ""


def test_envelope_is_hilberts():
    x = (1 + sine(37, 0.4, 3) + sine(91, 0.1, 3)) * sine(3000, 0.2, 3)
    save("x.wav", x + sine(50, 0.6, 3), "FLOAT")
    want = signal.welch(abs(signal.hilbert(x)), RATE, nperseg=8192, scaling="spectrum")[1] * 2
    got = 10 ** (table("spectrum x.wav --envelope 2k,4k")["ch0_dbfs"] / 10)
    np.testing.assert_allclose(got, want, atol=1e-4 * want.max())
    assert messages("spectrum x.wav --envelope 2k,4k") == ""


def test_an_envelopes_own_ringing_is_no_sound_in_the_tail():
    carrier = sine(3000, 0.2, 2.2)
    save("x.wav", carrier)
    assert messages("spectrum x.wav --envelope 2k,4k") == ""
    carrier[-1500:-1000] *= 4
    save("x.wav", carrier)
    assert "no whole frame" in messages("spectrum x.wav --envelope 2k,4k")


def test_two_sided_spectra_are_scipys(rng):
    x = rng.standard_normal(4000) + 1j * rng.standard_normal(4000) + 3 * np.exp(-0.6j * np.arange(4000))
    np.save("x.npy", x)
    got = table("spectrum x.npy --rate 1M --center-frequency 2.4G --frame 125 --unit V --density")
    hertz, want = map(np.fft.fftshift, signal.welch(x, 1e6, nperseg=125, detrend=False, return_onesided=False))
    assert_equal(got["frequency_hz"], 2.4e9 + hertz.round())
    np.testing.assert_allclose(got["ch0_V2_per_hz"], want, rtol=1e-5)
    rows = abs(np.fft.fftshift(np.fft.fft(frames_of(x, 64, 16)), -1)) / 32
    np.testing.assert_allclose(
        array("spectrogram x.npy --rate 1M --frame 64 --whole-frames"), 20 * np.log10(rows), atol=1e-3
    )
    assert first_row("spectrum x.npy --rate 1M --peaks 1 --min-frequency 0")["frequency_hz"] > 0
    assert first_row("spectrum x.npy --rate 1M --peaks 1")["frequency_hz"] == pytest.approx(-0.6e6 / 2 / np.pi, abs=10)


@pytest.mark.parametrize("size", [1e-135, 1e-45, 1e39, 1e140])
@pytest.mark.parametrize("before", [0, 1e-30])
def test_an_envelope_is_the_same_at_any_scale(size, before):
    x = (1 + sine(37, 0.4, 3)) * sine(3000, 0.7, 3)
    x[:20000] *= before
    np.save("plain.npy", x)
    np.save("scaled.npy", x * size)
    want, got = (
        first_row(f"spectrum {name}.npy --rate 16k --envelope 2k,4k --peaks 1 --min-frequency 20 --unit V")
        for name in ("plain", "scaled")
    )
    assert (got["frequency_hz"], got["rms_V"] / size) == pytest.approx((want["frequency_hz"], want["rms_V"]), rel=1e-4)


def test_a_blow_at_the_very_start_is_reported(rng):
    ring = np.exp(-np.arange(RATE) / 240) * sine(3000) + 1e-4 * rng.standard_normal(RATE)
    save("x.wav", ring)
    remedy = re.search(r"--window none --frame \d+", messages("spectrum x.wav")).group()
    assert messages(f"spectrum x.wav {remedy}") == ""
    levels = table(f"spectrum x.wav {remedy}")["ch0_dbfs"]
    assert np.sum(10 ** (levels / 10)) == pytest.approx(2 * np.mean(ring**2), rel=1e-3)


def test_a_peak_that_is_no_steady_tone_is_reported(rng):
    save("glide.wav", 0.5 * signal.chirp(np.arange(4 * RATE) / RATE, 1000, 4, 1020))
    band = re.search(r"--bands=\S+", messages("spectrum glide.wav --peaks 1")).group()
    assert first_row(f"spectrum glide.wav {band}")["level_dbfs"] == pytest.approx(-6.02, abs=0.2)
    save("noise.wav", 0.1 * rng.standard_normal(RATE))
    assert "may be noise" in messages("spectrum noise.wav --peaks 1")
