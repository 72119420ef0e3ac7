"""Audio as it is really saved: joined, damaged, in surround, with markers, and from phones and browsers."""

import os
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from program import PHASOR, assert_close, assert_equal, decoded, messages, refused, run, shell, table

RATE = 16000
SOURCES = ["y", "- < <(cat y)"]
CODINGS = {
    "mp3": {"format": "MP3"},
    "vorbis": {"format": "OGG", "subtype": "VORBIS"},
    "opus": {"format": "OGG", "subtype": "OPUS"},
    "flac": {"format": "FLAC"},
}


def encoded(samples, coding, rate=RATE):
    sf.write("encoded", samples, rate, **CODINGS[coding])
    return Path("encoded").read_bytes()


def noise(rng, seconds, channels=1):
    return 0.1 * rng.standard_normal((seconds * RATE, channels)).squeeze()


def read(source):
    """The samples and the messages."""
    said = messages(f"delay {source} --by 0 -q -o out.npy")
    assert all(line.startswith("phasor: ") for line in said.splitlines())
    return np.load("out.npy"), said


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def save_wav(data, *, tag=1, bits=16, valid=None, channels=1, mask=4, chunks=b""):
    size = channels * bits // 8
    form = struct.pack("<HHIIHH", 0xFFFE if valid else tag, channels, RATE, RATE * size, size, bits)
    if valid:
        form += struct.pack("<HHII", 22, valid, mask, tag) + bytes.fromhex("00001000800000aa00389b71")
    Path("y").write_bytes(chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", form) + chunks + chunk(b"data", data)))


def body_of(name, path, order="<"):
    content = Path(path).read_bytes()
    at = content.index(name) + 8
    return content[at : at + struct.unpack_from(f"{order}I", content, at - 4)[0]]


@pytest.mark.parametrize("coding", CODINGS)
def test_joined_files_are_read_in_turn(rng, coding):
    parts, want = [], []
    for seconds in (1, 2):
        parts.append(encoded(noise(rng, seconds, 2), coding))
        want.append(sf.read("encoded", dtype="float32")[0].T)
    tags = b"TAG" + bytes(125) + b"ID3\3\0\0\0\0\0\x10" + bytes(16)
    Path("y").write_bytes(tags.join(parts) + tags[:128])
    for source in SOURCES:
        got, said = read(source)
        assert_close(got, np.hstack(want))
        assert said == ""
    Path("y").write_bytes(b"".join(parts))
    for flags, skipped in (("", 0), ("--start 20000smp", 20000)):
        assert int(table(f"info y {flags}")["shape"][0]) == np.hstack(want).shape[1] - skipped
    Path("y").write_bytes(parts[0] + encoded(noise(rng, 1, 2), coding, 48000))
    refused("delay y --by 0 -o other.npy", 3, "different rates", " 1 s")


@pytest.mark.parametrize("fill", [bytes(700), b""], ids=["overwritten", "dropped"])
@pytest.mark.parametrize("coding", ["mp3", "vorbis", "opus"])
def test_damage_leaves_later_audio_in_its_place(rng, coding, fill):
    content = encoded(noise(rng, 8), coding)
    clean = sf.read("encoded", dtype="float32")[0]
    Path("y").write_bytes(content[: len(content) // 2] + fill + content[len(content) // 2 + 700 :])
    for source in SOURCES:
        got, said = read(source)
        assert got.shape == clean.shape
        assert_close(got[-RATE:], clean[-RATE:], 0.01)
        first_wrong = np.argmax(abs(got - clean) > 1e-4) / RATE
        assert float(re.search(r"damaged at ([\d.]+) s", said)[1]) == pytest.approx(first_wrong, abs=0.1)


@pytest.mark.parametrize("coding", CODINGS)
def test_an_early_end_is_reported(rng, coding):
    content = encoded(noise(rng, 6), coding)
    Path("y").write_bytes(content[: len(content) * 3 // 4])
    for source in SOURCES:
        got, said = read(source)
        assert "cut off" in said and 2 * RATE < len(got) < 5 * RATE


def test_damage_inside_one_mp3_frame_is_reported(rng):
    content = bytearray(encoded(noise(rng, 1), "mp3"))
    content[-20] ^= 1
    Path("y").write_bytes(content)
    assert "checksum" in read("y")[1]


def test_mp3_in_wav(rng):
    save_wav(encoded(noise(rng, 1), "mp3"), tag=0x55)
    got, said = read("y")
    assert_close(got, sf.read("encoded", dtype="float32")[0])
    assert said == ""


@pytest.mark.parametrize("channels", [3, 6, 8])
@pytest.mark.parametrize("name", ["y.ogg", "y.opus"])
def test_surround_comes_in_wavs_order(name, channels):
    hertz = [200, 300, 400, 80, 600, 700, 800, 900][:channels]
    samples = 8000 * np.sin(2 * np.pi * np.outer(np.arange(RATE) / RATE, hertz))
    mask = {3: 0x7, 6: 0x3F, 8: 0x63F}[channels]
    save_wav(samples.astype("i2").tobytes(), valid=16, channels=channels, mask=mask)
    shell(f"ffmpeg -v error -i y -ar 48000 {name}; phasor delay {name} --by 0 -o out.wav")
    assert table("spectrum out.wav --peaks 1")["frequency_hz"] == pytest.approx(hertz, abs=2)
    assert struct.unpack_from("<I", body_of(b"fmt ", "out.wav"), 20) == (mask,)


@pytest.mark.parametrize("mask", [0x33, 0x107])
def test_the_channel_mask_passes_through_flac(mask):
    save_wav(bytes(800), valid=16, channels=4, mask=mask)
    shell("phasor delay y --by 0 -o y.flac; phasor delay y.flac --by 0 -o ours.wav; flac -sd y.flac -o theirs.wav")
    for name in ("ours.wav", "theirs.wav"):
        assert struct.unpack_from("<I", body_of(b"fmt ", name), 20) == (mask,)
    run("delay y.flac --by 0 --channel 1 -o one.flac")
    assert b"CHANNEL_MASK" not in Path("one.flac").read_bytes()


@pytest.mark.parametrize("bits,valid", [(32, 24), (32, 20), (16, 12)])
def test_valid_bits(rng, bits, valid):
    samples = rng.integers(-(2 ** (valid - 3)), 2 ** (valid - 3), 3000, f"i{bits // 8}") << (bits - valid)
    save_wav(samples.tobytes(), bits=bits, valid=valid)
    run("filter y --lowpass 1k -o out.wav")
    written = np.frombuffer(body_of(b"data", "out.wav"), samples.dtype)
    assert written.any() and not (written % 2 ** (bits - valid)).any()
    assert messages("delay y --by 0 -o out.flac") == ""
    assert_equal(decoded("out.flac"), samples / 2 ** (bits - 1))


@pytest.mark.parametrize("size", [5, 8])
def test_wide_integers(rng, size):
    samples = rng.integers(-(2**39), 2**39, 100) << 24
    save_wav(samples.view("u1").reshape(-1, 8)[:, 8 - size :].tobytes(), bits=8 * size)
    run("delay y --by 0 -o out.wav")
    assert_equal(sf.read("out.wav")[0], samples / 2**63)


def test_positions_follow_the_selection():
    def cues(*points):
        return struct.pack("<I", len(points)) + b"".join(
            struct.pack("<II4sIII", number, at, b"data", 0, 0, at) for number, at in points
        )

    def loops(*spans):
        return struct.pack("<28xII", len(spans), 0) + b"".join(struct.pack("<8xII8x", *span) for span in spans)

    def labels(*numbers):
        return b"adtl" + b"".join(chunk(b"labl", struct.pack("<I", number) + b"name\0") for number in numbers)

    def xml(high, low):
        name = "BWF_TIME_REFERENCE"
        return f"<{name}_LOW>{low}</{name}_LOW><{name}_HIGH>{high}</{name}_HIGH>".encode()

    blocks = {
        b"cue ": (cues((1, 50), (2, 150), (3, 900)), cues((2, 50))),
        b"smpl": (loops((50, 200), (120, 300)), loops((20, 200))),
        b"LIST": (labels(1, 2, 3), labels(2)),
        b"bext": (struct.pack("<338xQ256x", 7000), struct.pack("<338xQ256x", 7100)),
        b"iXML": (xml(0, 2**32 - 1), xml(1, 99)),
    }
    save_wav(bytes(2000), chunks=b"".join(chunk(name, before) for name, (before, _) in blocks.items()))
    run("delay y --by 0 --start 100smp --duration 500smp -o part.wav; phasor delay y --by 0 -o whole.wav")
    for name, (before, after) in blocks.items():
        assert (body_of(name, "whole.wav"), body_of(name, "part.wav")) == (before, after)


def test_aiff_of_odd_length_with_markers(rng):
    samples = rng.integers(-128, 128, 333) / 128
    sf.write("x.wav", samples, RATE, "PCM_U8")
    run("delay x.wav --by 0 -o x.aiff")
    assert_equal(sf.read("x.aiff")[0], samples)
    markers = struct.pack(">HHI4pHI4p", 2, 1, 10, b"one", 2, 200, b"two")
    Path("y").write_bytes(Path("x.aiff").read_bytes() + b"MARK" + struct.pack(">I", len(markers)) + markers)
    run("delay y --by 0 --start 50smp -o out.aiff")
    assert body_of(b"MARK", "out.aiff", ">") == struct.pack(">HHI4p", 1, 2, 150, b"two")


def test_a_piped_wav_whose_length_is_wrong():
    save_wav(bytes(20000))
    assert "cut off" in read("- < <(head -c 9000 y)")[1]
    assert "not read" in read("- < <(cat y y)")[1]


def test_a_file_that_shrinks_while_it_is_read():
    save_wav(bytes(8_000_000))
    command = [PHASOR, "delay", "y", "--by", "0", "-f", "raw"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        os.truncate("y", 6_000_000)
        assert b"became shorter" in process.communicate()[1] and process.returncode == 3


@pytest.mark.parametrize("flags", ["-c:a alac -f ipod", "-c:a pcm_s16le -f matroska", "-c:a flac -f ogg"])
def test_containers_that_ffmpeg_reads(rng, flags):
    samples = rng.integers(-9000, 9000, (4 * RATE, 2), "i2")
    sf.write("x.wav", samples, RATE)
    shell(f"ffmpeg -v error -i x.wav {flags} y")
    got, said = read("- < <(cat y)")
    assert_equal(got, samples.T / 32768)
    assert said == ""
    assert b"install the package ffmpeg" in shell(f"PATH=/none {PHASOR} spectrum y", code=3).stderr


def test_what_ffmpeg_cannot_read_is_our_error(rng):
    sf.write("x.wav", noise(rng, 4), RATE)
    shell("ffmpeg -v error -i x.wav -f lavfi -i color=s=16x16:d=0.1 -map 0 -movflags faststart x.m4a -map 1 silent.mp4")
    content = Path("x.m4a").read_bytes()
    Path("y").write_bytes(content[: len(content) * 3 // 4])
    assert "cut off" in read("y")[1]
    Path("y").write_bytes(content[:9000] + bytes(2000) + content[11000:])
    refused("spectrum y", 3, "y: ", "cannot decode")
    refused("spectrum silent.mp4", 3, "no audio track")


def ffmpeg_copy(name, filters="anull", flags=""):
    shell(f'ffmpeg -v error -y -i x.wav -af "asetnsamples=320,{filters}" {flags} {name}')


@pytest.mark.parametrize(
    "name,flags",
    [("y.webm", "-c:a libopus"), ("y.m4a", ""), ("y.opus", "-page_duration 1"), ("y.ogg", "-page_duration 1")],
)
def test_dropouts_keep_later_audio_in_its_place(rng, name, flags):
    sf.write("x.wav", noise(rng, 4), RATE)
    ffmpeg_copy(name, "aselect='not(between(t,1,1.499)+between(t,2.2,2.239))'", flags)
    gaps = re.findall(r"dropout at ([\d.]+) s; ([\d.]+) s", read(name)[1])
    np.testing.assert_allclose(np.array(gaps, float), [(1, 0.5), (2.2, 0.04)], atol=0.07)
    shell(f"ffmpeg -v error -i x.wav -ar {table(f'info {name}')['rate_hz'][0]:.0f} same.wav")
    assert table(f"lag same.wav {name} --start 2.5s")["lag_ms"] == pytest.approx([0], abs=1)


@pytest.mark.parametrize("name", ["y.opus", "y.ogg"])
def test_a_dropout_inside_an_ogg_page(rng, name):
    sf.write("x.wav", noise(rng, 7), RATE)
    ffmpeg_copy(name, "aselect='not(between(t,2.5,3.999)+between(t,5.4,5.499))'")
    long, short = read(name)[1].splitlines()
    assert float(re.search(r"at ([\d.]+) s; 1.5 s", long)[1]) == pytest.approx(2.5, abs=0.07)
    start, doubt = map(float, re.search(r"at ([\d.]+) s or up to ([\d.]+) s later; 0.1 s", short).groups())
    assert start < 5.4 < start + doubt
    for span in ("--start 2.1s --duration 0.3s", "--start 6.2s"):
        assert table(f"lag x.wav {name} {span}")["lag_ms"] == pytest.approx([0], abs=1)


def test_a_dropout_changes_no_other_sample(rng):
    samples = rng.integers(-9000, 9000, (8 * RATE, 2), "i2")
    sf.write("x.wav", samples, RATE)
    ffmpeg_copy("y.mka", "aselect='not(between(t,1,7)*lt(mod(n,50),3))'", "-c:a pcm_s16le")
    for second in range(1, 7):
        samples[second * RATE :][:960] = 0
    samples[7 * RATE :][:320] = 0
    got, said = read("y.mka")
    assert_equal(got, samples.T / 32768)
    assert said.count("\n") == 4 and "7 dropouts, which cost 0.38 s" in said
    assert "dropout at 1 s" in read("y.mka --duration 1.5s")[1]


@pytest.mark.parametrize("stamps", ["T*1.005", "T+0.019*random(0)", "T+0.018*eq(N,32000)"])
def test_drift_and_jitter_of_timestamps_are_no_dropouts(rng, stamps):
    samples = rng.integers(-9000, 9000, 8 * RATE, "i2")
    sf.write("x.wav", samples, RATE)
    ffmpeg_copy("y.mka", f"asetpts='({stamps})/TB'", "-c:a pcm_s16le")
    got, said = read("y.mka")
    assert_equal(got, samples / 32768)
    assert said == ""


@pytest.mark.parametrize("flags,words", [("-ar 22050", "rate from 16000 to 22050 Hz at 2"), ("-ac 2", "channels at 2")])
def test_aac_that_changes_its_format(rng, flags, words):
    sf.write("x.wav", noise(rng, 2), RATE)
    shell(f"ffmpeg -v error -i x.wav a.aac {flags} b.aac; cat a.aac b.aac > y")
    got, said = read("y")
    assert words in said and len(got) / RATE == pytest.approx(4, abs=0.3)


@pytest.mark.parametrize("name", ["x.aac", "x.wma", "x.wv", "x.webm", "x.avi"])
def test_what_ffmpeg_reads_may_be_cut_off(rng, name):
    sf.write("x.wav", noise(rng, 6), RATE)
    ffmpeg_copy(name)
    whole, said = read(name)
    assert said == ""
    content = Path(name).read_bytes()
    Path("y").write_bytes(content[: len(content) * 2 // 3])
    got, said = read("y")
    assert "cut off" in said and 0.4 < len(got) / len(whole) < 0.7
    assert_equal(got[:-4096], whole[: len(got) - 4096])


def test_matroska_that_is_damaged_in_the_middle(rng):
    samples = rng.integers(-9000, 9000, 8 * RATE, "i2")
    sf.write("x.wav", samples, RATE)
    ffmpeg_copy("x.mka", flags="-c:a pcm_s16le")
    content = Path("x.mka").read_bytes()
    Path("y").write_bytes(content[:100_000] + bytes(2000) + content[102_000:])
    got, said = read("y")
    assert "silence" in said and "damaged" in said and len(got) == len(samples)
    assert_equal(got[-RATE:], samples[-RATE:] / 32768)


def test_rarer_starts_of_mov_and_aac(rng):
    sf.write("x.wav", noise(rng, 2), RATE)
    shell("ffmpeg -v error -i x.wav x.mov x.aac")
    movie, stream = Path("x.mov").read_bytes(), Path("x.aac").read_bytes()
    for atom in (b"free", b"skip", b"wide"):
        Path("y").write_bytes(movie[:4] + atom + movie[8:])
        assert_equal(decoded("y"), decoded("x.mov"))
    Path("y").write_bytes(stream[1000:])
    got, said = read("y")
    assert said == "" and np.corrcoef(got[-RATE:], decoded("x.aac")[-RATE:])[0, 1] > 0.9
    Path("y").write_bytes(b"\xff\xf1" + rng.bytes(5000))
    refused("spectrum y", 3, "--raw")


@pytest.mark.parametrize(
    "ending,words", [("kill -KILL $$", "was stopped"), ("exit 255", "was stopped"), ("exit 127", "does not start")]
)
def test_a_failure_of_ffmpeg_itself_is_not_blamed_on_the_file(ending, words):
    save_wav(bytes(20000))
    Path("x.mp4").write_bytes(b"\0\0\0\x10ftypisom" + bytes(100))
    Path("ffmpeg").write_text(f"#!/bin/sh\ncat y\n{ending}\n")
    Path("ffmpeg").chmod(0o755)
    said = shell("PATH=$PWD:$PATH phasor spectrum x.mp4", code=4).stderr.decode()
    assert words in said and "damaged" not in said


def test_opus_that_states_no_rate(rng):
    content = bytearray(encoded(noise(rng, 3), "opus", 48000))
    want = decoded("encoded")
    content[40:44] = content[22:26] = bytes(4)
    check = 0
    for byte in content[: content.index(b"OggS", 4)]:
        check ^= byte << 24
        for _ in range(8):
            check = check << 1 ^ (0x104C11DB7 if check >> 31 else 0)
    content[22:26] = struct.pack("<I", check)
    Path("y").write_bytes(content)
    assert_equal(decoded("y"), want)


@pytest.mark.parametrize(
    "stated",
    [
        chunk(b"auxi", struct.pack("<16HI128x", *[2024, 3, 5, 1, 12, 0, 0, 0] * 2, 7_100_000)),
        chunk(b"auxi", '<?xml version="1.0"?><SDR-XML-Root><Definition RadioCenterFreq="7100000"/>'.encode("utf-16le")),
        chunk(b"rcvr", struct.pack("<I28x", 7_100_000)),
    ],
    ids=["HDSDR", "SDR Console", "Perseus"],
)
def test_a_radio_states_its_centre_frequency(stated):
    carrier = 9000 * np.exp(-2j * np.pi * 1000 * np.arange(RATE) / RATE)
    save_wav(carrier.view("f8").astype("i2").tobytes(), channels=2, chunks=stated)
    assert table("spectrum y --iq --peaks 1")["frequency_hz"] == pytest.approx([7_099_000], abs=1)
    assert table("spectrum y --iq --center-frequency 0 --peaks 1")["frequency_hz"] == pytest.approx([-1000], abs=1)
    assert "--iq" in messages("spectrum y --peaks 1")


@pytest.mark.parametrize(
    "command,remedy",
    [
        ("bzip2 -c x.wav > y", "bzip2 -dc"),
        ("tar -cf y x.wav", "tar -xf"),
        ("ffmpeg -v error -i x.wav -f mpegts y", "ffmpeg -i"),
    ],
)
def test_a_wrapped_recording_gets_the_command_that_unwraps_it(rng, command, remedy):
    sf.write("x.wav", noise(rng, 1), RATE)
    shell(command)
    refused("spectrum y", 3, remedy)
