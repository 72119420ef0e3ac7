import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from program import PROJECT, array, assert_close, assert_equal, messages, refused, run, shell, table

OPENCL = "--backend opencl"


def use_driver(monkeypatch, library):
    os.mkdir("drivers")
    Path("drivers/only.icd").write_text(library)
    monkeypatch.setenv("OCL_ICD_VENDORS", os.path.abspath("drivers"))


@pytest.fixture
def oclgrind(monkeypatch):
    """A simulated GPU: groups of many items, memory of its own, and a report of every race and stray access."""
    prefix = Path(shutil.which("oclgrind")).resolve().parents[1]
    use_driver(monkeypatch, str(next(prefix.glob("lib*/**/liboclgrind-rt-icd.so"))))
    monkeypatch.setenv("XDG_CACHE_HOME", os.path.abspath("cache"))
    os.mkdir("cache")

    def configure(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"OCLGRIND_{name.upper()}", str(value))

    configure(data_races=1, uniform_writes=1, check_api=1, max_errors=3, max_wgsize=16)
    return configure


def clean_array(arguments):
    """The result on a device that has nothing to complain of."""
    assert messages(f"{arguments} {OPENCL} -q -o result.npy") == ""
    return np.load("result.npy")


@pytest.mark.parametrize(
    ("shape", "precision", "device"),
    [
        ((16, 120), "single", {"max_wgsize": 256}),
        ((2, 21, 15), "single", {}),
        ((11, 26), "double", {}),
        ((36, 280), "single", {"local_mem_size": 1024}),
        ((2, 67), "single", {"local_mem_size": 1024}),
        ((19, 2), "single", {"local_mem_size": 1024}),
        ((9, 4, 12), "single", {"global_mem_size": 10240}),
        ((20, 24), "single", {"global_mem_size": 10240}),
    ],
    ids=["tiles", "odd", "primes", "long", "long prime row", "long prime column", "pieces", "strips"],
)
def test_transforms_have_no_race(rng, oclgrind, shape, precision, device):
    oclgrind(**device)
    x = rng.standard_normal(shape)
    np.save("x.npy", x)
    np.save("bins.npy", np.fft.rfft2(x).astype("c8" if precision == "single" else "c16"))
    error = 1e-6 if precision == "single" else 1e-14
    assert_close(clean_array(f"rfft2d x.npy --precision {precision}"), np.fft.rfft2(x), error)
    assert_close(clean_array(f"irfft2d bins.npy --width {shape[-1]} --precision {precision}"), x, error)


def test_a_missing_barrier_would_be_reported(oclgrind):
    oclgrind(build_options="-Dbarrier(flags)=")
    np.save("x.npy", np.ones((4, 64)))
    assert "data race" in shell(f"phasor rfft2d x.npy {OPENCL} -o out.npy || true").stderr.decode()


@pytest.mark.parametrize("flags", ["", "--gradient sobel7", "--gradient sobel5 --integer"])
def test_edges_have_no_race_and_need_no_64_bit_integers(rng, oclgrind, flags):
    oclgrind(global_mem_size=10240, build_options="-Dlong=missing -Dulong=missing")
    np.save("x.npy", rng.integers(0, 256, (2, 13, 19), "u1"))
    got, want = clean_array(f"magphase x.npy {flags}"), array(f"magphase x.npy {flags}")
    assert_equal(got, want) if "integer" in flags else assert_close(got, want)


CHAINS = {
    "part": "rfft2d x.npy --window hann --fft-length 16,20 --norm ortho --part magnitude",
    "gains": "filter x.npy --lowpass 0.3",
    "kernel": "filter x.npy --kernel psf.npy",
    "wiener": "filter x.npy --deconvolve psf.npy --wiener 0.01",
    "iterations": "filter x.npy --deconvolve psf.npy --iterations 3",
}


@pytest.fixture
def image_and_psf(rng):
    """The offset is large enough for the transform to take it out, and put it back."""
    np.save("x.npy", rng.random((14, 18)).astype("f4") + 10)
    np.save("psf.npy", rng.random((3, 5)))


@pytest.mark.parametrize("chain", ["part", "kernel", "iterations"])
def test_chains_have_no_race(oclgrind, image_and_psf, chain):
    assert_close(clean_array(CHAINS[chain]), array(CHAINS[chain]), 1e-5)


def commands_on_pocl(arguments):
    """What the driver was asked to do, in order: the name of a kernel, or of a copy."""
    settings = "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd POCL_TRACING=text POCL_TRACING_OPT=trace.txt"
    shell(f"{settings} phasor {arguments} {OPENCL} -o result.npy")
    done = re.findall(r"(\w+) \| complete \|(?:.*name=(\w+))?", Path("trace.txt").read_text())
    return [kernel or command for command, kernel in done]


TRANSFORM = ["transform_tiles"] * 2
GAINS = [*TRANSFORM, "apply_gains", *TRANSFORM]
ITERATION = [*GAINS, "measure_misfit", *GAINS, "correct_estimate"]


@pytest.mark.parametrize(
    ("chain", "kernels"),
    [
        ("part", ["apply_window", *TRANSFORM, "take_part"]),
        ("gains", GAINS),
        ("kernel", GAINS),
        ("wiener", GAINS),
        ("iterations", ITERATION * 3),
    ],
    ids=CHAINS,
)
def test_chains_stay_on_the_device(image_and_psf, chain, kernels):
    assert commands_on_pocl(CHAINS[chain])[-len(kernels) - 1 :] == [*kernels, "read_buffer"]
    assert_close(np.load("result.npy"), array(CHAINS[chain]), 1e-5)


def test_an_audio_filter_stays_on_the_device():
    command = f"filter {PROJECT}/samples/hum.wav --lowpass 1000"
    assert commands_on_pocl(command)[-4:] == ["transform_tiles", "apply_gains", "transform_tiles", "read_buffer"]
    assert_close(np.load("result.npy"), array(command), 1e-5)


def test_programs_are_cached_and_a_damaged_cache_is_ignored(rng, oclgrind):
    x = rng.standard_normal((8, 8))
    np.save("x.npy", x)
    run(f"rfft2d x.npy {OPENCL} --device 0")
    (cached,) = Path("cache/phasor").iterdir()
    written = cached.stat().st_mtime_ns
    assert_close(array(f"rfft2d x.npy {OPENCL}"), np.fft.rfft2(x))
    assert cached.stat().st_mtime_ns == written
    cached.write_bytes(cached.read_bytes()[:-100])
    assert_close(array(f"rfft2d x.npy {OPENCL}"), np.fft.rfft2(x))
    shutil.rmtree("cache/phasor")
    Path("cache/phasor").write_text("a file where the folder should be")
    assert_close(clean_array("rfft2d x.npy"), np.fft.rfft2(x))


def test_what_a_device_cannot_do_is_an_error(oclgrind):
    np.save("x.npy", np.ones((4, 1000)))
    refused(f"rfft2d x.npy {OPENCL} --device 99", 5, "no device")
    oclgrind(check_api=0, global_mem_size=10240)
    refused(f"rfft2d x.npy {OPENCL}", 5, "x.npy", "memory")
    oclgrind(build_options="-Dsqrt=no_such_function")
    assert "no_such_function" in messages(f"magphase x.npy {OPENCL}", code=5).splitlines()[-1]


def test_without_a_driver(monkeypatch):
    os.mkdir("none")
    monkeypatch.setenv("OCL_ICD_VENDORS", os.path.abspath("none"))
    np.save("x.npy", np.ones((4, 4)))
    refused(f"magphase x.npy {OPENCL}", 5, "pocl-opencl-icd")
    assert "opencl" not in table("info --backends")["backend"]


def test_the_library_is_loaded_only_when_asked_for():
    np.save("x.npy", np.ones((4, 4)))
    assert b"libOpenCL" not in shell("LD_DEBUG=files phasor rfft2d x.npy").stderr
    Path("libOpenCL.so.1").write_text("not a library")
    assert b"ocl-icd-libopencl1" in shell(f"LD_LIBRARY_PATH=$PWD phasor rfft2d x.npy {OPENCL}", code=5).stderr
