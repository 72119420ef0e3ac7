"""stats: clipping and bandwidth."""

import numpy as np
import pytest
from program import first_row, shell, table
from scipy import signal
from synthetic import save, sine


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "ULAW", "ALAW", "FLOAT"])
def test_clipping_is_at_the_ends_of_each_encoding(subtype):
    save("x.wav", [0, 1, 1, 0, 1, 1, 1, 0.9, 0.9, 0.9, -1, -1, -1, -1], subtype)
    assert first_row("stats x.wav")["clipped"] == 7


def test_cliffs_of_encoders_and_upsamplers(rng):
    save("full.wav", signal.lfilter([0.03], [1, -0.9], rng.standard_normal(88200)), "PCM_16", 44100)
    shell(
        "sox -R full.wav -r 8k phone.wav; sox -R phone.wav -r 44100 up.wav; sox -R full.wav dull.wav lowpass 2k lowpass 2k"
    )
    shell("ffmpeg -v error -i full.wav -cutoff 15000 lossy.mp3")
    assert table("stats full.wav dull.wav up.wav lossy.mp3")["bandwidth_hz"] == pytest.approx(
        [22050, 22050, 3800, 15000], abs=300
    )


def test_a_table_is_clipped_by_its_flat_tops_or_its_stated_range():
    volts = 2 + sine(37, 1.5)
    np.savetxt("clean.csv", volts)
    np.savetxt("railed.csv", np.minimum(volts, 3.3))
    assert first_row("stats clean.csv --rate 16k")["clipped"] == 0
    assert first_row("stats railed.csv --rate 16k")["clipped"] == pytest.approx(np.sum(volts >= 3.3), rel=0.05)
    assert first_row("stats clean.csv --rate 16k --full-scale 0,3.3")["clipped"] == np.sum(volts >= 3.3)


def test_a_sine_that_spans_the_full_scale_reads_0_dbfs():
    np.savetxt("x.csv", 2048 + sine(50, 2048))
    got = first_row("stats x.csv --rate 16k --full-scale 0,4096")
    assert (got["peak_dbfs"], got["rms_dbfs"], got["dc"]) == pytest.approx((0, 0, 0), abs=1e-3)
    assert first_row("stats x.csv --rate 16k --full-scale 0,4096 --unit counts")["dc"] == pytest.approx(2048)
