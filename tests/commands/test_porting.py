"""Golden vectors out, and logs in."""

from pathlib import Path

import numpy as np
import pytest
from program import array, assert_close, assert_equal, decoded, messages, refused, run, shell, table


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
        read_back = decoded(f"'{name}.h'")
        assert (read_back.dtype, read_back.shape, read_back.tobytes()) == (values.dtype, values.shape, values.tobytes())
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


@pytest.mark.parametrize(
    "line",
    [
        "[   12.00000{k}] {re} {im}", "[2026-01-06 07:10:0{k}.123] {re}, {im}", "07:10:0{k}.123 -> {re} {im}",
        "07:10:0{k} {re} {im}", "0{k}> {re} {im}", "out[{k}] = [{re} {im}]", "[{k}] ({re}, {im})", " [{re} {im}]",
        "bin {k}: re={re} im={im}", "07:10:0{k} k={k}, I: {re}, Q: {im}", "re[{k}]={re} im[{k}]={im}",
        "[00:00:0{k}.000,000] <inf> main: {re} {im}",
    ],
)  # fmt: skip
def test_stamps_and_names_in_a_log(rng, line):
    values = rng.integers(-999, 999, (4, 2))
    Path("log").write_text("".join(line.format(k=k, re=re, im=im) + "\n" for k, (re, im) in enumerate(values)))
    assert_equal(decoded("log --text-array int16:-1,2"), values)
    assert messages("info log --text-array int16:-1,2 -q") == ""


def test_lines_that_are_not_data_are_named():
    Path("log").write_text("mode:DIO, clock div:2\nI (31) fft: 1 2 3\nI (32) fft: 4 5 6\ncycles: 99\n")
    assert "--match 'fft'" in messages("info log --text-array int16:-1 -q")
    refused("info log --text-array int16:6", 3, "line 1", "--match 'fft'")
    assert_equal(decoded("log --text-array int16:6 --match fft"), np.arange(1, 7))
    refused("info log --text-array int16:6 --match dft", 3, "no line")
    Path("log").write_text("Sat Jan  6 10:00:00 2024\nlen:99999\nbin 0: re=1 im=2\nbin 1: re=3 im=4\n")
    refused("info log --text-array int16:-1", 3, "line 2", "--match")
    assert_equal(decoded("log --text-array int16:-1 --match re="), [1, 2, 3, 4])
    Path("log").write_text("1 2 3\n4 5 6x\n")
    assert "line 2" in messages("info log --text-array int16:-1 -q")
    Path("log").write_text("boot\n1 2 3\nbusy\n4 5 6\n7 8 9 9\n1 2 3\n")
    refused("info log --text-array int16:12", 3, "line 5 has 4")


def test_pairs_of_integers_are_complex(rng):
    np.save("x.npy", rng.integers(-99, 99, (8, 16)))
    run("rfft2d x.npy --as cint16 -o bins.npy")
    bins = np.load("bins.npy") @ [1, 1j]
    run("magphase bins.npy --magnitude m.npy")
    assert_close(np.load("m.npy"), abs(bins))
