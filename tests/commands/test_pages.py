"""--page, and --page each as a batch."""

import os

import numpy as np
import pytest
import tifffile
from program import assert_equal, decoded, refused, run, shell, table


@pytest.fixture
def stack(rng):
    pages = rng.integers(0, 200, (12, 8, 10), "u1")
    tifffile.imwrite("x.tif", pages)
    return pages


def sums(got):
    return got["re"][(got["row"] == 0) & (got["col"] == 0)]


def test_one_page(stack):
    assert_equal(decoded("x.tif --page 11"), stack[11])
    refused("rfft2d x.tif --page 12", 3, "x.tif", "12 pages")


@pytest.mark.parametrize("source", ["x.tif", "- < <(cat x.tif)", "<(cat x.tif)", "x.npy"])
def test_each_page_is_a_job(stack, source):
    np.save("x.npy", stack)
    got = table(f"rfft2d --page each -j 3 {source}")
    assert list(got)[:2] == ["page", "row"]
    assert_equal(got["page"], np.repeat(np.arange(12), 8 * 6))
    np.testing.assert_allclose(sums(got), stack.sum((1, 2)), rtol=1e-6)


def test_several_stacks_name_their_file(stack):
    tifffile.imwrite("y.tif", stack[:2])
    got = table("magphase x.tif y.tif --summary --page each")
    assert list(got)[:2] == ["file", "page"] and got["file"] == ["x.tif"] * 12 + ["y.tif"] * 2


def test_a_file_for_each_page(stack):
    run("delay x.tif --by 0 --page each -o 'out/{stem}-{page}.npy'")
    assert sorted(os.listdir("out")) == [f"x-{page:02}.npy" for page in range(12)]
    assert_equal(np.load("out/x-07.npy"), stack[7])
    refused("delay x.tif --by 0 --page each -o '{stem}.npy'", 2, "{page}")
    refused("delay x.tif --by 0 -o '{page}.npy'", 2, "--page each")


def test_pairs_and_references(stack):
    changed = stack.copy()
    changed[5, 0, 0] += 1
    tifffile.imwrite("y.tif", changed)
    assert_equal(table("compare x.tif y.tif --page each", code=1)["mismatches"], np.arange(12) == 5)
    np.save("third.npy", stack[3])
    assert_equal(
        table("compare x.tif --reference third.npy --page each", code=1)["mismatches"] == 0, np.arange(12) == 3
    )


def test_a_bad_file_fails_alone(stack):
    report = shell(
        "echo 'not a picture' > bad; phasor magphase bad x.tif --summary --page each", code=3
    ).stderr.decode()
    assert "bad, page 0: " in report and "12 done, 0 skipped, 1 failed" in report
