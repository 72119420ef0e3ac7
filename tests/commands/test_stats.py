"""stats: clipping and bandwidth."""

import pytest
from program import first_row, shell, table
from scipy import signal
from synthetic import save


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
