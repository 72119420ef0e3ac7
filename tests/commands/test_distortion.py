"""distortion of a tone."""

import json
import re

import numpy as np
import pytest
from program import (
    first_row,
    messages,
    run,
)
from synthetic import (
    RATE,
    save,
    sine,
)


def test_distortion_of_a_tone_and_of_silence(rng):
    x = sine(997) + sine(3 * 997, 0.5e-3) + 0.5e-4 / 2**0.5 * rng.standard_normal(RATE)
    save("x.wav", np.c_[x, 0 * x])
    done = run("distortion x.wav -f json")
    tone, silence = json.loads(done.stdout)
    assert [tone[name] for name in ("thd_db", "snr_db", "sfdr_db")] == pytest.approx([-60, 80, 60], abs=0.2)
    assert silence["thd_db"] is None and b"channel 1" in done.stderr
    assert first_row("distortion x.wav --channel 0 --harmonics 2")["snr_db"] == pytest.approx(59.96, abs=0.02)
    svg = run("distortion x.wav -f svg").stdout.decode()
    assert "997 Hz" in svg and "H3, worst spur" in svg


def hiss(rng, seconds):
    return 1e-5 * rng.standard_normal(int(seconds * RATE))


def remedy_of(arguments, pattern):
    return re.search(pattern, messages(arguments)).group()


@pytest.mark.parametrize("flaw", ["click", "late start", "step", "dropout"])
def test_the_steady_part_that_a_warning_gives_is_steady(rng, flaw):
    x, time = sine(997, seconds=6), np.arange(6 * RATE) / RATE
    flawed = {
        "click": x + 0.3 * (time == 0.125),
        "late start": x * np.clip(10 * (time - 1), 0, 1),
        "step": np.where(time < 4, x, sine(1234, seconds=6)),
        "dropout": np.where(time < 2, x, np.roll(x, -5))[:-5],
    }[flaw]
    save("x.wav", flawed + hiss(rng, 6)[: flawed.size])
    part = remedy_of("distortion x.wav", r"--start \S+ --duration \S+")
    assert messages(f"distortion x.wav {part}") == ""
    assert first_row(f"distortion x.wav {part}")["sinad_db"] == pytest.approx(90.97, abs=0.2)


def test_hum_under_the_lobe_of_the_offset_counts(rng):
    save("x.wav", sine(997, seconds=0.08) + sine(50, 5e-4, 0.08) + hiss(rng, 0.08))
    got = first_row("distortion x.wav")
    assert (got["sinad_db"], got["sfdr_db"]) == pytest.approx((60, 60), abs=0.3)
    limit = remedy_of("distortion x.wav", r"--min-frequency \S+")
    assert first_row(f"distortion x.wav {limit}")["sinad_db"] == pytest.approx(91, abs=1)


def test_close_sidebands_are_reported_with_their_size(rng):
    save("x.wav", sine(997, seconds=8) * (1 + sine(1, 2e-3, 8)) + hiss(rng, 8))
    assert float(remedy_of("distortion x.wav", r"(?<=SINAD of )\S+")) == pytest.approx(57, abs=0.5)


def test_enob_is_counted_against_the_full_scale(rng):
    codes = np.round(2048 + sine(997.1, 1024))
    np.savetxt("codes.csv", codes, "%d")
    np.savetxt("small.csv", codes / 2048 - 1)
    save("codes.wav", codes.astype("i2"), "PCM_16")
    for arguments in (
        "codes.csv --rate 16k --full-scale 0,4096",
        "codes.csv --rate 16k --gain -0.001 --full-scale -4.096,0",
        "codes.wav --full-scale 0,4096",
        "codes.wav --full-scale 0.0625",
        "small.csv --rate 16k",
    ):
        got = first_row(f"distortion {arguments}")
        assert (got["enob"], got["level_dbfs"]) == pytest.approx((12, -6.02), abs=0.05), arguments
    volts = first_row("distortion codes.csv --rate 16k --gain 0.001 --unit V --full-scale 0,4.096")
    assert (volts["enob"], volts["rms_V"]) == pytest.approx((12, 1.024 / 2**0.5), rel=3e-3)
    assert "note" in messages("distortion small.csv --rate 16k")
    done = run("distortion codes.csv --rate 16k -f json")
    assert json.loads(done.stdout)[0]["enob"] is None and b"--full-scale" in done.stderr


def test_the_figure_is_of_a_driven_channel(rng):
    save("x.wav", np.c_[sine(997, 1e-4) + hiss(rng, 1), sine(997) + hiss(rng, 1)])
    assert "ch1: THD" in run("distortion x.wav -f svg").stdout.decode()
