"""Several inputs in one figure, references, smoothing and limits."""

import os
import xml.etree.ElementTree as xml
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from program import assert_equal, messages, refused, run, table
from scipy import signal

RATE = 8000
TAPS = [0.5, 0.25]


@pytest.fixture(autouse=True)
def noise(in_empty_folder, rng):
    samples = rng.normal(0, 0.1, 8 * RATE)
    sf.write("a.wav", samples, RATE, "FLOAT")
    sf.write("b.wav", signal.lfilter(TAPS, 1, samples), RATE, "FLOAT")
    return samples


def gain_db(hertz):
    return 20 * np.log10(abs(signal.freqz(TAPS, 1, hertz, fs=RATE)[1]))


def texts_of(name):
    return [element.text for element in xml.parse(name).iter() if element.tag.endswith("text")]


@pytest.mark.parametrize(
    "command", ["spectrum", "spectrum --bands octave", "response --reference a.wav", "stats --every 1s"]
)
def test_one_figure_names_every_input(command):
    run(f"{command} a.wav b.wav -o both.svg")
    assert {"a.wav", "b.wav"} <= set(texts_of("both.svg"))


@pytest.mark.parametrize("count,entries", [(20, {"in/0.wav", "in/19.wav"}), (21, {"median", "lowest and highest"})])
def test_a_large_batch_shows_its_spread(noise, count, entries):
    os.mkdir("in")
    for index in range(count):
        sf.write(f"in/{index}.wav", noise[: 2 * 256].reshape(-1, 2) / (index + 1), RATE)
    run("spectrum in --frame 64 -o all.svg")
    assert entries <= set(texts_of("all.svg"))


def test_figures_that_cannot_be_joined(rng):
    np.save("x.npy", rng.random((16, 16)))
    assert "pattern" in messages("spectrum x.npy x.npy -o all.png", code=3) and not os.path.exists("all.png")
    for unit in "V", "g":
        Path(f"{unit}.csv").write_text(f"time,x ({unit})\n" + "".join(f"{row},{row % 3}\n" for row in range(32)))
    assert "earlier inputs gave RMS (V)" in messages("spectrum V.csv g.csv --unit auto -o all.png", code=3)
    run("spectrum x.npy x.npy --radial -o rings.svg")
    assert texts_of("rings.svg").count("x.npy") == 2


def test_levels_less_a_reference():
    bins = table("spectrum b.wav --reference a.wav --frame 32ms")
    np.testing.assert_allclose(bins["ch0_db"], gain_db(bins["frequency_hz"]), atol=0.1)
    bands = table("spectrum b.wav --reference a.wav --bands third --min-frequency 100 --max-frequency 1k")
    np.testing.assert_allclose(bands["level_db"], gain_db(bands["center_hz"]), atol=0.1)


def test_a_reference_at_another_rate(noise):
    sf.write("slow.wav", signal.resample(noise, len(noise) * 5 // 8), 5000, "FLOAT")
    lines = run("spectrum a.wav --reference slow.wav --frame 256").stdout.splitlines()
    hertz, level = np.genfromtxt(lines, delimiter=",", skip_header=1).T
    assert np.abs(level[(hertz > 100) & (hertz < 2400)]).max() < 0.1
    assert_equal(np.isnan(level), hertz > 2500)


def test_a_reference_shorter_than_a_frame(noise):
    sf.write("short.wav", noise[:1000], RATE)
    refused("spectrum a.wav --reference short.wav", 3, "its reference has bins of 8 Hz", "--frame")


def test_smoothing_keeps_weak_bins_beside_a_strong_tone(noise):
    sf.write("x.wav", np.sin(np.arange(len(noise)) * np.pi / 32) + 1e-9 * noise, RATE, "DOUBLE")
    rough, smooth = table("spectrum x.wav --frame 1024"), table("spectrum x.wav --frame 1024 --smooth 3")
    hertz, power = rough["frequency_hz"][1:], 10 ** (rough["ch0_dbfs"][1:] / 10)
    around = np.abs(np.log2(hertz / hertz[:, None])) <= 1 / 6
    np.testing.assert_allclose(smooth["ch0_dbfs"][1:], 10 * np.log10(around @ power / around.sum(1)), atol=1e-3)


def test_a_smoothed_response_keeps_an_echos_power(noise):
    sf.write("x.wav", np.c_[noise, noise + 0.5 * np.roll(noise, 200)], RATE, "FLOAT")
    got = table("response x.wav --smooth 1")
    high = got["frequency_hz"] > 1500
    assert got["gain_db"][high] == pytest.approx(10 * np.log10(1.25), abs=0.2)
    assert got["coherence"][high] == pytest.approx(1 / 1.25, abs=0.04) and np.abs(got["phase_deg"][high]).max() < 2


def test_hold_is_the_highest_frame(noise):
    _, _, frames = signal.spectrogram(noise, window="hann", nperseg=128, noverlap=64, detrend=False, scaling="spectrum")
    got = table("spectrum a.wav --frame 128 --hold max")["ch0_dbfs"]
    np.testing.assert_allclose(got, 10 * np.log10(2 * frames.max(1)), atol=1e-3)


@pytest.mark.parametrize("job", ["spectrum b.wav --reference a.wav --frame 64", "response a.wav b.wav --frame 64"])
def test_a_limit_is_straight_over_octaves(job):
    # The gain is -3.16 dB at 1 kHz, where the line from 250 Hz to 4 kHz is half way.
    Path("limit.csv").write_text("frequency_hz,low,high\n250,-3,\n300,,0\n1000,,0\n4000,-13,\n")
    assert "fails" not in messages(f"{job} --limit limit.csv -o pass.svg")
    Path("limit.csv").write_text("frequency_hz,high\n250,-1\n1000,-3.66\n1000,0\n2000,0\n")
    report = messages(f"{job} --limit limit.csv -o fail.svg", code=1)
    assert "at worst at 875 Hz" in report and "above -3.404" in report and "limit" in texts_of("fail.svg")


def test_a_batch_counts_the_inputs_that_do_not_pass():
    Path("limit.csv").write_text("frequency_hz,low\n100,-1\n2000,-1\n")
    report = messages("spectrum a.wav b.wav --reference a.wav --limit limit.csv", code=1)
    assert report.endswith("2 done, 0 skipped, 0 failed; 1 did not pass\n")


def test_a_limit_on_bands():
    Path("limit.csv").write_text("Frequency (Hz);Low (dB)\n100;-30,5\n2000;-30,5\n")
    assert "at 125.893 Hz" in messages("spectrum a.wav --bands octave --limit limit.csv", code=1)


@pytest.mark.parametrize(
    "text,mention",
    [
        ("", "empty"),
        ("frequency_hz,low\n", "row"),
        ("frequency_hz,low\n200,1\n100,1\n", "not sorted"),
        ("frequency_hz,low\n0,1\n100,1\n", "above 0"),
        ("Frequency (kHz),low\n100,1\n200,1\n", "no column frequency_hz"),
        ("frequency_hz,lo\n100,1\n200,1\n", "low or high"),
        ("frequency_hz,low,high\n100,1,0\n200,1,2\n", "low above its high"),
        ("frequency_hz,low\n5000,1\n6000,1\n", "reaches from 0 to 4000 Hz"),
    ],
)
def test_a_limit_that_cannot_judge(text, mention):
    Path("limit.csv").write_text(text)
    refused("spectrum a.wav --limit limit.csv -o x.png", 3, mention)
