"""spectrogram: levels, mel features, tracked tones and the picture."""

import numpy as np
import pytest
from PIL import Image
from program import array, assert_close, assert_equal, messages, run, shell, table
from scipy import signal
from synthetic import RATE, frames_of, save, save_float, sine


@pytest.mark.unsanitized
@pytest.mark.parametrize("frame,hop", [(256, 64), (255, 300)])
def test_spectrogram_follows_its_formula(rng, frame, hop):
    x = 0.1 * rng.standard_normal(200000).astype("f4")
    save_float("x.wav", x)
    got = array(f"spectrogram x.wav --frame {frame} --hop {hop}")
    assert len(got) == min(1 - (frame - x.size) // hop, -(-x.size // hop))
    window = signal.get_window("hann", frame)
    rows = np.lib.stride_tricks.sliding_window_view(np.pad(x, (0, frame)), frame)[::hop][: len(got)]
    assert_close(10 ** (got[:, 1:-1] / 20), abs(np.fft.rfft(rows * window))[:, 1:-1] * 2 / window.sum(), 1e-5)
    assert table(f"spectrogram x.wav --frame {frame} --duration 999smp")["time_s"][0] == frame / 2 / RATE


def mel_weights(edges, places):
    return np.clip(
        np.minimum(
            *(
                (places - edges[side][:, None]) / (edges[1:-1] - edges[side])[:, None]
                for side in (np.s_[:-2], np.s_[2:])
            )
        ),
        0,
        None,
    )


@pytest.mark.parametrize("frame,hop", [(2048, 512), (401, 100)])
def test_mel_like_librosa(rng, frame, hop):
    x = np.r_[0.1 * rng.standard_normal(9000), np.zeros(3000)]
    save("x.wav", x, "FLOAT")
    mels = np.linspace(0, 15 + 27 * np.log(8) / np.log(6.4), 32)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    weights = mel_weights(edges, np.fft.rfftfreq(frame, 1 / RATE)) * 2 / (edges[2:] - edges[:-2])[:, None]
    power = abs(np.fft.rfft(frames_of(np.pad(x, frame // 2), frame, hop))) ** 2
    flags = "" if frame == 2048 else f"--frame {frame} --hop {hop}"
    got = array(f"spectrogram x.wav --mel 30 {flags}")
    np.testing.assert_allclose(got, 10 * np.log10(np.maximum(power @ weights.T, 1e-10)), atol=2e-3)
    rows = table(f"spectrogram x.wav --mel 30 {flags}")
    assert_equal(rows["level_db"].astype("f4"), got.ravel())
    np.testing.assert_allclose(rows["frequency_hz"][:30], edges[1:-1], rtol=1e-6)


@pytest.mark.parametrize("frame", [400, 401])
def test_mel_like_tensorflow(rng, frame):
    x = 0.1 * rng.standard_normal((5000, 2))
    save("x.wav", x)
    mels = np.linspace(*np.log1p(np.array([125, 3800]) / 700), 22)
    weights = mel_weights(mels, np.log1p(np.fft.rfftfreq(512, 1 / RATE) / 700))
    flags = f"--mel 20 --like tensorflow --frame {frame} --hop 160 --min-frequency 125 --max-frequency 3800"
    got = array(f"spectrogram x.wav {flags} --channel all")
    window = signal.get_window("hann", frame, fftbins=frame % 2 == 0)
    frames = np.lib.stride_tricks.sliding_window_view(x[:, 1], frame)[::160] * window
    np.testing.assert_allclose(got[1], np.log(1e-6 + abs(np.fft.rfft(frames, 512)) @ weights.T), atol=1e-4)
    assert "fewer --mel" in messages("spectrogram x.wav --mel 200 --frame 128")


def test_tracked_tones_of_each_channel():
    glide = 0.5 * signal.chirp(np.arange(RATE) / RATE, 2000, 1, 2100)
    save("x.wav", np.c_[glide + sine(500, 0.05), np.zeros(RATE)])
    got = table("spectrogram x.wav --peaks 2 --channel all --whole-frames --start 0.25s")
    assert list(got) == ["channel", "time_s", "frequency_hz", "level_dbfs"] and not got["channel"].any()
    np.testing.assert_allclose(got["frequency_hz"][::2], 2000 + 100 * got["time_s"][::2], atol=0.15)
    np.testing.assert_allclose(got["level_dbfs"][1::2], -26.02, atol=0.02)


def test_noise_draws_no_stripes(rng):
    save("x.wav", 0.1 * rng.standard_normal(400000), "FLOAT")
    run("spectrogram x.wav --size 700x500 --frame 1024 --hop 512 --colormap gray -o x.png")
    plot = np.array(Image.open("x.png").convert("L"), float)[100:400, 130:530]
    for axis in (0, 1):
        assert plot.mean(axis).std() < 2.5 * plot.std() / np.sqrt(plot.shape[axis])


def test_a_picture_is_the_same_from_a_pipe_and_beside_numbers(rng):
    save("x.wav", 0.1 * rng.standard_normal(300000), "PCM_16")
    flags = "--size 300x200 --frame 64"
    shell(f"phasor spectrogram - {flags} -o a.png < x.wav; cat x.wav | phasor spectrogram - {flags} -o b.png -o b.csv")
    shell(f"cat x.wav | phasor spectrogram - {flags} -o c.png --threads 3; cmp a.png b.png; cmp a.png c.png")
