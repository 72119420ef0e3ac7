"""The accuracy simulation: seeded scenes, clean and flawed, whose true answer is known.

Run it as `scripts/bench accuracy [DRAWS] [WORD...]`. The words choose scenes by their measurement or flaw, and then
each scene gets a row of its own. Every other file in this folder gives a list called SCENES.
"""

import contextlib
import csv
import importlib
import os
import shlex
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

USUAL_DRAWS = 50
EXIT_BAD_INPUT = 3


class Outcome(NamedTuple):
    is_right: bool
    warned: bool


@dataclass(frozen=True)
class Scene:
    """`trial` draws one case in the current folder, and measures it. A clean scene has no flaw."""

    measurement: str
    flaw: str | None
    trial: Callable[[Generator], Outcome]

    @property
    def name(self) -> str:
        return f"{self.measurement}: {self.flaw or getattr(self.trial, '__name__', 'clean').replace('_', ' ')}"


class Answer(NamedTuple):
    """The rows that a command printed, and its warnings or its refusal."""

    rows: list[dict[str, str]]
    warning: str

    def value(self, column: str, row: int = 0) -> float:
        """NaN if there is no such row, or the cell is empty."""
        return float(self.rows[row][column] or "nan") if row < len(self.rows) else np.nan

    def is_near(self, column: str, truth: float, within: float, row: int = 0) -> bool:
        return bool(abs(self.value(column, row) - truth) <= within)

    def outcome(self, is_right: bool) -> Outcome:
        return Outcome(bool(is_right), bool(self.warning))


def ask(arguments: str) -> Answer:
    """Runs the program that PHASOR names."""
    done = subprocess.run([os.environ["PHASOR"], *shlex.split(arguments)], capture_output=True, text=True, check=False)
    if done.returncode == EXIT_BAD_INPUT:
        return Answer([], done.stderr)
    if done.returncode != 0:
        raise RuntimeError(f"phasor {arguments} ended with {done.returncode}: {done.stderr}")
    warnings = [line for line in done.stderr.splitlines() if "warning:" in line]
    return Answer(list(csv.DictReader(done.stdout.splitlines())), "\n".join(warnings))


def all_scenes() -> list[Scene]:
    modules = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if path.stem != "scenes")
    return [scene for module in modules for scene in getattr(importlib.import_module(module), "SCENES", [])]


def draw(scene: Scene, number: int) -> Outcome:
    """A draw depends only on its number and on the scene's name, so that one can be repeated alone."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return scene.trial(np.random.default_rng([zlib.crc32(scene.name.encode()), number]))


def share(flags: Iterable[bool]) -> str:
    counted = list(flags)
    return f"{np.mean(counted):.1%} of {len(counted)}" if counted else ""


def print_rates(name: str, trials: list[tuple[Scene, Outcome]]) -> None:
    silent = share(not outcome.is_right and not outcome.warned for _, outcome in trials)
    false_alarms = share(outcome.warned for scene, outcome in trials if scene.flaw is None)
    right = share(outcome.is_right for _, outcome in trials)
    print(f"| {name} | {silent} | {false_alarms} | {right} |", flush=True)


def main(arguments: list[str]) -> None:
    """FIRST_DRAW moves on to other draws."""
    first = int(os.environ.get("FIRST_DRAW", "0"))
    numbers = range(first, first + next((int(word) for word in arguments if word.isdigit()), USUAL_DRAWS))
    words = [word for word in arguments if not word.isdigit()]
    groups: dict[str, list[Scene]] = {}
    for scene in all_scenes():
        if not words or any(word in scene.name for word in words):
            groups.setdefault(scene.measurement, []).append(scene)
    print("| Measurement | Wrong without a warning | Warned on clean scenes | Right |\n|---|---|---|---|")
    for measurement, scenes in groups.items():
        trials = [(scene, draw(scene, number)) for scene in scenes for number in numbers]
        for scene in scenes if words else []:
            print_rates(scene.name, [trial for trial in trials if trial[0] is scene])
        print_rates(measurement, trials)


if __name__ == "__main__":
    main(sys.argv[1:])
