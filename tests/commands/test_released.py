"""What a release printed and stored, every later one honours. scripts/pin-release recorded each folder."""

import re
import shutil

import pytest
from program import PROJECT, run, shell

RELEASES = sorted((PROJECT / "tests/released").iterdir())
RUNS = [
    pytest.param(release, command, output, int(code), id=f"{release.name}: {command}")
    for release in RELEASES
    for command, output, code in re.findall(
        r"^\$ (.*)\n((?:.*\n)*?)\[exit (\d+)\]$", (release / "transcript.txt").read_text(), re.M
    )
]


def cells(text):
    words = re.findall(r"-?\d+\.?\d*(?:e[-+]?\d+)?|.|\n", text)
    return [float(word) if word[-1].isdigit() else word for word in words]


@pytest.mark.parametrize("release,command,output,code", RUNS)
def test_command(release, command, output, code):
    shutil.copytree(release, ".", dirs_exist_ok=True)
    assert cells(shell(command, code=code).stdout.decode()) == pytest.approx(cells(output), rel=1e-3, abs=2e-3)


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_flags(release):
    for command, *flags in map(str.split, (release / "flags.txt").read_text().splitlines()):
        assert flags and set(flags) <= set(re.findall(r"--?[a-z0-9-]+", run(f"{command} --help-all").stdout.decode()))
