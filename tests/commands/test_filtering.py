"""filter, lag, align and response on audio, against SciPy."""

import select
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from program import array, assert_close, assert_equal, messages, peak_megabytes, refused, run, shell, table
from scipy import signal

RATE = 8000


def save(name, samples, rate=RATE):
    sf.write(name, samples, rate, "FLOAT")


def room(rng, taps, direct=1.0):
    """A direct sound, then a tail of unit energy that falls by 60 dB."""
    response = rng.standard_normal(taps) * 10 ** (-3 * np.arange(taps) / taps) * (np.arange(taps) > 40)
    return np.r_[direct, response[1:] / np.linalg.norm(response)]


def talk(rng, length):
    """Dull, in syllables, and with pauses."""
    syllables = np.maximum(rng.standard_normal(length // 800 + 2), 0) ** 2
    level = np.interp(np.arange(length) / 800, np.arange(syllables.size), syllables)
    return 0.01 * level * signal.lfilter([1], [1, -1.6, 0.8], rng.standard_normal(length))


def test_kernel_for_each_channel_with_its_tail(rng):
    x, kernel = 0.1 * rng.standard_normal((30000, 2)), 0.01 * rng.standard_normal((9000, 2))
    save("x.wav", x)
    save("ir.wav", kernel)
    want = signal.fftconvolve(x, kernel, axes=0)
    assert_close(array("filter x.wav --kernel ir.wav").T, want[:30000])
    shell(
        "phasor filter x.wav --kernel ir.wav --tail -o a.wav; cat x.wav | phasor filter - --kernel ir.wav --tail -o b.wav"
    )
    assert_close(sf.read("a.wav")[0], want)
    assert_equal(sf.read("b.wav")[0], sf.read("a.wav")[0])


def test_kernel_as_text_and_kernels_that_do_not_fit():
    save("x.wav", [1, 0, 0, 0.5])
    for text in ("0.5,0.25\n", "0.5\n0.25\n"):
        Path("taps.csv").write_text(text)
        np.testing.assert_allclose(array("filter x.wav --kernel taps.csv"), [0.5, 0.25, 0, 0.25], atol=1e-6)
    save("fast.wav", [1.0, 0], 16000)
    save("wide.wav", np.ones((5, 2)))
    refused("filter x.wav --kernel fast.wav -o out.wav", 3, "fast.wav", "16000", "8000")
    refused("filter x.wav --kernel wide.wav -o out.wav", 3, "1 channel")
    refused("filter x.wav --lowpass 1k --notch-width 2 -o out.wav", 2, "--notch")


def test_a_live_filter_flows():
    command = ["phasor", "filter", "-", "--raw", "s16le:8000:1", "--lowpass", "1k", "-f", "raw"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(bytes(RATE))  # half a second
        flowing = select.select([process.stdout], [], [], 10)[0] and process.stdout.read(2)
        process.kill()
    assert flowing == b"\0\0"


def test_a_refused_filter_states_enough_memory(rng):
    save("x.wav", 0.1 * rng.standard_normal((400000, 2)))
    for flags in ("--highpass 0.001", "--highpass 0.5"):
        words = messages(f"filter x.wav {flags} --max-memory 4M -o out.wav", code=3).split()
        run(f"filter x.wav {flags} --max-memory {int(float(words[words.index('MiB') - 1]) * 1.1) + 1}M -o out.wav")


def test_drifting_recorders_in_a_room(rng):
    voice = talk(rng, 30 * RATE)
    near, far = (signal.oaconvolve(voice, room(rng, 3000, direct))[: voice.size] for direct in (3, 1))
    far = np.r_[np.zeros(12345), signal.resample(far, far.size - 60)]
    save("a.wav", near + 1e-3 * rng.standard_normal(near.size))
    save("b.wav", signal.resample_poly(far + 1e-3 * rng.standard_normal(far.size), 11, 8), 11000)
    got = table("lag a.wav b.wav --drift")
    assert list(got) == ["lag_samples", "lag_ms", "polarity", "confidence", "drift_ppm"]
    assert (got["lag_samples"][0], got["drift_ppm"][0]) == (pytest.approx(12345, abs=0.3), pytest.approx(-250, abs=2))


def test_align_keeps_the_channels_and_type_of_b(rng):
    a = rng.integers(-9000, 9000, 20000, "i2")
    b = np.c_[-a[500:15000], -(a[500:15000] // 2)]
    sf.write("a.wav", a, RATE, "PCM_24")
    sf.write("b.flac", b, RATE)
    assert "500 samples (62.5 ms) early, inverted" in messages("align a.wav - -o out.wav < <(cat b.flac)")
    assert sf.info("out.wav").subtype == "PCM_16"
    assert_equal(sf.read("out.wav", dtype="int16")[0], np.pad(-b, ((500, 5000), (0, 0))))


def test_align_brings_b_to_the_rate_of_a(rng):
    a = signal.resample_poly(0.1 * rng.standard_normal(8000), 2, 1)
    save("a.wav", a)
    save("b.wav", signal.resample(np.pad(a, (400, 400)), 25200), 12000)
    run("align a.wav b.wav -o out.wav")
    got, rate = sf.read("out.wav")
    assert rate == RATE
    assert_close(got, a, 1e-3)


def test_align_moves_the_second_channel_of_one_file(rng):
    x = 0.1 * rng.standard_normal(9000).astype("f4")
    save("x.wav", np.c_[x[30:], x[:-30]])
    got = array("align x.wav")
    assert_equal(got, [x[30:], np.r_[x[30:-30], np.zeros(30)]])


def test_response_equals_scipy(rng):
    a = 0.1 * rng.standard_normal(50001)
    b = signal.lfilter(*signal.cheby1(3, 1, 0.4), a) + 0.01 * rng.standard_normal(a.size)
    save("a.wav", a)
    save("b.wav", np.r_[np.zeros(80), b])
    got = table("response a.wav b.wav --frame 500 --window hamming --latency 10ms")
    options = {"fs": RATE, "window": "hamming", "nperseg": 500, "detrend": False}
    hertz, cross = signal.csd(a, b, **options)
    want = cross / signal.welch(a, **options)[1]
    assert list(got) == ["frequency_hz", "gain_db", "phase_deg", "coherence", "group_delay_ms"]
    assert_equal(got["frequency_hz"], hertz)
    assert_close(10 ** (got["gain_db"] / 20) * np.exp(1j * np.radians(got["phase_deg"])), want, 1e-5)
    assert_close(got["coherence"], signal.coherence(a, b, **options)[1], 1e-5)
    delay = -1e3 * np.gradient(np.unwrap(np.angle(want)), 2 * np.pi * hertz)
    np.testing.assert_allclose(got["group_delay_ms"][:120], delay[:120], atol=1e-3)


def test_a_room_measured_by_a_sweep_predicts_what_it_does_to_speech(rng):
    sweep = 0.3 * signal.chirp(np.arange(3 * RATE) / RATE, 10, 3, 4000, "logarithmic", phi=-90)
    response = 0.3 * np.r_[np.zeros(700), room(rng, 6000)]
    heard = signal.oaconvolve(sweep, response)
    voice = talk(rng, 2 * RATE)
    for name, samples in {
        "a.wav": sweep,
        "b.wav": heard + 1e-4 * rng.standard_normal(heard.size),
        "x.wav": voice,
    }.items():
        save(name, samples)
    assert "700 samples" in messages("response a.wav b.wav --frame 2048 --impulse ir.wav -o bode.svg")
    assert sf.info("ir.wav").subtype == "FLOAT" and 5000 < sf.info("ir.wav").frames < 9000
    assert all(label in Path("bode.svg").read_text() for label in ("Gain (dB)", "Phase (deg)", "Coherence", "87.5 ms"))
    assert_close(array("filter x.wav --kernel ir.wav"), signal.oaconvolve(voice, response)[: voice.size], 0.01)


def test_response_says_what_is_wrong(rng):
    noise = 0.1 * rng.standard_normal((40000, 3))
    save("three.wav", noise)
    save("a.wav", noise[:, 0])
    save("b.wav", noise[:, 1])
    save("silent.wav", np.zeros(40000))
    refused("response three.wav", 3, "3 channels", "--channel")
    save("bad.wav", [0, np.nan])
    refused("response a.wav bad.wav", 3, "bad.wav", "NaN")
    refused("response silent.wav a.wav", 3, "A is silent")
    refused("response a.wav b.wav --latency 6s", 3, "--latency")
    assert "no latency" in messages("response a.wav b.wav")
    assert "--frame" in messages("response a.wav a.wav --frame 30000")
    run("filter a.wav --lowpass 1k -o smooth.wav")
    assert "before time 0" in messages("response a.wav smooth.wav --latency 0 --impulse ir.wav")


@pytest.mark.parametrize("command", ["response --latency 5", "filter --kernel ir.wav -f raw"])
def test_memory_does_not_grow_with_the_length(command):
    save("ir.wav", np.full(20000, 1e-5))
    peaks = [
        peak_megabytes(f"{command} - --raw u8:8000:2 > /dev/null", f"head -c {size} /dev/zero |")
        for size in (4_000_000, 24_000_000)
    ]
    assert peaks[1] < 1.2 * peaks[0] + 5
