"""Scenes for the measurements of level: spectrum, bands and stats."""

import numpy as np
from recordings import RATE, between, collector, decibels, length, noise, ring, save, sine, speech
from scenes import ask
from scipy import signal

SCENES = []

# The bins within 500 Hz of the sound hold its mean power, within 3 dB.
clean, flawed = collector(SCENES, "spectrum")


def power_between(samples, low, high):
    hertz = np.fft.rfftfreq(samples.size, 1 / RATE)
    return 4 * np.sum(abs(np.fft.rfft(samples)[(hertz >= low) & (hertz < high)]) ** 2) / samples.size**2


def judge_spectrum(samples, hertz, window="hann"):
    save("x.wav", samples)
    answer = ask(f"spectrum x.wav --density --frame 2048 --window {window}")
    bins = np.array([[*map(float, row.values())] for row in answer.rows])
    held = np.sum(10 ** (bins[abs(bins[:, 0] - hertz) < 500, 1] / 10)) * bins[1, 0]
    return answer.outcome(abs(decibels(held / power_between(samples, hertz - 500, hertz + 500))) < 3)


def with_blow(rng, start_of, window="hann", low=1000, high=40000):
    hertz, count = rng.uniform(600, 7000), length(rng, low, high)
    blow = 0.5 * ring(rng, hertz, between(rng, 5, 300), count, start_of(count))
    return judge_spectrum(
        blow + noise(rng, count, 1e-4) + sine(rng, 50, count, between(rng, 1e-4, 0.01)), hertz, window
    )


@clean
def steady_noise(rng):
    samples = rng.uniform(-0.5, 0.5) + noise(rng, length(rng, 1000, 40000), 0.05, rng.choice([0, 0.9, 0.99]))
    return judge_spectrum(samples, rng.uniform(600, 7000), rng.choice(["hann", "hann", "flattop", "kaiser"]))


@clean
def steady_tones(rng):
    hertz, count = rng.uniform(600, 7000), length(rng, 1000, 40000)
    others = sum(sine(rng, between(rng, 30, 7000), count, between(rng, 1e-3, 0.1)) for _ in range(4))
    return judge_spectrum(sine(rng, hertz, count, 0.2) + others + noise(rng, count, between(rng, 1e-6, 1e-2)), hertz)


@flawed
def blow_at_the_trigger(rng):
    return with_blow(rng, lambda _: rng.integers(600))


@flawed
def blow_near_the_end(rng):
    return with_blow(rng, lambda count: count - length(rng, 20, 999))


@flawed
def blow_between_narrow_windows(rng):
    return with_blow(rng, lambda count: rng.integers(count - 100), rng.choice(["blackman-harris", "flattop"]), low=8000)


# Every octave within 40 dB of the loudest is right within 1 dB.
clean, flawed = collector(SCENES, "spectrum --bands")


def judge_bands(sound, other=0):
    """`other` has nothing in the bands."""
    save("x.wav", sound + other, "DOUBLE")
    answer = ask("spectrum x.wav --bands octave --min-frequency 250 --max-frequency 4k")
    padded = np.r_[sound, np.zeros(3 * sound.size)]
    truth = [decibels(4 * power_between(padded, float(row["low_hz"]), float(row["high_hz"]))) for row in answer.rows]
    return answer.outcome(
        all(answer.is_near("level_dbfs", level, 1, row) for row, level in enumerate(truth) if level > max(truth) - 40)
    )


@clean
def coloured_noise(rng):
    return judge_bands(noise(rng, length(rng, 2000, 60000), 0.05, rng.uniform(0, 0.95)))


@clean
def talk(rng):
    count = length(rng, 16000, 60000)
    return judge_bands(speech(rng, count) + noise(rng, count, 1e-4))


@flawed
def blow_at_an_end(rng):
    count = length(rng, 2000, 60000)
    start = rng.choice([rng.integers(100), count - rng.integers(200, 400)])
    return judge_bands(ring(rng, rng.uniform(300, 3000), between(rng, 5, 50), count, start) + noise(rng, count, 1e-4))


@flawed
def strong_hum_and_drift_below(rng):
    count = length(rng, 8000, 60000)
    below = sine(rng, 50, count, between(rng, 1e-3, 0.3)) + np.linspace(0, between(rng, 1e-3, 0.5), count)
    return judge_bands(noise(rng, count, 1e-3), below)


# A count is right within a factor of 2, hum within 0.2 Hz, bandwidth within 5%, and silence within 0.1 s.
clean, flawed = collector(SCENES, "stats")


def judge_clipping(samples, truth, subtype="PCM_16"):
    if subtype == "table":
        np.savetxt("x.csv", samples, "%.4f")
    else:
        save("x.wav", samples, subtype)
    answer = ask(f"stats x.csv --rate {RATE}" if subtype == "table" else "stats x.wav")
    return answer.outcome(truth / 2 <= answer.value("clipped") <= 2 * truth)


def overdriven(rng):
    """Clipped at ±1, and the samples in its runs of three or more."""
    hertz = rng.choice([250, 500, between(rng, 30, 400)])
    samples = rng.choice([sine(rng, hertz, RATE, between(rng, 1.1, 4)), noise(rng, RATE, between(rng, 0.4, 1), 0.98)])
    in_runs = sum(
        np.sum(np.convolve(np.convolve(sign * samples >= 1, [1] * 3, "same") == 3, [1] * 3) > 0) for sign in (-1, 1)
    )
    return np.clip(samples, -1, 1), in_runs


def judge_column(samples, column, truth, within):
    save("x.wav", samples, "PCM_16")
    answer = ask("stats x.wav")
    return answer.outcome(answer.is_near(column, truth, within))


def mains(rng, count, wander=0.0, first=1):
    hertz = rng.choice([50, 60]) * rng.uniform(0.995, 1.005)
    track = hertz + wander * np.linspace(-1, 1, count)
    return hertz, sum(sine(rng, k * track, count, 0.01 / k) for k in range(first, 7))


@clean
def clipped_at_full_scale(rng):
    return judge_clipping(*overdriven(rng))


@clean
def sound_that_is_not_clipped(rng):
    tone = sine(rng, between(rng, 5, 3000), RATE, between(rng, 1e-4, 0.9))
    samples = rng.choice(
        [tone, 0.5 * np.sign(tone), speech(rng, RATE) / 4, noise(rng, RATE, between(rng, 2e-5, 0.1), 0.99)]
    )
    return judge_clipping(samples, 0, rng.choice(["PCM_16", "PCM_24", "PCM_U8"]))


@clean
def volts_from_an_oscilloscope(rng):
    step = rng.uniform(0.02, 0.1)
    codes = np.round(
        sine(rng, between(rng, 10, 500), 5000, between(rng, 10, 120)) + noise(rng, 5000, between(rng, 0.1, 2))
    )
    return judge_clipping(step * codes + rng.uniform(0, 5), 0, "table")


@flawed
def clipped_and_turned_down(rng):
    samples, count = overdriven(rng)
    dither = rng.choice([0, 1]) * (rng.random(RATE) - rng.random(RATE)) / 2**15
    return judge_clipping(samples * between(rng, 0.05, 0.95) + dither, count)


@flawed
def sensor_at_its_rail(rng):
    volts = 2 + sine(rng, between(rng, 20, 300), 5000, rng.uniform(1.5, 1.9)) + noise(rng, 5000, 0.003)
    return judge_clipping(np.minimum(volts, 3.3), np.sum(volts >= 3.3), "table")


@clean
def hum_in_noise(rng):
    count = length(rng, RATE, 5 * RATE)
    hertz, hum = mains(rng, count)
    return judge_column(hum + noise(rng, count, between(rng, 1e-4, 0.01), 0.8), "hum_hz", hertz, 0.2)


@clean
def no_hum(rng):
    count = length(rng, RATE, 5 * RATE)
    return judge_column(rng.choice([speech(rng, count) / 4, noise(rng, count, 0.05, 0.99)]), "hum_hz", 0, 0)


@flawed
def buzz_that_wanders_under_speech(rng):
    count = length(rng, 2 * RATE, 6 * RATE)
    hertz, hum = mains(rng, count, rng.uniform(0, 0.1), rng.integers(1, 3))
    return judge_column(hum + speech(rng, count) / 8, "hum_hz", hertz, 0.2)


@clean
def cliff_of_an_upsampler(rng):
    edge = rng.uniform(2000, 7000)
    sound = signal.oaconvolve(
        noise(rng, 2 * RATE, 0.05, 0.7), signal.firwin(501, edge, fs=RATE, window=("kaiser", 8)), "valid"
    )
    return judge_column(sound, "bandwidth_hz", edge, 0.05 * edge)


@flawed
def cliff_with_a_whine_above_it(rng):
    edge = rng.uniform(2000, 6000)
    sound = signal.oaconvolve(
        speech(rng, 3 * RATE) / 4, signal.firwin(501, edge, fs=RATE, window=("kaiser", 8)), "valid"
    )
    return judge_column(
        sound + sine(rng, rng.uniform(6500, 7800), sound.size, 0.003), "bandwidth_hz", edge, 0.05 * edge
    )


@flawed
def silence_on_an_offset(rng):
    pause = length(rng, RATE // 2, 2 * RATE)
    sound = np.r_[noise(rng, RATE, 0.05), noise(rng, pause, 1e-4)] + between(rng, 1e-3, 0.1)
    return judge_column(sound, "silent_s", pause / RATE, 0.1)
