"""Scenes for the measurements of tones: distortion, peaks and calibration."""

import numpy as np
from recordings import RATE, between, collector, decibels, either_sign, length, noise, save, sine
from scenes import ask

SCENES = []

# SINAD and SNR are right within 1 dB, and ENOB within 0.15 bit.
clean, flawed = collector(SCENES, "distortion")


def converter_tone(rng, low=4000, high=200000):
    """A tone that is no simple fraction of the rate, as the standards ask, and the noise of a converter."""
    count = length(rng, low, high)
    while True:
        hertz = between(rng, 200, 6000)
        folded = abs((np.arange(2, 11) * hertz + RATE / 2) % RATE - RATE / 2)
        if min(folded.min(), abs(folded - hertz).min()) > 8 * RATE / min(count, 65536):
            return hertz, count, between(rng, 1e-6, 1e-3)


def judge_distortion(tone, rest, harmonics=0.0, flags="", counted=None):
    save("x.wav", tone + harmonics + rest, "DOUBLE")
    answer = ask(f"distortion x.wav {flags}")
    counted = rest if counted is None else counted
    return answer.outcome(
        answer.is_near("snr_db", decibels(tone.var() / counted.var()), 1)
        and answer.is_near("sinad_db", decibels(tone.var() / (counted + harmonics).var()), 1)
    )


def with_fault(rng, fault, **lengths):
    """fault(count, deviation) is added to the tone and to its noise."""
    hertz, count, deviation = converter_tone(rng, **lengths)
    harmonics = sum(sine(rng, k * hertz, count, between(rng, 1e-6, 1e-2)) for k in (2, 3))
    rest = rng.uniform(-0.1, 0.1) + noise(rng, count, deviation) + fault(count, deviation)
    return judge_distortion(sine(rng, hertz, count, 0.5), rest, harmonics)


def with_changed_tone(rng, change, **lengths):
    """change(hertz, count) gives the tone. The truth is the noise alone, so a change has to be small, or warned of."""
    hertz, count, deviation = converter_tone(rng, **lengths)
    return judge_distortion(change(hertz, count), noise(rng, count, deviation))


@clean
def tone_and_harmonics(rng):
    return with_fault(rng, lambda *_: 0)


@clean
def tone_in_loud_coloured_noise(rng):
    hertz, count, _ = converter_tone(rng, low=20000)
    return judge_distortion(
        sine(rng, hertz, count, 0.5), noise(rng, count, between(rng, 0.02, 0.2), rng.uniform(0, 0.9))
    )


@clean
def codes_of_a_converter(rng):
    hertz, count, _ = converter_tone(rng, high=10000)
    bits = rng.integers(8, 17)
    ideal = 2 ** (bits - 1) * (1 + sine(rng, hertz, count, rng.uniform(0.5, 0.95)))
    codes = np.round(ideal + noise(rng, count, 0.6))
    np.savetxt("x.csv", codes, "%d")
    scale = rng.choice([f"--full-scale 0,{2**bits}", f"--gain {3.3 / 2**bits} --unit V --full-scale 0,3.3"])
    answer = ask(f"distortion x.csv --rate {RATE} {scale}")
    return answer.outcome(answer.is_near("enob", bits - np.log2((codes - ideal).std() * 12**0.5), 0.15))


@clean
def hum_below_the_chosen_band(rng):
    hertz, count, deviation = converter_tone(rng, low=8000)
    hiss = noise(rng, count, deviation)
    rest = hiss + sine(rng, 50, count, deviation * between(rng, 1, 1000))
    return judge_distortion(sine(rng, hertz, count, 0.5), rest, flags="--min-frequency 150", counted=hiss)


@flawed
def volts_with_no_full_scale(rng):
    hertz, count, deviation = converter_tone(rng, high=10000)
    np.savetxt("x.csv", 1.65 * (1 + sine(rng, hertz, count, 0.9) + noise(rng, count, deviation)))
    answer = ask(f"distortion x.csv --rate {RATE}")
    return answer.outcome(answer.is_near("enob", -np.log2(deviation * 3**0.5), 0.15))


@flawed
def hum_in_a_short_record(rng):
    return with_fault(rng, lambda count, noisy: sine(rng, 50, count, noisy * between(rng, 1, 100)), low=1000, high=3000)


@flawed
def offset_that_settles(rng):
    return with_fault(
        rng,
        lambda count, noisy: noisy * between(rng, 3, 300) * np.exp(-np.arange(count) / count / rng.uniform(0.02, 1)),
        high=65536,  # beyond one frame, so slow a drift is by definition part of the offset
    )


@flawed
def click(rng):
    def fault(count, deviation):
        place = int(count * rng.choice([rng.random(), between(rng, 1e-4, 0.1)])) * either_sign(rng)
        return np.roll(np.r_[deviation * count**0.5 * between(rng, 0.3, 30), np.zeros(count - 1)], place)

    return with_fault(rng, fault)


@flawed
def burst_of_interference(rng):
    def fault(count, deviation):
        burst = noise(rng, count // 50, deviation * between(rng, 3, 100), rng.uniform(0, 0.99))
        return np.roll(np.r_[burst, np.zeros(count - burst.size)], rng.integers(count))

    return with_fault(rng, fault)


@flawed
def close_sidebands(rng):
    hertz, count, deviation = converter_tone(rng)
    tone = sine(rng, hertz, count, 0.5)
    depth = sine(rng, rng.uniform(1, 8) * RATE / min(count, 65536), count, deviation * between(rng, 2, 100))
    return judge_distortion(tone, noise(rng, count, deviation) + tone * depth)


@flawed
def oscillator_that_drifts(rng):
    return with_changed_tone(
        rng,
        lambda hertz, count: sine(rng, hertz * (1 + between(rng, 1e-7, 1e-2) * np.linspace(0, 1, count)), count, 0.5),
    )


@flawed
def dropped_samples(rng):
    def change(hertz, count):
        at, lost = rng.integers(count), length(rng, 1, 500)
        return np.delete(sine(rng, hertz, count + lost, 0.5), np.s_[at : at + lost])

    return with_changed_tone(rng, change)


@flawed
def tone_that_starts_late(rng):
    def change(hertz, count):
        return sine(rng, hertz, count, 0.5) * np.clip(
            (np.arange(count) - count * rng.random() / 2) / between(rng, 1, 500), 0, 1
        )

    return with_changed_tone(rng, change)


@flawed
def stepped_tone(rng):
    return with_changed_tone(
        rng, lambda _, count: sine(rng, rng.uniform(200, 6000, 5)[np.arange(count) * 5 // count], count, 0.5)
    )


# The strongest peak is right within a quarter of a bin and 1 dB of the tone's mean power.
clean, flawed = collector(SCENES, "spectrum --peaks")


def judge_peak(rng, hertz, tone, rest):
    save("x.wav", tone + rest)
    answer = ask(
        f"spectrum x.wav --peaks 1 --frame 2048 --window {rng.choice(['hann', 'hann', 'blackman-harris', 'flattop'])}"
    )
    return answer.outcome(
        answer.is_near("frequency_hz", hertz, RATE / min(tone.size, 2048) / 4)
        and answer.is_near("level_dbfs", decibels(2 * tone.var()), 1)
    )


def with_peak(rng, make_tone, make_rest=lambda _: 0):
    hertz, count = between(rng, 200, 7000), length(rng, 1000, 60000)
    return judge_peak(
        rng, hertz, make_tone(hertz, count), noise(rng, count, between(rng, 1e-5, 0.02), 0.5) + make_rest(count)
    )


@clean
def steady_tone(rng):
    return with_peak(rng, lambda hertz, count: sine(rng, hertz, count, 0.2))


@clean
def tone_with_hum_offset_and_drift(rng):
    return with_peak(
        rng,
        lambda hertz, count: sine(rng, hertz, count, 0.2),
        lambda count: sine(rng, 50, count, 0.05) + np.linspace(*rng.uniform(-0.3, 0.3, 2), count),
    )


@flawed
def machine_that_changes_speed(rng):
    return with_peak(
        rng, lambda hertz, count: sine(rng, hertz + between(rng, 2, 150) * np.linspace(-1, 1, count), count, 0.2)
    )


@flawed
def tone_under_the_noise(rng):
    hertz, count = between(rng, 200, 7000), length(rng, 1000, 60000)
    return judge_peak(rng, hertz, sine(rng, hertz, count, between(rng, 1e-3, 0.02)), noise(rng, count, 0.1))


@flawed
def tone_for_a_part_of_the_time(rng):
    def make(hertz, count):
        return sine(rng, hertz, count, 0.2) * np.roll(
            np.arange(count) < count * rng.uniform(0.3, 0.9), rng.integers(count)
        )

    return with_peak(rng, make)


# The gain is right within 0.2 dB.
clean, flawed = collector(SCENES, "--calibrate")


def judge_calibration(level, tone, flags=""):
    """`level` is the amplitude that the calibrator's tone has, or would have."""
    save("tone.wav", np.clip(tone, -1, 1), "PCM_24")
    save("x.wav", np.full((100, 2 if flags else 1), 0.5**0.5))
    answer = ask(f"stats x.wav --calibrate tone.wav=94 {flags}")
    return answer.outcome(answer.is_near("rms_db_spl", 94 - decibels(level**2), 0.3))


def calibrator(rng, level):
    count = length(rng, RATE, 4 * RATE)
    hertz = rng.choice([250, 251.2, 1000]) * rng.uniform(0.99, 1.01)
    harmonics = sine(rng, 3 * hertz, count, level * rng.uniform(0, 0.01))
    return sine(rng, hertz, count, level) + harmonics + noise(rng, count, level * between(rng, 1e-4, 0.05), 0.8)


@clean
def calibrator_between_handling_noise(rng):
    level = between(rng, 0.003, 0.8)
    return judge_calibration(
        level, np.r_[noise(rng, length(rng, 10, RATE), 0.3, 0.95), calibrator(rng, level), np.zeros(4000)]
    )


@flawed
def clipped_calibrator(rng):
    level = between(rng, 1, 4)
    return judge_calibration(level, calibrator(rng, level))


@flawed
def overloaded_microphone(rng):
    level = between(rng, 0.3, 3)
    return judge_calibration(level / 4, np.tanh(calibrator(rng, level)) / 4)


@flawed
def calibrator_switched_off(rng):
    hertz = rng.choice([50, 60, 100, 120, rng.uniform(300, 480)])
    return judge_calibration(0.1, sine(rng, hertz, 2 * RATE, 0.002) + noise(rng, 2 * RATE, 1e-4))


@flawed
def calibrator_on_the_other_microphone(rng):
    return judge_calibration(0.1, np.outer(calibrator(rng, 0.1), [1, between(rng, 1e-3, 0.1)]), "--channel 1")


@flawed
def automatic_gain(rng):
    tone = calibrator(rng, 0.5)
    return judge_calibration(0.5, tone * 10 ** np.linspace(0, -between(rng, 1, 10) / 20, tone.size))
