"""spectrum, spectrogram, distortion and stats in real units, against SciPy and closed forms."""

import json

import numpy as np
import pytest
import soundfile
from PIL import Image
from program import array, assert_equal, messages, peak_megabytes, refused, run, shell, table
from scipy import signal

RATE = 16000


def sine(hertz, amplitude=0.5, seconds=1):
    return amplitude * np.sin(2 * np.pi * hertz * np.arange(int(seconds * RATE)) / RATE + 1)


def save(name, samples, subtype="DOUBLE", rate=RATE):
    soundfile.write(name, samples, rate, subtype)


def first_row(arguments):
    return {name: values[0] for name, values in table(arguments).items()}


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


@pytest.mark.parametrize("seconds", [1, 9])
def test_bands_hold_the_power_between_their_edges(rng, seconds):
    x = signal.lfilter([0.01], [1, -0.98], rng.standard_normal(seconds * RATE))
    save("x.wav", x)
    got = table("spectrum x.wav --bands third")
    length = 1 << 20
    energy = np.cumsum(4 * abs(np.fft.rfft(x, length)) ** 2 / length / len(x))
    below = [np.interp(got[edge], np.fft.rfftfreq(length, 1 / RATE), energy) for edge in ("low_hz", "high_hz")]
    np.testing.assert_allclose(got["level_dbfs"], 10 * np.log10(below[1] - below[0]), atol=0.2)


def test_a_short_clip_cannot_part_low_bands():
    save("x.wav", sine(1000, seconds=0.1))
    assert "spills" in messages("spectrum x.wav --bands third")
    assert messages("spectrum x.wav --bands third --min-frequency 200") == ""


def test_envelope_is_hilberts():
    x = (1 + sine(37, 0.4, 3) + sine(91, 0.1, 3)) * sine(3000, 0.2, 3)
    save("x.wav", x + sine(50, 0.6, 3), "FLOAT")
    want = signal.welch(abs(signal.hilbert(x)), RATE, nperseg=8192, scaling="spectrum")[1] * 2
    got = 10 ** (table("spectrum x.wav --envelope 2k,4k")["ch0_dbfs"] / 10)
    np.testing.assert_allclose(got, want, atol=1e-4 * want.max())
    assert messages("spectrum x.wav --envelope 2k,4k") == ""


def test_an_envelopes_own_ringing_is_no_sound_in_the_tail():
    carrier = sine(3000, 0.2, 2.2)
    save("x.wav", carrier)
    assert messages("spectrum x.wav --envelope 2k,4k") == ""
    carrier[-1500:-1000] *= 4
    save("x.wav", carrier)
    assert "no whole frame" in messages("spectrum x.wav --envelope 2k,4k")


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


def frames_of(x, frame, hop):
    return np.lib.stride_tricks.sliding_window_view(x, frame)[::hop] * signal.get_window("hann", frame)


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


def test_mel_like_tensorflow(rng):
    x = 0.1 * rng.standard_normal((5000, 2))
    save("x.wav", x)
    mels = np.linspace(*np.log1p(np.array([125, 3800]) / 700), 22)
    weights = mel_weights(mels, np.log1p(np.fft.rfftfreq(512, 1 / RATE) / 700))
    flags = "--mel 20 --like tensorflow --frame 400 --hop 160 --min-frequency 125 --max-frequency 3800"
    got = array(f"spectrogram x.wav {flags} --channel all")
    np.testing.assert_allclose(
        got[1], np.log(1e-6 + abs(np.fft.rfft(frames_of(x[:, 1], 400, 160), 512)) @ weights.T), atol=1e-4
    )
    assert "fewer --mel" in messages("spectrogram x.wav --mel 200 --frame 128")


def test_tracked_tones_of_each_channel():
    glide = 0.5 * signal.chirp(np.arange(RATE) / RATE, 2000, 1, 2100)
    save("x.wav", np.c_[glide + sine(500, 0.05), np.zeros(RATE)])
    got = table("spectrogram x.wav --peaks 2 --channel all --whole-frames --start 0.25s")
    assert list(got) == ["channel", "time_s", "frequency_hz", "level_dbfs"] and not got["channel"].any()
    np.testing.assert_allclose(got["frequency_hz"][::2], 2000 + 100 * got["time_s"][::2], atol=0.15)
    np.testing.assert_allclose(got["level_dbfs"][1::2], -26.02, atol=0.02)


def test_two_sided_spectra_are_scipys(rng):
    x = rng.standard_normal(4000) + 1j * rng.standard_normal(4000) + 3 * np.exp(-0.6j * np.arange(4000))
    np.save("x.npy", x)
    got = table("spectrum x.npy --rate 1M --center-frequency 2.4G --frame 125 --unit V --density")
    hertz, want = map(np.fft.fftshift, signal.welch(x, 1e6, nperseg=125, detrend=False, return_onesided=False))
    assert_equal(got["frequency_hz"], 2.4e9 + hertz.round())
    np.testing.assert_allclose(got["ch0_V2_per_hz"], want, rtol=1e-5)
    rows = abs(np.fft.fftshift(np.fft.fft(frames_of(x, 64, 16)), -1)) / 32
    np.testing.assert_allclose(
        array("spectrogram x.npy --rate 1M --frame 64 --whole-frames"), 20 * np.log10(rows), atol=1e-3
    )
    assert first_row("spectrum x.npy --rate 1M --peaks 1 --min-frequency 0")["frequency_hz"] > 0
    assert first_row("spectrum x.npy --rate 1M --peaks 1")["frequency_hz"] == pytest.approx(-0.6e6 / 2 / np.pi, abs=10)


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
