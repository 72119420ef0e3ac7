"""Bad and degenerate input, across the commands."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from program import array, refused, run
from synthetic import save_float


@pytest.mark.parametrize(
    "arguments,code,mention",
    [
        ("rfft2d missing", 4, "missing: cannot open"),
        ("rfft2d empty", 3, "empty: is empty"),
        ("rfft2d words", 3, "no rows of numbers"),
        ("rfft2d nan", 3, "NaN at [1, 1]"),
        ("rfft2d cut", 3, "cut off"),
        ("rfft2d good --fft-length 0,4", 2, "--fft-length"),
        ("rfft2d good --widow hann", 2, "did you mean --window"),
        ("rfft2d good --norm orto", 2, "did you mean ortho"),
        ("rfft2d good --threads -1", 2, "--threads"),
        ("rfft2d good -o --rows", 2, "needs a value"),
        ("rfft2d good -o x.xyz", 2, "x.xyz"),
        ("rfft2d good -o none/x.npy", 4, "none/x.npy"),
        ("rfft2d good --start 3", 2, "needs a unit"),
        ("delay good", 2, "--by"),
        ("delay good --by nan", 2, "--by"),
        ("delay good --by 1ms", 3, "--rate"),
        ("delay good --by -1 --state s.npy", 2, "--state"),
        ("rfft2d good --backend simd --device none", 5, "no device"),
        ("rfft2d good --device none", 5, "no device"),
        ("spectogram good", 2, "did you mean spectrogram"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(arguments, code, mention):
    files = {"empty": b"", "words": b"words\n", "nan": b"1,2\n3,nan\n", "good": b"1,2\n", "cut": b"\x89PNG\r\n"}
    for name, content in files.items():
        Path(name).write_bytes(content)
    command, rest = arguments.split(" ", 1)
    refused(f"{command} -o result.npy {rest}", code, mention)


@pytest.mark.unsanitized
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
        save_float(name, sounds[name])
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
