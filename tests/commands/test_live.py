"""spectrum and spectrogram while their input is still arriving."""

import os
import select
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from program import PHASOR, columns

RATE = 16000


def live(arguments, **streams):
    return subprocess.Popen(
        [PHASOR, *arguments.split(), "-", "--raw", f"s16le:{RATE}:1"], stdin=subprocess.PIPE, **streams
    )


def send_tone(process, hertz, seconds):
    samples = np.sin(2 * np.pi * hertz * np.arange(int(seconds * RATE)) / RATE)
    process.stdin.write((16000 * samples).astype("<i2").tobytes())
    process.stdin.flush()


def read_until(descriptor, is_enough):
    output = b""
    while not is_enough(output):
        assert select.select([descriptor], [], [], 30)[0], output
        output += os.read(descriptor, 1 << 16)
    return output


def test_rows_flow_while_the_pipe_is_open_and_an_interruption_keeps_them():
    with live("spectrogram --peaks 1 --keep-partial -o - -o kept.csv", stdout=subprocess.PIPE) as process:
        send_tone(process, 1000, 0.128)
        rows = read_until(process.stdout.fileno(), lambda output: output.count(b"\n") == 6)
        process.send_signal(signal.SIGINT)
        process.wait(30)
    assert columns(rows)["frequency_hz"] == pytest.approx([1000] * 5, abs=0.01)
    assert Path("kept.csv").read_bytes() == rows


@pytest.mark.parametrize("command", ["spectrum --frame 1024", "spectrogram"])
def test_a_terminal_follows_a_live_stream(command):
    screen, terminal = os.openpty()
    with live(command, stdout=terminal) as process:
        send_tone(process, 1000, 0.128)
        read_until(screen, lambda output: b"1000 Hz" in output)
        time.sleep(0.15)
        send_tone(process, 3000, 0.9)
        assert b"\x1b[J" in read_until(screen, lambda output: b"3000 Hz" in output and output.endswith(b"\x1b[J"))
        process.kill()
    os.close(screen)
    os.close(terminal)
