"""delay: exact samples, and the state between runs."""

import numpy as np
import pytest
import soundfile as sf
from program import FFMPEG, assert_equal, decoded, delayed, refused, run, shell


def test_state_is_carried_from_run_to_run():
    command = "delay - --by 3 --state s.npy"
    assert run(command, stdin=b"1,2,3,4,5,6,7,8,9,0\n").stdout == b"0,0,0,1,2,3,4,5,6,7\n"
    assert run(command, stdin=b"0,0,0,0,0,0,0,0,0,0\n").stdout == b"8,9,0,0,0,0,0,0,0,0\n"


@pytest.mark.parametrize(
    "name,encoding",
    [*(("x.wav", e) for e in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW")), ("x.flac", "PCM_S8"), ("x.flac", "PCM_24"), ("x.aiff", "PCM_24"), ("x.aiff", "FLOAT")],
)  # fmt: skip
def test_delay_is_bit_exact(rng, name, encoding):
    sf.write(name, rng.uniform(-1, 1, (50001, 3)), 48000, encoding)
    x = sf.read(name)[0].T
    shell(
        f"phasor delay {name} --by 0,7,2.5ms -o out{name}; cat {name} | phasor delay - --by 0,7,2.5ms | cat > piped{name}"
    )
    assert sf.info(f"out{name}").subtype == encoding
    want = np.stack([x[0], delayed(x[1], 7), delayed(x[2], 120)])
    assert_equal(sf.read(f"out{name}")[0].T, want)
    assert_equal(np.frombuffer(shell(f"{FFMPEG} -i piped{name} -f f64le -").stdout).reshape(-1, 3).T, want)


def test_state_joins_chunks_of_audio(take):
    parts = [
        decoded(f"- < <(phasor delay x.wav --start {start}smp --duration 10000smp --by 5,12000 --state s.npy)")
        for start in range(0, 40000, 10000)
    ]
    assert_equal(np.concatenate(parts, 1), [delayed(take[0], 5), delayed(take[1], 12000)])
    assert_equal(np.load("s.npy"), take[:, -12000:])
    refused("delay x.wav --by 4 --state s.npy -o out.wav", 3, "s.npy")
