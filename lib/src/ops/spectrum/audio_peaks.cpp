#include <cmath>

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
