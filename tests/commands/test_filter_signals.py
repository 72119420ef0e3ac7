"""filter on audio, against SciPy."""

import select
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from program import array, assert_close, assert_equal, messages, peak_megabytes, refused, run, shell
from scipy import signal
from synthetic import RATE, RATE_8K, save_8k, save_float, tone


def response(flags, frequencies):
    impulse = np.zeros(8 * RATE)
    impulse[4 * RATE] = 1
    save_float("x.wav", impulse)
    taps = array(f"filter x.wav {flags}")
    gains = np.exp(-2j * np.pi * np.outer(frequencies, np.arange(-4 * RATE, 4 * RATE)) / RATE) @ taps
    assert abs(gains.imag).max() < 1e-4
    return 20 * np.log10(abs(gains))


def test_notch_depth_and_width():
    inside = np.outer([1, 2, 7], np.linspace(0.995, 1.005, 5)).ravel() * 60
    gains = response("--notch 60 --harmonics 7", [*inside, 20, 54, 66, 108, 132, 390, 480, 3000])
    assert gains[:15].max() < -60 and abs(gains[15:]).max() < 0.5


def test_cutoffs():
    gains = response("--highpass 100 --lowpass 2k", [100, 2000, 500, 50, 3000])
    np.testing.assert_allclose(gains[:3], [-6.02, -6.02, 0], atol=0.02)
    assert gains[3:].max() < -90
    refused("filter x.wav --lowpass 9k", 3, "8000 Hz")


def test_hum_goes_up_to_both_ends():
    save_float("x.wav", sum(tone(50.2 * n, -20, n) for n in (1, 2, 3)) + tone(1000, -20))
    assert abs(array("filter x.wav --notch 50 --harmonics 3") - tone(1000, -20)).max() < 0.004


@pytest.mark.unsanitized
@pytest.mark.parametrize("length", [1, 100, 2047, 40000, 70001])
def test_filter_keeps_the_length(length):
    save_float("x.wav", np.full((length, 2), 0.25))
    np.testing.assert_allclose(array("filter x.wav --lowpass 1000"), np.full((2, length), 0.25), atol=1e-4)


def test_kernel_for_each_channel_with_its_tail(rng):
    x, kernel = 0.1 * rng.standard_normal((30000, 2)), 0.01 * rng.standard_normal((9000, 2))
    save_8k("x.wav", x)
    save_8k("ir.wav", kernel)
    want = signal.fftconvolve(x, kernel, axes=0)
    assert_close(array("filter x.wav --kernel ir.wav").T, want[:30000])
    shell(
        "phasor filter x.wav --kernel ir.wav --tail -o a.wav; cat x.wav | phasor filter - --kernel ir.wav --tail -o b.wav"
    )
    assert_close(sf.read("a.wav")[0], want)
    assert_equal(sf.read("b.wav")[0], sf.read("a.wav")[0])


def test_kernel_as_text_and_kernels_that_do_not_fit():
    save_8k("x.wav", [1, 0, 0, 0.5])
    for text in ("0.5,0.25\n", "0.5\n0.25\n"):
        Path("taps.csv").write_text(text)
        np.testing.assert_allclose(array("filter x.wav --kernel taps.csv"), [0.5, 0.25, 0, 0.25], atol=1e-6)
    save_float("fast.wav", [1.0, 0], 16000)
    save_8k("wide.wav", np.ones((5, 2)))
    refused("filter x.wav --kernel fast.wav -o out.wav", 3, "fast.wav", "16000", "8000")
    refused("filter x.wav --kernel wide.wav -o out.wav", 3, "1 channel")
    refused("filter x.wav --lowpass 1k --notch-width 2 -o out.wav", 2, "--notch")


def test_a_live_filter_flows():
    command = ["phasor", "filter", "-", "--raw", "s16le:8000:1", "--lowpass", "1k", "-f", "raw"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(bytes(RATE_8K))  # half a second
        flowing = select.select([process.stdout], [], [], 10)[0] and process.stdout.read(2)
        process.kill()
    assert flowing == b"\0\0"


def test_a_refused_filter_states_enough_memory(rng):
    save_8k("x.wav", 0.1 * rng.standard_normal((400000, 2)))
    for flags in ("--highpass 0.001", "--highpass 0.5"):
        words = messages(f"filter x.wav {flags} --max-memory 4M -o out.wav", code=3).split()
        run(f"filter x.wav {flags} --max-memory {int(float(words[words.index('MiB') - 1]) * 1.1) + 1}M -o out.wav")


@pytest.mark.parametrize("command", ["response --latency 5", "filter --kernel ir.wav -f raw"])
def test_memory_does_not_grow_with_the_length(command):
    save_8k("ir.wav", np.full(20000, 1e-5))
    peaks = [
        peak_megabytes(f"{command} - --raw u8:8000:2 > /dev/null", f"head -c {size} /dev/zero |")
        for size in (4_000_000, 24_000_000)
    ]
    assert peaks[1] < 1.2 * peaks[0] + 5
