"""Tables as signals: the layouts of instruments, their times, and their channels."""

import re
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from program import array, assert_close, assert_equal, decoded, messages, peak_megabytes, refused, run, shell, table
from scipy.interpolate import CubicSpline

ROWS = 120
A = np.round(np.sin(np.arange(ROWS)), 4)
B = np.round(3 * np.cos(np.arange(ROWS) / 3), 4)
NIGHT = datetime(2024, 2, 29, 23, 59, 59, 700000)


def stamp(row, form, rate=200, start=NIGHT):
    return (start + timedelta(seconds=float(row / rate))).strftime(form)


def write(head, row, rows=ROWS, tail=""):
    Path("x.csv").write_text(head + "".join(row(k, A[k % ROWS], B[k % ROWS]) + "\n" for k in range(rows)) + tail)


def write_timed(times, values):
    np.savetxt("x.csv", np.c_[times, values], "%.17g", ",", header="time_s,x", comments="")


def settings_beside(k, a, b):
    settings = ["Record Length,120,Points", "Sample Interval,5e-3,s", ",,", "Source,CH1,"]
    return f"{settings[k] if k < 4 else ',,'},{k / 200},{a},{b}"


LAYOUTS = {
    "unit in words": ("in s,C1 in V,C2 in V\n", lambda k, a, b: f"{k / 200:e},{a},{b}"),
    "row of units": ("x-axis,1,2\nsecond,Volt,Volt\n", lambda k, a, b: f"{k / 200 - 1:+E},{a},{b}"),
    "value below its key": ("X,A,B,Start,Increment\nSequence,Volt,Volt,0,5e-3\n", lambda k, a, b: f"{k},{a},{b},"),
    "row of settings": ("Start,Increment\n0,0.005\nCH1,CH2\n", lambda k, a, b: f"{a},{b}"),
    "settings beside": ("", settings_beside),
    "settings on the right": ("a,b\n", lambda k, a, b: f"{a},{b}" + (",,Sample rate,200" if k == 0 else "")),
    "rate in a comment": ("% Sample Rate = 0.2 kS/s\nSample Index, a, b\n", lambda k, a, b: f"{k % 64}, {a}, {b}"),
    "step with a unit": ("Sample interval (ms);5\na;b\n", lambda k, a, b: f"{a};{b}".replace(".", ",")),
    "step in a header": ("CH1,CH2,t0 = 0s, tInc = 5ms\n", lambda k, a, b: f"{a},{b},,"),
    "unnamed time": ("# fs=200\n", lambda k, a, b: f"{k / 200} {a} {b}"),
    "blanks and a rule": ("Index elapsed (ms) a b\n---------\n", lambda k, a, b: f"{k} {5 * k} {a} {b}"),
    "uptime": ("millis,a,b\n", lambda k, a, b: f"{7000 + 5 * k},{a},{b}"),
    "unix seconds": ("ts,a,b\n", lambda k, a, b: f"{1.7e9 + k / 200},{a},{b}"),
    "unix milliseconds": ("a,b,timestamp\n", lambda k, a, b: f"{a},{b},{1700000000000 + 5 * k}"),
    "unix nanoseconds": ("time,elapsed,a,b\n", lambda k, a, b: f"{17 * 10**17 + 5000000 * k},{k / 200},{a},{b}"),
    "spoilt clock": ("time,elapsed,a,b\n", lambda k, a, b: f"1.7E+18,{k / 200},{a},{b}"),
    "iso with a zone": ("when,a,b\n", lambda k, a, b: f"{stamp(k, '%Y-%m-%dT%H:%M:%S.%f+05:30')},{a},{b}"),
    "compact iso": ("", lambda k, a, b: f"{stamp(k, '%Y%m%dT%H%M%S.%fZ')},{a},{b}"),
    "american": ("Scan,Date/Time,a,b\n", lambda k, a, b: f"{k + 1},{stamp(k, '%m/%d/%Y %I:%M:%S.%f %p')},{a},{b}"),
    "day first": ("T,a,b\n", lambda k, a, b: f"{stamp(k, '%d/%m/%Y %X.%f', start=NIGHT.replace(day=3))},{a},{b}"),
    "month's name": ("Time,a,b\n", lambda k, a, b: f"{stamp(k, '%d-%b-%Y %X.%f')},{a},{b}"),
    "date and time apart": ("Datum;Zeit;a;b\n", lambda k, a, b: f"{stamp(k, '%d.%m.%Y;%X,%f')};{a};{b}"),
    "minutes and seconds": ("time,a,b\n", lambda k, a, b: f"{stamp(k, '%M:%S.%f')},{a},{b}"),
    "four rows of header": (
        '"TOA5","Station"\n"TIMESTAMP","RECORD","a","b"\n"TS","RN","mV","mV"\n"","","Smp","Smp"\n',
        lambda k, a, b: f'"{stamp(k, "%F %X.%f")}",{k + 40},{a},{b}',
    ),
    "rate after punctuation": ("# Sampling Rate (Hz):= 200.00\n", lambda k, a, b: f"{a}\t{b}"),
    "rate in json": ('# {"gain": [1, 2], "sampling rate": 200, "bits": 12}\n', lambda k, a, b: f"{a}\t{b}"),
    "rate in a sentence": ("Bench 7, notch at 50 Hz, sampled at 0.2 kHz\na,b\n", lambda k, a, b: f"{a},{b}"),
    "step in a sentence": ("take.acq\n5 msec/sample\n2 channels\na\tb\n", lambda k, a, b: f"{a}\t{b}"),
    "settings for each column": ('"HUnit","s","s"\n"dt",5e-3,5e-3\n"Offset",-1,-1\n', lambda k, a, b: f",{a},{b},"),
    "numbers among titles": ('ATF\t1.0\n2\t3\n"Mode=Free"\nt\ta\tb\n', lambda k, a, b: f"{k / 200}\t{a}\t{b}"),
    "times before the values": ("time,a,b\n-0.01,,\n-0.005,,\n", lambda k, a, b: f"{k / 200},{a},{b}"),
    "single quotes": ("'Elapsed time','a','b'\n", lambda k, a, b: f"'0:{k / 200:06.3f}',{a},{b}"),
    "counter that wraps": ("micros,a,b\n", lambda k, a, b: f"{(5000 * k - 200000) % 2**32},{a},{b}"),
    "words": ("name,t_ms,a,note,b\n", lambda k, a, b: f'pump,{5 * k},{a},"{"a, b" * (k % 2)}",{b}'),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    write(*LAYOUTS[layout])
    got = table("delay x.csv --by 0 -f csv")
    assert list(got) == ["time_s", "ch0", "ch1"]
    np.testing.assert_allclose(got["time_s"], np.arange(ROWS) / 200, rtol=1e-9)
    assert_equal([got["ch0"], got["ch1"]], [A, B])


def test_channels_by_name():
    write("Time (s),state,ax (g),right,alpha [deg]\n", lambda k, a, b: f"{k},ok,{a},{b},{-a}")
    assert_equal(decoded("x.csv --channel alpha,AX"), [-A, A])
    assert_equal(decoded("x.csv --channel 'ax (g),1'"), [A, B])
    assert_equal(decoded("x.csv --channel alpha"), -A)
    assert "'state'" in messages("info x.csv")
    refused("delay x.csv --by 0 --channel ay", 3, "'ay'", "0 (ax), 1 (right), 2 (alpha)")


def test_time_and_rate_overrule_the_file():
    write("n,ticks,a\n", lambda k, a, _: f"{k},{250 * k},{a}")
    assert_equal(decoded("x.csv --time ticks:us"), A)
    assert table("info x.csv --time 1:us")["rate_hz"] == 4000
    assert table("info x.csv --time ticks --rate 1.5M")["rate_hz"] == 1.5e6
    refused("info x.csv --time tocks", 3, "'tocks'", "--time")
    refused("spectrum x.csv", 3, "--rate")


def test_tables_of_release_1_keep_their_channel_numbers():
    write("time_s,sample,a\n", lambda k, a, _: f"{k / 8},{k},{a}")
    assert_equal(decoded("x.csv --channel 1"), A)
    assert "'sample' (row numbers) counts as channel 0; --time time leaves" in messages("info x.csv")
    assert_equal(decoded("x.csv --time time"), A)
    write("Second,Volt\n", lambda k, a, _: f"{k / 8},{a}")
    assert_equal(decoded("x.csv --rate 8 --channel 1"), A)
    assert_equal(decoded("x.csv"), A)


@pytest.mark.parametrize("rate,form", [(44100, ".6f"), (128, ".3f"), (800, ".3f"), (250, ".2f"), (3000, ".3e")])
def test_rounded_times_leave_the_samples_alone(rate, form):
    write("time,a\n", lambda k, a, _: f"{k / rate:{form}},{a}", 20 * ROWS)
    assert table("info x.csv")["rate_hz"] == pytest.approx(rate, rel=1e-4)
    assert_equal(decoded("x.csv"), np.tile(A, 20))


def test_jitter_and_lost_samples_go_on_the_fitted_grid(rng):
    samples = np.delete(np.arange(30000), [500, 7000, 7001, 7002])
    times = 5 + (samples + rng.uniform(-0.3, 0.3, samples.size)) / 99.7
    write_timed(times, np.sin(30 * times))
    step, origin = np.polyfit(samples, times, 1)
    assert table("info x.csv")["rate_hz"] == pytest.approx(1 / step, rel=1e-9)
    assert "4 lost samples" in messages("info x.csv")
    want = CubicSpline(times, np.sin(30 * times))(origin + step * np.arange(30000))
    assert_close(decoded("x.csv --resample cubic")[30:-30], want[30:-30], 1e-8)
    refused("delay x.csv --by 1", 3, "--resample")


@pytest.mark.parametrize("in_sampling", [True, False])
def test_the_note_on_jitter_gives_both_treatments(rng, in_sampling):
    even = np.arange(4000) / 1000
    stamped = even + rng.uniform(-1e-4, 1e-4, even.size)
    write_timed(stamped, np.sin(2 * np.pi * 50 * (stamped if in_sampling else even)))
    remedy = re.search(r"--time \S+ --rate \S+", messages("info x.csv")).group()
    regridded, kept = (np.median(table(f"spectrum x.csv --frame 1000 {flags}")["ch0_dbfs"]) for flags in ("", remedy))
    assert (kept - regridded if in_sampling else regridded - kept) > 20


@pytest.mark.parametrize("tick,lateness", [(1 / 64, 0), (0.05, 0.01)])
def test_a_clock_that_is_coarser_than_the_samples(rng, tick, lateness):
    ticks = np.ceil(np.arange(20 * ROWS) / 100 / tick).astype(int)
    write_timed(np.round(ticks * tick + rng.uniform(0, lateness, ticks.max() + 1)[ticks], 3), np.tile(A, 20))
    assert table("info x.csv")["rate_hz"] == pytest.approx(100, rel=2e-4)
    assert_equal(decoded("x.csv --resample cubic"), np.tile(A, 20))


def test_rows_that_are_stamped_in_bursts():
    def row(k, a, _):
        return f"{k // 10 / 20 + k % 10 / 1e5:.5f},{a}"

    write("time,a\n", row, 20 * ROWS)
    refused("info x.csv", 3, "add --time time --rate 200 ")
    write("# fs=200\ntime,a\n", row, 20 * ROWS)
    assert_equal(decoded("x.csv"), np.tile(A, 20))


def write_log(form, seconds, start):
    Path("x.csv").write_text("".join(f"{stamp(t, form, 1, start)},{A[k]}\n" for k, t in enumerate(seconds)))


@pytest.mark.parametrize(
    "form",
    [
        "%y-%m-%d %X", "%m/%d/%y %X", "%d.%m.%y %X", "%y/%m/%d,%X", "%F %X CET", "%F %X +0000 UTC", "%b %d %X",
        "%m/%d/%Y %I:%M:%S\u202f%p", '"%a, %d %b %Y %X GMT"', "%a %b %e %X CET %Y", "%FT%X+01:00[Europe/Paris]",
        '"%A, %B %d, %Y at %I:%M:%S %p"', "%a %b %d %Y %X GMT+0100 (Central European Time)", "[%X %d/%m/%Y]",
    ],
)  # fmt: skip
def test_dates_over_midnight(form):
    new_year = "%y" in form.lower() or "%F" in form
    write_log(form, 10 * np.arange(ROWS), datetime(1999, 12, 31, 23, 50) if new_year else datetime(2023, 5, 31, 23, 50))
    assert table("info x.csv")["rate_hz"] == pytest.approx(0.1, rel=1e-9)
    assert_equal(decoded("x.csv"), A)


def test_dates_as_a_spreadsheet_counts_them():
    write("Date,a (pA)\n", lambda k, a, _: f"{45000 + k / 64},{a}")
    assert table("info x.csv")["rate_hz"] == pytest.approx(64 / 86400)
    assert "rms_pA" in table("spectrum x.csv --unit auto --peaks 1")


def test_a_lost_day_shows_in_a_column_of_dates():
    write_log("%F,%X", 3600 * np.r_[0:60, 84 : ROWS + 24], datetime(2024, 1, 1))
    assert table("info x.csv")["shape"] == ROWS + 24


@pytest.mark.parametrize("step", [60, 3600])
@pytest.mark.parametrize("change,jump", [(datetime(2024, 3, 31, 2), 3600), (datetime(2024, 11, 3, 2), -3600)])
def test_daylight_saving_is_no_gap(step, change, jump):
    seconds = step * np.arange(-60, ROWS - 60)
    write_log("%F %X", seconds + jump * (seconds >= 0), change)
    assert "daylight saving" in messages("info x.csv")
    assert_equal(decoded("x.csv"), A)


@pytest.mark.parametrize("form,start", [("%F %X", datetime(2024, 3, 27, 2)), ("%FT%XZ", datetime(2024, 3, 31, 2))])
def test_any_other_hour_is_a_gap(form, start):
    write_log(form, 60 * np.r_[-60:0, 60:ROWS], start)
    assert table("info x.csv")["shape"] == ROWS + 60


@pytest.mark.parametrize("head,row", [("", '""'), ("", "NA"), ("time,a\n", "{},")])
def test_missing_values_keep_their_time(head, row):
    tone, timed = np.sin(np.arange(ROWS) / 5), "{}," if head else ""
    write("# fs=1\n" + head, lambda k, *_: (row if k % 11 == 5 else f"{timed}{tone[k]}").format(k))
    assert "11 rows with empty or missing values" in messages("info x.csv -q")
    assert_close(decoded("x.csv --resample cubic"), tone, 1e-3)


def test_empty_lines_in_one_column_are_pointed_out():
    write("", lambda k, a, _: "" if k == 7 else f"{a}")
    assert "1 empty line" in messages("info x.csv --rate 1 -q")
    write("", lambda k, a, _: f"{a}\n")
    assert messages("info x.csv --rate 1") == ""


def test_a_table_that_is_something_else():
    write("", lambda k, a, b: f"{k / 200},{a},{b}")
    assert "--time 0" in messages("spectrum x.csv --peaks 1 -q")
    write("X,a,b\n", lambda k, a, b: f"{k / 200},{a},{b}")
    refused("spectrum x.csv", 3, "--time X")
    for head in ("Horizontal Units,Hz\nSample Interval,2.5\nx,a\n", "# fs=2e6\nFrequency (Hz),a\n"):
        write(head, lambda k, a, _: f"{2.5 * k},{a}")
        assert "spectrum already" in messages("info x.csv -q")


def test_units_in_the_preamble():
    write("Vertical Units,V,A\n\nTIME,CH1,CH2\n", lambda k, a, b: f"{k / 200},{a},{b}")
    assert "rms_V" in table("spectrum x.csv --unit auto --peaks 1 --channel CH1")
    assert "rms_A" in table("spectrum x.csv --unit auto --peaks 1 --channel CH2")
    assert "V and A" in messages("rfft2d x.csv -q")


@pytest.mark.parametrize("encoding,name", [("cp1252", "Tür"), ("utf-16", "\U0001d44e")])
def test_names_in_other_encodings(encoding, name):
    write(f"time,a,{name}\n", lambda k, a, b: f"{k},{a},{b}")
    Path("x.csv").write_text(Path("x.csv").read_text(), encoding)
    assert_equal(decoded(f"x.csv --channel {name}"), B)


def test_radio_samples_are_no_text(rng):
    rng.normal(127.5, 3, 4096).astype("u1").tofile("x.iq")
    refused("spectrum x.iq", 3, "--raw")


def test_a_long_gap_is_a_straight_line_and_a_warning():
    times = np.delete(np.arange(400), np.s_[100:140]) / 1000
    write_timed(times, np.cos(300 * times))
    assert "line 102" in messages("info x.csv -q")
    assert_close(decoded("x.csv --resample cubic"), np.interp(np.arange(400) / 1000, times, np.cos(300 * times)))


def test_uneven_steps_need_a_method(rng):
    times, values = np.r_[0, np.cumsum(rng.uniform(0.001, 0.02, 300))], rng.standard_normal(301)
    write_timed(times, values)
    refused("info x.csv", 3, "--resample")
    assert table("info x.csv --resample linear")["rate_hz"] == pytest.approx(1 / np.median(np.diff(times)), rel=0.02)
    grid = np.arange(int(times[-1] * 250) + 1) / 250
    assert_close(decoded("x.csv --resample linear --rate 250"), np.interp(grid, times, values), 1e-12)
    assert_equal(decoded("x.csv --resample hold --rate 250"), values[np.searchsorted(times, grid, "right") - 1])


@pytest.mark.parametrize(
    "text,mention",
    [
        ("FFFF\n7FFF\n1E03\n0010\n", "line 1"), ("ABCD\n0010\n0020\n", "line 1"), ("0x1F\n3\n4\n", "--hex"),
        ("00 1f 2a\n03 04 05\n0a 0b 0c\n", "line 1, column 2"), ("12mV\n15mV\n0\n0\n", "line 1"),
        ("a,b\n" + "1,oops\n" * 200, "line 2, column 2"), ("x = 1\nx = 2\n", "--text-array"),
        ("time,a\n0,1\n1,1\n2,1\n1.5,1\n", "line 5"), ("t,s,a\n0,ok,n.a\n1,ok,2\n2,ok,3\n", "line 2, column 3"),
        ("t,a,b\n0,1,1\n1,(2),1\n2,(3),1\n3,(4),1\n", "line 3, column 2"),
    ],
)  # fmt: skip
def test_rows_that_look_like_data_are_not_titles(text, mention):
    Path("x.csv").write_text(text)
    refused("delay x.csv --by 0", 3, mention)


@pytest.mark.parametrize("tail", ["End of data\n", "120,0.5"])
def test_closing_words_or_a_cut_row_are_left_out_with_a_warning(tail):
    write("time,a,b\n", lambda k, a, b: f"{k},{a},{b}", tail=tail)
    assert_equal(decoded("x.csv"), [A, B])
    assert "1 line" in messages("delay x.csv --by 0 -q")


def test_memory_does_not_grow_with_a_table():
    def peak(rows):
        shell(f"seq {rows} | sed 's/$/,0.25/; 1i t_ms,a' > x.csv")
        return peak_megabytes("spectrum x.csv -o x.npy")

    assert peak(4000000) < peak(1000000) + 8  # the further samples would take 23


def test_a_long_table_streams_and_blames_its_first_fault(rng):
    cells = [f"{value:.5f}" for value in rng.standard_normal(1000)]
    rows = [f"{k},{cells[k % 1000]}\r\n" for k in range(500000)]
    Path("x.csv").write_text("t_ms,a\n" + "".join(rows))

    assert_equal(decoded("- --threads 3 < <(cat x.csv)"), np.tile(np.array(cells, float), 500))
    rows[200000] = "200000,\r\n"
    Path("x.csv").write_text("t_ms,a\n" + "".join(rows))
    assert "line 200002" in messages("stats x.csv")
    rows[123456], rows[400000] = "123456,oops\n", "never,1\n"
    Path("x.csv").write_text("t_ms,a\n" + "".join(rows))
    refused("spectrum x.csv", 3, "line 123458, column 2")


@pytest.mark.parametrize("remark", ["a remark,\n1, and\nits end", "ends with a break\n", 'says ""a\n\nb""'])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_quoted_line_breaks_all_through_a_long_table(remark, encoding):
    rows = [f'{k},"{remark}",{k % 97}\n' for k in range(60000)]
    Path("x.csv").write_text("t_ms,note,a\n" + "".join(rows), encoding)
    for source in ("x.csv", "- < <(cat x.csv)"):
        assert_equal(decoded(f"--threads 3 {source}"), np.arange(60000) % 97)


def test_numbers_are_rounded_correctly(rng):
    values = rng.standard_normal(3000) * 10.0 ** rng.integers(-30, 30, 3000)
    cells = [f"{value:.{digits}{form}}" for value in values[:1000] for digits, form in ((6, "f"), (14, "e"), (19, "g"))]
    Path("x.csv").write_text("\n".join(cells))
    assert_equal(decoded("x.csv"), np.array(cells, float))


@pytest.mark.parametrize(
    "name,stored,centre,scale", [("cu8", "u1", 127.5, 127.5), ("cs8", "i1", 0, 128), ("cs16", "<i2", 0, 32768)]
)
def test_raw_iq(name, stored, centre, scale):
    samples = np.array([np.iinfo(stored).min, np.iinfo(stored).max, 100, 3], stored)
    samples.tofile("x.iq")
    assert_close(decoded(f"x.iq --raw {name}:2.4M"), ((samples - float(centre)) / scale).reshape(2, 2).T)
    assert table(f"info x.iq --raw {name}:2.4M")["rate_hz"] == 2.4e6


def test_iq_columns_and_complex_arrays():
    x = 0.5 * np.exp(-2j * np.pi * np.arange(4096) / 8)
    np.save("x.npy", x)
    np.savetxt("x.csv", np.c_[x.imag, abs(x), x.real], "%.6f", ",", header="q,size,i", comments="")
    for source in ("x.npy", "x.csv --iq --channel i,q"):
        assert table(f"spectrum {source} --rate 8k --peaks 1")["frequency_hz"] == pytest.approx([-1000], abs=0.1)
    assert_close(array("delay x.npy --rate 8k --by 0"), x)
    refused("spectrum x.csv --rate 8k --iq", 3, "3 channels", "--channel")


def test_channels_that_cancel_in_the_mix():
    np.save("opposed.npy", [A, -A])
    np.save("unrelated.npy", [A, B])
    assert "--channel" in messages("rfft2d opposed.npy --rate 10 -q")
    assert run("rfft2d unrelated.npy --rate 10").stderr == b""
    assert shell("phasor rfft2d opposed.npy --rate 10 --channel 0").stderr == b""


def test_a_number_in_a_title_does_not_pick_the_delimiter():
    write("Sample rate: 8\u00a0kHz on 2 lines\n", lambda k, *_: f"{k % 2},{k % 3}")
    assert_equal(decoded("x.csv"), [np.arange(ROWS) % 2, np.arange(ROWS) % 3])


@pytest.mark.parametrize(
    "remark,remedy",
    [
        ("Sample values on dB scale.", "linear"),
        ("Left and right channels on alternate lines.", "same line"),
        ("Left channel first then right channel.", "same line"),
    ],
)
def test_exports_that_are_not_frames_of_samples(remark, remedy):
    write(f"take.txt\nSample Rate: 8000 Hz. {remark}\n\n", lambda _, a, b: f"{a}")
    refused("spectrum x.csv", 3, "x.csv", remedy)
