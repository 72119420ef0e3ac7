"""rfft2d and irfft2d, against NumPy."""

import json
from pathlib import Path

import numpy as np
import pytest
from program import (
    array,
    assert_close,
    assert_equal,
    decoded,
    run,
    shell,
    table,
)
from scipy.signal import get_window


def test_files_pipes_and_csv_give_the_same_bins(rng):
    x = rng.standard_normal((2, 6, 9)).astype("f4")
    np.save("x.npy", x)
    shell("phasor rfft2d x.npy -o a.npy -o a.csv; cat x.npy | phasor rfft2d - -f npy > b.npy")
    bins = np.load("a.npy")
    assert bins.dtype == np.complex64
    assert_close(bins, np.fft.rfft2(x.astype("f8")))
    assert Path("b.npy").read_bytes() == Path("a.npy").read_bytes()
    assert Path("a.csv").read_text().startswith("batch,row,col,fy,fx,re,im\n")
    assert_equal(decoded("a.csv").astype("c8"), bins)


def test_rfft2d_options(rng):
    x = rng.standard_normal((30, 45))
    np.save("x.npy", x)
    want = np.fft.rfft2(x)
    assert_close(array("rfft2d x.npy --fft-length fast --norm forward"), np.fft.rfft2(x, (30, 48), norm="forward"))
    assert_close(
        array("rfft2d x.npy --rows --window blackman --precision double"),
        np.fft.rfft(x * get_window("blackman", 45)),
        1e-14,
    )
    assert_close(array("rfft2d x.npy --part power"), abs(want) ** 2)
    assert_close(np.exp(1j * np.radians(array("rfft2d x.npy --part phase"))), want / abs(want), 1e-5)
    assert_close(np.array(json.loads(run("rfft2d x.npy --part imag --grid -f json").stdout)), want.imag)
    got = table("rfft2d x.npy --pixel-size 0.5um,0.25um --part db")
    assert list(got) == ["row", "col", "fy", "fx", "db"]
    assert_close(got["fy"][::23], np.fft.fftfreq(30, 0.5))
    assert_close(got["fx"][:23], np.fft.rfftfreq(45, 0.25))


@pytest.mark.parametrize("shape", [(8, 10), (7, 9), (1, 5), (3, 4, 7)])
@pytest.mark.parametrize("flags", ["", "--rows", "--norm ortho"])
def test_irfft2d_inverts(rng, shape, flags):
    x = rng.standard_normal(shape).astype("f4")
    np.save("x.npy", x)
    shell(
        f"phasor rfft2d x.npy {flags} -o bins.npy -o bins.csv; phasor magphase bins.npy --magnitude m.npy --phase p.npy"
    )
    shell("(head -1 bins.csv; tail -n +2 bins.csv | sort -r) > shuffled.csv")
    for source in ("bins.npy", "shuffled.csv", "--from-magnitude m.npy --from-phase p.npy"):
        assert_close(array(f"irfft2d {source} {flags}"), x, 2e-6)
