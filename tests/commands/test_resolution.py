"""Ring correlations and slanted edges, against the Gaussians that made them."""

import numpy as np
import pytest
from program import messages, refused, table
from scipy import ndimage, special

Y, X = np.mgrid[-60:60, -80:80]


def edge(degrees, blur=1.0):
    return 40 + 160 * special.ndtr((X * np.cos(np.radians(degrees)) + Y * np.sin(np.radians(degrees))) / blur)


@pytest.mark.parametrize("degrees,blur", [(5, 0.4), (83, 1), (172, 3), (200, 1), (30, 0.7)])
def test_the_mtf_of_a_gaussian(degrees, blur):
    np.save("x.npy", edge(degrees, blur))
    curve, summary = table("resolution x.npy"), table("resolution x.npy --summary --pixel-size 2um")
    assert curve["frequency"][-1] == pytest.approx(1) and messages("resolution x.npy") == ""
    np.testing.assert_allclose(curve["mtf"], np.exp(-2 * (np.pi * blur * curve["frequency"]) ** 2), atol=0.01)
    for name, level in ("mtf50", 2), ("mtf10", 10):
        assert summary[name] == pytest.approx(np.sqrt(np.log(level) / 2) / (np.pi * blur * 2), rel=0.01)
    assert summary["angle_deg"] == pytest.approx(degrees % 180, abs=0.02)


@pytest.mark.parametrize(
    "image",
    [0 * X, X, 1.0 * (np.hypot(X, Y) < 40), 1.0 * (abs(X + Y / 9) < 9), np.sin(X / 5), 1.0 * ((X > 0) & (Y > 0))],
    ids=["flat", "ramp", "disc", "bar", "grating", "corner"],
)
def test_what_is_no_edge(rng, image):
    np.save("x.npy", image + rng.normal(0, 0.01, X.shape))
    refused("resolution x.npy", 3, "no single straight edge", "--crop")


@pytest.mark.parametrize(
    "degrees,white,mention", [(0.5, 255, "pixel grid"), (45, 255, "diagonal"), (5, 170, "clipped")]
)
def test_edges_that_mislead(rng, degrees, white, mention):
    np.save("x.npy", np.minimum(edge(degrees) + rng.normal(size=X.shape), white))
    assert mention in messages("resolution x.npy")


@pytest.fixture
def specimen(rng):
    scene = ndimage.gaussian_filter(rng.normal(0, 8, (300, 256)), 1.5, mode="wrap", truncate=8)
    np.save("a.npy", scene + rng.normal(size=scene.shape))
    return scene + rng.normal(size=scene.shape)


def test_the_ring_correlation_of_a_gaussian(specimen):
    np.save("b.npy", specimen)
    got = table("resolution a.npy b.npy")
    power = 64 * np.exp(-((3 * np.pi * got["frequency"]) ** 2))
    assert got["frequency"][-1] == 0.5 and np.abs(got["frc"] - power / (power + 1)).mean() < 0.04
    period = table("resolution a.npy b.npy --summary --pixel-size 10nm")["resolution"]
    assert period == pytest.approx(30 * np.pi / np.sqrt(np.log(6 * 64)), rel=0.05)


def test_pairs_that_mislead(rng, specimen):
    for image, mention in (np.roll(specimen, 2, 0), "phasor align"), (rng.normal(size=specimen.shape), "in common"):
        np.save("b.npy", image)
        assert mention in messages("resolution a.npy b.npy")
    assert "share their noise" in messages("resolution a.npy a.npy")
    np.save("b.npy", specimen[1:])
    refused("resolution a.npy b.npy", 3, "one size")
