#pragma once

#include <cmath>
#include <vector>

#include "core/numeric.hpp"

namespace phasor {

/// A weight that rises from 0 to 1 over `ramp` samples at either end. Hard ends would correlate with each
/// other.
inline double end_fade(std::size_t index, std::size_t length, double ramp) {
  const double inset = static_cast<double>(std::min(index, length - 1 - index)) + 0.5;
  return raised_cosine(inset / ramp);
}

/// Nothing counts as more than 20 dB clear of its noise.
inline constexpr double least_noise_share = 0.01;

/// How much a bin's phase is worth, from its squared coherence over `looks` looks: its signal-to-noise ratio,
/// less what chance gives, and capped so that a few clean bins cannot outvote the rest.
inline double phase_weight(double coherence, double looks) {
  const double beyond_chance = std::max(0.0, coherence - 2 / (looks + 2));
  return beyond_chance / (1 + least_noise_share - std::min(coherence, 1.0));
}

/// The steps from a correlation peak to where it has fallen to half, by height(step).
template <class Height>
std::ptrdiff_t half_width(std::ptrdiff_t limit, const Height& height) {
  std::ptrdiff_t step = 1;
  while (step < limit && std::max(height(step), height(-step)) > height(0) / 2) ++step;
  return step;
}

}  // namespace phasor
