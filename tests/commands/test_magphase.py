"""magphase of complex values, and its histogram."""

import numpy as np
from program import refused, shell, table


def test_bins_are_piped_in_from_rfft2d():
    got = shell("phasor rfft2d - | phasor magphase -", stdin=b"0\n2\n0\n0\n").stdout
    assert got == b"row,col,magnitude,phase_deg,fy,fx\n0,0,2,0,0,0\n0,1,2,270,0,0.25\n0,2,2,180,0,0.5\n"


def test_magphase_of_i_and_q():
    got = table("magphase - --raw s16le:4:2", stdin=np.array([16384, 0, 0, -8192], "<i2").tobytes())
    assert {name: list(values) for name, values in got.items()} == {
        "time_s": [0, 0.25],
        "magnitude": [0.5, 0.25],
        "phase_deg": [0, 270],
    }
    whole = table("magphase - --raw s16le:4:2 --integer", stdin=np.array([3, 4, -32768, -32768], "<i2").tobytes())
    assert list(whole["magnitude"]) == [5, 32767] and list(whole["phase_u8"]) == [38, 160]
    refused("magphase - --raw s16le:4:1 <<< abc", 3, "rfft2d --rows")


def test_histogram():
    np.save("x.npy", [1, 2j, 3j, -4 - 4j])
    got = table("magphase x.npy --histogram 4 --norm l1")
    assert list(got["angle_deg"]) == [45, 135, 225, 315] and list(got["weight"]) == [1, 5, 8, 0]
