import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from program import assert_equal, delayed, run, shell, skip_if_sanitized


@pytest.fixture
def take(rng):
    samples = rng.integers(-32768, 32768, 400000, "i2")
    sf.write("x.wav", samples, 8000)
    run("delay x.wav --by 3 --state state.npy -o earlier.wav")
    return samples


def contents():
    return {name: Path(name).read_bytes() for name in os.listdir()}


def recording(*flags):
    """A process that has taken in its input, and waits for more."""
    process = subprocess.Popen(
        ["phasor", "delay", "-", "--raw", "s16le:8000:1", "--by", "3", *flags], stdin=subprocess.PIPE, bufsize=0
    )
    process.stdin.write(b"\1\0" * 300000)
    time.sleep(0.3)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_everything_as_it_was(take, number):
    before = contents()
    with recording("-o", "earlier.wav", "-o", "new.flac", "--state", "state.npy") as process:
        process.send_signal(number)
        assert process.wait(10) == -number
    assert contents() == before


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_at_any_moment(take, number):
    command = [
        "phasor",
        "delay",
        "x.wav",
        "--by",
        "3",
        "--duration",
        "40s",
        "--state",
        "state.npy",
        "-o",
        "earlier.wav",
    ]
    before = contents()
    started = time.monotonic()
    subprocess.run(command, check=True)
    duration = time.monotonic() - started
    after = contents()
    for fraction in np.linspace(0, 1.1, 40):
        for name, content in before.items():
            Path(name).write_bytes(content)
        with subprocess.Popen(command) as process:
            time.sleep(fraction * duration)
            process.send_signal(number)
        now = contents()
        assert now in (before, after) or number == signal.SIGKILL
        assert all(now[name] in (before[name], after[name]) for name in before)
        assert now["state.npy"] == before["state.npy"] or now["earlier.wav"] == after["earlier.wav"]


def test_keep_partial(take):
    with recording("-o", "earlier.wav", "--keep-partial") as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 0
    assert_equal(sf.read("earlier.wav", dtype="int16")[0], delayed(np.ones(300000), 3))


@pytest.mark.parametrize("extension", ["wav", "flac", "aiff", "raw", "csv", "json", "npy", "tif"])
def test_no_room_to_write(take, extension):
    Path(f"out.{extension}").write_text("earlier")
    before = contents()
    flags = "x.wav --by 3 --duration 40s --state state.npy"
    assert (
        f"out.{extension}" in shell(f"ulimit -f 200; phasor delay {flags} -o out.{extension}", code=4).stderr.decode()
    )
    assert b"no space left" in run(f"delay {flags} -f {extension} > /dev/full", code=4).stderr
    assert contents() == before


def test_one_failed_output_keeps_the_others(take):
    before = contents()
    run("delay x.wav --by 9 -o earlier.wav -o none/out.npy", code=4)
    assert contents() == before


def test_a_closed_pipe_is_quiet_and_keeps_the_state(take):
    before = contents()
    for setting in ("", "trap '' PIPE;"):
        assert (
            shell(
                f"set +o pipefail; {setting} phasor delay x.wav --by 3 --duration 40s --state state.npy | head -c 9"
            ).stderr
            == b""
        )
    assert contents() == before


def test_links_modes_and_fifos(take):
    os.chmod("x.wav", 0o640)
    os.symlink("x.wav", "link.wav")
    shell(
        "phasor delay link.wav --by 9 -o link.wav; mkfifo pipe.wav; cat pipe.wav > copy.wav & phasor delay x.wav --by 0 -o pipe.wav; wait"
    )
    assert os.path.islink("link.wav") and os.stat("x.wav").st_mode & 0o777 == 0o640
    assert_equal(sf.read("copy.wav", dtype="int16")[0], delayed(take, 9))


@pytest.mark.parametrize("name", ["/dev/fd/3", "/proc/self/fd/3", "link", "/dev/stderr"])
def test_a_descriptor_is_written_where_it_stands(name):
    os.symlink("/dev/fd/3", "link")
    shell(f"{{ echo before >&3; echo 1,2 | phasor delay - --by 1 -qf csv -o {name} 2>&3; echo after >&3; }} 3> log")
    assert Path("log").read_text() == "before\n0,1\nafter\n"


def test_a_descriptor_that_was_not_passed_is_refused(take):
    before = contents()
    for number in (3, 4, 5):
        assert b"redirection" in run(f"delay x.wav --by 1 -f wav -o new.wav -o /dev/fd/{number}", code=4).stderr
    assert contents() == before


def test_too_many_open_files(take):
    skip_if_sanitized()
    outputs = " ".join(f"-o {number}.wav" for number in range(20))
    assert b"ulimit -n" in shell(f"ulimit -n 12; phasor delay x.wav --by 1 {outputs}", code=4).stderr


@pytest.mark.parametrize("state", ["state.npy", "new.npy"])
def test_one_run_at_a_time_holds_a_state(take, state):
    os.symlink(state, "link.npy")
    with recording("-o", "out.wav", "--state", state) as process:
        assert b"in use" in run("delay x.wav --by 3 --state link.npy -o second.wav", code=4).stderr
        run("delay x.wav --by 3 --state other.npy -o second.wav")
        process.kill()
    run("delay x.wav --by 3 --state link.npy -o second.wav")


@pytest.mark.parametrize("closed", ["2>&-", ">&- 2>&-"])
def test_no_file_takes_the_place_of_a_closed_stream(take, closed):
    noted = "delay - --by 1.01ms -o {}.csv < x.wav"
    assert run(noted.format("open")).stderr
    run(f"{noted.format('closed')} {closed}")
    assert Path("closed.csv").read_bytes() == Path("open.csv").read_bytes()
