"""magphase --summary: orientation, coherence and sharpness."""

import numpy as np
import pytest
from program import assert_equal, refused, run, table
from scipy import ndimage
from synthetic import grating


@pytest.mark.unsanitized
@pytest.mark.parametrize("angle", [0, 33, 90, 161])
def test_orientation_runs_along_the_stripes(angle):
    np.save("x.npy", grating((150, 170), 0.08 * np.cos(np.radians(angle)), 0.08 * np.sin(np.radians(angle)), 9))
    got = table("magphase x.npy --summary")
    assert got["orientation_deg"][0] == pytest.approx(angle, abs=0.05) and got["coherence"][0] > 0.999


def test_orientation_map(scene):
    np.save("x.npy", ndimage.gaussian_filter1d(scene, 10, 0))
    got = table("magphase x.npy --summary --tile 80")
    assert list(got) == ["row", "col", "orientation_deg", "coherence", "sharpness"]
    assert_equal([got["row"], got["col"]], [[39.5, 39.5, 119.5, 119.5], [39.5, 129.5, 39.5, 129.5]])
    assert got["orientation_deg"] == pytest.approx([90] * 4, abs=5)
    assert b"tiles of 80 pixels" in run("magphase x.npy --summary --tile 80 -f svg").stdout
    refused("magphase x.npy --tile 80", 2, "--summary")
