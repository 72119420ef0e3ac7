"""response, against SciPy and simulated rooms."""

import re
from pathlib import Path

import numpy as np
import soundfile as sf
from program import array, assert_close, assert_equal, messages, refused, run, table
from scipy import signal
from synthetic import RATE_8K, room, save_8k, talk


def test_response_equals_scipy(rng):
    a = 0.1 * rng.standard_normal(50001)
    b = signal.lfilter(*signal.cheby1(3, 1, 0.4), a) + 0.01 * rng.standard_normal(a.size)
    save_8k("a.wav", a)
    save_8k("b.wav", np.r_[np.zeros(80), b])
    got = table("response a.wav b.wav --frame 500 --window hamming --latency 10ms")
    options = {"fs": RATE_8K, "window": "hamming", "nperseg": 500, "detrend": False}
    hertz, cross = signal.csd(a, b, **options)
    want = cross / signal.welch(a, **options)[1]
    assert list(got) == ["frequency_hz", "gain_db", "phase_deg", "coherence", "group_delay_ms"]
    assert_equal(got["frequency_hz"], hertz)
    assert_close(10 ** (got["gain_db"] / 20) * np.exp(1j * np.radians(got["phase_deg"])), want, 1e-5)
    assert_close(got["coherence"], signal.coherence(a, b, **options)[1], 1e-5)
    delay = -1e3 * np.gradient(np.unwrap(np.angle(want)), 2 * np.pi * hertz)
    np.testing.assert_allclose(got["group_delay_ms"][:120], delay[:120], atol=1e-3)


def test_a_room_measured_by_a_sweep_predicts_what_it_does_to_speech(rng):
    sweep = 0.3 * signal.chirp(np.arange(3 * RATE_8K) / RATE_8K, 10, 3, 4000, "logarithmic", phi=-90)
    response = 0.3 * np.r_[np.zeros(700), room(rng, 6000)]
    heard = signal.oaconvolve(sweep, response)
    voice = talk(rng, 2 * RATE_8K)
    for name, samples in {
        "a.wav": sweep,
        "b.wav": heard + 1e-4 * rng.standard_normal(heard.size),
        "x.wav": voice,
    }.items():
        save_8k(name, samples)
    assert "700 samples" in messages("response a.wav b.wav --frame 2048 --impulse ir.wav -o bode.svg")
    assert sf.info("ir.wav").subtype == "FLOAT" and 5000 < sf.info("ir.wav").frames < 9000
    assert all(label in Path("bode.svg").read_text() for label in ("Gain (dB)", "Phase (deg)", "Coherence", "87.5 ms"))
    assert_close(array("filter x.wav --kernel ir.wav"), signal.oaconvolve(voice, response)[: voice.size], 0.01)


def test_response_says_what_is_wrong(rng):
    noise = 0.1 * rng.standard_normal((40000, 3))
    save_8k("three.wav", noise)
    save_8k("a.wav", noise[:, 0])
    save_8k("b.wav", noise[:, 1])
    save_8k("silent.wav", np.zeros(40000))
    refused("response three.wav", 3, "3 channels", "--channel")
    save_8k("bad.wav", [0, np.nan])
    refused("response a.wav bad.wav", 3, "bad.wav", "NaN")
    refused("response silent.wav a.wav", 3, "A is silent")
    refused("response a.wav b.wav --latency 6s", 3, "--latency")
    assert "no latency" in messages("response a.wav b.wav")
    assert "--frame" in messages("response a.wav a.wav --frame 30000")
    run("filter a.wav --lowpass 1k -o smooth.wav")
    assert "before time 0" in messages("response a.wav smooth.wav --latency 0 --impulse ir.wav")


def test_two_clocks_are_reported_and_taken_out(rng):
    a = signal.resample_poly(0.1 * rng.standard_normal(20000), 2, 1)
    save_8k("a.wav", a)
    save_8k("b.wav", signal.resample(a, a.size + 4))
    assert "--drift" in messages("response a.wav b.wav --frame 512")
    assert "warning" not in messages("response a.wav b.wav --frame 512 --drift")
    np.testing.assert_allclose(table("response a.wav b.wav --frame 512 --drift")["gain_db"][5:110], 0, atol=0.05)


def test_a_blow_is_reported_and_measured_without_a_window():
    blow = np.roll(np.r_[0.5 * np.hanning(7), np.zeros(16000 - 7)], 200)
    system = signal.iirpeak(200, 25, RATE_8K)
    save_8k("x.wav", np.c_[blow, signal.lfilter(*system, blow)])
    remedy = re.search(r"--window none --frame \d+", messages("response x.wav --frame 4000 --latency 0")).group()
    assert "warning" not in messages(f"response x.wav --latency 0 {remedy}")
    assert abs(table(f"response x.wav --latency 0 {remedy}")["gain_db"][400]) < 0.01


def test_one_of_two_microphones(rng):
    a = 0.1 * rng.standard_normal(20000)
    save_8k("a.wav", a)
    save_8k("b.wav", np.c_[np.roll(a, 10), 0.5 * np.roll(a, 18)])
    assert "b.wav: its channels are mixed" in messages("response a.wav b.wav --frame 512")
    np.testing.assert_allclose(table("response a.wav b.wav --frame 512 --channel 1")["gain_db"], -6.02, atol=0.01)
    assert table("lag <(cat b.wav) a.wav --channel right")["lag_samples"][0].round() == -18
    refused("response a.wav a.wav --channel 1", 3, "1 channel")
