#!/usr/bin/env python3
"""Writes the sample tables, in the manner of an oscilloscope, a data logger and a circuit simulator."""

import math
import random
from datetime import datetime, timedelta, timezone
from pathlib import Path

FOLDER = Path(__file__).resolve().parent


def tone(hertz: float, amplitude: float, time: float) -> float:
    return amplitude * math.sin(2 * math.pi * hertz * time)


def scope() -> list[str]:
    """A supply's 25 kHz ripple and its 10 kHz clock. The step stands above the numbers."""
    lines = ["Model,DEMO-200", "Record Length,500", "Sample Interval,2.0e-06", "", "ripple,clock", "(mV),(V)"]
    for row in range(500):
        time = row * 2e-6
        lines.append(f"{tone(25e3, 40, time) + tone(50e3, 6, time):.2f},{tone(10e3, 1.5, time):.3f}")
    return lines


def logger(chance: random.Random) -> list[str]:
    """A pump that turns 12.5 times a second, logged near 100 Hz with jitter and two lost samples."""
    start = datetime(2024, 3, 1, 9, 30, tzinfo=timezone.utc)
    lines = ["timestamp,state,ax (g),az (g)"]
    for row in range(400):
        time = round(row / 100 + chance.uniform(0, 0.002), 4)
        stamp = (start + timedelta(seconds=time)).strftime("%Y-%m-%dT%H:%M:%S.%f")[:-2]
        if row not in (150, 151):
            lines.append(f"{stamp}Z,run,{tone(12.5, 0.2, time):.4f},{1 + tone(25, 0.05, time):.4f}")
    return lines


def simulator(chance: random.Random) -> list[str]:
    """A 1 kHz oscillator, at steps of the simulator's own choosing."""
    lines, time = ["time\tV(out)"], 0.0
    while time < 0.02:
        lines.append(f"{time:.6e}\t{tone(1000, 2, time):.4f}")
        time += chance.uniform(5e-6, 1e-4)
    return lines


def main() -> None:
    chance = random.Random(1)
    for name, lines in {"scope.csv": scope(), "logger.csv": logger(chance), "simulator.txt": simulator(chance)}.items():
        (FOLDER / name).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
