"""Each audio format, read and written through files and pipes."""

import os
import select
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from program import FFMPEG, assert_close, assert_equal, decoded, delayed, messages, refused, run, shell, table


@pytest.mark.parametrize(
    "writer",
    [
        *(f"{FFMPEG} -i x.wav {options} -" for options in ("-f wav", "-f wav -rf64 always", "-f w64", "-f aiff", "-f caf", "-f au", "-f flac", "-c:a pcm_s24le -f wav", "-c:a pcm_f64le -f wav")),
        *(f"sox x.wav -t raw - | sox -V1 -t s16 -r 16000 -c 2 - {options} -" for options in ("-t wav", "-B -t wav", "-t aiff", "-t au", "-t flac", "-t sph")),
    ],
)  # fmt: skip
def test_streams_of_unknown_length(take, writer):
    shell(f"{writer} | cat > streamed")
    assert_equal(decoded("streamed"), take)
    assert_equal(decoded("- < <(cat streamed)"), take)


@pytest.mark.parametrize("kind", ["WAV", "WAVEX", "RF64", "W64", "AIFF", "CAF", "AU", "FLAC"])
def test_whole_files_give_no_warning(take, kind):
    sf.write("y", take.T, 16000, "PCM_24", format=kind)
    want = sf.read("y")[0].T
    for source in ("y", "- < <(cat y)"):
        assert_equal(decoded(source), want)
        assert messages(f"delay {source} --by 0") == ""


@pytest.mark.parametrize(
    "options",
    [
        "-f mp3 -q:a 4",
        "-f mp3 -q:a 4 -write_xing 0",
        "-f mp3 -b:a 64k",
        "-c:a libvorbis -f ogg",
        "-c:a adpcm_ms -f wav",
    ],
)
def test_lossy_files_are_read_whole(options):
    # A loud start and a quiet rest mislead a guess at the length from the first frame.
    shell(
        f"sox -Rn -r 44100 x.wav synth 0.3 whitenoise vol 0.4 pad 0 6 && {FFMPEG} -i x.wav {options} y && {FFMPEG} -i y -c:a pcm_f32le want.wav"
    )
    want = sf.read("want.wav")[0]
    for source in ("y", "- < <(cat y)"):
        got = decoded(source)
        assert abs(got.size - want.size) < 2100 and messages(f"delay {source} --by 0") == ""
        assert_close(got[:20000], want[:20000], 1e-2)


@pytest.mark.parametrize("codec", ["libvorbis", "libopus"])
def test_chained_ogg(take, codec):
    shell(f"for name in a b; do {FFMPEG} -i x.wav -c:a {codec} $name.ogg; done; cat a.ogg b.ogg > both.ogg")
    assert_equal(decoded("both.ogg"), np.concatenate([decoded("a.ogg"), decoded("b.ogg")], 1))


@pytest.mark.parametrize("kind", ["WAV", "RF64", "W64", "AIFF", "CAF", "AU", "FLAC"])
def test_cut_off_recording_is_read_with_a_warning(take, kind):
    sf.write("y", (take.T * 32768).astype("i2"), 16000, format=kind)
    os.truncate("y", os.path.getsize("y") * 3 // 5)
    got = decoded("y")
    assert got.shape[1] > 19000 and "warning: y: " in messages("delay y --by 0 -q")
    assert_equal(got, take[:, : got.shape[1]])


@pytest.mark.parametrize("kind", sorted(set(sf.available_formats()) - {"RAW", "SD2", "MP3"}))
def test_every_container_of_libsndfile(take, kind):
    sf.write("y", take[0], 8000, format=kind)
    assert_close(decoded("- < <(cat y)"), sf.read("y")[0])


def test_damage_inside_a_flac_is_an_error(take):
    sf.write("x.flac", np.tile(take.T, (4, 1)), 16000)
    damaged = bytearray(Path("x.flac").read_bytes())
    damaged[100000:100400] = bytes(400)
    Path("x.flac").write_bytes(damaged)
    refused("delay x.flac --by 0 -o out.wav", 3, "x.flac", "damaged")


def test_a_header_that_was_never_finished(take):
    header = bytearray(Path("x.wav").read_bytes())
    header[40:44] = bytes(4)
    Path("x.wav").write_bytes(header)
    assert_equal(decoded("x.wav"), take)


def test_flac_from_a_pipe_passes_its_own_test(take):
    shell("phasor delay x.wav --by 1 -f flac | cat > x.flac; flac -st x.flac")
    shell("phasor delay - --raw s16le:8000:1 --by 1 -o empty.flac; flac -st empty.flac")
    assert_equal(decoded("x.flac"), delayed(take, 1))


@pytest.mark.parametrize("name", ["y.wav", "y.flac", "y.aiff"])
def test_tags_and_layout_survive(name):
    extra = {
        "y.wav": "-write_bext 1 -metadata time_reference=123456789",
        "y.flac": "-metadata REPLAYGAIN_TRACK_GAIN=-3dB",
        "y.aiff": "-write_id3v2 1",
    }[name]
    shell(
        f"{FFMPEG} -f lavfi -i anullsrc=cl=5.1:d=0.1 -metadata title=Take -metadata composer=Nobody {extra} {name}; phasor delay {name} --by 1 -o out{name}"
    )
    probe = "ffprobe -v error -show_entries format_tags:stream=channel_layout"
    assert b"Take" in shell(f"{probe} {name}").stdout
    assert sorted(shell(f"{probe} out{name}").stdout.split()) == sorted(shell(f"{probe} {name}").stdout.split())


def test_tags_cross_between_formats():
    shell(
        f"{FFMPEG} -f lavfi -i sine=d=0.1 -metadata title=Take x.wav; phasor delay x.wav --by 1 -o x.flac; phasor delay x.flac --by 1 -o y.wav"
    )
    assert sf.SoundFile("y.wav").title == "Take"


def test_clipping_is_counted():
    sf.write("x.wav", [0.5, 1.2, -1.5, 2.0**-24 * 3], 8000, "FLOAT")
    assert "clipped 2 samples" in messages("delay x.wav --by 0 -o x.flac")
    assert_equal(sf.read("x.flac", dtype="int32")[0] >> 8, [1 << 22, (1 << 23) - 1, -(1 << 23), 2])


def test_selection_and_raw(take):
    assert_equal(decoded("x.wav --start 0:01 --duration 250ms --channel right"), take[1, 16000:20000])
    assert_equal(decoded("x.wav --channel mix"), take.mean(0))
    assert_equal(decoded("- --raw s24be:16k:2 < <(sox x.wav -B -t s24 -)"), take)
    assert run("delay - --raw s16be:8000:1 --by 1", stdin=b"\1\2\3\4").stdout == b"\0\0\1\2"
    refused("delay x.wav --by 0 --start 9s -o out.wav", 3, "2.5 s")
    info = table("info x.wav")
    assert (info["type"], info["shape"], info["channels"], info["duration_s"]) == (["int16"], 40000, 2, 2.5)


def test_audio_survives_csv(take):
    shell("phasor delay x.wav --by 0 -o x.csv; phasor compare x.csv x.wav; phasor delay x.csv --by 0 -o y.wav")
    assert sf.info("y.wav").samplerate == 16000


@pytest.mark.parametrize("flags", [[], ["-f", "csv"], ["-f", "flac"]])
def test_a_live_wav_flows(rng, flags):
    header = (
        b"RIFF\xff\xff\xff\xffWAVEfmt "
        + struct.pack("<IHHIIHH", 16, 1, 1, 8000, 16000, 2, 16)
        + b"data\xff\xff\xff\xff"
    )
    with subprocess.Popen(
        ["phasor", "delay", "-", "--by", "3", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(header + rng.bytes(20001))
        received = b""
        while len(received) < 8000 and select.select([process.stdout], [], [], 10)[0]:
            received += process.stdout.read(8000) or pytest.fail("ended early")
        process.kill()
    assert len(received) >= 8000
