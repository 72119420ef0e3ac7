"""Arrays as CSV and NPY files."""

from pathlib import Path

import numpy as np
import pytest
from program import assert_equal, decoded, messages, refused, run, table

GRID = [[1.5, 2, -3], [4, 5.25, 1250.5]]


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,-3\r\n4,5.25,1250.5", "1.5,2,-3\r4,5.25,1250.5\r", "1.5, 2, -3,\n\n,,,\n4, 5.25, 1250.5,\n",
        "1,5;2;-3\n4;5,25;1250,5\n", "sep=;\n1,5;2;-3\n4;5,25;1.250,5\n", "1,5\t2\t\u22123\n4\t5,25\t1\u00a0250,5\n",
        "1.5;2;-3\n4;5.25;1250.5\n", "1.5|2|-3\n4|5.25|1250.5\n", "  1.5D+00   2.\t-3\n +4  5.25 1.2505e3\n",
        '"1,5","2","-3"\n"4","5,25","1250,5"\n', '1.5,2,-3\n4,5.25,"1,250.5"\n', ",,,\n,1.5,2,-3\n,4,5.25,1250.5\n",
        'Run 7 of a 12" disc\nrate,48000\n\na,"b\n(V)",c\n1.5,2,-3\n# a remark\n4,5.25,1250.5\n', "Bench run 7\n1.5 2 -3\n4 5.25 1250.5\n",
        ",0,1,2\n0,1.5,2,-3\n1,4,5.25,1250.5\n", '"","a","b","c"\n"1",1.5,2,-3\n"2",4,5.25,1250.5\n',
    ],
)  # fmt: skip
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_csv_as_people_save_it(text, encoding):
    Path("x.csv").write_bytes(text.encode(encoding))
    assert_equal(decoded("x.csv"), GRID)


@pytest.mark.parametrize(
    "text,place",
    [
        ("1,2,3\n4,5\n", "line 2, column 3"), ("1,2\n3,4,5\n", "line 2, column 3"), ("a,b,c\n1,2,3\n\n4,,6\n", "line 4, column 2"),
        ("1,n/a,3\n4,5,6\n", "line 1, column 2"), ("a,b\n1,oops\n4,5\n", "line 2, column 2"), ("NA\n2\n3\n", "line 1, column 1"),
        ("1\n#N/A\n3\n", "line 2, column 1"), (",2,3\n4,5,6\n", "line 1, column 1"), ("1,2\n3,4\nTotal,6\n", "line 3, column 1"),
        ("1,250\t2\n3\t4\n", "line 1, column 1"), ("1.250;2\n3;4\n", "line 1, column 1"), ("1,5;2\n3.25;4\n", "line 2, column 1"),
        ("time,x\n0,1\n1,1\n2,1\n3,1\n5,1\n6,1\n7,1\n", "line 6, column 1"), ("x,y\nred,1\nblue,2\n", "line 2, column 1"),
        ("x,y\nabout 0,1\n2,3\n", "line 2, column 1"), ("x,time\n1,0\n1,nan\n", "line 3, column 2"),
    ],
)  # fmt: skip
def test_csv_faults_name_their_place(text, place):
    Path("x.csv").write_text(text)
    refused("rfft2d x.csv", 3, "x.csv", place)


def test_one_column_of_decimal_commas():
    Path("sure.csv").write_text("1,5\n0,05\n3\n")
    Path("unsure.csv").write_text("1,5\n2,25\n")
    assert_equal(decoded("sure.csv"), [1.5, 0.05, 3])
    assert "--decimal comma" in messages("rfft2d unsure.csv")
    assert_equal(decoded("unsure.csv"), [[1, 5], [2, 25]])
    assert_equal(decoded("unsure.csv --decimal comma"), [1.5, 2.25])


@pytest.mark.parametrize("header,scale", [("time_s", 1), ("t", 1), ("Time (ms)", 1e3), ("# time", 1)])
def test_a_time_column_gives_the_rate(header, scale):
    Path("x.csv").write_text(f"{header},volts\n" + "".join(f"{scale * (2 + i / 44100):.6f},{i}\n" for i in range(5000)))
    assert table("info x.csv")["rate_hz"] == 44100


@pytest.mark.parametrize(
    "text", ["volts,time\n7,0\n8,0.5\n", "time_s,volts\ns,V\n0,7\n0.5,8\n", "Time,U\n(ms),(V)\n0,7\n500,8\n"]
)
def test_time_columns_in_other_layouts(text):
    Path("x.csv").write_text(text)
    assert run("delay x.csv --by 0").stdout == b"time_s,ch0\n0,7\n0.5,8\n"


@pytest.mark.parametrize("dtype", ["?", "i1", ">u2", ">i4", "u8", ">f2", "f4", ">c8", "c16"])
@pytest.mark.parametrize("order", "CF")
def test_npy(rng, dtype, order):
    x = rng.integers(0, 100, (2, 5, 7)).astype(dtype, order=order)
    np.save("x.npy", x)
    got = decoded("- < <(cat x.npy)")
    assert got.dtype == x.dtype.newbyteorder("<")
    assert_equal(got, x)


def test_arrays_that_cannot_be_used():
    np.save("words.npy", ["a", "b"])
    np.save("empty.npy", np.zeros((0, 4)))
    np.save("complex.npy", [1j, 2])
    refused("rfft2d words.npy", 3, "words.npy", "not plain numbers")
    refused("rfft2d complex.npy", 3, "complex")
    refused("rfft2d empty.npy --raw-array int16:3,3", 3, "18")
    for command in ("rfft2d", "magphase", "spectrum", "delay --by 1", "filter --lowpass 0.1", "lag empty.npy"):
        refused(f"{command} empty.npy", 3, "no samples")
