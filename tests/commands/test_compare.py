"""compare."""

import numpy as np
from program import columns, refused, run


def test_compare(rng):
    x = rng.integers(-999, 999, (4, 5), "i2")
    np.save("x.npy", x * 0.5)
    x[2, 3] += 2
    x.tofile("dump.bin")
    got = columns(run("compare dump.bin x.npy --raw-array int16:4,5 --scale 0.5", code=1).stdout)
    assert (got["max_abs"], got["mismatches"], got["first_mismatch"]) == (1, 1, ["[2, 3]"])
    run("compare dump.bin x.npy --raw-array int16:4,5 --scale 0.5 --atol 1")
    refused("compare dump.bin x.npy --raw-array int16:5,4", 3, "5x4", "4x5")
