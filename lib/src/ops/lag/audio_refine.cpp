#include <algorithm>
#include <bit>

#include "dsp/correlation.hpp"
#include "dsp/cross_spectrum.hpp"
#include "ops/lag/audio_match.hpp"

namespace phasor {
namespace {

/// Frames are an eighth of the overlap, within these lengths.
constexpr std::size_t shortest_lag_frame = 32;
constexpr std::size_t longest_lag_frame = 4096;
/// With fewer bins than this overlap gives, a whole lag is all that can be said.
constexpr std::ptrdiff_t shortest_refined_overlap = 14;

/// The cross-spectrum of two stretches of one length, with each bin's phase weighted by its coherence.
std::vector<std::complex<double>> coherent_phases(Engine& engine, Sound a, Sound b) {
  const std::size_t frame = std::clamp(std::bit_floor(a.size() / 8),
                                       std::min(a.size() / 2 * 2, shortest_lag_frame), longest_lag_frame);
  CrossSpectrum average(engine, frame);
  average.add(a, b);
  const std::vector<CrossBin> bins = average.finish();
  const double floor = whitening_floor(bins.size(), [&](std::size_t k) { return std::abs(bins[k].cross); });
  std::vector<std::complex<double>> phases(bins.size());
  // An offset leaks into the lowest bins, and the highest ones see their own mirror images.
  for (std::size_t k = 2; k + 2 < bins.size(); ++k) {
    const double weight = phase_weight(bins[k].coherence(), static_cast<double>(average.frames()));
    phases[k] = bins[k].cross * (weight / (std::abs(bins[k].cross) + floor));
    // Converters and resamplers bend the phase of the top tenth, so it decides only if nothing else can.
    if (10 * k > 9 * bins.size()) phases[k] *= 0.01;
  }
  return phases;
}

}  // namespace

void refine_lag(Engine& engine, Sound a, Sound b, LagRange range, AudioLag& lag) {
  const auto whole = static_cast<std::ptrdiff_t>(lag.samples);
  const std::ptrdiff_t start_a = std::max<std::ptrdiff_t>(0, -whole);
  const std::ptrdiff_t start_b = std::max<std::ptrdiff_t>(0, whole);
  const std::ptrdiff_t overlap = std::min(std::ssize(a) - start_a, std::ssize(b) - start_b);
  if (overlap < shortest_refined_overlap) return;
  const std::vector<std::complex<double>> phases =
      coherent_phases(engine, a.subspan(start_a, overlap), b.subspan(start_b, overlap));
  const auto agreement = [&](double shift) {
    const std::complex<double> step = std::polar(1.0, pi * shift / static_cast<double>(phases.size() - 1));
    std::complex<double> sum;
    for (auto bin = phases.rbegin(); bin != phases.rend(); ++bin) sum = times(sum, step) + *bin;
    return sum.real();
  };
  // A grid of quarter samples first, and then finer ones around its best place.
  constexpr double coarse_step = 0.25;
  constexpr double finest_step = 1e-5;
  constexpr std::size_t coarse_reach = 64;
  double best = 0;
  double height = std::abs(agreement(0));
  for (double step = coarse_step; step > finest_step; step /= 4) {
    const double centre = best;
    const int reach = step == coarse_step ? static_cast<int>(std::min(coarse_reach, phases.size() / 2)) : 3;
    for (int i = -reach; i <= reach; ++i) {
      const double shift = centre + i * step;
      if (lag.samples + shift < range.earliest || lag.samples + shift > range.latest) continue;
      const double value = std::abs(agreement(shift));
      if (value <= height) continue;
      best = shift;
      height = value;
    }
  }
  if (height == 0) return;
  lag.samples += best;
  lag.polarity = agreement(best) > 0 ? 1 : -1;
}

}  // namespace phasor
