"""lag and align on audio."""

import re

import numpy as np
import pytest
import soundfile as sf
from program import array, assert_close, assert_equal, messages, run, table
from scipy import signal
from synthetic import RATE, RATE_8K, room, save, save_8k, save_float, shifted, talk, tone


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "band,noise,tolerance",
    [((20, 7900), 0.3, 0.02), ((20, 800), 0, 0.02), ((300, 1500), 0.1, 0.1), ((2000, 4000), 0.1, 0.05)],
)
@pytest.mark.parametrize("polarity", [1, -1])
def test_audio_lag(rng, band, noise, tolerance, polarity):
    x = signal.sosfilt(signal.butter(8, band, "band", fs=RATE, output="sos"), rng.standard_normal(60001))
    x, lag = 0.1 * x / x.std(), rng.uniform(-3000, 3000)
    save_float("a.wav", x[5000:55000] + tone(50, -12)[:50000] + 0.1 * noise * rng.standard_normal(50000))
    save(
        "b.wav",
        polarity * shifted(x, lag)[5000:40000] + tone(50, -9)[:35000] + 0.1 * noise * rng.standard_normal(35000),
    )
    got = table("lag a.wav b.wav")
    assert (got["lag_samples"][0], got["polarity"][0]) == (pytest.approx(lag, abs=tolerance), polarity)


def test_doubtful_lags_warn(rng):
    x = 0.1 * rng.standard_normal(40000)
    save_float("a.wav", x)
    save_float("echo.wav", np.roll(x, 50) + np.roll(x, 900))
    save_float("other.wav", x[::-1])
    assert "doubtful" in messages("lag a.wav echo.wav") and "doubtful" in messages("lag a.wav other.wav")
    near = run("lag a.wav echo.wav --max-lag 10ms")
    assert near.stderr == b"" and table("lag a.wav echo.wav --max-lag 10ms")["lag_samples"][0] == pytest.approx(
        50, abs=0.05
    )


def test_drifting_recorders_in_a_room(rng):
    voice = talk(rng, 30 * RATE_8K)
    near, far = (signal.oaconvolve(voice, room(rng, 3000, direct))[: voice.size] for direct in (3, 1))
    far = np.r_[np.zeros(12345), signal.resample(far, far.size - 60)]
    save_8k("a.wav", near + 1e-3 * rng.standard_normal(near.size))
    save_float("b.wav", signal.resample_poly(far + 1e-3 * rng.standard_normal(far.size), 11, 8), 11000)
    got = table("lag a.wav b.wav --drift")
    assert list(got) == ["lag_samples", "lag_ms", "polarity", "confidence", "drift_ppm"]
    assert (got["lag_samples"][0], got["drift_ppm"][0]) == (pytest.approx(12345, abs=0.3), pytest.approx(-250, abs=2))


def test_align_keeps_the_channels_and_type_of_b(rng):
    a = rng.integers(-9000, 9000, 20000, "i2")
    b = np.c_[-a[500:15000], -(a[500:15000] // 2)]
    sf.write("a.wav", a, RATE_8K, "PCM_24")
    sf.write("b.flac", b, RATE_8K)
    assert "500 samples (62.5 ms) early, inverted" in messages("align a.wav - -o out.wav < <(cat b.flac)")
    assert sf.info("out.wav").subtype == "PCM_16"
    assert_equal(sf.read("out.wav", dtype="int16")[0], np.pad(-b, ((500, 5000), (0, 0))))


def test_align_brings_b_to_the_rate_of_a(rng):
    a = signal.resample_poly(0.1 * rng.standard_normal(8000), 2, 1)
    save_8k("a.wav", a)
    save_float("b.wav", signal.resample(np.pad(a, (400, 400)), 25200), 12000)
    run("align a.wav b.wav -o out.wav")
    got, rate = sf.read("out.wav")
    assert rate == RATE_8K
    assert_close(got, a, 1e-3)


def test_align_moves_the_second_channel_of_one_file(rng):
    x = 0.1 * rng.standard_normal(9000).astype("f4")
    save_8k("x.wav", np.c_[x[30:], x[:-30]])
    got = array("align x.wav")
    assert_equal(got, [x[30:], np.r_[x[30:-30], np.zeros(30)]])


@pytest.mark.parametrize("flags", ["", "--drift"])
@pytest.mark.parametrize("at", [4.5, 16.25])
def test_a_dropout_is_reported_with_its_time(rng, flags, at):
    x = 0.1 * rng.standard_normal(20 * RATE_8K)
    save_8k("a.wav", x)
    save_8k("b.wav", np.delete(x, int(at * RATE_8K) + np.arange(160)))
    warning = messages(f"align a.wav b.wav {flags} --start 1s -o out.wav")
    time = re.search(r"jumps by -160 samples at (\S+)s", warning).group(1)
    assert float(time) == pytest.approx(at, abs=0.03)
    for side, lag in ((f"--duration {time}s", 0), (f"--start {time}s", -160)):
        assert messages(f"lag a.wav b.wav {side}") == ""
        assert table(f"lag a.wav b.wav {side}")["lag_samples"][0] == pytest.approx(lag, abs=0.01)
