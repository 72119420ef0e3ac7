"""Golden vectors out, logs in, and comparisons that name the fault."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from program import array, assert_close, assert_equal, columns, decoded, messages, refused, run, shell, table


def explanation(arguments):
    return set(columns(run(f"compare {arguments} --explain", code=1).stdout)["explanation"][0].split("+"))


def test_headers_compile_and_hold_the_exact_bytes():
    arrays = {
        "2 fft": ("array_2_fft", np.array([[1 + 0.1j, -3e-40j]], "c8")),
        "int": ("int_values", np.array([-(2**63), 2**63 - 1])),
        "wide": ("wide", np.array([2**64 - 1], "u8")),
        "odd-ones": ("odd_ones", np.array([np.inf, -0.0, 5e-324, 1e22, 1 / 3])),
    }
    for name, (_, values) in arrays.items():
        np.save("x.npy", values)
        run(f"delay x.npy --by 0 -o '{name}.h'")
        run(f"compare '{name}.h' x.npy --text-array {values.dtype}:-1")
    includes = "".join(f'#include "{name}.h"\n' * 2 for name in arrays)
    writes = "".join(f"fwrite({name}, sizeof {name}, 1, stdout);" for name, _ in arrays.values())
    Path("main.c").write_text(
        f"#include <stdio.h>\n{includes}int main(void) {{ {writes} return ARRAY_2_FFT_DIM1 - 2; }}\n"
    )
    for compiler in ("cc -std=c99", "c++ -x c++"):
        printed = shell(f"{compiler} -pedantic -Wall -Wextra -Werror main.c -o main && ./main").stdout
        assert printed == b"".join(values.tobytes() for _, values in arrays.values())


def test_fixed_point_rounds_halves_away_and_counts_what_clips():
    np.save("x.npy", [0.5, -0.5, 2.5, -2.5, 127.4, 127.5, -128.5])
    assert list(array("delay x.npy --by 0 --as int8")) == [1, -1, 3, -3, 127, 127, -128]
    assert "clipped 2 values" in messages("delay x.npy --by 0 --as int8 -q")
    np.save("x.npy", [[4, 8, 0, -4]])
    assert_equal(array("rfft2d x.npy --as cint16:2^-2"), [[[2, 0], [1, -3], [0, 0]]])
    got = table("rfft2d x.npy --as cint16:2^-2")
    assert (list(got["fx"]), list(got["im"])) == ([0, 0.25, 0.5], [0, -3, 0])
    refused("rfft2d x.npy --as int16", 3, "cint16")


@pytest.mark.parametrize(
    "flags,text,want",
    [
        ("int16:-1", "boot 1.2 ok\r\n[12:00:01] y[0] = -5, +7\r\ny: 9\r\ndone\r\n", [-5, 7, 9]),
        ("int16:2,-1 --hex", "0000: FFFF 8000\n0004: 7fff 0010\n", [[-1, -32768], [32767, 16]]),
        ("int8:3", "#define N 3\nint8_t a[N] = { /* 1,\n2 */ 0x80, // 5\n 0xffffffff, -0x10 };\n", [-128, -1, -16]),
        ("float32:-1", "0x3fc00000 0x1.8p1f 2.5f -1e2", [1.5, 3, 2.5, -100]),
        ("cint16:-1", "\x1b[0;32mI (31) fft: 1 -2\x1b[0m\n", [1 - 2j]),
    ],
)
def test_text_arrays(flags, text, want):
    Path("log").write_text(text)
    assert_equal(decoded(f"log --text-array {flags}"), want)


def test_text_array_faults():
    Path("log").write_text("1 2\n3 4x\n5 300\n")
    assert "line 2" in messages("delay log --by 0 -q --text-array int16:-1")
    refused("delay log --by 0 --text-array int8:-1", 3, "line 3", "300")
    refused("delay log --by 0 --text-array int16:2,3", 3, "4 numbers", "6")
    refused("delay log --by 0 --hex", 2, "--text-array")


FAULTS = {
    "scale": lambda x: x * 3,
    "conjugate+swapped-parts": lambda x: x * 1j,
    "conjugate+scale+transposed": lambda x: x.T.conj() / 64,
    "transposed": lambda x: np.r_[x.real.ravel(), x.imag.ravel()].view("c16").reshape(x.shape),
    "shift": lambda x: np.fft.fftshift(x),
    "conjugate+shift": lambda x: np.c_[np.zeros((len(x), 1)), x[:, :-1].conj()],
    "byte-order": lambda x: x.byteswap(),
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
