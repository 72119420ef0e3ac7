import numpy as np
import pytest
import soundfile as sf
import tifffile
from PIL import Image
from program import array, assert_close, decoded, messages, refused, run, table
from scipy import ndimage, signal

RATE = 16000
TIME = np.arange(5 * RATE) / RATE
WINDOWS = {
    "none": "boxcar",
    "hann": "hann",
    "hamming": "hamming",
    "blackman": "blackman",
    "blackman-harris": "blackmanharris",
    "flattop": "flattop",
}


def tone(hertz, dbfs, phase=1.0):
    return 10 ** (dbfs / 20) * np.sin(2 * np.pi * hertz * TIME + phase)


def save(name, samples):
    sf.write(name, samples, RATE, "FLOAT")


def grating(shape, fy, fx, amplitude):
    y, x = np.indices(shape)
    return amplitude * np.cos(2 * np.pi * (fy * y + fx * x) + 0.7)


def texture(rng, shape, blur):
    field = ndimage.gaussian_filter(rng.standard_normal(shape), blur, mode="wrap")
    return 128 + 25 * field / field.std()


def shifted(x, by):
    return np.fft.ifftn(ndimage.fourier_shift(np.fft.fftn(x), by)).real


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("frame,length", [(1024, 300000), (501, 9000), (8192, 777)])
def test_levels_follow_welch(rng, window, frame, length):
    x = 0.1 * rng.standard_normal((length, 2)) + 0.01
    save("x.wav", x)
    for flag, scaling, column in (("", "spectrum", "ch1_dbfs"), ("--density", "density", "ch1_dbfs_per_hz")):
        got = table(f"spectrum x.wav --window {window} --frame {frame} {flag}")
        hertz, power = signal.welch(x[:, 1], RATE, WINDOWS[window], min(frame, length), detrend=False, scaling=scaling)
        assert_close(got["frequency_hz"], hertz)
        np.testing.assert_allclose(got[column], 10 * np.log10(2 * power), atol=0.002)


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("offset", [0, 0.13, 0.5, 0.8])
def test_a_tone_is_one_peak(window, offset):
    hertz = (1500 + offset) * RATE / 8192
    save("x.wav", tone(hertz, -6))
    got = table(f"spectrum x.wav --peaks 5 --window {window}")
    assert got["frequency_hz"][0] == pytest.approx(hertz, abs=0.02 * RATE / 8192)
    assert got["level_dbfs"][0] == pytest.approx(-6, abs=0.05)
    assert (got["level_dbfs"][1:] < -130).all()


def test_peaks_within_limits():
    save("x.wav", tone(100, -3) + tone(1000.7, -70) + tone(1015, -50) + tone(5000, -10))
    got = table("spectrum x.wav --peaks 2 --min-frequency 0.5k --max-frequency 2kHz")
    np.testing.assert_allclose(got["frequency_hz"], [1015, 1000.7], atol=0.04)


@pytest.mark.parametrize("frame,hop", [(256, 64), (255, 300)])
def test_spectrogram_follows_its_formula(rng, frame, hop):
    x = 0.1 * rng.standard_normal(200000).astype("f4")
    save("x.wav", x)
    got = array(f"spectrogram x.wav --frame {frame} --hop {hop}")
    assert len(got) == min(1 - (frame - x.size) // hop, -(-x.size // hop))
    window = signal.get_window("hann", frame)
    rows = np.lib.stride_tricks.sliding_window_view(np.pad(x, (0, frame)), frame)[::hop][: len(got)]
    assert_close(10 ** (got[:, 1:-1] / 20), abs(np.fft.rfft(rows * window))[:, 1:-1] * 2 / window.sum(), 1e-5)
    assert table(f"spectrogram x.wav --frame {frame} --duration 999smp")["time_s"][0] == frame / 2 / RATE


def test_image_peaks(rng):
    x = texture(rng, (200, 310), 5) + grating((200, 310), 0.1234, -0.2, 6) + grating((200, 310), 0, 0.3111, 3)
    tifffile.imwrite(
        "x.tif",
        (x + rng.standard_normal(x.shape)).astype("f4"),
        imagej=True,
        resolution=(4, 4),
        metadata={"unit": "micron"},
    )
    got = table("spectrum x.tif --peaks 2 --pixel-size auto")
    np.testing.assert_allclose(
        [got["fy"] / 4 * 200, got["fx"] / 4 * 310], [[0.1234 * 200, 0], [-0.2 * 310, 0.3111 * 310]], atol=0.05
    )
    np.testing.assert_allclose(got["amplitude"], [6, 3], rtol=0.02)
    assert "0.25 um" in messages("spectrum x.tif --peaks 1")


@pytest.mark.parametrize("fy,fx", [(0.125, 0.25), (0, 0.5), (0.25, 0)])
def test_a_clean_grating_reads_its_amplitude(fy, fx):
    y, x = np.indices((64, 96))
    np.save("x.npy", 100 + 7 * np.cos(2 * np.pi * (fy * y + fx * x)))
    assert array("spectrum x.npy")[int(fy * 64), int(fx * 96)] == pytest.approx(7, rel=1e-5)
    got = table("spectrum x.npy --peaks 3")
    np.testing.assert_allclose([got["fy"], got["fx"], got["amplitude"]], [[fy], [fx], [7]], atol=1e-4)


def response(flags, frequencies):
    impulse = np.zeros(8 * RATE)
    impulse[4 * RATE] = 1
    save("x.wav", impulse)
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
    save("x.wav", sum(tone(50.2 * n, -20, n) for n in (1, 2, 3)) + tone(1000, -20))
    assert abs(array("filter x.wav --notch 50 --harmonics 3") - tone(1000, -20)).max() < 0.004


@pytest.mark.parametrize("length", [1, 100, 2047, 40000, 70001])
def test_filter_keeps_the_length(length):
    save("x.wav", np.full((length, 2), 0.25))
    np.testing.assert_allclose(array("filter x.wav --lowpass 1000"), np.full((2, length), 0.25), atol=1e-4)


@pytest.mark.parametrize("flags", ["--notch auto", "--notch 0.171,0.123 --notch 0,0.2"])
def test_gratings_go_at_the_borders_too(rng, flags):
    clean = texture(rng, (201, 260), 4) + np.linspace(-60, 60, 260) + rng.standard_normal((201, 260))
    np.save("x.npy", clean + grating(clean.shape, 0.171, 0.123, 20) + grating(clean.shape, 0, 0.2, 20))
    left = array(f"filter x.npy {flags}") - clean
    assert left.std() < 0.3 and abs(left).max() < 2.5


def test_straight_edges_are_no_interference(rng):
    x = rng.standard_normal((256, 256))
    x[60:170, 90:200] += 100
    np.save("x.npy", x)
    assert "no periodic pattern" in messages("filter x.npy --notch auto")


def test_image_cutoffs_and_types():
    x = 100 + grating((90, 400), 0, 0.1, 40)
    Image.fromarray(np.rint(x).astype("u1")).save("x.png")
    for flag in ("--lowpass 0.1", "--highpass 0.2 --pixel-size 0.5mm"):
        got = array(f"filter x.png {flag}")
        assert got.dtype == np.float32 and got.mean() == pytest.approx(100, abs=0.2)
        assert abs(got - (x + 100) / 2)[:, 40:-40].max() < 0.5
    assert decoded("- < <(phasor filter x.png --lowpass 0.1)").dtype == np.uint8


def test_mask(rng):
    clean = texture(rng, (128, 160), 6) + np.linspace(-80, 80, 160)
    np.save("x.npy", clean + grating(clean.shape, 20 / 128, 30 / 160, 20))
    mask = np.full(clean.shape, 255, "u1")
    mask[64 + 19 : 64 + 22, 80 + 29 : 80 + 32] = 0
    Image.fromarray(mask).save("notch.png")
    assert abs(array("filter x.npy --mask notch.png") - clean).max() < 1
    y, x = np.indices(clean.shape)
    np.save("blur.npy", np.exp(-((y - 64) ** 2 + (x - 80) ** 2) / 400))
    assert abs(array("filter x.npy --mask blur.npy") - clean)[:, [0, -1]].mean() < 5


@pytest.mark.parametrize(
    "band,noise,tolerance",
    [((20, 7900), 0.3, 0.02), ((20, 800), 0, 0.02), ((300, 1500), 0.1, 0.1), ((2000, 4000), 0.1, 0.05)],
)
@pytest.mark.parametrize("polarity", [1, -1])
def test_audio_lag(rng, band, noise, tolerance, polarity):
    x = signal.sosfilt(signal.butter(8, band, "band", fs=RATE, output="sos"), rng.standard_normal(60001))
    x, lag = 0.1 * x / x.std(), rng.uniform(-3000, 3000)
    save("a.wav", x[5000:55000] + tone(50, -12)[:50000] + 0.1 * noise * rng.standard_normal(50000))
    save(
        "b.wav",
        polarity * shifted(x, lag)[5000:40000] + tone(50, -9)[:35000] + 0.1 * noise * rng.standard_normal(35000),
    )
    got = table("lag a.wav b.wav")
    assert (got["lag_samples"][0], got["polarity"][0]) == (pytest.approx(lag, abs=tolerance), polarity)


def test_doubtful_lags_warn(rng):
    x = 0.1 * rng.standard_normal(40000)
    save("a.wav", x)
    save("echo.wav", np.roll(x, 50) + np.roll(x, 900))
    save("other.wav", x[::-1])
    assert "doubtful" in messages("lag a.wav echo.wav") and "doubtful" in messages("lag a.wav other.wav")
    near = run("lag a.wav echo.wav --max-lag 10ms")
    assert near.stderr == b"" and table("lag a.wav echo.wav --max-lag 10ms")["lag_samples"][0] == pytest.approx(
        50, abs=0.05
    )


@pytest.mark.parametrize("blur,noise", [(0.7, 0), (1, 10), (3, 0), (3, 2), (6, 0), (6, 0.3)])
@pytest.mark.parametrize("by", [(5.3, -3.6), (0.4, 191.5), (-127.7, 128.2)])
def test_image_lag(rng, blur, noise, by):
    x = texture(rng, (701, 701), blur)
    for name, image in (("a.npy", x), ("b.npy", 0.7 * shifted(x, by) + 9)):
        np.save(name, image[200:456, 200:456] + noise * rng.standard_normal((256, 256)))
    got = table("lag a.npy b.npy")
    np.testing.assert_allclose([got["dy"][0], got["dx"][0]], by, atol=0.1)


def test_tiles_of_a_repeating_scene(rng):
    """A lattice matches over most of a tile at the wrong shifts; the rest settles it."""
    x = texture(rng, (300, 520), 2) + np.tile(texture(rng, (300, 40), 2), 13)
    np.save("a.npy", x[:, 220:])
    np.save("b.npy", x[:, :300])
    got = table("lag a.npy b.npy")
    np.testing.assert_allclose([got["dy"][0], got["dx"][0]], [0, 220], atol=0.1)


@pytest.mark.parametrize("blur", [1, 4])
def test_unrelated_images_warn(rng, blur):
    np.save("a.npy", texture(rng, (200, 200), blur))
    np.save("b.npy", texture(rng, (200, 200), blur))
    assert "doubtful" in messages("lag a.npy b.npy")


@pytest.mark.parametrize("angle", [0, 33, 90, 161])
def test_orientation_runs_along_the_stripes(angle):
    np.save("x.npy", grating((150, 170), 0.08 * np.cos(np.radians(angle)), 0.08 * np.sin(np.radians(angle)), 9))
    got = table("magphase x.npy --summary")
    assert got["orientation_deg"][0] == pytest.approx(angle, abs=0.05) and got["coherence"][0] > 0.999


@pytest.mark.parametrize(
    "name", ["silence.wav", "short.wav", "one.wav", "many.wav", "flat.png", "pixel.png", "line.png"]
)
def test_degenerate_inputs(rng, name):
    sounds = {
        "silence.wav": np.zeros((20000, 2)),
        "short.wav": rng.random((9, 2)),
        "one.wav": [[0.5, 0.2]],
        "many.wav": rng.random((3000, 64)),
    }
    if name in sounds:
        save(name, sounds[name])
        commands = [
            "spectrum",
            "spectrum --peaks 2",
            "spectrogram",
            "rfft2d --part db",
            "filter --notch 50",
            f"lag {name}",
        ]
    else:
        Image.new("L", {"flat.png": (40, 30), "pixel.png": (1, 1), "line.png": (1, 50)}[name], 77).save(name)
        commands = [
            "spectrum",
            "spectrum --peaks 2",
            "spectrum --radial",
            "rfft2d",
            "magphase",
            "magphase --summary",
            "filter --notch auto --highpass 0.1",
            f"lag {name}",
        ]
    for command in commands:
        assert np.isfinite(array(f"{command} {name}")).all(), command
        if not command.startswith("lag") and "summary" not in command:
            assert b"nan" not in b"".join(
                line for line in run(f"{command} {name} -f svg -o x.png").stdout.splitlines() if b"base64" not in line
            )
