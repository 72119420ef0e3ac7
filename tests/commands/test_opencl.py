import os
from pathlib import Path

import numpy as np
from program import array, assert_close, refused, run, shell, table


def test_programs_are_cached_and_a_damaged_cache_is_ignored(rng, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.path.abspath("cache"))
    x = rng.standard_normal((8, 8))
    np.save("x.npy", x)
    run("rfft2d x.npy --backend opencl --device 0")
    (cached,) = Path("cache/phasor").iterdir()
    written = cached.stat().st_mtime_ns
    assert_close(array("rfft2d x.npy --backend opencl"), np.fft.rfft2(x))
    assert cached.stat().st_mtime_ns == written
    cached.write_bytes(cached.read_bytes()[:-100])
    assert_close(array("rfft2d x.npy --backend opencl"), np.fft.rfft2(x))


def test_what_it_cannot_do_is_an_error():
    np.save("x.npy", np.ones((4, 4)))
    refused("rfft2d x.npy --backend opencl --device 99", 5, "no device")


def test_without_a_driver(monkeypatch):
    os.mkdir("none")
    monkeypatch.setenv("OCL_ICD_VENDORS", os.path.abspath("none"))
    np.save("x.npy", np.ones((4, 4)))
    refused("magphase x.npy --backend opencl", 5, "pocl-opencl-icd")
    assert "opencl" not in table("info --backends")["backend"]


def test_the_library_is_loaded_only_when_asked_for():
    np.save("x.npy", np.ones((4, 4)))
    assert b"libOpenCL" not in shell("LD_DEBUG=files phasor rfft2d x.npy").stderr
    Path("libOpenCL.so.1").write_text("not a library")
    assert b"ocl-icd-libopencl1" in shell("LD_LIBRARY_PATH=$PWD phasor rfft2d x.npy --backend opencl", code=5).stderr
