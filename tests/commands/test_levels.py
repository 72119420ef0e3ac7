"""What spectrum, spectrogram, distortion and stats share: units, calibration, weighting, refusals and memory."""

import json
import re

import numpy as np
import pytest
from program import (
    array,
    first_row,
    messages,
    peak_megabytes,
    refused,
    run,
    shell,
    table,
)
from scipy import signal
from synthetic import (
    RATE,
    save,
    sine,
)


def save_log(header, values):
    np.savetxt("log.csv", np.c_[np.arange(len(values)) / 500, values], "%.17g", ",", header=header, comments="")


@pytest.mark.parametrize("flag,trend", [("none", False), ("mean", "constant"), ("linear", "linear")])
def test_density_in_units_is_scipys(rng, flag, trend):
    x = rng.standard_normal((3000, 2)) + np.linspace(5, 9, 3000)[:, None]
    save_log("time_s,ax (m/s^2),p [Pa]", x)
    got = table(f"spectrum log.csv --unit auto --gain 2^-1 --density --detrend {flag} --frame 250 --window kaiser:8.6")
    assert list(got) == ["frequency_hz", "ax_m2_s4_per_hz", "p_Pa2_per_hz"]
    want = signal.welch(x[:, 0] / 2, 500, ("kaiser", 8.6), 250, detrend=trend)[1]
    np.testing.assert_allclose(got["ax_m2_s4_per_hz"], want, rtol=1e-5)


def test_units_that_do_not_agree(rng):
    save_log("time_s,ax (g),=cmd|x (mV),raw", rng.standard_normal((600, 3)))
    refused("spectrum log.csv --unit auto", 3, "channel 2", "--unit")
    for command in ("spectrum --peaks 1", "spectrum --bands octave", "stats"):
        refused(f"{command} log.csv --unit auto --channel 0,1", 3, "--channel", "mV")
    assert list(table("spectrum log.csv --unit auto --channel 1")) == ["frequency_hz", "cmd_x_rms_mV"]
    assert "--gain" in messages("spectrum log.csv --unit V --channel 1")


def test_every_command_takes_units_and_a_calibrator():
    save("x.wav", sine(1000, 0.25), "PCM_24")
    save("tone.wav", sine(250, 0.5), "PCM_16")
    for command in ("spectrum --peaks 1", "spectrum --bands 900,1100", "spectrogram --peaks 1", "distortion", "stats"):
        assert first_row(f"{command} x.wav --unit V --gain 8")["rms_V"] == pytest.approx(2**0.5, rel=2e-3), command
        row = first_row(f"{command} x.wav --calibrate tone.wav=114")
        assert row.get("level_db_spl", row.get("rms_db_spl")) == pytest.approx(107.98, abs=0.02), command
    assert array("spectrogram x.wav --unit V --gain 8")[0, 64] == pytest.approx(2**0.5, rel=1e-5)
    assert first_row("stats x.wav --unit V --gain 8")["peak_V"] == pytest.approx(8 * sine(1000, 0.25).max(), rel=1e-5)


def test_each_channel_has_its_own_calibration(rng):
    save("x.wav", np.c_[sine(440, 0.1), sine(440, 0.1)])
    save("tones.wav", np.c_[sine(1000, 0.1), sine(1000, 0.01)])
    save("mono.wav", sine(1000, 0.1))
    save("half.wav", np.c_[sine(1000, 0.1), 1e-3 * rng.standard_normal(RATE)])
    for flags, want in (
        ("tones.wav=94", [94, 114]),
        ("tones.wav=94 --channel 1", [114]),
        ("mono.wav=94 --channel 1", [94]),
    ):
        assert table(f"spectrum x.wav --peaks 1 --calibrate {flags}")["level_db_spl"] == pytest.approx(want, abs=0.01)
    live = "sox x.wav -t s16 - | phasor stats - --raw s16le:16k:2 --weighting A --calibrate mono.wav=94 -f json"
    assert json.loads(shell(live).stdout)[0]["rms_db_spl"] == pytest.approx(94 - 4.1, abs=0.05)
    refused("spectrum x.wav --calibrate half.wav=94", 3, "half.wav", "channel 1")


def test_weighting_applies_to_every_level():
    save("x.wav", sine(125, 1, 3))
    assert table("spectrum x.wav --weighting a")["ch0_dbfs"].max() == pytest.approx(-16.19, abs=0.02)
    assert table("spectrum x.wav --bands octave --weighting a")["level_dbfs"].max() == pytest.approx(-16.19, abs=0.03)
    assert first_row("stats x.wav --weighting a")["rms_dbfs"] == pytest.approx(-16.19, abs=0.03)


@pytest.mark.parametrize(
    ("command", "size", "shape"),
    [
        ("spectrum --rate 100", 1e-200, -1),
        ("stats --rate 100", 1e-200, -1),
        ("spectrogram --rate 100", 1e-200, -1),
        ("spectrogram --rate 100 --unit V", 1e-50, -1),
        ("filter --rate 100 --lowpass 20", 1e-50, -1),
        ("filter --lowpass 0.2", 1e-50, (160, 100)),
        ("rfft2d", 1e-50, (160, 100)),
    ],
)
def test_values_too_small_for_the_result_are_refused(command, size, shape):
    samples = sine(1000, size).reshape(shape)
    np.save("x.npy", samples)
    refused(f"{command} x.npy -o y.csv", 3, "x.npy", "scale the data up")
    samples.flat[-1] = 1
    for usable in (samples, 0 * samples):
        np.save("x.npy", usable)
        run(f"{command} x.npy -o y.csv")


@pytest.mark.parametrize(
    "arguments,code,mention",
    [
        ("spectrum --bands 100,50", 2, "rising"),
        ("spectrum --bands third --peaks 1", 2, "--peaks"),
        ("spectrum --bands 9k,10k", 3, "8000"),
        ("spectrum --envelope 1k", 2, "two"),
        ("spectrum --envelope 7k,9k", 3, "--envelope"),
        ("spectrum --window kaiser:1000", 2, "beta"),
        ("spectrum --gain 0", 2, "gain"),
        ("spectrum --calibrate x.wav", 2, "FILE=DB"),
        ("spectrum --calibrate x.wav=94 --unit V", 2, "--unit"),
        ("spectrum --center-frequency 1M", 3, "--iq"),
        ("spectrum --detrend plane", 3, "linear"),
        ("spectrogram --like tensorflow", 2, "--mel"),
        ("spectrogram --mel 8 --max-frequency 9k", 3, "--max-frequency"),
        ("spectrogram --mel 8 --like tensorflow --frame 20000", 3, "--frame"),
        ("distortion --min-frequency 9k", 3, "--min-frequency"),
    ],
)
def test_refusals(arguments, code, mention):
    save("x.wav", sine(440))
    refused(f"{arguments} x.wav", code, mention)


@pytest.mark.parametrize(
    "command", ["spectrum --bands third", "spectrum --envelope 1k,3k", "stats", "spectrogram --mel 8"]
)
def test_memory_does_not_grow_with_the_stream(command):
    short, long = (
        peak_megabytes(f"{command} - --raw s16le:8k:1 > /dev/null", f"head -c {size} /dev/zero |")
        for size in ("4M", "24M")
    )
    assert long < short + 4


def test_a_calibration_says_what_it_found():
    save("x.wav", sine(440))
    save("tone.wav", sine(251.2, 0.1))
    assert "note: tone.wav: has a tone of 251.2 Hz at -20 dBFS" in messages("stats x.wav --calibrate tone.wav=94")


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "command",
    [
        "spectrum --bands third --calibrate x.wav=94",
        "spectrum --envelope 1k,1.1k --frame 300000 -o out.png",
        "stats",
        "distortion",
        "spectrogram --channel all -o out.npy -o out.png",
        "spectrogram --mel 80 --hop 32 -o out.npy",
        "spectrogram --peaks 3",
        "response",
        "response --drift --impulse ir.wav",
        "filter --highpass 2 -o out.npy",
        "delay --by 20s --tail -o out.npy",
        "lag --drift",
        "align -o out.wav",
    ],
)
def test_the_first_stated_need_is_enough(rng, command):
    sound = sine(1000, seconds=40) + 0.05 * rng.standard_normal(40 * RATE)
    save("x.wav", np.c_[sound, np.roll(sound, 9)], "PCM_16")
    stated = re.search(r"([\d.]+) MiB", messages(f"{command} x.wav --max-memory 2M", code=3)).group(1)
    run(f"{command} x.wav --max-memory {int(float(stated)) + 1}M")
