"""Comparisons, and the faults that they name."""

import numpy as np
import pytest
from PIL import Image
from program import assert_close, columns, messages, refused, run, table


def explanation(arguments):
    return set(columns(run(f"compare {arguments} --explain", code=1).stdout)["explanation"][0].split("+"))


def test_compare(rng):
    x = rng.integers(-999, 999, (4, 5), "i2")
    np.save("x.npy", x * 0.5)
    x[2, 3] += 2
    x.tofile("dump.bin")
    got = columns(run("compare dump.bin x.npy --raw-array int16:4,5 --scale 0.5", code=1).stdout)
    assert (got["max_abs"], got["mismatches"], got["first_mismatch"]) == (1, 1, ["[2, 3]"])
    run("compare dump.bin x.npy --raw-array int16:4,5 --scale 0.5 --atol 1")
    refused("compare dump.bin x.npy --raw-array int16:5,4", 3, "5x4", "4x5")


FAULTS = {
    "scale": lambda x: x * 3,
    "conjugate+swapped-parts": lambda x: x * 1j,
    "conjugate+scale+transposed": lambda x: x.T.conj() / 64,
    "transposed": lambda x: np.r_[x.real.ravel(), x.imag.ravel()].view("c16").reshape(x.shape),
    "shift": lambda x: np.fft.fftshift(x),
    "conjugate+shift": lambda x: np.c_[np.zeros((len(x), 1)), x[:, :-1].conj()],
    "byte-order": lambda x: x.byteswap(),
    "offset": lambda x: x + 3 - 2j,
    "offset+scale": lambda x: x / 4 + 100,
    "saturation": lambda x: x.real.clip(-9000, 9000) + 1j * x.imag.clip(-9000, 9000),
    "unknown": lambda x: x + (np.arange(x.size) == 77).reshape(x.shape),
}


@pytest.mark.parametrize("name", FAULTS)
def test_explanations(rng, name):
    golden = np.round(np.fft.rfft2(rng.uniform(-500, 500, (80, 12))))
    np.save("b.npy", golden)
    np.save("a.npy", FAULTS[name](golden))
    assert explanation("a.npy b.npy --atol 1e-6") == set(name.split("+"))


def test_explanations_of_integers(rng):
    exact = rng.integers(-50000, 50000, 300)
    np.save("b.npy", exact.clip(-32768, 32767).astype("i2"))
    np.save("exact.npy", exact.astype("f8"))
    exact.astype("<i2").tofile("wrapped.bin")
    exact.astype(">i2").tofile("both.bin")
    assert explanation("wrapped.bin b.npy --raw-array int16:300") == {"wrap"}
    assert explanation("wrapped.bin exact.npy --raw-array int16:300") == {"wrap"}
    assert explanation("both.bin b.npy --raw-array int16:300") == {"wrap", "byte-order"}
    np.save("late.npy", np.r_[np.zeros(70), exact[:-70]])
    assert "70 elements late" in messages("compare late.npy exact.npy --explain", code=1)
    assert table("compare b.npy b.npy --explain")["explanation"] == [""]


@pytest.mark.parametrize("axes", [[0], [1], [0, 1]])
def test_bit_reversed_order(rng, axes):
    got = golden = rng.standard_normal((8, 8))
    for axis in axes:
        got = got.take([0, 4, 2, 6, 1, 5, 3, 7], axis)
    np.save("a.npy", 2 * got)
    np.save("b.npy", golden)
    assert explanation("a.npy b.npy") == {"bit-reversed", "scale"}


@pytest.mark.parametrize("sign,turn,want", [(-1, 0, "scale"), (1, 128, "offset"), (-1, 64, "offset+scale")])
def test_explanations_of_angles(rng, sign, turn, want):
    golden = rng.integers(0, 256, 200)
    np.save("a.npy", ((sign * golden + turn) % 256).astype("u1"))
    np.save("b.npy", golden.astype("u1"))
    assert explanation("a.npy b.npy --period 256") == set(want.split("+"))


def test_a_fault_that_fits_as_well_is_named():
    np.save("a.npy", np.arange(3, 67))
    np.save("b.npy", np.arange(64))
    assert "offset by 3; shift fits as well" in messages("compare a.npy b.npy --explain", code=1)


@pytest.mark.parametrize(
    "spoilt,change,words",
    [
        (np.s_[:, 8], lambda x: 0, "16 of 144 values differ, only at index 8 of axis 1, by up to"),
        (np.s_[:], lambda x: x[::-1].copy(), "the same values in another order"),
        (np.s_[1::2], np.negative, "indices 1 to 15 in steps of 2 of axis 0"),
        (np.s_[:], lambda x: x - x % 2, "all over, by up to 1, and A is lower at each"),
        (np.pad(np.zeros((14, 7), bool), 1, constant_values=True), lambda x: x // 2, "only on the border"),
    ],
)
def test_an_unknown_fault_is_located(rng, spoilt, change, words):
    values = rng.integers(10, 999, (16, 9))
    np.save("b.npy", values)
    values[spoilt] = change(values[spoilt])
    np.save("a.npy", values)
    assert words in messages("compare a.npy b.npy --explain", code=1)


def test_l2_counts_only_the_elements_to_blame(rng):
    x = rng.standard_normal(1000)
    np.save("b.npy", x)
    np.save("a.npy", x + 1e-9)
    assert table("compare a.npy b.npy --l2 1e-6")["mismatches"] == 0
    np.save("a.npy", x + 1e-9 + (np.arange(1000) == 40))
    got = columns(run("compare a.npy b.npy --l2 1e-6", code=1).stdout)
    assert (got["mismatches"], got["first_mismatch"]) == (1, ["[40]"])


def test_fitted_scale_and_difference(rng):
    x = rng.standard_normal((20, 30))
    np.save("b.npy", x)
    np.save("a.npy", x / -48)
    assert "-48" in messages("compare a.npy b.npy --scale auto --l2 1e-12")
    run("compare a.npy b.npy --scale 2^3 --diff d.npy --diff d.png", code=1)
    assert_close(np.load("d.npy"), x / -6 - x, 1e-12)
    assert np.std(np.array(Image.open("d.png"))) > 10
    refused("compare a.npy b.npy -o d.npy", 2, "--diff")
