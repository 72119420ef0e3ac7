"""Runs the built program, which PHASOR names."""

import csv
import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

PHASOR = Path(os.environ["PHASOR"]).resolve()
PROJECT = Path(__file__).resolve().parents[2]
FFMPEG = "ffmpeg -v error -y"
SANITIZED = os.environ.get("PHASOR_SANITIZE") == "ON"
os.environ["PATH"] = f"{PHASOR.parent}:{os.environ['PATH']}"


def shell(script, code=0, stdin=b""):
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], input=stdin, capture_output=True, timeout=120, check=False
    )
    assert done.returncode == code, f"{script}\n{done.stderr.decode(errors='replace')}"
    return done


def run(arguments, **options):
    return shell(f"phasor {arguments}", **options)


def messages(arguments, **options):
    return run(arguments, **options).stderr.decode()


def array(arguments):
    return np.load(io.BytesIO(run(f"{arguments} -f npy").stdout))


def decoded(arguments):
    """The samples as the program reads them."""
    return array(f"delay {arguments} --by 0")


def columns(output):
    header, *rows = csv.reader(io.StringIO(output.decode()))
    found = {}
    for index, name in enumerate(header):
        cells = [row[index] for row in rows]
        try:
            found[name] = np.array(cells, float)
        except ValueError:
            found[name] = cells
    return found


def table(arguments, **options):
    return columns(run(arguments, **options).stdout)


def first_row(arguments):
    return {name: values[0] for name, values in table(arguments).items()}


def refused(arguments, code, *mentions):
    """One line that mentions these, and nothing written."""
    before = set(os.listdir())
    done = run(arguments, code=code)
    message = done.stderr.decode()
    assert message.count("\n") == 1 and all(mention in message for mention in mentions), message
    assert done.stdout == b"" and set(os.listdir()) == before


def skip_if_sanitized():
    if SANITIZED:
        pytest.skip("a sanitizer uses memory and descriptors of its own")


def peak_megabytes(arguments, feed=""):
    skip_if_sanitized()
    shell(f"{feed} /usr/bin/time -f %M -o peak.txt phasor {arguments}")
    return int(Path("peak.txt").read_text()) / 1024


def assert_equal(got, want):
    assert np.shape(got) == np.shape(want)
    np.testing.assert_array_equal(got, want)


def assert_close(got, want, relative_l2=1e-6):
    assert got.shape == want.shape
    assert np.linalg.norm((got - want).ravel()) <= relative_l2 * np.linalg.norm(want.ravel())


def delayed(signal, by):
    return np.concatenate([np.zeros_like(signal[..., :by]), signal], -1)[..., : signal.shape[-1]]
