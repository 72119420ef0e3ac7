import json
import os
from pathlib import Path

import numpy as np
import pytest
from program import PROJECT, assert_close, columns, messages, refused, run, shell, table


@pytest.fixture
def arrays(rng):
    os.mkdir("in")
    made = {f"{index:02}": rng.standard_normal((6, 8)).astype("f4") for index in range(12)}
    for stem, values in made.items():
        np.save(f"in/{stem}.npy", values)
    return made


def assert_all_transformed(arrays, folder):
    assert len(os.listdir(folder)) == len(arrays)
    for stem, values in arrays.items():
        assert_close(np.load(f"{folder}/{stem}.npy"), np.fft.rfft2(values))


def test_one_bad_file_does_not_stop_the_rest(arrays):
    Path("in/05-empty.npy").touch()
    report = messages("rfft2d in missing.npy -j 3 -o 'out/{dir}/{name}'", code=3)
    assert "05-empty.npy" in report and report.endswith("12 done, 0 skipped, 2 failed\n")
    assert_all_transformed(arrays, "out/in")
    os.remove("out/in/03.npy")
    assert (
        "1 done, 11 skipped"
        in shell(
            "find in -name '??.npy' -print0 | phasor rfft2d --files-from - -0 --skip-existing -o 'out/in/{stem}.npy'"
        ).stderr.decode()
    )


@pytest.mark.parametrize(
    "command",
    [
        "rfft2d",
        "delay --by 1 -f csv",
        "magphase",
        "magphase --summary",
        "spectrum --radial",
        "filter --lowpass 0.2 -f csv",
        "info",
        "lag --reference in/00.npy",
    ],
)
def test_merged_tables_keep_the_order_of_the_inputs(arrays, command):
    merged = run(f"{command} in -j 5").stdout
    assert merged == run(f"{command} in -j 1").stdout
    assert list(dict.fromkeys(columns(merged)["file"])) == [f"in/{stem}.npy" for stem in arrays]


def test_names_stay_text(arrays):
    names = ['a,"b".npy', "=1+1.npy", "[a,b]", "new\nline\x1b.npy", "-dash.npy"]
    for name in names:
        os.link("in/00.npy", name)
    quoted = " ".join(f"'{name}'" for name in names)
    want = [name if name[0] not in "=-" else f"./{name}" for name in names]
    assert table(f"info -- {quoted}")["file"] == want
    assert [row["file"] for row in json.loads(run(f"info -f json -- {quoted}").stdout)] == want
    assert "\x1b" not in messages("info $'gone\\e[2J'", code=4)
    assert table("rfft2d '[a,b]' --with-filename")["file"][0] == "[a,b]"


def test_clashes_are_refused_before_any_work(arrays):
    os.link("in/00.npy", "00.npy")
    refused("rfft2d in 00.npy -o 'out/{stem}.csv'", 2, "out/00.csv")
    refused("rfft2d in -o all.npy", 2, "{stem}")
    refused("rfft2d 00.npy -o a.npy -o ./a.npy", 2, "a.npy")
    refused("delay in --by 1 --state s.npy -o 'out/{name}'", 2, "--state")
    refused("rfft2d - - -o 'out/{stem}.npy'", 2, "standard input")


def test_compare_folders(arrays):
    run("delay in --by 0 -o 'same/{stem}.csv'")
    assert not table("compare same in")["mismatches"].any()
    run("delay in/04.npy --by 1 -o same/04.csv")
    assert np.flatnonzero(table("compare same in", code=1)["mismatches"]).tolist() == [4]
    os.remove("same/07.csv")
    assert "same/07.npy" in messages("compare same in", code=4)


def test_jobs_share_one_memory_budget(rng):
    os.mkdir("in")
    for index in range(6):
        np.save(f"in/{index}.npy", rng.standard_normal((1000, 1000)).astype("f4"))
    np.save("in/3.npy", np.zeros((3000, 3000), "f4"))
    done = run("spectrum in --peaks 1 -j 4 --max-memory 16M", code=3)
    assert columns(done.stdout)["file"] == [f"in/{index}.npy" for index in (0, 1, 2, 4, 5)]
    assert b"5 done, 0 skipped, 1 failed" in done.stderr


def test_gnu_parallel_recipe(arrays):
    shell(
        f"ls in/* > list; HOME=$PWD FILES_PER_JOB=5 {PROJECT}/scripts/batch-parallel list rfft2d -o 'out put/{{stem}}.npy'"
    )
    assert_all_transformed(arrays, "out put")


def test_slurm_recipe_covers_every_file(arrays):
    for task in range(1, 6):
        array_task = f"SLURM_ARRAY_TASK_ID={task} SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_COUNT=5"
        shell(f"ls in/* > list; {array_task} {PROJECT}/scripts/batch-slurm list rfft2d -o 'out/{{stem}}.npy'")
    assert_all_transformed(arrays, "out")


@pytest.mark.parametrize(
    "command",
    ["filter --kernel in/03.npy", "filter --mask in/03.npy", "filter --wiener 1 --deconvolve link.npy"],
)
def test_a_batch_never_writes_over_a_file_that_a_flag_names(arrays, command):
    os.symlink("in/03.npy", "link.npy")
    refused(f"{command} in -o 'in/{{name}}'", 2, "would write over")
    assert np.array_equal(np.load("in/03.npy"), arrays["03"])


@pytest.mark.parametrize("command", ["compare --l2 9 --reference", "lag --reference", "filter -f csv --kernel"])
def test_every_job_gets_the_whole_of_a_piped_file(arrays, command):
    want = run(f"{command} in/00.npy in").stdout
    assert run(f"{command} <(cat in/00.npy) in").stdout == want == run(f"{command} - in < in/00.npy").stdout


def test_a_piped_file_keeps_its_name_in_messages(arrays):
    assert "standard input: " in messages("filter in --mask - -f csv", code=3, stdin=b"words\n")
    refused("filter - --kernel - < in/00.npy", 2, "only once")


def test_two_outputs_that_are_one_file(arrays):
    os.symlink("a.npy", "b.npy")
    refused("magphase in/00.npy --magnitude a.npy --phase b.npy", 2, "two outputs")
    done = run("delay in/00.npy --by 1 --state a.npy -o ./b.npy", code=2)
    assert b"two outputs" in done.stderr and not os.path.exists("a.npy")


def test_a_fifo_in_a_folder_is_left_out(arrays):
    os.mkfifo("in/pipe")
    assert len(table("info in")["file"]) == len(arrays)
