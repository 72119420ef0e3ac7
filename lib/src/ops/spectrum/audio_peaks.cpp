#include <cmath>

#include "phasor/audio_spectrum.hpp"

namespace phasor {
namespace {

struct Tone {
  double bin;
  double amplitude;
};

/// The tone that the window would spread over three bins as these amplitudes are.
Tone fit_tone(Window window, std::size_t bin, double below, double centre, double above) {
  // Without a window both neighbours vanish on a bin, so the larger one is compared with the centre instead.
  const bool plain = window == Window::none;
  const double larger = std::max(below, above);
  const double other = plain ? centre : std::min(below, above);
  double low = 0;
  double high = plain ? 0.5 : 0.999;
  for (int step = 0; step < 24; ++step) {
    const double offset = (low + high) / 2;
    const bool too_far = window_response(window, 1 - offset) * other >
                         window_response(window, plain ? offset : 1 + offset) * larger;
    (too_far ? high : low) = offset;
  }
  // Noise is no tone, and fits anywhere; only the flat top can put its highest bin further than half a bin
  // off.
  const double offset = window == Window::flattop ? low : std::min(low, 0.5);
  return {static_cast<double>(bin) + (above > below ? offset : -offset),
          centre / window_response(window, offset)};
}

/// The most that a tone can leak into a bin `distance` away.
double leakage(Window window, double distance) {
  double most = 0;
  for (const double nearer : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    most = std::max(most, window_response(window, std::max(0.0, distance - nearer)));
  }
  return most;
}

}  // namespace

std::vector<AudioPeak> find_peaks(const AudioSpectrum& spectrum, std::size_t channel, std::size_t count,
                                  double min_hz, double max_hz) {
  const std::size_t bins = spectrum.power.shape().back();
  const auto amplitude = [&](std::size_t bin) { return std::sqrt(spectrum.power.row(channel)[bin]); };
  std::vector<Tone> candidates;
  for (std::size_t bin = 1; bin + 1 < bins; ++bin) {
    if (amplitude(bin) > amplitude(bin - 1) && amplitude(bin) >= amplitude(bin + 1)) {
      candidates.push_back(
          fit_tone(spectrum.window, bin, amplitude(bin - 1), amplitude(bin), amplitude(bin + 1)));
    }
  }
  std::ranges::stable_sort(candidates, std::greater{}, &Tone::amplitude);

  // An offset is no peak, but it leaks like one.
  std::vector<Tone> tones;
  if (bins > 1 && amplitude(0) > amplitude(1)) tones.push_back({0, amplitude(0)});
  const double rounding_noise =
      1e-7 * std::sqrt(*std::max_element(spectrum.power.row(channel), spectrum.power.row(channel + 1)));
  std::vector<AudioPeak> peaks;
  for (const Tone& candidate : candidates) {
    if (peaks.size() == count) break;
    double explained = rounding_noise;
    for (const Tone& tone : tones) {
      // A real tone has mirror images below zero and above the Nyquist frequency.
      for (const double source : {tone.bin, -tone.bin, static_cast<double>(spectrum.frame) - tone.bin}) {
        explained += tone.amplitude * leakage(spectrum.window, std::abs(source - candidate.bin));
      }
    }
    if (candidate.amplitude <= 2 * explained) continue;
    if (tones.size() < 64) tones.push_back(candidate);  // weaker ones have side lobes below the noise
    const double hertz = candidate.bin * spectrum.bin_hz();
    if (hertz >= min_hz && hertz <= max_hz)
      peaks.push_back({channel, hertz, 2 * power_to_db(candidate.amplitude)});
  }
  return peaks;
}

}  // namespace phasor
