import os
import pty
import re
import shutil
import subprocess
import termios
import xml.etree.ElementTree as xml

import numpy as np
import pytest
import soundfile as sf
from PIL import Image
from program import PROJECT, assert_equal, run

SAMPLES = PROJECT / "samples"
ESCAPE = re.compile(r"\x1b\[[0-9;]*[mK]")


def on_terminal(script, size=(30, 100), **settings):
    environment = {
        name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLORTERM", "LC_ALL", "LC_CTYPE")
    }
    screen, device = pty.openpty()
    termios.tcsetwinsize(device, size)
    output = b""
    with subprocess.Popen(
        ["bash", "-c", script],
        stdout=device,
        stderr=device,
        cwd=SAMPLES,
        env=environment | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | settings,
    ):
        os.close(device)
        try:
            while block := os.read(screen, 65536):
                output += block
        except OSError:  # the other end has closed
            os.close(screen)
    return output.decode().replace("\r\n", "\n")


@pytest.mark.parametrize(
    "command",
    [
        "spectrum hum.wav",
        "spectrogram chirps.wav",
        "rfft2d scene.png",
        "magphase scene.png",
        "spectrum halftone.png",
        "delay mics.wav --by 3 -q",
    ],
)
@pytest.mark.parametrize("size", [(24, 80), (50, 200)])
def test_the_view_fits_the_window(command, size):
    lines = ESCAPE.sub("", on_terminal(f"phasor {command}", size)).splitlines()
    assert 12 < len(lines) < size[0] and max(map(len, lines)) <= size[1]
    assert len(re.findall("[\u2580\u2801-\u28ff]", "".join(lines))) > 40


def test_colours_degrade():
    command = "phasor spectrogram chirps.wav; phasor spectrum hum.wav"
    assert "\x1b[48;2;" in on_terminal(command, COLORTERM="truecolor")
    indexed = on_terminal(command)
    assert "\x1b[48;5;" in indexed and "\x1b[48;2;" not in indexed
    assert "\x1b" not in on_terminal(command, COLORTERM="truecolor", NO_COLOR="1")
    plain = on_terminal(command, TERM="dumb", LANG="C")
    assert plain.isascii() and "\x1b" not in plain and "50.1 Hz at -20 dBFS" in plain


def test_lines_without_colours_have_letters():
    plot, legend = on_terminal("phasor lag drift.tif", NO_COLOR="1").split("Page")
    assert "a: dy  b: dx" in legend and sorted(re.findall("[ab]", plot)) == ["a", "b"]


def test_a_terminal_gets_answers_but_never_binary():
    assert on_terminal("phasor lag mics.wav").split()[:4] == ["lag_samples", "lag_ms", "polarity", "confidence"]
    assert "a terminal cannot show npy" in on_terminal("phasor rfft2d scene.png -f npy")
    assert on_terminal("phasor spectrum hum.wav", (5, 10)).startswith("hum.wav")


def test_progress_shows_after_a_second(tmp_path):
    slow = f"phasor rfft2d <(sleep 1.2; cat grid.csv) grid.csv -j 1 -o '{tmp_path}/{{stem}}.npy'"
    assert re.search(r"\[#+\.+\] 1/2 files, [\d.]+ a second, 0:0\d left", on_terminal(slow))
    assert on_terminal(f"{slow} -q") == ""


def test_a_click_and_a_thin_tone_stay_visible():
    x = 0.01 * np.sin(2 * np.pi * 0.1 * np.arange(3000000))
    x[1234567] = 1
    sf.write("x.wav", x, 48000, "FLOAT")
    run("spectrogram x.wav --size 100x60 --colormap gray --range 40 -o x.png")
    picture = np.array(Image.open("x.png").convert("L"))
    assert picture.shape == (60, 100)
    assert picture[:30].mean(0).argmax() == 41 and picture[:30, 41].min() > 100
    assert picture[:, :30].mean(1).argmax() in (47, 48) and picture[:, :30].max(0).min() > 200


@pytest.mark.parametrize("shape", [(30, 41), (31, 40)])
def test_the_spectrum_picture_is_the_shifted_plane(rng, shape):
    x = rng.standard_normal(shape) + 1e4
    np.save("x.npy", x)
    run("rfft2d x.npy -o x.png")
    picture, levels = np.array(Image.open("x.png")), np.log(abs(np.fft.fftshift(np.fft.fft2(x))))
    shown = (picture > 0) & (picture < 255)
    assert shown.mean() > 0.8 and np.corrcoef(picture[shown], levels[shown])[0, 1] > 0.999
    assert picture[shown].max() > 100  # the huge bin at the centre leaves the rest visible


def test_svg_has_its_labels_as_text():
    shutil.copy(SAMPLES / "hum.wav", "a<b>&\x01.wav")
    run("spectrum a*.wav --max-frequency 300 -o x.svg")
    texts = [element.text for element in xml.parse("x.svg").iter("{http://www.w3.org/2000/svg}text")]
    assert {"a<b>&\\x01.wav", "Frequency (Hz)", "Level (dBFS)", "50.1 Hz", "100", "\u221240"} <= set(texts)


@pytest.mark.parametrize(
    "command",
    [
        "rfft2d scene.png --figure",
        "magphase scene.png --figure",
        "spectrum mics.wav",
        "spectrogram hum.wav --log-frequency",
    ],
)
@pytest.mark.parametrize("size", [(1, 1), (210, 130), (1001, 333)])
def test_figures_have_any_size(command, size):
    name, sample, *flags = command.split()
    run(f"{name} {SAMPLES / sample} {' '.join(flags)} --size {size[0]}x{size[1]} -o x.png")
    assert_equal(Image.open("x.png").size, size)
