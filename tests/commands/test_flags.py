"""The command line: its parser, its help, and flags that do nothing."""

import re

import numpy as np
import pytest
import soundfile as sf
import tifffile
from program import messages, refused, run


@pytest.fixture(autouse=True)
def inputs(in_empty_folder, rng):
    sf.write("x.wav", rng.normal(0, 0.1, (4000, 2)), 8000)
    tifffile.imwrite("x.tif", rng.integers(0, 255, (32, 32), "u1"))
    np.save("bins.npy", np.ones((4, 3), "c8"))


@pytest.mark.parametrize(
    "arguments,flag",
    [
        ("spectrum x.wav", "--pixel-size 2um"),
        ("spectrum x.wav", "--decimal comma"),
        ("spectrum x.wav", "--max-frequency 1k"),
        ("spectrum x.wav -o x.svg", "--colormap gray"),
        ("spectrum x.wav -o x.svg", "--as int16"),
        ("spectrum x.wav -o x.npy", "--with-filename"),
        ("spectrum x.tif -o x.svg", "--log-frequency"),
        ("rfft2d x.tif -o x.png", "--size 300x200"),
        ("rfft2d x.tif -o x.npy", "--figure"),
        ("rfft2d x.tif", "--range 40"),
        ("rfft2d x.tif", "--skip-existing"),
        ("irfft2d bins.npy", "--radians"),
        ("magphase x.tif --summary", "--gradient scharr"),
        ("magphase bins.npy", "--gradient scharr"),
        ("filter x.tif --lowpass 0.2", "--keep-partial"),
        ("delay x.wav --by 1", "--backend kissfft"),
        ("response x.wav --frame 64 -o x.svg", "--colormap gray"),
        ("info x.wav", "--null"),
    ],
)
def test_a_flag_that_does_nothing_is_pointed_out(arguments, flag):
    plain, given = run(arguments), run(f"{arguments} {flag}")
    assert given.stdout == plain.stdout and b"does nothing" not in plain.stderr
    assert f"warning: {flag.split()[0]} does nothing".encode() in given.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "spectrum x.wav --peaks 1 --max-frequency 1k",
        "spectrum x.tif -o x.png --colormap gray --size 300x200 --range 40",
        "spectrum x.wav x.tif --pixel-size 2um -o '{name}.csv'",
        "spectrogram x.wav -o x.png --colormap gray --size 300x200 --log-frequency --keep-partial",
        "rfft2d x.tif -o x.png --figure --size 300x200",
        "magphase x.tif --summary --magnitude m.npy --gradient scharr",
        "delay x.tif --by 1 --as uint8:0.5 -o x.png",
    ],
)
def test_a_flag_that_does_something_passes_in_silence(arguments):
    assert "does nothing" not in messages(arguments)


def test_the_short_help_leaves_out_what_a_command_ignores():
    for command, flag in ("distortion", b"--colormap"), ("stats", b"--crop"), ("delay", b"--backend"):
        assert flag not in run(f"{command} --help").stdout and flag in run(f"{command} --help-all").stdout
    assert not re.search(rb"  : ", run("spectrum --help").stdout)
    assert run("help lag").stdout == run("lag --tile -h").stdout == run("--help lag").stdout


@pytest.mark.parametrize(
    "arguments,mentions",
    [
        ("magphase x.tif --tile 16", ["--tile", "--summary"]),
        ("spectrum x.wav --bands third --density", ["--bands", "--density", "drop"]),
        ("spectrum x.wav --frame 64 --frame 128", ["--frame", "twice"]),
        ("spectrum x.wav --frame", ["--frame", "needs a value"]),
        ("--frame 64 spectrum x.wav", ["no command '--frame'"]),
    ],
)
def test_flags_that_do_not_fit(arguments, mentions):
    refused(arguments, 2, *mentions)


def test_a_file_may_have_a_commands_name():
    sf.write("stats", np.zeros(8), 8000, format="wav")
    assert b"\nstats,audio" in run("info stats").stdout


def test_advice_about_an_image_offers_nothing_for_sound():
    assert "wav" not in messages("filter x.tif --lowpass 0.1 -o out.xyz", code=2)
    assert "wav" in messages("filter x.wav --lowpass 100 -o out.xyz", code=2).split(";")[1]
    assert "Hz" not in messages("filter x.tif --lowpass low", code=2)
