"""distortion of a tone."""

import json

import numpy as np
import pytest
from program import (
    first_row,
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
