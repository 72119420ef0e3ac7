#include <cmath>
#include <numeric>

#include "core/listener.hpp"
#include "core/numeric.hpp"
#include "dsp/tone_finder.hpp"
#include "phasor/audio_spectrum.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// Enough to get past the ripples of a loud part of the spectrum to the tones of a quiet one.
constexpr std::size_t peaks_screened = 200;
/// One frame of noise seldom rises further above the median of the bins around it.
constexpr double clear_tone_db = 12;
constexpr std::size_t noise_reach_bins = 24;
/// A peak is held against the median of up to this many bins on either side, and of no fewer than these.
constexpr std::size_t widest_floor_bins = 64;
constexpr std::size_t narrowest_floor_bins = 16;
/// The share of spectra of pure noise in which the highest peak may pass for a tone.
constexpr double false_tone_share = 0.01;
/// Under this ratio, the noise adds over 1 dB to a tone's level, however many frames are averaged.
constexpr double least_tone_over_floor = 5;
/// A dip to this share of a peak parts it from its neighbour.
constexpr double valley_share = 0.1;
/// A steady tone holds all of its peak's power. This much more is 0.8 dB.
constexpr double widest_steady_ratio = 1.2;
constexpr double peak_width_deviations = 4;

/// How far above their median the highest of so many bins of noise can be. Each is a mean of `frames` powers,
/// whose cube root is nearly normal (Wilson and Hilferty's approximation).
double chance_ratio(std::size_t bins, double frames) {
  const double deviations = std::sqrt(2 * std::log(static_cast<double>(bins) / false_tone_share));
  const double median_root = 1 - 1 / (9 * frames);
  return std::pow(1 + deviations / (3 * std::sqrt(frames)) / median_root, 3);
}

/// Warns if the peaks, the strongest first, are not those of steady tones above the noise.
void check_peaks(const AudioSpectrum& spectrum, std::span<const AudioPeak> peaks,
                 const PeakOptions& options) {
  const std::span<const double> power = spectrum.channel(peaks.front().channel);
  if (power.size() < 2 * narrowest_floor_bins) return;
  const Axis hertz = spectrum.frequencies();
  const auto frames = static_cast<double>(std::max<std::uint64_t>(spectrum.frames, 1));
  const double clear_ratio = std::max(least_tone_over_floor, chance_ratio(power.size(), frames));
  const double bandwidth =
      noise_bandwidth_bins(spectrum.window, std::min(spectrum.frame, 2 * widest_floor_bins));
  for (const AudioPeak& peak : peaks) {
    const std::size_t bin = std::min<std::size_t>(
        std::lround(std::max(0.0, hertz.index_of(peak.frequency_hz))), power.size() - 1);
    const double floor = median_around(power, bin, std::clamp(bin, narrowest_floor_bins, widest_floor_bins));
    const std::string where = rounded(peak.frequency_hz, spectrum.is_iq ? 10 : 5) + " Hz";
    if (power[bin] < clear_ratio * floor) {
      if (&peak != &peaks.front()) continue;
      return Listener(options).warn(
          {codes::peak_in_noise, "has its strongest peak at " + where + ", only " +
                                     rounded(round_to_places(power_to_db(power[bin] / floor), 1)) +
                                     " dB above its surroundings, so it may be noise or a moving tone"});
    }
    const auto goes_on = [&](std::size_t from, std::size_t to) {
      return power[from] > floor && (power[to] < power[from] || power[from] > valley_share * power[bin]);
    };
    std::size_t first = bin;
    std::size_t last = bin;
    while (first > 0 && goes_on(first, first - 1)) --first;
    while (last + 1 < power.size() && goes_on(last, last + 1)) ++last;
    // An offset's lobe may join that of a slow tone.
    if (!spectrum.is_iq && static_cast<double>(first) < main_lobe_bins(spectrum.window) &&
        power[0] > power[1])
      continue;
    const auto bins = static_cast<double>(last - first + 1);
    const double whole = (std::accumulate(&power[first], &power[last] + 1, 0.0) - bins * floor) / bandwidth;
    const double tone = peak.power / weighting_gain(options.weighting, peak.frequency_hz);
    if (whole <= widest_steady_ratio * tone + peak_width_deviations * floor * std::sqrt(bins / frames))
      continue;
    const auto edge = [&](std::size_t at) {
      return rounded(hertz.at(static_cast<double>(at)), spectrum.is_iq ? 12 : 6);
    };
    return Listener(options).warn({codes::wide_peak,
                                   "has a peak at " + where +
                                       " that is too wide for one steady tone, and holds " +
                                       rounded(power_to_db(whole / tone), 2) + " dB more than its level says",
                                   {{"low", edge(first)}, {"high", edge(last)}}});
  }
}

}  // namespace

std::vector<AudioPeak> find_peaks(const AudioSpectrum& spectrum, std::size_t channel,
                                  const PeakOptions& options) {
  const std::span<const double> power = spectrum.channel(channel);
  const Axis hertz = spectrum.frequencies();
  const ToneFinder finder(spectrum.window, spectrum.frame, spectrum.is_iq);
  // The fit needs the window's own shape, so the weighting comes after it, and may lift any tone to the top.
  const std::size_t count = options.weighting == Weighting::none ? options.count : power.size();
  const FoundTones found = finder.find(
      power, {count, hertz.index_of(options.min_hz), hertz.index_of(options.max_hz), spectrum.is_precise});

  std::vector<AudioPeak> peaks;
  for (const Tone& tone : found.tones) {
    const double weighted = square(tone.amplitude) * weighting_gain(options.weighting, hertz.at(tone.bin));
    peaks.push_back({channel, hertz.at(tone.bin), power_to_db(weighted), weighted});
  }
  std::ranges::stable_sort(peaks, std::greater{}, &AudioPeak::power);
  if (peaks.size() > options.count) peaks.resize(options.count);

  const double slowest_hz = hertz.at(std::max(1.5, finder.slowest_bin()));
  const double slow_power = square(found.slow_amplitude) * weighting_gain(options.weighting, slowest_hz);
  if (options.min_hz < slowest_hz && slow_power > (peaks.empty() ? 0 : peaks.front().power)) {
    const std::string what =
        "is strongest below " + rounded(slowest_hz, 3) + " Hz, where a tone cannot be told from drift";
    Listener(options).note(spectrum.samples > spectrum.frame ? Message(codes::too_slow_for_frame, what)
                                                             : Message(what + " in so short a signal"));
  }
  if (Listener(options) && !peaks.empty()) check_peaks(spectrum, peaks, options);
  return peaks;
}

std::vector<AudioPeak> find_clear_tones(const AudioSpectrum& spectrum, const PeakOptions& options) {
  PeakOptions screening = options;
  screening.count = std::max(options.count, peaks_screened);
  const Axis hertz = spectrum.frequencies();
  std::vector<AudioPeak> clear;
  for (std::size_t channel = 0; channel < spectrum.channels(); ++channel) {
    for (const AudioPeak& peak : find_peaks(spectrum, channel, screening)) {
      const auto bin = static_cast<std::size_t>(std::max(0.0, hertz.index_of(peak.frequency_hz)));
      const double noise = median_around(spectrum.channel(channel), bin, noise_reach_bins) *
                           weighting_gain(options.weighting, peak.frequency_hz);
      if (peak.power > noise * std::pow(10, clear_tone_db / 10)) clear.push_back(peak);
    }
  }
  return distinct_tones(std::move(clear), spectrum.bin_hz(), options.count);
}

std::vector<AudioPeak> distinct_tones(std::vector<AudioPeak> peaks, double apart_hz, std::size_t count) {
  std::ranges::stable_sort(peaks, std::greater{}, &AudioPeak::power);
  std::vector<AudioPeak> distinct;
  for (const AudioPeak& peak : peaks) {
    const auto is_same = [&](const AudioPeak& other) {
      return std::abs(other.frequency_hz - peak.frequency_hz) < apart_hz;
    };
    if (distinct.size() < count && std::ranges::none_of(distinct, is_same)) distinct.push_back(peak);
  }
  return distinct;
}

}  // namespace phasor
