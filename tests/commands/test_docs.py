"""Runs the examples in the manual and in the help, in a copy of the samples."""

import re
import shutil

import pytest
from program import PHASOR, PROJECT, run, shell

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
COMMANDS = re.findall(r"^  ([a-z2]+)  ", run("--help").stdout.decode(), re.MULTILINE)
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


@pytest.fixture(autouse=True)
def samples(in_empty_folder):
    shutil.copytree(PROJECT / "samples", ".", dirs_exist_ok=True)
    shutil.copytree(PROJECT / "samples", "samples")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    """In a console block, "$ " starts a command and the rest is its output; numbers may differ by rounding."""
    text = page.read_text()
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for command, want in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            got = shell(f"set +o pipefail; {{ {command}; }} 2>&1").stdout.decode()
            assert NUMBER.sub("#", got) == NUMBER.sub("#", want), command
            assert [*map(float, NUMBER.findall(got))] == pytest.approx(
                [*map(float, NUMBER.findall(want))], rel=2e-3, abs=2e-3
            ), command
    for link in re.findall(r"\]\(([^)#:]+)[)#]", re.sub(r"```.*?```", "", text, flags=re.DOTALL)):
        assert (page.parent / link).exists(), link


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    text = run(f"{command} --help").stdout.decode()
    lines = text.splitlines()
    assert len(lines) <= 64 and all(len(line) <= 84 for line in lines)
    shell(text.split("Examples:\n")[1])
    documented = "".join(page.read_text() for page in PAGES)
    assert [
        flag
        for flag in re.findall(r"^  (?:-\w, )?(--[\w-]+)", run(f"{command} --help-all").stdout.decode(), re.MULTILINE)
        if f"`{flag}" not in documented
    ] == []


def test_library_examples():
    example = PHASOR.parent / "tests/example_"
    shell(f"{example}layouts")
    shell(f"{example}callback && {example}spectrogram chirps.wav ours.png && phasor spectrogram chirps.wav -o its.png")
    run("compare ours.png its.png --crop 0,60,1200,600")  # below the title
    assert shell(f"sox -n -r 8192 tone.wav synth 0.25 sine 1000 && {example}frames tone.wav").stdout == b"1000 Hz\n" * 2


def test_every_command_is_listed():
    assert len(COMMANDS) == 16
