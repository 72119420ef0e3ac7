#include "ops/spectrum/unheard_tail.hpp"

#include <numeric>

#include "dsp/detrend.hpp"
#include "dsp/tone_finder.hpp"
#include "ops/spectrum/power_sums.hpp"

namespace phasor {
namespace {

/// Steady noise does not stray this far above its average, in a band of several bins or over a whole tail.
constexpr double surprising_ratio = 8;
/// Sound with less than this share of the energy would hardly show in the average.
constexpr double notable_energy_share = 1e-3;
/// Twice the width of a tone's main lobe.
constexpr std::size_t tail_bins_per_band = 8;

/// Powers relative to a full-scale tone.
struct TailPower {
  double whole = 0;
  /// Without the mean, and perhaps the slope.
  double varying = 0;
};

TailPower tail_power(const Array<double>& tail, const SignalFormat& format, std::size_t signal,
                     Detrend detrend) {
  const std::size_t count = tail.shape()[0];
  const double to_power = (format.is_iq ? 1 : 2) / square(format.full_scale) / static_cast<double>(count);
  TailPower power;
  std::vector<double> samples(count);
  const std::vector<double> flat(count, 1);
  for (std::size_t channel = signal; channel < signal + (format.is_iq ? 2 : 1); ++channel) {
    for (std::size_t i = 0; i < count; ++i) samples[i] = tail.row(i)[channel];
    power.whole += to_power * std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0);
    window_frame(samples.data(), std::span(flat), detrend, samples.data());
    power.varying += to_power * std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0);
  }
  return power;
}

/// The power of the tail that lies in bands where the average has far less. Both are on the same bins.
double surprising_power(std::span<const double> tail, std::span<const double> average, std::size_t width) {
  const auto sum = [](std::span<const double> power, std::size_t from, std::size_t to) {
    return std::accumulate(power.data() + from, power.data() + std::min(to, power.size()), 0.0);
  };
  double surprise = 0;
  for (std::size_t from = 0; from < tail.size(); from += width) {
    // The tail's tones are wider than the average's, so the bands on either side count too.
    const double expected = sum(average, from - std::min(from, width), from + 2 * width);
    surprise += std::max(0.0, sum(tail, from, from + width) - surprising_ratio * expected);
  }
  return surprise;
}

}  // namespace

bool holds_unheard_sound(Engine& engine, const SignalFormat& format, const AudioSpectrum& average,
                         const Array<double>& tail, Detrend detrend) {
  const std::size_t count = tail.shape()[0];
  if (count == 0) return false;
  const Detrend trend = std::max(detrend, Detrend::mean);
  const std::size_t width = divide_up(tail_bins_per_band * average.frame, count);
  const double tail_share = static_cast<double>(count) / static_cast<double>(average.samples);
  const double average_bandwidth = noise_bandwidth_bins(average.window, average.frame);
  const double tail_bandwidth = noise_bandwidth_bins(Window::hann, count) *
                                static_cast<double>(average.frame) / static_cast<double>(count);
  const Array<double> tail_spectrum =
      clip_power(engine, format, tail,
                 {.detrend = trend, .padded_length = average.frame, .is_precise = average.is_precise});

  for (std::size_t signal = 0; signal < average.channels(); ++signal) {
    std::vector<double> known(average.channel(signal).begin(), average.channel(signal).end());
    for (double& power : known) power /= average_bandwidth;
    std::vector<double> late(tail_spectrum.row(signal), tail_spectrum.row(signal + 1));
    for (double& power : late) power /= tail_bandwidth;
    // An offset is no sound, and would hide what is.
    const double offset_bin = average.frequencies().index_of(average.centre_hz);
    double known_power = 0;
    for (std::size_t bin = 0; bin < known.size(); ++bin) {
      if (std::abs(static_cast<double>(bin) - offset_bin) >= main_lobe_bins(average.window))
        known_power += known[bin];
    }
    // The tail's window hides a click at its very end, which its plain variance does not.
    const double everything = std::accumulate(known.begin(), known.end(), 0.0);
    const TailPower plain = tail_power(tail, format, signal, trend);
    const double unheard =
        std::max(surprising_power(late, known, width), plain.varying - surprising_ratio * everything);
    const double rounding = plain.whole * square(rounding_share(average.is_precise));
    if (unheard * tail_share > notable_energy_share * known_power + rounding) return true;
  }
  return false;
}

}  // namespace phasor
