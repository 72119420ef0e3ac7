"""Results that are written as they are made equal those that are gathered, in memory that does not grow."""

import io
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
import tifffile
from program import array, assert_close, assert_equal, delayed, messages, peak_megabytes, run, table


def write_table(rows):
    values = np.arange(rows) * [[7], [3]] % 13
    Path("x.csv").write_text("time,a,b\n" + "".join(f"{row / 1000},{a},{b}\n" for row, (a, b) in enumerate(values.T)))
    return values


def test_a_table_goes_to_every_format():
    want = delayed(write_table(30000), 5).astype(float)
    run("delay x.csv --by 5 -o y.csv -o y.npy -o y.raw -o y.wav -o y.tif -o y.svg")
    assert_equal(np.loadtxt("y.csv", delimiter=",", skiprows=1)[:, 1:].T, want)
    assert_equal(np.fromfile("y.raw").reshape(2, -1), want)
    for got in np.load("y.npy"), sf.read("y.wav")[0].T, tifffile.imread("y.tif"), array("delay x.csv --by 5"):
        assert_equal(got, want)


def test_another_type_is_counted_over_all_blocks(rng):
    samples = rng.integers(-300, 300, 200000, "i2")
    sf.write("x.wav", samples, 8000)
    report = messages("delay x.wav --by 0 --as int8:2^15 -o y.npy -o y.raw -o y.csv -o y.tif")
    want = samples.clip(-128, 127)
    assert report.count("\n") == 1 and f"clipped {(want != samples).sum()} values" in report
    for got in np.load("y.npy"), np.fromfile("y.raw", "i1"), tifffile.imread("y.tif").ravel():
        assert_equal(got, want)
    assert_equal(np.loadtxt("y.csv", delimiter=",", skiprows=1), np.c_[np.arange(200000) / 8000, want])


def test_rows_in_another_type_keep_their_times(rng):
    sf.write("x.wav", rng.normal(0, 0.1, 40000), 8000)
    exact, stored = table("spectrogram x.wav --frame 64"), table("spectrogram x.wav --frame 64 --as int16:4")
    assert_equal(stored["time_s"], exact["time_s"])
    assert_equal(stored["frequency_hz"], exact["frequency_hz"])
    assert np.abs(stored["level_dbfs"] - 4 * exact["level_dbfs"]).max() <= 0.5001


def test_a_stack_in_npy_keeps_its_axes(rng):
    stack = rng.integers(0, 999, (2, 3, 8, 12), "u2")
    np.save("x.npy", stack)
    Path("double.csv").write_text("2\n")
    run("filter x.npy --kernel double.csv -o y.npy -o y.raw -o y.tif -o y.csv")
    assert_close(np.load("y.npy"), 2.0 * stack)
    assert_close(tifffile.imread("y.tif"), 2.0 * stack.reshape(6, 8, 12))
    assert_equal(np.fromfile("y.raw", "u2").reshape(stack.shape), 2 * stack)
    assert_equal(np.loadtxt("y.csv", delimiter=",", skiprows=1)[:, -1], 2 * stack.ravel())


def test_the_channels_of_a_stack_come_first_in_an_array(rng):
    stack = rng.integers(0, 99, (5, 8, 12, 3), "u1")
    tifffile.imwrite("x.tif", stack, photometric="rgb")
    Path("double.csv").write_text("2\n")
    run("filter x.tif --kernel double.csv -o y.npy")
    assert_close(np.load("y.npy"), 2.0 * stack.transpose(3, 0, 1, 2))
    assert_equal(array("filter x.tif --kernel double.csv"), np.load("y.npy"))


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "job",
    [
        "filter x.csv --lowpass 100 -o y.csv -o y.wav",
        "delay x.csv --by 3 -o y.npy",
        "spectrogram x.wav --mel 8 --as float32",
        "filter x.npy --lowpass 0.1 --as uint16 -o y.npy",
        "spectrum x.npy --radial",
    ],
)
def test_memory_does_not_grow(job):
    peaks = []
    for times in 1, 5:
        if "x.csv" in job:
            write_table(200000 * times)
        sf.write("x.wav", np.zeros(2000000 * times, "i2"), 8000)
        np.save("x.npy", np.zeros((40 * times, 256, 256), "u2"))
        peaks.append(peak_megabytes(f"{job} >/dev/null"))
    assert peaks[1] < 1.25 * peaks[0]


def interrupted(arguments, feed):
    """Ctrl-C, while the program waits for more than `feed`."""
    with subprocess.Popen(
        ["phasor", *arguments.split()], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(feed)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        return process.stdout.read(), process.wait(10)


def test_keep_partial_finishes_a_table_from_a_pipe():
    want = write_table(20000)
    output, code = interrupted("delay - --by 0 --keep-partial -f npy", Path("x.csv").read_bytes())
    assert code == 0
    assert_equal(np.load(io.BytesIO(output)), want)


def test_keep_partial_does_not_hold_up_an_image():
    tifffile.imwrite("x.tif", np.ones((64, 64), "u1"))
    os.mkfifo("unread")
    assert interrupted("filter x.tif --lowpass 0.1 --keep-partial -f npy -o unread", b"")[1] == -signal.SIGINT
