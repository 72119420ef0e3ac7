"""Scenes for the measurements of two signals: response, lag and drift."""

import numpy as np
from recordings import (
    RATE,
    between,
    collector,
    either_sign,
    length,
    noise,
    on_another_clock,
    room,
    save,
    sine,
    speech,
    through,
)
from scenes import ask
from scipy import signal

SCENES = []

# Over the bins within 10 dB of the highest gain, and up to 6 kHz, the gain's mean error in each half is under 0.5 dB.
clean, flawed = collector(SCENES, "response")
FRAME = 1024


def short_filter(rng):
    return signal.lfilter(*signal.butter(rng.integers(1, 5), rng.uniform(0.3, 0.9)), np.r_[1, np.zeros(200)])


def resonance(rng, decay):
    taps = np.arange(int(12 * decay))
    return np.sin(2 * np.pi * rng.integers(20, 200) / FRAME * taps) * np.exp(-taps / decay) / decay


def judge_response(rng, a, b, response, flags="", hiss=1e-4):
    save("a.wav", a)
    save("b.wav", b + noise(rng, b.size, hiss))
    answer = ask(f"response a.wav b.wav --frame {FRAME} {flags}")
    bins = np.arange(8, FRAME * 6000 // RATE)
    truth = 20 * np.log10(abs(signal.freqz(response, worN=2 * np.pi * bins / FRAME)[1]) + 1e-12)
    errors = [
        answer.value("gain_db", k) - level for k, level in zip(bins, truth, strict=True) if level > truth.max() - 10
    ]
    return answer.outcome(all(abs(np.mean(part)) < 0.5 for part in np.array_split(errors, min(2, len(errors)))))


def with_system(rng, spoil=lambda heard: heard, flags="", hiss=1e-4, stimulus=None):
    played = noise(rng, length(rng, 20000, 80000), 0.1, rng.uniform(0, 0.8)) if stimulus is None else stimulus
    response = np.r_[np.zeros(rng.integers(300)), short_filter(rng)]
    return judge_response(rng, played, spoil(through(response, played)), response, flags, hiss)


@clean
def filter_in_noise(rng):
    return with_system(rng, hiss=between(rng, 1e-5, 0.03))


@clean
def filter_measured_by_a_sweep(rng):
    time = np.arange(length(rng, 30000, 80000)) / RATE
    sweep = 0.3 * signal.chirp(time, 20, time[-1], 7900, rng.choice(["linear", "logarithmic"]), phi=-90)
    return with_system(rng, stimulus=np.r_[np.zeros(FRAME), sweep, np.zeros(FRAME)])


@clean
def small_room_measured_by_speech(rng):
    played, response = speech(rng, length(rng, 60000, 120000)), room(rng, 150, 2)
    return judge_response(rng, played, through(response, played), response)


@clean
def two_clocks_allowed_for(rng):
    return with_system(rng, lambda heard: on_another_clock(heard, 0, rng.uniform(-300, 300)), "--drift")


@flawed
def two_clocks(rng):
    return with_system(rng, lambda heard: on_another_clock(heard, 0, either_sign(rng) * between(rng, 3, 1000)))


@flawed
def dropout_in_the_response(rng):
    return with_system(
        rng, lambda heard: np.delete(heard, rng.integers(heard.size - 2000) + np.arange(length(rng, 1, 2000)))
    )


@flawed
def gain_turned_down_midway(rng):
    return with_system(
        rng,
        lambda heard: (
            heard * np.where(np.arange(heard.size) > heard.size * rng.uniform(0.2, 0.8), between(rng, 0.1, 0.7), 1)
        ),
    )


@flawed
def clipped_output(rng):
    return with_system(rng, lambda heard: np.clip(heard, *np.array([-1, 1]) * heard.std() * rng.uniform(0.7, 3)))


@flawed
def hammer_blow(rng):
    blow = np.roll(
        np.r_[0.5 * np.hanning(7), np.zeros(8 * FRAME)], rng.choice([length(rng, 10, 500), rng.integers(4 * FRAME)])
    )
    response = resonance(rng, between(rng, 20, 300))
    return judge_response(rng, blow + noise(rng, blow.size, 1e-6), through(response, blow), response, hiss=1e-6)


@flawed
def room_that_outlasts_the_frame(rng):
    played, response = noise(rng, length(rng, 40000, 100000), 0.05), room(rng, length(rng, 500, 8000), 1)
    return judge_response(rng, played, through(response, played), response)


@flawed
def latency_left_in(rng):
    played, response = noise(rng, 60000, 0.1), np.r_[np.zeros(length(rng, 30, 1500)), 1]
    return judge_response(rng, played, through(response, played), response, "--latency 0")


# The lag is right within a sample, at both ends of the recording.
clean, flawed = collector(SCENES, "lag of signals")


def source(rng):
    """Steady at its ends, so that a lag there can be known."""
    count = length(rng, 40000, 160000)
    return rng.choice([noise(rng, count, 0.05, rng.uniform(0, 0.95)), speech(rng, count) + noise(rng, count, 0.01)])


def judge_lag(rng, a, b, lags, flags=""):
    """`lags` are those at a's first sample and at its last."""
    save("a.wav", a + noise(rng, a.size, between(rng, 1e-4, 0.005)))
    save("b.wav", b + noise(rng, b.size, between(rng, 1e-4, 0.005)))
    answer = ask(f"lag a.wav b.wav {flags}")
    growth = answer.value("drift_ppm") / 1e6 * a.size if "--drift" in flags else 0
    return answer.outcome(
        answer.is_near("lag_samples", lags[0], 1) and answer.is_near("lag_samples", lags[1] - growth, 1)
    )


def with_recorders(rng, ppm=0.0, lost=0, spoil=lambda sound: sound, flags=""):
    sound, lag = source(rng), rng.uniform(-1000, 1000)
    at = int(sound.size * rng.uniform(0.08, 0.9))
    other = np.delete(on_another_clock(sound, lag, ppm), np.s_[at : at + lost])
    return judge_lag(rng, spoil(sound), spoil(other), [lag, lag + ppm / 1e6 * sound.size - lost], flags)


def in_a_room(rng):
    return lambda sound: through(room(rng, 3000, rng.uniform(1, 3)), sound) / 2


@clean
def two_microphones_in_a_room(rng):
    return with_recorders(rng, spoil=in_a_room(rng))


@clean
def recorder_that_is_muted_for_a_while(rng):
    return with_recorders(
        rng, spoil=lambda sound: sound * np.roll(np.arange(sound.size) > sound.size // 5, rng.integers(sound.size))
    )


@flawed
def hum_in_both(rng):
    return with_recorders(
        rng, spoil=lambda sound: sound + sum(sine(rng, 50 * k, sound.size, 0.3 / k) for k in range(1, 12))
    )


@flawed
def clocks_that_differ(rng):
    return with_recorders(rng, ppm=either_sign(rng) * between(rng, 60, 1000))


@flawed
def dropout(rng):
    return with_recorders(rng, lost=length(rng, 3, 3000))


@flawed
def unrelated_recordings(rng):
    return judge_lag(rng, source(rng), source(rng), [np.nan] * 2)


@flawed
def loop_that_repeats(rng):
    sound = np.tile(noise(rng, length(rng, 500, 4000), 0.1), 20)
    return judge_lag(rng, sound, np.roll(sound, 5000), [5000] * 2)


@flawed
def lag_beyond_the_search(rng):
    sound, lag = source(rng), length(rng, 110, 5000)
    return judge_lag(rng, sound, np.roll(sound, lag), [lag] * 2, "--max-lag 100")


clean, flawed = collector(SCENES, "lag and align --drift")


@clean
def two_clocks_in_a_room(rng):
    return with_recorders(rng, ppm=rng.uniform(-500, 500), spoil=in_a_room(rng), flags="--drift")


@flawed
def dropout_on_another_clock(rng):
    return with_recorders(rng, ppm=rng.uniform(-200, 200), lost=length(rng, 4, 3000), flags="--drift")
